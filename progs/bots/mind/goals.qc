// The places worth going to, and what each bot remembers of them.
//
// Like a regular, a bot knows where the map's items belong. Whether one is there just now, and
// where a backpack lies, it has to see for itself.

#define MAX_GOALS 256

// The first goals are no entity, and are set afresh for each plan.
enum : int { NO_GOAL, HUNT, ROAM, DUTY, ERRAND, FIRST_THING };

typedef struct {
    entity thing;
    vector position;   // where a player would touch it
    int node;
    float is_fixture;  // it is part of the map, and comes back when taken
    float is_found;    // a bot has been there
    float want;        // for the bot that is planning
} goal_t;

typedef struct {
    float due;      // when it should next be there
    float visited;
} memory_t;

const float RESPAWN_GUESS = 20;
const float CURIOSITY_TIME = 240;
const float ENTITIES_PER_FRAME = 8;

nosave goal_t goals[MAX_GOALS];
nosave memory_t memories[MAX_BOTS * MAX_GOALS];
nosave int goal_count;
nosave entity last_reviewed;

.int bot_listing;  // on an item: its goal

int memory_of(int goal)
{
    return self.bot_seat * MAX_GOALS + goal;
}

void clear_memory(int seat, int goal)
{
    memories[seat * MAX_GOALS + goal].due = goals[goal].is_fixture ? 0 : FOREVER;
    memories[seat * MAX_GOALS + goal].visited = time - CURIOSITY_TIME / 4;
}

int goal_of(entity e)
{
    return (goals[e.bot_listing].thing == e) ? e.bot_listing : NO_GOAL;
}

float is_item(entity e)
{
    return (e.flags & FL_ITEM) && e.solid == SOLID_TRIGGER && !e.bot_is_flag;
}

float is_there(int goal)
{
    entity thing = goals[goal].thing;
    return thing.bot_listing == goal && is_item(thing);
}

float belongs_to_map(entity e)
{
    if (e.classname == "item_backpack")
        return FALSE;
    return substring(e.classname, 0, 5) == "item_" || substring(e.classname, 0, 7) == "weapon_"
        || e.classname == "info_tfgoal";
}

// Takes over the entry of something that has gone for good, if there is one.
int list_goal(entity thing)
{
    int g = FIRST_THING;
    while (g < goal_count) {
        if (!goals[g].is_fixture && !is_there(g))
            break;
        g++;
    }
    if (g == MAX_GOALS)
        return NO_GOAL;
    if (g == goal_count)
        goal_count++;

    thing.bot_listing = g;
    goals[g].thing = thing;
    goals[g].node = goals[g].is_found = 0;
    goals[g].is_fixture = belongs_to_map(thing);
    for (int seat = 0; seat < MAX_BOTS; seat++)
        clear_memory(seat, g);
    return g;
}

// Things fall and are carried off, and the graph grows, so each goal's node is kept under review.
void review(entity e)
{
    if (!is_item(e))
        return;
    int g = goal_of(e);
    if (!g)
        g = list_goal(e);
    if (!g)
        return;

    vector position = touching_point(e);
    if (!goals[g].node || position != goals[g].position || !is_map_explored()) {
        goals[g].position = position;
        goals[g].node = node_near(position);
    }
}

void review_a_few_entities()
{
    for (float i = 0; i < ENTITIES_PER_FRAME; i++) {
        last_reviewed = nextent(last_reviewed);
        review(last_reviewed);
    }
}

void clear_goals()
{
    for (int g = 0; g < MAX_GOALS; g++)
        goals[g].thing = world;
    goal_count = FIRST_THING;
}

// Need comes first, but any place that self has not been to for long is worth a look, most of all
// one where no bot has been. The better a bot, the less it lets that distract it.
float want_goal(int goal)
{
    int m = memory_of(goal);
    if (memories[m].due > time || !goals[goal].node || nodes[goals[goal].node].is_pit)
        return 0;
    entity thing = goals[goal].thing;
    if (!goals[goal].is_fixture || self.bot_urgency)
        return want_item(thing);
    float neglect = min(1, (time - memories[m].visited) / CURIOSITY_TIME);
    return want_item(thing) + by_skill(600, 70) * neglect * neglect * (goals[goal].is_found ? 0.1 : 1);
}

// Self is at the goal, and has taken whatever it could.
void note_visited(int goal)
{
    memories[memory_of(goal)].due = goals[goal].is_fixture ? time + RESPAWN_GUESS : FOREVER;
    memories[memory_of(goal)].visited = time;
    goals[goal].is_found = TRUE;
}

// Whether a look at the goal would tell self something new. A thing that it has just been to, and
// left lying, is not news.
float is_misremembered(int goal)
{
    int m = memory_of(goal);
    if (time < memories[m].visited + RESPAWN_GUESS)
        return FALSE;
    return is_there(goal) != (memories[m].due <= time);
}

void note_seen(int goal)
{
    float absence = goals[goal].is_fixture ? RESPAWN_GUESS / 2 : FOREVER;
    memories[memory_of(goal)].due = is_there(goal) ? 0 : time + absence;
}
