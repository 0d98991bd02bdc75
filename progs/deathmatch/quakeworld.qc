// What the mod does differently on a QuakeWorld server. netquake.qc defines the same names.

void(float level, string text, ...) bprint = #23;
void(entity client, float level, string text, ...) sprint = #24;
void(entity killer, entity victim) logfrag = #79;
string(entity client, string key) infokey = #80;
void(vector position, float range) multicast = #82;

const float MSG_EFFECT = 4;  // MSG_MULTICAST
const float SVC_MUZZLEFLASH = 39, TE_BLOOD = 12;

float deathmatch, teamplay;

// The server reads these from each player, if the mod has them.
.float maxspeed, gravity;

void announce(string a, string b, string c, string d)
{
    bprint(PRINT_MEDIUM, a, b, c, d, "\n");
}

void tell(entity player, string a, string b)
{
    sprint(player, PRINT_LOW, a, b, "\n");
}

void read_rules()
{
    deathmatch = cvar("deathmatch");
    teamplay = cvar("teamplay");
}

float same_team(entity a, entity b)
{
    string name = infokey(a, "team");
    return name != "" && name == infokey(b, "team");
}

void record_frag(entity killer, entity victim)
{
    logfrag(killer, victim);
}

// Makes up for some of the shooter's lag.
void hasten_missile(entity missile)
{
    newmis = missile;
}

void send_effect(vector position)
{
    multicast(position, MULTICAST_PHS);
}

void write_puff_count()
{
    WriteByte(MSG_EFFECT, 1);
}

void write_intermission_view(entity camera)
{
    write_point(MSG_ALL, camera.origin);
    WriteAngle(MSG_ALL, camera.mangle_x);
    WriteAngle(MSG_ALL, camera.mangle_y);
    WriteAngle(MSG_ALL, camera.mangle_z);
}

void show_blood(vector position)
{
    WriteByte(MSG_EFFECT, SVC_TEMPENTITY);
    WriteByte(MSG_EFFECT, TE_BLOOD);
    write_puff_count();
    write_point(MSG_EFFECT, position);
    send_effect(position);
}

void show_muzzle_flash()
{
    WriteByte(MSG_EFFECT, SVC_MUZZLEFLASH);
    WriteEntity(MSG_EFFECT, self);
    send_effect(self.origin);
}

// The server jumps and swims for the player, so that clients can predict it.
void leap() {}

void swim() {}
