// Fills the map with `crowd` entities, a quarter each of monsters, grenades, missiles and items.

vector anywhere()
{
    return [random() * 3900 - 1950, random() * 3900 - 1950, 40 + random() * 100];
}

void look_and_chase()
{
    self.nextthink = time + 0.1;
    traceline(self.origin, self.goalentity.origin, 0, self);
    movetogoal(10);
}

void relaunch()
{
    self.nextthink = time + 1 + random();
    self.velocity = [random() - 0.5, random() - 0.5, random() * 0.4] * 900;
}

void count_touch() { self.frags = self.frags + 1; }

entity add(float movement, float solidity, vector radius, void() thought)
{
    entity e = spawn();
    e.movetype = movement;
    e.solid = solidity;
    e.touch = count_touch;
    e.think = thought;
    e.nextthink = time + random();
    setsize(e, radius * -1, radius);
    setorigin(e, anywhere());
    return e;
}

void worldspawn()
{
    for (float made = 0; made < cvar("crowd"); made += 4) {
        add(MOVETYPE_BOUNCE, SOLID_BBOX, '0 0 0', relaunch);
        add(MOVETYPE_FLYMISSILE, SOLID_BBOX, '0 0 0', relaunch);
        entity item = add(MOVETYPE_TOSS, SOLID_TRIGGER, '16 16 24', count_touch);
        entity monster = add(MOVETYPE_STEP, SOLID_SLIDEBOX, '16 16 24', look_and_chase);
        monster.flags = FL_MONSTER;
        monster.goalentity = item;
        monster.yaw_speed = 30;
    }
}
