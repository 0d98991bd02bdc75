//! A map's file: its parts, and the faces that builtins and pictures need. Collision is the engine's.

mod faces;
mod format;

pub use faces::Face;
pub use format::{BSP29, HEADER_SIZE, Layout, Lump, Lumps, model_bounds, vector};
