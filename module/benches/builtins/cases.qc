// Each case is a spawn function, so that a map can run it any number of times while it loads.

#pragma noref 1
#define QUAKEWORLD
#include "quake/system.qh"
#include "quake/constants.qh"
#include "quake/builtins.qh"

// By the numbers that mvdsv has for them.
float(string text) stof = #81;
float(string line) tokenize = #84;
string(float index) argv = #86;
float(string text) strlen = #114;
string(string first, ...) strcat = #115;
string(string text, float start, float length) substring = #116;
string(string text) strzone = #118;
void(string text) strunzone = #119;
string(string name) cvar_string = #448;

#define CASE(name, statement) \
    void name() { remove(self); for (float i = 0; i < 1000; i++) statement; }

entity at;
float serial, result;
string zoned, line;

void time_nothing() { remove(self); }
CASE(time_loop, {})
CASE(time_find, at = find(at, classname, "monster_ogre"))
CASE(time_findradius_near, findradius((at = nextent(at)).origin, 25))
CASE(time_findradius_far, findradius((at = nextent(at)).origin, 250))
CASE(time_nextent, at = nextent(at))
CASE(time_comparison, result = zoned == "monster_ogre")
CASE(time_strlen, strlen("You got the nailgun"))
CASE(time_strcat, strcat(zoned, " was gibbed"))
CASE(time_strcat_new, strcat(zoned, ftos(serial++)))
CASE(time_substring, substring(line, i & 15, 8))
CASE(time_strzone, strunzone(strzone(line)))
CASE(time_stof, stof("127.5"))
CASE(time_ftos, ftos(i))
CASE(time_ftos_new, ftos(serial++))
CASE(time_vtos, vtos('1 2.5 -3' * i))
CASE(time_cvar, cvar("sv_gravity"))
CASE(time_cvar_string, cvar_string("sv_gravity"))
CASE(time_tokenize, argv(tokenize(line) - 1))

void worldspawn()
{
    precache_model("progs/player.mdl");
    zoned = strzone("monster_ogre");
    line = "say_team the quad is coming back";
}

// The room stands for a map four times as wide, with boxes of 32 units. Half of them are solid.
void hundred_entities()
{
    remove(self);
    for (float i = 0; i < 100; i++) {
        entity thing = spawn();
        thing.classname = i & 15 ? (i & 1 ? "monster_army" : "light") : "monster_ogre";
        thing.solid = random() < 0.5 ? SOLID_NOT : (i & 1 ? SOLID_BBOX : SOLID_TRIGGER);
        setsize(thing, '-4 -4 -4', '4 4 4');
        setorigin(thing, [random() * 1024 - 512, random() * 1024 - 512, random() * 256]);
    }
}

void main() {}
void StartFrame() {}
void PlayerPreThink() {}
void PlayerPostThink() {}
void ClientKill() {}
void ClientConnect() {}
void PutClientInServer() {}
void ClientDisconnect() {}
void SetNewParms() {}
void SetChangeParms() {}
