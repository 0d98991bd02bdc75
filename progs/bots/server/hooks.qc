// The hooks through which the bots follow what the mod and the people say to each other.

var void() mod_PlayerPreThink, mod_PlayerPostThink;
var void(string line) mod_ParseClientCommand;
var float(string word, string rest) mod_ClientCommand;

// Mods read a player's impulse in one or the other of these.
void bots_PlayerPreThink()
{
    watch_impulse();
    mod_PlayerPreThink();
    is_vote_in_hand = FALSE;
}

void bots_PlayerPostThink()
{
    watch_impulse();
    mod_PlayerPostThink();
    is_vote_in_hand = FALSE;
}

// And a command in one or the other of these. The server has split it into words.
void bots_ParseClientCommand(string line)
{
    if (take_petition(strtolower(argv(0))))
        return;
    watch_command(argv(0), argv(1));
    mod_ParseClientCommand(line);
    is_vote_in_hand = FALSE;
}

float bots_ClientCommand(string word, string rest)
{
    watch_command(word, rest);
    float is_taken = mod_ClientCommand(word, rest);
    is_vote_in_hand = FALSE;
    return is_taken;
}

// An entry point can be hooked even if the mod lacks it.
float fits(string entry_point, __variant hook)
{
    return !isfunction(entry_point) || canhook(entry_point, hook);
}

void hook_conversation()
{
    server_find = hookbuiltin(18, find_without_bots);
    server_stuffcmd = hookbuiltin(21, overhearing_stuffcmd);
    mod_PlayerPreThink = hookfunction("PlayerPreThink", bots_PlayerPreThink);
    mod_PlayerPostThink = hookfunction("PlayerPostThink", bots_PlayerPostThink);
    if (fits("SV_ParseClientCommand", bots_ParseClientCommand))
        mod_ParseClientCommand = hookfunction("SV_ParseClientCommand", bots_ParseClientCommand);
    if (fits("GE_ClientCommand", bots_ClientCommand))
        mod_ClientCommand = hookfunction("GE_ClientCommand", bots_ClientCommand);
}
