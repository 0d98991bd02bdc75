//! Which entities have changed in chosen fields, so that a host can keep an index of them.

use std::cell::{Cell, RefCell};

use super::zeroed;
use crate::{Entity, Field, Value, Vm};

pub(super) struct Changes {
    indexes: RefCell<Vec<u32>>,
    is_listed: Box<[Cell<bool>]>,
}

impl Changes {
    pub fn new(limit: usize) -> Changes {
        Changes { indexes: RefCell::default(), is_listed: zeroed(limit) }
    }

    #[inline]
    pub fn note(&self, index: u32) {
        if !self.is_listed[index as usize].replace(true) {
            self.indexes.borrow_mut().push(index);
        }
    }
}

impl Vm {
    /// Makes every store to a field, by QuakeC or [`Vm::store`], count for [`Vm::take_changed`].
    pub fn track<T: Value>(&self, field: Field<T>) {
        let first = field.offset() as usize;
        self.memory.entities.access.watch(first..first + T::WIDTH);
        self.discard_code();
    }

    /// Counts an entity as changed, for a host that has written its fields in place.
    #[inline]
    pub fn mark_changed(&self, entity: Entity) {
        self.index_of(entity).inspect(|&index| self.memory.entities.changes.note(index));
    }

    /// The index of one entity that was claimed, released or changed since it was last given.
    /// Stores to [watched](Vm::watch) fields count too.
    #[inline]
    pub fn take_changed(&self) -> Option<u32> {
        let changes = &self.memory.entities.changes;
        let index = changes.indexes.borrow_mut().pop()?;
        changes.is_listed[index as usize].set(false);
        Some(index)
    }
}
