//! The shared library of multiprogs: a game module for mvdsv and for ioquake3, and the C API.
//!
//! Each of the three is a thin boundary. No panic leaves this crate, and no engine's `longjmp`
//! passes over a frame that has anything to drop.

#![allow(unsafe_code, reason = "this crate is the boundary with C")]

mod capi;
mod cvars;
mod exports;
mod ioq3;
mod mvdsv;
mod panics;
mod platform;
