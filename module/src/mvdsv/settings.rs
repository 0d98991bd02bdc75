//! What the server's owner chooses through cvars, and through the files in the game folder.

use bstr::ByteSlice;
use multiprogs_game::Settings;
use multiprogs_vm::{Config, EngineKind, Family, Fault};

use super::files;
use super::memory::HIDDEN_FIELDS;
use super::server::{CLIENT_SLOTS, MAX_ENTITIES};
use super::traps::Traps;

pub fn read(traps: &Traps, seed: u32) -> Result<Settings, Fault> {
    let defaults = Config::default();
    let number =
        |name, default| cvar(traps, name, default, "a whole number", |text| text.parse().ok());
    let engine = |text: &str| {
        let named = |engine: &EngineKind| format!("{engine:?}").eq_ignore_ascii_case(text);
        // A build without the jit engine says so when the machine starts, and goes on without it.
        EngineKind::ALL.iter().copied().chain([EngineKind::Jit]).find(named)
    };
    let words = |name, default: u32| {
        number(name, u64::from(default)).map(|words| u32::try_from(words).unwrap_or(u32::MAX))
    };
    let engines = format!("one of {:?}", EngineKind::ALL).to_lowercase();
    let config = Config {
        engine: cvar(traps, "multiprogs_engine", defaults.engine, &engines, engine)?,
        budget: number("multiprogs_budget", defaults.budget)?,
        global_words: words("multiprogs_globals", defaults.global_words)?,
        field_headroom: words("multiprogs_headroom", defaults.field_headroom)?,
        isolate: true,
        seed: seed.into(),
        layout: Some(Family::QuakeWorld),
        hidden_fields: HIDDEN_FIELDS.into(),
        max_entities: MAX_ENTITIES,
        ..defaults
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

fn cvar<T>(
    traps: &Traps,
    name: &str,
    default: T,
    expected: &str,
    parse: impl FnOnce(&str) -> Option<T>,
) -> Result<T, Fault> {
    match &*text(traps, name) {
        "" => Ok(default),
        text => parse(text)
            .ok_or_else(|| Fault::host(format!("the cvar {name} is {text:?}, not {expected}"))),
    }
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
    let own = usual.iter().find(|name| files::in_game_folder(traps, name.as_bytes()).is_some());
    let any = || usual.iter().find(|name| files::open(traps, name.as_bytes()).is_some());
    let found = own.or_else(any).map(|&name| name.to_owned());
    found.ok_or_else(|| {
        Fault::host("the game folder has no qwprogs.dat or progs.dat; set multiprogs_main to the mod's file")
    })
}
