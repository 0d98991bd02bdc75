//! What bots do for their team: with flags, and beside a player in co-op.

use multiprogs_sim::blueprint::Blueprint;
use multiprogs_sim::bsp::Contents;

use crate::stage::{MODS, Match, Stage};

const RED_BASE: f32 = -1400.0;

/// A long hall with two screens across it, and a start in the middle.
fn field() -> Blueprint {
    let mut map = Blueprint::new("Field");
    map.carve([[-1536, -128, 0], [1536, 128, 256]]);
    map.fill([[-720, -128, 0], [-700, 32, 256]], Contents::SOLID);
    map.fill([[700, -32, 0], [720, 128, 256]], Contents::SOLID);
    map.place("info_player_deathmatch", [0, 0, 25], &[]);
    map
}

/// Bots that are all on the red team, which starts to play once they are there.
fn red_bots(count: u32) -> Match {
    let mut map = field();
    map.place("item_flag_team1", [RED_BASE as i16, 0, 0], &[]);
    map.place("item_flag_team2", [-RED_BASE as i16, 0, 0], &[]);
    // Bots that share a start would telefrag each other.
    (1..4).for_each(|n| map.place("info_player_deathmatch", [n * 100, 0, 25], &[]));
    let mut game = Stage::with_mod("ctf").map(&map).set("teamplay", 1).bots(count).start();
    game.play(0.4);
    (1..=count).for_each(|slot| game.server.command(format!("as {slot} color 4").as_bytes()));
    game
}

fn x_of(game: &Match, slot: u32) -> f32 {
    game.field::<[f32; 3]>(slot, "origin")[0]
}

/// Puts a person of this colour on the flag at `x`, and then at `refuge`.
fn steal_flag(game: &mut Match, colour: u32, x: f32, refuge: f32) -> u32 {
    game.server.command(format!("join Ada; as Ada color {colour}").as_bytes());
    game.play(0.05);
    let ada = game.players().len() as u32;
    game.set_field(ada, "origin", [x, 0.0, 25.0]);
    assert!(game.play_until(1.0, |game| game.has_said("Ada takes the flag")));
    game.set_field(ada, "origin", [refuge, 0.0, 25.0]);
    ada
}

#[test]
fn a_bot_fetches_the_other_flag_and_captures_it() {
    assert!(red_bots(1).play_until(25.0, |game| game.has_said("Anvil captures the flag")));
}

#[test]
fn a_bot_hunts_down_a_thief_and_returns_the_flag() {
    let mut game = red_bots(1);
    steal_flag(&mut game, 13, RED_BASE, 1000.0);
    assert!(game.play_until(30.0, |game| game.has_said("Anvil returns the flag")));
}

#[test]
fn a_bot_escorts_a_person_who_has_the_flag() {
    let mut game = red_bots(1);
    steal_flag(&mut game, 4, -RED_BASE, -1000.0);
    game.play(8.0);
    assert!(!game.play_until(10.0, |game| (x_of(game, 1) + 1000.0).abs() > 600.0));
}

#[test]
fn one_bot_in_four_defends() {
    let mut game = red_bots(4);
    game.play(10.0);
    assert!(!game.play_until(20.0, |game| x_of(game, 4) > RED_BASE + 800.0));
    assert!(game.has_said("captures the flag"));
}

#[test]
fn in_team_fortress_a_bot_carries_the_flag_to_the_goal_that_asks_for_it() {
    let mut map = field();
    map.place(
        "item_tfgoal",
        [1400, 0, 0],
        &[("goal_no", "2"), ("team_no", "1"), ("owned_by", "2")],
    );
    map.place("info_tfgoal", [-1400, 0, 0], &[("items_allowed", "2")]);
    let mut game = Stage::with_mod("fortress").map(&map).set("teamplay", 1).bots(1).start();
    assert!(game.play_until(25.0, |game| game.has_said("Anvil captures the flag")));
}

#[test]
fn in_co_op_a_bot_keeps_up_with_the_player() {
    let mut map = field();
    map.place("info_player_start", [0, 0, 25], &[]);
    let mut game = Stage::new(MODS[0]).map(&map).set("coop", 1).bots(0).start();
    let ada = game.join("Ada", 1400.0);
    game.command("bots 1");
    for x in [1400.0, -1400.0] {
        game.set_field(ada, "origin", [x, 0.0, 25.0]);
        assert!(game.play_until(13.0, |game| (x_of(game, 2) - x).abs() < 250.0), "{x}");
        assert!(!game.play_until(8.0, |game| (x_of(game, 2) - x).abs() > 600.0), "{x}");
    }
}
