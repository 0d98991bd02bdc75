// The warden's body. Its senses and its way of giving chase are the mod's, called by name.

const string BODY = "progs/soldier.mdl", SPIKE = "progs/s_spike.mdl";
const string SHOT_SOUND = "weapons/spike2.wav", DEATH_SOUND = "soldier/death1.wav";
const float FRAME_STAND = 0, FRAME_DEATH = 8, FRAME_DEAD = 17, FRAME_RUN = 73, FRAME_SHOOT = 85;
const float RUN_STRIDE = 12;
const float BURST = 3, SPIKE_SPEED = 700, SPIKE_DAMAGE = 15;

.float warden_shots_left;

float is_supported;  // the mod has all that a warden needs

void show(float pose, void() next)
{
    self.frame = pose;
    self.think = next;
    self.nextthink = time + 0.1;
}

void warden_stand()
{
    show(FRAME_STAND + (floor(time * 10) & 7), warden_stand);
    externcall(MOD, "ai_stand");
}

void warden_run()
{
    show(FRAME_RUN + (floor(time * 10) & 7), warden_run);
    externcall(MOD, "ai_run", RUN_STRIDE);
}

void spike_touch()
{
    if (other.takedamage)
        externcall(MOD, "T_Damage", other, self, self.owner, SPIKE_DAMAGE);
    remove(self);
}

void fire_spike()
{
    entity spike = spawn();
    spike.classname = "warden_spike";
    spike.owner = self;
    spike.movetype = MOVETYPE_FLYMISSILE;
    spike.solid = SOLID_BBOX;
    spike.velocity = normalize(self.enemy.origin - self.origin) * SPIKE_SPEED;
    spike.angles = vectoangles(spike.velocity);
    spike.touch = spike_touch;
    setmodel(spike, SPIKE);
    setsize(spike, '0 0 0', '0 0 0');
    setorigin(spike, self.origin + '0 0 16');
    sound(self, CHAN_WEAPON, SHOT_SOUND, 1, ATTN_NORM);
}

void warden_burst()
{
    self.warden_shots_left -= 1;
    show(FRAME_SHOOT, self.warden_shots_left ? warden_burst : warden_run);
    externcall(MOD, "ai_face");
    fire_spike();
}

void warden_attack()
{
    self.warden_shots_left = BURST;
    warden_burst();
}

void warden_fall()
{
    if (self.frame < FRAME_DEAD)
        show(self.frame + 1, warden_fall);
}

void warden_die()
{
    self.solid = SOLID_NOT;
    sound(self, CHAN_VOICE, DEATH_SOUND, 1, ATTN_NORM);
    show(FRAME_DEATH, warden_fall);
}

// The spawn function: a map places a warden with "classname" "monster_warden".
void monster_warden()
{
    if (!is_supported) {
        remove(self);
        return;
    }
    self.solid = SOLID_SLIDEBOX;
    self.movetype = MOVETYPE_STEP;
    setmodel(self, BODY);
    setsize(self, '-16 -16 -24', '16 16 40');
    self.health = 120;
    self.th_stand = self.th_walk = warden_stand;
    self.th_run = warden_run;
    self.th_missile = warden_attack;
    self.th_die = warden_die;
    externcall(MOD, "walkmonster_start");
}
