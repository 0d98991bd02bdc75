// Entities: how a map spawns them, and the builtins that make, move and find them.

.float number;
.vector point;
.string text;
.entity link;
.void() action;
.float alpha, light_lev;

float seed = SEED;

// A whole number from 0 up to a limit, the same on every server.
float draw(float limit)
{
    seed = seed * 75 + 74;
    seed -= floor(seed / 65537) * 65537;
    return floor(seed / 65537 * limit);
}

vector somewhere() { return [draw(900) - 450, draw(900) - 450, draw(150) + 40]; }

void keys()
{
    say_entity("spawned", self);
    say_number("number", self.number);
    say_vector("point", self.point);
    say_vector("angles", self.angles);
    say("text", self.text);
    say_entity("link", self.link);
    say_truth("action", self.action == keys);
    say_number("alpha", self.alpha + self.light_lev);
}

void timeofday(float second, float minute, float hour, float day, float month, float year, string text)
{
    // The test sets a time zone. Comparing the hour itself would fail once in a while.
    say_number("time of day in frame", frames);
    say_truth("text has the hour", stof(substring(text, 12, 2)) == hour && year > 2000 && month < 12);
    dprint("minute of the day ", ftos(hour * 60 + minute), "\n");
}

void on_spawn()
{
    say(precache_model2("progs/thing.mdl"), precache_sound2("beep.wav"));
    say(world.model, mapname);
    say_vector("world", [world.modelindex, world.solid, world.movetype]);
}

void meet(string how)
{
    say(how, strcat(place(self), " ", place(other)));
}

void touched() { meet("touch"); }
void blocked_door() { meet("blocked"); remove(other); }
void thought() { meet("think"); }

entity thing(float solid, vector at)
{
    entity e = spawn();
    e.solid = solid;
    setmodel(e, "progs/thing.mdl");
    setsize(e, '-16 -16 -24', '16 16 32');
    setorigin(e, at);
    return e;
}

void describe(string label, entity e)
{
    say(label, strcat(place(e), " ", e.classname, e.model, " ", e.netname, " ", place(e.groundentity)));
    say_vector(label, [e.modelindex, e.solid, e.health + e.frame + e.flags + e.nextthink]);
    say(label, strcat(vtos(e.origin), vtos(e.angles), vtos(e.size), vtos(e.absmin), vtos(e.absmax)));
}

void func_door()
{
    self.solid = SOLID_BSP;
    self.movetype = MOVETYPE_PUSH;
    self.blocked = blocked_door;
    setmodel(self, self.model);
    describe("door", self);
}

void say_trace()
{
    say_vector("trace", trace_endpos);
    say_vector("plane", trace_plane_normal * trace_plane_dist);
    say_number("fraction", trace_fraction);
    say(place(trace_ent), ftos(trace_allsolid + 2 * trace_startsolid + 4 * trace_inopen + 8 * trace_inwater));
}

void say_near(vector centre, float radius)
{
    for (entity e = findradius(centre, radius); e; e = e.chain)
        dprint("@near ", e.netname, "\n");
    say("radius", ftos(radius));
}

void lives()
{
    entity e = thing(SOLID_BBOX, '1 2 30');
    e.classname = e.netname = "short";
    e.health = e.frame = e.flags = 3;
    describe("made", e);
    say_entity("found", find(world, classname, "short"));
    say_entity("nameless", find(nextent(world), classname, ""));
    setmodel(e, "");
    describe("bare", e);
    remove(e);
    describe("removed", e);
    setmodel(e, "progs/thing.mdl");
    setorigin(e, '5 5 50');
    describe("used after", e);
    remove(e);
    describe("removed twice", e);
    eprint(e);
    traceon();
    traceoff();
    coredump();
}

void crowd()
{
    for (float n = 0; n < 24; n++)
        thing(1 + draw(3), somewhere()).netname = strzone(ftos(n));
    // The interpreter finds neither: one was not solid when linked, and one has left its link.
    entity e = thing(SOLID_NOT, '0 0 100');
    e.netname = "late";
    e.solid = SOLID_BBOX;
    e = thing(SOLID_BBOX, '400 -400 100');
    e.netname = "adrift";
    e.origin = '0 0 100';
}

void search()
{
    say_near(somewhere(), draw(900));
    say_near('0 0 100', draw(2) ? 200 : -200);
    traceline(somewhere(), somewhere() * 2, draw(3), world);
    say_trace();
    tracebox(somewhere(), '-16 -16 -24', '16 16 32', somewhere() * 2, draw(3), world);
    say_trace();
    say_number("contents", pointcontents(somewhere() * 2));
    entity e = find(world, netname, ftos(draw(24)));
    setorigin(e, draw(2) ? e.origin : somewhere());
}

void walk()
{
    self = thing(SOLID_SLIDEBOX, somewhere());
    self.netname = "walker";
    self.touch = touched;
    entity trigger = thing(SOLID_TRIGGER, [self.origin_x, self.origin_y, 30]);
    trigger.touch = touched;
    say_number("in the air", walkmove(0, 8));
    say_number("moves", droptofloor() + 2 * checkbottom(self) + 4 * walkmove(draw(720) - 360, draw(30)));
    self.angles_y = draw(1000) - 500;
    self.ideal_yaw = draw(1000) - 500;
    self.yaw_speed = draw(200);
    ChangeYaw();
    say_number("yaw", self.angles_y);
    // Any other step is drawn from the engine's own random numbers.
    self.enemy = self.goalentity = trigger;
    movetogoal(64);
    say_entity("client", checkclient());
    describe("walker", self);
    // When a removed entity's number is reused depends on the wall clock.
    trigger.solid = SOLID_NOT;
}

void set_in_motion()
{
    for (float n = 0; n < 4; n++) {
        entity e = thing(SOLID_BBOX, somewhere());
        e.netname = strzone(strcat("flier", ftos(n)));
        e.movetype = n < 2 ? MOVETYPE_FLYMISSILE : MOVETYPE_BOUNCE;
        e.velocity = somewhere();
        e.touch = touched;
        e.think = thought;
        e.nextthink = 0.1;
    }
    newmis = e;
    thing(SOLID_SLIDEBOX, '432 432 220').movetype = MOVETYPE_STEP;
    e = find(world, classname, "func_door");
    e.velocity = '0 0 900';
    e.think = thought;
    e.nextthink = e.ltime + 0.2;
}

void on_frame(float frame)
{
    if (frame < 5)
        say(strcat("frame ", ftos(frame)), strcat(place(self), place(other), exact(frametime)));
    if (frame == 1)
        lives();
    else if (frame == 2)
        crowd();
    else if (frame == 5)
        calltimeofday();
    else if (frame > 5 && frame < 20) {
        search();
        walk();
    } else if (frame == 20)
        set_in_motion();
    else if (frame > 20 && frame < 36) {
        force_retouch = frame == 30;
        say_near('0 0 100', 900);
    } else if (frame == 36)
        say("done", "");
}
