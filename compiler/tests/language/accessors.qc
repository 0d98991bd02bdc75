#include "expect.qh"

float cells[4], reads;
string last_key;

accessor table : float;
float(table t) count_cells = { return 4; };

accessor table : float
{
    get float length = count_cells;
    inline get float[float at] = { reads++; return cells[(float)this + at]; };
    inline set float[float at] = { cells[(float)this + at] = value; };
    get string named[string] = { return strcat("<", index, ">"); };
    set& float base = { this = (table)value; };
};

accessor settings : entity
{
    get float[string key] = { last_key = key; return 3; };
};

accessor pair : vector
{
    get float sum = { return this.x + this.y; };
};

void main()
{
    table t = (table)1;
    t[0] = 5;
    EXPECT(cells[1] == 5 && t[0] == 5 && t.length == 4 && t + 1 == 2);

    float i = 0;
    reads = 0;
    t[i++] += 2;
    EXPECT(i == 1 && reads == 1 && cells[1] == 7);
    EXPECT(t[0]++ == 7 && ++t[0] == 9 && (t[1] = 4) == 4);
    EXPECT(t.named["a"] == "<a>" && t.named.b == "<b>");

    t.base = 2;
    EXPECT(t[0] == 4);

    settings s = (settings)spawn();
    EXPECT(s.volume == 3 && last_key == "volume");

    pair p = (pair)'1 2 3';
    EXPECT(p.sum == 3 && p.z == 3 && p_y == 2);
}
