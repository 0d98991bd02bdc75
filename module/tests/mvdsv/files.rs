//! QuakeC's own files, which must behave as they do on the built-in server.

use std::fs;

use anyhow::Result;
use multiprogs_dat::Family::QuakeWorld;
use multiprogs_harness::{Runner, Test, tests};

use crate::assert_has;
use crate::support::*;

pub const TESTS: &[Test] = tests![
    names_keep_their_length_and_lose_their_case,
    an_open_file_is_written_in_the_real_game_folder_when_its_map_ends,
    a_write_that_fails_is_logged,
];

fn writer(statements: &str) -> Result<Vec<u8>> {
    addon(&format!(
        r#"void put(string name, string text) {{
            float file = fopen(name, FILE_WRITE);
            if (file < 0) print("<refused>");
            else {{ fputs(file, text); fclose(file); }}
        }}
        string get(string name) {{ return fgets(fopen(name, FILE_READ)); }}
        void initents() {{ {statements}; print("\n"); }}"#
    ))
}

fn names_keep_their_length_and_lose_their_case() -> Result<()> {
    let statements = r#"
        string stem = "a";
        while (strlen(stem) < 128) stem = strcat(stem, stem);
        put(strcat(stem, "_ann"), "ann"); put(strcat(stem, "_bob"), "bob");
        put("Dir/Bob.txt", "first"); put("dir\\bob.txt", "second");
        print("<", get(strcat(stem, "_ann")), " ", get("DIR/Bob.txt"), ">");
        put(strcat(stem, stem, stem), "too long for any disk")"#;
    let folder = deathmatch(QuakeWorld)?;
    folder.add("a.dat", writer(statements)?)?;
    let log = folder.serve(Runner::Module, "room", "set addon0 a.dat")?.log()?;
    assert_has!(log, "<ann second>");
    assert_has!(log, "<refused>");
    Ok(())
}

fn an_open_file_is_written_in_the_real_game_folder_when_its_map_ends() -> Result<()> {
    let folder = deathmatch(QuakeWorld)?;
    folder.add("../ctf/a.dat", writer(r#"fputs(fopen("map.txt", FILE_WRITE), mapname)"#)?)?;
    let config = "gamedir ctf\nsv_gamedir qw\nset addon0 a.dat";
    let server = folder.serve(Runner::Module, "room", config)?;
    server.change_map("other")?;
    assert_eq!(fs::read_to_string(folder.path("../ctf/data/map.txt"))?, "room");
    assert_eq!(fs::read_dir(folder.path("../ctf"))?.count(), 2);
    Ok(())
}

fn a_write_that_fails_is_logged() -> Result<()> {
    let folder = deathmatch(QuakeWorld)?;
    folder.add("a.dat", writer(r#"put("full.txt", "text")"#)?)?.add("data/other", "")?;
    #[cfg(unix)]
    std::os::unix::fs::symlink("/dev/full", folder.path("data/full.txt"))?;
    let server = folder.serve(Runner::Module, "room", "set addon0 a.dat")?;
    assert_has!(server.log()?, "warning: cannot write data/full.txt: No space left");
    Ok(())
}
