// A player must pick a team and a class to play, and is kicked for not wearing what they are told to.
// The names are those of Team Fortress.

#include "base.qh"
#include "flag.qh"

.float team_no, playerclass, goal_no, owned_by, items_allowed;
.float checked_at;
var float number_of_teams = 2;

float team_colour()
{
    return (self.team_no == 1) ? 13 : 4;
}

void TeamFortress_TeamSet(float number)
{
    self.team_no = number;
    self.checked_at = time + 1;
    give_colour(team_colour());
    stuffcmd(self, (number == 1) ? "team blue;skin tf_blue\n" : "team red;skin tf_red\n");
}

__wrap void PutClientInServer()
{
    prior();
    move_to_start((self.team_no == 1) ? "info_player_team1" : "info_player_team2");
    if (self.playerclass)
        return;
    self.solid = SOLID_NOT;
    self.takedamage = DAMAGE_NO;
}

__wrap void ImpulseCommands()
{
    float choice = self.impulse - 100;
    if (!self.team_no && (self.impulse == 140 || self.impulse == 141)) {
        TeamFortress_TeamSet(self.impulse - 139);
    } else if (self.team_no && choice >= 1 && choice <= 9 && choice != cvar("banned_class")) {
        self.playerclass = choice;
        PutClientInServer();
    }
    prior();
}

__wrap void PlayerPreThink()
{
    prior();
    if (self.team_no && time > self.checked_at)
        if (trousers_of(self) != team_colour() || user_info(self, "skin") == "")
            stuffcmd(self, "disconnect\n");
}

void item_touch_by_team()
{
    if (is_live_player(other) && other.team_no == self.team_no)
        pick_up();
}

void goal_touch()
{
    if (is_live_player(other) && other.carried.goal_no == self.items_allowed)
        capture();
}

void item_tfgoal() { place_flag(item_touch_by_team); }
void info_tfgoal() { place_flag(goal_touch); }
void info_player_team1() {}
void info_player_team2() {}
