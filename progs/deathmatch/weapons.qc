// A player's weapons: what each one needs, choosing one, and pulling the trigger.

.float fired_at;

// The status bar's icon for the ammunition that a weapon uses.
float ammo_kind(float gun)
{
    if (gun & (IT_SHOTGUN | IT_SUPER_SHOTGUN))
        return IT_SHELLS;
    if (gun & (IT_NAILGUN | IT_SUPER_NAILGUN))
        return IT_NAILS;
    if (gun & (IT_GRENADE_LAUNCHER | IT_ROCKET_LAUNCHER))
        return IT_ROCKETS;
    return (gun == IT_LIGHTNING) ? IT_CELLS : 0;
}

float ammo_held(entity e, float kind)
{
    switch (kind) {
    case IT_SHELLS:  return e.ammo_shells;
    case IT_NAILS:   return e.ammo_nails;
    case IT_ROCKETS: return e.ammo_rockets;
    case IT_CELLS:   return e.ammo_cells;
    }
    return 0;
}

void add_ammo(entity e, float kind, float amount)
{
    switch (kind) {
    case IT_SHELLS:  e.ammo_shells = lesser(e.ammo_shells + amount, MAX_SHELLS); break;
    case IT_NAILS:   e.ammo_nails = lesser(e.ammo_nails + amount, MAX_NAILS); break;
    case IT_ROCKETS: e.ammo_rockets = lesser(e.ammo_rockets + amount, MAX_ROCKETS); break;
    case IT_CELLS:   e.ammo_cells = lesser(e.ammo_cells + amount, MAX_CELLS); break;
    }
}

float ammo_per_shot(float gun)
{
    if (gun == IT_AXE)
        return 0;
    return (gun & (IT_SUPER_SHOTGUN | IT_SUPER_NAILGUN)) ? 2 : 1;
}

float can_fire(float gun)
{
    return (self.items & gun) && ammo_held(self, ammo_kind(gun)) >= ammo_per_shot(gun);
}

string view_model(float gun)
{
    switch (gun) {
    case IT_SHOTGUN:          return "progs/v_shot.mdl";
    case IT_SUPER_SHOTGUN:    return "progs/v_shot2.mdl";
    case IT_NAILGUN:          return "progs/v_nail.mdl";
    case IT_SUPER_NAILGUN:    return "progs/v_nail2.mdl";
    case IT_GRENADE_LAUNCHER: return "progs/v_rock.mdl";
    case IT_ROCKET_LAUNCHER:  return "progs/v_rock2.mdl";
    case IT_LIGHTNING:        return "progs/v_light.mdl";
    }
    return "progs/v_axe.mdl";
}

// Shows self's weapon and its ammunition.
void W_SetCurrentAmmo()
{
    float kind = ammo_kind(self.weapon);
    self.currentammo = ammo_held(self, kind);
    self.items = without(self.items, IT_SHELLS | IT_NAILS | IT_ROCKETS | IT_CELLS) | kind;
    self.weaponmodel = view_model(self.weapon);
}

// The best weapon that is safe to be handed without warning, so never an explosive one.
float W_BestWeapon()
{
    if (self.waterlevel <= 1 && can_fire(IT_LIGHTNING))
        return IT_LIGHTNING;
    if (can_fire(IT_SUPER_NAILGUN))
        return IT_SUPER_NAILGUN;
    if (can_fire(IT_SUPER_SHOTGUN))
        return IT_SUPER_SHOTGUN;
    if (can_fire(IT_NAILGUN))
        return IT_NAILGUN;
    return can_fire(IT_SHOTGUN) ? IT_SHOTGUN : IT_AXE;
}

void wield(float gun)
{
    self.weapon = gun;
    W_SetCurrentAmmo();
}

void discharge(void() attack, string sample, float reload_time)
{
    self.attack_finished = time + reload_time;
    play(self, CHAN_WEAPON, sample);
    attack();
}

void W_Attack()
{
    if (!can_fire(self.weapon)) {
        wield(W_BestWeapon());
        return;
    }
    add_ammo(self, ammo_kind(self.weapon), -ammo_per_shot(self.weapon));
    self.fired_at = time;
    if (self.weapon != IT_AXE)
        show_muzzle_flash();

    makevectors(self.v_angle);
    switch (self.weapon) {
    case IT_AXE:              discharge(W_FireAxe, "weapons/ax1.wav", 0.5); break;
    case IT_SHOTGUN:          discharge(W_FireShotgun, "weapons/guncock.wav", 0.5); break;
    case IT_SUPER_SHOTGUN:    discharge(W_FireSuperShotgun, "weapons/shotgn2.wav", 0.7); break;
    case IT_NAILGUN:          discharge(W_FireSpikes, "weapons/rocket1i.wav", 0.1); break;
    case IT_SUPER_NAILGUN:    discharge(W_FireSuperSpikes, "weapons/spike2.wav", 0.1); break;
    case IT_GRENADE_LAUNCHER: discharge(W_FireGrenade, "weapons/grenade.wav", 0.6); break;
    case IT_ROCKET_LAUNCHER:  discharge(W_FireRocket, "weapons/sgun1.wav", 0.8); break;
    case IT_LIGHTNING:        discharge(W_FireLightning, "weapons/lhit.wav", 0.1); break;
    }
    if (self.health > 0)
        W_SetCurrentAmmo();
}

// The weapons form a ring, in the order of their impulses.
float weapon_after(float gun)
{
    if (gun == IT_AXE)
        return IT_SHOTGUN;
    return (gun == IT_LIGHTNING) ? IT_AXE : gun * 2;
}

void W_ChangeWeapon()
{
    float gun = IT_AXE;
    for (float i = 1; i < self.impulse; i++)
        gun = weapon_after(gun);

    if (can_fire(gun))
        wield(gun);
    else
        tell(self, "You have no ", (self.items & gun) ? "ammunition for that" : "such weapon");
}

// Goes round the ring, `stride` weapons at a time, to the next that can fire.
void cycle_weapon(float stride)
{
    float gun = self.weapon;
    for (float i = 0; i < 8; i++) {
        for (float j = 0; j < stride; j++)
            gun = weapon_after(gun);
        if (can_fire(gun)) {
            wield(gun);
            return;
        }
    }
}

void ImpulseCommands()
{
    if (self.impulse >= 1 && self.impulse <= 8)
        W_ChangeWeapon();
    else if (self.impulse == 10)
        cycle_weapon(1);
    else if (self.impulse == 12)
        cycle_weapon(7);
    self.impulse = 0;
}

void W_WeaponFrame()
{
    if (time < self.attack_finished)
        return;
    if (self.impulse)
        ImpulseCommands();
    if (self.button0)
        W_Attack();
}
