// Sets hooks once, in mid-match, and says again and again what they do.

#include "multiprogs.qh"

var float(float a, float b) mod_lesser;
var float(float f) real_floor;
var void() mod_StartFrame;
vector place;
float frames;

float doubled_lesser(float a, float b)
{
    return 2 * mod_lesser(a, b);
}

float raised_floor(float f)
{
    return real_floor(f) + ((f == 0.25) ? 7 : 0);
}

void counting_StartFrame()
{
    frames++;
    mod_StartFrame();
}

void tick()
{
    if (cvar("scratch1")) {
        cvar_set("scratch1", "0");
        mod_lesser = hookfunction("lesser", doubled_lesser);
        mod_StartFrame = hookfunction("StartFrame", counting_StartFrame);
        real_floor = hookbuiltin(37, raised_floor);
        place = '1 2 3';
    }
    float digits = externcall(MOD, "lesser", 300, 400) + 10 * floor(0.25) + place_z;
    dprint("@ ", ftos(digits), frames ? " counting\n" : "\n");
    frames = 0;
    self.nextthink = time + 0.2;
}

void initents()
{
    entity ticker = spawn();
    ticker.think = tick;
    ticker.nextthink = time + 0.2;
}
