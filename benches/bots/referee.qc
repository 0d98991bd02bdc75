// An addon that watches a match from the outside, knowing nothing of who is playing. At the time in
// the cvar `referee_report` it prints how many of the map's items were reached, and for what share
// of their lives players were stuck.

#pragma PROGS_DAT referee.dat
#include "multiprogs.qh"

// Whoever stays this near one spot for this long is stuck, and has been all along.
const float STUCK_RADIUS = 32, STUCK_TIME = 2;
const float COUNT_ITEMS_AT = 1.5;

.entity referee_next;  // among the items that nobody has reached
.vector referee_anchor;
.float referee_still_for;

var void() mod_StartFrame;
float item_count, reached_count, alive_seconds, stuck_seconds, has_reported;
entity unreached;

void count_items()
{
    for (entity e = nextent(world); e; e = nextent(e)) {
        if (!(e.flags & FL_ITEM) || e.classname == "" || e.classname == "backpack")
            continue;
        e.referee_next = unreached;
        unreached = e;
        item_count++;
    }
}

float overlap(entity a, entity b)
{
    vector gap = a.absmin + a.absmax - b.absmin - b.absmax;
    vector reach = a.absmax - a.absmin + b.absmax - b.absmin;
    return fabs(gap_x) <= reach_x && fabs(gap_y) <= reach_y && fabs(gap_z) <= reach_z;
}

void strike_off_items(entity player)
{
    entity item = unreached, next;
    for (unreached = world; item; item = next) {
        next = item.referee_next;
        if (overlap(player, item)) {
            reached_count++;
        } else {
            item.referee_next = unreached;
            unreached = item;
        }
    }
}

void watch(entity player)
{
    if (player.health <= 0 || vlen(player.origin - player.referee_anchor) > STUCK_RADIUS) {
        if (player.referee_still_for > STUCK_TIME)
            dprint("stuck at ", vtos(player.referee_anchor), "\n");
        player.referee_anchor = player.origin;
        player.referee_still_for = 0;
    }
    if (player.health <= 0)
        return;
    alive_seconds += frametime;
    float was_stuck = player.referee_still_for > STUCK_TIME;
    player.referee_still_for += frametime;
    if (player.referee_still_for > STUCK_TIME)
        stuck_seconds += was_stuck ? frametime : player.referee_still_for;
    strike_off_items(player);
}

void report()
{
    for (entity item = unreached; item; item = item.referee_next)
        dprint("never reached: ", item.classname, " at ", vtos(item.origin), "\n");
    print("referee: ", strcat(ftos(reached_count), " of ", ftos(item_count), " items, "),
          strcat(ftos(rint(stuck_seconds)), " of ", ftos(rint(alive_seconds)), " seconds stuck\n"));
    has_reported = TRUE;
}

void referee_StartFrame()
{
    mod_StartFrame();
    if (time < COUNT_ITEMS_AT || has_reported)
        return;
    if (!item_count)
        count_items();
    for (entity e = nextent(world); clienttype(e) != CLIENTTYPE_NOTACLIENT; e = nextent(e))
        if (clienttype(e) != CLIENTTYPE_DISCONNECTED)
            watch(e);
    if (time >= cvar("referee_report"))
        report();
}

void init()
{
    mod_StartFrame = hookfunction("StartFrame", referee_StartFrame);
}
