// The bots act at the start of a frame, after the mod has had its say.

// Mods take a moment to put their doors and items in place, and expect no player before then.
const float SETTLING_TIME = 0.3;

var void() mod_StartFrame;

nosave float loaded_at, has_settled, has_surveyed;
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
    forget_pits();
    survey_flags();
    clear_goals();
    planning_for = world;
    FOR_EACH_CLIENT(e) {
        self = e;
        if (is_our_bot(self))
            take_seat(self.bot_seat);
    }
    has_surveyed = TRUE;
}

void run_bots()
{
    if (!has_surveyed)
        survey_map();
    gravity_now = max(1, cvar("sv_gravity"));
    explore_a_little();
    look_for_pits();
    review_a_few_entities();
    plan_a_little();
    FOR_EACH_CLIENT(e) {
        self = e;
        if (!is_our_bot(self))
            continue;
        play();
        type_what_is_due();
    }
    follow_the_people();
}

void bots_StartFrame()
{
    mod_StartFrame();
    if (time <= loaded_at + SETTLING_TIME)
        return;
    entity caller = self;
    if (!has_settled) {
        recognise_game();
        is_sitting_out = is_voting_map();
        has_settled = TRUE;
    }
    take_census();
    if (census.ours || bots_wanted())
        run_bots();
    keep_roster();
    offer_petitions();
    self = caller;
}

void init()
{
    registercvar("bots", "0");
    registercvar("bot_skill", "2");
    registercvar("bot_fill", "0");
    registercvar("bot_min_people", "0");
    registercvar("bot_join", "");
    registercvar("bot_names", "");
    registercvar("bot_names_file", "");
    registercvar("bot_vote", "0");
    registercvar("bots_voted", "0");
    mod_StartFrame = hookfunction("StartFrame", bots_StartFrame);
    hook_conversation();
}

void initents()
{
    bystander = nextent(world);
    loaded_at = time;
    has_settled = has_surveyed = FALSE;
}
