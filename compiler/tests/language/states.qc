#include "expect.qh"

entity self;
float time, cycle_wrapped;
.float frame, weaponframe, nextthink;
.void() think;

$frame a1 a2 a3
$framesave mark
$frame b1
$framerestore mark
$frame c1

void c_style() [$a2, with_equals] {}
void with_equals() = [$a3, no_equals] {};
void() no_equals [$a1, no_comma] {};
void() no_comma = [$c1 statement] {};
void statement() { if (time) state [9, c_style]; else __state [$b1, c_style]; }
void() forwards = [++ $a1 .. $a3] {};
void() backwards = [--$a3..$a1] {};
void() weapon = [++(w) 5 .. 6] {};

// The frames that some thinks give, as the digits of a number.
float play(void() first, float thinks)
{
    float digits = 0;
    for (self.think = first; thinks > 0; thinks--) {
        self.think();
        digits = digits * 10 + self.frame;
    }
    return digits;
}

void main()
{
    self = spawn();
    EXPECT(play(c_style, 5) == 12034);
    EXPECT(play(forwards, 3) == 12);
    EXPECT(!cycle_wrapped);
    EXPECT(play(forwards, 1) == 0);
    EXPECT(cycle_wrapped);
    EXPECT(play(backwards, 4) == 2102);
    EXPECT(play(weapon, 2) == 22);
    EXPECT(self.weaponframe == 6 && self.nextthink == time + 0.1);
}
