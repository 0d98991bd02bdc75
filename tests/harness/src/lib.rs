//! Runs real game servers and scripted clients for tests, and makes files for them to read.
//!
//! Every server listens on loopback only, in a network of its own where that is permitted, and is
//! ended when its handle is dropped. Nothing here knows the VM.

#![forbid(unsafe_code)]

mod archives;
mod map;
mod mutants;
mod mvdsv;
mod network;
mod packages;
pub mod quake3;
pub mod quakeworld;
mod server;
mod tree;
mod trials;

pub use archives::{pak, pk3};
pub use map::Room;
pub use mutants::mutate;
pub use mvdsv::{GameFolder, MVDSV, Mvdsv, Player, Runner, Status};
pub use network::{connectionless, private_port};
pub use packages::{install_packages, succeed};
pub use server::{PATIENCE, Server, eventually};
pub use tree::tree;
pub use trials::{Test, find_program, module_library, real_maps, run_tests};
