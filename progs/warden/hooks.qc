// Mods tell their monsters apart by classname in two places, so a new one must be hooked into both.

const float ATTACK_RANGE = 900;

var float() mod_CheckAttack;
var void(entity victim, entity attacker) mod_ClientObituary;

float is_warden(entity e)
{
    return e.classname == "monster_warden";
}

float warden_CheckAttack()
{
    if (!is_warden(self))
        return mod_CheckAttack();
    if (time < self.attack_finished || vlen(self.enemy.origin - self.origin) > ATTACK_RANGE)
        return FALSE;
    traceline(self.origin + '0 0 16', self.enemy.origin + '0 0 16', MOVE_NORMAL, self);
    if (trace_ent != self.enemy)
        return FALSE;
    self.attack_finished = time + 1 + random();
    warden_attack();
    return TRUE;
}

void warden_ClientObituary(entity victim, entity attacker)
{
    if (!is_warden(attacker) || !(victim.flags & FL_CLIENT)) {
        mod_ClientObituary(victim, attacker);
        return;
    }
    victim.frags -= 1;
    bprint(victim.netname);
    bprint(" was cut down by a warden\n");
}

// A warden who stood on a start would be telefragged, so he stands a few steps in front of it.
void post_warden(entity start)
{
    makevectors(start.angles);
    vector spot = start.origin + '0 0 1';
    if (checkextension("DP_QC_TRACEBOX")) {
        tracebox(spot, VEC_HULL_MIN, VEC_HULL_MAX, spot + v_forward * 96, MOVE_NOMONSTERS, start);
    } else {
        traceline(spot, spot + v_forward * 120, MOVE_NOMONSTERS, start);
        trace_endpos -= v_forward * 24;
    }
    self = spawn();
    self.classname = "monster_warden";
    self.angles = start.angles;
    setorigin(self, trace_endpos);
    monster_warden();
}

// For maps that place none.
void post_wardens()
{
    remove(self);
    entity start = world;
    for (float posted = 0; posted < cvar("wardens"); posted++) {
        start = find(start, classname, "info_player_deathmatch");
        if (!start)
            return;
        post_warden(start);
    }
}

void init()
{
    registercvar("wardens", "0");
    float has_monsters = (isfunction("walkmonster_start") && isfunction("ai_stand")
                          && isfunction("ai_run") && isfunction("ai_face"));
    is_supported = (has_monsters && isfunction("T_Damage") && canhook("CheckAttack", warden_CheckAttack)
                    && canhook("ClientObituary", warden_ClientObituary));
    if (!is_supported) {
        print("warden is off: this mod lacks the usual monster functions\n");
        return;
    }
    mod_CheckAttack = hookfunction("CheckAttack", warden_CheckAttack);
    mod_ClientObituary = hookfunction("ClientObituary", warden_ClientObituary);
}

void initents()
{
    if (!is_supported)
        return;
    precache_model(BODY);
    precache_model(SPIKE);
    precache_sound(SHOT_SOUND);
    precache_sound(DEATH_SOUND);

    entity timer = spawn();
    timer.think = post_wardens;
    timer.nextthink = time + 0.1;  // once the map's own entities have spawned
}
