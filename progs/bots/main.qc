// The addon's one hook. Everything happens at the start of a frame, after the mod has had its say.

// Mods take a moment to put their doors and items in place, and expect no player before then.
const float SETTLING_TIME = 0.3;

var void() mod_StartFrame;

nosave float loaded_at, has_surveyed;
nosave int planning_seat;

// Starts a search for the next bot that wants one, and returns FALSE if none does.
float find_planner()
{
    for (int i = 0; i < MAX_BOTS; i++) {
        planning_seat = (planning_seat + 1) % MAX_BOTS;
        if (!seats[planning_seat])
            continue;
        self = seats[planning_seat];
        if (time >= self.bot_plan_at)
            if (is_our_bot(self) && can_change_route())
                begin_search();
        if (planning_for)
            return TRUE;
    }
    return FALSE;
}

void plan_a_little()
{
    for (float visited = 0; visited < NODES_PER_FRAME; visited += NODES_PER_ROUND) {
        if (!planning_for)
            if (!find_planner())
                return;
        self = planning_for;
        continue_search();
    }
}

// Bots that are already here, as after a reload, must forget the graph that they knew.
void survey_map()
{
    begin_exploring();
    clear_goals();
    planning_for = world;
    for (self = next_client(world); self; self = next_client(self))
        if (is_our_bot(self))
            take_seat(self.bot_seat);
    has_surveyed = TRUE;
}

void run_bots()
{
    if (!has_surveyed)
        survey_map();
    gravity_now = max(1, cvar("sv_gravity"));
    explore_a_little();
    review_a_few_entities();
    plan_a_little();
    for (entity e = next_client(world); e; e = next_client(e)) {
        self = e;
        if (is_our_bot(self))
            play();
    }
}

void bots_StartFrame()
{
    mod_StartFrame();
    if (time <= loaded_at + SETTLING_TIME)
        return;
    entity caller = self;
    if (cvar("bots") >= 1)
        run_bots();
    keep_roster();
    self = caller;
}

void init()
{
    registercvar("bots", "0");
    registercvar("bot_skill", "2");
    mod_StartFrame = hookfunction("StartFrame", bots_StartFrame);
}

void initents()
{
    bystander = nextent(world);
    loaded_at = time;
    has_surveyed = FALSE;
}
