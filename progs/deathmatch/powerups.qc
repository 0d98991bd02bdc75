// The artifacts, which give a player a power for half a minute.

const float POWERUP_TIME = 30;

.float decay_at;  // when health above the maximum next loses a point

float give_powerup()
{
    float until = time + POWERUP_TIME;
    switch (self.items) {
    case IT_QUAD:            other.super_damage_finished = until; break;
    case IT_INVULNERABILITY: other.invincible_finished = until; break;
    case IT_INVISIBILITY:    other.invisible_finished = until; break;
    case IT_SUIT:            other.radsuit_finished = until; break;
    }
    other.items = other.items | self.items;
    return TRUE;
}

void item_artifact_super_damage()
{
    self.items = IT_QUAD;
    place_item("progs/quaddama.mdl", "quad damage", "items/damage.wav", give_powerup, 60);
}

void item_artifact_invulnerability()
{
    self.items = IT_INVULNERABILITY;
    place_item("progs/invulner.mdl", "protection", "items/protect.wav", give_powerup, 300);
}

void item_artifact_invisibility()
{
    self.items = IT_INVISIBILITY;
    place_item("progs/invisibl.mdl", "invisibility", "items/inv1.wav", give_powerup, 300);
}

void item_artifact_envirosuit()
{
    self.items = IT_SUIT;
    place_item("progs/suit.mdl", "a biosuit", "items/suit.wav", give_powerup, 60);
}

void expire(float powerup, float until)
{
    if (until <= time)
        self.items = without(self.items, powerup);
}

void CheckPowerups()
{
    expire(IT_QUAD, self.super_damage_finished);
    expire(IT_INVULNERABILITY, self.invincible_finished);
    expire(IT_INVISIBILITY, self.invisible_finished);
    expire(IT_SUIT, self.radsuit_finished);

    self.effects = without(self.effects, EF_DIMLIGHT);
    if (self.items & (IT_QUAD | IT_INVULNERABILITY))
        self.effects = self.effects | EF_DIMLIGHT;

    if (self.health > self.max_health && time >= self.decay_at) {
        self.health -= 1;
        self.decay_at = time + 1;
    }
}

void clear_powerups()
{
    self.super_damage_finished = self.invincible_finished = 0;
    self.invisible_finished = self.radsuit_finished = 0;
    CheckPowerups();
}
