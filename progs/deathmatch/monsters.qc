// What any walking monster does: keep watch, give chase, and decide when to attack.
//
// A monster supplies its own animations as .th_stand, .th_run, .th_missile and .th_die, and calls
// ai_stand or ai_run from them ten times a second.

.void() th_stand;
.void() th_run;
.void() th_missile;

const float SIGHT_RANGE = 1000;

float visible(entity e)
{
    traceline(self.origin + self.view_ofs, e.origin + e.view_ofs, MOVE_NOMONSTERS, self);
    return trace_fraction == 1;
}

float FindTarget()
{
    entity player = checkclient();
    if (!is_live_player(player) || (player.items & IT_INVISIBILITY))
        return FALSE;
    if (vlen(player.origin - self.origin) > SIGHT_RANGE || !visible(player))
        return FALSE;
    self.enemy = player;
    return TRUE;
}

// Starts an attack on self's enemy, who is in sight, if this is a good moment. Returns whether.
float CheckAttack()
{
    if (!self.th_missile || time < self.attack_finished)
        return FALSE;
    if (random() * SIGHT_RANGE < vlen(self.enemy.origin - self.origin))
        return FALSE;
    self.attack_finished = time + 1 + random();
    self.th_missile();
    return TRUE;
}

void ai_face()
{
    self.ideal_yaw = vectoyaw(self.enemy.origin - self.origin);
    ChangeYaw();
}

void ai_stand()
{
    if (!is_live_player(self.enemy))
        if (!FindTarget())
            return;
    self.attack_finished = time + 1;
    schedule(self, self.th_run, 0.1);
}

void ai_run(float distance)
{
    if (!is_live_player(self.enemy)) {
        self.enemy = world;
        schedule(self, self.th_stand, 0.1);
        return;
    }
    if (visible(self.enemy))
        if (CheckAttack())
            return;
    self.goalentity = self.enemy;
    movetogoal(distance);
}

void walkmonster_wake()
{
    setorigin(self, self.origin + '0 0 1');
    droptofloor();
    self.th_stand();
}

// The last step of a monster's spawn function.
void walkmonster_start()
{
    total_monsters += 1;
    self.flags = self.flags | FL_MONSTER;
    self.takedamage = DAMAGE_AIM;
    self.view_ofs = '0 0 25';
    self.ideal_yaw = self.angles_y;
    self.yaw_speed = 20;
    schedule(self, walkmonster_wake, 0.1 + random() / 2);  // so that they do not all think at once
}
