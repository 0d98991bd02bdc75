// What every probe starts with: each builtin of mvdsv's interpreter, and ways to give answers.

#pragma noref 1
#define QUAKEWORLD
#include "quake/system.qh"
#include "quake/constants.qh"

void(vector angles) makevectors = #1;
void(entity e, vector position) setorigin = #2;
void(entity e, string name) setmodel = #3;
void(entity e, vector low, vector high) setsize = #4;
float() random = #7;
void(entity e, float channel, string sample, float volume, float falloff) sound = #8;
vector(vector v) normalize = #9;
void(string text, ...) error = #10;
void(string text, ...) objerror = #11;
float(vector v) vlen = #12;
float(vector v) vectoyaw = #13;
entity() spawn = #14;
void(entity e) remove = #15;
void(vector from, vector to, float kind, entity ignored) traceline = #16;
entity() checkclient = #17;
entity(entity after, .string field, string text) find = #18;
string(string name) precache_sound = #19;
string(string name) precache_model = #20;
void(entity client, string command) stuffcmd = #21;
entity(vector centre, float radius) findradius = #22;
void(float level, string text, ...) bprint = #23;
void(entity client, float level, string text, ...) sprint = #24;
void(string text, ...) dprint = #25;
string(float f) ftos = #26;
string(vector v) vtos = #27;
void() coredump = #28;
void() traceon = #29;
void() traceoff = #30;
void(entity e) eprint = #31;
float(float yaw, float distance) walkmove = #32;
float() droptofloor = #34;
void(float style, string pattern) lightstyle = #35;
float(float f) rint = #36;
float(float f) floor = #37;
float(float f) ceil = #38;
float(entity e) checkbottom = #40;
float(vector point) pointcontents = #41;
float(float f) fabs = #43;
vector(entity shooter, float speed) aim = #44;
float(string name) cvar = #45;
void(string command) localcmd = #46;
entity(entity after) nextent = #47;
void(vector at, vector direction, float color, float count, ...) particle = #48;
void() ChangeYaw = #49;
vector(vector v) vectoangles = #51;
void(float to, float value) WriteByte = #52;
void(float to, float value) WriteChar = #53;
void(float to, float value) WriteShort = #54;
void(float to, float value) WriteLong = #55;
void(float to, float value) WriteCoord = #56;
void(float to, float value) WriteAngle = #57;
void(float to, string text) WriteString = #58;
void(float to, entity e) WriteEntity = #59;
float(float f) sin = #60;
float(float f) cos = #61;
float(float f) sqrt = #62;
void(float distance) movetogoal = #67;
string(string name) precache_file = #68;
void(entity e) makestatic = #69;
void(string map) changelevel = #70;
void(string name, string value) cvar_set = #72;
void(entity client, string text, ...) centerprint = #73;
void(vector at, string sample, float volume, float falloff) ambientsound = #74;
string(string name) precache_model2 = #75;
string(string name) precache_sound2 = #76;
string(string name) precache_file2 = #77;
void(entity client) setspawnparms = #78;
void(entity killer, entity victim) logfrag = #79;
string(entity e, string key) infokey = #80;
float(string text) stof = #81;
void(vector at, float range) multicast = #82;
float(string line) tokenize = #84;
float() argc = #85;
string(float index) argv = #86;
void(vector from, vector low, vector high, vector to, float kind, entity ignored) tracebox = #90;
vector() randomvec = #91;
float(string name, string value) registercvar = #93;
float(float a, float b, ...) min = #94;
float(float a, float b, ...) max = #95;
float(float low, float f, float high) bound = #96;
float(float base, float power) pow = #97;
float(string name) checkextension = #99;
string(string name) cvar_string = #103;
float(string text) strlen = #114;
string(string text, ...) strcat = #115;
string(string text, float start, float length) substring = #116;
string(string text, optional float size) strzone = #118;
void(string text) strunzone = #119;
void() calltimeofday = #231;
string(string name) cvar_string2 = #448;
void(float paused) setpause = #531;
float(string name) precache_vwep_model = #532;

float zero;

// Every bit of a number, which ftos alone would not show.
string exact(float x)
{
    if (x != x)
        return "nan";
    if (x == 0)
        return 1 / x < 0 ? "-0" : "0";
    if (x * 2 == x)
        return x < 0 ? "-infinity" : "infinity";
    float power = 0;
    for (; x < 8388608 && x > -8388608; power--)
        x *= 2;
    for (; x >= 16777216 || x <= -16777216; power++)
        x /= 2;
    return strcat(ftos(x), "p", ftos(power));
}

void say(string label, string text)
{
    if (text)
        dprint("@", label, " [", text, "]\n");
    else
        dprint("@", label, " null\n");
}

void say_number(string label, float x) { say(label, exact(x)); }
void say_truth(string label, float x) { if (x) say(label, "true"); else say(label, "false"); }
void say_vector(string label, vector v) { say(label, strcat(exact(v_x), " ", exact(v_y), " ", exact(v_z))); }

// An entity's place among those in use, since no builtin gives its number.
string place(entity wanted)
{
    float count = 0;
    entity e = world;
    do {
        if (e == wanted)
            return ftos(count);
        count++;
        e = nextent(e);
    } while (e);
    return "removed";
}

void say_entity(string label, entity e) { say(label, place(e)); }

// A probe defines these, and the entry points that it cares about.
void() on_spawn;
void(float frame) on_frame;

float frames;

void worldspawn()
{
    precache_model("progs/player.mdl");
    on_spawn();
}

void StartFrame() { on_frame(frames++); }
void info_player_start() {}
void info_player_deathmatch() {}
void info_intermission() {}
void main() {}

#ifndef HAS_CLIENTS
void PlayerPreThink() {}
void PlayerPostThink() {}
void ClientKill() {}
void ClientConnect() {}
void PutClientInServer() {}
void ClientDisconnect() {}
void SetNewParms() {}
void SetChangeParms() {}
#endif
