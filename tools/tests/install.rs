//! `multiprogs install`, on a game folder that holds a mod.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

struct Base(TempDir);

impl Base {
    fn new() -> Base {
        let base = Base(TempDir::new().unwrap());
        fs::create_dir_all(base.path("my game/maps")).unwrap();
        base.write("my game/progs.dat", multiprogs_progs::find("progs.dat").unwrap().dat);
        base.write("my game/maps/dm1.bsp", b"");
        base.write("module.so", b"\x7fELF vmMain 1");
        base
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: &[u8]) {
        fs::write(self.path(name), bytes).unwrap();
    }

    fn files(&self) -> String {
        let entries = fs::read_dir(self.path("my game")).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name()).collect();
        names.sort();
        names.join(" ".as_ref()).into_string().unwrap()
    }

    /// What the command printed, or else its error.
    fn run(&self, arguments: &str) -> Result<String, String> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_multiprogs"));
        command.current_dir(&self.0).args(["install", "my game"]).args(arguments.split(' '));
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
    }
}

#[test]
fn it_installs_prints_the_start_line_and_undoes() {
    let base = Base::new();
    base.write("frag-log.dat", multiprogs_progs::find("fraglog.dat").unwrap().dat);
    let printed = base.run("--module module.so --addon bots --addon frag-log.dat").unwrap();
    let start = " -game 'my game' -progtype 1 +set multiprogs_main progs.dat \
        +set addon0 bots.dat +set addon1 frag_log.dat +set bots 4 +map dm1\n";
    assert!(printed.ends_with(start), "{printed}");
    let all = "bots.dat bots.lno frag_log.dat maps multiprogs.installed progs.dat qwprogs.so";
    assert_eq!(base.files(), all);
    base.run("--undo").unwrap();
    assert_eq!(base.files(), "maps progs.dat");
    assert!(base.run("--undo").unwrap_err().contains("nothing was installed"));
}

#[test]
fn a_newer_module_replaces_ours_and_keeps_the_addons() {
    let base = Base::new();
    base.run("--module module.so --addon bots.dat").unwrap();
    base.write("module.so", b"\x7fELF vmMain 2");
    assert!(base.run("--module module.so").unwrap().contains("addon0 bots.dat"));
    assert!(fs::read(base.path("my game/qwprogs.so")).unwrap().ends_with(b"2"));
}

#[test]
fn a_file_that_is_not_ours_is_never_touched() {
    let base = Base::new();
    base.write("my game/qwprogs.so", b"another mod");
    assert!(base.run("--module module.so --addon bots").unwrap_err().contains("is not ours"));
    assert_eq!(base.files(), "maps progs.dat qwprogs.so");

    let printed = base.run("--module module.so --addon bots --name multiprogs").unwrap();
    assert!(printed.contains("+set sv_progsname multiprogs"));
    base.write("my game/bots.dat", b"the owner's own");
    assert!(base.run("--undo").unwrap().contains("kept my game/bots.dat"));
    assert_eq!(base.files(), "bots.dat maps progs.dat qwprogs.so");
    assert_eq!(fs::read(base.path("my game/qwprogs.so")).unwrap(), b"another mod");
}

#[test]
fn bad_input_installs_nothing() {
    let base = Base::new();
    base.write("broken.dat", b"not a progs");
    for (arguments, error) in [
        ("--module broken.dat", "is not a game module"),
        ("--module module.so --addon broken.dat", "broken.dat"),
        ("--module module.so --addon missing", "no such addon"),
        ("--module module.so --addon qwprogs.dat", "for the mod"),
    ] {
        assert!(base.run(arguments).unwrap_err().contains(error), "{arguments}");
    }
    assert_eq!(base.files(), "maps progs.dat");
}

#[test]
fn the_start_line_stays_the_same_through_upgrades() {
    let base = Base::new();
    let [bots, log] = ["bots.dat", "fraglog.dat"].map(|name| multiprogs_progs::find(name).unwrap());
    base.write("my game/bots.dat", bots.dat);
    base.write("LOG.DAT", log.dat);
    base.write("LOG.LNO", log.lines);
    let start = |more: &str| {
        let printed = base.run(&format!("--module module.so{more}")).unwrap();
        printed.lines().last().unwrap().to_owned()
    };
    let first = start(" --name mp --addon LOG.DAT --addon bots");
    assert!(
        first.contains("progsname mp") && first.contains("log.dat +set addon1 bots"),
        "{first}"
    );
    assert_eq!([start(" --addon log.dat"), start("")], [first.clone(), first]);
    assert!(base.files().contains("log.dat log.lno maps mp.so"));
    assert!(!base.run("--undo").unwrap().contains("kept"));
    assert_eq!(base.files(), "bots.dat maps progs.dat");
}
