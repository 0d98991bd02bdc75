//! The console, which is the same on every server.
//!
//! A [`Script`] cuts text into commands. A [`Console`] carries out those that only steer the
//! script or set cvars, checks the rest against the [`Permissions`], and hands them to its server.
//! The commands about addons and entities are [`Game::console`](crate::Game::console).

mod commands;
mod permissions;
mod rules;
mod script;
mod server;
#[cfg(test)]
mod tests;

pub use permissions::{ALLOW_CVAR, MAX_LINE, Permissions, Rules, command_line, is_listed};
pub use rules::PENDING_CVAR;
pub use script::{Script, ScriptError};
pub use server::{Author, Command, Console, ConsoleServer};
