//! The mod and the addons, played on the built-in server in both games.

mod console;
mod deathmatch;
mod fighting;
mod fraglog;
mod grapple;
mod headers;
mod instagib;
mod joining;
mod lives;
mod nomonsters;
mod objectives;
mod roster;
mod routes;
#[path = "../stage/mod.rs"]
mod stage;
mod warden;
