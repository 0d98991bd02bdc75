//! Commands that build for themselves: those that take a `.qc`, and `build --watch`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use crate::support::Folder;

const HELLO: &str = r#"#include "multiprogs.qh"
    void init() { bprint("> hello\n"); }"#;

#[test]
fn an_addons_source_is_built_in_memory() {
    let folder = Folder::with_mod();
    folder.write("src/Hello.QC", HELLO);
    let run = |options| folder.run(&format!("run progs.dat --seconds 1 {options}")).ok();
    assert!(run("--addon src/hello.qc").contains("> hello"));
    let late = r#"--at "0.1:addon load src/Hello.QC" --at "0.2:addon reload src/Hello.QC""#;
    assert_eq!(run(late).matches("> hello").count(), 2);
    folder.run("check progs.dat --addon src/Hello.QC").says(&["Hello.dat", "everything fits"]);
    let debugged = folder.feed("debug progs.dat --addon src/Hello.QC", "break hello:init\nrun\n");
    debugged.says(&["Breakpoint 1, init (Hello.dat, Hello.QC:2)"]);
    assert!(debugged.out.contains("bprint("), "{debugged:#?}");
    assert!(!folder.path("src/Hello.dat").exists());
}

#[test]
fn a_source_with_errors_stops_the_command() {
    let folder = Folder::with_mod();
    folder.write("bad.qc", "void init() { absent(); }");
    for command in ["run", "call", "check", "debug"] {
        let outcome = folder.run(&format!("{command} progs.dat --addon bad.qc"));
        outcome.fails_with("`absent`").fails_with("bad.qc was not built: 1 error");
    }
    folder.run("run progs.dat --addon bots.qc").fails_with("bots.qc: no such file");
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn a_watch_outlasts_errors_and_sees_a_missing_file_arrive() {
    let folder = Folder::new();
    folder.write("a.qc", "#include \"multiprogs.qh\"\n#include \"part.qc\"");
    let mut command = Command::new(env!("CARGO_BIN_EXE_multiprogs"));
    command.args(["build", "--watch"]).arg(folder.path("a.qc"));
    let mut watch = Running(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let mut lines = BufReader::new(watch.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "Watching for changes.");
    for text in ["one", "three"] {
        // Renamed into place, so that no build sees half of it.
        folder.write("saved", format!("void main() {{ dprint(\"{text}\"); }}"));
        std::fs::rename(folder.path("saved"), folder.path("PART.qc")).unwrap();
        assert!(lines.next().unwrap().contains("a.dat: version 6"));
        assert_eq!(lines.next().unwrap(), "Watching for changes.");
        assert_eq!(folder.run("call a.dat").ok(), text);
    }
}
