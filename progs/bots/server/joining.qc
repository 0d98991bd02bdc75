// Gets a bot from the server's door into the game: a team, a class, and ready to start.

const float JOIN_DELAY = 2;  // for the mod to send its aliases
const float JOIN_INTERVAL = 0.5;

.float bot_join_at;
.float bot_has_joined;  // it has typed what it has to type only once

nosave float roster_changed_at;
nosave float next_turn_at;  // the bots choose one at a time, so that each sees the others' teams

// Team Fortress

const float FIRST_TEAM_IMPULSE = 140, CLASS_IMPULSES = 100, CLASS_COUNT = 9;
const float SCOUT = 1, SOLDIER = 3, DEMOMAN = 4, MEDIC = 5, HEAVY = 6, PYRO = 7;

// These need no more than running and shooting.
float line_up[] = {SOLDIER, MEDIC, SOLDIER, SCOUT, HEAVY, DEMOMAN, SOLDIER, PYRO};

.float bot_refusals;  // a map may limit a team's size, or ban a class

float fortress_team_size(float number)
{
    float members = 0;
    FOR_EACH_CLIENT(e)
        members += (e != self && e.team_no == number);
    return members;
}

float smallest_fortress_team()
{
    float teams = externvalue(MOD, "number_of_teams"), smallest = 1;
    teams = bound(2, teams, 4);
    for (float number = 2; number <= teams; number++)
        if (fortress_team_size(number) < fortress_team_size(smallest))
            smallest = number;
    return (smallest - 1 + self.bot_refusals) % teams + 1;
}

void join_fortress()
{
    if (teamplay && !self.team_no) {
        self.impulse = FIRST_TEAM_IMPULSE - 1 + smallest_fortress_team();
        self.bot_refusals++;
        next_turn_at = time + 0.1;
    } else if (!self.playerclass) {
        float choice = line_up[rank_in_team() % line_up.length];
        self.impulse = CLASS_IMPULSES + (self.bot_has_joined ? ceil(random() * CLASS_COUNT) : choice);
        self.bot_has_joined = TRUE;
    }
}

// Clan Arena, which keeps a record for each player in .goalentity

.float fly_sound;  // in that record: the player is on a team, and so is ready

const float BETWEEN_SERIES = 1;

// The bots choose after the people, to even the teams. A series takes no latecomers, so one that
// the bots have to themselves is called off when a person comes.
void join_arena()
{
    float people_ready = 0, blue_lead = 0;
    FOR_EACH_CLIENT(e) {
        if (e.bot_is_ours && e.impulse > LAST_WEAPON_IMPULSE)
            return;  // another bot's choice has yet to be taken
        if (!e.goalentity.fly_sound)
            continue;
        people_ready += is_person(e);
        float colour = e.goalentity.team & 15;
        blue_lead += (colour == BLUE) - (colour == RED);
    }
    float stage = externvalue(MOD, "AA_Comp_State");
    entity bot = self;
    if (stage > BETWEEN_SERIES) {
        if (census.people && !people_ready)
            externcall(MOD, "AA_Reset_Command");
    } else if (!self.goalentity.fly_sound && people_ready == census.people) {
        // With menus off, `ready` goes by the team's name. With them on, `1` is blue and `2` red.
        type_line(self, (blue_lead > 0) ? "team red; ready; wait; 2" : "team blue; ready; wait; 1");
        next_turn_at = time + 0.1;
    }
    self = bot;
}

// In some mods a second `ready` takes the first back, so it is repeated only if the mod asks.
void ready_up()
{
    if (!has_ready_alias || self.health <= 0 || (self.bot_has_joined && self.classname != "notready"))
        return;
    type_line(self, "ready");
    self.bot_has_joined = TRUE;
}

void type_what_is_due()
{
    // An impulse that the mod has yet to take would be lost under the next.
    if (self.impulse > LAST_WEAPON_IMPULSE)
        return;
    if (self.bot_answer != "") {
        type_line(self, self.bot_answer);
        self.bot_answer = "";
        return;
    }
    if (time < self.bot_join_at || time < next_turn_at)
        return;
    self.bot_join_at = time + JOIN_INTERVAL;
    string commands = cvar_string("bot_join");
    if (commands != "") {
        if (!self.bot_has_joined)
            type_line(self, commands);
        self.bot_has_joined = TRUE;
    } else if (is_fortress) {
        join_fortress();
    } else if (time > roster_changed_at + JOIN_DELAY) {
        if (is_clan_arena)
            join_arena();
        else
            ready_up();
    }
}
