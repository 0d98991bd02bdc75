// Damage: armour, knockback, explosions and death.

const float QUAD_FACTOR = 4;
const float KNOCKBACK = 8;  // speed gained for each point of damage
const float LETHAL = 50000;

// Whether an explosion at `inflictor` has a clear line to the middle or the head of `victim`.
float CanDamage(entity victim, entity inflictor)
{
    traceline(inflictor.origin, centre_of(victim), MOVE_NOMONSTERS, inflictor);
    if (trace_fraction == 1 || trace_ent == victim)
        return TRUE;
    traceline(inflictor.origin, victim.origin + victim.view_ofs, MOVE_NOMONSTERS, inflictor);
    return trace_fraction == 1;
}

// Wears down the victim's armour, and returns how much of the damage that stopped.
float absorb(entity victim, float damage)
{
    float stopped = lesser(ceil(damage * victim.armortype), victim.armorvalue);
    victim.armorvalue -= stopped;
    if (victim.armorvalue <= 0) {
        victim.armortype = 0;
        victim.items = without(victim.items, IT_ARMOR1 | IT_ARMOR2 | IT_ARMOR3);
    }
    return stopped;
}

float is_protected(entity victim, entity attacker, float damage)
{
    if (damage >= LETHAL)
        return FALSE;
    if ((victim.flags & FL_GODMODE) || victim.invincible_finished > time)
        return TRUE;
    return teamplay == 1 && are_allies(victim, attacker);
}

void Killed(entity victim, entity attacker)
{
    victim.health = greater(victim.health, -99);  // the status bar has room for no more
    victim.takedamage = DAMAGE_NO;
    victim.enemy = attacker;
    ClientObituary(victim, attacker);

    entity caller = self;
    self = victim;
    if (self.flags & FL_MONSTER) {
        killed_monsters += 1;
        WriteByte(MSG_ALL, SVC_KILLEDMONSTER);
        activator = attacker;
        SUB_UseTargets();
    }
    self.th_die();
    self = caller;
}

void feel_pain(entity victim, entity attacker, float damage)
{
    if ((victim.flags & FL_MONSTER) && is_live_player(attacker))
        victim.enemy = attacker;
    if (!victim.th_pain)
        return;
    entity caller = self;
    self = victim;
    self.th_pain(attacker, damage);
    self = caller;
}

// All damage goes through here. `inflictor` is what struck, and `attacker` who is to blame.
void T_Damage(entity victim, entity inflictor, entity attacker, float damage)
{
    if (!victim.takedamage)
        return;
    if (attacker.super_damage_finished > time)
        damage *= QUAD_FACTOR;
    if (inflictor != world && victim.movetype == MOVETYPE_WALK) {
        vector away = normalize(victim.origin - centre_of(inflictor));
        victim.velocity += away * (lesser(damage, 200) * KNOCKBACK);
    }
    if (is_protected(victim, attacker, damage))
        return;

    float stopped = absorb(victim, damage);
    float taken = ceil(damage - stopped);
    victim.dmg_save += stopped;
    victim.dmg_take += taken;
    victim.dmg_inflictor = inflictor;
    victim.health -= taken;
    if (victim.health <= 0)
        Killed(victim, attacker);
    else
        feel_pain(victim, attacker, taken);
}

// T_Damage, with a cause for the obituary.
void hurt(entity victim, entity inflictor, entity attacker, float damage, string cause)
{
    if (!victim.takedamage)
        return;
    victim.deathtype = cause;
    T_Damage(victim, inflictor, attacker, damage);
    victim.deathtype = "";
}

// An explosion, which loses a point for every two units and does half as much to its owner.
void T_RadiusDamage(entity inflictor, entity attacker, float damage, entity spared, string cause)
{
    entity next;
    for (entity victim = findradius(inflictor.origin, damage + 40); victim; victim = next) {
        next = victim.chain;
        if (victim == spared || !victim.takedamage)
            continue;
        float share = damage - vlen(centre_of(victim) - inflictor.origin) / 2;
        if (victim == attacker)
            share /= 2;
        if (share > 0 && CanDamage(victim, inflictor))
            hurt(victim, inflictor, attacker, share, cause);
    }
}

void telefrag_touch()
{
    if (other != self.owner && other.solid == SOLID_SLIDEBOX)
        hurt(other, self, self.owner, LETHAL, "telefrag");
}

// Moves a player to `position`, killing whoever stands there.
void materialise(entity player, vector position, vector facing)
{
    setorigin(player, position);
    player.angles = facing;
    player.fixangle = TRUE;
    player.flags = without(player.flags, FL_ONGROUND);
    show_effect(TE_TELEPORT, position);
    play(player, CHAN_BODY, "misc/r_tele1.wav");

    entity field = spawn();
    field.owner = player;
    field.solid = SOLID_TRIGGER;
    field.touch = telefrag_touch;
    setsize(field, player.mins, player.maxs);
    setorigin(field, position);
    schedule(field, SUB_Remove, 0.1);
    force_retouch = 2;
}
