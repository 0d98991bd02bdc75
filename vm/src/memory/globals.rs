//! Reading and writing globals from outside QuakeC, which may undo what the optimiser assumed.
//!
//! Nearly every call goes through a global that no statement writes, so optimised code takes such
//! globals for constants. A hook writes exactly those.

use std::cell::Cell;
use std::ops::Range;

use multiprogs_dat::Words;

use crate::{Global, Value, Vm};

/// Statements, a pointer or the host may write the global at any time.
const VARIABLE: u8 = 0x80;
/// Some optimised code holds its value.
const ASSUMED: u8 = 0x40;
/// The low bits count broken assumptions. After this many, translating again no longer pays.
const PATIENCE: u8 = 16;

impl Vm {
    /// Reads a global.
    #[inline]
    pub fn get<T: Value>(&self, global: Global<T>) -> T {
        T::from_words(self.memory.read(global.offset(), T::WIDTH))
    }

    /// Writes a global. To replace a function so that others can still hook it, see [`Vm::hook`].
    #[inline]
    pub fn set<T: Value>(&self, global: Global<T>, value: T) {
        if global.offset() < super::SYSTEM_WORDS {
            self.memory.write(global.offset(), T::WIDTH, value.to_words());
        } else {
            self.rewrite(global.offset(), T::WIDTH, value.to_words());
        }
    }

    /// The first global, for an engine that uses this memory in place.
    pub fn globals_ptr(&self) -> *mut u32 {
        self.memory.words.as_ptr().cast_mut().cast()
    }

    /// Writes words that optimised code may have taken for constants.
    #[inline]
    pub(crate) fn rewrite(&self, address: u32, width: usize, value: Words) {
        for (address, &word) in (address..).zip(&value[..width]) {
            let old = self.memory.words[address as usize].replace(word);
            if self.is_assumed(address) && old != word {
                self.break_assumption(address);
            }
        }
    }

    /// Says that these words may change unannounced from now on.
    pub(crate) fn make_variable(&self, addresses: Range<u32>) {
        for address in addresses {
            if self.is_assumed(address) {
                self.break_assumption(address);
            }
            self.memory.constancy[address as usize].set(VARIABLE);
        }
    }

    /// Whether code may be made that takes a global for a constant, if its own progs never writes it.
    pub(crate) fn may_assume(&self, address: u32) -> bool {
        let state = self.memory.constancy.get(address as usize).map_or(VARIABLE, Cell::get);
        state & VARIABLE == 0 && !(1..super::SYSTEM_WORDS).contains(&address)
    }

    /// Notes that such code has been made.
    pub(crate) fn assume(&self, address: u32) {
        self.memory.constancy[address as usize].update(|state| state | ASSUMED);
    }

    /// Forgets all about words that are being given to another progs.
    pub(crate) fn reset_constancy(&self, addresses: Range<u32>) {
        let cells = &self.memory.constancy[addresses.start as usize..addresses.end as usize];
        cells.iter().for_each(|cell| cell.set(0));
    }

    #[inline]
    fn is_assumed(&self, address: u32) -> bool {
        self.memory.constancy.get(address as usize).is_some_and(|state| state.get() & ASSUMED != 0)
    }

    #[cold]
    fn break_assumption(&self, address: u32) {
        let state = &self.memory.constancy[address as usize];
        let broken = (state.get() & !ASSUMED) + 1;
        state.set(if broken < PATIENCE { broken } else { VARIABLE });
        self.discard_code_assuming(address);
    }
}
