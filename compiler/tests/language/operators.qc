// The operators that version 6 has no opcode for, on variables and folded.
#include "expect.qh"

#define BOTH(a, operator, b, result) x = a; y = b; EXPECT((x operator y) == result); EXPECT((a operator b) == result)

void() main =
{
	local float x, y;
	local vector v = '6 5 3';
	BOTH(17, %, 5, 2);
	BOTH(-17, %, 5, -2);
	BOTH(5.5, %, 2, 1.5);
	BOTH(12, ^, 10, 6);
	BOTH(3, <<, 4, 48);
	BOTH(1, <<, 23, 8388608);
	BOTH(50, >>, 2, 12);
	BOTH(-9, >>, 1, -5);
	x = 6; y = 8;
	EXPECT((x >> 1) / (y >> 1) == 0.75 && (6 >> 1) / (8 >> 1) == 0.75);
	x = 7; x &~= 2; x (-) 1; x (+) 8; x ^= 5; x <<= 1; x %= 7;
	EXPECT(x == 4);
	EXPECT(~x == -5 && -x == -4 && x -1 == 3);
	EXPECT((v & '3 3 3') == '2 1 3' && (v ^ '1 1 1') == '7 4 2');
	EXPECT(v / 2 == '3 2.5 1.5' && -v == '-6 -5 -3');
	EXPECT(v.y == 5 && v[2] == 3 && (v + v).x == 12);
	EXPECT((x = 1, x + 1) == 2);
	EXPECT(('0 0 1' ? 1 : 0) && !'0 0 0');
	EXPECT(08 == 8 && .5 == 0.5 && 0x1F == 31 && 1e2 == 100 && 'A' == 65 && '\n' == 10);
	EXPECT("\1\[\{65}\x42" == "\x13\x10AB" && "\bA\bA" == "\xC1" "A");
};
