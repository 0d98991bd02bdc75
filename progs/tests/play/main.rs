//! The mod and the addons, played on the built-in server in both games.

mod console;
mod deathmatch;
mod fighting;
mod fraglog;
mod instagib;
mod roster;
mod routes;
#[path = "../stage/mod.rs"]
mod stage;
mod warden;
