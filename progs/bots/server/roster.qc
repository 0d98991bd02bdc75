// Who is playing: bots join and leave so as to match the owner's settings.

enum : int { FREE, TAKEN, BARRED };  // a seat is barred once its bot has been kicked

nosave entity seats[MAX_BOTS];
nosave int seat_states[MAX_BOTS];
nosave float kicked_count;
nosave vector last_settings;
nosave float open_slots;    // the server's size, before any lock
nosave float is_sitting_out;

float is_seated(int seat)
{
    return is_our_bot(seats[seat]) && seats[seat].bot_seat == seat;
}

float team_size(float colour, string name)
{
    float members = 0;
    FOR_EACH_CLIENT(e)
        if (e != self && (e.team == colour + 1 || infokey(e, "team") == name))
            members++;
    return members;
}

void dress(float shirt, float trousers)
{
    forceinfokey(self, "topcolor", ftos(shirt));
    forceinfokey(self, "bottomcolor", ftos(trousers));
}

void join_smaller_team()
{
    float is_red = (team_size(RED, "red") <= team_size(BLUE, "blue"));
    float colour = is_red ? RED : BLUE;
    forceinfokey(self, "team", is_red ? "red" : "blue");
    dress(colour, colour);
    self.team = colour + 1;
}

// Makes self ready to play on a map that it knows nothing of.
void take_seat(int seat)
{
    seats[seat] = self;
    seat_states[seat] = TAKEN;
    self.bot_seat = seat;
    for (int g = 0; g < MAX_GOALS; g++)
        clear_memory(seat, g);
    start_afresh();
    self.bot_think_at = time + random() * THINK_INTERVAL;  // so that they do not all think at once
}

void add_bot()
{
    int seat = 0;
    while (seat_states[seat] != FREE)
        if (++seat == MAX_BOTS)
            return;
    self = spawnclient(name_for(seat));
    if (!self)
        return;  // the server cannot take one just now

    self.bot_is_ours = TRUE;
    self.bot_talent = bound(0, cvar("bot_skill") / TOP_SKILL, 1);
    self.bot_join_at = time + JOIN_DELAY;
    if (teamplay && !is_fortress)
        join_smaller_team();
    else
        dress(seat * 5 % 14, seat % 14);
    take_seat(seat);
    roster_changed_at = time;
}

// The newest bot goes, from the largest team.
void remove_bot()
{
    entity leaver = world;
    float most = 0;
    for (int seat = 0; seat < MAX_BOTS; seat++) {
        if (seat_states[seat] != TAKEN)
            continue;
        self = seats[seat];
        float mates = 0;
        FOR_EACH_CLIENT(e)
            mates += (e != self && is_teammate(e));
        if (mates >= most) {
            leaver = self;
            most = mates;
        }
    }
    seat_states[leaver.bot_seat] = FREE;
    dropclient(leaver);
}

// A kicked bot is not replaced, unless the owner then asks for another number.
void notice_kicks()
{
    for (int seat = 0; seat < MAX_BOTS; seat++) {
        if (seat_states[seat] != TAKEN)
            continue;
        if (!is_seated(seat)) {
            seat_states[seat] = BARRED;
            kicked_count++;
        }
    }
    vector settings = [cvar("bots"), cvar("bot_fill"), 0];
    if (settings != last_settings)
        kicked_count = 0;
    last_settings = settings;
}

// Match mods lock the server at the start, by lowering maxclients to the number of players.
float is_match_locked()
{
    return has_ready_alias && maxclients() < open_slots && maxclients() == census.players;
}

// A full server turns people away before any addon hears of them, so one slot is left free. A lock
// is for people to choose: it is kept if any are playing, and undone if not.
float room_for_bots()
{
    if (!is_match_locked())
        open_slots = maxclients();
    else if (!census.people)
        cvar_set("maxclients", ftos(open_slots));
    return open_slots - (census.players - census.ours) - 1;
}

// How many bots there would be with room for them all.
float bots_wanted()
{
    if (is_sitting_out || census.people + census.spectators < cvar("bot_min_people"))
        return 0;
    return max(0, min(bots_agreed(), MAX_BOTS) - kicked_count);
}

void keep_roster()
{
    notice_kicks();
    float wanted = max(0, min(bots_wanted(), room_for_bots()));
    if (census.ours < wanted)
        add_bot();
    else if (census.ours > wanted)
        remove_bot();
}
