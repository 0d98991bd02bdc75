// Doors and buttons. Keys play no part in deathmatch, so a door that asks for one opens for all.

const float DOOR_START_OPEN = 1, DOOR_DONT_LINK = 4, DOOR_TOGGLE = 32;  // spawnflags

// Doors that touch move as one. Each leaf's .owner is the first of them.
.entity next_leaf;

void slider_closed()
{
    self.state = AT_REST;
    play(self, CHAN_VOICE, self.noise1);
}

void slider_close()
{
    self.state = RETURNING;
    self.frame = 0;
    arm_if_shootable();
    play(self, CHAN_VOICE, self.noise2);
    SUB_CalcMove(self.pos1, self.speed, slider_closed);
}

void slider_opened()
{
    self.state = AT_FAR_END;
    if (self.wait >= 0)
        after_pause(slider_close, self.wait);
}

void slider_stop()
{
    play(self, CHAN_VOICE, self.noise1);
    slider_opened();
}

void slider_open()
{
    if (self.state == AT_FAR_END)
        slider_opened();  // the wait starts afresh
    if (self.state == AT_FAR_END || self.state == GOING)
        return;
    self.state = GOING;
    self.frame = 1;  // a button's pressed look
    play(self, CHAN_VOICE, self.noise2);
    SUB_CalcMove(self.pos2, self.speed, slider_stop);
    SUB_UseTargets();
}

void door_use()
{
    entity used = self, first = self.owner;
    float is_open = (first.state == GOING || first.state == AT_FAR_END);
    for (self = first; self; self = self.next_leaf) {
        if (is_open && (first.spawnflags & DOOR_TOGGLE))
            slider_close();
        else
            slider_open();
    }
    self = used;
}

void door_blocked()
{
    crush();
    if (self.wait < 0)
        return;
    if (self.state == RETURNING)
        slider_open();
    else
        slider_close();
}

void door_sensor_touch()
{
    if (other.health <= 0 || time < self.attack_finished)
        return;
    self.attack_finished = time + 1;
    entity sensor = self;
    activator = other;
    self = sensor.owner;
    door_use();
    self = sensor;
}

float boxes_touch(entity a, entity b)
{
    vector gap = (a.mins + a.maxs - b.mins - b.maxs) * 0.5, reach = (a.size + b.size) * 0.5;
    return fabs(gap_x) <= reach_x && fabs(gap_y) <= reach_y && fabs(gap_z) <= reach_z;
}

// Adds to self's leaves every free door that touches `leaf`.
void adopt_neighbours(entity leaf)
{
    for (entity e = find(world, classname, "door"); e; e = find(e, classname, "door")) {
        if (e.owner != world || (e.spawnflags & DOOR_DONT_LINK) || !boxes_touch(leaf, e))
            continue;
        e.owner = self;
        e.next_leaf = leaf.next_leaf;
        leaf.next_leaf = e;
    }
}

void LinkDoors()
{
    if (self.owner)
        return;
    self.owner = self;

    entity leaf;
    float opens_on_approach = TRUE;
    for (leaf = self; leaf; leaf = leaf.next_leaf) {
        if (!(self.spawnflags & DOOR_DONT_LINK))
            adopt_neighbours(leaf);
        if (leaf.targetname != "" || leaf.max_health)
            opens_on_approach = FALSE;
    }
    if (opens_on_approach)
        for (leaf = self; leaf; leaf = leaf.next_leaf)
            spawn_sensor(leaf.mins - '60 60 8', leaf.maxs + '60 60 8', door_sensor_touch);
}

void func_door()
{
    make_slider(100, 3, 8);
    make_shootable();
    self.classname = "door";
    self.message = "";  // a hint for a locked door, not news of its opening
    self.use = door_use;
    self.blocked = door_blocked;
    if (!self.dmg)
        self.dmg = 2;
    if (self.sounds) {
        self.noise1 = precache_sound("doors/drclos4.wav");
        self.noise2 = precache_sound("doors/doormv1.wav");
    }
    if (self.spawnflags & DOOR_TOGGLE)
        self.wait = -1;
    if (self.spawnflags & DOOR_START_OPEN) {
        setorigin(self, self.pos2);
        self.pos2 = self.pos1;
        self.pos1 = self.origin;
    }
    after_pause(LinkDoors, 0.1);  // once every door has spawned
}

// A wall that slides aside when it is shot, unless something else is meant to open it.
void func_door_secret()
{
    if (self.targetname == "")
        self.health = 1;
    self.spawnflags = DOOR_DONT_LINK;
    func_door();
}

void button_touch()
{
    if (!is_live_player(other) || self.state != AT_REST)
        return;
    activator = other;
    slider_open();
}

void func_button()
{
    make_slider(40, 1, 4);
    make_shootable();
    self.noise2 = precache_sound("buttons/switch21.wav");
    self.use = slider_open;
    if (!self.health)
        self.touch = button_touch;
}
