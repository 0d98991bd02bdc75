// Watches T_Damage rather than ClientObituary, which a monster's addon may keep to itself.

float has_complained;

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

void log_kill(entity victim, entity attacker, string cause)
{
    string when = strcat(json_member("map", json_string(mapname)), ",",
                         json_member("time", json_seconds(time)));
    string killer = is_client(attacker) ? json_string(attacker.netname) : "null";
    string who = strcat(json_member("killer", killer), ",",
                        json_member("victim", json_string(victim.netname)));
    append_line(strcat("{", when, ",", who, ",", json_member("cause", json_string(cause)), "}"));
}

var void(entity victim, entity inflictor, entity attacker, float damage) mod_T_Damage;

void on_damage(entity victim, entity inflictor, entity attacker, float damage)
{
    float was_alive = (is_client(victim) && victim.health > 0);
    string cause = inflictor.classname;
    mod_T_Damage(victim, inflictor, attacker, damage);
    if (was_alive && victim.health <= 0)
        log_kill(victim, attacker, cause);
}

void init()
{
    registercvar("fraglog_file", "frags.jsonl");
    if (canhook("T_Damage", on_damage))
        mod_T_Damage = hookfunction("T_Damage", on_damage);
    else
        print("fraglog is off: this mod lacks the usual T_Damage\n");
}
