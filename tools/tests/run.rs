//! `multiprogs run`, as a user meets it.

use std::fs;
use std::path::Path;
use std::process::Command;

use multiprogs_harness::tree;
use serde_json::{Value, json};

/// The exit status, stdout and stderr.
fn run_in(folder: &Path, args: &[&str]) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_multiprogs"));
    let output = command.current_dir(folder).arg("run").args(args).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    (output.status.code().unwrap(), stdout, stderr)
}

fn json_in(folder: &Path, args: &[&str]) -> Value {
    serde_json::from_str(&run_in(folder, &[args, &["--json"]].concat()).1).unwrap()
}

fn built_in(name: &str) -> &'static [u8] {
    multiprogs_progs::find(name).unwrap().dat
}

#[test]
fn with_no_arguments_four_bots_fight_in_our_arena() {
    let (status, stdout, stderr) = run_in(tree(&[]).path(), &[]);
    assert_eq!((status, stderr.as_str()), (0, ""));
    let (story, scores) = stdout.split_once("frags  deaths  player\n").unwrap();
    assert!(story.contains("linked  progs.dat, bots.dat\n"), "{story}");
    assert!(story.contains("hooked  StartFrame: "), "{story}");
    assert!(story.contains("\n  0:"), "no kill in:\n{story}");
    assert_eq!(scores.lines().take_while(|line| !line.is_empty()).count(), 4, "{scores}");
}

#[test]
fn the_seed_alone_decides_the_match_in_both_families() {
    let root =
        tree(&[("progs.dat", built_in("progs.dat")), ("qwprogs.dat", built_in("qwprogs.dat"))]);
    for progs in ["progs.dat", "qwprogs.dat"] {
        let play = |engine: &str, seed: &str| {
            let line = format!("{progs} --bots 3 --seconds 20 --engine {engine} --seed {seed}");
            json_in(root.path(), &line.split(' ').collect::<Vec<_>>())
        };
        let first = play("reference", "1");
        assert_eq!((&first["addons"], &first["errors"]), (&json!(["bots.dat"]), &json!([])));
        assert_eq!(play("fast", "1"), first);
        for tiering in ["hot", "all", "random"] {
            assert_eq!(play(&format!("jit --tiering {tiering}"), "1"), first, "{tiering}");
        }
        assert_ne!(play("fast", "2")["state_hash"], first["state_hash"]);
    }
}

#[test]
fn a_game_folder_gives_the_mod_and_the_base_gives_the_map() {
    let map = multiprogs_sim::arena::bsp();
    let root = tree(&[("Mod/QWPROGS.DAT", built_in("qwprogs.dat")), ("ID1/Maps/DM9.BSP", &map)]);
    for game in [&["Mod"][..], &["--game", "Mod"], &["Mod/QWPROGS.DAT"]] {
        let result = json_in(root.path(), &[game, &["--map", "dm9", "--seconds", "1"]].concat());
        assert_eq!((&result["map"], &result["errors"]), (&json!("dm9"), &json!([])), "{game:?}");
        assert_eq!(result["progs"].as_str().unwrap().to_lowercase(), "qwprogs.dat");
    }
}

#[test]
fn an_addon_anywhere_on_disk_can_come_and_go_at_the_console() {
    let root = tree(&[("elsewhere/mine.dat", built_in("bots.dat"))]);
    let load = [
        "--bots",
        "0",
        "--set",
        "bots=2",
        "--seconds",
        "4",
        "--at",
        "1:addon load elsewhere/mine.dat",
    ];
    let loaded = json_in(root.path(), &load);
    assert_eq!(
        (&loaded["addons"], loaded["players"].as_array().unwrap().len()),
        (&json!(["mine.dat"]), 2)
    );
    let unloaded =
        json_in(root.path(), &[&load[..], &["--at", "3:mod addon unload mine.dat"]].concat());
    assert_eq!((&unloaded["addons"], &unloaded["players"]), (&json!([]), &json!([])));
}

#[test]
fn bad_input_is_named_with_the_cause() {
    let map = multiprogs_sim::arena::bsp();
    let root = tree(&[("short.bsp", &map[..1000]), ("mod/pak0.pak", b"PACK\xff\0\0\0\x40\0\0\0")]);
    let absent = root.path().join("no").join("such").display().to_string();
    let cases: [(&[&str], &str); 8] = [
        (&["--map", "e9m9"], "maps/e9m9.bsp: not found"),
        (
            &["--map", "no/such.bsp"],
            &format!("no/such.bsp: {}", fs::read("no/such.bsp").unwrap_err()),
        ),
        (&["--map", "short.bsp"], "short.bsp: truncated map"),
        (&["--map", &absent], &format!("{absent}: ")),
        (&["mod"], "pak0.pak: truncated pak"),
        (&["short.bsp"], "short.bsp"),
        (&["--addon", "nothing.dat"], "nothing.dat: no such addon"),
        (&["--replay", "no/such.html"], "no/such.html: no such folder"),
    ];
    for (args, message) in cases {
        let (status, stdout, stderr) = run_in(root.path(), args);
        assert_eq!((status, stdout.as_str()), (1, ""), "{args:?}");
        assert!(stderr.starts_with("error: ") && stderr.contains(message), "{stderr}");
    }
    let errors = &json_in(root.path(), cases[2].0)["errors"];
    assert!(errors[0].as_str().unwrap().starts_with(cases[2].1), "{errors}");
    for usage in [["--seconds", "nan"], ["--at", "soon"], ["--set", "skill"], ["--bots", "999"]] {
        assert_eq!(run_in(root.path(), &usage).0, 2, "{usage:?}");
    }
}
