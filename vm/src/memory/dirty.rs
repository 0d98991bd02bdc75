//! A set of entities that have been written to, which the host empties when it likes.

use std::cell::{Cell, RefCell};

use super::zeroed;
use crate::ProgsId;

pub(crate) struct DirtySet {
    indexes: RefCell<Vec<u32>>,
    /// For each entity in the set, one more than the number of the last addon that wrote to it,
    /// or 1 if none did. It is 0 for the others.
    writers: Box<[Cell<u8>]>,
}

impl DirtySet {
    pub fn new(limit: usize) -> DirtySet {
        DirtySet { indexes: RefCell::default(), writers: zeroed(limit) }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.indexes.borrow().is_empty()
    }

    #[inline]
    pub fn insert(&self, index: u32, writer: ProgsId) {
        let known = &self.writers[index as usize];
        if known.get() == 0 {
            self.indexes.borrow_mut().push(index);
        } else if writer == ProgsId::MAIN {
            return;
        }
        known.set(writer.0 + 1);
    }

    /// Takes out one index, with the last addon that wrote there.
    #[inline]
    pub fn pop(&self) -> Option<(u32, Option<ProgsId>)> {
        let index = self.indexes.borrow_mut().pop()?;
        let writer = ProgsId(self.writers[index as usize].take() - 1);
        Some((index, Some(writer).filter(|&writer| writer != ProgsId::MAIN)))
    }
}
