//! Addons that go wrong in a match of our mod with four bots, and what is left of them afterwards.

use serde_json::Value;

use crate::support::{Folder, repository};

/// A folder with our mod and the sources in `fixtures/misbehaving`.
fn folder() -> Folder {
    let folder = Folder::with_mod();
    for file in std::fs::read_dir(repository("tools/tests/fixtures/misbehaving")).unwrap() {
        let file = file.unwrap();
        folder.write(file.file_name().to_str().unwrap(), std::fs::read(file.path()).unwrap());
    }
    folder
}

struct Played(Value);

/// Plays a match, and checks that it reaches its end.
#[track_caller]
fn play(folder: &Folder, seconds: u32, options: &str) -> Played {
    let outcome =
        folder.run(&format!("run qwprogs.dat --bots 4 --json --seconds {seconds} {options}"));
    let played = Played(outcome.json());
    assert_eq!(played.seconds(), seconds, "{}", outcome.err);
    played
}

impl Played {
    fn seconds(&self) -> u32 {
        self.0["seconds"].as_f64().unwrap().round() as u32
    }

    /// How many entities were in use when the console was given `edictcount`.
    fn active(&self) -> u32 {
        let line = self.said("console").into_iter().find(|line| line.starts_with("active"));
        line.unwrap().rsplit([' ', ':']).next().unwrap().parse().unwrap()
    }

    /// The text of each event of a type.
    fn said(&self, kind: &str) -> Vec<&str> {
        self.events(kind).map(|event| event["text"].as_str().unwrap()).collect()
    }

    fn events(&self, kind: &str) -> impl Iterator<Item = &Value> {
        self.0["events"].as_array().unwrap().iter().filter(move |event| event["type"] == kind)
    }

    /// Checks that there was just one error, and how it starts.
    #[track_caller]
    fn had_only(&self, start: &str) {
        let errors = self.said("error");
        assert!(matches!(errors[..], [error] if error.starts_with(start)), "{errors:#?}");
    }

    /// How many entities of a class the console's `edicts` showed.
    fn listed(&self, class: &str) -> usize {
        let is_it = |line: &&str| line.contains("classname") && line.contains(class);
        self.said("console").into_iter().filter(is_it).count()
    }
}

const STATUES: &str = r#"
    void make() { entity statue = spawn(); statue.classname = "statue"; statue.solid = SOLID_BBOX; }
    void initents() { make(); make(); }"#;

#[test]
fn entities_leave_with_their_addon_and_stay_through_a_reload() {
    let folder = folder();
    folder.build("statues", STATUES);
    for (command, left) in [("list", 2), ("unload statues.dat", 0), ("reload statues.dat", 4)] {
        let options = format!(r#"--addon statues.dat --at "1:addon {command}" --at 1.5:edicts"#);
        assert_eq!(play(&folder, 2, &options).listed("statue"), left, "{command}");
    }
}

#[test]
fn a_leak_is_stopped_and_cleared_up() {
    let played = play(&folder(), 20, "--addon leak.qc --at 19:edictcount");
    played.had_only("leak.dat: switched off: it holds more than its share of 8192 entities");
    assert!(played.active() < 200);
    assert!(played.events("kill").count() > 0);
}

#[test]
fn the_mod_keeps_a_reserve_whatever_the_share() {
    let played = play(&folder(), 5, "--addon leak.qc --set multiprogs_entities=1000000");
    played.had_only("leak.dat: switched off: it has taken");
}

#[test]
fn a_fault_that_no_addon_can_be_blamed_for_restarts_the_map_once() {
    let folder = Folder::new();
    let source = "float limit = 1000, table[2]; void worldspawn() {} void relax() { limit = 1000; }
        void StartFrame() { if (time > limit || cvar(\"broken\")) table[time + 2] = 1; }";
    folder.build("mod", source);
    let run = |options: &str| folder.run(&format!("run mod.dat --json --seconds 4 {options}"));
    for limit in [0, 2] {
        folder.build("spoils", &format!("shared float limit; void init() {{ limit = {limit}; }}"));
        let played = Played(run("--addon spoils.dat").json());
        played.had_only("mod.dat: restarting the map without spoils.dat");
        assert_eq!((played.events("map").count(), played.seconds()), (2, 4));
    }
    let again = Played(run(r#"--addon spoils.dat --at "2:map arena""#).json());
    assert_eq!(again.said("error").len(), 2, "the addon is back for the next map");
    for (options, maps) in [("--addon spoils.dat", 2), ("", 1)] {
        let played = Played(run(&format!("{options} --set broken=1")).json());
        assert_eq!((played.events("map").count(), played.seconds()), (maps, 0));
    }
}

#[test]
fn a_malformed_message_is_dropped_with_a_warning() {
    let played = play(&folder(), 3, "--addon short_gunshot.qc");
    let warnings = played.said("warning");
    assert!(matches!(warnings[..], [only] if only.contains("need a count")), "{warnings:#?}");
    assert!(played.events("impact").all(|event| event["at"][0] != 1.0));
}

#[test]
fn check_reports_names_that_nothing_has() {
    let folder = folder();
    let outcome = folder.run("check progs.dat --addon misspelt.qc");
    assert!(outcome.status == 1 && outcome.out.starts_with("misspelt.dat\n"), "{outcome:#?}");
    outcome.says(&[
        "error    shared: no other progs has no_such_variable",
        "error    externcall: there is no no_such_function in any progs",
    ]);
    folder.build("gives", "shared float no_such_variable = 1; void no_such_function() {}");
    let outcome = folder.run("check progs.dat --addon misspelt.qc gives.dat");
    outcome.says(&["error    externcall: there is no no_such_function in progs.dat", "1 error"]);
    let careful = r#"void() idle = #9998; shared float own; var void() kept;
        void f() { own++; kept = idle; if (isfunction("absent")) externcall(MOD, "absent"); }"#;
    folder.build("careful", careful);
    let report = folder.run("check progs.dat --addon careful.dat").ok();
    assert!(!report.contains("lacks"), "{report}");
}

#[test]
fn players_go_on_dying_when_an_addon_that_wrapped_their_death_has_gone() {
    let folder = folder();
    let hash = |played: &Played| (played.events("kill").count(), played.0["players"].clone());
    let without = hash(&play(&folder, 60, ""));
    assert!(without.0 > 8, "{without:?}");
    let unloaded =
        play(&folder, 60, r#"--addon wraps_death.qc --at "20:addon unload wraps_death.dat""#);
    assert_eq!(hash(&unloaded), without);
    let failed = play(&folder, 60, "--addon wraps_death_and_faults.qc");
    failed.had_only("wraps_death_and_faults.dat: switched off");
    assert_eq!(hash(&failed), without);
}

#[test]
fn the_cause_is_named_and_the_other_addon_stays() {
    let folder = folder();
    for (guilty, innocent) in [("nulls_death", "passes_on.qc"), ("recurses", "fraglog.dat")] {
        for addons in
            [format!("{guilty}.qc --addon {innocent}"), format!("{innocent} --addon {guilty}.qc")]
        {
            let played = play(&folder, 30, &format!("--addon {addons}"));
            played.had_only(&format!("{guilty}.dat: switched off"));
            assert!(played.events("kill").count() > 1);
        }
    }
}

#[test]
fn a_slow_addon_is_named() {
    // The usual budget would take seconds to spend on a test's build.
    let source =
        std::fs::read_to_string(repository("tools/tests/fixtures/misbehaving/slow.qc")).unwrap();
    let folder = folder();
    folder.write("slow.qc", source.replace("9000", "900"));
    let played = play(&folder, 2, "--addon slow.qc --budget 10000000");
    played.had_only("slow.dat: switched off: it holds the server up");
}

#[test]
fn a_reload_under_a_hook_that_is_kept_anywhere_leaves_both_on() {
    for upper in ["upper_in_field", "upper_in_variant"] {
        let options =
            format!(r#"--addon lower.qc --addon {upper}.qc --at "1:addon reload lower.dat""#);
        assert_eq!(play(&folder(), 2, &options).said("error"), [""; 0]);
    }
}

#[test]
fn a_short_hook_fits_and_passes_the_rest_on() {
    let folder = folder();
    folder.run("call five_parameters.qc --addon hooks_four.qc").says(&["mode 7"]);
    folder.run("check five_parameters.qc --addon hooks_four.qc").says(&["everything fits"]);
}

#[test]
fn what_the_mod_spawns_under_a_hook_stays_when_the_hook_goes() {
    let folder = folder();
    let source = r#"var void() old; void hook() { old(); } void init() { old = hookfunction("func_door", hook); }"#;
    folder.build("doors", source);
    let active =
        |options: &str| play(&folder, 2, &format!("{options} --at 1.5:edictcount")).active();
    assert_eq!(active(r#"--addon doors.dat --at "1:addon unload doors.dat""#), active(""));
}
