// Capture the Flag by Threewave's rules. Red, the first team, wears colour 4, and blue 13.

#include "base.qh"
#include "flag.qh"

void flag_touch()
{
    if (!is_live_player(other))
        return;
    if (trousers_of(other) != self.style) {
        pick_up();
    } else if (self.origin != self.oldorigin) {
        put_down(self, self.oldorigin);
        announce(other.netname, " returns the flag", "", "");
    } else if (other.carried) {
        capture();
    }
}

void item_flag_team1() { self.style = 4; place_flag(flag_touch); }
void item_flag_team2() { self.style = 13; place_flag(flag_touch); }
