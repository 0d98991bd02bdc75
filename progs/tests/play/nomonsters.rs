//! The addon that takes the monsters away.

use crate::stage::{MODS, Match, Stage, hall};

/// A soldier in the open, and one in a closed room whose death shows a message.
fn start() -> Match {
    let mut map = hall();
    map.carve([[600, -128, 0], [900, 128, 384]]);
    map.place("info_player_start", [-448, 0, 25], &[]);
    map.place("monster_army", [0, 0, 25], &[]);
    map.place("monster_army", [850, 0, 25], &[("target", "gate")]);
    map.place("trigger_relay", [0, 0, 0], &[("targetname", "gate"), ("message", "The gate opens")]);
    let stage = Stage::new(MODS[0]).map(&map).set("deathmatch", 0).set("coop", 1);
    stage.addon("nomonsters.dat").start()
}

fn total_monsters(game: &Match) -> f32 {
    let vm = game.server.game().vm();
    vm.get(vm.global("total_monsters").unwrap())
}

#[test]
fn a_monsters_targets_fire_when_a_player_reaches_its_place() {
    let mut game = start();
    let ada = game.join("Ada", -200.0);
    game.play(10.0);
    assert_eq!((game.field(ada, "health"), total_monsters(&game)), (100.0, 1.0));
    assert!(!game.has_said("The gate opens"));

    game.set_field(ada, "origin", [700.0, 0.0, 25.0]);
    game.play(10.0);
    assert!(game.has_said("The gate opens"));
    assert_eq!((game.field(ada, "health"), total_monsters(&game)), (100.0, 0.0));
}

#[test]
fn unloading_it_wakes_the_monsters_that_wait() {
    let mut game = start();
    let ada = game.join("Ada", -200.0);
    game.play(1.0);
    game.command("addon unload nomonsters.dat");
    game.set_field(ada, "origin", [700.0, 0.0, 25.0]);
    assert!(game.play_until(10.0, |game| game.field::<f32>(ada, "health") < 100.0));
}
