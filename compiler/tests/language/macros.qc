// The preprocessor.
#include "expect.qh"

#define SQUARE(x) ((x) * (x))
#define APPLY(f, ...) f(__VA_ARGS__)
#define JOIN(a, b) a##b
#define QUOTE(x) #x
#define EXPANDED(x) QUOTE(x)
#define SEVEN 7
#define ALSO_SEVEN #SEVEN
#define GAME "Quake" // from C:\QUAKE\
#define EIGHT \
	4 + // a remark \
	4

float itself = 1;
#define itself (itself + 1)

#if SEVEN % 4 == 3 && (1 | 2 & 4) == 1 && !defined NOTHING && defined(GAME)
float branch = 1;
#elif 1
#error the first branch holds
#else
it's never read "
#endif SEVEN

#ifdef 0
#if nested
#endif
#error switched off
#endif

void() main =
{
	local float x = 0;
	EXPECT(SQUARE(SQUARE(1 + 1)) == 16 && APPLY(SQUARE, 3) == 9 && APPLY(count_arguments, 1, 2) == 2);
	EXPECT(JOIN(bra, nch) == 1 && JOIN(1, 2) == 12 && JOIN(, 5) == 5 && itself == 2);
	EXPECT(QUOTE(a  +b) == "a +b" && EXPANDED(SEVEN) == "7");
	x = #SEVEN + #ALSO_SEVEN;
	#ifdef SEVEN x += 1; #else x += 2; #endif
	EXPECT(x == 15 && EIGHT == 8);
	EXPECT("#GAME #SEVEN #1 \#SEVEN" == strcat("Quake 7 #1 #", "SEVEN"));
};
