// Errands: a bot whose route leads through a shut door first goes to work that door's button.

#define MAX_SWITCHES 4

const float ERRAND_TIME = 20;
const float ERRAND_REST = 8;    // before a door that has been tried is counted on again
const float SHOOTING_RANGE = 700;

.int bot_errand;  // the door
.entity bot_switch;
.float bot_errand_until;

nosave entity switches[MAX_SWITCHES];  // of the planning bot's errand
nosave int switch_count;

float can_work(entity button)
{
    return button.solid && (button.takedamage || button.touch) && is_meant_for(button, self);
}

// Lists what self could touch or shoot to open a door, and returns whether there is anything.
float list_switches(int gate)
{
    string name = features[gate].thing.targetname;
    switch_count = 0;
    if (name == "")
        return FALSE;
    for (entity e = find(world, target, name); e; e = find(e, target, name))
        if (switch_count < MAX_SWITCHES && e != features[gate].thing && can_work(e))
            switches[switch_count++] = e;
    return switch_count > 0;
}

float has_shot_at(entity button, vector from)
{
    vector mark = centre_of(button);
    if (vlen(mark - from) > SHOOTING_RANGE)
        return FALSE;
    traceline(from + UP * 16, mark, MOVE_NORMAL, self);
    return trace_ent == button;
}

// The listed switch that a player at `position` could work, if any.
entity switch_within_reach(vector position)
{
    for (int i = 0; i < switch_count; i++) {
        entity button = switches[i];
        vector reach = [CELL, CELL, 32];
        if (button.takedamage) {
            if (has_shot_at(button, position))
                return button;
        } else if (is_inside(position, button.absmin - reach, button.absmax + reach)) {
            traceline(position, centre_of(button), MOVE_NOMONSTERS, self);
            if (trace_fraction == 1 || trace_ent == button)
                return button;
        }
    }
    return world;
}

void begin_errand(int gate)
{
    self.bot_errand = gate;
    self.bot_switch = world;
    self.bot_errand_until = time + ERRAND_TIME;
    self.bot_plan_at = 0;
}

void end_errand()
{
    features[self.bot_errand].untried_at = time + ERRAND_REST;
    self.bot_errand = 0;
    self.bot_switch = world;
    self.bot_plan_at = 0;
}

void check_errand()
{
    if (self.bot_errand)
        if (!is_shut(self.bot_errand) || time > self.bot_errand_until)
            end_errand();
}
