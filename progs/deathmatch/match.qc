// The end of a match: the frag and time limits, the scoreboard, and the next map.

const float INTERMISSION_TIME = 5;

string nextmap;

void GotoNextMap()
{
    changelevel(nextmap);
}

void freeze_at(entity player, entity camera)
{
    player.takedamage = DAMAGE_NO;
    player.solid = SOLID_NOT;
    player.movetype = MOVETYPE_NONE;
    player.modelindex = 0;
    player.velocity = player.view_ofs = '0 0 0';
    player.angles = camera.mangle;
    player.fixangle = TRUE;
    setorigin(player, camera.origin);
}

// Shows the scores for a while, and then goes to `destination`.
void end_match(string destination)
{
    if (intermission_running)
        return;
    intermission_running = TRUE;
    nextmap = destination;
    schedule(spawn(), GotoNextMap, INTERMISSION_TIME);

    entity camera = find(world, classname, "info_intermission");
    if (!camera)
        camera = find(world, classname, "info_player_deathmatch");
    for (entity e = find(world, classname, "player"); e; e = find(e, classname, "player"))
        freeze_at(e, camera);
    WriteByte(MSG_ALL, SVC_INTERMISSION);
    write_intermission_view(camera);
}

// Goes where the map's exit leads, or plays the map again if it has none.
void NextLevel()
{
    entity exit = find(world, classname, "trigger_changelevel");
    end_match((exit.map == "" || cvar("samelevel")) ? mapname : exit.map);
}

void CheckRules()
{
    if (!deathmatch || intermission_running)
        return;
    float minutes = cvar("timelimit"), winning_score = cvar("fraglimit");
    if (minutes && time >= minutes * 60)
        NextLevel();
    if (!winning_score)
        return;
    for (entity e = find(world, classname, "player"); e; e = find(e, classname, "player")) {
        if (e.frags >= winning_score) {
            announce(e.netname, " wins the match", "", "");
            NextLevel();
            return;
        }
    }
}

// In deathmatch only the limits end a map.
void changelevel_touch()
{
    if (!deathmatch && is_live_player(other))
        end_match(self.map);
}

void trigger_changelevel()
{
    InitTrigger(changelevel_touch);
}

void info_intermission() {}
