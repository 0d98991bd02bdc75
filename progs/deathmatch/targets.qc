// How one map entity sets off others: .target, .killtarget, .message and .delay.

void remove_named(string name)
{
    for (entity e = find(world, targetname, name); e; e = find(e, targetname, name))
        remove(e);
}

void use_named(string name)
{
    entity user = self, previous = other, cause = activator;
    for (entity e = find(world, targetname, name); e; e = find(e, targetname, name)) {
        self = e;
        other = user;
        activator = cause;
        if (self.use)
            self.use();
    }
    self = user;
    other = previous;
}

void fire_targets()
{
    if (self.message != "" && is_player(activator))
        centerprint(activator, self.message);
    if (self.killtarget != "")
        remove_named(self.killtarget);
    if (self.target != "")
        use_named(self.target);
}

void fire_delayed_targets()
{
    activator = self.enemy;
    fire_targets();
    remove(self);
}

// Fires self's targets on behalf of `activator`.
void SUB_UseTargets()
{
    if (!self.delay) {
        fire_targets();
        return;
    }
    // A stand-in waits, because self may have other things to think about, or be gone.
    entity timer = spawn();
    timer.enemy = activator;
    timer.message = self.message;
    timer.killtarget = self.killtarget;
    timer.target = self.target;
    schedule(timer, fire_delayed_targets, self.delay);
}
