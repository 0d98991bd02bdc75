// Stores the worst values that it can think of in every field that the engine reads, and calls
// the engine in between. It stays clear of faults, which would end the map at once.

#pragma TARGET FTE

union word { float number; int bits; };

entity entities[40];
float state;

float below(float limit)
{
    state = state * 75 + 74;
    state = state - floor(state / 65537) * 65537;
    return floor(state / 65537 * limit);
}

float nasty()
{
    union word word;
    word.bits = 0x7f800000;  // infinity
    switch (below(12)) {
    case 0: return word.number;
    case 1: return -word.number;
    case 2: return word.number - word.number;
    case 3: return 1000000 * 1000000;
    case 4: return below(2000) - 1000;
    case 5: return below(40) / 4;
    }
    return below(12);
}

vector nasty_vector() { return [nasty(), nasty(), nasty()]; }
entity any_entity() { return entities[below(entities.length)]; }

entity any_reference()
{
    union { entity e; float number; int bits; } value;
    value.e = any_entity();
    if (below(4) == 0)
        value.number = nasty();
    else if (below(4) == 0)
        value.bits = -value.bits;
    return value.e;
}

string any_model()
{
    switch (below(4)) {
    case 0: return "*1";
    case 1: return "progs/thing.mdl";
    case 2: return world.model;
    }
    return "";
}

void() upset;
float depth;

void react()
{
    if (depth++ < 3)
        upset();
    depth--;
}

void store_to(entity e)
{
    switch (below(22)) {
    case 0: e.movetype = nasty(); break;
    case 1: case 2: e.solid = below(6); break;
    case 3: e.solid = nasty(); break;
    case 4: e.modelindex = nasty(); break;
    case 5: e.owner = any_reference(); break;
    case 6: e.enemy = any_reference(); break;
    case 7: e.goalentity = any_reference(); break;
    case 8: e.groundentity = any_reference(); break;
    case 9: e.dmg_inflictor = any_reference(); e.dmg_take = nasty(); break;
    case 10: e.origin = nasty_vector(); break;
    case 11: e.velocity = e.avelocity = nasty_vector(); break;
    case 12: e.mins = nasty_vector(); e.absmax = nasty_vector(); break;
    case 13: e.flags = below(8192); break;
    case 14: e.weaponmodel = e.model = e.classname = ftos(nasty()); break;
    case 15: e.nextthink = below(2) ? nasty() : time; e.ltime = nasty(); break;
    case 16: e.think = e.touch = e.blocked = react; break;
    case 17: e.angles = e.v_angle = e.view_ofs = nasty_vector(); e.fixangle = below(2); break;
    case 18: e.health = e.frags = e.effects = e.frame = e.skin = e.colormap = nasty(); break;
    case 19: e.ideal_yaw = e.yaw_speed = e.teleport_time = nasty(); break;
    case 20: e.movement = nasty_vector(); e.button2 = below(2); break;
    case 21: force_retouch = below(2); break;
    }
}

void call_engine(entity e)
{
    self = e;
    switch (below(16)) {
    case 0: case 1: setorigin(e, below(3) ? [below(90), below(90), 30] : nasty_vector()); break;
    case 2: setsize(e, below(3) ? VEC_HULL_MIN : nasty_vector(), VEC_HULL_MAX); break;
    case 3: setmodel(e, any_model()); break;
    case 4: traceline(nasty_vector(), nasty_vector(), below(16), e); break;
    case 5: tracebox('0 0 30', nasty_vector(), nasty_vector(), nasty_vector(), nasty(), e); break;
    case 6: walkmove(nasty(), nasty()); break;
    case 7: movetogoal(nasty()); break;
    case 8: droptofloor(); break;
    case 9: checkbottom(e); checkclient(); pointcontents(nasty_vector()); break;
    case 10: remove(e); break;
    case 11: sound(e, below(16), "beep.wav", 1, ATTN_NORM); break;
    case 12: forceinfokey(e, below(20) ? "team" : "name", ftos(nasty())); break;
    case 13: cvar_set("hostname", ftos(nasty())); centerprint(e, "hello"); break;
    case 14: if (clienttype(e) == CLIENTTYPE_BOT) dropclient(e); break;
#ifdef QUAKEWORLD
    case 15: newmis = any_reference(); break;
#endif
    }
}

void upset()
{
    float place = below(entities.length);
    if (!entities[place] || below(200) == 0) {
        remove(entities[place]);
        entities[place] = place < 8 ? spawnclient() : spawn();
    }
    entity e = entities[place];
    if (e && below(2))
        store_to(e);
    else if (e)
        call_engine(e);
}

float frames;

void run()
{
    entity runner = self;
    for (float i = 0; i < 300; i++)
        upset();
    if (++frames == 50)
        print("survived\n");
    runner.nextthink = time + 0.02;
}

void on_impulse(float number)
{
    state = cvar("seed");
    entities[0] = self;
    entity runner = spawn();
    runner.think = run;
    runner.nextthink = time;
}
