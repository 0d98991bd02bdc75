// All that a bot learns of other players, it learns here: by sight, by ear, or by being hit.

const float SIGHT_RANGE = 2500, ITEM_SIGHT_RANGE = 1000;
const float ARM_LENGTH = 36;       // an item this near has been touched
const float GUNFIRE_RANGE = 1200, JUMP_SOUND_RANGE = 400, TOUCH_RANGE = 80;
const float SHIMMER_RANGE = 200;   // how near an invisible player's eyes give them away
const float DODGE_TIME = 0.35;

.float bot_ready_at;       // when it will have reacted to seeing its foe
.vector bot_lead;          // where an opponent was last seen or heard
.float bot_lead_at;
.float bot_hurt_at, bot_last_health;
.vector bot_dodge;         // the way out of a missile's path
.float bot_dodge_until;

.float bot_fought_at;

nosave vector battleground;  // where a bot last fought, as regulars know where the action is
nosave vector gaze;  // of the bot that is looking

float can_see(vector point)
{
    float edge_of_view = by_skill(0.5, 0);  // a cosine: the view is from 120 to 180 degrees wide
    if (normalize(point - eyes_of(self)) * gaze < edge_of_view)
        return FALSE;
    return is_clear(eyes_of(self), point);
}

float can_see_opponent(entity e, float range)
{
    if ((e.items & IT_INVISIBILITY) && !e.button0 && range > SHIMMER_RANGE)
        return FALSE;
    return can_see(eyes_of(e));
}

float can_hear(entity e, float range)
{
    if (e.button0)
        return range < GUNFIRE_RANGE;
    return range < (e.button2 ? JUMP_SOUND_RANGE : TOUCH_RANGE);
}

void note_lead(vector position)
{
    self.bot_lead = position;
    self.bot_lead_at = time;
}

// A player's screen shows which side a blow came from.
void feel_blows()
{
    if (self.health < self.bot_last_health - 1) {
        self.bot_hurt_at = time;
        if (self.bot_novelty && self.dmg_inflictor.owner == self && novelties[self.bot_novelty].pace)
            novelties[self.bot_novelty].is_explosive = TRUE;
        if (!self.bot_foe && self.dmg_inflictor)
            note_lead(centre_of(self.dmg_inflictor));
    }
    self.bot_last_health = self.health;
}

void watch_missile(entity missile)
{
    vector course = normalize(missile.velocity), offset = self.origin - missile.origin;
    vector miss = across(offset, course);
    if (missile.owner == self)
        study_missile(missile);
    if (missile.owner == self || offset * course < 0 || vlen(miss) > BLAST_RANGE)
        return;
    if (time < self.bot_dodge_until || random() > by_skill(0.1, 1) || !can_see(missile.origin))
        return;
    vector side = right_of(course);
    self.bot_dodge = normalize((miss * side < 0) ? -side : side);
    self.bot_dodge_until = time + DODGE_TIME;
}

void look_over_goals()
{
    for (int g = FIRST_THING; g < goal_count; g++) {
        float range = vlen(goals[g].position - self.origin);
        if (range < ARM_LENGTH)
            note_visited(g);
        else if (range < ITEM_SIGHT_RANGE)
            if (is_misremembered(g))
                if (can_see(goals[g].position))
                    note_seen(g);
    }
}

void set_foe(entity foe)
{
    // Someone who only ducked out of sight for a moment comes as less of a surprise.
    float is_expected = (time < self.bot_lead_at + 1 && vlen(foe.origin - self.bot_lead) < 200);
    if (foe != self.bot_foe)
        self.bot_ready_at = time + by_skill(0.8, 0.04) * (is_expected ? 0.5 : 1);
    self.bot_foe = foe;
    if (!foe)
        return;
    note_lead(foe.origin);
    self.bot_fought_at = time;
    if (time >= self.bot_ready_at)
        battleground = self.origin;
}

// Picks the nearest opponent in sight, or failing that notes the nearest in earshot.
void look_and_listen()
{
    makevectors(self.v_angle);
    gaze = v_forward;
    feel_blows();
    look_over_goals();

    entity seen = world, heard = world;
    float seen_range = FOREVER, heard_range = FOREVER;
    for (entity e = findradius(self.origin, SIGHT_RANGE); e; e = e.chain) {
        if (e.movetype == MOVETYPE_FLYMISSILE || e.movetype == MOVETYPE_BOUNCE)
            watch_missile(e);
        if (!e.takedamage)
            continue;
        if (!is_opponent(e))
            continue;
        float range = vlen(e.origin - self.origin);
        float rank = (e == self.bot_foe) ? range / 2 : range;  // finish what was started
        if (can_see_opponent(e, range)) {
            if (is_carrier(e)) {
                note_if_carrier(e);
                rank /= 4;
            }
            if (rank < seen_range) {
                seen = e;
                seen_range = rank;
            }
        } else if (can_hear(e, range) && range < heard_range) {
            heard = e;
            heard_range = range;
        }
    }
    set_foe(seen);
    if (heard && !seen)
        note_lead(heard.origin);
}
