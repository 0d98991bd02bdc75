//! A Quake server with no network and no clock.

#![forbid(unsafe_code)]

pub mod arena;
pub mod blueprint;
mod bounds;
pub mod bsp;
pub mod files;
mod grid;

pub use bounds::Bounds;
