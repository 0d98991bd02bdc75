//! The owner's controls, and who gets the server's slots.

use std::fs;

use crate::stage::{MODS, Match, Stage, hall};

#[test]
fn the_count_follows_the_cvar_and_survives_map_changes() {
    for main in MODS {
        let mut game = Stage::new(main).bots(3).set("maxclients", 32).start();
        for (command, count) in [
            ("echo", 3),
            ("bots 6", 6),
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

#[track_caller]
fn check(game: &mut Match, steps: &[(&str, &str)]) {
    for (command, names) in steps {
        game.command(command);
        assert_eq!(game.names().join(" "), *names, "after {command}");
    }
}

fn empty_hall() -> Stage {
    Stage::new(MODS[1]).map(&hall()).bots(0)
}

#[test]
fn bot_fill_keeps_people_and_bots_together_at_a_number() {
    let steps = [
        ("bot_fill 3", "Anvil Bramble Cinder"),
        ("join Ada", "Anvil Bramble Ada"),
        ("join Bob; join Cy; join Di", "Bob Ada Cy Di"),
        ("bots 1", "Anvil Bob Ada Cy Di"),
        ("bots 0; kick Bob; kick Cy; kick Di", "Anvil Bramble Ada"),
    ];
    check(&mut empty_hall().start(), &steps);
}

#[test]
fn a_bot_leaves_the_larger_team() {
    let mut game = empty_hall().set("teamplay", 1).set("bot_fill", 4).start();
    game.play(0.5);
    game.server.command(b"join Ada; as Ada team red");
    check(&mut game, &[("echo", "Anvil Bramble Dynamo Ada")]);
}

#[test]
fn bots_can_be_kept_off_an_empty_server() {
    let steps = [("bots 2", ""), ("join Ada", "Ada Anvil Bramble"), ("kick Ada", "")];
    check(&mut empty_hall().set("bot_min_people", 1).start(), &steps);
}

#[test]
fn a_kicked_bot_stays_out_until_the_next_map() {
    let steps = [
        ("bots 3", "Anvil Bramble Cinder"),
        ("kick Bramble", "Anvil Cinder"),
        ("bots 4", "Anvil Dynamo Cinder Ember"),
        ("changelevel test", "Anvil Bramble Cinder Dynamo"),
    ];
    check(&mut empty_hall().start(), &steps);
}

#[test]
fn names_come_from_a_cvar_then_a_file_however_it_was_saved_and_then_our_own() {
    for (list, file) in [
        ("Ann Bo", &b"Cy Twombly\nDi\n"[..]),
        (" Ann, Bo,,", b"\xef\xbb\xbf\r\nCy Twombly \r\n\r\n\"Di\\\""),
        ("Ann", b"Bo\rCy Twombly\rDi\rann\r"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("names.txt"), file).unwrap();
        let stage = Stage::in_folder(MODS[1], folder.path()).map(&hall()).bots(5);
        let mut game = stage.set("bot_names", list).set("bot_names_file", "names.txt").start();
        game.play(0.5);
        assert_eq!(game.names(), ["Ann", "Bo", "Cy Twombly", "Di", "Ember"], "{list}");
    }
}

#[test]
fn a_missing_file_of_names_is_reported_once() {
    let mut game = empty_hall().set("bot_names_file", "lost.txt").start();
    check(&mut game, &[("bots 2", "Anvil Bramble")]);
    assert_eq!(game.lines().iter().filter(|line| line.contains("lost.txt")).count(), 1);
}

#[test]
fn most_of_the_players_can_vote_bots_in_and_out_where_the_owner_allows_it() {
    let steps = [
        ("join Ada; join Bob", "Ada Bob"),
        ("as Ada cmd addbot; as Bob cmd addbot", "Ada Bob"),
        ("bot_vote 1", "Ada Bob"),
        ("as Ada addbot; as Ada addbot", "Ada Bob"),
        ("as Bob addbot", "Ada Bob Anvil"),
        ("as Ada addbot; as Bob addbot", "Ada Bob Anvil"),
        ("changelevel test", "Ada Bob Anvil"),
        ("as Ada removebot; as Bob removebot", "Ada Bob"),
    ];
    check(&mut empty_hall().start(), &steps);
}
