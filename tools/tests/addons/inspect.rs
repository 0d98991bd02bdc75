//! `inspect` and `dis`.

use std::process::{Command, Stdio};

use multiprogs_dat::{Progs, Type};
use serde_json::json;

use crate::support::Folder;

/// Our mod as `stripped.dat`, with no names and no defs.
fn stripped() -> Folder {
    let mut dat = Progs::read("", multiprogs_progs::find("progs.dat").unwrap().dat).unwrap();
    dat.global_defs.truncate(1);
    dat.field_defs.truncate(1);
    dat.functions.iter_mut().for_each(|function| (function.name, function.file) = (0, u32::MAX));
    let folder = Folder::new();
    folder.write("stripped.dat", dat.to_bytes("").unwrap());
    folder
}

#[test]
fn the_summary_has_the_builtins_in_use_and_those_that_are_missing() {
    let folder = Folder::new();
    let source = "entity() spawn = #14; void() teleport = #999; void() unused = #998;
        void() main = { teleport(); spawn(); };";
    folder.write("odd.qc", source);
    folder.run("build odd.qc").ok();
    let summary = folder.run("inspect odd.dat --json").json();
    let hosts = json!(["the built-in server", "the mvdsv module"]);
    let builtins = json!([
        {"number": 14, "name": "spawn", "uses": 1, "missing_from": []},
        {"number": 999, "name": "teleport", "uses": 1, "missing_from": hosts},
    ]);
    assert_eq!(summary["builtins"], builtins);
    assert_eq!(summary["sizes"]["global_words"]["limit"], 65536);
    folder.run("inspect odd.dat").says(&[
        "format        version 6",
        "game          any (CRC 0)",
        "as an addon   yes, for mods of any game",
        "missing       1 from the built-in server and the mvdsv module",
        "teleport #999",
    ]);
}

#[test]
fn a_file_without_defs_is_no_addon_and_says_why() {
    let summary = stripped().run("inspect stripped.dat --json").json();
    assert_eq!(
        (&summary["game"], &summary["addon"]["usable"]),
        (&json!("NetQuake"), &json!(false))
    );
    assert!(summary["addon"]["reason"].as_str().unwrap().contains("string constants have no defs"));
}

#[test]
fn lists_come_on_request() {
    let found =
        Folder::with_fixtures().run("inspect mod.dat --functions --globals --fields --json").json();
    let named = |list: &str, name: &str| {
        found[list].as_array().unwrap().iter().find(|item| item["name"] == name).cloned()
    };
    assert_eq!(
        named("functions", "hurt").unwrap()["signature"],
        "hurt(entity target, float amount)"
    );
    assert_eq!(named("globals", "TRUE").unwrap()["value"], "1");
    assert_eq!(named("fields", "charge").unwrap()["type"], "float");
    assert_eq!(
        [named("globals", "below"), named("globals", "hurt"), named("fields", "origin_x")],
        [None, None, None]
    );
}

#[test]
fn callers_are_those_that_call_and_those_that_hand_on() {
    let folder = Folder::with_fixtures();
    let callers = |arguments: &str| {
        let found = folder.run(&format!("inspect {arguments} --json")).json();
        let brief = |at: &serde_json::Value| json!([at["kind"], at["function"], at["line"]]);
        json!(found["callers"].as_array().unwrap().iter().map(brief).collect::<Vec<_>>())
    };
    assert_eq!(
        callers("mod.dat --callers factorial"),
        json!([["call", "factorial", 13], ["call", "main", 30]])
    );
    assert_eq!(callers("double.dat --callers double_hurt"), json!([["reference", "init", 14]]));
    assert_eq!(callers("double.dat --callers mod_hurt"), json!([["call", "double_hurt", 10]]));
    folder.run("inspect mod.dat --callers Hurt").fails_with("no function Hurt; did you mean hurt?");
}

/// A listing without its statement numbers and with `$` for each temporary, as those move with
/// every change to the addon header.
fn shape(listing: &str) -> Vec<String> {
    let word = |word: &str| match word.trim_end_matches([',', ':']).split_at_checked(1) {
        Some((sigil @ ("$" | "L" | "#"), rest)) if rest.parse::<u32>().is_ok() => {
            word.replace(&[sigil, rest].concat(), sigil)
        }
        _ => word.to_owned(),
    };
    let words = |line: &str| {
        let words = line.split_whitespace().skip_while(|word| word.parse::<u32>().is_ok());
        words.map(word).collect::<Vec<_>>().join(" ")
    };
    listing.lines().map(words).collect()
}

#[test]
fn a_listing_has_names_constants_labels_and_source_lines() {
    let listing = shape(&Folder::with_fixtures().run("dis mod.dat factorial").ok());
    let expected = [
        "factorial(float n) ; function #, mod.qc",
        "; mod.qc:11 if (n <= 1)",
        "LE n, 1, $",
        "IFNOT $, L",
        "; mod.qc:12 return 1;",
        "RETURN 1",
        "L:",
        "; mod.qc:13 below = factorial(n - 1);",
    ];
    assert_eq!(listing[..expected.len()], expected);
}

#[test]
fn another_file_of_the_same_name_is_not_taken_for_the_source() {
    let folder = Folder::with_fixtures();
    std::fs::create_dir(folder.path("src")).unwrap();
    std::fs::rename(folder.path("mod.qc"), folder.path("src/MOD.QC")).unwrap();
    std::fs::rename(folder.path("double.qc"), folder.path("mod.qc")).unwrap();
    folder.run("dis mod.dat factorial").says(&["; mod.qc:12  return 1;"]);
}

#[test]
fn a_stripped_file_keeps_its_system_names_builtins_and_constants() {
    let listing = stripped().run("dis stripped.dat").ok();
    for part in
        ["\nClientConnect()", "self, .origin, ", "setorigin = #2", "\"player\"", "function#"]
    {
        assert!(listing.contains(part), "{part}");
    }
}

#[test]
fn the_optimised_listing_has_a_small_callee_in_place_of_its_call() {
    let folder = Folder::new();
    folder.build("a", "float total; float(float x) twice = { return x * 2; }; void() main = { total = twice(total); };");
    assert!(folder.run("dis a.dat main").ok().contains("CALL1       twice"));
    let optimised = folder.run("dis a.dat main --optimised").ok();
    assert!(optimised.contains("total = MulF(total, 2)"), "{optimised}");
}

#[test]
fn no_byte_of_a_progs_reaches_the_output_raw() {
    let folder = Folder::with_fixtures();
    let mut dat = Progs::read("", &std::fs::read(folder.path("mod.dat")).unwrap()).unwrap();
    let name = dat.add_string(b"a\x1bc\xff");
    let defs = dat.global_defs.iter_mut().chain(&mut dat.field_defs);
    defs.filter(|def| def.ty == Type::Float).for_each(|def| def.name = name);
    dat.functions.iter_mut().for_each(|function| (function.name, function.file) = (name, name));
    folder.write("mod.dat", dat.to_bytes("").unwrap());
    let lists = "inspect mod.dat --functions --globals --fields --callers hurt";
    for command in [
        lists,
        "inspect mod.dat",
        "dis mod.dat",
        "dis -O mod.dat",
        "profile mod.dat",
        "debug mod.dat",
    ] {
        let out =
            folder.feed(command, "b hurt\nrun\nbt\nlocals\nglobals\nentity crate\nlist\n").ok();
        assert!(out.contains(r"a\x1bc\xff"), "{command}: {out}");
        assert!(out.bytes().all(|byte| matches!(byte, b'\n' | b' '..=b'~')), "{command}: {out}");
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = Folder::with_mod();
    for arguments in [
        "dis .",
        "inspect . --functions",
        "debug .",
        "profile . --seconds 0",
        "man",
        "completions bash",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = Command::new(env!("CARGO_BIN_EXE_multiprogs"));
        command.args(arguments.split(' ')).current_dir(folder.path("")).stdin(Stdio::null());
        let output = command.stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]), "{arguments}");
    }
}

#[test]
fn the_man_pages_and_completions_cover_the_subcommands() {
    let folder = Folder::new();
    folder.run("man pages").ok();
    let page = std::fs::read_to_string(folder.path("pages/multiprogs-inspect.1")).unwrap();
    assert!(page.contains(r"\-\-callers"), "{page}");
    assert!(folder.run("completions zsh").ok().contains("--optimised"));
}

#[test]
fn writers_and_the_users_of_a_string_are_found() {
    let folder = Folder::new();
    folder.write(
        "p.qc",
        r#"#include "multiprogs.qh"
        float score;
        void across() { self.origin_x = 1; score = self.origin_z; }
        void up() { self.origin_z += 1; dprint("Going UP\n"); }
        void whole() { self.origin = '1 2 3'; }
        void frames() = [0, frames] { dprint("up"); }
        void seek() { find(world, classname, "down"); }"#,
    );
    for flags in ["", "-O3", "-Tfte"] {
        folder.run(&format!("build p.qc {flags}")).ok();
        let found = |option: &str, key: &str| {
            let found = folder.run(&format!("inspect p.dat --json {option}")).json();
            let brief = |at: &serde_json::Value| format!("{} {}", at["kind"], at["function"]);
            let rows: Vec<_> = found[key].as_array().unwrap().iter().map(brief).collect();
            rows.join(", ").replace('"', "")
        };
        let writers = |name| found(&format!("--writers {name}"), "writers");
        assert_eq!(writers("origin"), "write across, write up, write whole");
        assert_eq!(writers(".origin_z"), "write up, write whole");
        assert_eq!(writers("think"), "write frames");
        assert_eq!(writers("classname"), "reference seek");
        assert_eq!(writers("score"), "write across");
        assert_eq!(found("--string up", "string_users"), "reference up, reference frames");
    }
    assert!(folder.run("inspect p.dat --string going").ok().contains(r#"up  "Going UP\n""#));
    folder.run("inspect p.dat --writers helth").fails_with("did you mean health?");
}
