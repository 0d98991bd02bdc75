//! The state behind the game's [`Engine`](multiprogs_game::Engine), and the rules of re-entry.

use std::cell::{Cell, OnceCell};

use multiprogs_game::{ALLOW_CVAR, Game, Permissions};
use multiprogs_vm::{Entity, Fault, ProgsId};

use super::assets::Assets;
use super::broadcast::Broadcast;
use super::checks::{Checks, Link};
use super::clients::Clients;
use super::console::Console;
use super::cvars::Cvars;
use super::files::Files;
use super::links::Links;
use super::local_commands::LocalCommands;
use super::map_keys::MapKeys;
use super::memory::EngineWords;
use super::messages::Outbox;
use super::netquake::NetQuake;
use super::requests::Requests;
use super::traps::Traps;

/// The entities after the world that the engine keeps for clients, whatever `maxclients` is.
pub const CLIENT_SLOTS: u32 = 32;
pub const MAX_ENTITIES: u32 = 2048;

/// The engine takes tens of kilobytes of stack between a trap and the call that it makes to us.
const MAX_NESTING: u32 = 64;

/// mvdsv, for one map.
pub struct Server {
    pub traps: Traps,
    pub console: Console,
    pub cvars: Cvars,
    pub files: Files,
    pub local_commands: LocalCommands,
    pub assets: Assets,
    pub checks: Checks,
    pub clients: Clients,
    pub requests: Requests,
    pub links: Links,
    pub map_keys: MapKeys,
    pub outbox: Outbox,
    pub broadcast: Broadcast,
    /// Known once the main progs has loaded, like the next one.
    pub words: OnceCell<EngineWords>,
    /// Present for a NetQuake mod.
    pub netquake: OnceCell<NetQuake>,
    /// Whether the map has loaded and the engine has finished a frame.
    pub is_running: Cell<bool>,
    /// How many calls of `vmMain` are in progress.
    pub nesting: Cell<u32>,
    /// A fault in a nested call, on its way past the engine's frames.
    pub nested_fault: Cell<Option<Fault>>,
    /// How often in this frame the engine had no entity to give.
    pub failed_spawns: Cell<u32>,
}

impl Server {
    pub fn new(traps: Traps) -> Server {
        let local_commands = LocalCommands::default();
        local_commands.console.permissions.allow(&traps.cvar_string(ALLOW_CVAR.as_bytes()));
        Server {
            console: Console::default(),
            cvars: Cvars::new(&traps),
            files: Files::default(),
            local_commands,
            assets: Assets::default(),
            checks: Checks::default(),
            clients: Clients::default(),
            requests: Requests::default(),
            links: Links::default(),
            map_keys: MapKeys::default(),
            outbox: Outbox::new(&traps),
            broadcast: Broadcast::default(),
            words: OnceCell::new(),
            netquake: OnceCell::new(),
            is_running: Cell::new(false),
            nesting: Cell::new(0),
            nested_fault: Cell::new(None),
            failed_spawns: Cell::new(0),
            traps,
        }
    }

    #[inline]
    pub fn permissions(&self) -> &Permissions {
        &self.local_commands.console.permissions
    }

    #[inline]
    pub fn words(&self) -> &EngineWords {
        self.words.get().expect("set before any QuakeC runs")
    }

    /// Makes a trap in which the engine may run QuakeC, and passes on that QuakeC's fault.
    #[inline]
    pub fn reentering<T>(&self, trap: impl FnOnce(&Traps) -> T) -> Result<T, Fault> {
        if self.nesting.get() >= MAX_NESTING {
            return Err(Fault::host(format!(
                "stack overflow: calls through the engine nest more than {MAX_NESTING} deep"
            )));
        }
        let result = trap(&self.traps);
        self.nested_fault.take().map_or(Ok(result), Err)
    }

    /// Links an entity at its `origin`.
    pub fn relink(&self, game: &Game, entity: Entity) {
        self.traps.set_origin(index(game, entity), game.vm().load(entity, game.fields.origin));
        self.note_link(game, entity, Link::Certain);
    }

    #[cold]
    pub fn warn(&self, game: &Game, warning: impl std::fmt::Display) {
        self.console.say_once(&self.traps, Some(game.vm()), format!("warning: {warning}"));
    }

    /// Tells the owner why a setting, or something that QuakeC asked of the console, was not used.
    #[cold]
    pub fn refuse(&self, reason: impl std::fmt::Display) {
        self.console.say_once(&self.traps, None, format!("warning: {reason}"));
    }
}

/// An entity's index for a trap. What the engine has never given out counts as the world.
#[inline]
pub fn index(game: &Game, entity: Entity) -> u32 {
    game.vm().index_of(entity).unwrap_or(0)
}

/// Whether the running builtin was called by an addon's own code, not by a function that it wraps.
pub fn is_called_by_addon(game: &Game) -> bool {
    game.vm().caller().is_some_and(|caller| caller != ProgsId::MAIN)
}
