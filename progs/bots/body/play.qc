// One frame of one bot: it notices, decides, and presses keys, like any other client.

const float THINK_INTERVAL = 0.1;
const float USUAL_RANGE = 350;    // what to be armed for with nobody in sight
const float STUCK_TIME = 0.8, DOOR_TIME = 1.5, STUCK_RADIUS = 40, STRUGGLE_TIME = 0.4;
const float GIVE_UP_TIME = 20;
const float SCOREBOARD_TIME = 6;  // how long people get to read it before a bot moves things on

.float bot_think_at;
.float bot_strafe, bot_strafe_until;  // 1 for right and -1 for left
.vector bot_anchor;                   // where it was when it last made headway
.float bot_anchored_at, bot_struggle_until;
.vector bot_last_origin;
.vector bot_foothold;                 // where it last stood in safety
.int bot_last_leap, bot_leapt_from;   // the link by which it left there, unless it just fell
.float bot_active_at;                 // when it was last alive and in the game

void start_afresh()
{
    abandon_route();
    self.bot_goal = self.bot_errand = 0;
    self.bot_foothold = '0 0 0';
    if (novelty_count)
        begin_tour();
    self.bot_foe = world;
    self.bot_lead_at = -FOREVER;
    self.bot_fought_at = time;
    self.bot_free_at = self.bot_anchored_at = self.bot_active_at = time;
}

void mind_footing()
{
    if (!is_grounded(self) && leg_move() != WALK) {
        self.bot_last_leap = self.bot_link;
        self.bot_leapt_from = self.bot_from;
    }
    float is_trapped = (nodes[self.bot_to].is_pit || time >= self.bot_free_at + 2);
    if (is_grounded(self) && !is_scalding(self.origin) && !is_trapped) {
        self.bot_foothold = self.origin;
        self.bot_last_leap = 0;
    }
}

// Self has been lost to the map, so the way that it came is to be avoided.
void learn_from_loss()
{
    if (self.bot_last_leap)
        distrust(self.bot_leapt_from, self.bot_last_leap, 4 * PERIL_COST);
    if (self.bot_foothold != '0 0 0')
        mark_peril(self.bot_foothold);
}

// Lava, falls and drowning come from the world, and crushing and other traps from a brush.
float was_killed_by_map()
{
    entity cause = self.dmg_inflictor;
    return !cause || cause.solid == SOLID_BSP || cause.classname == "trigger_hurt";
}

// Dead, between maps or waiting to join, the way on is a fresh press of a button.
void wait_to_play()
{
    float since = self.bot_active_at;
    if (self.health <= 0 && self.bot_foothold != '0 0 0' && was_killed_by_map())
        learn_from_loss();
    start_afresh();
    self.bot_active_at = since;
    float delay = (self.health <= 0) ? by_skill(1.5, 0.5) : SCOREBOARD_TIME;
    if (time > since + delay)
        self.button0 = self.button2 = floor(time * 5) & 1;
}

// Gives up on a goal that has been had, or turns out to be gone.
void check_goal()
{
    if (self.bot_goal >= FIRST_THING && memories[memory_of(self.bot_goal)].due > time) {
        self.bot_goal = NO_GOAL;
        self.bot_plan_at = 0;
    }
}

void check_headway()
{
    float patience = (links[self.bot_link].gate || self.bot_mark) ? DOOR_TIME : STUCK_TIME;
    float is_waiting = (leg_move() == RIDE || is_on(self.bot_to, TRAIN) || must_wait_for_lift());
    if (is_held()) {
        is_waiting = TRUE;
        self.bot_leg_deadline = max(self.bot_leg_deadline, time + LEG_PATIENCE);
    }
    if (vlen(self.origin - self.bot_anchor) > STUCK_RADIUS || is_waiting) {
        self.bot_anchor = self.origin;
        self.bot_anchored_at = time;
    } else if (time > max(self.bot_anchored_at, self.bot_struggle_until) + patience) {
        fail_leg();
        self.bot_course = yaw_direction(random() * 360);
        self.bot_struggle_until = time + STRUGGLE_TIME;
    }
}

// Types `kill`, as a person does who has fallen where there is no way out.
void give_up()
{
    learn_from_loss();
    start_afresh();
    entity bot = self;
    externcall(MOD, "ClientKill");
    self = bot;
}

void take_stock()
{
    self.bot_think_at = time + by_skill(THINK_INTERVAL, THINK_INTERVAL / 2);
    entity former_foe = self.bot_foe;
    look_and_listen();
    if (self.bot_foe && !former_foe)
        self.bot_plan_at = 0;
    check_kit();
    check_errand();
    choose_weapon(self.bot_foe ? vlen(self.bot_foe.origin - self.origin) : USUAL_RANGE);
    check_goal();
    check_headway();
    mind_footing();
    if (self.takedamage && time > min(self.bot_anchored_at, self.bot_free_at) + GIVE_UP_TIME)
        give_up();
}

float is_way_free(vector direction)
{
    return !is_walled(direction * 32) && !is_unsafe(direction * 48, CELL + STEP_HEIGHT);
}

// With no route, a bot keeps moving and turns away from walls and ledges.
void wander()
{
    if (is_swimming(self)) {
        swim_to(self.origin + (self.bot_course + UP) * CELL);
        if (is_walled(self.bot_course * STRIDE) && random() < frametime)
            self.bot_course = yaw_direction(random() * 360);
        return;
    }
    if (is_grounded(self) && (self.bot_course == '0 0 0' || !is_way_free(self.bot_course)))
        self.bot_course = yaw_direction(random() * 360);
    run_with_care(self.bot_course);
}

// In lava or slime, which have no routes, a bot makes for the shore that it fell from. If it gets
// stuck on the way, its struggle picks another course.
void scramble()
{
    if (time > self.bot_struggle_until + 1 && self.bot_foothold != '0 0 0')
        self.bot_course = bearing(self.origin, self.bot_foothold);
    if (is_swimming(self)) {
        swim_to(self.origin + (self.bot_course + UP) * CELL);
        return;
    }
    run(self.bot_course);
    if (is_walled(self.bot_course * STRIDE))
        jump();
}

// A step to one side or the other of `direction`, changing at no fixed rhythm.
vector sidestep(vector direction)
{
    vector side = right_of(direction);
    if (time > self.bot_strafe_until || !is_way_free(side * self.bot_strafe)) {
        self.bot_strafe = (self.bot_strafe > 0) ? -1 : 1;
        self.bot_strafe_until = time + random_between(0.25, 0.7);
    }
    return side * self.bot_strafe;
}

// Circles the foe at the range that suits the weapon in hand. Returns FALSE if it is not the time
// or the place for that.
float duel()
{
    vector offset = self.bot_foe.origin - self.origin, towards = normalize(flat(offset));
    float best_range = (has_explosive_in_hand() || gun_in_hand() == IT_LIGHTNING) ? 300 : 150;
    best_range = min(best_range, reach_of(gun_in_hand()) / 2);
    if (self.bot_goal != HUNT || vlen(offset) > best_range + 150 || fabs(offset_z) > 100)
        return FALSE;

    float advance = bound(-1, (vlen(offset) - best_range) / 100, 1);
    vector direction = normalize(self.bot_swerve + towards * advance);
    if (!is_way_free(direction))
        return FALSE;
    abandon_route();
    self.bot_plan_at = time + THINK_INTERVAL;
    self.bot_course = direction;
    run_with_care(direction);
    return TRUE;
}

float dodge()
{
    if (time > self.bot_dodge_until)
        return FALSE;
    if (!is_way_free(self.bot_dodge))
        return FALSE;
    self.bot_leg_deadline += frametime;
    run_with_care(normalize(self.bot_dodge + self.bot_course * 0.5));
    return TRUE;
}

void use_legs()
{
    if (self.waterlevel && is_scalding(self.origin)) {
        scramble();
        return;
    }
    if (time < self.bot_struggle_until) {
        wander();
        if (!is_unsafe(self.bot_course * 200, 200))
            jump();
        return;
    }
    self.bot_swerve = '0 0 0';
    if (can_change_route() && !is_swimming(self)) {
        if (dodge())
            return;
        if (self.bot_foe) {
            self.bot_swerve = sidestep(bearing(self.origin, self.bot_foe.origin));
            if (duel())
                return;
        }
    }
    if (!travel())
        wander();
}

// After a teleporter or a respawn the server has turned the bot round, and its route is no use.
void check_for_teleport()
{
    if (vlen(self.origin - self.bot_last_origin) > CELL + vlen(self.velocity) * frametime * 2) {
        abandon_route();
        self.v_angle = [0, self.angles_y, 0];
        self.bot_course = yaw_direction(self.angles_y);
    }
    self.bot_last_origin = self.origin;
}

void play()
{
    study_weapon();
    self.movement = self.bot_bank = '0 0 0';
    self.button0 = self.button2 = FALSE;
    if (self.health <= 0 || !self.solid) {
        wait_to_play();
        return;
    }
    self.bot_active_at = time;
    check_for_teleport();
    handle_weapons();
    if (time >= self.bot_think_at)
        take_stock();
    self.bot_mark = world;
    use_legs();
    if (self.bot_switch.takedamage)
        if (has_shot_at(self.bot_switch, self.origin))
            self.bot_mark = self.bot_switch;
    use_eyes_and_trigger();
}
