// What every part of a bot needs to know about it. The bot that is playing is always `self`.

#define MAX_BOTS 32

const float TOP_SKILL = 3;

.float bot_is_ours;  // other addons may have bots too
.int bot_seat;       // its row in the tables that have one for each bot
.float bot_talent;   // from 0 for the lowest skill to 1 for the highest
.entity bot_foe;     // the opponent in sight

// A trait of self's that runs from `worst` to `best` with its skill.
float by_skill(float worst, float best)
{
    return worst + (best - worst) * self.bot_talent;
}

vector eyes_of(entity e)
{
    return e.origin + e.view_ofs;
}

float is_grounded(entity e)
{
    return e.flags & FL_ONGROUND;
}

float is_swimming(entity e)
{
    return e.waterlevel >= 2;
}

float has_key()
{
    return self.items & (IT_KEY1 | IT_KEY2);
}

// NetQuake's teams go by trouser colour and QuakeWorld's by name.
float is_teammate(entity player)
{
    if (!deathmatch)
        return TRUE;
    if (!teamplay)
        return FALSE;
    if (isquakeworld())
        if (infokey(self, "team") != "")
            return infokey(self, "team") == infokey(player, "team");
    return self.team > 0 && self.team == player.team;
}

float is_opponent(entity e)
{
    if (e == self || e.health <= 0 || !e.takedamage || (e.flags & FL_NOTARGET))
        return FALSE;
    if (clienttype(e) == CLIENTTYPE_NOTACLIENT)
        return e.flags & FL_MONSTER;
    return !is_teammate(e);
}
