// What the mod does differently on a NetQuake server. quakeworld.qc defines the same names.

void(string text, ...) bprint = #23;
void(entity client, string text, ...) sprint = #24;
void(vector position, vector drift, float colour, float amount) particle = #48;

const float MSG_EFFECT = 0;  // MSG_BROADCAST
const float BLOOD_COLOUR = 73;

void announce(string a, string b, string c, string d)
{
    bprint(a, b, c, d, "\n");
}

void tell(entity player, string a, string b)
{
    sprint(player, a, b, "\n");
}

// The server keeps `deathmatch` and `coop` current itself.
void read_rules()
{
    teamplay = cvar("teamplay");
}

float same_team(entity a, entity b)
{
    return a.team > 0 && a.team == b.team;
}

void record_frag(entity killer, entity victim) {}

void hasten_missile(entity missile) {}

void send_effect(vector position) {}

void write_puff_count() {}

void write_intermission_view(entity camera) {}

void show_blood(vector position)
{
    particle(position, '0 0 0', BLOOD_COLOUR, 20);
}

void show_muzzle_flash()
{
    self.effects = self.effects | EF_MUZZLEFLASH;
}

// Lifts a swimmer who faces a low bank out of the water.
void climb_out_of_water()
{
    makevectors([0, self.angles_y, 0]);
    vector waist = self.origin + '0 0 8';
    traceline(waist, waist + v_forward * 24, MOVE_NOMONSTERS, self);
    if (trace_fraction == 1)
        return;
    vector towards_bank = trace_plane_normal * -50;

    vector head = self.origin + '0 0 32';
    traceline(head, head + v_forward * 24, MOVE_NOMONSTERS, self);
    if (trace_fraction < 1)
        return;
    self.movedir = towards_bank;
    self.velocity_z = 225;
    self.flags = self.flags | FL_WATERJUMP;
    self.teleport_time = time + 2;  // the server gives up the climb at this time
}

void leap()
{
    self.flags = without(self.flags, FL_ONGROUND);
    self.velocity_z += 270;
}

void swim()
{
    if (self.flags & FL_WATERJUMP)
        return;
    if (self.button2)
        self.velocity_z = 100;
    if (self.waterlevel == 2)
        climb_out_of_water();
}
