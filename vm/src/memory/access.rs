//! Who may touch each word of an entity.

use std::cell::Cell;
use std::ops::Range;

use super::{Entities, zeroed};

/// From the strictest to the most open.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub(crate) enum Access {
    /// QuakeC cannot reach it.
    Hidden,
    /// A store notes the entity for the host.
    Watched,
    Plain,
}

pub(crate) struct AccessTable {
    /// An [`Access`] for every word that a field could have, and a hidden vector after those. It
    /// never moves, as native code reads it.
    words: Box<[Cell<u8>]>,
    /// How many words belong to fields or to the host.
    used: Cell<u32>,
    /// Whether the host asks who stored.
    pub is_watching: Cell<bool>,
}

impl Default for AccessTable {
    fn default() -> Self {
        let words = zeroed(Entities::MAX_STRIDE as usize + 3);
        AccessTable { words, used: Cell::new(0), is_watching: Cell::new(false) }
    }
}

impl AccessTable {
    pub fn used(&self) -> u32 {
        self.used.get()
    }

    pub fn is_watching(&self) -> bool {
        self.is_watching.get()
    }

    pub fn as_ptr(&self) -> *const u8 {
        self.words.as_ptr().cast()
    }

    /// Adds words up to `end`, which must be within the room of an entity.
    pub fn extend_to(&self, end: u32, access: Access) {
        let new = &self.words[self.used.replace(end) as usize..end as usize];
        new.iter().for_each(|word| word.set(access as u8));
    }

    pub fn watch(&self, words: Range<usize>) {
        let words = self.words.iter().take(words.end).skip(words.start);
        words.for_each(|word| word.update(|access| access.min(Access::Watched as u8)));
    }

    /// The strictest access among `width` words from `field`.
    #[inline]
    pub fn of(&self, field: u32, width: u8) -> Access {
        let words = self.words.get(field as usize..field as usize + usize::from(width));
        match words.and_then(|words| words.iter().map(Cell::get).min()) {
            Some(word) if word == Access::Plain as u8 => Access::Plain,
            Some(word) if word == Access::Watched as u8 => Access::Watched,
            _ => Access::Hidden,
        }
    }
}
