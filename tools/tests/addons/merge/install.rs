//! `install --merge` in folders as players have them.

use std::fs;

use multiprogs_sim::files::{Base, GameFiles, pak};

use crate::support::Folder;

fn our_mod() -> &'static [u8] {
    multiprogs_progs::find("progs.dat").unwrap().dat
}

/// Whether the progs that an engine would take has a function of this name.
fn has(folder: &Folder, game: &str, function: &str) -> bool {
    let files = GameFiles::open(&folder.path(game), Base::Id1).unwrap();
    let progs =
        multiprogs_dat::Progs::read("", &files.load(b"progs.dat").unwrap().unwrap().bytes).unwrap();
    progs.functions.iter().any(|it| progs.name(it.name) == function.as_bytes())
}

fn names(folder: &Folder, game: &str) -> Vec<String> {
    let entries = fs::read_dir(folder.path(game)).unwrap();
    let mut names: Vec<_> =
        entries.map(|it| it.unwrap().file_name().display().to_string()).collect();
    names.sort();
    names
}

#[test]
fn it_adds_the_next_pak_starts_from_the_original_and_undoes() {
    let (folder, original) = (Folder::new(), pak(&[("progs.dat", our_mod())]));
    folder.write("Id1/PAK0.PAK", &original);
    folder.run("install . --merge --addon grapple.dat lives.dat").ok();
    assert!(has(&folder, "Id1", "throw_claw") && has(&folder, "Id1", "sit_out"));

    folder.run("install Id1 --merge --addon lives.dat").ok();
    assert!(!has(&folder, "Id1", "throw_claw") && !has(&folder, "Id1", "lives*sit_out"));
    assert_eq!(names(&folder, "Id1"), ["PAK0.PAK", "pak1.pak"]);

    // A pack of maps has no progs of its own, and QuakeWorld's is not what a player means.
    folder.write("qw/qwprogs.dat", multiprogs_progs::find("qwprogs.dat").unwrap().dat);
    folder.write("maps/readme.txt", "");
    folder.run("install maps --merge --addon grapple.dat").ok();
    assert!(has(&folder, "maps", "throw_claw") && !has(&folder, "maps", "sit_out"));

    folder.run("install Id1 --undo").ok();
    assert_eq!(names(&folder, "Id1"), ["PAK0.PAK"]);
    assert_eq!(fs::read(folder.path("Id1/PAK0.PAK")).unwrap(), original);
    folder.run("install Id1 --undo").fails_with("nothing was installed");
}

#[test]
fn a_pak_that_the_player_adds_later_is_never_left_behind_a_gap() {
    let folder = Folder::new();
    folder.write("mod/progs.dat", our_mod());
    assert!(folder.run("install mod --merge --addon grapple.dat").ok().contains("+sv_progs"));
    folder.write("mod/pak1.pak", pak(&[("progs.dat", our_mod())]));
    folder.run("install mod --merge --addon lives.dat").ok();
    assert!(has(&folder, "mod", "sit_out"));

    folder.run("install mod --undo").ok();
    assert_eq!(names(&folder, "mod"), ["pak0.pak", "pak1.pak", "progs.dat"]);
    fs::remove_file(folder.path("mod/pak1.pak")).unwrap();
    assert!(!has(&folder, "mod", "throw_claw"));
    folder.run("install mod --undo").ok();
    assert_eq!(names(&folder, "mod"), ["progs.dat"]);
}

#[test]
fn a_progs_that_beats_every_numbered_pak_is_beaten_by_a_pk3() {
    let folder = Folder::new();
    folder.write("mod/update.pak", pak(&[("progs.dat", our_mod())]));
    folder.run("install mod --merge --addon grapple.dat").ok();
    assert!(has(&folder, "mod", "throw_claw"));
    folder.run("install mod --undo").ok();
    assert_eq!(names(&folder, "mod"), ["update.pak"]);
}

#[test]
fn a_refusal_leaves_the_last_merge_in_place() {
    let folder = Folder::new();
    folder.write("mod/progs.dat", our_mod());
    folder.run("install mod --merge --addon grapple.dat").ok();
    folder.run("install mod --merge --addon bots.dat").fails_with("beyond version 6");
    folder.run("install mod --merge --addon fraglog.dat --for quakespasm").fails_with("fopen");
    assert!(has(&folder, "mod", "throw_claw"));
}
