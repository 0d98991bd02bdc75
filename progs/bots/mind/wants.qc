// How much a bot wants each kind of thing just now. 20 is idle interest, and 200 is keen.

// 1 for a player who has just spawned.
float sturdiness()
{
    return min(1.5, (self.health + self.armorvalue * self.armortype) / 100);
}

float want_ammo(float guns, float held, float plenty)
{
    float lack = max(0, 1 - held / plenty);
    return lack * ((self.items & guns) ? 35 : 6);
}

float want_weapon(float gun, float worth)
{
    if (!can_fire(gun))
        return worth * (3 - firepower() * 1.8);
    return want_ammo(gun, ammo_for(gun), (gun & EXPLOSIVES) ? 15 : 60);
}

.float maxarmor;  // Team Fortress: the most that a class can wear

float want_armour(float share, float points)
{
    if (self.maxarmor)
        return max(0, min(points, self.maxarmor) - self.armorvalue);
    return max(0, share * points - self.armortype * self.armorvalue) * 2.5;
}

float want_health(entity box)
{
    const float MEGAHEALTH = 2;  // spawnflag
    if (box.spawnflags & MEGAHEALTH)
        return (self.health < 200) ? 180 : 0;
    return max(0, (self.max_health ? self.max_health : 100) - self.health) * 2;
}

// A key is lost with its holder's life, so it is left to someone who is likely to last.
float want_key()
{
    return (sturdiness() >= 1 && !self.bot_foe) ? 400 : -FOREVER;
}

// Team Fortress's packs say in the usual fields what they give.
float want_supplies(entity pack)
{
    float want = (pack.health > 0) ? max(0, self.max_health - self.health) * 2 : 0;
    if (pack.armorvalue > 0)
        want += max(0, 50 - self.armorvalue) * 2;
    return (pack.ammo_shells > 0) ? want + want_ammo(IT_SHOTGUN, self.currentammo, 20) : want;
}

float want_item(entity item)
{
    if (!is_meant_for(item, self))
        return -FOREVER;
    switch (item.classname) {
    case "item_health":            return want_health(item);
    case "item_armor1":            return want_armour(0.3, 100);
    case "item_armor2":            return want_armour(0.6, 150);
    case "item_armorInv":          return want_armour(0.8, 200);

    case "item_shells":            return want_ammo(IT_SHOTGUN, self.ammo_shells, 30);
    case "item_spikes":            return want_ammo(NAILGUNS, self.ammo_nails, 100);
    case "item_rockets":           return want_ammo(EXPLOSIVES, self.ammo_rockets, 20);
    case "item_cells":             return want_ammo(IT_LIGHTNING, self.ammo_cells, 50);

    case "weapon_nailgun":         return want_weapon(IT_NAILGUN, 30);
    case "weapon_supershotgun":    return want_weapon(IT_SUPER_SHOTGUN, 40);
    case "weapon_grenadelauncher": return want_weapon(IT_GRENADE_LAUNCHER, 30);
    case "weapon_supernailgun":    return want_weapon(IT_SUPER_NAILGUN, 60);
    case "weapon_lightning":       return want_weapon(IT_LIGHTNING, 80);
    case "weapon_rocketlauncher":  return want_weapon(IT_ROCKET_LAUNCHER, 90);

    case "item_artifact_super_damage":
    case "item_artifact_invulnerability":
        return 300;
    case "item_artifact_invisibility":
        return 60;

    case "item_key1":
    case "item_key2":
        return want_key();

    case "info_tfgoal":            return want_supplies(item);
    }
    return 20;  // a backpack, or something of the mod's own
}

// How keen self is to go after an opponent.
float want_fight()
{
    if (is_carrier(self))
        return 0;
    if (self.items & (IT_QUAD | IT_INVULNERABILITY))
        return 800;
    float appetite = (by_skill(260, 10) + 250 * firepower()) * sturdiness() * sturdiness();
    return appetite * (self.bot_urgency ? 0.3 : 1);
}
