//! One array of words for the globals of all progs and for all entities. It never moves, and
//! pointers are byte offsets into it.
//!
//! ```text
//! | reserved | system globals | a block for each progs ... | the engines' | entities ... |
//! ```

mod access;
mod blocks;
mod constancy;
mod dirty;
mod entities;
mod index;
mod random;
mod strings;

use std::cell::{Cell, RefCell};
use std::ops::Range;

use multiprogs_dat::{RESERVED_GLOBALS, Words};

pub(crate) use access::{Access, AccessTable, Reader};
pub(crate) use blocks::Blocks;
use constancy::Constancy;
pub(crate) use entities::Entities;
pub use entities::EntityRef;
pub(crate) use index::TextIndex;
pub(crate) use random::Random;
pub(crate) use strings::Strings;
pub use strings::Text;

use crate::{Cause, Config, Fault, ProgsId};

/// The reserved and system globals of either game, with room for what only the other has.
pub(crate) const SYSTEM_WORDS: u32 = 112;
/// Words that only the engines use, out of any pointer's reach.
pub(crate) const ENGINE_WORDS: u32 = 1 << 20;
/// Keeps every byte offset positive as an `i32`.
const MAX_WORDS: u64 = 1 << 29;

pub(crate) struct Memory {
    pub words: Box<[Cell<u32>]>,
    /// Where the globals end and the engines' words begin.
    pub globals_end: u32,
    pub constancy: Constancy,
    pub blocks: RefCell<Blocks>,
    pub entities: Entities,
}

/// Zeroed cells that cost nothing until they are touched.
pub(crate) fn zeroed<T: bytemuck::Zeroable>(count: usize) -> Box<[Cell<T>]> {
    bytemuck::zeroed_slice_box(count)
}

impl Memory {
    pub fn new(config: &Config) -> Result<Memory, String> {
        let globals_end = u64::from(config.global_words.max(SYSTEM_WORDS)).next_multiple_of(16);
        let entities = globals_end + u64::from(ENGINE_WORDS);
        let total = entities + u64::from(config.entity_words.max(Entities::MAX_STRIDE));
        if total > MAX_WORDS {
            return Err(format!("the settings ask for more than {MAX_WORDS} words of memory"));
        }
        let words = bytemuck::try_zeroed_slice_box(total as usize)
            .map_err(|()| format!("cannot reserve {total} words of memory"))?;
        Ok(Memory {
            words,
            globals_end: globals_end as u32,
            constancy: Constancy::new(globals_end as usize),
            blocks: RefCell::new(Blocks::new(SYSTEM_WORDS..globals_end as u32)),
            entities: Entities::new(entities as u32, config.max_entities),
        })
    }

    #[inline]
    pub fn word(&self, address: u32) -> u32 {
        self.words[address as usize].get()
    }

    #[inline]
    pub fn set_word(&self, address: u32, value: u32) {
        self.words[address as usize].set(value);
    }

    /// Reads `width` words; the rest of the result is zero.
    #[inline(always)]
    pub fn read(&self, address: u32, width: usize) -> Words {
        read(&self.words, address, width)
    }

    #[inline(always)]
    pub fn write(&self, address: u32, width: usize, value: Words) {
        write(&self.words, address, width, value);
    }

    #[inline]
    pub fn slice(&self, addresses: Range<u32>) -> &[Cell<u32>] {
        &self.words[addresses.start as usize..addresses.end as usize]
    }

    /// Writes for QuakeC at an address that was checked, and tells the host if it watches that.
    #[inline]
    pub fn store(&self, address: u32, width: u8, value: Words, writer: ProgsId) {
        self.write(address, width.into(), value);
        self.entities.stored(address, width, writer);
    }

    /// The address of `width` words at `pointer` plus `index` words, if QuakeC may touch them.
    #[inline]
    pub fn dereference(&self, pointer: u32, index: u32, width: u8) -> Result<u32, Fault> {
        let bytes = pointer.wrapping_add(index.wrapping_mul(4));
        let address = bytes / 4;
        let global = (RESERVED_GLOBALS..=self.globals_end - u32::from(width)).contains(&address);
        if pointer != 0
            && bytes.is_multiple_of(4)
            && (global || self.entities.covers(address, width))
        {
            return Ok(address);
        }
        Err(Cause::BadPointer(bytes).into())
    }
}

#[inline(always)]
fn read(cells: &[Cell<u32>], first: u32, width: usize) -> Words {
    let cells = &cells[first as usize..first as usize + width];
    let word = |index: usize| if index < width { cells[index].get() } else { 0 };
    [word(0), word(1), word(2)]
}

#[inline(always)]
fn write(cells: &[Cell<u32>], first: u32, width: usize, value: Words) {
    for (cell, word) in cells[first as usize..first as usize + width].iter().zip(value) {
        cell.set(word);
    }
}
