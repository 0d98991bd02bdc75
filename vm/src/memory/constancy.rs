//! Which globals optimised code may take for constants, and which it has.
//!
//! Nearly every call goes through a global that no statement writes, so optimised code takes such
//! globals for constants. A hook writes exactly those.

use std::cell::Cell;
use std::ops::Range;

use super::{SYSTEM_WORDS, zeroed};

/// Statements, a pointer or the host may write the global at any time.
const VARIABLE: u8 = 0x80;
/// Some optimised code holds its value.
const ASSUMED: u8 = 0x40;
/// The low bits count broken assumptions. After this many, compiling again no longer pays.
const PATIENCE: u8 = 16;

pub(crate) struct Constancy(Box<[Cell<u8>]>);

impl Constancy {
    pub fn new(globals: usize) -> Constancy {
        Constancy(zeroed(globals))
    }

    /// Whether new code may take a global for a constant, if its own progs never writes it.
    pub fn may_assume(&self, address: u32) -> bool {
        let state = self.0.get(address as usize).map_or(VARIABLE, Cell::get);
        state & VARIABLE == 0 && !(1..SYSTEM_WORDS).contains(&address)
    }

    /// Notes that such code has been made.
    pub fn assume(&self, address: u32) {
        self.0[address as usize].update(|state| state | ASSUMED);
    }

    #[inline]
    pub fn is_assumed(&self, address: u32) -> bool {
        self.0.get(address as usize).is_some_and(|state| state.get() & ASSUMED != 0)
    }

    /// Notes that the code which assumed a global is being discarded, as the global has changed.
    pub fn break_assumption(&self, address: u32) {
        let state = &self.0[address as usize];
        let broken = (state.get() & !ASSUMED) + 1;
        state.set(if broken < PATIENCE { broken } else { VARIABLE });
    }

    pub fn make_variable(&self, address: u32) {
        self.0[address as usize].set(VARIABLE);
    }

    /// Forgets all about words that are being given to another progs.
    pub fn reset(&self, addresses: Range<u32>) {
        self.0[addresses.start as usize..addresses.end as usize]
            .iter()
            .for_each(|cell| cell.set(0));
    }
}
