//! The cvar `bots`, and who gets the server's slots.

use crate::stage::{MODS, Stage};

#[test]
fn the_count_follows_the_cvar_and_survives_kicks_and_map_changes() {
    for main in MODS {
        let mut game = Stage::new(main).bots(3).set("maxclients", 32).start();
        for (command, count) in [
            ("echo", 3),
            ("bots 6", 6),
            ("kick Cinder", 6),
            ("bots 2.5", 2),
            ("changelevel test", 2),
            ("addon reload bots.dat", 2),
            ("bots -1", 0),
            ("bots 999", 31),
            ("addon unload bots.dat", 0),
        ] {
            game.command(command);
            assert_eq!(game.players().len(), count, "{main}: {command}");
        }
    }
}

#[test]
fn the_newest_bot_makes_room_for_a_person_and_comes_back() {
    let mut game = Stage::new(MODS[1]).bots(8).set("maxclients", 4).start();
    game.play(0.5);
    assert_eq!(game.names(), ["Anvil", "Bramble", "Cinder"]);
    game.command("join Ada");
    assert_eq!(game.names(), ["Anvil", "Bramble", "Ada"]);
    game.command("join Bob");
    assert_eq!(game.names(), ["Anvil", "Bob", "Ada"]);
    game.command("kick Ada; kick Bob");
    assert_eq!(game.names(), ["Anvil", "Bramble", "Cinder"]);
}

#[test]
fn bots_that_are_loaded_in_mid_match_or_reloaded_play_on() {
    let mut game = Stage::new(MODS[0]).start();
    game.play(2.0);
    for command in ["addon load bots.dat; bots 4", "addon reload bots.dat"] {
        let deaths = game.deaths();
        game.command(command);
        assert!(game.play_until(30.0, |game| game.deaths() > deaths + 2), "{command}");
    }
}

#[test]
fn bots_need_nothing_of_a_mod_but_its_entry_points() {
    let mut game = Stage::with_empty_mod().bots(2).start();
    game.play(2.0);
    assert_eq!(game.names(), ["Anvil", "Bramble"]);
}
