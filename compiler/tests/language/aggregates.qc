// Arrays and structs, wherever they can live.
#include "expect.qh"

typedef struct { float id; vector at; string name; } item_t;
typedef struct { float count; item_t items[2]; } bag_t;
struct pair_t { float low, high; };

item_t axe = {1, '1 2 3', "axe"};
bag_t bags[] = {{1, {axe}}, {2, {axe, {7, '4 5 6', "key"}}}};
float grid[3][4];
.item_t held;
.vector route[3];
.float red, blue;
.float colours[] = {red, blue};
.union { struct { float delay, wait; }; vector aim; };

item_t(item_t item, float more) grow = { item.id += more; item.at_z += more; return item; };
float(float before, bag_t bag, bag_t other, float after) weigh = { return before + bag.count + other.items[1].at.y + after; };
pair_t(float x) split = { pair_t pair = {x & 15, x >> 4}; return pair; };

float(float depth) recurse =
{
	local float own[2];
	own[depth & 1] = depth;
	if (depth)
		recurse(depth - 1);
	return own[depth & 1];
};

void(float i) globals =
{
	EXPECT(bags.length == 2 && bags[i].items[i].name == "key" && !bags[0].items[i].name);
	grid[i][i + 2] = 5;
	grid[i + 1][0] = grid[i][3]++ + 1;
	EXPECT(grid[1][3] == 6 && grid[2][0] == 6 && grid[i + 0.9][3] == 6);
	bags[i - 1].items[i] = grow(bags[i].items[i], 10);
	EXPECT(bags[0].items[1].id == 17 && bags[0].items[1].at == '4 5 16' && bags[1].items[1].id == 7);
	EXPECT(weigh(100, bags[0], bags[i], 1000) == 1106);
	EXPECT(split(0x35).low + split(0x35).high == 8 && grow(axe, 1).at[i + 1] == 4);
};

void(float i) locals =
{
	for (float turn = 0; turn < 2; turn++)
	{
		float list[3] = {4};
		EXPECT(list[0] == 4 && list[i] == 0);
		list[i] = 9;
	}
	EXPECT(recurse(4) == 4);
};

void(float i) fields =
{
	local entity e = spawn();
	local .vector which = route[i];
	e.held = axe;
	e.held.at_y = 20;
	local item_t copy = e.held;
	EXPECT(copy.at == '1 20 3' && copy.name == "axe");
	e.route[i] = '7 8 9';
	e.which_z += 1;
	e.route[i].x = 0;
	EXPECT(e.route[1] == '0 8 10' && e.route[2] == '0 0 0');
	e.(colours[i]) = 3;
	EXPECT(e.blue == 3 && e.colours[i] == 3 && e.red == 0);
	e.aim = '1 2 3';
	EXPECT(e.wait == 2);
};

void() main = { globals(1); locals(1); fields(1); };
