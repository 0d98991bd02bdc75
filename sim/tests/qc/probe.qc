// Asks a server about collision, and prints every answer as `probe WHAT 'X Y Z'`.
//
// All of it runs from StartFrame by the count of frames, and it rolls its own dice, so that any
// two servers with the same frame length are asked the same questions.

#pragma PROGS_DAT qwprogs.dat
#pragma noref 1
#define QUAKEWORLD
#include "quake/system.qh"
#include "quake/constants.qh"
#include "quake/builtins.qh"

void(vector from, vector low, vector high, vector to, float kind, entity ignored) tracebox = #90;

const float FIRST_FRAME = 5, LAST_FRAME = 125, MOVERS = 160, TRACES = 600;

.float tag;  // the same on both servers, as entity numbers need not be
.float contacts;
float frames, tags, dice;

// vtos shows tenths, so everything is scaled up.
void report(string what, vector value) { dprint("probe ", what, " ", vtos(value * 64), "\n"); }
void report_numbers(string what, float a, float b, float c) { report(what, [a, b, c]); }

float roll()
{
    dice = dice * 75 + 74;
    dice = dice - floor(dice / 65537) * 65537;
    return dice / 65537;
}

vector scatter(float reach)
{
    vector v;
    v_x = roll() - 0.5;
    v_y = roll() - 0.5;
    v_z = roll() - 0.5;
    return v * (2 * reach);
}

// The map: every brush entity that is solid swings to and fro, and every trigger counts.

void enlist(string kind)
{
    tags = tags + 1;
    self.tag = tags;
    self.classname = kind;
}

void count_contact() { self.contacts = self.contacts + 1; }

void swing()
{
    self.velocity = self.velocity * -1;
    self.nextthink = self.ltime + 0.7;
}

void func_door()
{
    enlist("place");
    self.angles = '0 0 0';
    self.solid = SOLID_BSP;
    self.movetype = MOVETYPE_PUSH;
    self.think = swing;
    self.blocked = count_contact;
    setmodel(self, self.model);
}

void func_plat() { func_door(); }
void func_wall() { func_door(); }
void func_button() { func_door(); }
void func_train() { func_door(); }

void trigger_teleport()
{
    enlist("place");
    self.solid = SOLID_TRIGGER;
    self.touch = count_contact;
    setmodel(self, self.model);
}

void trigger_push() { trigger_teleport(); }
void trigger_multiple() { trigger_teleport(); }

void info_player_deathmatch()
{
    enlist("place");
    setorigin(self, self.origin);
}

void item_health() { info_player_deathmatch(); }
void SUB_regen() {}  // a map names it, and mvdsv insists

void worldspawn()
{
    precache_model("progs/player.mdl");
    precache_sound("misc/h2ohit1.wav");
    precache_sound("demon/dland2.wav");
}

// Somewhere around the top of the next thing that the map holds.
entity last_place;
vector somewhere()
{
    last_place = find(last_place, classname, "place");
    if (!last_place)
        last_place = find(world, classname, "place");
    vector top = (last_place.absmin + last_place.absmax) * 0.5;
    top_z = last_place.absmax_z + 48;
    return top + scatter(40);
}

// One size for each hull, and one that matches none of them.
vector low, high;
void choose_size()
{
    float size = roll();
    if (size < 0.3) {
        low = high = '0 0 0';
    } else if (size < 0.7) {
        low = '-16 -16 -24';
        high = '16 16 32';
    } else if (size < 0.85) {
        low = '-32 -32 -24';
        high = '32 32 64';
    } else {
        low = '-4 -6 0';
        high = '8 6 12';
    }
}

void trace_somewhere()
{
    choose_size();
    vector from = somewhere();
    vector to = from + scatter(900);
    if (roll() < 0.5)
        to = from + scatter(100);
    tracebox(from, low, high, to, floor(roll() * 3), last_place);
    report("end", trace_endpos);
    report("normal", trace_plane_normal);
    report_numbers("hit", trace_fraction * 32, trace_plane_dist, trace_ent.tag);
    report_numbers("solid", trace_allsolid, trace_startsolid, trace_inopen + 2 * trace_inwater);
    report_numbers("contents", pointcontents(from), pointcontents(to), pointcontents(trace_endpos));
}

void add_mover(float movement, float solidity)
{
    self = spawn();
    enlist("mover");
    self.movetype = movement;
    self.solid = solidity;
    self.touch = count_contact;
    choose_size();
    setsize(self, low, high);
    float tries = 20;
    do {
        setorigin(self, somewhere());
        tracebox(self.origin, low, high, self.origin, 0, self);
        tries = tries - 1;
    } while (trace_startsolid && tries);
    if (roll() < 0.6)
        self.velocity = scatter(500);
    else
        report_numbers("dropped", droptofloor(), self.groundentity.tag, self.origin_z);
}

void add_movers()
{
    for (float n = 0; n < MOVERS; n += 8) {
        add_mover(MOVETYPE_TOSS, SOLID_BBOX);
        add_mover(MOVETYPE_TOSS, SOLID_TRIGGER);
        add_mover(MOVETYPE_BOUNCE, SOLID_BBOX);
        add_mover(MOVETYPE_BOUNCE, SOLID_NOT);
        add_mover(MOVETYPE_FLYMISSILE, SOLID_BBOX);
        add_mover(MOVETYPE_STEP, SOLID_SLIDEBOX);
        self.flags = self.flags | FL_MONSTER;
        add_mover(MOVETYPE_STEP, SOLID_SLIDEBOX);
        add_mover(MOVETYPE_STEP, SOLID_SLIDEBOX);
        self.flags = self.flags | FL_FLY;
    }
}

// checkclient asks only that a slot has health.
void place_client()
{
    entity client = nextent(world);
    client.health = 100;
    client.origin = somewhere();
}

void set_off_pushers()
{
    for (self = nextent(world); self; self = nextent(self))
        if (self.movetype == MOVETYPE_PUSH) {
            self.velocity = scatter(90);
            self.nextthink = self.ltime + 0.7;
        }
}

void follow(float is_reporting)
{
    if (self.movetype == MOVETYPE_STEP && !walkmove(self.ideal_yaw, 9))
        self.ideal_yaw = self.ideal_yaw + 110;
    if (!is_reporting)
        return;
    report_numbers("sees", checkclient() != world, 0, 0);
    report("reach", self.absmax - self.absmin);
    report("origin", self.origin);
    report("velocity", self.velocity);
    report_numbers("ground", self.flags, self.groundentity.tag, checkbottom(self));
    report_numbers("met", self.tag, self.contacts, self.watertype);
}

void StartFrame()
{
    frames = frames + 1;
    // In a frame of its own, as mvdsv allows 100,000 statements a call.
    if (frames == FIRST_FRAME - 1) {
        report_numbers("world", world.modelindex, world.solid, world.movetype);
        place_client();
        add_movers();
        set_off_pushers();
    }
    if (frames < FIRST_FRAME || frames > LAST_FRAME)
        return;
    for (self = nextent(world); self; self = nextent(self))
        if (self.tag)
            follow(((frames - FIRST_FRAME) & 7) == 0);
    for (float n = 0; n < TRACES / (LAST_FRAME - FIRST_FRAME); n += 1)
        trace_somewhere();
    if (frames == LAST_FRAME)
        dprint("the probe is done\n");
}

void main() {}
void PlayerPreThink() {}
void PlayerPostThink() {}
void ClientKill() {}
void ClientConnect() {}
void PutClientInServer() {}
void ClientDisconnect() {}
void SetNewParms() {}
void SetChangeParms() {}
