// What every part of a bot needs to know about it. The bot that is playing is always `self`.

const float TOP_SKILL = 3;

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

.float maxspeed;
.float bot_had_speed;  // the mod has that field

// Mods hold players still for a countdown, or while they work a heavy weapon.
float is_held()
{
    self.bot_had_speed |= (self.maxspeed > 0);
    float has_no_speed = (self.bot_had_speed && self.maxspeed <= 0);
    return !self.takedamage || self.movetype == MOVETYPE_NONE || has_no_speed;
}

float is_opponent(entity e)
{
    if (e == self || e.health <= 0 || !e.takedamage || (e.flags & FL_NOTARGET))
        return FALSE;
    if (clienttype(e) == CLIENTTYPE_NOTACLIENT)
        return e.flags & FL_MONSTER;
    return !is_teammate(e);
}
