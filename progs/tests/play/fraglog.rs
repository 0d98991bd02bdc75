//! The frag log, alone and stacked with the other addons.

use std::fs;
use std::path::Path;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::stage::{MODS, Stage, hall};

fn entries(folder: &Path) -> Vec<Value> {
    let log = fs::read_to_string(folder.join("data/frags.jsonl")).unwrap();
    log.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_name_of_every_byte_comes_back_whole() {
    let folder = tempfile::tempdir().unwrap();
    let stage = Stage::in_folder(MODS[0], folder.path()).map(&hall());
    let mut game = stage.addon("fraglog.dat").start();
    let (_, bob) = (game.join("Ada", -300.0), game.join("Bob", -200.0));
    let name: Vec<u8> = (1..=255).collect();
    game.set_field(bob, "netname", game.server.game().vm().string(&name).unwrap());
    game.set_field(bob, "health", 1.0);
    game.command("as Ada +attack");

    let [mut entry] = entries(folder.path()).try_into().unwrap();
    assert!((1.0..3.0).contains(&entry["time"].take().as_f64().unwrap()));
    let victim: String = name.into_iter().map(char::from).collect();
    let date = entry["date"].take();
    let digits_as_zeros = date.as_str().unwrap().replace(|c: char| c.is_ascii_digit(), "0");
    assert_eq!(digits_as_zeros, "0000-00-00T00:00:00");
    let expected = json!({
        "map": "test", "time": null, "killer": "Ada", "victim": victim, "cause": "player",
        "weapon": "shotgun", "date": null, "killer_team": null, "victim_team": null,
        "killer_is_bot": false, "victim_is_bot": false,
    });
    assert_eq!(entry, expected);
}

#[test]
fn a_line_tells_the_teams_and_who_is_a_bot() {
    for (main, teams) in MODS.into_iter().zip([["4", "13"], ["red", "blue"]]) {
        let folder = tempfile::tempdir().unwrap();
        let stage = Stage::in_folder(main, folder.path()).map(&hall()).set("teamplay", 1);
        let mut game = stage.addon("fraglog.dat").bots(0).start();
        game.join("Ada", 0.0);
        game.command("as Ada team blue; as Ada color 13; bots 1");
        assert!(game.play_until(10.0, |game| game.deaths() == 1));
        let [entry] = entries(folder.path()).try_into().unwrap();
        let members = ["killer_team", "victim_team", "killer_is_bot", "victim_is_bot"];
        assert_eq!(json!(members.map(|it| &entry[it])), json!([teams[0], teams[1], true, false]));
    }
}

#[test]
fn the_four_addons_play_together_in_every_order_and_each_death_is_logged() {
    let addons = ["bots.dat", "instagib.dat", "warden.dat", "fraglog.dat"];
    for (order, main) in addons.into_iter().permutations(4).zip(MODS.into_iter().cycle()) {
        let folder = tempfile::tempdir().unwrap();
        let stage = Stage::in_folder(main, folder.path()).map(&hall()).set("wardens", 1);
        let mut game = order.iter().fold(stage, |stage, name| stage.addon(name)).start();
        let ada = game.join("Ada", -200.0);
        game.set_field(ada, "health", 1.0);
        assert!(game.play_until(10.0, |game| game.has_said("cut down by a warden")), "{order:?}");
        game.join("Bob", 300.0);
        game.command("bots 1");
        assert!(
            game.play_until(10.0, |game| game.has_said("Bob was killed by Anvil")),
            "{order:?}"
        );

        let log = entries(folder.path());
        assert_eq!(log.len(), game.deaths(), "{order:?}");
        assert_eq!((&log[0]["killer"], &log[0]["cause"]), (&json!(null), &json!("warden_spike")));
    }
}
