// The main progs of every_function.c.

float(float a, vector v) from_c = #100;
void() call_back = #101;
void() end_vm = #102;
string(float f) ftos = #26;

entity self;
float time;
vector place;
.float health;

float relay(float a) { return from_c(a, '1 2 3'); }
float height() { return place_z + time + self.health; }
string describe(float f) { return ftos(f); }
void spin() { while (1) {} }
void outer() { call_back(); }
float last_words() { end_vm(); return 7; }
void item_health() { self.health = 25; }
