// An addon that does one thing in the first frame with a player.

#pragma TARGET FTE

void() next_frame;
float done;

void touch_again() { self = other; walkmove(0, 0); }

void act(entity player)
{
    entity e = spawn();
    STATEMENTS;
}

void frame()
{
    entity player = find(world, classname, "player");
    if (player && !done) {
        done = TRUE;
        act(player);
        bprint("acted\n");
    }
    next_frame();
}

void init()
{
    next_frame = externvalue(MOD, "StartFrame");
    externset(MOD, frame, "StartFrame");
}
