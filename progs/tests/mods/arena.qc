// A series starts when everyone has picked a team from a menu, and takes no latecomers.
// The names are those by which the bots know Clan Arena.

#include "base.qh"

const float WAITING = 1, PLAYING = 3;

.float fly_sound;
var float AA_Comp_State = WAITING;

// Nobody is hurt, so everyone can always type.
__wrap void T_Damage(entity victim, entity inflictor, entity attacker, float damage) {}

__wrap void ClientConnect()
{
    prior();
    self.goalentity = spawn();
    give_alias("1", 41);
    give_alias("2", 42);
}

void AA_Reset_Command()
{
    AA_Comp_State = WAITING;
    FOR_EACH_PLAYER(e)
        e.goalentity.fly_sound = FALSE;
    announce("The series is off", "", "", "");
}

void AA_Ready_Command(float colour)
{
    self.goalentity.fly_sound = TRUE;
    self.goalentity.team = colour;
    give_colour(colour);
    float reds = 0, blues = 0;
    FOR_EACH_PLAYER(e) {
        if (!e.goalentity.fly_sound)
            return;
        reds += (e.goalentity.team == 4);
        blues += (e.goalentity.team == 13);
    }
    AA_Comp_State = PLAYING;
    announce("The series begins, ", ftos(blues), " against ", ftos(reds));
}

__wrap void ImpulseCommands()
{
    if (AA_Comp_State == WAITING && (self.impulse == 41 || self.impulse == 42))
        AA_Ready_Command((self.impulse == 41) ? 13 : 4);
    prior();
}
