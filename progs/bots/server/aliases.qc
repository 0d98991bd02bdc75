// Mods teach a client their commands as aliases. Overhearing those tells the bots which commands
// there are, and what a person means by an impulse.

const float LAST_WEAPON_IMPULSE = 12, LAST_IMPULSE = 255;
const float LONGEST_LINE = 200;

var void(entity client, string text) server_stuffcmd;

nosave string voting_impulses[LAST_IMPULSE + 1];  // the alias of each
nosave float has_ready_alias, has_yes_alias;

.string bot_overheard;  // the unfinished line in a bot's console

float contains(string text, string part)
{
    return strstrofs(text, part) >= 0;
}

// Whether a command of this name starts a vote, or answers one.
float is_voting_word(string word)
{
    return contains(" yes no elect admin break ", strcat(" ", word, " ")) || contains(word, "vote");
}

// `definition` is as in: ready impulse 57
void learn_alias(string definition)
{
    string name = substring(definition, 0, strstrofs(definition, " "));
    has_ready_alias |= (name == "ready");
    has_yes_alias |= (name == "yes");

    // Any impulse before the last only says what kind of command follows.
    float number = 0;
    for (float at = strstrofs(definition, "impulse "); at >= 0;) {
        number = stof(substring(definition, at + strlen("impulse "), 3));
        at = strstrofs(definition, "impulse ", at + 1);
    }
    if (number > LAST_WEAPON_IMPULSE && number <= LAST_IMPULSE && is_voting_word(name))
        voting_impulses[number] = name;
}

// Commands often come in pieces. `tokenize` is not used, as the mod may be reading its words.
void overhear(entity bot, string text)
{
    text = strcat(bot.bot_overheard, text);
    for (float end = strstrofs(text, "\n"); end >= 0; end = strstrofs(text, "\n")) {
        if (substring(text, 0, 6) == "alias ")
            learn_alias(strtolower(strreplace("\"", "", substring(text, 6, end - 6))));
        text = substring(text, end + 1, -1);
    }
    bot.bot_overheard = substring(text, 0, LONGEST_LINE);
}

void overhearing_stuffcmd(entity client, string text)
{
    server_stuffcmd(client, text);
    if (client.bot_is_ours)
        overhear(client, text);
}
