// What each weapon does when self fires it along v_forward.

const float BLAST_DAMAGE = 120;

vector muzzle()
{
    return self.origin + '0 0 16';
}

// Traces one instant shot, and returns whether it met anything.
float shoot_line(vector direction, float range)
{
    traceline(muzzle(), muzzle() + direction * range, MOVE_NORMAL, self);
    return trace_fraction < 1;
}

void W_FireAxe()
{
    if (!shoot_line(v_forward, 64))
        return;
    entity struck = trace_ent;
    show_impact(struck, TE_GUNSHOT, trace_endpos - v_forward * 4);
    hurt(struck, self, self, 20, "axe");
}

void FireBullets(float pellets, vector direction, vector spread)
{
    vector right = v_right * spread_x, up = v_up * spread_y;
    for (float i = 0; i < pellets; i++) {
        if (!shoot_line(direction + right * crandom() + up * crandom(), 2048))
            continue;
        entity struck = trace_ent;
        if (i < 3)  // more marks would only fill the clients' packets
            show_impact(struck, TE_GUNSHOT, trace_endpos - direction * 4);
        hurt(struck, self, self, 4, "shot");
    }
}

void W_FireShotgun()
{
    FireBullets(6, v_forward, '0.04 0.04 0');
}

void W_FireSuperShotgun()
{
    FireBullets(14, v_forward, '0.14 0.08 0');
}

void W_FireLightning()
{
    if (self.waterlevel > 1) {
        float charge = self.ammo_cells + 1;
        self.ammo_cells = 0;
        T_RadiusDamage(self, self, 35 * charge, world, "lightning");
        return;
    }
    shoot_line(v_forward, 600);
    entity struck = trace_ent;
    show_lightning(muzzle(), trace_endpos);
    hurt(struck, self, self, 30, "lightning");
}

entity launch(string kind, string shape, vector motion, void() on_touch)
{
    entity missile = spawn();
    missile.classname = kind;
    missile.owner = self;
    missile.movetype = MOVETYPE_FLYMISSILE;
    missile.solid = SOLID_BBOX;
    missile.velocity = motion;
    missile.angles = vectoangles(motion);
    missile.touch = on_touch;
    setmodel(missile, shape);
    setsize(missile, '0 0 0', '0 0 0');
    setorigin(missile, muzzle());
    schedule(missile, SUB_Remove, 5);
    hasten_missile(missile);
    return missile;
}

float hit_the_sky()
{
    return pointcontents(self.origin) == CONTENT_SKY;
}

void nail_touch()
{
    if (!hit_the_sky()) {
        show_impact(other, TE_SPIKE, self.origin);
        hurt(other, self, self.owner, self.dmg, "nail");
    }
    remove(self);
}

void fire_nail(string shape, float damage)
{
    entity nail = launch("spike", shape, v_forward * 1000, nail_touch);
    nail.dmg = damage;
}

void W_FireSpikes()
{
    fire_nail("progs/spike.mdl", 9);
}

void W_FireSuperSpikes()
{
    fire_nail("progs/s_spike.mdl", 18);
}

void explode(entity spared)
{
    T_RadiusDamage(self, self.owner, BLAST_DAMAGE, spared, self.classname);
    show_effect(TE_EXPLOSION, self.origin - normalize(self.velocity) * 8);
    remove(self);
}

void GrenadeExplode()
{
    explode(world);
}

void grenade_touch()
{
    if (other.takedamage == DAMAGE_AIM)
        GrenadeExplode();
    else
        play(self, CHAN_WEAPON, "weapons/bounce.wav");
}

void W_FireGrenade()
{
    vector motion = v_forward * 600 + v_up * 200;
    entity grenade = launch("grenade", "progs/grenade.mdl", motion, grenade_touch);
    grenade.movetype = MOVETYPE_BOUNCE;
    grenade.avelocity = '300 300 300';
    schedule(grenade, GrenadeExplode, 2.5);
}

void rocket_touch()
{
    if (hit_the_sky()) {
        remove(self);
        return;
    }
    entity struck = other;
    hurt(struck, self, self.owner, 100 + random() * 20, "rocket");
    explode(struck);
}

void W_FireRocket()
{
    launch("rocket", "progs/missile.mdl", v_forward * 1000, rocket_touch);
}
