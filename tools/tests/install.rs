//! `multiprogs install`, on a game folder that holds a mod.
//!
//! Names and messages are written as on Linux, and translated for Windows.

use std::env::consts::DLL_SUFFIX;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use multiprogs_game::Staged;
use tempfile::TempDir;

/// What passes for a game module.
fn module(version: &str) -> Vec<u8> {
    let command = fs::read(env!("CARGO_BIN_EXE_multiprogs")).unwrap();
    [&command[..4], b" vmMain ", version.as_bytes()].concat()
}

fn as_on_linux(text: &str) -> String {
    let text = text.replace(DLL_SUFFIX, ".so");
    if cfg!(windows) { text.replace('\\', "/").replace('"', "'") } else { text }
}

struct Base(TempDir);

impl Base {
    fn new() -> Base {
        let base = Base(TempDir::new().unwrap());
        fs::create_dir_all(base.path("my game/maps")).unwrap();
        base.write("my game/progs.dat", multiprogs_progs::find("progs.dat").unwrap().dat);
        base.write("my game/maps/dm1.bsp", b"");
        base.write("module.so", &module("1"));
        base
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name.replace(".so", DLL_SUFFIX))
    }

    fn write(&self, name: &str, bytes: &[u8]) {
        fs::write(self.path(name), bytes).unwrap();
    }

    fn files(&self) -> String {
        let entries = fs::read_dir(self.path("my game")).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name()).collect();
        names.sort();
        as_on_linux(names.join(" ".as_ref()).to_str().unwrap())
    }

    fn run(&self, options: &str) -> Result<String, String> {
        self.command(
            &["install", "my game"].into_iter().chain(options.split(' ')).collect::<Vec<_>>(),
        )
    }

    /// What the command printed, or else its error.
    fn command(&self, arguments: &[&str]) -> Result<String, String> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_multiprogs"));
        command.current_dir(&self.0).args(arguments.iter().map(|it| it.replace(".so", DLL_SUFFIX)));
        let output = command.output().unwrap();
        let text = |bytes| as_on_linux(&String::from_utf8(bytes).unwrap());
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
    base.write("module.so", &module("2"));
    assert!(base.run("--module module.so").unwrap().contains("addon0 bots.dat"));
    assert!(fs::read(base.path("my game/qwprogs.so")).unwrap().ends_with(b"2"));
}

#[cfg(windows)]
#[test]
fn nothing_changes_while_the_module_is_locked() {
    use std::process::Stdio;

    // A program that runs is locked as a library that is loaded is.
    let base = Base::new();
    fs::copy(env!("CARGO_BIN_EXE_multiprogs"), base.path("old.so")).unwrap();
    base.run("--module old.so").unwrap();
    let mut command = Command::new(base.path("my game/qwprogs.so"));
    let mut server = command.arg("lsp").stdin(Stdio::piped()).spawn().unwrap();
    let before = base.files();
    for options in ["--module module.so --addon bots", "--undo"] {
        assert!(base.run(options).unwrap_err().contains("stop the server first"));
        assert_eq!(base.files(), before);
    }
    base.run("--module old.so --addon bots").unwrap();
    server.wait().unwrap();
    base.run("--undo").unwrap();
    assert_eq!(base.files(), "maps progs.dat");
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

/// The start line after the game folder's name.
fn settings(base: &Base, more: &str) -> String {
    let printed = base.run(&format!("--module module.so{more}")).unwrap();
    printed.split_once(" -progtype 1").unwrap().1.trim().to_owned()
}

#[test]
fn the_start_line_overrides_the_configs_only_where_it_must() {
    let base = Base::new();
    fs::rename(base.path("my game/progs.dat"), base.path("my game/qwprogs.dat")).unwrap();
    base.write("shared.cfg", b"sv_progtype 1\r\nset addon0 mine.dat\r\nset bots 2\r\n");
    base.write("my game/Maps.cfg", b"map dm1");
    base.write("my game/server.cfg", b"exec ../shared.cfg\nexec maps.cfg\nsv_progtype 0 // .dat\n");
    assert_eq!(settings(&base, " --addon bots"), "+set sv_progtype 1 +set addon1 bots.dat");
    base.write("my game/server.cfg", b"set addon5 Bots.dat\nmap absent\nexec server.cfg\n");
    assert_eq!(settings(&base, ""), "+set bots 4 +map dm1");
}

#[test]
fn the_module_takes_the_name_that_the_configs_load() {
    let base = Base::new();
    base.write("my game/server.cfg", b"sv_progsname ktpro");
    fs::rename(base.path("my game/progs.dat"), base.path("my game/ktpro.dat")).unwrap();
    assert_eq!(settings(&base, ""), "+map dm1");
    assert!(base.files().contains("ktpro.so"));
    let renamed = "+set sv_progsname mp +set multiprogs_main ktpro.dat +map dm1";
    assert_eq!(settings(&base, " --name mp"), renamed);
}

#[test]
fn a_module_in_qw_stays_out_of_the_other_folders_servers() {
    for folder in ["qw", "ID1"] {
        let base = Base::new();
        fs::create_dir(base.path(folder)).unwrap();
        base.write("my game/server.cfg", b"sv_progtype 1");
        let printed = base.command(&["install", folder, "--module", "module.so"]).unwrap();
        assert!(printed.contains("+set sv_progsname multiprogs"), "{printed}");
        assert!(!base.path(&format!("{folder}/qwprogs.so")).exists());
    }
}

#[test]
fn a_native_mod_is_refused_by_every_command() {
    let base = Base::new();
    fs::rename(base.path("my game"), base.path("qw")).unwrap();
    fs::create_dir(base.path("ktx")).unwrap();
    base.write("ktx/qwprogs.so", &module("of KTX"));
    for command in [
        "install ktx --module module.so",
        "install ktx --module module.so --name multiprogs",
        "check ktx --addon bots.dat",
        "run ktx",
        "run --game ktx",
    ] {
        let error = base.command(&command.split(' ').collect::<Vec<_>>()).unwrap_err();
        assert!(error.contains("qwprogs.so: the mod is native code"), "{command}: {error}");
    }
}

#[test]
fn undo_removes_what_a_killed_install_left() {
    let base = Base::new();
    base.run("--module module.so").unwrap();
    std::mem::forget(Staged::new(&base.path("my game/qwprogs.so"), b"half a module").unwrap());
    base.run("--undo").unwrap();
    assert_eq!(base.files(), "maps progs.dat");
}

#[test]
fn no_command_writes_over_another_kind_of_file() {
    let base = Base::new();
    base.write("a.qc", b"void init() {}");
    for (command, file, contents) in [
        ("build a.qc -o server.cfg", "server.cfg", "rcon_password x"),
        ("build a.qc", "a.lno", "notes"),
        ("run --seconds 0 --replay index.html", "index.html", "<!doctype html><title>Clan</title>"),
        ("header qwprogs.dat -o defs.qh", "defs.qh", "// mine"),
        ("bench --svg logo.svg", "logo.svg", "<svg></svg>"),
    ] {
        base.write("qwprogs.dat", multiprogs_progs::find("qwprogs.dat").unwrap().dat);
        base.write(file, contents.as_bytes());
        let error = base.command(&command.split(' ').collect::<Vec<_>>()).unwrap_err();
        assert!(error.contains(&format!("{file} is another kind of file")), "{error}");
        assert_eq!(fs::read_to_string(base.path(file)).unwrap(), contents);
    }
    for _ in 0..2 {
        base.command(&["run", "--seconds", "0", "--replay", "match.html"]).unwrap();
    }
}
