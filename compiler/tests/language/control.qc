// Jumps, scopes, and locals that are read before they are set.
#include "expect.qh"

float(float a, float b, float c) dirty = { local float d = 9, e = 9; return d + e; };
float(float set) maybe = { local float x; if (set) x = 5; return x; };
vector() partly = { local vector v; v_x = 1; return v; };
float(float outer) nested = { local float x; if (outer) { x = 9; return nested(0); } return x; };
float() jumped_over =
{
	local float x;
	goto test;
again:
	return x;
test:
	goto again;
};

float(float n) classify =
{
	local float sum = 0;
	for (; n > 0; n--)
	{
		switch (n * 2)
		{
		case 2: continue;
		default: sum += 100;
		case 4..6: sum += 10; break;
		case 10: switch (n) { case 5: sum += 1; break; } sum += 1;
		}
		sum += 1000;
	}
	return sum;
};

void() scopes =
{
	if (1) { local float lasting = 3; }
	EXPECT(lasting == 3);
	{ string lasting = "inner"; EXPECT(lasting == "inner"); }
	local float outer = 1;
	{ vector outer = '1 2 3'; outer_x = 5; }
	EXPECT(outer == 1);
};

void() main =
{
	local float a = 9, b = 9, c = 9;
	maybe(1);
	dirty(9, 9, 9);
	EXPECT(maybe(0) == 0 && partly() == '1 0 0' && nested(1) == 0 && jumped_over() == 0);
	EXPECT(classify(5) == 4132);
	scopes();
};
