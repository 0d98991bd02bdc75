// The ghost: an imaginary player who walks, swims and flies by the game's rules, to find out
// where a move would end.

const float STEP_HEIGHT = 18, JUMP_HEIGHT = 42, BANK_HEIGHT = 56;
const float JUMP_SPEED = 270;
const float FLOOR_NORMAL = 0.7;  // anything steeper is a wall
const float STRIDE = 16;
const float AIR_CONTROL = 200;   // speed that a player can gain in a second of flight

// How a move ended
enum : int { ARRIVED, BLOCKED, FELL, TRIGGERED, DIED };

typedef struct {
    vector position;
    vector foothold;  // the last safe place on the ground
    entity ground;
    float is_swimming;
    int feature;      // the lift, teleporter or pad that it is on
    int gate;         // a door that it has passed
    float airtime;
} ghost_t;

nosave ghost_t ghost;
nosave float gravity_now;
nosave float ghost_effort;  // traces made, which is what takes the time

float ghost_sweep(vector from, vector to)
{
    ghost_effort += 1;
    return sweep(from, to);
}

void place_ghost(vector position)
{
    ghost.position = ghost.foothold = position;
    ghost.ground = world;
    ghost.is_swimming = (pointcontents(position) == CONTENT_WATER);
    ghost.feature = ghost.gate = 0;
    ghost.airtime = 0;
}

// Notes what the ghost is touching. Returns ARRIVED if that lets it carry on.
int feel_surroundings()
{
    vector here = ghost.position;
    ghost_effort += 1 + feature_count / 32;
    if (is_scalding(here))
        return DIED;
    ghost.is_swimming = (pointcontents(here) == CONTENT_WATER);
    ghost.feature = 0;

    for (int f = 1; f < feature_count; f++) {
        if (features[f].thing != ghost.ground)
            if (!touches(here, f))
                continue;
        switch (features[f].kind) {
        case GATE:
            ghost.gate = f;
            break;
        case LIFT:
            ghost.feature = f;
            if (features[f].thing.targetname != "")
                ghost.gate = f;  // it may be out of service
            break;
        case TELEPORTER:
        case PAD:
            ghost.feature = f;
            return TRIGGERED;
        case HAZARD:
            return DIED;
        }
    }
    return ARRIVED;
}

// Where a level move ends, after sliding along the first wall that it meets.
vector slide(vector from, vector motion)
{
    if (ghost_sweep(from, from + motion))
        return trace_endpos;
    if (trace_startsolid)
        return from;
    vector contact = trace_endpos, wall = normalize(flat(trace_plane_normal));
    ghost_sweep(contact, contact + across(motion * (1 - trace_fraction), wall));
    return trace_endpos;
}

// One stride, over anything no higher than `clearance`.
int stride(vector motion, float clearance)
{
    vector start = ghost.position, end = slide(start, motion);
    if (end != start + motion) {
        ghost_sweep(start, start + UP * clearance);
        vector over = slide(trace_endpos, motion);
        if (level_distance(start, over) > level_distance(start, end) + 0.1)
            end = over;
    }

    float lowest = ghost.is_swimming ? start_z : start_z - STEP_HEIGHT;
    float is_unsupported = ghost_sweep(end, [end_x, end_y, lowest]);
    float is_sliding = (!is_unsupported && trace_plane_normal_z < FLOOR_NORMAL);
    if (is_sliding && trace_endpos_z > start_z)
        return BLOCKED;
    ghost.position = trace_endpos;
    ghost.ground = trace_ent;

    int outcome = feel_surroundings();
    if (outcome == ARRIVED && !ghost.is_swimming && (is_unsupported || is_sliding))
        return FELL;
    if (outcome == ARRIVED)
        ghost.foothold = ghost.position;
    return outcome;
}

// Heads straight for a point, whatever its height.
int walk(vector destination)
{
    float left = level_distance(ghost.position, destination);
    while (left > 1) {
        vector motion = bearing(ghost.position, destination) * min(left, STRIDE);
        int outcome = stride(motion, ghost.is_swimming ? BANK_HEIGHT : STEP_HEIGHT);
        if (outcome != ARRIVED)
            return outcome;
        float before = left;
        left = level_distance(ghost.position, destination);
        if (left > 1 && before - left < 2)
            return BLOCKED;
    }
    return ARRIVED;
}

// Swims straight up or down, as far as the water goes.
int dive(float depth)
{
    ghost_sweep(ghost.position, ghost.position - UP * depth);
    ghost.position = trace_endpos;
    while (depth < 0 && pointcontents(ghost.position) != CONTENT_WATER) {
        ghost.position -= UP * 4;
        depth += 4;
    }
    return feel_surroundings();
}

vector thrust_of(int pad)
{
    entity trigger = features[pad].thing;
    return trigger.movedir * min(trigger.speed * 10, 2000);  // servers allow no more
}

// Flies until it lands, leaning into the level velocity `drift` as a player would. A flight that
// `rides_pads` goes on through them, as along a wind tunnel.
int fly(vector motion, vector drift, float rides_pads)
{
    vector lean = normalize(drift);
    ghost.ground = world;
    for (int i = 0; i < 100; i++) {
        float tick = min(0.1, CELL / (vlen(motion) + 1));
        ghost.airtime += tick;
        motion += lean * bound(0, vlen(drift) - motion * lean, AIR_CONTROL * tick);
        motion_z -= gravity_now * tick / 2;

        float has_landed = FALSE;
        if (!ghost_sweep(ghost.position, ghost.position + motion * tick)) {
            if (trace_startsolid)
                return BLOCKED;
            has_landed = (trace_plane_normal_z >= FLOOR_NORMAL);
            motion = across(motion, trace_plane_normal);
            if (!has_landed)
                ghost_sweep(trace_endpos, trace_endpos + motion * (tick * (1 - trace_fraction)));
        }
        ghost.position = trace_endpos;
        motion_z -= gravity_now * tick / 2;

        int outcome = feel_surroundings();
        if (outcome == TRIGGERED && rides_pads && features[ghost.feature].kind == PAD)
            motion = thrust_of(ghost.feature);
        else if (outcome != ARRIVED || has_landed || ghost.is_swimming)
            return outcome;
    }
    return BLOCKED;
}

int fall()
{
    return fly('0 0 0', '0 0 0', FALSE);
}
