// Plays in an empty client slot, and says what the other merged addons did there.

#include "multiprogs.qh"
#include "botglue.qh"

entity player, monster;
float step;

float glue_is_bot(entity e)
{
    return e == player;
}

void report(string what, float holds)
{
    dprint("@ ", what, holds ? " works\n" : " is broken\n");
}

void as_player(string function)
{
    self = player;
    externcall(MOD, "SetNewParms");
    externcall(MOD, function);
}

void begin()
{
    cvar_set(checkextension("DP_REGISTERCVAR") ? "lives" : "gamecfg", "2");
    player = nextent(world);
    as_player("ClientConnect");
    as_player("PutClientInServer");
    player.v_angle = '89 0 0';
    player.impulse = 98;
    as_player("PlayerPreThink");

    self = monster = spawn();
    setorigin(monster, player.origin + '0 0 100');
    externcall(-2, "monster_warden");
    report("warden", monster.health == 120);
}

void finish()
{
    as_player("PlayerPreThink");
    report("grapple", player.velocity_z < -100);
    report("nomonsters", monster.health == 0);

    entity victim = spawn();
    victim.takedamage = DAMAGE_YES;
    victim.health = 5000;
    externcall(MOD, "T_Damage", victim, player, player, 1);
    report("instagib", victim.health == 4000);

    as_player("PutClientInServer");
    as_player("PutClientInServer");
    report("lives", player.movetype == MOVETYPE_NOCLIP);
    dprint("@ done\n");
}

void glue_StartFrame()
{
    if (step == 0 && time > 2)
        begin();
    else if (step == 1 && time > 3.5)
        finish();
    else
        return;
    step++;
}
