// Watches T_Damage rather than ClientObituary, which a monster's addon may keep to itself.

float has_complained;
string date_now, entry;
.float fraglog_is_alive;

float is_client(entity e)
{
    return e.flags & FL_CLIENT;
}

// The file is open only for a moment, so that it is always complete and can be moved away.
void append_line(string line)
{
    string name = cvar_string("fraglog_file");
    float file = fopen(name, FILE_APPEND);
    if (file >= 0) {
        fputs(file, line, "\n");
        fclose(file);
    } else if (!has_complained) {
        print("fraglog cannot write to \"", name, "\" in the game folder\n");
        has_complained = TRUE;
    }
}

// The server answers `calltimeofday` by calling this. Months count from 0.
void timeofday(float second, float minute, float hour, float day, float month, float year, string text)
{
    date_now = sprintf("%04d-%02d-%02dT%02d:%02d:%02d", year, month + 1, day, hour, minute, second);
}

// QuakeWorld's teams have names. NetQuake's are numbered by the colour of the trousers.
string json_team(entity player)
{
    if (!is_client(player) || !teamplay)
        return "null";
    string name = isquakeworld() ? infokey(player, "team") : "";
    if (name == "" && player.team > 0)
        name = ftos(player.team - 1);
    return (name == "") ? "null" : json_string(name);
}

string json_is_bot(entity e)
{
    return (clienttype(e) == CLIENTTYPE_BOT) ? "true" : "false";
}

// Mods number their weapons as they like, so a weapon is named after its model.
string weapon_name(entity player)
{
    switch (player.weaponmodel) {
    case "progs/v_shot.mdl":  return "shotgun";
    case "progs/v_shot2.mdl": return "supershotgun";
    case "progs/v_light.mdl": return "lightning";
    }
    return strreplace(".mdl", "", strreplace("progs/v_", "", player.weaponmodel));
}

void add_member(string name, string value)
{
    entry = strcat(entry, (entry == "") ? "{" : ",", json_member(name, value));
}

void log_kill(entity victim, entity attacker, string cause, string weapon)
{
    calltimeofday();
    entry = "";
    add_member("map", json_string(mapname));
    add_member("time", json_seconds(time));
    add_member("killer", is_client(attacker) ? json_string(attacker.netname) : "null");
    add_member("victim", json_string(victim.netname));
    add_member("cause", json_string(cause));
    add_member("weapon", (weapon == "") ? "null" : json_string(weapon));
    add_member("date", json_string(date_now));
    add_member("killer_team", json_team(attacker));
    add_member("victim_team", json_team(victim));
    add_member("killer_is_bot", json_is_bot(attacker));
    add_member("victim_is_bot", json_is_bot(victim));
    append_line(strcat(entry, "}"));
}

// What struck is noted first, as a missile may be gone by the time that the victim is dead.
typedef struct {
    string cause, weapon;
} blow_t;

blow_t before_blow(entity victim, entity inflictor, entity attacker)
{
    blow_t blow;
    blow.cause = inflictor.classname;
    blow.weapon = (inflictor == attacker && is_client(attacker)) ? weapon_name(attacker) : "";
    if (is_client(victim))
        victim.fraglog_is_alive = (victim.health > 0);
    return blow;
}

void after_blow(entity victim, entity attacker, blow_t blow)
{
    if (!victim.fraglog_is_alive || victim.health > 0)
        return;
    victim.fraglog_is_alive = FALSE;  // one function for damage may call another
    log_kill(victim, attacker, blow.cause, blow.weapon);
}

var void(entity victim, entity inflictor, entity attacker, float damage) mod_T_Damage;

void on_damage(entity victim, entity inflictor, entity attacker, float damage)
{
    blow_t blow = before_blow(victim, inflictor, attacker);
    mod_T_Damage(victim, inflictor, attacker, damage);
    after_blow(victim, attacker, blow);
}

// Team Fortress's weapons have a function of their own.
var void(entity victim, entity inflictor, entity attacker, float damage) mod_TF_T_Damage;

void on_fortress_damage(entity victim, entity inflictor, entity attacker, float damage)
{
    blow_t blow = before_blow(victim, inflictor, attacker);
    mod_TF_T_Damage(victim, inflictor, attacker, damage);
    after_blow(victim, attacker, blow);
}

void init()
{
    registercvar("fraglog_file", "frags.jsonl");
    if (canhook("TF_T_Damage", on_fortress_damage))
        mod_TF_T_Damage = hookfunction("TF_T_Damage", on_fortress_damage);
    if (canhook("T_Damage", on_damage))
        mod_T_Damage = hookfunction("T_Damage", on_damage);
    else
        print("fraglog is off: this mod lacks the usual T_Damage\n");
}
