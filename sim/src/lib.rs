//! A Quake server with no network and no clock.

#![forbid(unsafe_code)]

pub mod files;
