// Kinds of declaration, and calls that leave arguments out.
#include "expect.qh"

enum colour_t { RED, GREEN = 5, BLUE };
enum class State : int { Idle, Busy };
enumflags { FIRST, SECOND, THIRD };
const float SIZE = SECOND * 2;
float HALF = SIZE / 2, table[HALF + 1];
var float() chosen = later;
static float private = 3;

float base(float x) { return x + 1; }
__wrap float base(float x) { return prior(x) * 10; }
inline float twice(float x) { return x * 2; }
float(float a, optional float b, float c = 7) options = { return a * 100 + b * 10 + c; };
float(float a, ...) first_of = { return a; };
float next() { static float count = 10; return count++; }

void main()
{
	colour_t colour = colour_t::BLUE;
	EXPECT(colour == 6 && (State::Busy) == 1 && THIRD == 4 && table.length == 3 && private == 3);
	EXPECT(chosen() == 8 && later() == 8 && base(1) == 20 && twice(2) == 4);
	options(9, 9, 9);
	EXPECT(options(1) == 107 && options(1, 2, 3) == 123 && first_of(4, "x", '1 2 3') == 4);
	EXPECT(next() + next() == 21);
	EXPECT(count_arguments() == 0 && count_arguments(1, "two", '3 3 3') == 3);
	EXPECT(autocvar(gravity, 800) == 800 && __FUNC__ == "main");
	EXPECT(random() == 0.25 && random(8) == 2 && random(10, 14) == 11);
	__variant anything = "text";
	string text = anything;
	EXPECT(text == "text");
}

float later() { return 8; }
float random() { return 0.25; }
