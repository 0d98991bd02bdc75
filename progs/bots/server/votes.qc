// Lets a mod's votes go as they would among the people alone.
//
// While the mod handles a person's vote, `find` passes over the bots, so most mods never count
// them. For a mod that keeps its own list of players, the bots all join the people's majority.

const float VOTE_TIME = 45;

var entity(entity after, .string field, string text) server_find;

nosave float is_vote_in_hand;     // the mod is handling a person's vote
nosave float were_bots_passed;    // `find` has passed over one in this poll
nosave string motion;             // the command that opened the poll
nosave string answer_prefix;      // what people type before `yes` and `no`
nosave float poll, poll_ends_at;  // polls are numbered

.float bot_poll;  // on a person: the last poll that they took part in
.float bot_is_in_favour;
.string bot_answer;  // on a bot: the vote that it has yet to type

entity find_without_bots(entity after, .string field, string text)
{
    entity found = server_find(after, field, text);
    if (is_vote_in_hand) {
        for (; is_our_bot(found); found = server_find(found, field, text))
            were_bots_passed = TRUE;
    }
    return found;
}

void open_poll(string word)
{
    poll++;
    poll_ends_at = time + VOTE_TIME;
    motion = word;
    were_bots_passed = FALSE;
}

// Self is a person who has typed a voting word. Whoever proposes something is in favour of it.
void note_vote(string word)
{
    float is_answer = (word == "yes" || word == "no");
    if (time > poll_ends_at || (!is_answer && word != motion))
        open_poll(word);
    self.bot_poll = poll;
    self.bot_is_in_favour = !(word == "no");
    is_vote_in_hand = TRUE;
}

void watch_impulse()
{
    is_vote_in_hand = FALSE;
    if (self.impulse <= LAST_WEAPON_IMPULSE || self.impulse > LAST_IMPULSE)
        return;
    if (voting_impulses[self.impulse] != "" && is_person(self))
        note_vote(voting_impulses[self.impulse]);
}

// `word` is the command's first, and `rest` what follows it.
void watch_command(string word, string rest)
{
    is_vote_in_hand = FALSE;
    word = strtolower(word);
    rest = strtolower(rest);
    if (!is_voting_word(word) || !is_person(self))
        return;
    if (word == "vote" && (rest == "yes" || rest == "no")) {
        answer_prefix = "cmd vote ";
        word = rest;
    } else if (word == "yes" || word == "no" || answer_prefix == "") {
        answer_prefix = "cmd ";
    }
    note_vote(word);
}

// In a mod with no `yes`, people agree by giving the same command. Bots do not stand for election.
string assent()
{
    if (has_yes_alias || answer_prefix != "")
        return has_yes_alias ? "yes" : strcat(answer_prefix, "yes");
    return (motion == "elect" || motion == "admin") ? "" : motion;
}

void close_poll(string answer)
{
    poll_ends_at = 0;
    FOR_EACH_CLIENT(e)
        if (is_our_bot(e))
            e.bot_answer = answer;
}

void follow_the_people()
{
    is_vote_in_hand = FALSE;
    if (time > poll_ends_at)
        return;
    float ayes = 0, noes = 0;
    FOR_EACH_CLIENT(e) {
        if (e.bot_poll != poll)
            continue;
        if (e.impulse > LAST_WEAPON_IMPULSE)
            return;  // the mod has yet to take it
        ayes += e.bot_is_in_favour;
        noes += !e.bot_is_in_favour;
    }

    // A mod that counted without the bots may want more than half, so they only join everyone.
    float needed = were_bots_passed ? census.people : floor(census.people / 2) + 1;
    if (ayes >= max(1, needed))
        close_poll(assent());
    else if (noes >= max(1, needed))
        close_poll(has_yes_alias ? "no" : strcat(answer_prefix, "no"));
}

// Some mods vote for the next map in a map of its own, where every player counts.
float is_voting_map()
{
    return find(world, classname, "map_candidate") || find(world, classname, "trigger_voteexit");
}
