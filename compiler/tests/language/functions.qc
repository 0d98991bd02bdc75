#include "expect.qh"

.float health;
string trail;

void swap(__inout float a, __inout float b) { float t = a; a = b; b = t; }
float split(float n, __out float half, optional __out vector all)
{
    half = n / 2;
    all = [n, n, n];
    if (n > 10)
        return split(n / 2, n) + n;
    return n;
}

typedef struct { float a; vector v; } big;
void grow(__inout big it) { it.a++; it.v_z = 4; }
void tenth(float a, float b, float c, float d, float e, float f, float g, float h, float i, __out float j) { j = a + i; }

float total(float first, ...count)
{
    float sum = first;
    for (float i = 0; i < count; i++)
        sum += va_arg(i, float);
    return sum;
}
string second(...) { return ...(1, string); }

float outer(float x)
{
    static float calls;
    const float STEP = 2;
    static float down(float y) { calls++; return y > 0 ? down(y - STEP) : y; }
    float(float y) bump = { return y + STEP; };
    return bump(down(x)) + calls * 10;
}

float apply(float(float n) f, float n) { return f(n); }
float(float n) steps[] = { { return n + 1; }, { if (n) return 0; return 7; } };

float result(float n)
{
    return = 1;
    if (n == 1)
        return;
    if (n == 2)
        return 5;
    return = 3;
}

__weak float weak_first() { return 1; }
float weak_first() { return 2; }
float weak_last() { return 3; }
weak float weak_last() { return 4; }
__weak var float LIMIT = 1;
var float LIMIT = 2;
__weak __wrap void absent() { prior(); }
__wrap float weak_last() { return prior() * 10; }

__accumulate void setup(string a) { trail = strcat(trail, a); }
void setup(string b) { if (b == "stop") return; }
[[accumulate]] void setup(string c) { trail = strcat(trail, "+"); }
float plain(float n) { return n + 1; }
__accumulate float plain(float n) { trail = "ran"; }

float defaults(float a, float b = 5, float c = 6) { return a * 100 + b * 10 + c; }
[[alias("defaults")]] float(float a, float b = 5, float c = 6) other_name;
string name() { return "in " __FUNC__; }

void main()
{
    float a = 1, b = 2, table[3] = {1, 2, 3}, i = 0;
    entity e = spawn();
    swap(a, b);
    EXPECT(a == 2 && b == 1);
    swap(table[i++], table[i++]);
    EXPECT(i == 2 && table[0] == 2 && table[1] == 1);
    vector v;
    EXPECT(split(6, e.health, v) == 6 && e.health == 3 && v == '6 6 6');
    EXPECT(split(16, a) == 12);
    EXPECT(a == 8);
    big it = {1};
    grow(it);
    tenth(1, 2, 3, 4, 5, 6, 7, 8, 9, a);
    EXPECT(it.a == 2 && it.v == '0 0 4' && a == 10);

    EXPECT(total(1) == 1 && total(1, 2, total(3, 4)) == 10);
    EXPECT(total(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11) == 66 && second(1, "two") == "two");

    EXPECT(outer(3) == 31);
    EXPECT(apply((float(float n)){ return n * n; }, 3) == 9 && steps[0](1) == 2 && steps[1](0) == 7);
    EXPECT(result(1) == 1 && result(2) == 5 && result(3) == 3);

    EXPECT(weak_first() == 2 && weak_last() == 30 && LIMIT == 2);
    setup("go");
    setup("stop");
    EXPECT(trail == "go+stop");
    EXPECT(plain(1) == 2);
    EXPECT(trail == "ran");
    EXPECT(defaults(1, , 3) == 153 && other_name(2) == 256 && name() == "in name");
}
