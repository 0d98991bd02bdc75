//! Entities: which values are one, which are in use, and which have had a watched field stored.
//!
//! The host picks the slot for a new entity. Removed ones can still be read and written, as mods
//! rely on that.

use std::cell::Cell;

use super::dirty::DirtySet;
use super::{Access, AccessTable, Reader, zeroed};
use crate::{Cause, Fault, Field, ProgsId, Value};

pub(crate) struct Entities {
    /// The address of the world.
    pub base: u32,
    /// In words: an odd multiple of 16, so that one field of many entities spreads over the cache.
    pub stride: Cell<u32>,
    /// The inverse of that odd number, modulo 2^32.
    pub inverse: Cell<u32>,
    /// How many values are entities. Until the stride is fixed, only the world is.
    pub capacity: Cell<u32>,
    pub is_world_protected: Cell<bool>,
    /// One more than the highest index that was ever claimed.
    pub count: Cell<u32>,
    pub live: Box<[Cell<bool>]>,
    pub access: AccessTable,
    /// By [`Reader`].
    dirty: [DirtySet; 3],
}

impl Entities {
    /// The low bits that are zero in every entity value.
    pub const ALIGNMENT_BITS: u32 = 6;
    pub const MAX_STRIDE: u32 = (1 << 17) + 16;

    pub fn new(base: u32, limit: u32) -> Entities {
        let limit = limit.max(1) as usize;
        Entities {
            base,
            stride: Cell::new(0),
            inverse: Cell::new(1),
            capacity: Cell::new(1),
            is_world_protected: Cell::new(true),
            count: Cell::new(0),
            live: zeroed(limit),
            access: AccessTable::default(),
            dirty: Reader::ALL.map(|_| DirtySet::new(limit)),
        }
    }

    /// A value's index if it is a multiple of the stride, and more than any index if not.
    /// This is exact division by multiplication, which makes the whole check one comparison.
    #[inline(always)]
    pub fn quotient(&self, entity: u32) -> u32 {
        entity.wrapping_mul(self.inverse.get()).rotate_right(Self::ALIGNMENT_BITS)
    }

    #[inline]
    pub fn index(&self, entity: u32) -> Option<u32> {
        Some(self.quotient(entity)).filter(|&index| index < self.capacity.get())
    }

    /// How many words of fields an entity has room for.
    #[inline]
    pub fn room(&self) -> u32 {
        if self.stride.get() == 0 { Self::MAX_STRIDE - 32 } else { self.stride.get() }
    }

    /// The address of a field, for QuakeC to read.
    #[inline]
    pub fn locate(&self, entity: u32, field: u32, width: u8) -> Result<u32, Fault> {
        if self.index(entity).is_none() {
            return Err(Cause::BadEntity(entity).into());
        }
        if self.access.of(field, width) == Access::Hidden {
            return Err(Cause::BadField(field).into());
        }
        Ok(self.base + entity / 4 + field)
    }

    /// The address of a field, for QuakeC to write.
    #[inline]
    pub fn locate_writable(&self, entity: u32, field: u32, width: u8) -> Result<u32, Fault> {
        let address = self.locate(entity, field, width)?;
        if entity == 0 && self.is_world_protected.get() {
            return Err(Cause::WorldWrite.into());
        }
        Ok(address)
    }

    /// The same for a store that is about to be made, which it notes if the field is watched.
    #[inline]
    pub fn locate_store(
        &self,
        entity: u32,
        field: u32,
        width: u8,
        writer: ProgsId,
    ) -> Result<u32, Fault> {
        let address = self.locate_writable(entity, field, width)?;
        self.note_store(self.quotient(entity), field, width, || writer);
        Ok(address)
    }

    /// The entity index and field of an address.
    #[inline]
    pub fn split(&self, address: u32) -> Option<(u32, u32)> {
        let offset = address.checked_sub(self.base)?;
        let index = offset.checked_div(self.stride.get())?;
        (index < self.capacity.get()).then(|| (index, offset % self.stride.get()))
    }

    /// Whether a pointer may reach `width` words at `address`.
    pub fn covers(&self, address: u32, width: u8) -> bool {
        self.split(address).is_some_and(|(_, field)| self.access.of(field, width) != Access::Hidden)
    }

    /// Notes a store at `address`, if that is a watched field.
    #[inline]
    pub fn stored(&self, address: u32, width: u8, writer: ProgsId) {
        if let Some((index, field)) = self.split(address) {
            self.note_store(index, field, width, || writer);
        }
    }

    /// The same for a field of the entity at an index.
    #[inline(always)]
    pub fn note_store(&self, index: u32, field: u32, width: u8, writer: impl FnOnce() -> ProgsId) {
        if let Some(topics @ 1..) = self.access.topics(field, width) {
            self.touch(index, topics, writer());
        }
    }

    #[inline(never)]
    fn touch(&self, index: u32, topics: u8, writer: ProgsId) {
        for (reader, topics) in Reader::of(topics) {
            self.dirty(reader).insert(index, topics, writer);
        }
    }

    #[inline(always)]
    pub fn dirty(&self, reader: Reader) -> &DirtySet {
        &self.dirty[reader as usize]
    }

    /// The address of the entity at an index.
    #[inline]
    pub fn address(&self, index: u32) -> u32 {
        self.base + index * self.stride.get()
    }

    /// The addresses of the fields of each entity that was ever claimed.
    pub fn used(&self) -> impl Iterator<Item = std::ops::Range<u32>> {
        let firsts = (0..self.count.get()).map(|index| self.address(index));
        firsts.map(|first| first..first + self.access.used())
    }
}

/// The fields of one entity, checked once. Stores through it are not watched.
#[derive(Clone, Copy)]
pub struct EntityRef<'a>(pub(crate) &'a [Cell<u32>]);

impl EntityRef<'_> {
    /// Reads a field.
    #[inline]
    pub fn get<T: Value>(self, field: Field<T>) -> T {
        T::from_words(super::read(self.0, field.offset(), T::WIDTH))
    }

    /// Writes a field.
    #[inline]
    pub fn set<T: Value>(self, field: Field<T>, value: T) {
        super::write(self.0, field.offset(), T::WIDTH, value.to_words());
    }
}
