// The mod's one monster, a soldier with a shotgun. It stays out of deathmatch.

// Frames of its model
const float SOLDIER_STAND = 0, SOLDIER_DEAD = 17, SOLDIER_RUN = 73, SOLDIER_SHOOT = 85;

void soldier_stand()
{
    self.frame = looped_frame(SOLDIER_STAND, 8, 0);
    schedule(self, soldier_stand, 0.1);
    ai_stand();
}

void soldier_run()
{
    self.frame = looped_frame(SOLDIER_RUN, 8, 0);
    schedule(self, soldier_run, 0.1);
    ai_run(12);
}

void soldier_shoot()
{
    self.frame = SOLDIER_SHOOT;
    schedule(self, soldier_run, 0.5);
    ai_face();
    makevectors(self.angles);
    show_muzzle_flash();
    play(self, CHAN_WEAPON, "soldier/sattck1.wav");

    // It aims a little behind, so that running helps.
    vector mark = self.enemy.origin - self.enemy.velocity * 0.2;
    FireBullets(4, normalize(mark - muzzle()), '0.1 0.1 0');
}

void soldier_die()
{
    self.frame = SOLDIER_DEAD;
    self.solid = SOLID_NOT;
    self.nextthink = 0;
    play(self, CHAN_VOICE, "soldier/death1.wav");
}

void monster_army()
{
    if (deathmatch) {
        remove(self);
        return;
    }
    precache_sound("soldier/sattck1.wav");
    precache_sound("soldier/death1.wav");
    self.solid = SOLID_SLIDEBOX;
    self.movetype = MOVETYPE_STEP;
    setmodel(self, precache_model("progs/soldier.mdl"));
    setsize(self, '-16 -16 -24', '16 16 40');
    self.health = 30;
    self.th_stand = soldier_stand;
    self.th_run = soldier_run;
    self.th_missile = soldier_shoot;
    self.th_die = soldier_die;
    walkmonster_start();
}
