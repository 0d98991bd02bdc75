//! Game folders, paks and pk3s, as people have them and as an attacker would make them.

use std::path::Path;

use multiprogs_harness::{pak, pk3, tree};
use multiprogs_sim::files::{Base, GameFiles, open_progs};

fn text(files: &GameFiles, name: &str) -> Option<String> {
    files.read(name.as_bytes()).unwrap().map(|file| String::from_utf8(file.bytes).unwrap())
}

fn progs_text(path: &Path) -> String {
    String::from_utf8(open_progs(path).unwrap().file.bytes).unwrap()
}

#[test]
fn later_archives_win_then_loose_files_then_the_base() {
    let root = tree(&[
        ("Mod/z.PK3", &pk3(&[("A", "pk3")])),
        ("Mod/PAK10.PAK", &pak(&[("a", "pak10"), ("b", "pak10")])),
        ("Mod/pak2.pak", &pak(&[("b", "pak2"), ("Dir\\C", "pak2")])),
        ("Mod/dir/c", b"loose"),
        ("Mod/dir/D", b"loose"),
        ("ID1/pak0.pak", &pak(&[("dir/d", "id1"), ("e", "id1")])),
        ("qw/e", b"qw"),
    ]);
    let files = GameFiles::open(&root.path().join("Mod"), Base::Id1).unwrap();
    let found = ["a", "B", "dir/c", "DIR\\d", "e"].map(|name| text(&files, name).unwrap());
    assert_eq!(found, ["pk3", "pak10", "pak2", "loose", "id1"]);
    let files = GameFiles::open(&root.path().join("Mod"), Base::Qw).unwrap();
    assert_eq!(text(&files, "e").unwrap(), "qw");
}

#[test]
fn progs_is_a_file_a_folder_or_an_archive() {
    let root = tree(&[
        ("id1/PAK0.PAK", &pak(&[("PROGS.DAT", "id1")])),
        ("ctf/QWPROGS.DAT", b"ctf"),
        ("ctf/qwprogs.lno", b"lines"),
        ("maps_only/maps/a.bsp", b""),
        ("zipped/mod.pk3", &pk3(&[("progs.dat", "zipped")])),
    ]);
    let paths = ["", "id1/PAK0.PAK", "ctf", "ctf/QWPROGS.DAT", "maps_only", "zipped/mod.pk3"];
    let found = paths.map(|path| progs_text(&root.path().join(path)));
    assert_eq!(found, ["id1", "id1", "ctf", "ctf", "id1", "zipped"]);
    let lines = open_progs(&root.path().join("ctf/QWPROGS.DAT")).unwrap().lines;
    assert_eq!(lines.unwrap().bytes, b"lines");
}

#[test]
fn a_folders_mod_is_the_one_that_mvdsv_takes() {
    let root = tree(&[
        ("qw/qwprogs.dat", b"qw"),
        ("both/progs.dat", b"netquake"),
        ("both/qwprogs.dat", b"quakeworld"),
        ("ours/qwprogs.so", b"vmMain multiprogs_allow"),
        ("ktx/qwprogs.so", b"vmMain"),
    ]);
    assert_eq!(["both", "ours"].map(|it| progs_text(&root.path().join(it))), ["quakeworld", "qw"]);
    for path in ["ktx", "ktx/qwprogs.so"] {
        let message = open_progs(&root.path().join(path)).unwrap_err().to_string();
        assert!(message.contains("qwprogs.so: the mod is native code"), "{message}");
    }
}

#[test]
fn no_name_leads_outside() {
    let root = tree(&[("secret", b"secret"), ("mod/pak0.pak", &pak(&[("../up", "up")]))]);
    let files = GameFiles::open(&root.path().join("mod"), Base::Id1).unwrap();
    let absolute = root.path().join("secret");
    for name in ["../secret", "..\\secret", "a/../../secret", "../up", absolute.to_str().unwrap()] {
        assert_eq!(text(&files, name), None, "{name}");
        assert_eq!(files.path_for_writing(name.as_bytes()), None, "{name}");
    }
    let inside = files.path_for_writing(b"data\\log.txt").unwrap();
    assert_eq!(inside, root.path().join("mod/data/log.txt"));
}

#[cfg(unix)]
#[test]
fn links_that_leave_the_folder_serve_maps_but_not_quakec() {
    let root = tree(&[("outside/a.bsp", b"map"), ("mod/progs.dat", b"")]);
    let link = |to: &str, at: &str| {
        std::os::unix::fs::symlink(root.path().join(to), root.path().join(at)).unwrap();
    };
    link("outside", "mod/maps");
    link("outside/new", "mod/dangling");
    let files = GameFiles::open(&root.path().join("mod"), Base::Id1).unwrap();
    assert_eq!(files.load(b"maps/a.bsp").unwrap().unwrap().bytes, b"map");
    assert_eq!(files.maps(), ["a"]);
    assert_eq!(text(&files, "maps/a.bsp"), None);
    assert_eq!(files.path_for_writing(b"maps/b"), None);
    assert_eq!(files.path_for_writing(b"dangling"), None);
}

#[test]
fn a_broken_archive_is_named_with_the_cause() {
    let whole = pak(&[("progs.dat", "contents")]);
    let cases: [(&str, &[u8], &str); 4] = [
        ("a.pak", &whole[..40], "truncated pak: the directory ends at byte 84 of 40"),
        ("b.pak", b"<html>not found</html>", "not a pak"),
        ("c.pk3", &pk3(&[("progs.dat", "contents")])[..50], "not a usable pk3"),
        ("d.pak", &pak(&[("readme", "")]), "holds no progs.dat"),
    ];
    for (name, bytes, cause) in cases {
        let root = tree(&[(name, bytes)]);
        let message = open_progs(&root.path().join(name)).unwrap_err().to_string();
        assert!(message.contains(&format!("{name}: {cause}")), "{message}");
    }
}
