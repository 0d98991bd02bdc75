//! A Quake server with no network and no clock.
//!
//! A [`Server`] plays a NetQuake or QuakeWorld mod and its addons a frame at a time, and tells
//! what happened as [`Event`]s. It is the world, the files and the console around a
//! `multiprogs_game::Game`, which has the builtins and the entry points.

#![forbid(unsafe_code)]

pub mod arena;
pub mod blueprint;
mod bounds;
pub mod bsp;
pub mod files;
mod grid;
mod physics;
mod server;

pub use bounds::Bounds;
pub use server::{
    Channel, Effect, EffectKind, Error, Event, Events, Figure, Happening, Library, MAX_CLIENTS,
    Options, Party, Player, Prepare, Server, Sight, StateHash,
};
