// A player's body: how it looks, jumps, falls and breathes.

// Frames of the player's model
const float FRAME_AXE_RUN = 0, FRAME_RUN = 6, FRAME_STAND = 12, FRAME_AXE_STAND = 17;
const float FRAME_DEATH = 50, DEATH_FRAMES = 11, FRAME_SHOOT = 113, FRAME_CHOP = 119;

const float BREATH_TIME = 12;
const float HARMFUL_FALL_SPEED = 650;

.float air_finished, died_at, fall_speed;

float modelindex_player, modelindex_eyes;

void animate_player()
{
    float has_axe = self.weapon == IT_AXE;
    float shot_age = floor((time - self.fired_at) * 10);
    self.modelindex = modelindex_player;
    self.weaponframe = (shot_age < 4) ? shot_age + 1 : 0;

    if (self.deadflag) {
        self.frame = FRAME_DEATH + lesser(floor((time - self.died_at) * 10), DEATH_FRAMES - 1);
    } else if (self.items & IT_INVISIBILITY) {
        self.modelindex = modelindex_eyes;
        self.frame = 0;
    } else if (shot_age < 4) {
        self.frame = (has_axe ? FRAME_CHOP : FRAME_SHOOT) + shot_age;
    } else if (self.velocity_x || self.velocity_y) {
        self.frame = looped_frame(has_axe ? FRAME_AXE_RUN : FRAME_RUN, 6, 0);
    } else {
        self.frame = looped_frame(has_axe ? FRAME_AXE_STAND : FRAME_STAND, 5, 0);
    }
}

// Each jump takes a fresh press of the button.
void PlayerJump()
{
    if (!self.button2) {
        self.flags = self.flags | FL_JUMPRELEASED;
    } else if ((self.flags & FL_ONGROUND) && (self.flags & FL_JUMPRELEASED)) {
        self.flags = without(self.flags, FL_JUMPRELEASED);
        play(self, CHAN_BODY, "player/plyrjmp8.wav");
        leap();
    }
}

void check_landing()
{
    if ((self.flags & FL_ONGROUND) && self.fall_speed > HARMFUL_FALL_SPEED && !self.waterlevel) {
        play(self, CHAN_VOICE, "player/land2.wav");
        hurt(self, world, world, 5, "falling");
    }
    self.fall_speed = (self.flags & FL_ONGROUND) ? 0 : -self.velocity_z;
}

void suffer(float damage, string cause, float interval)
{
    if (time < self.scalded_until)
        return;
    self.scalded_until = time + interval;
    hurt(self, world, world, damage, cause);
}

void WaterMove()
{
    float has_suit = self.items & IT_SUIT;
    if (self.waterlevel < 3 || has_suit)
        self.air_finished = time + BREATH_TIME;
    if (!self.waterlevel)
        return;

    if (self.watertype == CONTENT_LAVA)
        suffer(10 * self.waterlevel, "lava", has_suit ? 1 : 0.2);
    else if (self.watertype == CONTENT_SLIME && !has_suit)
        suffer(4 * self.waterlevel, "slime", 1);
    else if (time > self.air_finished)
        suffer(10, "drowning", 1);
}
