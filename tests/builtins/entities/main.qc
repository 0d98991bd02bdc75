#include "../common.qh"

entity place(string class, vector position, float kind)
{
    entity e = spawn();
    e.classname = class;
    e.solid = kind;
    setorigin(e, position);
    return e;
}

string members(entity e)
{
    string list = "";
    for (; e; e = e.chain)
        list = strcat(list, ftos(num_for_edict(e)));
    return list;
}

vector somewhere() { return [floor(random() * 64) - 32, floor(random() * 8), floor(random() * 8)]; }

// The chain that findradius must give, by looking at every entity.
string in_reach(vector centre, float radius)
{
    string list = "";
    for (entity e = nextent(world); e; e = nextent(e)) {
        vector apart = centre - (e.origin + (e.mins + e.maxs) * 0.5);
        if (e.solid && apart * apart <= radius * radius)
            list = strcat(ftos(num_for_edict(e)), list);
    }
    return list;
}

void change(entity e, float how)
{
    if (how == 0) remove(e);
    else if (how == 1) place("c", somewhere(), SOLID_BBOX);
    else if (how == 2) e.solid = floor(random() * 3);
    else if (how == 3) e.origin = somewhere();
    else if (how == 4) e.mins = somewhere();
    else if (how == 5) e.maxs_x = random() * 64;
    else if (how == 6) setsize(e, '0 0 0', somewhere() + '32 0 0');
    else copyentity(nextent(world), e);
}

void search_among_changes()
{
    float wrong, found;
    entity e = world;
    for (float round = 0; round < 2000; round++) {
        e = nextent(e);
        change(e ? e : place("c", somewhere(), SOLID_TRIGGER), e ? floor(random() * 8) : 2);
        vector centre = somewhere();
        string wanted = in_reach(centre, 12);
        wrong += members(findradius(centre, 12)) != wanted;
        found += wanted != "";
    }
    show_number("wrong chains among changes", wrong);
    show_number("most were not empty", found > 1000);
}

void worldspawn()
{
    entity near = place("a", '3 4 0', SOLID_BBOX);
    entity ghost = place("a", '0 0 0', SOLID_NOT);
    entity tall = place("b", '0 0 -20', SOLID_TRIGGER);
    entity far = place("a", '3 4 1', SOLID_BBOX);
    setsize(tall, '0 0 0', '0 0 40');
    show("solid centres in reach", members(findradius('0 0 0', 5)));
    show("by a built string", members(findchain(classname, chr2str(97))));
    show_number("by a float", num_for_edict(findfloat(near, solid, SOLID_BBOX)));

    ghost.health = 7;
    remove(ghost);
    remove(ghost);
    remove(world);
    show_number("after a gap", num_for_edict(nextent(near)));
    show_number("still readable", ghost.health);
    show_number("reused and clean", spawn().health);
    show_number("freed only once", num_for_edict(spawn()));

    copyentity(tall, far);
    show("copied", far.classname);
    search_among_changes();
}
