// The addon of every_function.c.

__variant(string name, __variant hook) hookfunction = #0;

float loads;

void broken(float f) { while (1) {} }

void init()
{
    loads += 1;
    hookfunction("describe", broken);
}
