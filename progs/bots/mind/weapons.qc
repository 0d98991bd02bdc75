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

// How fast a weapon's shots fly, or 0 if they hit at once.
float shot_speed(float gun)
{
    if (gun & (NAILGUNS | IT_ROCKET_LAUNCHER))
        return 1000;
    return (gun == IT_GRENADE_LAUNCHER) ? 600 : 0;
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

// The impulses 1 to 8 select the axe, and then the guns in the order of their bits.
float weapon_of_impulse(float number)
{
    return (number == 1) ? IT_AXE : 1 << (int)(number - 2);
}

void choose_weapon(float range)
{
    float best = 0, choice = 0;
    for (float number = 1; number <= 8; number++) {
        float gun = weapon_of_impulse(number);
        if (!can_fire(gun))
            continue;
        float merit = merit_of(gun, range) * ((gun == self.weapon) ? 1.1 : 1);
        if (merit > best) {
            best = merit;
            choice = (gun == self.weapon) ? 0 : number;
        }
    }
    if (choice)
        self.impulse = choice;
}

// How well armed self is, from 0 to 1.
float firepower()
{
    if (can_fire(IT_ROCKET_LAUNCHER) || can_fire(IT_LIGHTNING))
        return 1;
    if (can_fire(IT_SUPER_NAILGUN))
        return 0.8;
    return (can_fire(IT_SUPER_SHOTGUN) || can_fire(IT_NAILGUN)) ? 0.5 : 0;
}
