// Follows a route one leg at a time, and learns from the legs that go wrong.

const float NEAR_ENOUGH = 20, NEAR_ENOUGH_IN_THE_OPEN = 60;
const float OFF_COURSE = 170;
const float LONG_JUMP = 150, RUN_UP_TIME = 0.3;
const float LEG_PATIENCE = 0.9, WAITING_PATIENCE = 6, TRAIN_PATIENCE = 30;

.float bot_leg_deadline;
.float bot_backs_up_until;
.float bot_has_flown;   // it has left the ground on this leg
.vector bot_course;     // the way it is going, for where to look
.vector bot_swerve;     // a sidestep to spoil an opponent's aim, where there is room for one
.vector bot_landing;    // the last node on its way that was not on a lift
.float bot_is_backing;
.entity bot_mark;       // a door or a switch to shoot

void abandon_route()
{
    self.bot_to = self.bot_link = self.bot_route_length = 0;
    self.bot_has_new_route = FALSE;
    self.bot_plan_at = 0;
}

// Whether self is too slow for a long jump where falling short would kill.
float needs_run_up()
{
    if (leg_move() != JUMP || !nodes[self.bot_from].peril)
        return FALSE;
    float pace = self.velocity * yaw_direction(links[self.bot_link].yaw);
    float length = level_distance(self.origin, nodes[self.bot_to].position);
    return pace < RUN_SPEED * 0.8 && length > LONG_JUMP;
}

void begin_leg(int to, int link)
{
    self.bot_from = self.bot_to;
    self.bot_to = to;
    if (self.bot_from && !is_on(self.bot_from, LIFT))
        self.bot_landing = nodes[self.bot_from].position;
    self.bot_link = link;
    self.bot_has_flown = FALSE;

    float is_slow = (links[link].gate || is_on(to, LIFT) || links[link].move == LAUNCH);
    float patience = is_slow ? WAITING_PATIENCE : LEG_PATIENCE;
    if (is_on(to, TRAIN))
        patience = TRAIN_PATIENCE;
    self.bot_backs_up_until = needs_run_up() ? time + RUN_UP_TIME : 0;
    if (self.bot_backs_up_until)
        patience += 2 * RUN_UP_TIME;
    self.bot_leg_deadline = time + patience + vlen(nodes[to].position - self.origin) / 150;
}

void begin_next_leg()
{
    int link = next_link();
    if (link)
        self.bot_route_length--;
    begin_leg(links[link].to, link);
}

// The route's first node may be behind by now.
void begin_route()
{
    self.bot_has_new_route = FALSE;
    self.bot_to = 0;
    begin_leg(self.bot_route_start, 0);

    int link = next_link();
    vector second = nodes[links[link].to].position;
    if (link && links[link].move == WALK)
        if (vlen(second - self.origin) < vlen(second - nodes[self.bot_to].position))
            begin_next_leg();
}

float is_crowded()
{
    FOR_EACH_CLIENT(e)
        if (e != self && e.solid && vlen(e.origin - self.origin) < CELL * 1.5)
            return TRUE;
    return self.bot_foe && leg_move() == WALK && !is_swimming(self);
}

// The ghost is not always right, so a link that fails a bot costs more from then on. Being shot
// about, or meeting someone in a doorway, is not the link's fault.
void fail_leg()
{
    if (self.bot_link && time > self.bot_hurt_at + 1 && !is_crowded())
        distrust(self.bot_from, self.bot_link, 100);
    abandon_route();
}

float is_leg_done()
{
    int to = self.bot_to;
    if (is_trigger(to))
        return touches(self.origin, nodes[to].feature) || self.velocity_z > JUMP_SPEED + 30;

    vector offset = nodes[to].position - self.origin;
    if (leg_move() == BOARD)
        return is_grounded(self) && vlen(deck_now(to) - self.origin) < NEAR_ENOUGH;
    if (leg_move() == FERRY)
        return is_docked(to);
    if (leg_move() == RIDE)
        return offset_z < STEP_HEIGHT / 2;
    if (leg_move() != WALK && !is_grounded(self) && !is_swimming(self))
        return FALSE;
    if (is_on(to, LIFT) && !is_lift_top(to))
        offset_z = 0;  // it may have set off already

    float can_cut = (nodes[to].is_open && links[next_link()].move == WALK);
    float margin = can_cut ? NEAR_ENOUGH_IN_THE_OPEN : NEAR_ENOUGH;
    return vlen(flat(offset)) < margin && fabs(offset_z) < margin + 4;
}

float is_leg_lost()
{
    if (time > self.bot_leg_deadline)
        return TRUE;
    if (!is_grounded(self) || is_on(self.bot_to, LIFT) || leg_move() == BOARD)
        return FALSE;
    if (leg_move() == FERRY)
        return vlen(deck_now(self.bot_to) - self.origin) > OFF_COURSE;
    if (leg_move() != WALK && !self.bot_has_flown)
        return FALSE;
    vector offset = nodes[self.bot_to].position - self.origin;
    return vlen(offset) > OFF_COURSE || fabs(offset_z) > JUMP_HEIGHT + vlen(flat(offset));
}

// Whether the next node is on a lift that is overhead.
float must_wait_for_lift()
{
    if (!is_on(self.bot_to, LIFT) || (is_lift_top(self.bot_to) && leg_move() != RIDE))
        return FALSE;
    int lift = nodes[self.bot_to].feature;
    float rise = features[lift].thing.origin_z - features[lift].bottom.z;
    return self.origin_z < features[lift].low.z - STEP_HEIGHT / 2 + rise;
}

// A lift stays up while anyone is under it, so self paces about outside the shaft.
void wait_for_lift()
{
    int lift = nodes[self.bot_to].feature;
    vector low = features[lift].low, high = features[lift].high;
    vector edge = [bound(low_x, self.origin_x, high_x), bound(low_y, self.origin_y, high_y), 0];
    float clearance = level_distance(self.origin, edge);
    if (clearance > CELL * 1.5)
        self.bot_is_backing = FALSE;
    else if (clearance < STRIDE)
        self.bot_is_backing = TRUE;

    // From inside the shaft, the sure way out is the way that it came in.
    vector middle = centre_of(features[lift].thing), back = bearing(middle, self.origin);
    if (clearance < 1 && level_distance(self.bot_landing, middle) < vlen(high - low) + CELL)
        back = bearing(self.origin, self.bot_landing);
    run_with_care(self.bot_is_backing ? back : -back);
}

void walk_leg(vector end)
{
    int gate = links[self.bot_link].gate;
    if (gate && features[gate].thing.takedamage && is_shut(gate))
        self.bot_mark = features[gate].thing;

    if (links[next_link()].move != WALK || is_trigger(self.bot_to)) {
        run(self.bot_course);
    } else {
        float room = nodes[self.bot_to].is_open ? by_skill(0, 0.6) : 0;
        run_with_care(normalize(self.bot_course + self.bot_swerve * room));
    }
}

// Runs along the line that the ghost took, and jumps at the last moment if the link says to.
void take_off()
{
    vector heading = yaw_direction(links[self.bot_link].yaw);
    vector astray = across(flat(self.origin - nodes[self.bot_from].position), heading);
    self.bot_course = heading;
    if (time < self.bot_backs_up_until) {
        run_with_care(normalize(heading * -32 - astray));
        return;
    }
    run(normalize(heading * 32 - astray));
    if (leg_move() != JUMP)
        return;
    vector next_step = flat(self.velocity) * (frametime * 1.5) + heading;
    // On a long jump, a wall that it brushes against is not what it is to jump onto.
    float is_climb = (level_distance(self.origin, nodes[self.bot_to].position) < LONG_JUMP);
    if (is_unsafe(next_step, STEP_HEIGHT) || (is_climb && is_walled(heading * 20)))
        jump();
}

void ride_leg(vector end)
{
    int lift = nodes[self.bot_to].feature;
    entity button = features[lift].opener;
    float must_press = (button && features[lift].thing.velocity == '0 0 0');
    if (must_press && button.takedamage)
        self.bot_mark = button;
    if (must_press && button.solid == SOLID_BSP && !button.takedamage)
        run(bearing(self.origin, centre_of(button)));
    else
        stand_at(end);
}

// Waits at the edge until the train is in, and then makes for the middle of its deck.
void board_leg()
{
    if (is_docked(self.bot_to))
        self.bot_has_flown = TRUE;
    stand_at(self.bot_has_flown ? deck_now(self.bot_to) : nodes[self.bot_from].position);
}

void travel_leg()
{
    vector end = nodes[self.bot_to].position;
    if (is_trigger(self.bot_to))
        end += bearing(end, centre_of(features[nodes[self.bot_to].feature].thing)) * STRIDE;
    self.bot_course = bearing(self.origin, end);

    if (is_swimming(self)) {
        swim_to(end);
    } else if (must_wait_for_lift()) {
        wait_for_lift();
    } else if (leg_move() == RIDE) {
        ride_leg(end);
    } else if (leg_move() == BOARD) {
        board_leg();
    } else if (leg_move() == FERRY) {
        stand_at(deck_now(self.bot_to));
    } else if (leg_move() == ALIGHT) {
        run(self.bot_course);
    } else if (leg_move() == WALK) {
        walk_leg(end);
    } else if (!is_grounded(self)) {
        self.bot_has_flown = TRUE;
        glide_to(end);
    } else if (self.bot_has_flown || leg_move() == LAUNCH) {
        run(self.bot_course);
    } else {
        take_off();
    }
}

vector goal_position()
{
    if (self.bot_goal == ERRAND)
        return centre_of(self.bot_switch);
    return (self.bot_goal == DUTY) ? self.bot_post : goals[self.bot_goal].position;
}

// The last few steps, from the goal's node to the thing itself.
void approach_goal()
{
    int goal = self.bot_goal;
    vector offset = goal_position() - self.origin;
    if (goal == ERRAND && self.bot_switch.takedamage && time < self.bot_leg_deadline) {
        stand_at(nodes[self.bot_to].position);
        return;
    }
    float is_near = (vlen(flat(offset)) < NEAR_ENOUGH && goal != ERRAND);
    if (goal < DUTY || is_near || time > self.bot_leg_deadline) {
        if (goal == ERRAND)
            end_errand();
        if (goal == HUNT && !self.bot_foe)
            self.bot_lead_at = -FOREVER;  // the trail has gone cold
        note_visited(goal);
        self.bot_goal = NO_GOAL;
        abandon_route();
        return;
    }
    self.bot_course = normalize(flat(offset));
    if (is_swimming(self))
        swim_to(self.origin + offset);
    else
        run_with_care(self.bot_course);
    if (is_walled(self.bot_course * STRIDE) && goal != ERRAND)
        jump();
}

// Takes this frame's step along the route, and returns FALSE if there is none to follow.
float travel()
{
    if (self.bot_has_new_route)
        begin_route();
    if (!self.bot_to)
        return FALSE;

    while (self.bot_route_length && is_leg_done())
        begin_next_leg();
    if (self.bot_from == self.bot_to) {
        approach_goal();
    } else if (is_leg_done()) {
        begin_leg(self.bot_to, 0);  // a leg from the last node to itself stands for the approach
    } else if (is_leg_lost()) {
        fail_leg();
    } else {
        travel_leg();
    }
    return TRUE;
}
