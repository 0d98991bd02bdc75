#pragma target fte
#include "expect.qh"

.__int64 score;
__double table[2];
float aim = 4;
float *pointer = &aim;
typedef struct { float a; int b; } pair;
.pair pairs[2];
.float count;

__uint64 twice(__uint64 n) { return n << 1; }
inline void *counter(entity e) { return &e.count; }

void main()
{
    unsigned int u = 0xFFFFFFF0u;
    EXPECT(u > 1u && u / 16u == 0x0FFFFFFFu && u >> 28 == 15 && u % 7u == 2);
    EXPECT((int)u == -16 && (float)u == 4294967296 && (__int64)u == 0xFFFFFFF0l);
    u += 32;
    EXPECT(u == 16 && !!u && ~u == 0xFFFFFFEFu);

    __int64 big = 1l << 40;
    big++;
    EXPECT(big == 1099511627777l && big / 3l == 366503875925l && big % 10l == 7 && (int)big == 1);
    EXPECT(-big < 0l && -big >> 40 == -2 && big >= big && (big & 0xFF) == 1 && (big ^ big) == 0);
    EXPECT((1l << 32) && !(big - big));
    EXPECT(twice(1ul << 62) > 1ul && twice(1ul << 62) / 2ul == 1ul << 62);
    EXPECT((__double)twice(1ul << 62) == 9223372036854775808.0d);

    __double d = 16777216;
    d += 1;
    EXPECT(d - 16777216 == 1 && (float)d == 16777216 && (int)d == 16777217 && d % 2 == 1);
    EXPECT(0.1d != 0.1 && d > 1 && -d < 0 && sizeof(d) == 8);

    entity e = spawn();
    int i = 1;
    e.score = big;
    e.score *= 2;
    table[i] = d;
    __double *p = &table[0];
    EXPECT(e.score == big + big && table[i] == d && p[1] == d && table[0] == 0);

    string text = "abc";
    EXPECT(text[1] == 'b' && text[i + 1i] == 'c' && text[3] == 0 && *pointer == 4);

    EXPECT(text + 1 == "bc" && text + 3i == "");

    pair *second = &e.pairs[i];
    second->b = 7;
    pair copy = e.pairs[i];
    EXPECT(copy.b == 7 && e.pairs[0].b == 0);
    *counter(e) = 2;
    EXPECT(*counter(e)++ == 2);
    EXPECT(e.count == 3);
}
