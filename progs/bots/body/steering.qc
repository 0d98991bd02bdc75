// Turns "go that way" into the movement keys, on the ground, in water and in the air.

const float FULL_TILT = 400;    // servers cut this down to their own limit
const float LOOK_AHEAD = 0.14;  // seconds: about what it takes to stop
const float AIR_SPEED_LIMIT = 30;

// Presses the keys that push self along `wish`, wherever it is looking.
void push(vector wish)
{
    makevectors([is_swimming(self) ? self.v_angle_x : 0, self.v_angle_y, 0]);
    self.movement = [wish * v_forward, wish * v_right, wish_z] * FULL_TILT;
}

// Each jump takes a fresh press.
void jump()
{
    float is_ready = (is_grounded(self) && (self.flags & FL_JUMPRELEASED));
    self.button2 = (is_ready || is_swimming(self));
}

// Whether self would fall or burn if it were `offset` further on, with `drop` to spare.
float is_unsafe(vector offset, float drop)
{
    vector there = slide(self.origin, offset);
    if (sweep(there, there - UP * drop))
        return pointcontents(trace_endpos) != CONTENT_WATER;
    return is_scalding(trace_endpos);
}

float is_walled(vector offset)
{
    if (sweep(self.origin, self.origin + offset))
        return FALSE;
    vector knees = self.origin + UP * STEP_HEIGHT;
    return !sweep(knees, knees + offset);
}

// Runs in a level direction, leaning against any sideways slide.
void run(vector direction)
{
    push(normalize(direction * RUN_SPEED - across(flat(self.velocity), direction)));
}

// Runs, but brakes before a ledge or lava.
void run_with_care(vector direction)
{
    vector coasting = flat(self.velocity) * LOOK_AHEAD;
    if (is_grounded(self) && is_unsafe(coasting, STEP_HEIGHT + vlen(coasting)))
        push(normalize(direction * 0.5 - normalize(coasting)));
    else
        run(direction);
}

// Comes to a stop on a spot.
void stand_at(vector spot)
{
    vector wish = flat(spot - self.origin - self.velocity * LOOK_AHEAD) * (1 / 24);
    push((vlen(wish) > 1) ? normalize(wish) : wish);
}

float seconds_to_fall_to(float height)
{
    float rise = self.velocity_z;
    float impact_squared = rise * rise + 2 * gravity_now * (self.origin_z - height);
    return (rise + sqrt(max(0, impact_squared))) / gravity_now;
}

// Steers through the air so as to be over `spot` a little before coming down on it.
void glide_to(vector spot)
{
    vector drift = flat(self.velocity);
    float seconds = max(0.1, seconds_to_fall_to(spot_z) * 0.85);
    vector change = flat(spot - self.origin) * (1 / seconds) - drift;
    vector wish = normalize(change);

    // Pushing onwards does nothing once under way, but pushing sideways always adds speed.
    if (drift * wish > AIR_SPEED_LIMIT - 5) {
        vector side = right_of(normalize(drift));
        wish = (side * wish < 0) ? -side : side;
    }
    push(wish * min(1, vlen(change) / 40));
}

.vector bot_bank;  // the way to the bank that it is climbing, if it is

// Climbing out takes a swimmer who is at the surface and faces the bank. A low bank must be met
// from a little deeper, so the swimmer bobs.
void swim_to(vector spot)
{
    vector way = spot - self.origin;
    float is_rising = (way_z > 8);
    vector ahead = self.origin + normalize(flat(way)) * 8;
    if (is_rising && self.waterlevel == 2 && !sweep(self.origin, ahead)) {
        self.bot_bank = -normalize(flat(trace_plane_normal));
        is_rising = (time % 0.8 < 0.5);
        way = self.bot_bank + UP * (is_rising ? 0.5 : -1);
    }
    push(normalize(way));
    if (is_rising)
        jump();
}
