//! `multiprogs test`, on the project's own suites and on cases that should fail.

use crate::support::{Folder, repository};

fn passes_on_every_engine(suite: &str, flags: &str, count: usize) {
    for engine in ["reference", "fast", "jit", "jit --tiering all", "jit --tiering random"] {
        let suite = repository(suite);
        let line = format!("test \"{}\" --engine {engine} {flags}", suite.display());
        assert_eq!(Folder::new().run(&line).ok(), format!("{count} passed, 0 failed\n"));
    }
}

#[test]
fn conformance_from_the_given_files() {
    passes_on_every_engine("tests/conformance", "", 90);
}

#[test]
fn conformance_from_source() {
    passes_on_every_engine("tests/conformance", "--rebuild", 90);
}

#[test]
fn builtins() {
    passes_on_every_engine("tests/builtins", "--rebuild", 7);
}

fn case(toml: &str, expected: &str) -> Folder {
    let folder = Folder::new();
    folder.build("one/main", r#"void worldspawn() { print("noise\nOUT a\nOUT b\n"); }"#);
    folder.write("one/case.toml", toml);
    folder.write("one/expected.txt", expected);
    folder
}

#[test]
fn a_case_saved_on_windows_passes() {
    let folder =
        case("\u{feff}main = 'MAIN.DAT'\r\nframes = 2\r\n", "\u{feff}OUT a\r\nOUT b\r\n\r\n");
    assert_eq!(folder.run("test .").ok(), "1 passed, 0 failed\n");
}

#[test]
fn an_entitys_key_may_be_a_number() {
    let folder =
        case("main = 'main.dat'\nentities = [{ classname = 'box', health = 20 }]", "OUT 20");
    folder.build("one/main", r#"void box() { print("OUT ", ftos(self.health), "\n"); }"#);
    assert_eq!(folder.run("test .").ok(), "1 passed, 0 failed\n");
}

#[test]
fn a_failure_is_explained_and_counted() {
    let failures = [
        ("main = 'main.dat'", "OUT a\nOUT c\n", "line 2\n    expected: OUT c\n    printed:  OUT b"),
        ("main = 'main.dat'", "OUT a\nOUT b\nERROR\n", "printed:  (the end)"),
        ("main = 'gone.dat'", "ERROR\n", "gone.dat: no such file"),
        ("main = 'main.dat'\naddon = ['x.dat']", "OUT a\nOUT b\n", "unknown field `addon`"),
        ("main = 3", "", "case.toml: TOML parse error at line 1"),
    ];
    for (toml, expected, explanation) in failures {
        let outcome = case(toml, expected).run("test .");
        assert!(outcome.status == 1 && outcome.out.contains(explanation), "{outcome:#?}");
        assert!(outcome.out.ends_with("0 passed, 1 failed\n"));
    }
}

#[test]
fn a_folder_without_cases_is_no_success() {
    Folder::new().run("test .").fails_with("has no case.toml");
}

#[test]
fn what_is_rebuilt_is_run_however_it_is_spelt() {
    for main in ["./main.dat", ".\\MAIN.DAT"] {
        let folder = case(&format!("main = '{main}'"), "OUT new");
        let source = r#"void worldspawn() { print("OUT new\n"); }"#;
        folder.write("one/main.qc", format!("#include \"multiprogs.qh\"\n{source}"));
        assert_eq!(folder.run("test . --rebuild").ok(), "1 passed, 0 failed\n");
    }
}

#[test]
fn flags_for_a_source_that_is_not_there_are_refused() {
    let folder = case("main = 'main.dat'\nfteqcc_flags = { mian = '-O2' }", "OUT a\nOUT b\n");
    assert!(folder.run("test . --rebuild").out.contains("there is no mian.qc"));
}

#[test]
fn an_addon_that_is_skipped_is_named() {
    let folder = case("main = 'main.dat'\naddons = ['gone.dat']", "OUT a\nOUT b\n");
    let outcome = folder.run("test .");
    assert!(outcome.err.contains("one: gone.dat: no such file"), "{outcome:#?}");
    outcome.ok();
}
