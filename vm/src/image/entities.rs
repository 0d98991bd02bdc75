//! Entities as the host sees them: making them, reading them, and learning which have changed.

use std::ops::Range;

use super::{Edit, Image, Invalidation};
use crate::memory::{Entities, EntityRef, Reader};
use crate::{Entity, Fault, Field, ProgsId, Value};

/// An entity in which a watched field was stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Touched {
    /// The entity.
    pub entity: Entity,
    /// The topics of those fields, together.
    pub topics: u8,
    /// The last addon whose code stored one, if any did.
    pub addon: Option<ProgsId>,
}

impl Image {
    /// Whether the `init` phase is over, so that entities can be made.
    #[inline]
    pub fn entities_exist(&self) -> bool {
        self.memory.entities.stride.get() != 0
    }

    /// The bytes from one entity to the next: a multiple of 64, or 0 in the `init` phase.
    #[inline]
    pub fn stride(&self) -> u32 {
        self.memory.entities.stride.get() * 4
    }

    /// How many entities there is room for.
    pub fn entity_capacity(&self) -> u32 {
        self.memory.entities.capacity.get()
    }

    /// One more than the highest index that was ever claimed.
    #[inline]
    pub fn entity_count(&self) -> u32 {
        self.memory.entities.count.get()
    }

    /// The first global, for an engine that uses this memory in place.
    #[doc(hidden)]
    #[inline(always)]
    pub fn globals_ptr(&self) -> *mut u32 {
        self.memory.words.as_ptr().cast_mut().cast()
    }

    /// The world's first word, aligned as `malloc` aligns, for an engine that uses it in place.
    #[doc(hidden)]
    pub fn entities_ptr(&self) -> *mut u32 {
        self.globals_ptr().wrapping_add(self.memory.entities.base as usize)
    }

    /// The entity at an index.
    #[inline]
    pub fn entity(&self, index: u32) -> Entity {
        Entity(index.wrapping_mul(self.stride()))
    }

    /// An entity's index, or `None` if the value is not an entity that was ever claimed.
    #[inline]
    pub fn index_of(&self, entity: Entity) -> Option<u32> {
        Some(self.memory.entities.quotient(entity.0)).filter(|&index| index < self.entity_count())
    }

    /// The same for any entity that there is room for. QuakeC can write to those too.
    #[inline]
    #[doc(hidden)]
    pub fn slot_of(&self, entity: Entity) -> Option<u32> {
        self.memory.entities.index(entity.0)
    }

    /// Zeroes the fields of the entity at an index and marks it as in use.
    pub fn claim(&self, index: u32) -> Result<Entity, Fault> {
        let entity = self.adopt(index)?;
        self.forget_stores_in(entity.0);
        // Nothing has written the headroom.
        let used = self.memory.entities.access.used() as usize;
        self.fields_at(entity).0[..used].iter().for_each(|word| word.set(0));
        Ok(entity)
    }

    /// Marks the entity at an index as in use, and leaves its fields as they are.
    #[inline]
    #[doc(hidden)]
    pub fn adopt(&self, index: u32) -> Result<Entity, Fault> {
        let entities = &self.memory.entities;
        if !self.entities_exist() {
            return Err(Fault::host("no entity can be made in init; use initents"));
        }
        if index >= entities.capacity.get() {
            return Err(Fault::host(format!(
                "all {} entities are in use",
                entities.capacity.get()
            )));
        }
        entities.live[index as usize].set(true);
        self.note_change(index);
        entities.count.set(entities.count.get().max(index + 1));
        Ok(self.entity(index))
    }

    /// Marks an entity as free. Its fields stay as they are.
    #[inline]
    pub fn release(&self, entity: Entity) {
        if let Some(index) = self.index_of(entity) {
            self.memory.entities.live[index as usize].set(false);
            self.note_change(index);
        }
    }

    /// Whether an entity is in use.
    #[inline]
    pub fn is_live(&self, entity: Entity) -> bool {
        self.index_of(entity).is_some_and(|index| self.memory.entities.live[index as usize].get())
    }

    /// The entities in use after this one, in order. Those made meanwhile may be left out.
    #[inline]
    pub fn entities_after(&self, entity: Entity) -> impl Iterator<Item = (Entity, EntityRef<'_>)> {
        let count = self.entity_count();
        let first = self.index_of(entity).map_or(count, |index| index + 1);
        let live = &self.memory.entities.live[first as usize..count as usize];
        (first..).zip(live).filter(|(_, live)| live.get()).map(|(index, _)| {
            let entity = self.entity(index);
            (entity, self.fields_at(entity))
        })
    }

    /// The next entity in use, or the world if there is none.
    #[inline]
    pub fn next_entity(&self, entity: Entity) -> Entity {
        self.entities_after(entity).next().map_or(Entity::WORLD, |(next, _)| next)
    }

    /// An entity's fields, or `None` if the value is no entity.
    #[inline(always)]
    pub fn fields_of(&self, entity: Entity) -> Option<EntityRef<'_>> {
        self.memory.entities.index(entity.0).map(|_| self.fields_at(entity))
    }

    #[inline(always)]
    pub(crate) fn fields_at(&self, entity: Entity) -> EntityRef<'_> {
        let first = (self.memory.entities.base + entity.0 / 4) as usize;
        EntityRef(&self.memory.words[first..first + self.memory.entities.room() as usize])
    }

    /// Reads one field of many entities quickly. What a value that is no entity gives is unspecified.
    #[inline]
    #[doc(hidden)]
    pub fn column(&self, field: Field<f32>) -> impl Fn(Entity) -> f32 {
        let first = self.memory.entities.base as usize + field.offset() as usize;
        let words = self.memory.words.get(first..).unwrap_or_default();
        |entity| words.get(entity.0 as usize / 4).map_or(0.0, |word| f32::from_bits(word.get()))
    }

    /// Reads a field. That of a value that is no entity is zero.
    #[inline(always)]
    pub fn load<T: Value>(&self, entity: Entity, field: Field<T>) -> T {
        self.fields_of(entity).map_or(T::from_words([0; 3]), |fields| fields.get(field))
    }

    /// Whether [`Image::take_touched`] would give anything.
    #[inline]
    #[doc(hidden)]
    pub fn has_touched(&self) -> bool {
        !self.memory.entities.dirty(Reader::Watcher).is_empty()
    }

    /// One entity in which a [watched](crate::Vm::watch) field was stored since it was last given.
    #[inline]
    #[doc(hidden)]
    pub fn take_touched(&self) -> Option<Touched> {
        let it = self.memory.entities.dirty(Reader::Watcher).pop()?;
        Some(Touched { entity: self.entity(it.index), topics: it.topics, addon: it.addon })
    }

    /// Counts an entity as changed, for a host that has written its fields in place.
    #[inline]
    pub fn mark_changed(&self, entity: Entity) {
        self.index_of(entity).inspect(|&index| self.note_change(index));
    }

    #[inline]
    fn note_change(&self, index: u32) {
        let tracker = Reader::Tracker;
        self.memory.entities.dirty(tracker).insert(index, tracker.topics(), ProgsId::MAIN);
    }

    /// The index of one entity that was claimed or released since it was last given, or in which a
    /// [tracked](crate::Vm::track) field was stored.
    #[inline]
    pub fn take_changed(&self) -> Option<u32> {
        self.memory.entities.dirty(Reader::Tracker).pop().map(|it| it.index)
    }
}

impl Edit<'_> {
    pub fn freeze_fields(&self) {
        let entities = &self.memory.entities;
        if self.entities_exist() {
            return;
        }
        let wanted = entities.access.used().saturating_add(self.config.field_headroom);
        let odd = wanted.min(Entities::MAX_STRIDE).div_ceil(16) | 1;
        // Each step of Newton's method doubles the correct bits of the inverse.
        let step =
            |inverse: u32, _| inverse.wrapping_mul(2u32.wrapping_sub(odd.wrapping_mul(inverse)));
        entities.inverse.set((0..4).fold(odd, step));
        entities.stride.set(odd * 16);
        let room = (self.memory.words.len() as u32 - entities.base) / (odd * 16);
        entities.capacity.set(room.min(entities.live.len() as u32));
        entities.count.set(1);
        entities.live[0].set(true);
        self.protect_world(false);
        self.invalidate(Invalidation::Everything);
    }

    pub fn protect_world(&self, protect: bool) {
        let protect = protect || !self.entities_exist();
        if self.memory.entities.is_world_protected.replace(protect) != protect {
            self.invalidate(Invalidation::Everything);
        }
    }

    pub fn watch(&self, words: Range<usize>, topics: u8) {
        self.memory.entities.access.watch(words, topics);
        self.invalidate(Invalidation::Everything);
    }
}
