// The flags of Capture the Flag and Team Fortress, and where each is to be taken.

#define MAX_FLAGS 16

// Team Fortress: an item's number, the team that it belongs to, and the item that a goal asks for
.float goal_no, owned_by, items_allowed;

.float bot_is_flag;

typedef struct {
    entity thing;
    vector home;      // where a player would touch it at its base
    vector sighting;  // where a bot of the robbed team last saw its carrier
    float sighted_at;
} flag_t;

nosave flag_t flags_in_play[MAX_FLAGS];
nosave int flag_count;

// Where a player's origin is when they stand at a thing.
vector touching_point(entity thing)
{
    vector point = centre_of(thing);
    return [point_x, point_y, min(point_z, thing.absmin_z + 26)];
}

// A Team Fortress goal that takes this item from `player`, or from anyone if that is the world.
entity capture_point(entity item, entity player)
{
    entity goal = world;
    while ((goal = find(goal, classname, "info_tfgoal")))
        if (goal.items_allowed == item.goal_no && goal.touch)
            if (!player || is_meant_for(goal, player))
                return goal;
    return world;
}

void add_flags(string kind)
{
    for (entity e = find(world, classname, kind); e; e = find(e, classname, kind)) {
        if (flag_count == MAX_FLAGS || (e.goal_no && !capture_point(e, world)))
            continue;
        int f = flag_count++;
        e.bot_is_flag = TRUE;
        flags_in_play[f].thing = e;
        flags_in_play[f].home = touching_point(e);
        if (e.oldorigin != '0 0 0')  // it may be away just now
            flags_in_play[f].home += e.oldorigin - e.origin;
    }
}

void survey_flags()
{
    flag_count = 1;
    add_flags("item_flag_team1");
    add_flags("item_flag_team2");
    add_flags("item_tfgoal");
}

float has_flags()
{
    return flag_count > 1;
}

float is_own_flag(int f)
{
    entity flag = flags_in_play[f].thing;
    if (flag.goal_no)
        return self.team_no && flag.owned_by == self.team_no;
    return colour_of(self) == ((flag.classname == "item_flag_team1") ? RED : BLUE);
}

float may_take(int f)
{
    return !is_own_flag(f) && is_meant_for(flags_in_play[f].thing, self);
}

entity carrier_of(int f)
{
    entity flag = flags_in_play[f].thing;
    return (!flag.solid && (flag.owner.flags & FL_CLIENT)) ? flag.owner : world;
}

float is_dropped(int f)
{
    entity flag = flags_in_play[f].thing;
    return flag.solid && vlen(touching_point(flag) - flags_in_play[f].home) > CELL;
}

void note_if_carrier(entity opponent)
{
    for (int f = 1; f < flag_count; f++) {
        if (carrier_of(f) != opponent)
            continue;
        flags_in_play[f].sighting = opponent.origin;
        flags_in_play[f].sighted_at = time;
    }
}

float is_carrier(entity player)
{
    for (int f = 1; f < flag_count; f++)
        if (carrier_of(f) == player)
            return TRUE;
    return FALSE;
}
