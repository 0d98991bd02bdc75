// The nodes that a search has reached but not yet left, cheapest first: a binary heap.

#define MAX_FRONTIER 4096

typedef struct {
    float cost;
    int node;
} lead_t;

nosave lead_t frontier[MAX_FRONTIER + 1];  // entry 1 is the cheapest
nosave int frontier_size;

void push_frontier(int node, float cost)
{
    if (frontier_size == MAX_FRONTIER)
        return;
    int hole = ++frontier_size;
    while (hole > 1) {
        int parent = hole >> 1;
        if (frontier[parent].cost <= cost)
            break;
        frontier[hole] = frontier[parent];
        hole = parent;
    }
    frontier[hole].cost = cost;
    frontier[hole].node = node;
}

void pop_frontier()
{
    lead_t last = frontier[frontier_size--];
    int hole = 1;
    for (int child = 2; child <= frontier_size; child = hole * 2) {
        if (child < frontier_size)
            if (frontier[child + 1].cost < frontier[child].cost)
                child++;
        if (last.cost <= frontier[child].cost)
            break;
        frontier[hole] = frontier[child];
        hole = child;
    }
    frontier[hole] = last;
}
