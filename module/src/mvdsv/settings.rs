//! What the server's owner chooses through cvars, and through the files in the game folder.

use std::rc::Rc;

use bstr::ByteSlice;
use multiprogs_dat::FileName;
use multiprogs_game::{Game, MOD_NAMES, NativeMod, Settings};
use multiprogs_vm::{Config, Family, Fault};

use super::memory::HIDDEN_FIELDS;
use super::server::{CLIENT_SLOTS, MAX_ENTITIES, Server};
use crate::cvars;

/// Loads the mod as the cvars ask or, if that fails, as if they were not set.
pub fn load_game(server: &Rc<Server>, seed: u32) -> Result<Rc<Game>, Fault> {
    let load = |text: &dyn Fn(&str) -> String| {
        let config = Config {
            layout: Some(Family::QuakeWorld),
            hidden_fields: HIDDEN_FIELDS.into(),
            max_entities: MAX_ENTITIES,
            ..cvars::config(text, &|warning| server.refuse(warning), seed)
        };
        let chosen = text("multiprogs_main");
        let main = if chosen.is_empty() { usual_progs(server)? } else { chosen };
        let settings = Settings { config, main, client_slots: CLIENT_SLOTS, ..Settings::default() };
        Game::load(server.clone(), &settings)
    };
    load(&|name| text(server, name)).or_else(|fault| {
        let Ok(game) = load(&|_| String::new()) else { return Err(fault) };
        server.refuse(format!("{fault}; using the defaults of the multiprogs_ cvars"));
        Ok(game)
    })
}

/// The line that tells the owner that the module is in use.
pub fn start_line(game: &Game) -> String {
    let names: Vec<_> = game.vm().progs().iter().map(|progs| progs.name().to_owned()).collect();
    format!("multiprogs {} runs {}", env!("CARGO_PKG_VERSION"), names.join(", "))
}

/// Tells the owner if a config has switched the module off, of which mvdsv says nothing.
pub fn say_if_leaving(server: &Server) {
    if server.traps.cvar(b"sv_progtype") != 1.0 {
        server
            .console
            .say(&server.traps, "sv_progtype is not 1, so the next map runs without multiprogs");
    }
}

fn text(server: &Server, name: &str) -> String {
    server.traps.cvar_string(name.as_bytes()).trim_ascii().to_str_lossy().into_owned()
}

/// The progs that mvdsv itself would take.
fn usual_progs(server: &Server) -> Result<String, Fault> {
    let (files, traps) = (&server.files, &server.traps);
    let named = format!("{}.dat", text(server, "sv_progsname"));
    let usual = [&*named].into_iter().chain(MOD_NAMES).filter_map(FileName::new);
    let mut present = usual.filter(|name| files.open(traps, name).is_some());
    // The search path goes on to `qw`, whose mod must not stand in for the folder's own.
    if let Some(own) = present.clone().find(|name| files.is_own(traps, name)) {
        return Ok(own.to_string());
    }
    NativeMod::check_folder(files.folder(traps))
        .map_err(|native| Fault::host(format!("{}: {native}", native.path.display())))?;
    present.next().map(|name| name.to_string()).ok_or_else(|| {
        Fault::host("the game folder has no qwprogs.dat or progs.dat; set multiprogs_main to the mod's file")
    })
}
