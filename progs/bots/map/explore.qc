// Grows the graph outwards from where players start, a little in each frame, by having the ghost
// try every move from every node.

const float EFFORT_PER_FRAME = 750;
const float RUN_SPEED = 320;
const float SAME_STOREY = 28;  // nodes nearer in height than this may be one and the same
const float SAME_SPOT = 14;

// What a move costs, on top of its length
const float DROP_COST = 40, JUMP_COST = 120, LIFT_COST = 200, TELEPORT_COST = 50;
const float BRINK_COST = 15, DEADLY_JUMP_COST = 700;  // where a slip would kill
const float BOARDING_COST = 1000, BACK_DOOR_COST = 30000;

nosave int explored_count;  // nodes below this have all their links

float is_map_explored()
{
    return explored_count == node_count;
}

// Whether the ghost gets from a point to a node just by heading for it.
float can_walk(vector from, int node)
{
    place_ghost(from);
    int outcome = walk(nodes[node].position);
    vector miss = nodes[node].position - ghost.position;
    return outcome == ARRIVED && (ghost.is_swimming || fabs(miss_z) < STEP_HEIGHT);
}

// The node for the place where the ghost has stopped: one in the same cell that can be walked to
// from `approach`, or else a new one.
int node_at_ghost(vector approach)
{
    vector here = ghost.position;
    int feature = ghost.feature;
    for (int n = buckets[bucket_of(here)]; n; n = nodes[n].next_in_bucket) {
        vector offset = nodes[n].position - here;
        if (fabs(offset_z) > SAME_STOREY || vlen(offset) > CELL * 2)
            continue;
        if (is_on(n, TRAIN))
            continue;
        if (is_trigger(n)) {
            if (nodes[n].feature == feature && vlen(offset) < CELL / 2)
                return n;
        } else if (!feature || features[feature].kind == LIFT) {
            if (vlen(offset) < 1)
                return n;
            if (can_walk(approach, n))
                return n;
            if (vlen(offset) < SAME_SPOT)
                return 0;
        }
    }
    return add_node(here, feature);
}

// Links `from` to where the ghost has walked or swum.
void link_walk(int from)
{
    int gate = ghost.gate;
    float effort = ghost.is_swimming ? 2 : 1;
    int to = node_at_ghost(nodes[from].position);
    float cost = vlen(nodes[to].position - nodes[from].position) * effort;
    if (gate ? is_back_of_door(gate, nodes[from].position) : FALSE)
        cost += BACK_DOOR_COST;
    add_link(from, to, WALK, 0, cost, gate ? gate : ghost.gate);
}

// Links `from` to where the ghost has come down, if it lived and is not on a lift, which might
// be anywhere by then.
void link_flight(int from, int outcome, int move, float yaw, float extra_cost)
{
    if (outcome != ARRIVED && outcome != TRIGGERED)
        return;
    if (ghost.feature && features[ghost.feature].kind == LIFT)
        return;
    int gate = ghost.gate;
    float cost = ghost.airtime * RUN_SPEED + level_distance(nodes[from].position, ghost.foothold);
    add_link(from, node_at_ghost(ghost.position), move, yaw, cost + extra_cost, gate);
}

// From the edge that the ghost has stepped over: onto any train that stops there.
void try_boarding(int from)
{
    for (int s = 1; s < stop_count; s++)
        if (is_over_stop(ghost.position, s))
            add_link(from, node_of_stop(s), BOARD, 0, BOARDING_COST, 0);
}

// From the edge that the ghost has come to: a drop, and jumps that do better than the drop.
void try_edge(int from, int outcome, vector heading)
{
    vector brink = ghost.foothold;
    int gate = ghost.gate;
    float yaw = vectoyaw(heading), to_beat = -FOREVER;
    if (outcome == FELL) {
        outcome = fly(heading * 100, '0 0 0', FALSE);
        if (outcome == ARRIVED)
            to_beat = ghost.position.z + STEP_HEIGHT;
        link_flight(from, outcome, DROP, yaw, DROP_COST);
    }
    float is_deadly = (outcome == DIED);
    nodes[from].peril += is_deadly * BRINK_COST;
    for (float pace = 300; pace > 100; pace -= 120) {
        place_ghost(brink);
        ghost.gate = gate;
        outcome = fly(heading * pace + UP * JUMP_SPEED, heading * 30, FALSE);
        if (ghost.position.z > to_beat)
            link_flight(from, outcome, JUMP, yaw, is_deadly ? DEADLY_JUMP_COST : JUMP_COST);
    }
}

// From the wall that the ghost has come to: a jump onto it.
void try_climb(int from, vector heading)
{
    float foot = ghost.position.z;
    int outcome = stride(heading * STRIDE, JUMP_HEIGHT);
    if (ghost.position.z > foot + STEP_HEIGHT)
        link_flight(from, outcome, JUMP, vectoyaw(heading), JUMP_COST);
}

// Tries for the next cell in one direction, and returns whether the way there is plain.
float try_direction(int from, vector offset)
{
    vector start = nodes[from].position, destination = cell_centre(start + offset);
    vector heading = bearing(start, destination);
    place_ghost(start);
    int outcome = walk(destination);
    vector end = ghost.position;
    float is_plain = (outcome == ARRIVED && !ghost.is_swimming && !ghost.feature && !ghost.gate);

    if (outcome == FELL || outcome == DIED) {
        try_boarding(from);
        if (!is_on(from, LIFT) || is_lift_top(from))
            try_edge(from, outcome, heading);
        return FALSE;
    }
    if (outcome == TRIGGERED || bucket_of(end) != bucket_of(start))
        link_walk(from);
    if (outcome == BLOCKED) {
        place_ghost(end);
        try_climb(from, heading);
    }
    return is_plain;
}

void try_dive(int from, float depth)
{
    place_ghost(nodes[from].position);
    if (!ghost.is_swimming)
        return;
    if (dive(depth) != DIED && vlen(ghost.position - nodes[from].position) > SAME_SPOT)
        link_walk(from);
}

// A ride goes up the middle of the shaft, clear of any ledges.
void try_ride(int from)
{
    int lift = nodes[from].feature;
    vector deck = (features[lift].low + features[lift].high) * 0.5;
    vector rise = features[lift].top - features[lift].bottom;
    if (!ghost_sweep(deck + UP * STEP_HEIGHT, deck + rise + UP))
        return;
    place_ghost(deck + rise + UP);
    ghost.feature = lift;
    float cost = LIFT_COST + vlen(ghost.position - nodes[from].position);
    add_link(from, node_at_ghost(ghost.position), RIDE, 0, cost, 0);
}

// From a train at a stop: on to the next stop, or off in any direction where there is ground.
void try_stop(int from)
{
    int stop = stop_of_node(from), next = stops[stop].next;
    entity train = features[stops[stop].train].thing;
    vector deck = stops[stop].deck;
    if (ghost_sweep(deck, stops[next].deck)) {
        float seconds = vlen(stops[next].deck - deck) / max(1, train.speed);
        add_link(from, node_of_stop(next), FERRY, 0, seconds * RUN_SPEED, 0);
    }
    for (float yaw = 0; yaw < 360; yaw += 90) {
        vector heading = yaw_direction(yaw);
        vector shore = deck + heading * (fabs(train.size * heading) / 2 + 2 * STRIDE);
        if (!ghost_sweep(deck + UP * STEP_HEIGHT, shore + UP * STEP_HEIGHT))
            continue;
        place_ghost(trace_endpos);
        if (fall() == ARRIVED && ghost.position.z > deck_z - BOARDING_DROP && !ghost.feature)
            add_link(from, node_at_ghost(ghost.position), ALIGHT, 0, vlen(shore - deck), 0);
    }
}

void try_teleporter(int from)
{
    entity exit = find(world, targetname, features[nodes[from].feature].thing.target);
    if (!exit)
        return;
    place_ghost(exit.origin);
    if (fall() != DIED)
        add_link(from, node_at_ghost(ghost.position), TELEPORT, 0, TELEPORT_COST, 0);
}

// A player thrown by a pad can still steer a little.
void try_pad(int from)
{
    for (float yaw = 0; yaw <= 360; yaw += 45) {
        place_ghost(nodes[from].position);
        vector drift = yaw_direction(yaw) * (yaw ? 100 : 0);
        int outcome = fly(thrust_of(nodes[from].feature), drift, TRUE);
        link_flight(from, outcome, LAUNCH, 0, 0);
    }
}

void try_surroundings(int from)
{
    float plain_ways = 0;
    for (float x = -CELL; x <= CELL; x += CELL)
        for (float y = -CELL; y <= CELL; y += CELL)
            if (x || y)
                plain_ways += try_direction(from, [x, y, 0]);
    nodes[from].is_open = (plain_ways == 8);
    try_dive(from, CELL);
    try_dive(from, -CELL);
}

void explore_node(int node)
{
    if (is_on(node, TELEPORTER)) {
        try_teleporter(node);
    } else if (is_on(node, PAD)) {
        try_pad(node);
    } else if (is_on(node, TRAIN)) {
        try_stop(node);
    } else if (is_lift_top(node)) {
        restore_movers();
        pose_movers(nodes[node].feature);
        try_surroundings(node);
        restore_movers();
        pose_movers(0);
    } else {
        try_surroundings(node);
        if (is_on(node, LIFT))
            try_ride(node);
    }
}

// Adds the ground under `position` to what is to be explored.
void explore_from(vector position)
{
    place_ghost(position + UP);
    if (fall() == ARRIVED && !ghost.feature)
        node_at_ghost(ghost.position);
}

void explore_from_starts(string kind)
{
    for (entity spot = find(world, classname, kind); spot; spot = find(spot, classname, kind))
        explore_from(spot.origin);
}

void begin_exploring()
{
    gravity_now = cvar("sv_gravity");
    survey_features();
    survey_trains();
    clear_graph();
    explored_count = 1;
    explore_from_starts(deathmatch ? "info_player_deathmatch" : "info_player_start");
    explore_from_starts("info_player_team1");
    explore_from_starts("info_player_team2");
    explore_from_starts("info_player_teamspawn");
}

void explore_a_little()
{
    if (is_map_explored())
        return;
    pose_movers(0);
    ghost_effort = 0;
    while (!is_map_explored() && ghost_effort < EFFORT_PER_FRAME)
        explore_node(explored_count++);
    restore_movers();
}
