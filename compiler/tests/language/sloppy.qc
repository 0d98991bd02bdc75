// What old mods get away with.
#include "expect.qh"

$frame walk1 walk2 walk1 run1.asc
float twice, twice;
float LIMIT = 3
float default, switch, var;
void() break = #6;
.float speed;
float speed;
float(float x) forgetful = { if (x) return; };
void() generous = { return 5; };
float(float a, float b) add = { return a + b; };

void() main =
{
	local float twice
	local entity entity;
	LIMIT = 4; // a comment that ends in a backslash does not go on \
	EXPECT(LIMIT + 1 == 5 && 3 + 1 == 4);
	default = 1; switch = 2; var = default + switch;
	EXPECT(var == 3);
	EXPECT($walk1 == 0 && $run1.asc == 3);
	entity = spawn();
	speed = 1; entity.speed = 2;
	EXPECT(speed + entity.speed == 3);
	EXPECT(forgetful(1) == 0 && forgetful(0) == 0 && add(1, 2, 3) == 3);
	/* comments /* do not nest */
	twice = 0;
	:again
	if not (++twice == 2) goto again;
	EXPECT(twice !== 1);
}
