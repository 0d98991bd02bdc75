//! What the host does to entities that costs budget, is watched, or invalidates optimised code.

use super::Vm;
use crate::memory::{Access, EntityRef, Reader};
use crate::{Entity, Field, ProgsId, Str, Value};

impl Vm {
    /// The next entity in use whose `field` has the same text as `wanted`, or else the world.
    pub fn find(&self, after: Entity, field: Field<Str>, wanted: Str) -> Entity {
        let (wanted, field) = (self.strings.identity(wanted.0), field.offset());
        let (entities, count) = (&self.memory.entities, self.entity_count());
        let first = self.index_of(after).map_or(count, |index| index + 1);
        let (words, stride) = (&self.memory.words, entities.stride.get() as usize);
        let values = words.get(entities.base as usize + field as usize..).unwrap_or_default();
        // Few match, so only those need be asked whether they are in use.
        let is_match = |index: u32| {
            let value = values.get(index as usize * stride);
            value.is_some_and(|value| self.strings.identity(value.get()) == wanted)
                && entities.live[index as usize].get()
        };
        let state = (&self.memory, &self.strings);
        let found = self.text_index.search(state, field, wanted, first, is_match);
        self.end_search(first, found.unwrap_or_else(|| (first..count).find(|&it| is_match(it))))
    }

    /// The next entity in use that passes a test, or else the world.
    #[inline]
    pub fn find_by(&self, after: Entity, test: impl Fn(EntityRef) -> bool) -> Entity {
        let found = self.entities_after(after).find(|&(_, fields)| test(fields));
        let first = self.index_of(after).unwrap_or(self.entity_count());
        self.end_search(first, found.and_then(|(entity, _)| self.index_of(entity)))
    }

    /// Pays for the entities that a search has passed over.
    #[inline]
    fn end_search(&self, first: u32, found: Option<u32>) -> Entity {
        self.charge(u64::from(found.unwrap_or(self.entity_count()) - first) / 4);
        self.entity(found.unwrap_or(0))
    }

    /// Writes a field, even of the world. A value that is no entity is ignored.
    #[inline]
    pub fn store<T: Value>(&self, entity: Entity, field: Field<T>, value: T) {
        let entities = &self.memory.entities;
        if let Some(index) = entities.index(entity.0) {
            self.fields_at(entity).set(field, value);
            let writer = || self.caller().unwrap_or(ProgsId::MAIN);
            entities.note_store(index, field.offset(), T::WIDTH as u8, writer);
        }
    }

    /// Copies every field that QuakeC can reach from one entity to another.
    pub fn copy_entity(&self, from: Entity, to: Entity) {
        let entities = &self.memory.entities;
        let words = entities.access.used();
        for word in (0..words).filter(|&word| entities.access.of(word, 1) != Access::Hidden) {
            self.store::<i32>(to, Field::at(word), self.load(from, Field::at(word)));
        }
    }

    /// Fixes the size of an entity at the fields so far plus the headroom, and makes the world.
    /// [`Vm::init_entities`] does this if the host has not.
    pub fn freeze_fields(&self) {
        self.machine.edit(|edit| edit.freeze_fields());
    }

    /// Forbids or allows QuakeC to assign the world's fields. It is allowed at first.
    /// A change discards all optimised code, so make it once a map.
    pub fn protect_world(&self, protect: bool) {
        self.machine.edit(|edit| edit.protect_world(protect));
    }

    /// Makes every store to a field, by QuakeC or [`Vm::store`], count for
    /// [`take_changed`](crate::Image::take_changed).
    pub fn track<T: Value>(&self, field: Field<T>) {
        self.note_stores(field, Reader::Tracker.topics());
    }

    /// Makes every such store count for [`take_touched`](crate::Image::take_touched), which tells
    /// what addon made it. `topics` has one or more of the five lowest bits, and is passed on.
    #[doc(hidden)]
    pub fn watch<T: Value>(&self, field: Field<T>, topics: u8) {
        self.note_stores(field, topics & Reader::Watcher.topics());
    }

    /// Makes [`Vm::find`] quick for a field, and stores to it a little slower. Call it before any
    /// entity is made. Unless the host clears that field, it must write it with [`Vm::store`].
    pub fn index_texts(&self, field: Field<Str>) {
        self.note_stores(field, Reader::Finder.topics());
        self.text_index.add(field.offset());
    }

    fn note_stores<T: Value>(&self, field: Field<T>, topics: u8) {
        let first = field.offset() as usize;
        self.machine.edit(|edit| edit.watch(first..first + T::WIDTH, topics));
    }
}
