//! What a server supplies, in one trait for each subject: console, files, world and clients.
//!
//! The [`Game`] checks every argument first, so an engine sees only live entities, connected
//! clients, precached names, sound values in range and file names that stay inside the game.

mod clients;
mod console;
mod files;
mod world;

pub use clients::{ClientHost, Datum, Destination, Message};
pub use console::{ConsoleHost, Report};
pub use files::{FileHost, WriteMode};
pub use world::{Asset, Sweep, Trace, WorldHost};

use crate::Game;

/// The server around a [`Game`]: its four subjects, and what concerns the server as a whole.
///
/// A method that is given the game may call back into it, and QuakeC may then call the engine
/// again: hold no borrow across such a call.
pub trait Engine: ConsoleHost + FileHost + WorldHost + ClientHost {
    /// The extensions that the engine itself supplies, for `checkextension`.
    fn extensions(&self) -> &[&'static str] {
        &[]
    }
    /// Asks for another map once this frame is over. It comes at most once a map.
    fn change_level(&self, map: &[u8]);
    /// Stops or restarts the game's clock.
    fn set_paused(&self, paused: bool);
    /// The seconds since 1970, or whatever stands for them on a server with no clock.
    fn unix_time(&self, game: &Game) -> u64;
    /// The seconds by which the server's local time is ahead of UTC.
    fn utc_offset(&self) -> i32 {
        0
    }
}
