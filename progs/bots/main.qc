// Keeps as many bots as the cvar `bots` says, and makes them run and shoot.

var void() mod_StartFrame;

entity visible_enemy(entity bot)
{
    for (entity e = nextent(world); clienttype(e) != CLIENTTYPE_NOTACLIENT; e = nextent(e)) {
        if (e == bot || e.health <= 0 || clienttype(e) == CLIENTTYPE_DISCONNECTED)
            continue;
        traceline(bot.origin, e.origin, MOVE_NOMONSTERS, bot);
        if (trace_fraction == 1)
            return e;
    }
    return world;
}

void play(entity bot)
{
    entity foe = visible_enemy(bot);
    bot.movement = '400 0 0';
    bot.button0 = (foe != world);
    if (bot.health <= 0) {
        bot.button0 = random() < 0.5;
    } else if (foe) {
        bot.v_angle = vectoangles(foe.origin - bot.origin);
        bot.v_angle_x = -bot.v_angle_x;
    } else if (vlen(bot.velocity) < 100 && random() < 0.2) {
        bot.v_angle = [0, random() * 360, 0];
    }
}

void bots_StartFrame()
{
    mod_StartFrame();
    float count = 0;
    for (entity e = nextent(world); clienttype(e) != CLIENTTYPE_NOTACLIENT; e = nextent(e)) {
        if (clienttype(e) != CLIENTTYPE_BOT)
            continue;
        count += 1;
        if (count > cvar("bots"))
            dropclient(e);
        else
            play(e);
    }
    if (count < cvar("bots"))
        spawnclient();
}

void init()
{
    mod_StartFrame = externvalue(MOD, "StartFrame");
    externset(MOD, bots_StartFrame, "StartFrame");
}
