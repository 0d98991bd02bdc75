//! `profile`, as a subcommand and at the console.

use serde_json::Value;

use crate::support::Folder;

fn row<'a>(profile: &'a Value, list: &str, name: &str) -> &'a Value {
    let mut rows = profile[list].as_array().unwrap().iter();
    rows.find(|row| row["name"] == name).unwrap_or_else(|| panic!("no {name} in {list}"))
}

fn sum(profile: &Value, list: &str, key: &str) -> f64 {
    profile[list].as_array().unwrap().iter().map(|row| row[key].as_f64().unwrap()).sum()
}

#[test]
fn the_counts_are_exact_and_the_times_add_up() {
    let profile = Folder::with_fixtures().run("profile mod.dat --addon double.dat --json").json();
    assert_eq!(row(&profile, "functions", "factorial")["calls"], 3);
    assert_eq!(row(&profile, "functions", "double_hurt")["progs"], "double.dat");
    assert_eq!(row(&profile, "builtins", "spawn")["calls"], 1);
    assert_eq!(row(&profile, "progs", "double.dat")["calls"], 2);
    assert_eq!(row(&profile, "opcodes", "MUL_F")["count"], 3);
    assert_eq!(row(&profile, "pairs", "LE IFNOT")["count"], 3);

    let statements = profile["statements"].as_f64().unwrap();
    assert_eq!(
        [sum(&profile, "functions", "statements"), sum(&profile, "progs", "statements")],
        [statements; 2]
    );
    assert_eq!(sum(&profile, "pairs", "count"), statements - sum(&profile, "functions", "calls"));
    let seconds = |name, key: &str| row(&profile, "functions", name)[key].as_f64().unwrap();
    let own = sum(&profile, "functions", "own_seconds") + sum(&profile, "builtins", "own_seconds");
    for whole in [
        own,
        sum(&profile, "progs", "own_seconds"),
        seconds("main", "total_seconds") + seconds("init", "total_seconds"),
    ] {
        assert!((whole - profile["seconds"].as_f64().unwrap()).abs() < 1e-9);
    }
    assert_eq!(seconds("factorial", "total_seconds"), seconds("factorial", "own_seconds"));
}

#[test]
fn folded_stacks_run_through_hooks() {
    let out = Folder::with_fixtures().run("profile mod.dat --addon double.dat --folded").ok();
    let stacks: Vec<_> = out.lines().map(|line| line.split_once(' ').unwrap()).collect();
    assert!(stacks.iter().all(|(_, time)| time.parse::<u64>().is_ok()), "{out}");
    for stack in ["mod.dat:main;double.dat:double_hurt;mod.dat:hurt", "mod.dat:main;spawn"] {
        assert!(stacks.iter().any(|(own, _)| *own == stack), "{out}");
    }
}

#[test]
fn a_runaway_loop_still_has_its_profile() {
    let outcome =
        Folder::with_fixtures().run("profile mod.dat spin --budget 1000").fails_with("runaway");
    assert!(outcome.out.contains("spin (mod.dat)"), "{}", outcome.out);
}

#[test]
fn one_profile_covers_all_the_maps_of_a_match() {
    let profile = Folder::with_mod()
        .run(r#"profile progs.dat --seconds 0.2 --at "0.1:map arena" --json"#)
        .json();
    assert_eq!(row(&profile, "functions", "worldspawn")["calls"], 2);
}

#[test]
fn the_console_profiles_a_running_match_and_does_not_change_it() {
    let folder = Folder::with_mod();
    let commands = r#"--at 0.1:profile --at "0.3:profile json" --at "0.4:profile stop""#;
    let watched = folder.run(&format!("run progs.dat --seconds 0.5 {commands}")).ok();
    assert!(watched.contains("StartFrame (progs.dat)"), "{watched}");
    assert_eq!(
        watched.lines().last(),
        folder.run("run progs.dat --seconds 0.5").ok().lines().last()
    );
    let saved =
        serde_json::from_slice(&std::fs::read(folder.path("data/profile.json")).unwrap()).unwrap();
    assert!((15..=16).contains(&row(&saved, "functions", "StartFrame")["calls"].as_u64().unwrap()));
}
