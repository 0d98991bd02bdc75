//! The monster addon.

use crate::stage::{MODS, Stage, hall};

#[test]
fn a_warden_from_the_map_hunts_a_player_down_and_gets_the_credit() {
    let mut map = hall();
    map.place("monster_warden", [400, 0, 25], &[("angle", "180")]);
    for main in MODS {
        let mut game = Stage::new(main).map(&map).addon("warden.dat").start();
        game.join("Ada", -300.0);
        assert!(game.play_until(20.0, |game| game.deaths() == 1), "{main}");
        assert!(game.has_said("Ada was cut down by a warden"), "{main}");
        assert!(!game.has_said("Ada died"), "{main}");
        assert_eq!(game.frags(), [-1]);
    }
}

#[test]
fn the_cvar_posts_wardens_and_they_can_be_killed() {
    let mut game = Stage::new(MODS[0]).map(&hall()).addon("warden.dat").set("wardens", 1).start();
    let ada = game.join("Ada", -480.0);
    game.set_field(ada, "health", 9999.0);
    game.command("as Ada +attack");
    let vm = game.server.game().vm();
    let killed = vm.global::<f32>("killed_monsters").unwrap();
    assert!(game.play_until(10.0, |game| game.server.game().vm().get(killed) == 1.0));
}

#[test]
fn the_mods_own_monsters_and_obituaries_are_left_alone() {
    let mut map = hall();
    map.place("info_player_start", [-448, 0, 25], &[]);
    map.place("monster_army", [0, 0, 25], &[]);
    let mut game = Stage::new(MODS[0]).map(&map).set("coop", 1).addon("warden.dat").start();
    let ada = game.join("Ada", -200.0);
    game.set_field(ada, "health", 1.0);
    assert!(game.play_until(20.0, |game| game.has_said("Ada died")));
}
