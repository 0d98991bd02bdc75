// Who is on whose side, in the ways that the usual mods keep track of it.

const float RED = 4, BLUE = 13;  // player colours

.float team_no;  // Team Fortress: a player's team, or the only team that a thing is for

nosave float is_fortress, is_clan_arena, is_ctf;

void recognise_game()
{
    is_fortress = isfunction("TeamFortress_TeamSet");
    is_clan_arena = isfunction("AA_Ready_Command");
    is_ctf = find(world, classname, "item_flag_team1") != world;
}

float colour_of(entity player)
{
    return isquakeworld() ? stof(infokey(player, "bottomcolor")) : player.team - 1;
}

// Whether a door, a trigger or an item works for this player's team.
float is_meant_for(entity thing, entity player)
{
    return !thing.team_no || thing.team_no == player.team_no;
}

// Most QuakeWorld mods go by a team's name. NetQuake's, and those that deal out colours, go by
// trousers.
float is_teammate(entity player)
{
    if (!deathmatch)
        return TRUE;
    if (is_ctf || is_clan_arena)
        return colour_of(player) == colour_of(self);
    if (!teamplay)
        return FALSE;
    if (self.team_no)
        return self.team_no == player.team_no;
    if (isquakeworld())
        if (infokey(self, "team") != "")
            return infokey(self, "team") == infokey(player, "team");
    return self.team > 0 && self.team == player.team;
}
