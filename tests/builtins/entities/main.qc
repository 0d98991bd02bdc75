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
}
