//! What outlasts a map: files, cvars, the console and the clients.

use std::cell::{Cell, RefCell};

use multiprogs_dat::Family;
use multiprogs_game::{ALLOW_CVAR, Console, Cvars, addon_cvars};

use super::table::Table;
use super::{Events, Library, MAX_CLIENTS};
use crate::physics::Legs;

/// Those of id's engines and mvdsv, but for `deathmatch` and the tick.
const DEFAULT_CVARS: &[(&str, &str)] = &[
    ("deathmatch skill pr_checkextension registered", "1"),
    ("coop teamplay fraglimit timelimit samelevel noexit developer bots", "0"),
    ("temp1 scratch1 scratch2 scratch3 scratch4 saved1 saved2 saved3 saved4", "0"),
    ("gamecfg savedgamecfg nomonsters sv_mintic", "0"),
    ("hostname", "multiprogs"),
    ("sys_ticrate", "0.013"),
    ("sv_maxtic", "0.1"),
    ("sv_gravity", "800"),
    ("sv_maxvelocity", "2000"),
    ("sv_maxspeed", "320"),
    ("sv_stopspeed", "100"),
    ("sv_friction sv_waterfriction", "4"),
    ("sv_accelerate sv_airaccelerate sv_wateraccelerate", "10"),
    ("edgefriction", "2"),
    ("sv_aim", "2"),
];

/// What a player takes from one map to the next.
pub type Parms = [f32; 16];

#[derive(Default)]
pub struct Host {
    pub library: Library,
    pub events: Events,
    pub cvars: Cvars,
    pub console: Console,
    pub server_info: RefCell<Table>,
    /// By entity number; the first is unused.
    pub seats: RefCell<Vec<Seat>>,
    pub next_map: RefCell<Option<MapChange>>,
    /// How long the game has stood still, if it does.
    pub paused_for: Cell<Option<f64>>,
}

/// A client slot.
#[derive(Clone, Default)]
pub struct Seat {
    pub occupant: Option<Occupant>,
    pub info: Table,
    /// Bots leave with the map, as on mvdsv. The next one to sit here inherits these.
    pub parms: Option<Parms>,
    pub legs: Legs,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Occupant {
    /// Someone who joined from the console.
    Person,
    Bot,
}

/// A map that has been asked for.
pub struct MapChange {
    pub name: String,
    pub carry: Carry,
    /// The mod asked, so its match is over even if the map is missing.
    pub by_mod: bool,
}

/// What players take to the next map.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Carry {
    /// `map`.
    Nothing,
    /// `restart`.
    WhatTheyCameWith,
    /// `changelevel`.
    WhatTheyHave,
}

impl Host {
    pub fn new(library: Library, events: Events, settings: &[(String, String)]) -> Self {
        let host = Self { library, events, ..Self::default() };
        let set = |name: &str, value: &str| host.set_cvar(name.as_bytes(), value.as_bytes());
        for (names, value) in DEFAULT_CVARS {
            names.split(' ').for_each(|name| set(name, value));
        }
        addon_cvars().for_each(|name| set(&name, ""));
        // Team Fortress and others refuse to run from a folder of another name.
        host.library.folder_name().inspect(|name| set("*gamedir", name));
        settings.iter().for_each(|(name, value)| set(name, value));
        host
    }

    /// Gives `maxclients` its default, and returns how many client slots the mod `main` is to see.
    ///
    /// QuakeWorld's mods count on 32 however few are used. NetQuake's know no more than 16: with
    /// more, FrikBot puts all its bots in one.
    pub fn settle_client_slots(&self, main: &str) -> u32 {
        let bytes = self.library.read_progs(main).ok().flatten();
        let family = bytes.and_then(|bytes| Family::of_file(&bytes));
        let usual = if family == Some(Family::QuakeWorld) { 32 } else { 16 };
        if self.cvars.value(b"maxclients") < 1.0 {
            // Bots leave a slot for a person.
            let wanted = (self.cvars.value(b"bots") + 1.0).max(usual as f32);
            self.set_cvar(b"maxclients", wanted.to_string().as_bytes());
        }
        (self.cvars.value(b"maxclients") as u32).clamp(usual, MAX_CLIENTS)
    }

    /// The length of a frame. NetQuake's cvar sets it, within QuakeWorld's bounds.
    pub fn tick(&self) -> f64 {
        let value = |name: &[u8]| self.cvars.value(name);
        let tick = value(b"sys_ticrate").max(value(b"sv_mintic")).min(value(b"sv_maxtic"));
        f64::from(tick).clamp(0.001, 1.0)
    }

    /// Sets a cvar, or warns that there is no room.
    pub fn set_cvar(&self, name: &[u8], value: &[u8]) {
        self.cvars.set(name, value).unwrap_or_else(|full| self.events.warn(full));
        if name.eq_ignore_ascii_case(ALLOW_CVAR.as_bytes()) {
            self.console.permissions.allow(value);
        }
    }

    /// A cvar's text, unless there is none or it is kept from QuakeC.
    pub fn public_cvar(&self, name: &[u8]) -> Option<Vec<u8>> {
        self.cvars.text(name).filter(|_| self.console.permissions.may_read(name))
    }

    /// Sets a key, or warns that there is no room.
    pub fn note(&self, table: &mut Table, key: &[u8], value: &[u8]) {
        if let Err(full) = table.set(key, value) {
            self.events.warn(full);
        }
    }

    pub fn seat<T>(&self, index: u32, look: impl FnOnce(&mut Seat) -> T) -> Option<T> {
        self.seats.borrow_mut().get_mut(index as usize).map(look)
    }

    pub fn occupant(&self, index: u32) -> Option<Occupant> {
        self.seat(index, |seat| seat.occupant).flatten()
    }

    /// Gives the first free one of `slots` seats to a client, and returns its number.
    pub fn take_seat(&self, slots: u32, occupant: Occupant, name: &[u8]) -> Option<u32> {
        let index = (1..=slots).find(|&index| self.occupant(index).is_none())?;
        self.seat(index, |seat| {
            seat.occupant = Some(occupant);
            seat.info = Table::default();
            self.note(&mut seat.info, b"name", name);
            index
        })
    }
}
