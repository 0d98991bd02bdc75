#include "../common.qh"

float twice(float x)
{
    return 2 * x;
}

void worldspawn()
{
    show_number("twice", twice(4));
    show("joined", strreplace("a", "b", "aa"));
}
