// What a bot owes its team: a place to be, and how urgently.
//
// Urgency is in the planner's terms, of want for each unit of distance. It does not fade with
// distance, so a bot leaves its way only for a real bargain.

const float CARRYING = 0.45, RESCUING = 0.4, ESCORTING = 0.2;
const float AT_EASE = 0.00001;  // less than any other goal
const float GUARD_RADIUS = 250, ESCORT_RADIUS = 150;
const float SIGHTING_LIFETIME = 4;
const float RESCUE_RANGE = 700;

.vector bot_post;
.float bot_urgency;  // 0 when it has no duty

void assign(vector post, float urgency)
{
    if (urgency <= self.bot_urgency)
        return;
    self.bot_post = post;
    self.bot_urgency = urgency;
}

// Self is free within `radius` of the post, and is drawn back harder the further it strays.
void stay_near(vector post, float radius, float urgency)
{
    float distance = vlen(post - self.origin);
    float is_near = (distance < radius && is_clear(self.origin, post));
    assign(post, is_near ? AT_EASE : urgency * bound(0.5, distance / radius / 2, 2));
}

// How many of the bots on self's team have a lower seat.
float rank_in_team()
{
    float rank = 0;
    FOR_EACH_CLIENT(e)
        if (e.bot_is_ours && e.bot_seat < self.bot_seat)
            rank += is_teammate(e);
    return rank;
}

// In Capture the Flag, a capture needs the team's own flag to be at home.
void carry(int flag, int own)
{
    entity item = flags_in_play[flag].thing;
    if (item.goal_no)
        assign(touching_point(capture_point(item, self)), CARRYING);
    else if (carrier_of(own))
        stay_near(flags_in_play[own].home, ESCORT_RADIUS, ESCORTING * 1.5);
    else if (own)
        assign(touching_point(flags_in_play[own].thing), CARRYING);
}

// Goes for self's own flag, which is away. A carrier that nobody has seen is making for home.
void rescue(int own, int theirs, float is_on_call)
{
    entity flag = flags_in_play[own].thing;
    vector place = touching_point(flag);
    if (carrier_of(own)) {
        float is_fresh = (time < flags_in_play[own].sighted_at + SIGHTING_LIFETIME);
        place = is_fresh ? flags_in_play[own].sighting : flags_in_play[theirs].home;
    }
    if (!is_on_call && vlen(place - self.origin) > RESCUE_RANGE * (is_dropped(own) ? 3 : 1))
        return;
    // In Team Fortress a dropped flag cannot be returned, only guarded.
    if (flag.goal_no && is_dropped(own))
        stay_near(place, GUARD_RADIUS, ESCORTING);
    else
        assign(place, is_dropped(own) ? RESCUING : ESCORTING + 0.01 + 0.1 * firepower());
}

// A bot that is poorly armed is in less of a hurry, and so equips itself on the way.
void attack(int flag)
{
    float readiness = (0.06 + 0.1 * firepower()) * max(1, sturdiness() * sturdiness());
    assign(touching_point(flags_in_play[flag].thing), is_dropped(flag) ? RESCUING : readiness);
}

float is_home(entity carrier, int own)
{
    return vlen(carrier.origin - flags_in_play[own].home) < 2 * RESCUE_RANGE;
}

void play_for_flags()
{
    int own = 0, theirs = 0;
    for (int f = 1; f < flag_count; f++) {
        if (is_own_flag(f))
            own = f;
        else if (may_take(f) && carrier_of(theirs) != self && (!theirs || carrier_of(f) != world))
            theirs = f;
    }
    entity carrier = carrier_of(theirs);
    if (carrier == self) {
        carry(theirs, own);
        return;
    }

    float is_defender = (own && (!theirs || rank_in_team() % 4 == 3));
    float is_robbed = (carrier_of(own) || is_dropped(own));
    // With both flags taken, the escort goes for the thief once its own carrier is home.
    float is_on_call = (is_defender || (is_ctf && carrier && is_home(carrier, own)));
    if (is_robbed)
        rescue(own, theirs, is_on_call);
    if (is_robbed && is_on_call)
        return;
    if (is_defender)
        stay_near(flags_in_play[own].home, GUARD_RADIUS, ESCORTING / 2);
    else if (carrier)
        stay_near(carrier.origin, ESCORT_RADIUS, ESCORTING);
    else if (theirs)
        attack(theirs);
}

void follow_nearest_person()
{
    entity leader = world;
    FOR_EACH_CLIENT(e) {
        if (e.health <= 0 || !is_person(e))
            continue;
        if (!leader || vlen(e.origin - self.origin) < vlen(leader.origin - self.origin))
            leader = e;
    }
    if (!leader)
        return;
    stay_near(leader.origin, ESCORT_RADIUS, 1);
    if (is_grounded(leader) && !node_near(leader.origin))
        explore_from(leader.origin);  // they have found a way that the ghost did not
}

void find_duty()
{
    self.bot_urgency = 0;
    if (!deathmatch)
        follow_nearest_person();
    else if (has_flags())
        play_for_flags();
}
