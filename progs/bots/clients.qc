// Who is on the server.

#define MAX_BOTS 32

.float bot_is_ours;  // other addons may have bots too
.int bot_seat;       // a bot's row in the tables that have one for each

// Clients are the first entities after the world. Returns the world after the last of them.
entity next_client(entity e)
{
    do
        e = nextent(e);
    while (clienttype(e) == CLIENTTYPE_DISCONNECTED);
    return (clienttype(e) == CLIENTTYPE_NOTACLIENT) ? world : e;
}

#define FOR_EACH_CLIENT(e) for (entity e = next_client(world); e; e = next_client(e))

float is_our_bot(entity e)
{
    return e.bot_is_ours && clienttype(e) == CLIENTTYPE_BOT;
}

float is_spectator(entity client)
{
    return infokey(client, "*spectator") != "";
}

// Whether this is a person who plays.
float is_person(entity e)
{
    return (clienttype(e) == CLIENTTYPE_REAL) ? !is_spectator(e) : FALSE;
}

typedef struct {
    float ours;
    float people;
    float spectators;
    float players;  // everyone who takes a slot, with other addons' bots
} census_t;

nosave census_t census;

void take_census()
{
    census.ours = census.people = census.spectators = census.players = 0;
    FOR_EACH_CLIENT(e) {
        float is_real = (clienttype(e) == CLIENTTYPE_REAL);
        if (is_real ? is_spectator(e) : FALSE) {
            census.spectators++;
            continue;
        }
        census.players++;
        census.people += is_real;
        census.ours += is_our_bot(e);
    }
}

// Types a line at a client's console.
void type_line(entity client, string line)
{
    stuffcmd(client, strcat(line, "\n"));
}
