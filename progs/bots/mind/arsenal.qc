// A mod's own weapons. A bot finds them by going through its weapons as a person would, and all
// bots learn what each is good for by firing it.

#define MAX_NOVELTIES 16

const float NEXT_WEAPON = 10;  // impulse
const float TOUR_LENGTH = 24;  // the impulses 1 to 8, and then the next weapon again and again
const float MOST_PRESSES = 16;

// A new weapon counts as having done this well, so that it gets its chance.
const float HOPED_DAMAGE = 160, HOPED_SECONDS = 1;

const float ID_ITEMS = 8388607 - 128;  // the bits of .items that id's game uses

enum : int { CLOSE, MIDDLE, FAR, RANGES };

typedef struct {
    string model;  // the one in the player's hands
    float impulse;
    float pace;    // of its missiles, if any have been seen
    float is_lobbed, is_explosive;
    float damage[RANGES], seconds[RANGES];
} novelty_t;

nosave novelty_t novelties[MAX_NOVELTIES];
nosave int novelty_count;

.float playerclass;     // Team Fortress

.int bot_novelty;       // the one in hand
.int bot_novelties;     // a bit for each that it has
.int bot_last_fired;
.int bot_reaching_for;
.float bot_tries;
.float bot_displaced;   // id's weapons whose impulse and bit a novelty has taken
.float bot_is_touring, bot_presses, bot_last_press;
.vector bot_kit;        // what it had at its last tour

// The impulses 1 to 8 select the axe, and then the guns in the order of their bits.
float weapon_of_impulse(float number)
{
    return (number == 1) ? IT_AXE : 1 << (int)(number - 2);
}

string id_weapon_model(float gun)
{
    switch (gun) {
    case IT_SHOTGUN:          return "progs/v_shot.mdl";
    case IT_SUPER_SHOTGUN:    return "progs/v_shot2.mdl";
    case IT_NAILGUN:          return "progs/v_nail.mdl";
    case IT_SUPER_NAILGUN:    return "progs/v_nail2.mdl";
    case IT_GRENADE_LAUNCHER: return "progs/v_rock.mdl";
    case IT_ROCKET_LAUNCHER:  return "progs/v_rock2.mdl";
    case IT_LIGHTNING:        return "progs/v_light.mdl";
    }
    return "progs/v_axe.mdl";
}

int band_of(float range)
{
    return (range < 100) ? CLOSE : ((range < 400) ? MIDDLE : FAR);
}

// Which novelty self holds. One that nobody has held before is added, if `impulse` brought it up.
int novelty_in_hand(float impulse)
{
    if (self.weaponmodel == "" || self.weaponmodel == id_weapon_model(self.weapon))
        return 0;
    for (int n = 1; n <= novelty_count; n++)
        if (novelties[n].model == self.weaponmodel)
            return n;
    if (!impulse || novelty_count == MAX_NOVELTIES - 1)
        return 0;
    n = ++novelty_count;
    novelties[n].model = self.weaponmodel;
    novelties[n].impulse = impulse;
    return n;
}

void begin_tour()
{
    self.bot_is_touring = TRUE;
    self.bot_presses = self.bot_last_press = self.bot_displaced = 0;
    self.bot_reaching_for = self.bot_novelties = 0;
}

// A new class, or an item that id's game lacks, may mean new weapons.
void check_kit()
{
    vector kit = [self.items - (self.items & ID_ITEMS), self.playerclass, 1];
    if (kit != self.bot_kit)
        begin_tour();
    self.bot_kit = kit;
}

void continue_tour()
{
    // In some mods the next weapon is a runaway loop, so it takes a sign that there is more to find.
    float may_have_more = self.bot_kit_x || self.playerclass;
    self.bot_is_touring = (self.bot_presses < (may_have_more ? TOUR_LENGTH : 8));
    if (!self.bot_is_touring)
        return;
    self.bot_presses++;
    self.impulse = self.bot_last_press = (self.bot_presses <= 8) ? self.bot_presses : NEXT_WEAPON;
}

// An impulse may bring up several weapons in turn. One that never comes is lost or out of ammunition.
void continue_reaching()
{
    int wanted = self.bot_reaching_for;
    if (wanted == self.bot_novelty) {
        self.bot_reaching_for = 0;
    } else if (self.bot_tries++ < MOST_PRESSES) {
        self.impulse = novelties[wanted].impulse;
    } else {
        self.bot_novelties &~= 1i << wanted;
        self.bot_reaching_for = 0;
    }
}

// Runs in every frame, as a tour or a search takes a press in each.
void handle_weapons()
{
    if (self.impulse || is_held())
        return;
    float press = self.bot_last_press;
    self.bot_last_press = 0;
    if (self.weaponmodel != "")  // some mods hide a weapon while it reloads
        self.bot_novelty = novelty_in_hand(press);
    self.bot_novelties |= 1i << self.bot_novelty;
    if (press && press < NEXT_WEAPON && self.bot_novelty && self.weapon == weapon_of_impulse(press))
        self.bot_displaced |= self.weapon;
    if (self.bot_reaching_for)
        continue_reaching();
    else if (self.bot_is_touring && !self.bot_foe)
        continue_tour();
}

void reach_for(int novelty)
{
    if (novelty != self.bot_reaching_for)
        self.bot_tries = 0;
    self.bot_reaching_for = novelty;
}

// Its damage in a second of firing.
float novelty_merit(int n, float range)
{
    int band = band_of(range);
    if (novelties[n].is_explosive && band == CLOSE)
        return 1;
    return (novelties[n].damage[band] + HOPED_DAMAGE) / (novelties[n].seconds[band] + HOPED_SECONDS);
}

void study_missile(entity missile)
{
    int n = self.bot_novelty;
    if (!n || n != self.bot_last_fired || vlen(missile.origin - self.origin) > 200)
        return;
    novelties[n].pace = max(novelties[n].pace, vlen(missile.velocity));
    novelties[n].is_lobbed = (missile.movetype == MOVETYPE_BOUNCE);
    novelties[n].is_explosive |= (novelties[n].is_lobbed || self.weapon == IT_ROCKET_LAUNCHER);
}

.entity bot_quarry;  // whom it was firing at, and how much they could take
.float bot_quarry_strength;

// Runs in every frame, before the trigger is let go.
void study_weapon()
{
    int n = self.bot_novelty;
    entity foe = self.bot_foe;
    float strength = max(0, foe.health) + foe.armorvalue;
    if (self.button0)
        self.bot_last_fired = n;
    if (n && foe && foe == self.bot_quarry) {
        int band = band_of(vlen(foe.origin - self.origin));
        novelties[n].seconds[band] += self.button0 * frametime;
        if (foe.dmg_inflictor == self || foe.dmg_inflictor.owner == self)
            novelties[n].damage[band] += max(0, self.bot_quarry_strength - strength);
    }
    self.bot_quarry = foe;
    self.bot_quarry_strength = strength;
}
