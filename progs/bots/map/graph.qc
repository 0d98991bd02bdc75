// The route graph: places where a player can be, and the moves between them.
//
// It lives in arrays, because a map may have as few as 512 entities to spare. Nodes lie about one
// to a square cell on each storey, and are found through a hash of their cell.

const float CELL = 48;

#define MAX_NODES 16384
#define MAX_LINKS 131072
#define HASH_SIDE 64

enum : int { WALK, DROP, JUMP, RIDE, LAUNCH, TELEPORT, BOARD, FERRY, ALIGHT };

typedef struct {
    vector position;  // of a player's origin
    int feature;      // the lift, train, teleporter or pad that a player here is on
    float is_open;    // there is level going on every side, so corners may be cut
    float peril;      // what it costs to come here, as bots have been lost nearby
    float is_pit;
    int first_link, end_link;
    int next_in_bucket;
} node_t;

typedef struct {
    int to;
    int move;
    float yaw;   // which way to run before a drop or a jump
    float cost;  // about the distance that could be run in the time; failures raise it
    int gate;    // the door in the way
} link_t;

nosave node_t nodes[MAX_NODES];
nosave link_t links[MAX_LINKS];
nosave int buckets[HASH_SIDE * HASH_SIDE];
nosave int node_count, link_count;

void clear_graph()
{
    node_count = link_count = 1;
    for (int i = 0; i < HASH_SIDE * HASH_SIDE; i++)
        buckets[i] = 0;
}

int bucket_of(vector position)
{
    int column = (int)floor(position_x / CELL), row = (int)floor(position_y / CELL);
    return (row & (HASH_SIDE - 1)) * HASH_SIDE + (column & (HASH_SIDE - 1));
}

vector cell_centre(vector position)
{
    return [(floor(position_x / CELL) + 0.5) * CELL, (floor(position_y / CELL) + 0.5) * CELL,
            position_z];
}

// Returns 0 when the graph is full.
int add_node(vector position, int feature)
{
    if (node_count == MAX_NODES)
        return 0;
    int n = node_count++, bucket = bucket_of(position);
    nodes[n].position = position;
    nodes[n].feature = feature;
    nodes[n].is_open = nodes[n].is_pit = nodes[n].peril = 0;
    nodes[n].first_link = nodes[n].end_link = 0;
    nodes[n].next_in_bucket = buckets[bucket];
    buckets[bucket] = n;
    return n;
}

// A node's links must all be added before the next node's. The first to each place is kept.
void add_link(int from, int to, int move, float yaw, float cost, int gate)
{
    if (!to || to == from || link_count == MAX_LINKS)
        return;
    if (!nodes[from].first_link)
        nodes[from].first_link = link_count;
    for (int known = nodes[from].first_link; known < link_count; known++)
        if (links[known].to == to)
            return;

    int l = link_count++;
    links[l].to = to;
    links[l].move = move;
    links[l].yaw = yaw;
    links[l].cost = cost;
    links[l].gate = gate;
    nodes[from].end_link = link_count;
}

// Whether a player at this node is on a feature of the given kind.
float is_on(int node, int kind)
{
    return nodes[node].feature && features[nodes[node].feature].kind == kind;
}

float is_lift_top(int node)
{
    return is_on(node, LIFT) && !touches(nodes[node].position, nodes[node].feature);
}

// Whether a player who gets to this node is whisked away.
float is_trigger(int node)
{
    return is_on(node, TELEPORTER) || is_on(node, PAD);
}

// The nearest node in plain view of `position`, or 0 if none is within a cell or so.
int node_near(vector position)
{
    int nearest = 0;
    float shortest = CELL * 2.5;
    for (float x = -CELL; x <= CELL; x += CELL) {
        for (float y = -CELL; y <= CELL; y += CELL) {
            for (int n = buckets[bucket_of(position + [x, y, 0])]; n; n = nodes[n].next_in_bucket) {
                vector offset = nodes[n].position - position;
                float distance = vlen(offset) + fabs(offset_z);  // height is the harder to cover
                if (distance >= shortest)
                    continue;
                if (is_trigger(n) || is_on(n, TRAIN))
                    continue;
                if (is_clear(position, nodes[n].position)) {
                    nearest = n;
                    shortest = distance;
                }
            }
        }
    }
    return nearest;
}
