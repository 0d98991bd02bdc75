//! Whether anything can tell what an earlier call left in the parameter and return globals.
//!
//! Sloppy QuakeC calls a function with too few arguments, and gets whatever was there. Where no code
//! can do that, a body need not keep those globals up to date.

use super::survey::parameter_mask;
use crate::Func;
use crate::image::Image;

/// Each is a mask of those globals.
#[derive(Default)]
pub(crate) struct Leftovers {
    /// Read without having been set for the purpose.
    pub(super) read: u32,
    /// Left unset by some call through a variable.
    pub(super) unset: u32,
    /// The parameters of functions that such a call may reach.
    pub(super) reachable: u32,
}

impl Leftovers {
    /// The globals that every body keeps up to date. If they change, all bodies are invalid.
    pub fn observable(&self) -> u32 {
        self.read | self.unset & self.reachable
    }

    /// Notes that QuakeC can now call `function` through a variable.
    pub fn note_exposed(&mut self, image: &Image, function: Func) {
        self.reachable |= parameter_words(image, function);
    }

    /// Notes that calls meant for `old` now go to `new`, which may not take the same arguments.
    pub fn note_replaced(&mut self, image: &Image, old: Func, new: Func) {
        let (old, new) = (parameter_words(image, old), parameter_words(image, new));
        self.read |= old ^ new;
        self.reachable |= old | new;
    }
}

fn parameter_words(image: &Image, function: Func) -> u32 {
    image.parameters(function).map_or(0, |sizes| parameter_mask(&sizes))
}
