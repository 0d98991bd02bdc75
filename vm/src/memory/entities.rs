//! Entities: which values are one, which are in use, and which have had a watched field stored.
//!
//! The host picks the slot for a new entity. Removed ones can still be read and written, as mods
//! rely on that.

use std::cell::{Cell, RefCell};

use super::changes::Changes;
use super::{Access, AccessTable, zeroed};
use crate::{Cause, EngineKind, Entity, Fault, Field, ProgsId, Str, Value, Vm};

/// An entity in which a watched field was stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Touched {
    /// The entity.
    pub entity: Entity,
    /// The last addon whose code stored one, if any did.
    pub addon: Option<ProgsId>,
}

pub(crate) struct Entities {
    /// The address of the world.
    pub base: u32,
    /// In words: an odd multiple of 16, so that one field of many entities spreads over the cache.
    stride: Cell<u32>,
    /// The inverse of that odd number, modulo 2^32.
    pub inverse: Cell<u32>,
    /// How many values are entities. Until the stride is fixed, only the world is.
    pub capacity: Cell<u32>,
    pub is_world_protected: Cell<bool>,
    /// One more than the highest index that was ever claimed.
    count: Cell<u32>,
    pub live: Box<[Cell<bool>]>,
    pub access: AccessTable,
    touched: RefCell<Vec<Touched>>,
    /// For each entity, one more than its place in `touched`.
    touched_at: Box<[Cell<u32>]>,
    pub(super) changes: Changes,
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
            touched: RefCell::default(),
            touched_at: zeroed(limit),
            changes: Changes::new(limit),
        }
    }

    /// A value's index if it is a multiple of the stride, and more than any index if not.
    /// This is exact division by multiplication, which makes the whole check one comparison.
    #[inline(always)]
    pub fn quotient(&self, entity: u32) -> u32 {
        entity.wrapping_mul(self.inverse.get()).rotate_right(Self::ALIGNMENT_BITS)
    }

    #[inline]
    fn index(&self, entity: u32) -> Option<u32> {
        Some(self.quotient(entity)).filter(|&index| index < self.capacity.get())
    }

    /// How many words of fields an entity has room for.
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
        if self.access.of(field, width) == Access::Watched {
            self.touch(self.quotient(entity), writer);
        }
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
        if let Some((index, field)) = self.split(address)
            && self.access.of(field, width) == Access::Watched
        {
            self.touch(index, writer);
        }
    }

    pub fn touch(&self, index: u32, writer: ProgsId) {
        self.changes.note(index);
        let (mut touched, place) = (self.touched.borrow_mut(), &self.touched_at[index as usize]);
        if place.get() == 0 {
            touched.push(Touched { entity: Entity(index * self.stride.get() * 4), addon: None });
            place.set(touched.len() as u32);
        }
        if writer != ProgsId::MAIN {
            touched[place.get() as usize - 1].addon = Some(writer);
        }
    }

    /// The addresses of the fields of each entity that was ever claimed.
    pub fn used(&self) -> impl Iterator<Item = std::ops::Range<u32>> {
        let (stride, words) = (self.stride.get(), self.access.used());
        let firsts = (0..self.count.get()).map(move |index| self.base + index * stride);
        firsts.map(move |first| first..first + words)
    }
}

/// The fields of one entity, checked once. Stores through it are not watched.
#[derive(Clone, Copy)]
pub struct EntityRef<'a>(&'a [Cell<u32>]);

impl EntityRef<'_> {
    /// Reads a field.
    #[inline]
    pub fn get<T: Value>(self, field: Field<T>) -> T {
        T::from_words(super::read(&self.0[field.offset() as usize..], T::WIDTH))
    }

    /// Writes a field.
    #[inline]
    pub fn set<T: Value>(self, field: Field<T>, value: T) {
        super::write(&self.0[field.offset() as usize..], T::WIDTH, value.to_words());
    }
}

impl Vm {
    /// Fixes the size of an entity at the fields so far plus the headroom, and makes the world.
    /// [`Vm::init_entities`] does this if the host has not.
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
        self.discard_code();
    }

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

    /// The world's first word, aligned as `malloc` aligns, for an engine that uses it in place.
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

    /// Zeroes the fields of the entity at an index and marks it as in use.
    pub fn claim(&self, index: u32) -> Result<Entity, Fault> {
        let entity = self.adopt(index)?;
        // Nothing has written the headroom.
        let used = self.memory.entities.access.used() as usize;
        self.fields_at(entity).0[..used].iter().for_each(|word| word.set(0));
        Ok(entity)
    }

    /// Marks the entity at an index as in use, and leaves its fields as they are.
    #[inline]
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
        entities.changes.note(index);
        entities.count.set(entities.count.get().max(index + 1));
        Ok(self.entity(index))
    }

    /// Marks an entity as free. Its fields stay as they are.
    #[inline]
    pub fn release(&self, entity: Entity) {
        if let Some(index) = self.index_of(entity) {
            self.memory.entities.live[index as usize].set(false);
            self.memory.entities.changes.note(index);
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

    /// An entity's fields, or `None` if the value is no entity.
    #[inline]
    pub fn fields_of(&self, entity: Entity) -> Option<EntityRef<'_>> {
        self.memory.entities.index(entity.0).map(|_| self.fields_at(entity))
    }

    #[inline]
    fn fields_at(&self, entity: Entity) -> EntityRef<'_> {
        let first = (self.memory.entities.base + entity.0 / 4) as usize;
        EntityRef(&self.memory.words[first..first + self.memory.entities.room() as usize])
    }

    /// Reads one field of many entities quickly. What a value that is no entity gives is unspecified.
    #[inline]
    pub fn column(&self, field: Field<f32>) -> impl Fn(Entity) -> f32 {
        let first = self.memory.entities.base as usize + field.offset() as usize;
        let words = self.memory.words.get(first..).unwrap_or_default();
        |entity| words.get(entity.0 as usize / 4).map_or(0.0, |word| f32::from_bits(word.get()))
    }

    /// Reads a field. That of a value that is no entity is zero.
    #[inline]
    pub fn load<T: Value>(&self, entity: Entity, field: Field<T>) -> T {
        self.fields_of(entity).map_or(T::from_words([0; 3]), |fields| fields.get(field))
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

    /// Forbids or allows QuakeC to assign the world's fields. It is allowed at first.
    /// A change makes the jit engine start afresh, so make it once a map.
    pub fn protect_world(&self, protect: bool) {
        let protect = protect || !self.entities_exist();
        let has_changed = self.memory.entities.is_world_protected.replace(protect) != protect;
        // Only native code takes this for settled.
        if has_changed && self.config.engine == EngineKind::Jit {
            self.discard_code();
        }
    }

    /// Makes every store to a field note the entity for [`Vm::take_touched`].
    /// Stores to [tracked](Vm::track) fields do so too.
    pub fn watch<T: Value>(&self, field: Field<T>) {
        self.memory.entities.access.is_watching.set(true);
        self.track(field);
    }

    /// Whether [`Vm::take_touched`] would give anything.
    #[inline]
    pub fn has_touched(&self) -> bool {
        !self.memory.entities.touched.borrow().is_empty()
    }

    /// One entity in which a watched field was stored since it was last given.
    pub fn take_touched(&self) -> Option<Touched> {
        let entities = &self.memory.entities;
        let touched = entities.touched.borrow_mut().pop()?;
        entities.touched_at[entities.quotient(touched.entity.0) as usize].set(0);
        Some(touched)
    }
}
