//! A progs' defs by word, with the system defs that a stripped file has only by position.

use std::borrow::Cow;

use super::PADDING;
use crate::{Def, Family, Progs, SystemDef, Type, escaped};

/// A global or a field.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    /// `None` for a literal, or if the name was stripped.
    pub name: Option<&'a [u8]>,
    /// Its type; for a field, that of the value.
    pub ty: Type,
    /// Its first word.
    pub offset: u32,
    /// Whether something other than the progs' own code may set it.
    pub is_set_outside: bool,
    /// Whether it has one home for all progs.
    pub is_shared: bool,
}

/// The globals of a progs, or its fields.
pub struct Defs<'a> {
    entries: Vec<Entry<'a>>,
    /// For each word, one more than the index of its one-word entry and of the vector it is in.
    at: Vec<[u32; 2]>,
}

impl<'a> Defs<'a> {
    pub(super) fn globals(dat: &'a Progs) -> Self {
        Self::new(dat, &dat.global_defs, dat.globals.len(), dat.system_defs().map(Family::globals))
    }

    pub(super) fn fields(dat: &'a Progs) -> Self {
        Self::new(
            dat,
            &dat.field_defs,
            dat.entity_words as usize,
            dat.system_defs().map(Family::fields),
        )
    }

    fn new(
        dat: &'a Progs,
        own: &[Def],
        words: usize,
        system: Option<impl Iterator<Item = SystemDef>>,
    ) -> Self {
        let mut defs = Defs { entries: Vec::new(), at: vec![[0; 2]; words + PADDING] };
        for def in own.iter().filter(|def| def.ty != Type::Void) {
            let name = dat.def_name(def);
            let is_set_outside = name.is_some() && (def.saved || def.shared);
            defs.add(Entry {
                name,
                ty: def.ty,
                offset: def.offset,
                is_set_outside,
                is_shared: def.shared,
            });
        }
        for SystemDef { name, ty, offset } in system.into_iter().flatten() {
            let is_set_outside = ty != Type::Function;
            match defs.at[offset as usize][usize::from(ty == Type::Vector)].checked_sub(1) {
                Some(own) if defs.entries[own as usize].name.is_some() => {
                    defs.entries[own as usize].is_set_outside |= is_set_outside;
                }
                _ => defs.add(Entry {
                    name: Some(name.as_bytes()),
                    ty,
                    offset,
                    is_set_outside,
                    is_shared: false,
                }),
            }
        }
        defs
    }

    /// Of several defs for one word, the first with a name counts.
    fn add(&mut self, entry: Entry<'a>) {
        let is_vector = entry.ty == Type::Vector;
        for word in (entry.offset..).take(if is_vector { 3 } else { 1 }) {
            let slot = &mut self.at[word as usize][usize::from(is_vector)];
            let earlier = slot.checked_sub(1).map(|index| self.entries[index as usize]);
            if earlier.is_none_or(|earlier| earlier.name.is_none() && entry.name.is_some()) {
                *slot = self.entries.len() as u32 + 1;
            }
        }
        self.entries.push(entry);
    }

    fn slot(&self, word: u32, is_vector: bool) -> Option<Entry<'a>> {
        let index = self.at.get(word as usize)?[usize::from(is_vector)].checked_sub(1)?;
        Some(self.entries[index as usize])
    }

    /// What is at a word. A vector and its first component are both there; `wide` picks.
    pub fn get(&self, word: u32, wide: bool) -> Option<Entry<'a>> {
        let vector = self.slot(word, true);
        let whole = vector.filter(|vector| wide && vector.offset == word);
        let component = vector.map(|vector| Entry { ty: Type::Float, ..vector });
        whole.or(self.slot(word, false)).or(component)
    }

    /// The name of what [`get`](Self::get) gives.
    pub fn name(&self, word: u32, wide: bool) -> Option<Cow<'a, str>> {
        let entry = self.get(word, wide)?;
        let name = escaped(entry.name?);
        let is_component = entry.ty != Type::Vector && self.slot(word, false).is_none();
        let axis = || ["x", "y", "z"][(word - entry.offset) as usize];
        Some(if is_component { format!("{name}_{}", axis()).into() } else { name })
    }

    /// Those with names in order of offset, without the components of vectors.
    pub fn named(&self) -> Vec<Entry<'a>> {
        let is_component = |entry: &Entry| {
            let vector = self.slot(entry.offset, true).and_then(|vector| vector.name);
            let suffix = vector.zip(entry.name).and_then(|(whole, name)| name.strip_prefix(whole));
            matches!(suffix, Some(b"_x" | b"_y" | b"_z"))
        };
        let mut named = self.entries.clone();
        named.retain(|entry| entry.name.is_some() && !is_component(entry));
        named.sort_by_key(|entry| entry.offset);
        named
    }
}
