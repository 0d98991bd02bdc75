//! The one entity layout, into which every progs' fields merge by name and type.

use bstr::{BString, ByteSlice};
use hashbrown::{HashMap, HashSet};
use multiprogs_dat::{Family, Progs, Type};
use smallvec::SmallVec;

use super::Image;
use crate::memory::{Access, AccessTable, Entities};
use crate::{Fault, Field, ProgsId, Value};

/// A field of every entity.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldInfo {
    /// Its name. Fields of different types may have the same one.
    pub name: BString,
    /// The type of its value.
    pub ty: Type,
    /// Its first word, for [`Field::at`].
    pub offset: u32,
    /// The progs that brought it, or `None` for the host.
    pub origin: Option<ProgsId>,
    /// Whether it is only another name for words of an earlier field, as `origin_x` is.
    pub is_alias: bool,
}

#[derive(Default)]
pub(super) struct Fields {
    all: Vec<FieldInfo>,
    by_name: HashMap<BString, SmallVec<[u32; 1]>>,
}

/// Where the fields of a progs will go.
pub(super) struct FieldPlan {
    /// The new offset of each word of the file's entity.
    pub offsets: Vec<u32>,
    /// The words in an entity once the new fields are added.
    pub words: u32,
    new: Vec<FieldInfo>,
    pub clashes: Vec<String>,
}

const UNPLACED: u32 = u32::MAX;

impl Fields {
    /// The system fields of `layout` in their places, then the rest of those of `family`.
    pub fn new(layout: Family, family: Family, hidden: &[&str], entities: &Entities) -> Fields {
        let mut fields = Fields::default();
        let access = &entities.access;
        let in_place = layout.fields().map(|def| (def, hidden.contains(&def.name)));
        for (def, is_hidden) in in_place.chain(family.fields().map(|def| (def, false))) {
            if is_hidden {
                access.extend_to(access.used() + def.ty.width(), Access::Hidden);
            } else if fields.get(def.name.as_bytes(), def.ty).is_none() {
                fields.append(def.name.as_bytes(), def.ty, access);
            }
        }
        fields
    }

    fn append(&mut self, name: &[u8], ty: Type, access: &AccessTable) -> u32 {
        let offset = access.used();
        access.extend_to(offset + ty.width(), Access::Plain);
        self.add(FieldInfo { name: name.into(), ty, offset, origin: None, is_alias: false });
        offset
    }

    fn add(&mut self, field: FieldInfo) {
        self.by_name.entry(field.name.clone()).or_default().push(self.all.len() as u32);
        self.all.push(field);
    }

    fn named(&self, name: &[u8]) -> impl Iterator<Item = &FieldInfo> {
        let indexes = self.by_name.get(name.as_bstr()).into_iter().flatten();
        indexes.map(|&index| &self.all[index as usize])
    }

    pub fn first_named(&self, name: &[u8]) -> Option<&FieldInfo> {
        self.named(name).next()
    }

    fn get(&self, name: &[u8], ty: Type) -> Option<&FieldInfo> {
        self.named(name).find(|field| field.ty == ty)
    }

    /// Plans to merge a file's fields into an entity that has `words` so far.
    pub fn plan(
        &self,
        dat: &Progs,
        positional: Option<Family>,
        id: ProgsId,
        words: u32,
    ) -> FieldPlan {
        let defs = named_defs(dat, positional);
        let mut offsets = vec![UNPLACED; dat.entity_words as usize + 2];
        let mut settled = vec![false; offsets.len()];
        // A vector settles its components, whether or not it is known: they must stay together.
        for &(name, ty, offset) in &defs {
            let span = offset as usize..(offset + ty.width()) as usize;
            let known = self.get(name, ty).filter(|_| !settled[span.clone()].contains(&true));
            if let Some(known) = known {
                offsets[span.clone()]
                    .iter_mut()
                    .zip(known.offset..)
                    .for_each(|(slot, at)| *slot = at);
            }
            if known.is_some() || ty.width() > 1 {
                settled[span].fill(true);
            }
        }
        let covered = defs.iter().map(|(_, ty, offset)| offset + ty.width()).max().unwrap_or(0);
        offsets.truncate(covered.max(dat.entity_words) as usize);
        let mut next = words;
        for slot in offsets.iter_mut().filter(|slot| **slot == UNPLACED) {
            *slot = next;
            next += 1;
        }

        let mut plan = FieldPlan { offsets, words: next, new: Vec::new(), clashes: Vec::new() };
        let mut has_name = vec![false; plan.offsets.len()];
        for &(name, ty, at) in defs.iter().filter(|(name, ty, _)| self.get(name, *ty).is_none()) {
            let (name, offset) = (name.as_bstr(), plan.offsets[at as usize]);
            if let Some(other) = self.first_named(name) {
                let theirs = other.ty;
                plan.clashes.push(format!(
                    "field {name} is a {ty} here but a {theirs} elsewhere; they are kept apart"
                ));
            }
            let is_alias = offset < words || has_name[at as usize];
            has_name[at as usize..(at + ty.width()) as usize].fill(true);
            plan.new.push(FieldInfo { name: name.into(), ty, offset, origin: Some(id), is_alias });
        }
        plan
    }

    pub fn commit(&mut self, plan: FieldPlan, entities: &Entities) {
        entities.access.extend_to(plan.words, Access::Plain);
        plan.new.into_iter().for_each(|field| self.add(field));
    }
}

/// A file's fields by name, type and offset: system fields, then vectors, then the rest.
/// Only the first of a name counts, so that a second keeps words of its own.
fn named_defs(dat: &Progs, positional: Option<Family>) -> Vec<(&[u8], Type, u32)> {
    let system = positional.into_iter().flat_map(Family::fields);
    let system = system.map(|def| (def.name.as_bytes(), def.ty, def.offset));
    let own = dat.field_defs.iter().map(|def| (dat.name(def.name), def.ty, def.offset));
    let (wide, narrow): (Vec<_>, Vec<_>) = own.partition(|(_, ty, _)| ty.width() > 1);
    let mut seen = HashSet::new();
    let all = system.chain(wide).chain(narrow);
    all.filter(|&(name, ty, _)| !name.is_empty() && ty != Type::Void && seen.insert((name, ty)))
        .collect()
}

impl Image {
    /// The field of this name and type.
    pub fn field<T: Value>(&self, name: impl AsRef<[u8]>) -> Option<Field<T>> {
        self.fields.borrow().get(name.as_ref(), T::TYPE).map(|field| Field::at(field.offset))
    }

    /// The field of this name and type, which is added if no progs has it.
    pub fn add_field<T: Value>(&self, name: &str) -> Result<Field<T>, Fault> {
        if let Some(field) = self.field(name) {
            return Ok(field);
        }
        let access = &self.memory.entities.access;
        self.check_field_room(name, access.used() + T::TYPE.width())?;
        Ok(Field::at(self.fields.borrow_mut().append(name.as_bytes(), T::TYPE, access)))
    }

    /// Adds words that no QuakeC can reach to every entity, and returns the first, which is even.
    #[doc(hidden)]
    pub fn add_hidden_words(&self, count: u32) -> Result<u32, Fault> {
        let access = &self.memory.entities.access;
        let first = access.used().next_multiple_of(2);
        self.check_field_room("the host", first.saturating_add(count))?;
        access.extend_to(first + count, Access::Hidden);
        Ok(first)
    }

    /// All fields, in the order they were added.
    pub fn fields(&self) -> Vec<FieldInfo> {
        self.fields.borrow().all.clone()
    }

    /// The fields of this name: more than one if progs disagree about its type.
    pub fn fields_named(&self, name: impl AsRef<[u8]>) -> impl Iterator<Item = (Type, u32)> {
        let fields = self.fields.borrow();
        let found = fields.named(name.as_ref()).map(|field| (field.ty, field.offset));
        found.collect::<SmallVec<[_; 2]>>().into_iter()
    }

    pub(super) fn check_field_room(&self, who: &str, words: u32) -> Result<(), Fault> {
        let room = self.memory.entities.room();
        if words <= room {
            return Ok(());
        }
        let remedy = match self.entities_exist() {
            true => "load it when the map starts, or raise the field headroom",
            false => "that is the limit",
        };
        let reason =
            format!("entities would need {words} words but have room for {room}; {remedy}");
        Err(Fault::refused(who, reason))
    }
}
