//! The game folders, mods and addons that the tests share.

use anyhow::{Context, Result};
use multiprogs_compiler::{Memory, Options, compile_text};
use multiprogs_dat::Family;
use multiprogs_harness::quakeworld::Client;
use multiprogs_harness::{GameFolder, Mvdsv, Room, Runner, eventually};

/// Fails unless a text contains another.
#[macro_export]
macro_rules! assert_has {
    ($text:expr, $wanted:expr) => {{
        let (text, wanted) = (&$text, &$wanted);
        assert!(text.contains(&wanted[..]), "no {wanted:?} in:\n{text}");
    }};
}

pub fn main_name(family: Family) -> &'static str {
    if family == Family::QuakeWorld { "qwprogs.dat" } else { "progs.dat" }
}

pub fn bundled(name: &str) -> Result<&'static [u8]> {
    Ok(multiprogs_progs::find(name).context("no such progs")?.dat)
}

/// A folder with the maps `room` and `other`, which hold some items, a door and a monster.
pub fn folder_with_maps() -> Result<GameFolder> {
    let room = Room::new()
        .with("weapon_rocketlauncher", &[("origin", "140 0 24")])
        .with("weapon_lightning", &[("origin", "0 140 24")])
        .with("item_armor2", &[("origin", "-140 0 24")])
        .with("light_flame_small_yellow", &[("origin", "0 -140 64")])
        .with("func_door", &[("model", "*1"), ("angle", "-1")])
        .with("monster_army", &[("origin", "300 0 25"), ("angle", "180")])
        .to_bsp();
    let folder = GameFolder::new()?;
    folder.add("maps/room.bsp", &room)?.add("maps/other.bsp", &room)?;
    Ok(folder)
}

/// Our deathmatch mod and our bots.
pub fn deathmatch(family: Family) -> Result<GameFolder> {
    let folder = folder_with_maps()?;
    for name in [main_name(family), "bots.dat"] {
        folder.add(name, bundled(name)?)?;
    }
    Ok(folder)
}

/// The smallest mod that a client can join, with `source` added. That defines `on_impulse`.
pub fn small_mod(family: Family, source: &str) -> Result<GameFolder> {
    let game = if family == Family::QuakeWorld { "QUAKEWORLD" } else { "NETQUAKE" };
    let source = format!("#define {game}\n{}\n{source}", include_str!("qc/small_mod.qc"));
    let folder = folder_with_maps()?;
    folder.add(main_name(family), compile(&source)?)?;
    Ok(folder)
}

pub fn addon(source: &str) -> Result<Vec<u8>> {
    compile(&format!("#include \"multiprogs.qh\"\n{source}"))
}

/// An addon that runs `statements` in its first frame with a player, who is `player` there.
pub fn addon_that_does(statements: &str) -> Result<Vec<u8>> {
    addon(&include_str!("qc/once.qc").replace("STATEMENTS", statements))
}

pub fn compile(source: &str) -> Result<Vec<u8>> {
    let options = Options { headers: Memory(multiprogs_progs::HEADERS), ..Options::default() };
    Ok(compile_text("test.qc", source, &options).into_progs()?.to_bytes("test.dat")?)
}

/// A server on `room` with a player in it.
pub fn play(folder: &GameFolder, runner: Runner, config: &str) -> Result<(Mvdsv, Client)> {
    let server = folder.serve(runner, "room", config)?;
    let client =
        Client::join(server.port, "tester").with_context(|| server.log().unwrap_or_default())?;
    Ok((server, client))
}

/// Has a [`small_mod`] run `on_impulse`, and waits until all that it sent has arrived.
pub fn give_impulse(client: &mut Client, impulse: u8) -> Result<()> {
    client.input.impulse = impulse;
    client.until_told(&format!("did {impulse}\n"))?;
    client.play(3)
}

pub fn wait_for_players(server: &Mvdsv, count: usize) -> Result<()> {
    let done = eventually(&format!("{count} players"), || {
        Ok((server.status()?.players.len() == count).then_some(()))
    });
    done.with_context(|| server.log().unwrap_or_default())
}

/// Fails if the module has logged an error or a warning.
pub fn assert_quiet(server: &Mvdsv) -> Result<()> {
    let log = server.log()?;
    assert!(!log.contains("error: ") && !log.contains("warning: "), "{log}");
    Ok(())
}

/// How often to repeat something: `MULTIPROGS_ROUNDS` asks for a longer run than the usual.
pub fn rounds(usual: u64) -> u64 {
    std::env::var("MULTIPROGS_ROUNDS").ok().and_then(|text| text.parse().ok()).unwrap_or(usual)
}
