// Who is playing: bots join and leave so as to match the cvar `bots`.

const float RED = 4, BLUE = 13;  // player colours

string names[MAX_BOTS] = {
    "Anvil", "Bramble", "Cinder", "Dynamo", "Ember", "Flint", "Gasket", "Harrow",
    "Ingot", "Jackdaw", "Kiln", "Lantern", "Mallet", "Nettle", "Onyx", "Piston",
    "Quarry", "Rivet", "Sprocket", "Tinder", "Umber", "Vesper", "Winch", "Xenon",
    "Yarrow", "Zinc", "Auger", "Bellows", "Cobalt", "Dowel", "Emery", "Furnace",
};

nosave entity seats[MAX_BOTS];

float is_our_bot(entity e)
{
    return e.bot_is_ours && clienttype(e) == CLIENTTYPE_BOT;
}

float is_seated(int seat)
{
    return is_our_bot(seats[seat]) && seats[seat].bot_seat == seat;
}

// Clients are the first entities after the world. Returns the world after the last of them.
entity next_client(entity e)
{
    do
        e = nextent(e);
    while (clienttype(e) == CLIENTTYPE_DISCONNECTED);
    return (clienttype(e) == CLIENTTYPE_NOTACLIENT) ? world : e;
}

float team_size(float colour, string name)
{
    float members = 0;
    for (entity e = next_client(world); e; e = next_client(e))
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
    self.bot_seat = seat;
    for (int g = 0; g < MAX_GOALS; g++)
        clear_memory(seat, g);
    start_afresh();
    self.bot_think_at = time + random() * THINK_INTERVAL;  // so that they do not all think at once
}

void add_bot()
{
    int seat = 0;
    while (is_seated(seat))
        seat++;
    self = spawnclient(names[seat]);
    if (!self)
        return;  // the server cannot take one just now

    self.bot_is_ours = TRUE;
    self.bot_talent = bound(0, cvar("bot_skill") / TOP_SKILL, 1);
    if (teamplay)
        join_smaller_team();
    else
        dress(seat * 5 % 14, seat % 14);
    take_seat(seat);
}

// A full server turns people away before any addon hears of them, so one slot is always left free.
void keep_roster()
{
    float ours = 0, others = 0;
    entity newest = world;
    for (entity e = next_client(world); e; e = next_client(e)) {
        if (!is_our_bot(e)) {
            others++;
            continue;
        }
        ours++;
        if (e.bot_seat >= newest.bot_seat)
            newest = e;
    }

    float wanted = bound(0, floor(min(cvar("bots"), maxclients() - others - 1)), MAX_BOTS);
    if (ours < wanted)
        add_bot();
    else if (ours > wanted)
        dropclient(newest);
}
