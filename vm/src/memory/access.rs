//! Who may touch each word of an entity, and who is told of a store to it.

use std::cell::Cell;
use std::ops::Range;

use super::{Entities, zeroed};

/// From the strictest to the most open.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Access {
    /// QuakeC cannot reach it.
    Hidden,
    /// A store notes the entity for some [`Reader`].
    Watched,
    Plain,
}

/// Each has a set of the entities in which its fields were stored.
#[derive(Clone, Copy)]
pub(crate) enum Reader {
    /// A host that checks what was stored, and by whom.
    Watcher,
    /// A host that keeps a table of entities.
    Tracker,
    /// The [index](super::TextIndex) of `find`.
    Finder,
}

impl Reader {
    pub const ALL: [Reader; 3] = [Reader::Watcher, Reader::Tracker, Reader::Finder];

    /// The bits that stand for it among a word's topics. The watcher gives its five their meanings.
    pub const fn topics(self) -> u8 {
        match self {
            Reader::Watcher => 0x1f,
            Reader::Tracker => 0x20,
            Reader::Finder => 0x40,
        }
    }

    /// Those that read any of these topics, each with its share of them.
    pub fn of(topics: u8) -> impl Iterator<Item = (Reader, u8)> {
        let shares = Reader::ALL.into_iter().map(move |reader| (reader, topics & reader.topics()));
        shares.filter(|&(_, share)| share != 0)
    }
}

pub(crate) struct AccessTable {
    /// A byte for every word that a field could have, and a hidden vector after those: 0 if the word
    /// is hidden, or else [`AccessTable::VISIBLE`] and its topics. It never moves, as native code reads it.
    words: Box<[Cell<u8>]>,
    /// How many words belong to fields or to the host.
    used: Cell<u32>,
    /// Whether the host asks who stored.
    is_watching: Cell<bool>,
}

impl Default for AccessTable {
    fn default() -> Self {
        let words = zeroed(Entities::MAX_STRIDE as usize + 3);
        AccessTable { words, used: Cell::new(0), is_watching: Cell::new(false) }
    }
}

impl AccessTable {
    pub const VISIBLE: u8 = 0x80;

    #[inline]
    pub fn used(&self) -> u32 {
        self.used.get()
    }

    pub fn is_watching(&self) -> bool {
        self.is_watching.get()
    }

    #[cfg(target_arch = "x86_64")]
    pub fn as_ptr(&self) -> *const u8 {
        self.words.as_ptr().cast()
    }

    /// Adds words up to `end`, which must be within the room of an entity.
    pub fn extend_to(&self, end: u32, access: Access) {
        let new = &self.words[self.used.replace(end) as usize..end as usize];
        new.iter()
            .for_each(|word| word.set(if access == Access::Hidden { 0 } else { Self::VISIBLE }));
    }

    pub fn watch(&self, words: Range<usize>, topics: u8) {
        self.is_watching.update(|it| it || topics & Reader::Watcher.topics() != 0);
        let words = self.words.iter().take(words.end).skip(words.start);
        words.filter(|word| word.get() != 0).for_each(|word| word.set(word.get() | topics));
    }

    /// The topics of `width` words from `field`, or `None` if any of them is hidden.
    #[inline(always)]
    pub fn topics(&self, field: u32, width: u8) -> Option<u8> {
        let words = self.words.get(field as usize..field as usize + usize::from(width))?;
        let join = |(all, any), word: &Cell<u8>| (all & word.get(), any | word.get());
        let (all, any) = words.iter().fold((Self::VISIBLE, 0), join);
        (all != 0).then_some(any & !Self::VISIBLE)
    }

    /// The strictest access among `width` words from `field`.
    #[inline]
    pub fn of(&self, field: u32, width: u8) -> Access {
        match self.topics(field, width) {
            None => Access::Hidden,
            Some(0) => Access::Plain,
            Some(_) => Access::Watched,
        }
    }
}
