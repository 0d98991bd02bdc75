//! The Quake server's side of QuakeC: builtins, entry points, map entities and console.
//!
//! A [`Game`] runs one map of a mod with its addons. It reaches the world, the clients, cvars and
//! files through an [`Engine`], so all of it behaves the same on every server. A host calls
//! [`Game::new`], [`Game::begin_map`] and [`Game::spawn_entities`] in turn, and from then on the
//! entry points, such as [`Game::start_frame`] and [`Game::think`].

#![forbid(unsafe_code)]

mod addons;
mod angles;
mod autocvars;
mod bots;
pub mod bsp;
mod builtins;
mod client_commands;
mod client_console;
mod client_keys;
mod clients;
mod console;
mod cvars;
mod describe;
mod dialect;
mod disk;
mod disk_share;
mod engine;
mod entities;
mod entity_commands;
mod entity_text;
mod entry_points;
mod files;
mod game;
mod kept_fields;
mod links;
mod main_progs;
mod map;
mod memo;
mod movement;
mod ownership;
mod precache;
mod profile;
pub mod protocol;
mod restart;
mod shares;
mod slots;
mod system;
mod text;
mod trig;

pub use addons::{ADDON_CVARS, addon_cvars};
pub use angles::{angle_mod, angle_vectors};
pub use bots::BotCommand;
pub use builtins::define_plain_builtins;
pub use clients::ClientKind;
pub use console::{
    ALLOW_CVAR, Author, Command, Console, ConsoleServer, MAX_LINE, PENDING_CVAR, Permissions,
    Rules, Script, ScriptError, command_line, is_listed,
};
pub use cvars::{Cvars, CvarsFull, whole_number};
pub use disk::{Staged, is_device, write_to_disk};
pub use engine::{
    Asset, ClientHost, ConsoleHost, Datum, Destination, Engine, FileHost, Message, Report, Sweep,
    Trace, WorldHost, WriteMode,
};
pub use entity_text::{EntityTextError, MapEntity, entities_from_tokens, parse_entities};
pub use files::is_quakecs;
pub use game::{Game, Settings};
pub use links::{Ranked, link_rank};
pub use main_progs::{MOD_NAMES, NativeMod};
pub use map::{Map, MapFormat};
pub use movement::{Flags, MoveType, Solid};
pub use profile::{Cost, OpcodeCount, Profile, Profiler};
pub use slots::Slots;
pub use system::{Fields, Globals};
pub use text::{parse_float, plain_text, tokenize, without_bom};
