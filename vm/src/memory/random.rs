//! The random numbers. They are part of the game's state, so every engine draws the same ones.

use std::cell::Cell;

/// Knuth's 64-bit linear congruential generator, of which the top bits are good.
pub(crate) struct Random(pub Cell<u64>);

impl Random {
    pub const MULTIPLIER: u64 = 6_364_136_223_846_793_005;
    pub const INCREMENT: u64 = 1_442_695_040_888_963_407;
    /// How many of the top bits make a number.
    pub const BITS: u32 = 15;

    /// The next number, strictly between 0 and 1: mods divide by it and index with it.
    #[inline]
    pub fn next(&self) -> f32 {
        self.0.update(|state| state.wrapping_mul(Self::MULTIPLIER).wrapping_add(Self::INCREMENT));
        ((self.0.get() >> (u64::BITS - Self::BITS)) as f32 + 0.5) / (1 << Self::BITS) as f32
    }
}
