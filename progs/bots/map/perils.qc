// Where the map itself kills a player or traps one. What one bot learns of that, all know.

const float PERIL_COST = 250;    // added to a place, for each bot that was lost from near it
const float PERIL_RADIUS = 72;

#define MAX_NEIGHBOURS 64

nosave int neighbours[MAX_NEIGHBOURS];

// Lists the nodes around a point, and returns how many there are.
int list_neighbours(vector position)
{
    int count = 0;
    for (float x = -CELL; x <= CELL; x += CELL)
        for (float y = -CELL; y <= CELL; y += CELL)
            for (int n = buckets[bucket_of(position + [x, y, 0])]; n; n = nodes[n].next_in_bucket)
                if (count < MAX_NEIGHBOURS && vlen(nodes[n].position - position) < PERIL_RADIUS)
                    neighbours[count++] = n;
    return count;
}

// Routes avoid the ground around `position`, and bots cut no corners there.
void mark_peril(vector position)
{
    for (int i = list_neighbours(position) - 1; i >= 0; i--) {
        nodes[neighbours[i]].peril += PERIL_COST;
        nodes[neighbours[i]].is_open = FALSE;
    }
}

// A link that fails usually has others beside it that would fail alike, as along a steep bank.
void distrust(int from, int link, float cost)
{
    links[link].cost += cost + min(links[link].cost, 5000);
    vector end = nodes[links[link].to].position, way = end - nodes[from].position;
    if (links[link].move == WALK && way_z <= STEP_HEIGHT / 2 && !links[link].gate)
        return;
    for (int i = list_neighbours(nodes[from].position) - 1; i >= 0; i--) {
        int n = neighbours[i];
        for (int l = nodes[n].first_link; l < nodes[n].end_link; l++) {
            vector other_end = nodes[links[l].to].position, other_way = other_end - nodes[n].position;
            if (links[l].move == links[link].move && fabs(other_end_z - end_z) < STEP_HEIGHT / 2)
                if (normalize(other_way) * normalize(way) > 0.6 && (other_way_z > 0) == (way_z > 0))
                    links[l].cost += cost;
        }
    }
}

// Pits are found before anyone falls in: a pit is a place from which little of the map can be reached.

const float PIT_COST = 20000;
const float PIT_STEPS_PER_FRAME = 300;

nosave int sounded_count;  // nodes below this are known to be pits or not
nosave int sounded_at[MAX_NODES];  // the node from which each was last reached
nosave int to_sound[MAX_NODES];

int pit_size()
{
    return node_count / 20i;
}

// Spreads out from a node until it is clear what it is, and returns how many nodes that took.
int sound_out(int start)
{
    int count = 0;
    to_sound[count++] = sounded_at[start] = start;
    for (int i = 0; i < count; i++) {
        int node = to_sound[i];
        if (count > pit_size() || (node < start && !nodes[node].is_pit))
            return i + 1;
        for (int l = nodes[node].first_link; l < nodes[node].end_link; l++) {
            if (sounded_at[links[l].to] == start)
                continue;
            sounded_at[links[l].to] = start;
            to_sound[count++] = links[l].to;
        }
    }
    for (int j = 0; j < count; j++)
        nodes[to_sound[j]].is_pit = TRUE;
    return count;
}

void look_for_pits()
{
    if (!is_map_explored())
        return;
    for (float steps = 0; sounded_count < node_count && steps < PIT_STEPS_PER_FRAME; sounded_count++)
        steps += nodes[sounded_count].is_pit ? 1 : sound_out(sounded_count);
}

void forget_pits()
{
    sounded_count = 1;
    for (int n = 0; n < MAX_NODES; n++)
        sounded_at[n] = 0;
}
