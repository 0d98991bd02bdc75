// Things to pick up: health, armour, ammunition, weapons and the backpacks of the dead.

// Hands item `self` to player `other`, and returns whether they had any use for it.
.float() give;
.string mdl;  // the model to show again on respawning
.float healamount, healtype;

const float HEALTH_SMALL = 1, HEALTH_MEGA = 2, AMMO_LARGE = 1;  // spawnflags

void SUB_regen()
{
    self.model = self.mdl;
    self.solid = SOLID_TRIGGER;
    setorigin(self, self.origin);
    play(self, CHAN_VOICE, "items/itembk2.wav");
}

void refresh_weapon(entity player, float gun)
{
    entity item = self;
    self = player;
    wield(gun);
    self = item;
}

void item_touch()
{
    if (!is_live_player(other))
        return;
    if (!self.give())
        return;
    refresh_weapon(other, other.weapon);
    tell(other, "You found ", self.netname);
    play(other, CHAN_ITEM, self.noise);
    stuffcmd(other, "bf\n");

    self.model = "";
    self.solid = SOLID_NOT;
    if (self.classname == "backpack")
        schedule(self, SUB_Remove, 0.1);
    else if (deathmatch)
        schedule(self, SUB_regen, self.wait);
    activator = other;
    SUB_UseTargets();
}

void make_item(entity item, string shape, string name, string sample, float() handover)
{
    item.mdl = shape;
    item.netname = name;
    item.noise = sample;
    item.give = handover;
    item.touch = item_touch;
    item.flags = FL_ITEM;
    item.solid = SOLID_TRIGGER;
    item.movetype = MOVETYPE_TOSS;
    setmodel(item, shape);
    setsize(item, '-16 -16 0', '16 16 56');
}

void settle_item()
{
    setorigin(self, self.origin + '0 0 6');
    if (!droptofloor()) {
        dprint(self.classname, " has no floor at ", vtos(self.origin), "\n");
        remove(self);
    }
}

void place_item(string shape, string name, string sample, float() handover, float respawn_time)
{
    make_item(self, precache_model(shape), name, precache_sound(sample), handover);
    self.wait = respawn_time;
    schedule(self, settle_item, 0.2);  // once the lifts that it may stand on are in place
}

// Boxes are modelled from a corner.
void place_box(string shape, string name, string sample, float() handover, float respawn_time)
{
    place_item(shape, name, sample, handover, respawn_time);
    setsize(self, '0 0 0', '32 32 56');
}

// Health

float give_health()
{
    float limit = (self.healtype == HEALTH_MEGA) ? 250 : other.max_health;
    if (other.health >= limit)
        return FALSE;
    other.health = lesser(other.health + self.healamount, limit);
    return TRUE;
}

void item_health()
{
    if (self.spawnflags & HEALTH_MEGA) {
        self.healtype = HEALTH_MEGA;
        self.healamount = 100;
        place_box("maps/b_bh100.bsp", "a megahealth", "items/r_item2.wav", give_health, 90);
    } else if (self.spawnflags & HEALTH_SMALL) {
        self.healamount = 15;
        place_box("maps/b_bh10.bsp", "a little health", "items/r_item1.wav", give_health, 20);
    } else {
        self.healamount = 25;
        place_box("maps/b_bh25.bsp", "some health", "items/health1.wav", give_health, 20);
    }
}

// Armour

float give_armour()
{
    if (other.armortype * other.armorvalue >= self.armortype * self.armorvalue)
        return FALSE;
    other.armortype = self.armortype;
    other.armorvalue = self.armorvalue;
    other.items = without(other.items, IT_ARMOR1 | IT_ARMOR2 | IT_ARMOR3) | self.items;
    return TRUE;
}

void place_armour(string name, float icon, float colour, float share, float points)
{
    self.items = icon;
    self.skin = colour;
    self.armortype = share;
    self.armorvalue = points;
    place_item("progs/armor.mdl", name, "items/armor1.wav", give_armour, 20);
}

void item_armor1()   { place_armour("green armour", IT_ARMOR1, 0, 0.3, 100); }
void item_armor2()   { place_armour("yellow armour", IT_ARMOR2, 1, 0.6, 150); }
void item_armorInv() { place_armour("red armour", IT_ARMOR3, 2, 0.8, 200); }

// Ammunition

float give_ammo()
{
    float taken = FALSE;
    for (float kind = IT_SHELLS; kind <= IT_CELLS; kind *= 2) {
        float before = ammo_held(other, kind);
        add_ammo(other, kind, ammo_held(self, kind));
        if (ammo_held(other, kind) > before)
            taken = TRUE;
    }
    return taken;
}

void place_ammo(string name, float kind, float amount, string small_box, string large_box)
{
    float large = self.spawnflags & AMMO_LARGE;
    add_ammo(self, kind, large ? amount * 2 : amount);
    place_box(large ? large_box : small_box, name, "weapons/lock4.wav", give_ammo, 30);
}

void item_shells()
{
    place_ammo("shells", IT_SHELLS, 20, "maps/b_shell0.bsp", "maps/b_shell1.bsp");
}

void item_spikes()
{
    place_ammo("nails", IT_NAILS, 25, "maps/b_nail0.bsp", "maps/b_nail1.bsp");
}

void item_rockets()
{
    place_ammo("rockets", IT_ROCKETS, 5, "maps/b_rock0.bsp", "maps/b_rock1.bsp");
}

void item_cells()
{
    place_ammo("cells", IT_CELLS, 6, "maps/b_batt0.bsp", "maps/b_batt1.bsp");
}

// Weapons

float give_weapon()
{
    give_ammo();
    if (!(other.items & self.weapon)) {
        other.items = other.items | self.weapon;
        if (other.weapon == IT_AXE || self.weapon > other.weapon)
            other.weapon = self.weapon;
    }
    return TRUE;
}

void place_weapon(string name, string shape, float gun, float ammo)
{
    self.weapon = gun;
    add_ammo(self, ammo_kind(gun), ammo);
    place_item(shape, name, "weapons/pkup.wav", give_weapon, 30);
}

void weapon_supershotgun()
{
    place_weapon("the double shotgun", "progs/g_shot.mdl", IT_SUPER_SHOTGUN, 5);
}

void weapon_nailgun()
{
    place_weapon("the nailgun", "progs/g_nail.mdl", IT_NAILGUN, 30);
}

void weapon_supernailgun()
{
    place_weapon("the super nailgun", "progs/g_nail2.mdl", IT_SUPER_NAILGUN, 30);
}

void weapon_grenadelauncher()
{
    place_weapon("the grenade launcher", "progs/g_rock.mdl", IT_GRENADE_LAUNCHER, 5);
}

void weapon_rocketlauncher()
{
    place_weapon("the rocket launcher", "progs/g_rock2.mdl", IT_ROCKET_LAUNCHER, 5);
}

void weapon_lightning()
{
    place_weapon("the lightning gun", "progs/g_light.mdl", IT_LIGHTNING, 15);
}

// Leaves self's weapon and ammunition behind for two minutes.
void DropBackpack()
{
    entity pack = spawn();
    pack.classname = "backpack";
    pack.weapon = (self.weapon == IT_AXE) ? IT_SHOTGUN : self.weapon;
    for (float kind = IT_SHELLS; kind <= IT_CELLS; kind *= 2)
        add_ammo(pack, kind, ammo_held(self, kind));
    make_item(pack, "progs/backpack.mdl", "a backpack", "weapons/lock4.wav", give_weapon);
    setorigin(pack, self.origin - '0 0 24');
    pack.velocity = [crandom() * 100, crandom() * 100, 300];
    schedule(pack, SUB_Remove, 120);
}
