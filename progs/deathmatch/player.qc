// A player's life, from connecting to leaving: the entry points that the server calls.

const float RESPAWN_DELAY = 1;
const float ELBOW_ROOM = 100;  // a start with a player this near is used only if all are

void info_player_start() {}
void info_player_coop() {}
void info_player_deathmatch() {}

float is_crowded(entity spot)
{
    for (entity e = findradius(spot.origin, ELBOW_ROOM); e; e = e.chain)
        if (e != self && is_live_player(e))
            return TRUE;
    return FALSE;
}

entity random_spot(string kind)
{
    entity chosen = world;
    float best = -1;
    for (entity spot = find(world, classname, kind); spot; spot = find(spot, classname, kind)) {
        float merit = random() + !is_crowded(spot);
        if (merit > best) {
            best = merit;
            chosen = spot;
        }
    }
    return chosen;
}

entity SelectSpawnPoint()
{
    entity spot = random_spot(deathmatch ? "info_player_deathmatch" : "info_player_coop");
    if (!spot)
        spot = random_spot("info_player_start");
    if (!spot)
        error("this map has nowhere for a player to start");
    return spot;
}

void SetNewParms()
{
    parm1 = IT_AXE | IT_SHOTGUN;
    parm2 = 100;
    parm3 = parm5 = parm6 = parm7 = parm9 = 0;
    parm4 = 25;
    parm8 = IT_SHOTGUN;
}

// Only outside deathmatch do survivors keep what they hold.
void SetChangeParms()
{
    if (deathmatch || self.health <= 0) {
        SetNewParms();
        return;
    }
    parm1 = self.items;
    parm2 = lesser(self.health, self.max_health);
    parm3 = self.armorvalue;
    parm4 = self.ammo_shells;
    parm5 = self.ammo_nails;
    parm6 = self.ammo_rockets;
    parm7 = self.ammo_cells;
    parm8 = self.weapon;
    parm9 = self.armortype;
}

void DecodeLevelParms()
{
    self.items = parm1;
    self.health = parm2;
    self.armorvalue = parm3;
    self.ammo_shells = parm4;
    self.ammo_nails = parm5;
    self.ammo_rockets = parm6;
    self.ammo_cells = parm7;
    self.weapon = parm8;
    self.armortype = parm9;
}

void player_pain(entity attacker, float damage)
{
    if (time < self.pain_finished)
        return;
    self.pain_finished = time + 0.5;
    play(self, CHAN_VOICE, "player/pain1.wav");
}

void PlayerDie()
{
    DropBackpack();
    clear_powerups();
    play(self, CHAN_VOICE, "player/death1.wav");
    self.deadflag = DEAD_DEAD;
    self.died_at = time;
    self.solid = SOLID_NOT;
    self.movetype = MOVETYPE_TOSS;
    self.flags = without(self.flags, FL_ONGROUND);
    self.view_ofs = '0 0 -8';
    self.angles_x = self.angles_z = 0;
    self.weaponmodel = "";
}

void PutClientInServer()
{
    self.classname = "player";
    self.flags = FL_CLIENT;
    self.solid = SOLID_SLIDEBOX;
    self.movetype = MOVETYPE_WALK;
    self.takedamage = DAMAGE_AIM;
    self.deadflag = DEAD_NO;
    self.max_health = 100;
    self.th_pain = player_pain;
    self.th_die = PlayerDie;
    self.air_finished = time + BREATH_TIME;
    self.attack_finished = time;
    self.fall_speed = 0;
    self.velocity = '0 0 0';
    self.view_ofs = '0 0 22';
    DecodeLevelParms();
    clear_powerups();
    W_SetCurrentAmmo();

    // Only setmodel tells a model's index.
    setmodel(self, "progs/eyes.mdl");
    modelindex_eyes = self.modelindex;
    setmodel(self, "progs/player.mdl");
    modelindex_player = self.modelindex;
    setsize(self, VEC_HULL_MIN, VEC_HULL_MAX);

    entity spot = SelectSpawnPoint();
    materialise(self, spot.origin + '0 0 1', spot.angles);
}

void respawn()
{
    SetNewParms();
    PutClientInServer();
}

// The dead come back at a fresh press of either button.
void PlayerDeathThink()
{
    if (self.flags & FL_ONGROUND)
        self.velocity = '0 0 0';
    if (time < self.died_at + RESPAWN_DELAY)
        return;
    if (!self.button0 && !self.button2) {
        self.deadflag = DEAD_RESPAWNABLE;
    } else if (self.deadflag == DEAD_RESPAWNABLE) {
        respawn();
        self.attack_finished = time + 0.3;  // that press was not meant as a shot
    }
}

void PlayerPreThink()
{
    if (intermission_running)
        return;
    if (self.deadflag) {
        PlayerDeathThink();
        return;
    }
    if (self.waterlevel >= 2)
        swim();
    else
        PlayerJump();
    WaterMove();
}

void PlayerPostThink()
{
    if (intermission_running)
        return;
    if (!self.deadflag) {
        CheckPowerups();
        check_landing();
    }
    if (!self.deadflag)  // the landing may have been the last
        W_WeaponFrame();
    animate_player();
}

void ClientKill()
{
    hurt(self, world, self, LETHAL, "suicide");
}

void ClientConnect()
{
    announce(self.netname, " joins the match", "", "");
}

// The server keeps the entity for the next client, so it must stop being a player.
void ClientDisconnect()
{
    announce(self.netname, " leaves the match", "", "");
    self.classname = self.model = "";
    self.modelindex = self.health = 0;
    self.solid = SOLID_NOT;
    self.takedamage = DAMAGE_NO;
}
