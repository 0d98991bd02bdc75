// The parts of a map that move, or act on a player: doors, lifts, teleporters and the like.

// The usual names in mods. Where a mod lacks one, it reads as zero.
.vector pos1, pos2;  // the two ends of a mover's travel
.float speed;

enum : int {
    GATE,        // a door in the way
    LIFT,        // a floor that rises
    TRAIN,
    TELEPORTER,
    PAD,         // a jump pad or a wind tunnel
    HAZARD,
};

typedef struct {
    entity thing;
    int kind;
    vector low, high;    // a player between these corners touches it, when it is at rest
    vector bottom, top;  // a lift's origin at each end
    entity opener;       // the button or trigger that works it
    float toll;          // the cost of passing it, for the bot that is planning
    float untried_at;    // when an errand to its switch may next be run
    float hoard;         // how many goals that bot finds locked behind it
    vector real_origin;  // its true state, while it is posed
    float real_solid;
} feature_t;

#define MAX_FEATURES 512

// In all the map's tables, entry 0 stays empty and stands for "none".
nosave feature_t features[MAX_FEATURES];
nosave int feature_count;

int add_feature(entity thing, int kind, vector resting_origin)
{
    int f = feature_count++;
    features[f].thing = thing;
    features[f].kind = kind;
    features[f].untried_at = 0;
    features[f].low = resting_origin + thing.mins - VEC_HULL_MAX;
    features[f].high = resting_origin + thing.maxs - VEC_HULL_MIN;
    features[f].opener = (thing.targetname != "") ? find(world, target, thing.targetname) : world;
    if (features[f].opener == thing)
        features[f].opener = find(thing, target, thing.targetname);
    return f;
}

void add_lift(entity lift, vector bottom, vector top)
{
    int f = add_feature(lift, LIFT, bottom);
    features[f].bottom = bottom;
    features[f].top = top;

    // Only the deck counts, give or take a step.
    vector low = features[f].low, deck = features[f].high;
    features[f].low = [low_x, low_y, deck_z - 18];
    features[f].high = deck + UP * 18;
}

// Whether a door is really a floor: broad, and with headroom even at its highest.
float is_platform(entity door)
{
    vector middle = (door.mins + door.maxs) * 0.5;
    vector deck = [middle_x, middle_y, max(door.pos1_z, door.pos2_z) + door.maxs_z + 25];
    return min(door.size_x, door.size_y) >= 40 && sweep(deck, deck);
}

void add_door(entity door)
{
    vector travel = door.pos2 - door.pos1;
    if (!is_platform(door))
        add_feature(door, GATE, door.pos1);
    else if (travel_z > 18 && vlen(flat(travel)) < 1)
        add_lift(door, door.pos1, door.pos2);
}

// Many mods shorten the classnames of their movers.
void survey(entity e)
{
    switch (e.classname) {
    case "door":
    case "func_door":
    case "func_door_secret":
        add_door(e);
        break;
    case "plat":
    case "func_plat":
        add_lift(e, e.pos2, e.pos1);
        break;
    case "train":
    case "func_train":
        if (e.targetname == "")  // one with a name stands still until something uses it
            add_feature(e, TRAIN, e.origin);
        break;
    case "trigger_teleport":
        if (e.targetname == "")  // one with a name is off until something uses it
            add_feature(e, TELEPORTER, e.origin);
        break;
    case "trigger_push":
        add_feature(e, PAD, e.origin);
        break;
    case "trigger_changelevel":  // when to leave is for the people to say
    case "trigger_hurt":
        add_feature(e, HAZARD, e.origin);
        break;
    }
}

void survey_features()
{
    feature_count = 1;
    for (entity e = nextent(world); e && feature_count < MAX_FEATURES; e = nextent(e))
        if (e.solid)
            survey(e);
}

float touches(vector position, int feature)
{
    return is_inside(position, features[feature].low, features[feature].high);
}

// Whether a feature bars the way: a door at rest, or a lift that waits at the top to be sent for.
float is_shut(int feature)
{
    entity mover = features[feature].thing;
    if (mover.solid != SOLID_BSP || mover.velocity != '0 0 0')
        return FALSE;
    if (features[feature].kind == LIFT)
        return mover.targetname != "" && mover.origin == features[feature].top;
    return features[feature].kind == GATE && mover.origin == mover.pos1;
}

// Whether `opener` is a trigger that a player sets off just by coming to a door.
float is_doormat(entity opener, int gate)
{
    vector low = features[gate].low - opener.size, high = features[gate].high + opener.size;
    return opener.solid == SOLID_TRIGGER && is_inside(centre_of(opener), low, high);
}

// Whether a door has doormats, but none on the side where `position` is.
float is_back_of_door(int gate, vector position)
{
    entity door = features[gate].thing;
    if (door.targetname == "" || touches(position, gate) || door.size_z < 32)
        return FALSE;
    vector middle = (features[gate].low + features[gate].high) * 0.5;
    vector side = (door.size_x < door.size_y) ? '1 0 0' : '0 1 0';
    if ((position - middle) * side < 0)
        side = -side;
    float has_doormat = FALSE;
    for (entity e = features[gate].opener; e; e = find(e, target, door.targetname)) {
        if (!is_doormat(e, gate))
            continue;
        if ((centre_of(e) - middle) * side + fabs(e.size * side) / 2 > fabs(door.size * side) / 2)
            return FALSE;
        has_doormat = TRUE;
    }
    return has_doormat;
}

// Whether a shut door will open for `player`, who walks up to it or shoots it.
float will_open(int gate, entity player)
{
    entity door = features[gate].thing, opener = features[gate].opener;
    if (!is_meant_for(door, player))
        return FALSE;
    if (door.takedamage)
        return TRUE;
    if (door.targetname == "")
        return (player.items & door.items) == door.items;  // the keys that it asks for
    for (; opener; opener = find(opener, target, door.targetname))
        if (is_doormat(opener, gate) && is_meant_for(opener, player))
            return TRUE;
    return FALSE;
}

// Routes are learnt with every door out of the way, and every lift down except `raised`.
// restore_movers must follow before the mod runs again.
void pose_movers(int raised)
{
    for (int f = 1; f < feature_count; f++) {
        entity mover = features[f].thing;
        features[f].real_origin = mover.origin;
        features[f].real_solid = mover.solid;
        if (mover.solid != SOLID_BSP)
            continue;
        if (features[f].kind == LIFT)
            setorigin(mover, (f == raised) ? features[f].top : features[f].bottom);
        else
            mover.solid = SOLID_NOT;
    }
}

void restore_movers()
{
    for (int f = 1; f < feature_count; f++) {
        if (features[f].real_solid != SOLID_BSP)
            continue;
        features[f].thing.solid = SOLID_BSP;
        if (features[f].kind == LIFT)
            setorigin(features[f].thing, features[f].real_origin);
    }
}
