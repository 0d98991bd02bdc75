// Quake's eight weapons, as nearly every mod has them, and which to use when.

const float NAILGUNS = IT_NAILGUN | IT_SUPER_NAILGUN;
const float EXPLOSIVES = IT_GRENADE_LAUNCHER | IT_ROCKET_LAUNCHER;
const float BLAST_RANGE = 130;  // any nearer, and an explosion hurts the shooter badly

float ammo_for(float gun)
{
    if (gun & (IT_SHOTGUN | IT_SUPER_SHOTGUN))
        return self.ammo_shells;
    if (gun & NAILGUNS)
        return self.ammo_nails;
    if (gun & EXPLOSIVES)
        return self.ammo_rockets;
    return (gun == IT_LIGHTNING) ? self.ammo_cells : FOREVER;
}

float can_fire(float gun)
{
    float needed = (gun & (IT_SUPER_SHOTGUN | IT_SUPER_NAILGUN)) ? 2 : 1;
    return (self.items & gun) && ammo_for(gun) >= needed;
}

// The weapon in hand as one of id's, or 0 for one of the mod's own.
float gun_in_hand()
{
    return self.bot_novelty ? 0 : self.weapon;
}

// How fast the shots of the weapon in hand fly, or 0 if they hit at once.
float shot_speed()
{
    if (self.bot_novelty)
        return novelties[self.bot_novelty].pace;
    if (self.weapon & (NAILGUNS | IT_ROCKET_LAUNCHER))
        return 1000;
    return (self.weapon == IT_GRENADE_LAUNCHER) ? 600 : 0;
}

float is_lobbing()
{
    return gun_in_hand() == IT_GRENADE_LAUNCHER || novelties[self.bot_novelty].is_lobbed;
}

float has_explosive_in_hand()
{
    return (gun_in_hand() & EXPLOSIVES) || novelties[self.bot_novelty].is_explosive;
}

float reach_of(float gun)
{
    switch (gun) {
    case IT_AXE:              return 80;
    case IT_LIGHTNING:        return 600;
    case IT_GRENADE_LAUNCHER: return 700;
    }
    return 2000;
}

// A weapon's damage in a second, of which less lands beyond the range where it is sure to.
float landed(float damage, float sure_range, float range)
{
    return damage * min(1, sure_range / max(range, 1));
}

float merit_of(float gun, float range)
{
    if (range > reach_of(gun) || ((gun & EXPLOSIVES) && range < BLAST_RANGE))
        return 1;
    switch (gun) {
    case IT_LIGHTNING:        return is_swimming(self) ? 0 : 300;
    case IT_ROCKET_LAUNCHER:  return landed(150, 350, range);
    case IT_SUPER_NAILGUN:    return landed(160, 250, range);
    case IT_GRENADE_LAUNCHER: return landed(100, 200, range);
    case IT_NAILGUN:          return landed(80, 250, range);
    case IT_SUPER_SHOTGUN:    return landed(80, 170, range);
    case IT_SHOTGUN:          return landed(48, 450, range);
    }
    return 30;
}

// Mods use the same impulses for their menus, so a bot that is not in play leaves them alone.
void choose_weapon(float range)
{
    if (!self.takedamage || self.impulse || (self.bot_is_touring && !self.bot_foe))
        return;
    float best = 0, choice = 0;
    for (float number = 1; number <= 8; number++) {
        float gun = weapon_of_impulse(number);
        if (!can_fire(gun) || (self.bot_displaced & gun))
            continue;
        float merit = merit_of(gun, range) * ((gun == gun_in_hand()) ? 1.1 : 1);
        if (merit > best) {
            best = merit;
            choice = (gun == gun_in_hand()) ? 0 : number;
        }
    }
    int novelty = 0;
    for (int n = 1; n <= novelty_count; n++) {
        float worth = novelty_merit(n, range) * ((n == self.bot_novelty) ? 1.1 : 1);
        if ((self.bot_novelties & (1i << n)) && worth > best) {
            best = worth;
            novelty = n;
        }
    }
    reach_for(novelty);
    if (!novelty)
        self.impulse = choice;
}

// How well armed self is, from 0 to 1.
float firepower()
{
    if (self.bot_novelty)
        return min(1, novelty_merit(self.bot_novelty, 300) / 150);
    if (can_fire(IT_ROCKET_LAUNCHER) || can_fire(IT_LIGHTNING))
        return 1;
    if (can_fire(IT_SUPER_NAILGUN))
        return 0.8;
    return (can_fire(IT_SUPER_SHOTGUN) || can_fire(IT_NAILGUN)) ? 0.5 : 0;
}
