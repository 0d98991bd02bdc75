// Unseen volumes that act on whoever enters, and the relays and counters behind them.

const float TRIGGER_NO_TOUCH = 1, PUSH_ONCE = 1;  // spawnflags

void InitTrigger(void() on_touch)
{
    SetMovedir();
    self.solid = SOLID_TRIGGER;
    self.touch = on_touch;
    setmodel(self, self.model);  // for its size alone
    self.model = "";
    self.modelindex = 0;
}

void trigger_fire()
{
    if (time < self.attack_finished)
        return;
    if (self.wait > 0) {
        self.attack_finished = time + self.wait;
        schedule(self, arm_if_shootable, self.wait);
    } else {
        // The server may be walking a list that holds this trigger, so it cannot go just yet.
        self.attack_finished = time + 1;
        schedule(self, SUB_Remove, 0.1);
    }
    SUB_UseTargets();
}

void trigger_touch()
{
    if (!is_live_player(other) || self.max_health || (self.spawnflags & TRIGGER_NO_TOUCH))
        return;
    activator = other;
    trigger_fire();
}

void trigger_multiple()
{
    InitTrigger(trigger_touch);
    make_shootable();
    self.use = trigger_fire;
    if (!self.wait)
        self.wait = 0.2;
    if (self.health) {
        self.solid = SOLID_BBOX;
        setorigin(self, self.origin);
    }
}

void trigger_once()
{
    self.wait = -1;
    trigger_multiple();
}

void trigger_secret()
{
    trigger_once();
}

void trigger_relay()
{
    self.use = SUB_UseTargets;
}

void counter_use()
{
    self.count -= 1;
    if (self.count == 0)
        SUB_UseTargets();
}

void trigger_counter()
{
    if (!self.count)
        self.count = 2;
    self.use = counter_use;
}

// A teleporter with a name works only for a moment after it is used.
void teleport_use()
{
    self.attack_finished = time + 0.2;
    force_retouch = 2;
}

void teleport_touch()
{
    if (!is_live_player(other) || (self.targetname != "" && time > self.attack_finished))
        return;
    entity exit = find(world, targetname, self.target);
    if (!exit)
        return;
    show_effect(TE_TELEPORT, other.origin);
    materialise(other, exit.origin, exit.mangle);
    makevectors(exit.mangle);
    other.velocity = v_forward * 300;
}

void trigger_teleport()
{
    InitTrigger(teleport_touch);
    self.use = teleport_use;
}

void info_teleport_destination()
{
    self.mangle = self.angles;
    self.origin += '0 0 27';  // maps mark the feet
}

void push_touch()
{
    if (other.health <= 0 && other.classname != "grenade")
        return;
    other.velocity = self.movedir * (self.speed * 10);
    if (self.spawnflags & PUSH_ONCE)
        schedule(self, SUB_Remove, 0);
}

void trigger_push()
{
    InitTrigger(push_touch);
    if (!self.speed)
        self.speed = 1000;
}

.float scalded_until;

void hurt_touch()
{
    if (!other.takedamage || time < other.scalded_until)
        return;
    other.scalded_until = time + 1;
    hurt(other, world, self, self.dmg, "");
}

void trigger_hurt()
{
    InitTrigger(hurt_touch);
    if (!self.dmg)
        self.dmg = 5;
}
