// Chooses a bot's goal and its route in one go: a search spreads out from the bot until nothing
// further off could be a better bargain. The bots take turns, and a search may span frames.

#define MAX_ROUTE 256

const float NODES_PER_FRAME = 400, NODES_PER_ROUND = 100;
const float OVERHEAD = 400;    // added to every distance, so that a near trifle does not always win
const float LOYALTY = 1.4;     // the present goal's advantage, against dithering
const float EDGE_COST = 12;    // keeps routes off walls and ledges
const float GATE_TOLL = 100, SWITCH_TOLL = 900;
const float LEAD_LIFETIME = 5;
const float DREAD_RADIUS = 500, DREAD_COST = 60;  // a carrier's, for each node near an opponent
const float LOCK_TOLL = 5000;  // a key opens one door, so it is not spent on a short cut

// What a search has found out about a node
typedef struct {
    int search;
    float cost;
    int previous, link;  // the cheapest way here
} visit_t;

nosave visit_t visits[MAX_NODES];
nosave int search;         // the number of the latest
nosave entity planning_for;
nosave float visited_count;
nosave float is_fleeing;    // the bot has a flag, and knows of an opponent
nosave float is_on_course;  // its route already leads to its post

// Each bot's route, as a stack of links with the next on top
nosave int routes[MAX_BOTS * MAX_ROUTE];

.int bot_goal;
.int bot_roam;        // the node that it makes for when it wants nothing
.int bot_route_end;
.int bot_route_start, bot_route_length;
.float bot_has_new_route;
.float bot_plan_at;   // when it next wants a plan
.float bot_free_at;   // when it last had more than a pit to move about in

// The leg in hand. With no .bot_to there is none; with no .bot_link it is a plain walk.
.int bot_from, bot_to, bot_link;

int leg_move()
{
    return links[self.bot_link].move;
}

// A flag shows as a key, but opens no door.
float has_key()
{
    return (self.items & (IT_KEY1 | IT_KEY2)) && !has_flags();
}

// A bot in the middle of a jump or a ride must see it through.
float can_change_route()
{
    if (self.bot_to && (leg_move() != WALK || is_on(self.bot_from, LIFT)))
        return FALSE;
    return self.health > 0 && (is_grounded(self) || is_swimming(self));
}

int next_link()
{
    if (!self.bot_route_length)
        return 0;
    return routes[self.bot_seat * MAX_ROUTE + self.bot_route_length - 1];
}

// On a large map, bots that only looked after their needs would seldom meet.
float want_company()
{
    if (self.bot_urgency || !deathmatch || battleground == '0 0 0')
        return 0;
    if (vlen(battleground - self.origin) < 400 && is_clear(self.origin, battleground))
        self.bot_fought_at = time;  // it has had a look
    return bound(0, time - self.bot_fought_at - 1, 6) * (80 + 160 * firepower()) * by_skill(3.5, 0);
}

void weigh_goals()
{
    find_duty();
    goals[DUTY].node = self.bot_urgency ? node_near(self.bot_post) : 0;
    goals[DUTY].want = self.bot_urgency;
    for (int g = FIRST_THING; g < goal_count; g++)
        goals[g].want = want_goal(g);

    float has_lead = (time < self.bot_lead_at + LEAD_LIFETIME);
    is_fleeing = (has_lead && is_carrier(self));
    // A post that is far off may move a little without changing the way there.
    float drift = vlen(nodes[self.bot_route_end].position - nodes[goals[DUTY].node].position);
    is_on_course = (self.bot_goal == DUTY && drift < self.bot_route_length * 8 && !is_fleeing);
    goals[HUNT].node = node_near(has_lead ? self.bot_lead : battleground);
    goals[HUNT].want = has_lead ? want_fight() : want_company();
    if (self.bot_goal != ROAM)
        self.bot_roam = (int)random_between(1, node_count - 1);
    goals[ROAM].node = self.bot_roam;
    goals[ROAM].want = !nodes[self.bot_roam].is_pit;
    goals[self.bot_goal].want *= LOYALTY;
}

void set_tolls()
{
    for (int f = 1; f < feature_count; f++) {
        features[f].hoard = 0;
        if (!is_shut(f))
            features[f].toll = 0;
        else if (will_open(f, self))
            features[f].toll = features[f].thing.items ? LOCK_TOLL : GATE_TOLL;
        else if (self.bot_errand || time < features[f].untried_at)
            features[f].toll = FOREVER;
        else
            features[f].toll = list_switches(f) ? SWITCH_TOLL : FOREVER;
    }
    list_switches(self.bot_errand);
}

void reach(int node, float cost, int previous, int link)
{
    visits[node].search = search;
    visits[node].cost = cost;
    visits[node].previous = previous;
    visits[node].link = link;
    push_frontier(node, cost);
}

void begin_search()
{
    self.bot_plan_at = time + 0.2;
    int start = node_near(self.origin);
    if (!start) {
        explore_from(self.origin);
        return;
    }
    weigh_goals();
    set_tolls();
    goals[ERRAND].node = 0;
    planning_for = self;
    search++;
    frontier_size = 0;
    visited_count = 0;
    reach(start, 0, 0, 0);
}

void look_for_switch(int node)
{
    if (goals[ERRAND].node || is_trigger(node))
        return;
    self.bot_switch = switch_within_reach(nodes[node].position);
    goals[ERRAND].node = self.bot_switch ? node : 0;
}

void visit_cheapest_node()
{
    int node = frontier[1].node;
    float cost = frontier[1].cost;
    pop_frontier();
    if (cost > visits[node].cost)
        return;  // a cheaper way here has been dealt with already
    visited_count++;
    if (!nodes[node].is_open)
        cost += EDGE_COST + nodes[node].peril;
    if (nodes[node].is_pit)
        cost += nodes[visits[node].previous].is_pit ? 0 : PIT_COST;
    if (is_fleeing)
        if (vlen(nodes[node].position - self.bot_lead) < DREAD_RADIUS)
            cost += DREAD_COST;
    if (switch_count)
        look_for_switch(node);

    int end = nodes[node].end_link;
    for (int l = nodes[node].first_link; l < end; l++) {
        int to = links[l].to;
        float total = cost + links[l].cost + features[links[l].gate].toll;
        if (total < ((visits[to].search == search) ? visits[to].cost : FOREVER))
            reach(to, total, node, l);
    }
}

// The first door with this toll on the way to a node that the search has reached.
int gate_before(int node, float toll)
{
    int first = 0;
    for (; visits[node].previous; node = visits[node].previous) {
        int gate = links[visits[node].link].gate;
        if (features[gate].toll == toll)
            first = gate;
    }
    return first;
}

// A goal behind the door that hides the most, of those that self's key fits.
int best_locked_goal()
{
    int best = NO_GOAL;
    float most = 0;
    for (int g = FIRST_THING; g < goal_count; g++) {
        int node = goals[g].node;
        int lock = (visits[node].search == search) ? gate_before(node, LOCK_TOLL) : 0;
        if (!lock)
            continue;
        features[lock].hoard++;
        if (features[lock].hoard > most) {
            best = g;
            most = features[lock].hoard;
        }
    }
    return best;
}

// The best bargain of all. NO_GOAL if there is none, or if it may lie beyond the search so far.
int best_goal()
{
    float horizon = frontier_size ? frontier[1].cost : FOREVER;
    int best = NO_GOAL;
    float best_value = 0;
    for (int g = HUNT; g < goal_count; g++) {
        int node = goals[g].node;
        if (!node)
            continue;
        float is_reached = (visits[node].search == search && visits[node].cost <= horizon);
        float value = goals[g].want / (OVERHEAD + (is_reached ? visits[node].cost : horizon));
        if (g == DUTY) {
            is_reached |= is_on_course;  // which saves searching the whole way there again
            value = goals[g].want;
        }
        if (!is_reached && !frontier_size)
            continue;
        if (value > best_value) {
            best = is_reached ? g : NO_GOAL;
            best_value = value;
        }
    }
    return best;
}

// Of a route too long to store, the first part is kept.
void adopt_route(int goal)
{
    int node = goals[goal].node, length = 0;
    for (int n = node; visits[n].previous; n = visits[n].previous)
        length++;
    for (; length > MAX_ROUTE; length--)
        node = visits[node].previous;

    for (int i = 0; i < length; i++) {
        routes[self.bot_seat * MAX_ROUTE + i] = visits[node].link;
        node = visits[node].previous;
    }
    self.bot_goal = goal;
    self.bot_route_end = goals[goal].node;
    self.bot_route_start = node;
    self.bot_route_length = length;
    self.bot_has_new_route = TRUE;
    self.bot_plan_at = time + ((goal == HUNT || self.bot_urgency) ? 0.6 : 1.5);
}

// An errand comes first. Then comes using a key, which takes a search of the whole map.
int chosen_goal()
{
    if (self.bot_errand)
        return goals[ERRAND].node ? ERRAND : NO_GOAL;
    if (!has_key())
        return best_goal();
    if (frontier_size)
        return NO_GOAL;
    int goal = best_locked_goal();
    return goal ? goal : best_goal();
}

void continue_search()
{
    for (float i = 0; i < NODES_PER_ROUND && frontier_size; i++)
        visit_cheapest_node();

    int goal = chosen_goal();
    if (!goal && frontier_size)
        return;

    planning_for = world;
    if (frontier_size || visited_count > pit_size() || !is_map_explored())
        self.bot_free_at = time;
    if (goal == DUTY && is_on_course) {
        if (self.bot_plan_at)  // it has not lost the route meanwhile
            self.bot_plan_at = time + 0.7;
        return;
    }
    int gate = goal ? gate_before(goals[goal].node, SWITCH_TOLL) : 0;
    if (gate)
        begin_errand(gate);
    else if (self.bot_errand && !goal)
        end_errand();
    else if (goal && can_change_route())
        adopt_route(goal);
}
