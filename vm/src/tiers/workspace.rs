//! The words of memory that only optimised code uses: its registers and its constants.

use std::ops::Range;

use hashbrown::HashMap;
use multiprogs_dat::Words;

use crate::memory::{ENGINE_WORDS, Memory};

#[derive(Default)]
pub(crate) struct Workspace {
    taken: u32,
    constants: HashMap<(Words, u8), u32>,
}

impl Workspace {
    /// The first words are for the registers that outlive no call, and all code shares them.
    pub const REGISTERS: u32 = 1 << 16;

    pub fn register(memory: &Memory, number: u32) -> u32 {
        memory.globals_end + number
    }

    pub(super) fn used(&self, memory: &Memory) -> Range<u32> {
        memory.globals_end..memory.globals_end + Self::REGISTERS + self.taken
    }

    pub(super) fn is_crowded(&self) -> bool {
        self.taken > ENGINE_WORDS / 4 * 3
    }

    /// The address of some words that no other code has.
    pub fn take(&mut self, memory: &Memory, words: u32) -> Option<u32> {
        let first = self.used(memory).end;
        self.taken =
            Some(self.taken + words).filter(|taken| Self::REGISTERS + taken <= ENGINE_WORDS)?;
        Some(first)
    }

    /// The address of a value that is never written.
    pub fn constant(&mut self, memory: &Memory, value: Words, width: u8) -> Option<u32> {
        if let Some(&address) = self.constants.get(&(value, width)) {
            return Some(address);
        }
        let address = self.take(memory, width.into())?;
        memory.write(address, width.into(), value);
        self.constants.insert((value, width), address);
        Some(address)
    }
}
