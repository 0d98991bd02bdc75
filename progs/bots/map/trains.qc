// Trains as ferries: each corner of a train's path is a stop, where a player might get on or off.

#define MAX_STOPS 128

const float DOCKED = 24;       // a train this near a stop is at it
const float BOARDING_DROP = 48;
const float SMALLEST_DECK = 32;

typedef struct {
    int train;      // a feature
    entity corner;
    vector deck;    // a player's origin, in the middle of the train when it is here
    int next;
    int node;
} stop_t;

nosave stop_t stops[MAX_STOPS];
nosave int stop_count;

// A player's origin in the middle of a train whose own origin is given.
vector deck_at(entity train, vector position)
{
    vector middle = (train.mins + train.maxs) * 0.5;
    return position + [middle_x, middle_y, train.maxs_z - VEC_HULL_MIN_z + 0.1];
}

int stop_at(int train, entity corner)
{
    for (int s = 1; s < stop_count; s++)
        if (stops[s].train == train && stops[s].corner == corner)
            return s;
    return 0;
}

// A train that goes round for ever is of use. One whose path ends has no stops.
void add_stops(int f)
{
    entity train = features[f].thing;
    if (min(train.size_x, train.size_y) < SMALLEST_DECK)
        return;
    int first = stop_count;
    entity corner = find(world, targetname, train.target);
    while (corner && corner.target != "" && stop_count < MAX_STOPS) {
        int s = stop_count++;
        stops[s].train = f;
        stops[s].corner = corner;
        stops[s].deck = deck_at(train, corner.origin - train.mins);
        stops[s].node = 0;
        corner = find(world, targetname, corner.target);
        stops[s].next = stop_at(f, corner);
        if (stops[s].next)
            return;
        stops[s].next = stop_count;
    }
    stop_count = first;
}

void survey_trains()
{
    stop_count = 1;
    for (int f = 1; f < feature_count; f++)
        if (features[f].kind == TRAIN)
            add_stops(f);
}

// Whether a player who steps off a ledge at `position` would come down on the train at a stop.
float is_over_stop(vector position, int stop)
{
    vector half = flat(features[stops[stop].train].thing.size) * 0.5 + [STRIDE, STRIDE, 0];
    vector deck = stops[stop].deck;
    return is_inside(position, deck - half - UP * 2 * STEP_HEIGHT, deck + half + UP * BOARDING_DROP);
}

// Returns 0 if there is no room to stand there.
int node_of_stop(int stop)
{
    if (!stops[stop].node && sweep(stops[stop].deck, stops[stop].deck))
        stops[stop].node = add_node(stops[stop].deck, stops[stop].train);
    return stops[stop].node;
}

int stop_of_node(int node)
{
    for (int s = 1; s < stop_count; s++)
        if (stops[s].node == node)
            return s;
    return 0;
}

// Where the middle of the deck is just now, for the train that a node belongs to.
vector deck_now(int node)
{
    entity train = features[nodes[node].feature].thing;
    return deck_at(train, train.origin);
}

float is_docked(int node)
{
    return vlen(deck_now(node) - nodes[node].position) < DOCKED;
}
