//! What the server's owner chooses through cvars, and through the files in the game folder.

use bstr::ByteSlice;
use multiprogs_game::Settings;
use multiprogs_vm::{Config, Family, Fault};

use super::files;
use super::memory::HIDDEN_FIELDS;
use super::server::{CLIENT_SLOTS, MAX_ENTITIES};
use super::traps::Traps;
use crate::cvars;

pub fn read(traps: &Traps, seed: u32) -> Result<Settings, Fault> {
    let config = Config {
        layout: Some(Family::QuakeWorld),
        hidden_fields: HIDDEN_FIELDS.into(),
        max_entities: MAX_ENTITIES,
        ..cvars::config(&|name| text(traps, name), seed)?
    };
    Ok(Settings {
        config,
        main: main_progs(traps)?,
        client_slots: CLIENT_SLOTS,
        ..Settings::default()
    })
}

fn text(traps: &Traps, name: &str) -> String {
    traps.cvar_string(name.as_bytes()).trim_ascii().to_str_lossy().into_owned()
}

/// The mod's progs: the one that is asked for, or else the one that mvdsv itself would take.
fn main_progs(traps: &Traps) -> Result<String, Fault> {
    let chosen = text(traps, "multiprogs_main");
    if !chosen.is_empty() {
        return Ok(chosen);
    }
    let named = format!("{}.dat", text(traps, "sv_progsname"));
    let usual = [&*named, "qwprogs.dat", "spprogs.dat", "progs.dat"];
    // The search path goes on to `qw`, whose mod must not hide the one in a NetQuake folder.
    let mut present =
        usual.into_iter().filter(|name| files::open(traps, name.as_bytes()).is_some());
    let own = present.clone().find(|name| files::in_game_folder(traps, name.as_bytes()).is_some());
    let found = own.or_else(|| present.next()).map(str::to_owned);
    found.ok_or_else(|| {
        Fault::host("the game folder has no qwprogs.dat or progs.dat; set multiprogs_main to the mod's file")
    })
}
