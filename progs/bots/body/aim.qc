// Where a bot looks, and when it pulls the trigger.

const float AIM_TOLERANCE = 8;  // how far off its mark a shot may be, in units
const float GLANCE_TIME = 1.2;  // how long it watches the place where an opponent was

.vector bot_wobble;  // its aim's error, in degrees
.float bot_wobble_until;

vector muzzle()
{
    return self.origin + UP * 16;
}

// Turns towards some view angles, and returns how many degrees are still to go.
float turn_to(vector wanted)
{
    vector turn = [short_turn(wanted_x - self.v_angle_x), short_turn(wanted_y - self.v_angle_y), 0];
    float distance = vlen(turn), step = min(distance, by_skill(300, 2400) * frametime);
    vector view = self.v_angle + normalize(turn) * step;
    self.v_angle = [bound(-70, view_x, 80), short_turn(view_y), 0];  // as far as a player can look
    return distance - step;
}

// A view's pitch is a model's upside down.
vector view_along(vector direction)
{
    vector attitude = vectoangles(direction);
    return [short_turn(-attitude_x), attitude_y, 0];
}

vector wobble()
{
    if (time > self.bot_wobble_until) {
        float spread = by_skill(12, 0.3);
        self.bot_wobble = [random_between(-spread, spread) / 2, random_between(-spread, spread), 0];
        self.bot_wobble_until = time + random_between(0.2, 0.5);
    }
    return self.bot_wobble;
}

// Where `foe` will be after some seconds, if they keep going.
vector predict(entity foe, float seconds)
{
    vector travel = foe.velocity * seconds;
    if (!is_grounded(foe) && !is_swimming(foe) && foe.movetype == MOVETYPE_WALK)
        travel_z -= gravity_now * seconds * seconds / 2;
    sweep(foe.origin, foe.origin + travel);
    return trace_endpos;
}

vector aim_point(entity foe)
{
    float pace = shot_speed();
    float seconds = pace ? vlen(foe.origin - self.origin) / pace : 0;
    vector point = predict(foe, min(seconds, 0.7) + frametime);

    if (is_lobbing())  // they leave upwards, at 200 units a second
        return point + UP * (seconds * (gravity_now * seconds / 2 - 200));

    // A rocket at the feet hurts even when it misses.
    vector feet = point - UP * 23;
    if (has_explosive_in_hand() && is_grounded(foe) && is_clear(muzzle(), feet))
        return feet;
    return is_clear(muzzle(), point) ? point + UP * 4 : eyes_of(foe);
}

// Whether a shot now would spare self and its team.
float is_safe_to_fire()
{
    if (self.weapon == IT_LIGHTNING && is_swimming(self))
        return FALSE;
    makevectors(self.v_angle);
    traceline(muzzle(), muzzle() + v_forward * reach_of(gun_in_hand()), MOVE_NORMAL, self);
    if (has_explosive_in_hand() && vlen(trace_endpos - muzzle()) < BLAST_RANGE * 0.7)
        return FALSE;
    return !(trace_ent.flags & FL_CLIENT) || is_opponent(trace_ent);
}

void shoot_at(vector point)
{
    float range = vlen(point - muzzle());
    float miss = turn_to(view_along(point - muzzle()) + wobble());
    // Mods put off a change of weapon for as long as the old one is firing.
    if (miss * RADIANS * range < AIM_TOLERANCE && range < reach_of(gun_in_hand()) && !self.impulse)
        self.button0 = is_safe_to_fire();
}

void look_along(vector direction)
{
    turn_to(view_along(direction));
}

void use_eyes_and_trigger()
{
    if (self.bot_bank != '0 0 0')
        look_along(self.bot_bank);
    else if (self.bot_foe.takedamage && time >= self.bot_ready_at)
        shoot_at(aim_point(self.bot_foe));
    else if (time < self.bot_lead_at + GLANCE_TIME)
        look_along(self.bot_lead - self.origin);
    else if (self.bot_mark)
        shoot_at(centre_of(self.bot_mark));
    else
        look_along(self.bot_course);
}
