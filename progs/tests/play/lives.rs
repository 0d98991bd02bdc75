//! Co-op with limited lives.

use multiprogs_sim::Happening;

use crate::stage::{MODS, Match, Stage, hall};

fn start(main: &str, cvar: &str) -> Match {
    let mut map = hall();
    map.place("info_player_start", [-448, 0, 25], &[]);
    let stage = Stage::new(main).map(&map).set("deathmatch", 0).set("coop", 1);
    stage.set(cvar, 2).addon("lives.dat").start()
}

fn die_and_press_fire(game: &mut Match, name: &str) {
    game.command(&format!("as {name} kill"));
    game.play(1.0);
    game.command(&format!("as {name} +attack"));
    game.command(&format!("as {name} -attack"));
}

#[test]
fn the_spent_watch_and_the_map_starts_again_when_all_are() {
    for (main, cvar) in [(MODS[0], "lives"), (MODS[0], "gamecfg"), (MODS[1], "lives")] {
        let mut game = start(main, cvar);
        let starts = |game: &Match| game.count(|what| matches!(what, Happening::MapStarted(_)));
        let (ada, _) = (game.join("Ada", -300.0), game.join("Bob", 300.0));
        die_and_press_fire(&mut game, "Ada");
        assert_eq!(game.field::<f32>(ada, "health"), 100.0, "{main}");
        assert!(game.has_said("Lives left: 1"), "{main}");

        die_and_press_fire(&mut game, "Ada");
        assert!(game.has_said("Ada is out of lives"), "{main}");
        die_and_press_fire(&mut game, "Ada");
        assert_eq!((game.field(ada, "solid"), starts(&game)), (0.0, 1), "{main}");

        die_and_press_fire(&mut game, "Bob");
        die_and_press_fire(&mut game, "Bob");
        assert_eq!((game.field(ada, "lives_begun"), starts(&game)), (1.0, 2), "{main}");
    }
}

#[test]
fn deathmatch_has_no_limit() {
    let mut game = Stage::new(MODS[0]).map(&hall()).set("lives", 1).addon("lives.dat").start();
    let ada = game.join("Ada", 0.0);
    die_and_press_fire(&mut game, "Ada");
    assert_eq!(game.field::<f32>(ada, "health"), 100.0);
}
