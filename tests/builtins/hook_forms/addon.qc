#include "../common.qh"

var float(float) mod_twice;
var void() mod_EndFrame;
var string(string) real_strreplace;

float twice_and_one(float x)
{
    return mod_twice(x) + 1;
}

float too_many(float x, float y)
{
    return x + y;
}

void end_frame()
{
    mod_EndFrame();
    show("end", "of a frame");
}

string counting(string old)
{
    show_number("arguments", argcount());
    return real_strreplace(old);
}

void init()
{
    show_number("fits", canhook("twice", twice_and_one));
    show_number("does not fit", canhook("twice", too_many));
    mod_twice = hookfunction("twice", twice_and_one);
    mod_EndFrame = hookfunction("EndFrame", end_frame);
    real_strreplace = hookbuiltin(484, counting);
}
