// Hooks W_Attack to change what a shot is, and T_Damage to change what a hit does.

const float RELOAD_TIME = 1.2;
const float RANGE = 8192;
const float OVERKILL = 1000;
const string REPORT = "weapons/guncock.wav";

var void() mod_W_Attack;
var void(entity victim, entity inflictor, entity attacker, float damage) mod_T_Damage;

// Takes the place of the mod's function, which is never called.
void instagib_W_Attack()
{
    self.attack_finished = time + RELOAD_TIME;
    sound(self, CHAN_WEAPON, REPORT, 1, ATTN_NORM);

    makevectors(self.v_angle);
    vector muzzle = self.origin + '0 0 16';
    traceline(muzzle, muzzle + v_forward * RANGE, MOVE_NORMAL, self);
    entity struck = trace_ent;
    show_beam(self, muzzle, trace_endpos);
    if (struck.takedamage)
        externcall(MOD, "T_Damage", struck, self, self, 1);
}

// The mod still decides on teammates, protection and scores. Lava and falls hurt as they did.
void on_damage(entity victim, entity inflictor, entity attacker, float damage)
{
    if ((attacker.flags & FL_CLIENT) && attacker != victim && damage < OVERKILL)
        damage = OVERKILL;
    mod_T_Damage(victim, inflictor, attacker, damage);
}

float is_supply(entity e)
{
    switch (e.classname) {
    case "item_health":
    case "item_shells":
    case "item_spikes":
    case "item_rockets":
    case "item_cells":
    case "item_armor1":
    case "item_armor2":
    case "item_armorInv":
    case "weapon_supershotgun":
    case "weapon_nailgun":
    case "weapon_supernailgun":
    case "weapon_grenadelauncher":
    case "weapon_rocketlauncher":
    case "weapon_lightning":
        return TRUE;
    }
    // A mod's own can be told only on an engine that can cut a string.
    if (!checkextension("FRIK_FILE") && !checkextension("ZQ_QC_STRINGS"))
        return FALSE;
    return substring(e.classname, 0, 7) == "weapon_"
        || substring(e.classname, 0, 10) == "item_armor";
}

void remove_supplies()
{
    for (entity e = nextent(world); e; e = nextent(e))
        if (is_supply(e))
            remove(e);
    remove(self);
}

void init()
{
    if (!canhook("W_Attack", instagib_W_Attack) || !canhook("T_Damage", on_damage)) {
        print("instagib is off: this mod lacks the usual W_Attack or T_Damage\n");
        return;
    }
    mod_W_Attack = hookfunction("W_Attack", instagib_W_Attack);
    mod_T_Damage = hookfunction("T_Damage", on_damage);
}

void initents()
{
    if (!mod_W_Attack)
        return;
    precache_sound(REPORT);

    // The map's items have yet to spawn.
    entity sweeper = spawn();
    sweeper.think = remove_supplies;
    sweeper.nextthink = time + 0.1;
}
