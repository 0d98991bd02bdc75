//! `multiprogs call`, and the builtins that reach outside the machine.

use std::fs;

use crate::support::{Folder, repository};

#[test]
fn faults_that_users_of_other_engines_reported_are_absent() {
    let folder = Folder::new();
    let files = fs::read_dir(repository("tests/reports")).unwrap().map(|file| file.unwrap().path());
    for source in files.filter(|path| path.extension().is_some_and(|it| it == "qc")) {
        folder.run(&format!("build \"{}\" -o a.dat", source.display())).ok();
        let functions = if source.ends_with("kept_string.qc") { "main later" } else { "" };
        let outcome = folder.run(&format!("call a.dat {functions}"));
        let expected = fs::read_to_string(source.with_extension("txt")).unwrap();
        assert_eq!(outcome.out, expected, "{}", source.display());
        assert_eq!(outcome.status, i32::from(source.ends_with("null_call.qc")), "{outcome:#?}");
    }
}

#[test]
fn the_phases_come_first_and_warnings_go_to_stderr() {
    let folder = Folder::new();
    let phases = |who| {
        format!(r#"void init() {{ dprint("{who}0 "); }} void initents() {{ dprint("{who}1 "); }}"#)
    };
    folder.build("game/mod", &(phases("m") + r#"void main() { externset(0, 1, "mian"); }"#));
    folder.build("elsewhere/a", &(phases("a") + r#"void last() { bprint("end"); }"#));
    let outcome = folder.run("call game/mod.dat --addon=elsewhere/a.dat main last");
    assert!(outcome.err.contains("no mian in mod.dat; did you mean main"), "{outcome:#?}");
    assert_eq!(outcome.ok(), "m0 a0 m1 a1 end");
}

#[test]
fn what_cannot_run_is_named() {
    let folder = Folder::new();
    folder.build(
        "a",
        r#"void main() {}
        void spin() { while (1) {} }
        void write() { world.health = 1; }
        void stop() { dprint("before"); error("on purpose\n"); }
        void leave() { changelevel("dm4; quit"); }
        void grow() { string s = "x"; while (1) s = strcat(s, s); }"#,
    );
    folder.write("bad.dat", "not a progs");
    folder.run("call gone.dat").fails_with("gone.dat");
    folder.run("call a.dat --addon gone.dat").fails_with("gone.dat: no such addon");
    folder.run("call a.dat --addon bad.dat").fails_with("bad.dat was not loaded");
    folder.run("call a.dat spn").fails_with("did you mean");
    folder.run("call a.dat spin --budget 1000").fails_with("in spin (a.dat, a.qc:3)");
    folder.run("call a.dat write").fails_with("world");
    assert!(folder.run("call a.dat leave").err.contains("is no map name"));
    folder.run("call a.dat grow").fails_with("would exceed 16 MiB");
    assert_eq!(folder.run("call a.dat stop").fails_with("on purpose").out, "before");
    assert_eq!(folder.run("call a.dat --engine warp").status, 2);
}

#[test]
fn files_are_written_below_data_and_nowhere_else() {
    let folder = Folder::new();
    folder.write("secret.txt", "secret");
    folder.write("game/notes.txt", "\u{feff}one\r\n\r\nlast");
    folder.build(
        "game/a",
        r#"void put(string name, float mode, string text) {
            float file = fopen(name, mode);
            fputs(file, text, "\n");
            fclose(file);
        }
        void list(string name) {
            float file = fopen(name, FILE_READ);
            if (file < 0)
                print("refused ");
            string line = fgets(file);
            while (line) {
                print("[", line, "]");
                line = fgets(file);
            }
        }
        void main() {
            put("a.dat", FILE_WRITE, "lost");
            put("a.dat", FILE_WRITE, "x");
            put("a.dat", FILE_APPEND, "y");
            put("../../escaped.txt", FILE_WRITE, "out");
            list("../secret.txt");
            list("..\\secret.txt");
            list("a.dat");
            list("NOTES.TXT");
        }"#,
    );
    for _ in 0..2 {
        assert_eq!(folder.run("call game/a.dat").ok(), "refused refused [x][y][one][][last]");
    }
    assert_eq!(fs::read(folder.path("game/data/a.dat")).unwrap(), b"x\ny\n");
    assert!(!folder.path("escaped.txt").exists());
}

#[test]
fn debugging_builtins_show_addon_fields_and_statements() {
    let folder = Folder::new();
    folder.build("mod", "void main() {}");
    folder.build(
        "a",
        r#"void() traceon = #29;
        .string rune;
        float count; string word;
        void show() { self = spawn(); self.rune = "haste\n"; eprint(self); }
        void trace() { traceon(); count = 5; word = "five"; }
        void untraced() { count = 6; }"#,
    );
    let call = |functions| folder.run(&format!("call mod.dat --addon a.dat {functions}")).ok();
    assert_eq!(call("show"), "EDICT 1:\nrune            \"haste\\n\"\n");
    let trace = call("trace untraced");
    assert!(trace.starts_with("trace (a.dat, a.qc:6): STORE_F 5 count\n"), "{trace}");
    assert!(trace.contains("STORE_S \"five\" word\n"), "{trace}");
    assert!(!trace.contains("untraced"), "{trace}");
}
