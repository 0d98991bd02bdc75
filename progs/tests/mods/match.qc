// A match starts, and locks the server, when everyone is ready. An election takes the share of the
// players in the cvar `share`, counted with `find` or, if `keeps_count` is set, from a running total.

#include "base.qh"

const float READY = 57, ELECT = 75, YES = 76, NO = 77;

.float is_ready, has_voted;
float player_count, has_begun, electorate, ayes, noes;

// Nobody is hurt, so everyone can always type.
__wrap void T_Damage(entity victim, entity inflictor, entity attacker, float damage) {}

__wrap void ClientConnect()
{
    prior();
    player_count++;
    give_alias("ready", READY);
    give_alias("elect", ELECT);
    give_alias("yes", YES);
    give_alias("no", NO);
}

// A second `ready` takes the first back.
void toggle_ready()
{
    self.is_ready = !self.is_ready;
    FOR_EACH_PLAYER(e)
        if (!e.is_ready)
            return;
    has_begun = TRUE;
    announce("The match begins", "", "", "");
    cvar_set("maxclients", ftos(player_count));
}

void cast_vote(float is_aye)
{
    if (!electorate || self.has_voted)
        return;
    self.has_voted = TRUE;
    ayes += is_aye;
    noes += !is_aye;
    float needed = ceil(electorate * cvar("share"));
    if (ayes < needed && electorate - noes >= needed)
        return;
    announce("The vote ", (ayes >= needed) ? "passes" : "fails", "", "");
    electorate = 0;
}

void call_election()
{
    if (cvar("keeps_count"))
        electorate = player_count;
    else
        FOR_EACH_PLAYER(e)
            electorate++;
    cast_vote(TRUE);
}

__wrap void ImpulseCommands()
{
    if (self.impulse == READY && !has_begun)
        toggle_ready();
    else if (self.impulse == ELECT)
        call_election();
    else if (self.impulse == YES || self.impulse == NO)
        cast_vote(self.impulse == YES);
    prior();
}

float GE_ClientCommand(string word, string rest)
{
    if (word == "callvote")
        call_election();
    else if (word == "enlist")
        announce(self.netname, " enlists as ", rest, "");
    else if (word == "vote")
        cast_vote(rest == "yes");
    return TRUE;
}
