// The map as a whole: what must be loaded for it, its lights, and the start of each frame.

const float LIGHT_START_OFF = 1;  // spawnflag
const float FIRST_SWITCHED_STYLE = 32;

void precache_players()
{
    precache_model("progs/player.mdl");
    precache_model("progs/eyes.mdl");
    precache_model("progs/backpack.mdl");
    precache_sound("player/plyrjmp8.wav");
    precache_sound("player/land2.wav");
    precache_sound("player/pain1.wav");
    precache_sound("player/death1.wav");
    precache_sound("misc/r_tele1.wav");
    precache_sound("items/itembk2.wav");
    precache_sound("weapons/lock4.wav");
}

void precache_weapons()
{
    precache_model(view_model(IT_AXE));
    for (float gun = IT_SHOTGUN; gun <= IT_LIGHTNING; gun *= 2)
        precache_model(view_model(gun));
    precache_model("progs/spike.mdl");
    precache_model("progs/s_spike.mdl");
    precache_model("progs/grenade.mdl");
    precache_model("progs/missile.mdl");
    precache_model("progs/bolt2.mdl");
    precache_sound("weapons/ax1.wav");
    precache_sound("weapons/guncock.wav");
    precache_sound("weapons/shotgn2.wav");
    precache_sound("weapons/rocket1i.wav");
    precache_sound("weapons/spike2.wav");
    precache_sound("weapons/grenade.wav");
    precache_sound("weapons/bounce.wav");
    precache_sound("weapons/sgun1.wav");
    precache_sound("weapons/lhit.wav");
}

void worldspawn()
{
    read_rules();
    precache_players();
    precache_weapons();
    for (float i = 0; i < FIRST_SWITCHED_STYLE; i++)
        lightstyle(i, "m");
}

void StartFrame()
{
    read_rules();
    CheckRules();
}

void main() {}

void show_light()
{
    lightstyle(self.style, (self.spawnflags & LIGHT_START_OFF) ? "a" : "m");
}

void switch_light()
{
    if (self.spawnflags & LIGHT_START_OFF)
        self.spawnflags = without(self.spawnflags, LIGHT_START_OFF);
    else
        self.spawnflags = self.spawnflags | LIGHT_START_OFF;
    show_light();
}

// Light is baked into the map, so only one that can be switched needs an entity.
void light()
{
    if (self.style < FIRST_SWITCHED_STYLE) {
        remove(self);
        return;
    }
    self.use = switch_light;
    show_light();
}

void place_flame(string shape, float look)
{
    setmodel(self, precache_model(shape));
    self.frame = look;
    makestatic(self);
}

void light_fluoro()                { light(); }
void light_fluorospark()           { light(); }
void light_torch_small_walltorch() { place_flame("progs/flame.mdl", 0); }
void light_flame_small_yellow()    { place_flame("progs/flame2.mdl", 0); }
void light_flame_small_white()     { place_flame("progs/flame2.mdl", 0); }
void light_flame_large_yellow()    { place_flame("progs/flame2.mdl", 1); }

void info_notnull() {}
