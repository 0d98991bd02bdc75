// Lets the players vote bots in and out, where the cvar `bot_vote` allows it. What they have voted
// for is kept in the cvar `bots_voted`, so that it holds across maps.

const float PETITION_TIME = 60;
const float DESERTED_TIME = 60;  // longer than people take to come back after a change of map

.float bot_petition;  // on a person: 1 for another bot, or -1 for one fewer
.float bot_petition_until;
.float bot_knows_petitions;

nosave float last_peopled_at;

// How many bots the owner's settings ask for.
float bots_set()
{
    return max(0, floor(cvar("bots")), floor(cvar("bot_fill")) - census.people);
}

float bots_agreed()
{
    float limit = floor(cvar("bot_vote"));
    if (limit < 1)
        return bots_set();
    return bound(0, bots_set() + floor(cvar("bots_voted")), max(limit, bots_set()));
}

void count_petition(float change)
{
    float backers = 0, needed = floor(census.people / 2) + 1;
    FOR_EACH_CLIENT(e)
        backers += (e.bot_petition == change && time < e.bot_petition_until);
    string command = (change > 0) ? "addbot" : "removebot";
    bprint(sprintf("%s votes for %s: %d of the %d needed\n", self.netname, command, backers, needed));
    if (backers < needed)
        return;
    cvar_set("bots_voted", ftos(bots_agreed() + change - bots_set()));
    FOR_EACH_CLIENT(voter)
        voter.bot_petition = 0;
}

// Returns whether a command from the client `self` was a vote about bots.
float take_petition(string word)
{
    float change = (word == "addbot") - (word == "removebot");
    if (!change || cvar("bot_vote") < 1 || !is_person(self))
        return FALSE;
    take_census();
    if (change > 0 && bots_agreed() >= min(cvar("bot_vote"), maxclients() - census.people - 1)) {
        sprint(self, "This server takes no more bots\n");
    } else if (change < 0 && !bots_agreed()) {
        sprint(self, "There are no bots\n");
    } else if (self.bot_petition != change || time >= self.bot_petition_until) {
        self.bot_petition = change;
        self.bot_petition_until = time + PETITION_TIME;
        count_petition(change);
    }
    return TRUE;
}

void offer_petitions()
{
    if (cvar("bot_vote") < 1)
        return;
    if (census.people)
        last_peopled_at = time;
    else if (time > last_peopled_at + DESERTED_TIME && cvar("bots_voted"))
        cvar_set("bots_voted", "0");

    FOR_EACH_CLIENT(e) {
        if (e.bot_knows_petitions || clienttype(e) != CLIENTTYPE_REAL)
            continue;
        e.bot_knows_petitions = TRUE;
        type_line(e, "alias addbot cmd addbot; alias removebot cmd removebot");
        sprint(e, "Type addbot or removebot to vote on the bots\n");
    }
}
