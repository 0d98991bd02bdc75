// Lifts, which rise under a player, and trains, which follow a path.

const float PLAT_LOW_TRIGGER = 1;  // spawnflag: only the bottom of the shaft calls the lift

// A lift is built at the top, .pos1, and rests at the bottom, .pos2.

void plat_lowered()
{
    self.state = AT_REST;
    play(self, CHAN_VOICE, self.noise1);
}

void plat_lower()
{
    self.state = RETURNING;
    play(self, CHAN_VOICE, self.noise);
    SUB_CalcMove(self.pos2, self.speed, plat_lowered);
}

void plat_raised()
{
    self.state = AT_FAR_END;
    play(self, CHAN_VOICE, self.noise1);
    after_pause(plat_lower, 3);
}

void plat_raise()
{
    self.state = GOING;
    play(self, CHAN_VOICE, self.noise);
    SUB_CalcMove(self.pos1, self.speed, plat_raised);
}

void plat_sensor_touch()
{
    if (!is_live_player(other))
        return;
    entity sensor = self;
    self = sensor.owner;
    if (self.state == AT_REST)
        plat_raise();
    else if (self.state == AT_FAR_END && !self.use)
        after_pause(plat_lower, 1);  // it stays up while someone is on it
    self = sensor;
}

void plat_blocked()
{
    crush();
    if (self.state == GOING)
        plat_lower();
    else
        plat_raise();
}

// A lift with a name stays up until it is first used.
void plat_release()
{
    self.use = __NULL__;
    plat_lower();
}

void spawn_plat_sensor()
{
    // Set in from the edges, so that the lift waits until a player is well on it.
    vector inset = [lesser(25, self.size_x / 2), lesser(25, self.size_y / 2), 0];
    vector low = self.mins + inset, high = self.maxs - inset + '0 0 8';
    low_z = self.maxs_z - self.height;
    if (self.spawnflags & PLAT_LOW_TRIGGER)
        high_z = low_z + 8;
    spawn_sensor(low, high, plat_sensor_touch);
}

void func_plat()
{
    make_brush();
    self.classname = "plat";
    self.blocked = plat_blocked;
    self.dmg = 1;
    self.noise = precache_sound("plats/plat1.wav");
    self.noise1 = precache_sound("plats/plat2.wav");
    if (!self.speed)
        self.speed = 150;
    if (!self.height)
        self.height = self.size_z - 8;
    self.pos1 = self.origin;
    self.pos2 = self.origin - [0, 0, self.height];
    spawn_plat_sensor();

    if (self.targetname != "") {
        self.state = AT_FAR_END;
        self.use = plat_release;
    } else {
        setorigin(self, self.pos2);
    }
}

// A train's .goalentity is the path_corner that it is at, or on its way to.

void train_depart();

void train_arrive()
{
    if (self.goalentity.wait >= 0)
        after_pause(train_depart, greater(self.goalentity.wait, 0.1));
}

void train_depart()
{
    self.use = __NULL__;
    if (self.goalentity.target == "")
        return;
    self.goalentity = find(world, targetname, self.goalentity.target);
    if (self.goalentity)
        SUB_CalcMove(self.goalentity.origin - self.mins, self.speed, train_arrive);
}

void train_find_start()
{
    self.goalentity = find(world, targetname, self.target);
    if (!self.goalentity)
        return;
    setorigin(self, self.goalentity.origin - self.mins);
    if (self.targetname != "")
        self.use = train_depart;
    else
        train_depart();
}

void func_train()
{
    make_brush();
    self.classname = "train";
    self.blocked = crush;
    if (!self.speed)
        self.speed = 100;
    if (!self.dmg)
        self.dmg = 2;
    after_pause(train_find_start, 0.1);  // once every corner has spawned
}

void path_corner() {}
