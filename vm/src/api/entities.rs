//! What the host does to entities that costs budget, is watched, or invalidates optimised code.

use super::Vm;
use crate::memory::{Access, EntityRef};
use crate::{Entity, Field, ProgsId, Str, Value};

impl Vm {
    /// The next entity in use whose `field` has the same text as `wanted`, or else the world.
    pub fn find(&self, after: Entity, field: Field<Str>, wanted: Str) -> Entity {
        let wanted = self.strings.identity(wanted.0);
        let (entities, count) = (&self.memory.entities, self.entity_count());
        let first = self.index_of(after).map_or(count, |index| index + 1);
        let stride = entities.stride.get() as usize;
        let start = entities.base as usize + first as usize * stride + field.offset() as usize;
        let values =
            self.memory.words.get(start..).unwrap_or_default().iter().step_by(stride.max(1));
        // Few match, so only those need be asked whether they are in use.
        let found = (first..count).zip(values).find(|&(index, value)| {
            self.strings.identity(value.get()) == wanted && entities.live[index as usize].get()
        });
        self.end_search(first, found.map(|(index, _)| index))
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
            if entities.access.of(field.offset(), T::WIDTH as u8) == Access::Watched {
                entities.touch(index, self.caller().unwrap_or(ProgsId::MAIN));
            }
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
        let first = field.offset() as usize;
        self.machine.edit(|edit| edit.watch(first..first + T::WIDTH));
    }

    /// The same, and [`take_touched`](crate::Image::take_touched) tells which addon made the store.
    pub fn watch<T: Value>(&self, field: Field<T>) {
        self.memory.entities.access.is_watching.set(true);
        self.track(field);
    }
}
