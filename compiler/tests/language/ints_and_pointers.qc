// What needs FTE's opcodes.
#pragma TARGET FTE
#include "expect.qh"

typedef struct node_s { int id; vector at; float marks[2]; node_s *next; } node_t;
node_t nodes[3];
.float health;

void(float *target) double = { *target *= 2; };
float(float *values, int count) sum =
{
	float total = 0;
	while (count--)
		total += *values++;
	return total;
};

void() ints =
{
	int big = 2147483647, odd = 16777217, i = 7;
	EXPECT(big - 1i != big && odd != 16777216i && (odd & 0xFF000001) == odd && -2147483647 == -big);
	EXPECT(i / 2 == 3.5 && i / 2i == 3 && i % 4 == 3 && (int)-2.7 == -2);
	odd++;
	odd += 1;
	EXPECT(odd == 16777219);
	int lowest = 1i << 31i;
	EXPECT((lowest && 1.0) && !!lowest);
	switch (odd) { case 16777220i: i = 0; break; case 16777219: i = 1; }
	EXPECT(i == 1);
};

void() pointers =
{
	float own = 4, list[3] = {1, 2, 3};
	entity e = spawn();
	e.health = 5;
	double(&own);
	double(&e.health);
	double(&list[own - 6]);
	EXPECT(own == 8 && e.health == 10 && sum(list, 3) == 9);

	node_t *node = &nodes[own - 7];
	node->next = node + 1;
	node->next->at_y = 6;
	node.marks[own - 7] = 2;
	nodes[0] = *node;
	EXPECT(nodes[2].at == '0 6 0' && nodes[0].marks[1] == 2 && node->next - &nodes[0] == 2);
	EXPECT(node != __NULL__ && !node->next->next && node < node->next);
};

void() main = { ints(); pointers(); };
