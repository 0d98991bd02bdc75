#include "expect.qh"

entity self, world;
.string classname;
.float health;
.vector origin;
.void() think;
float order;

class Lamp
{
    float watts;
    vector glow;
    float slots[3];
    static float made = 10;
    const float LIMIT = 60;

    void() Lamp = { order = order * 10 + 1; made++; };
    virtual float(float hours) cost = { return watts * hours; };
    virtual string kind() { return "lamp"; }
    virtual void() think;
    nonvirtual entity() who = { return self; };
    nonvirtual void(__out float got) report = { got = watts; };
    nonvirtual float(float watts) hidden = { return watts; };
    get float doubled = { return watts * 2; };
    set float doubled = { watts = value / 2; };
};

void Lamp::think()
{
    health += 1;
    origin_z = glow_x;
}

class Strobe : Lamp
{
virtual:
    float cost(float hours) { return super::cost(hours) / rate; }
    string describe() { return strcat(kind(), "!"); }
public:
    float rate;
    Strobe();
};

Strobe::Strobe()
{
    order = order * 10 + 2;
    if (!rate)
        rate = 2;
}

float(.float field) is_health = { return field == health; };

// A sibling's member of the same name is its own.
class Bell : entity
{
    string watts;
    Later friend;
    nonvirtual float() check = { return is_health(::health); };
};

class Later { float n; };

float picks;
Lamp pick(Lamp lamp) { picks++; return lamp; }

void main()
{
    entity outer = self = spawn();
    Lamp lamp = spawn(Lamp, watts: 40, health: 5);
    EXPECT(lamp.classname == "Lamp" && lamp.cost(2) == 80 && self == outer);
    EXPECT(lamp.who() == lamp && self == outer);

    // A child's constructor runs first, and after the fields are set.
    order = 0;
    Strobe strobe = spawn(Strobe, watts: 40, rate: 4);
    EXPECT(order == 21 && strobe.rate == 4 && Lamp::made == 12);
    lamp = strobe;
    EXPECT(lamp.cost(2) == 20 && lamp.Lamp::cost(2) == 80 && strobe.describe() == "lamp!");
    EXPECT(((Strobe)lamp).rate == 4 && lamp.LIMIT == 60);

    // The arguments see the caller's `self`, and the object is evaluated once.
    self.health = 6;
    EXPECT(pick(lamp).cost(self.health) == 60 && picks == 1);
    lamp.report(self.health);
    EXPECT(outer.health == 40 && lamp.health == 0);
    EXPECT(lamp.hidden(1) == 40);

    // A member with the name of a field is that field, so the engine calls the method.
    lamp.glow = '7 0 0';
    self = lamp;
    self.think();
    EXPECT(lamp.health == 1 && lamp.origin == '0 0 7');

    float i = 2;
    lamp.slots[i] = 9;
    lamp.doubled += 20;
    EXPECT(lamp.slots[2] == 9 && lamp.watts == 50 && lamp.doubled == 100);

    Bell bell = spawn(spawn(), Bell, watts: "ding");
    bell.friend = spawn(Later, n: 3);
    EXPECT(bell.watts == "ding" && bell.check() && bell.friend.n == 3);

    // This is how a map makes one.
    self = spawn();
    spawnfunc_Strobe();
    EXPECT(((Strobe)self).rate == 2);
}
