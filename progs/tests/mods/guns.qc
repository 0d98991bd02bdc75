// Two weapons that id's game lacks, which only `impulse 10` brings up. One is deadly and one harmless.

#include "base.qh"

const float IT_RAILGUN = 128, IT_TICKLER = 8388608;

__wrap void PutClientInServer()
{
    prior();
    self.items |= IT_RAILGUN | IT_TICKLER;
    self.ammo_shells = 100;
}

__wrap void cycle_weapon(float stride)
{
    if (self.weapon == IT_SHOTGUN)
        wield(IT_TICKLER);
    else
        wield((self.weapon == IT_TICKLER) ? IT_RAILGUN : IT_SHOTGUN);
}

__wrap string view_model(float gun)
{
    if (gun == IT_RAILGUN || gun == IT_TICKLER)
        return (gun == IT_RAILGUN) ? "progs/v_rail.mdl" : "progs/v_tickle.mdl";
    return prior(gun);
}

__wrap void W_Attack()
{
    if (self.weapon != IT_RAILGUN && self.weapon != IT_TICKLER) {
        prior();
        return;
    }
    self.attack_finished = time + 0.5;
    makevectors(self.v_angle);
    traceline(self.origin + '0 0 16', self.origin + v_forward * 2000, MOVE_NORMAL, self);
    if (trace_ent.takedamage && self.weapon == IT_RAILGUN)
        T_Damage(trace_ent, self, self, 60);
}
