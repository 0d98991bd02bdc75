#include "expect.qh"

float shade = 9;
var float negative_zero = 0;

#pragma flag enable subscope iffloat ifstring
float scoped()
{
    { float shade = 1; }
    { string shade = "x"; }
    return shade;
}
float hiding(float n) { float a = 1; { float a = 2, n = 3; } for (float a = 0; a < 3; a++) {} return a + n; }
float tests(float number, string text) { return (number ? 1 : 0) + (text ? 10 : 0); }
#pragma flag disable subscope iffloat ifstring
float lingering() { { float shade = 1; } return shade; }
float bare_string(string text) { return text ? 1 : 0; }

#pragma flag enable cpriority
float as_in_c(float a, float b) { float r; r = !a & b || a + b << 1 == 6; return r; }
#pragma flag disable cpriority

#pragma flag enable assumeint
const float HALVED = 7 / 2;
#pragma flag disable assumeint

// An enum may repeat a constant, and take a name over for the code after it.
const float YES = 1;
enum { NO, YES };
enum Colour { RED, BLUE };
float early_blue() { return BLUE; }
enum Team { BLUE = 5 };
enum class Sound : string { HIT = "hit", AGAIN = Sound::HIT };

struct later;
struct later { float a; string b; vector c; };
struct child : later { public: float d; };
later designated = { .c = '1 2 3', .a = 4, "b" };
float sparse[] = { [3] = 7, 8 };
..float which;
.float health;

#define LIST 1
#append LIST + 2
float(float x) floor = #37;
const float ROUNDED = floor(7.5);

float calls;
float next() { return ++calls; }

void main()
{
    negative_zero *= -1;
    EXPECT(scoped() == 9 && hiding(10) == 11 && lingering() == 1);
    EXPECT(tests(negative_zero, "") == 0 && tests(1, "a") == 11 && bare_string(""));
    EXPECT(as_in_c(1, 2) && !as_in_c(2, 2) && HALVED == 3);

    EXPECT(YES == 1 && early_blue() == 1 && BLUE == 5 && Colour::BLUE == 1 && Sound::AGAIN == "hit");
    EXPECT(designated.a == 4 && designated.b == "b" && designated.c == '1 2 3');
    EXPECT(sparse.length == 5 && sparse[0] == 0 && sparse[4] == 8);
    child kid = { .d = 2 };
    designated = (later){ .b = "new" };
    EXPECT(kid.a == 0 && kid.d == 2 && designated.b == "new" && designated.a == 0);
    EXPECT(sizeof(child) == 24 && sizeof(sparse) / sizeof(sparse[0]) == 5 && sizeof "ab" == 3);

    entity e = spawn();
    e.which = health;
    e.(e.which) = 3;
    EXPECT(e.health == 3 && e != nil);

    EXPECT((next() ?: 9) == 1 && calls == 1 && (0 ?: 9) == 9);
    vector x = '1 0 0';
    EXPECT(x >< '0 1 0' == '0 0 1' && (calls <=> 3) == -1 && x.r == 1);
    EXPECT(_("text") == "text" && Q"z" == "\x85z" && R"x(a\n")x" == "a\\n\"");
    EXPECT((LIST) == 3 && ROUNDED == 7);
    for (float i = 0, string s = "a"; i < 1; i++)
        EXPECT(s == "a");
}
