// What is evaluated when.
#include "expect.qh"

entity self, first, second;
.float health;
.vector origin;
float counter, trail;

float() bump = { counter = counter + 1; return counter; };
float(float digit) note = { trail = trail * 10 + digit; return digit; };
float(float a, float b, float c) digits = { return a * 100 + b * 10 + c; };
float() change_self = { self = second; return 7; };
entity() pick = { note(1); return first; };
float(float n) factorial = { return n < 2 ? 1 : (n + 0) * factorial(n - 1); };
vector(vector v) same = { return v; };

void() arguments =
{
	local float i = 1;
	EXPECT(digits(note(1), note(2), note(3)) == 123 && trail == 123);
	EXPECT(digits(counter, bump(), counter) == 11);
	EXPECT(digits(i, i++, i) == 112);
	EXPECT(digits(1, counter ? digits(0, 0, 2) : 9, 3) == 123);
	EXPECT(same([note(1), digits(0, 0, 2), 3]) == '1 2 3');
	EXPECT(factorial(5) == 120);
};

void() places =
{
	self = first = spawn();
	second = spawn();
	self.health = change_self();
	EXPECT(first.health == 7 && second.health == 0);
	self = first;
	self.health += change_self();
	EXPECT(first.health == 14 && second.health == 0);
	trail = 0;
	pick().health += note(2);
	EXPECT(trail == 12 && first.health == 16);
	EXPECT(first.health++ == 16 && first.health == 17);
};

void() aliases =
{
	local vector v = '1 2 3';
	v = [v_z, v_x, v_y];
	EXPECT(v == '3 1 2');
	v *= v_x;
	EXPECT(v == '9 3 6');
	counter = 0;
	EXPECT(counter + bump() == 2);
};

void() main = { arguments(); places(); aliases(); };
