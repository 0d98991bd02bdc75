// The least that lets a client join and move. A test adds `on_impulse`.

#pragma noref 1
#include "quake/system.qh"
#include "quake/constants.qh"
#include "quake/builtins.qh"
#include "quake/extensions.qh"

#ifdef QUAKEWORLD
void(entity client, float level, string text, ...) sprint = #24;
void(vector position, float range) multicast = #82;
#define tell(text) sprint(self, PRINT_HIGH, text, "\n")
#else
void(entity client, string text, ...) sprint = #24;
#define tell(text) sprint(self, text, "\n")
#endif

void(float number) on_impulse;

void worldspawn()
{
    precache_model("progs/player.mdl");
    precache_model("progs/thing.mdl");
    precache_sound("beep.wav");
}

void func_door()
{
    self.solid = SOLID_BSP;
    self.movetype = MOVETYPE_PUSH;
    setmodel(self, self.model);
}

void info_player_start() {}
void main() {}
void StartFrame() {}
void ClientConnect() {}
void ClientDisconnect() {}
void ClientKill() { tell("killed"); }
void SetNewParms() { parm1 = 1; }

void SetChangeParms()
{
    setspawnparms(self);
    parm1 = parm1 + 1;
}

void PutClientInServer()
{
    self.classname = "player";
    self.health = 100;
    self.ammo_shells = parm1;  // how many maps the player has seen
    self.solid = SOLID_SLIDEBOX;
    self.movetype = MOVETYPE_WALK;
    setmodel(self, "progs/player.mdl");
    setsize(self, VEC_HULL_MIN, VEC_HULL_MAX);
    setorigin(self, '0 0 25');
}

void PlayerPreThink()
{
#ifdef NETQUAKE
    if (self.button2 && (self.flags & FL_ONGROUND)) {
        self.flags = self.flags - FL_ONGROUND;
        self.velocity_z = self.velocity_z + 270;
    }
#endif
}

void PlayerPostThink()
{
    float number = self.impulse;
    if (!number)
        return;
    self.impulse = 0;
    on_impulse(number);
    tell(strcat("did ", ftos(number)));
}

void write_point(float to, vector point)
{
    WriteCoord(to, point_x);
    WriteCoord(to, point_y);
    WriteCoord(to, point_z);
}

entity spawn_thing(vector position)
{
    entity thing = spawn();
    setmodel(thing, "progs/thing.mdl");
    setorigin(thing, position);
    return thing;
}
