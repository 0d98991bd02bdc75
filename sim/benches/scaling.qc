// Gives each room of the map the same number of entities, of the kind that the cvar `load` names.

.float count;
.vector home;

vector somewhere_in(vector home)
{
    return home + [random() * 800 - 400, random() * 800 - 400, 40 + random() * 100];
}

vector any_way() { return [random() - 0.5, random() - 0.5, random() * 0.4]; }

void count_touch() { self.frags += 1; }

entity add(float movement, float solidity, vector radius, void() thought)
{
    entity e = spawn();
    e.home = self.home;
    e.movetype = movement;
    e.solid = solidity;
    e.touch = count_touch;
    e.think = thought;
    e.nextthink = thought ? time + random() : 0;
    setsize(e, radius * -1, radius);
    setorigin(e, somewhere_in(e.home));
    return e;
}

void add_item() { add(MOVETYPE_TOSS, SOLID_TRIGGER, '16 16 24', __NULL__).flags = FL_ITEM; }

void relaunch()
{
    self.nextthink = time + 1 + random();
    setorigin(self, somewhere_in(self.home));
    self.velocity = any_way() * 900;
}

void add_missile() { add(MOVETYPE_FLYMISSILE, SOLID_BBOX, '0 0 0', relaunch); }

void add_gib() { add(MOVETYPE_BOUNCE, SOLID_NOT, '0 0 0', relaunch); }

void patrol()
{
    self.nextthink = time + 0.1;
    if (random() < 0.02) setorigin(self.goalentity, somewhere_in(self.home));
    checkclient();
    if (!walkmove(self.angles_y, 4)) self.frags += 1;
    movetogoal(8);
}

// With its goal, a monster makes two entities.
void add_monster()
{
    entity monster = add(MOVETYPE_STEP, SOLID_SLIDEBOX, '16 16 24', patrol);
    monster.flags = FL_MONSTER;
    monster.yaw_speed = 30;
    monster.goalentity = add(MOVETYPE_NONE, SOLID_TRIGGER, '8 8 8', __NULL__);
    self.count -= 1;
}

void shoot()
{
    self.nextthink = time + 0.1;
    traceline(self.origin, self.origin + normalize(any_way() - '0 0 0.2') * 2048, 0, self);
    if (trace_ent) trace_ent.frags += 1;
}

void add_turret() { add(MOVETYPE_NONE, SOLID_BBOX, '16 16 24', shoot); }

void be_replaced()
{
    add(MOVETYPE_NONE, SOLID_TRIGGER, '8 8 8', be_replaced);
    remove(self);
}

void add_spark() { add(MOVETYPE_NONE, SOLID_TRIGGER, '8 8 8', be_replaced); }

void explode()
{
    self.nextthink = time + 1 + random();
    for (entity e = findradius(self.origin, 160); e; e = e.chain) e.frags += 1;
}

void add_bomb() { add(MOVETYPE_NONE, SOLID_BBOX, '8 8 8', explode); }

void turn_back()
{
    self.nextthink = self.ltime + 1;
    self.velocity *= -1;
}

void set_moving(vector speed)
{
    self.solid = SOLID_BSP;
    self.movetype = MOVETYPE_PUSH;
    setmodel(self, self.model);
    self.velocity = speed;
    self.think = turn_back;
    self.nextthink = 1;
}

void lift() { set_moving('0 0 64'); }

void door() { set_moving('0 0 128'); }

// A trigger over a whole room, such as maps have for music, fog or a fall into the void.
void add_zone()
{
    setorigin(add(MOVETYPE_NONE, SOLID_TRIGGER, '540 540 32', __NULL__), self.home);
    self.count -= 1;
}

void room()
{
    string load = cvar_string("load");
    self.home = self.origin;
    if (load == "zones" || load == "mixed") add_zone();
    for (float turn = 0; self.count > 0; turn += 1, self.count -= 1) {
        float kind = load == "mixed" ? turn - floor(turn / 6) * 6 : -1;
        if (kind == 0 || load == "items" || load == "pushers") add_item();
        if (kind == 1 || load == "missiles" || load == "zones") add_missile();
        if (kind == 2 || load == "gibs") add_gib();
        if (kind == 3 || load == "monsters") add_monster();
        if (kind == 4 || load == "traces") add_turret();
        if (kind == 5 || load == "spawns") add_spark();
        if (load == "findradius") add_bomb();
    }
    remove(self);
}
