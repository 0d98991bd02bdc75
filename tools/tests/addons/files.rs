//! What reaches the disk when QuakeC writes files, and what does not.

use std::fs;

use crate::support::{Folder, Outcome};

/// Plays our mod for two seconds with an addon whose `initents` is `statements`.
fn play(folder: &Folder, statements: &str, options: &str) -> Outcome {
    folder.build("a", &format!("float f; void initents() {{ {statements}; }}"));
    folder.run(&format!("run progs.dat --seconds 2 --addon a.dat {options}"))
}

fn saved(folder: &Folder, name: &str) -> String {
    fs::read_to_string(folder.path("data").join(name)).unwrap()
}

#[test]
fn a_fault_leaves_the_old_file_and_whole_lines() {
    let folder = Folder::with_mod();
    folder.write("data/ranks.txt", "old\n");
    let statements = r#"
        fputs(fopen("ranks.txt", FILE_WRITE), "new\n");
        fputs(fopen("log.txt", FILE_APPEND), "whole\nhalf");
        error("stop")"#;
    play(&folder, statements, "").fails_with("stop");
    assert_eq!([saved(&folder, "ranks.txt"), saved(&folder, "log.txt")], ["old\n", "whole\n"]);
    folder.build("alone", &format!("void main() {{ {statements}; }}"));
    folder.run("call alone.dat main").fails_with("stop");
    assert_eq!(saved(&folder, "ranks.txt"), "old\n");
}

#[test]
fn a_file_that_is_left_open_is_written_when_its_map_or_its_addon_ends() {
    let statements = r#"
        f = fopen("count.txt", FILE_READ);
        fputs(fopen("Count.txt", FILE_WRITE), f < 0 ? "" : fgets(f), "x");
        fputs(fopen("log.txt", FILE_APPEND), "y")"#;
    for (options, count) in
        [("", 1), ("--at \"1:map arena\"", 2), ("--at \"1:addon unload a; addon load a\"", 2)]
    {
        let folder = Folder::with_mod();
        play(&folder, statements, options).ok();
        assert_eq!(saved(&folder, "Count.txt"), "x".repeat(count), "{options}");
        assert_eq!(saved(&folder, "log.txt"), "y".repeat(count), "{options}");
    }
}

#[test]
fn an_addon_that_would_fill_the_disk_is_stopped() {
    let big = r#"string s = "0123456789abcde\n"; while (strlen(s) < 65536) s = strcat(s, s)"#;
    for writing in [
        r#"f = fopen("log.txt", FILE_APPEND); while (1) fputs(f, s)"#,
        r#"f = fopen("log.txt", FILE_WRITE); while (1) fputs(f, s)"#,
        r#"while (1) fclose(fopen(ftos(f++), FILE_WRITE))"#,
    ] {
        let outcome =
            play(&Folder::with_mod(), &format!("{big}; {writing}"), "--set multiprogs_disk=1e0");
        outcome.fails_with("an addon may add 1 MiB an hour to its files");
    }
    let saving =
        r#"for (float i = 0; i < 40; i++) { f = fopen("a", FILE_WRITE); fputs(f, s); fclose(f); }"#;
    play(&Folder::with_mod(), &format!("{big}; {saving}"), "--set multiprogs_disk=1").ok();
}

#[test]
fn output_can_go_to_a_device() {
    let (folder, device) =
        (Folder::with_fixtures(), if cfg!(windows) { "NUL" } else { "/dev/null" });
    for command in ["build mod.qc", "header mod.dat"] {
        folder.run(&format!("{command} -o {device}")).ok();
    }
    assert!(!folder.path("NUL.lno").exists());
}

#[test]
fn names_that_windows_takes_for_something_else_are_refused_there() {
    let anywhere = ["c:a", "c:/a", "a:stream", r"..\\..\\a"];
    let special = ["con", "NUL.txt", "logs/com1", "a.", ".. /.. /a"];
    for name in anywhere.into_iter().chain(special) {
        let statements = format!(r#"if (fopen("{name}", FILE_WRITE) < 0) print("> refused\n")"#);
        let outcome = play(&Folder::with_mod(), &statements, "");
        let is_refused = outcome.ok().contains("> refused");
        assert_eq!(is_refused, cfg!(windows) || anywhere.contains(&name), "{name}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_write_that_fails_is_logged_and_tears_no_line() {
    let folder = Folder::with_mod();
    folder.write("data/ranks.txt", "old\n");
    let source = r#"void initents() {
        float log = fopen("log.txt", FILE_APPEND), ranks = fopen("ranks.txt", FILE_WRITE);
        for (float i = 0; i < 1000; i++) { fputs(log, "a line\n"); fputs(ranks, "a rank\n"); }
    }"#;
    folder.build("a", source);
    // A limit on the size of files acts as a full disk does.
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" run progs.dat --seconds 1 --addon a.dat";
    let mut shell = std::process::Command::new("sh");
    shell.current_dir(folder.path("")).args(["-c", script, env!("CARGO_BIN_EXE_multiprogs")]);
    let output = shell.output().unwrap();
    let warnings = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{warnings}");
    for name in ["log.txt", "ranks.txt"] {
        assert!(warnings.contains(&format!("cannot write data/{name}")), "{warnings}");
    }
    assert!(saved(&folder, "log.txt").ends_with("a line\n"));
    assert_eq!(saved(&folder, "ranks.txt"), "old\n");
}
