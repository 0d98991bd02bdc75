// What doors, buttons, lifts and trains share: a brush that glides from one place to another.

.vector pos1, pos2;  // the two ends of its travel
.vector finaldest;
.void() arrived;
.float state;

const float AT_REST = 0, GOING = 1, AT_FAR_END = 2, RETURNING = 3;  // .state

// A map gives a direction as angles, with two special yaws for up and down.
void SetMovedir()
{
    if (self.angles == '0 -1 0') {
        self.movedir = '0 0 1';
    } else if (self.angles == '0 -2 0') {
        self.movedir = '0 0 -1';
    } else {
        makevectors(self.angles);
        self.movedir = v_forward;
    }
    self.angles = '0 0 0';
}

void make_brush()
{
    self.angles = '0 0 0';
    self.solid = SOLID_BSP;
    self.movetype = MOVETYPE_PUSH;
    setmodel(self, self.model);
    setorigin(self, self.origin);
}

// Sets up a brush that slides its own length, less .lip, in the direction of its angles.
void make_slider(float usual_speed, float usual_wait, float usual_lip)
{
    SetMovedir();
    make_brush();
    if (!self.speed)
        self.speed = usual_speed;
    if (!self.wait)
        self.wait = usual_wait;
    if (!self.lip)
        self.lip = usual_lip;
    self.pos1 = self.origin;
    self.pos2 = self.origin + self.movedir * (fabs(self.movedir * self.size) - self.lip);
}

// Pushers think by their own clock.
void after_pause(void() action, float seconds)
{
    self.think = action;
    self.nextthink = self.ltime + seconds;
}

void finish_move()
{
    setorigin(self, self.finaldest);
    self.velocity = '0 0 0';
    self.arrived();
}

void SUB_CalcMove(vector destination, float pace, void() on_arrival)
{
    float seconds = greater(vlen(destination - self.origin) / pace, 0.05);
    self.finaldest = destination;
    self.arrived = on_arrival;
    self.velocity = (destination - self.origin) * (1 / seconds);
    after_pause(finish_move, seconds);
}

void crush()
{
    hurt(other, self, self, self.dmg, "squish");
}

// An unseen box that belongs to self and calls `on_touch`.
void spawn_sensor(vector low, vector high, void() on_touch)
{
    entity sensor = spawn();
    sensor.owner = self;
    sensor.solid = SOLID_TRIGGER;
    sensor.touch = on_touch;
    setsize(sensor, low, high);
}

// Lets a shot set self off, if the map gave it health.
void arm_if_shootable()
{
    if (!self.max_health)
        return;
    self.health = self.max_health;
    self.takedamage = DAMAGE_YES;
}

void use_when_shot()
{
    activator = self.enemy;
    self.use();
}

void make_shootable()
{
    self.max_health = self.health;
    self.th_die = use_when_shot;
    arm_if_shootable();
}

void func_wall()
{
    make_brush();
}

void func_illusionary()
{
    self.angles = '0 0 0';
    setmodel(self, self.model);
    makestatic(self);
}
