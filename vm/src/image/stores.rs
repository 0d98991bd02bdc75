//! The record of the function values that addons have stored outside their own globals.
//!
//! An addon that puts its function in a player's `th_die` has hooked it in all but name. So each such
//! store is recorded with what it replaced, and is undone when the addon goes.

use std::collections::BTreeMap;
use std::ops::Range;

use hashbrown::{HashMap, HashSet};
use multiprogs_dat::analysis::Use;
use multiprogs_dat::{Form, Opcode, Role, Type};
use smallvec::SmallVec;

use super::{Callee, Edit, Image, Invalidation, Loaded, StateSlots};
use crate::{Entity, Func, ProgsId, Value};

/// One addon's value at one address.
#[derive(Clone, Copy)]
pub(crate) struct Store {
    pub owner: ProgsId,
    /// What was there before its first store.
    pub old: Func,
    pub new: Func,
}

#[derive(Default)]
pub(super) struct Stores {
    /// By address, oldest first, and at most one for each addon.
    layers: BTreeMap<u32, SmallVec<[Store; 1]>>,
    /// What a departed function had replaced in an entity, by the address of that entity.
    undone: BTreeMap<u32, SmallVec<[(Func, Func); 2]>>,
    /// What each function replaced most recently, in any entity or global.
    latest: HashMap<Func, Func>,
    /// The offsets of the fields that hold functions.
    fields: HashSet<u32>,
}

impl Loaded {
    /// Whether a statement may store a function value in a field, or in another progs' global.
    #[inline]
    pub(crate) fn stores_function(&self, statement: u32) -> bool {
        self.function_stores.get().is_some_and(|all| all.get(statement as usize) == Some(&true))
    }
}

impl Image {
    /// Finds the statements of an addon that has just been linked which have to be recorded.
    pub(super) fn find_function_stores(&self, addon: &Loaded) {
        let fields = self.fields().into_iter().filter(|field| field.ty == Type::Function);
        let fields: HashSet<u32> = fields.map(|field| field.offset).collect();
        let uses = |word: u32| addon.uses[word as usize];
        let is_function_field = |word| {
            (!uses(word).contains(Use::WRITTEN)).then(|| fields.contains(&addon.initial(word)))
        };
        let is_foreign = |word| {
            uses(word).contains(Use::FUNCTION) && !addon.block.contains(&addon.address(word))
        };
        // For the temporaries that hold pointers, whether those lead to such a place, if that is known.
        let mut pointers: HashMap<u32, Option<bool>> = HashMap::new();
        let stores = addon.dat.statements.iter().map(|statement| {
            let [a, b, c] = statement.operands;
            let (stores, pointer) = match statement.op.form() {
                Form::State | Form::CycleState { .. } => (true, None),
                Form::Move(1) => (is_foreign(b), pointers.get(&a).copied().flatten()),
                Form::StoreField(1) => {
                    (is_function_field(b).unwrap_or(statement.op == Opcode::STOREF_I), None)
                }
                Form::StorePointer(1, None) => {
                    let known = pointers.get(&b).copied().flatten();
                    (known.unwrap_or(statement.op == Opcode::STOREP_FNC), None)
                }
                Form::FieldAddress => (false, is_function_field(b)),
                Form::GlobalAddress => (false, Some(is_foreign(a))),
                _ => (false, None),
            };
            for (role, word) in statement.op.roles().into_iter().zip([a, b, c]) {
                if matches!(role, Role::Write(_))
                    && (pointer.is_some() || pointers.contains_key(&word))
                {
                    pointers.insert(word, pointer);
                }
            }
            stores
        });
        addon.function_stores.get_or_init(|| stores.collect());
        self.stores.borrow_mut().fields = fields;
    }

    /// Drops the records of an entity that is being made anew.
    #[inline]
    pub(super) fn forget_stores_in(&self, entity: u32) {
        let Stores { layers, undone, .. } = &mut *self.stores.borrow_mut();
        if !layers.is_empty() || !undone.is_empty() {
            let words = self.entity_words(entity);
            undone.remove(&words.start);
            layers.extract_if(words, |_, _| true).for_each(drop);
        }
    }

    /// Drops the records of the globals of an addon that is leaving.
    pub(super) fn forget_stores(&self, addresses: Range<u32>) {
        self.stores.borrow_mut().layers.extract_if(addresses, |_, _| true).for_each(drop);
    }

    /// The stores that nobody has written over since.
    pub(crate) fn standing_stores(&self) -> Vec<(u32, Store)> {
        let layers = &self.stores.borrow().layers;
        let tops = layers.iter().filter_map(|(&address, all)| Some((address, *all.last()?)));
        tops.filter(|&(address, top)| self.memory.word(address) == top.new.0).collect()
    }

    /// The addresses of the fields of an entity, or none for a value that is no entity.
    pub(crate) fn entity_words(&self, entity: u32) -> Range<u32> {
        let entities = &self.memory.entities;
        let first = self.index_of(Entity(entity)).map(|_| entities.base + entity / 4);
        first.map_or(0..0, |first| first..first + entities.access.used())
    }

    /// What a function stands in for: as a hook, or else in a field of `self`, or else where it was
    /// last stored. It is null if the function has replaced nothing.
    pub(crate) fn beneath(&self, func: Func) -> Func {
        let (wraps, stores) = (self.functions.chain(func).wraps, self.stores.borrow());
        if !wraps.is_null() {
            return wraps;
        }
        let words = self.entity_words(self.memory.word(StateSlots::SELF));
        let undone = stores.undone.get(&words.start).into_iter().flatten().copied();
        let standing = stores.layers.range(words).flat_map(|(_, all)| all);
        let pairs = standing.map(|store| (store.new, store.old)).chain(undone);
        let replaced = pairs.filter(|&(new, _)| new == func).map(|(_, old)| old);
        let in_self = replaced.min_by_key(|old| old.is_null());
        in_self.or_else(|| stores.latest.get(&func).copied()).unwrap_or(Func::NULL)
    }
}

impl Edit<'_> {
    /// Records that an addon has just written over `old`, if the address is one for functions.
    pub fn note_store(&self, owner: ProgsId, address: u32, old: Func) {
        let (new, progs) = (Func(self.memory.word(address)), self.loaded(owner));
        let field = self.memory.entities.split(address).map(|(_, field)| field);
        let is_own = progs.as_ref().is_some_and(|progs| progs.block.contains(&address));
        let is_for_functions = field.is_none_or(|it| self.stores.borrow().fields.contains(&it));
        if new == old || is_own || !is_for_functions {
            return;
        }
        // The rest of a call may still run after its addon has gone.
        if progs.is_none_or(|progs| progs.is_switched_off()) {
            return self.rewrite(address, 1, old.to_words());
        }
        let Stores { layers, latest, .. } = &mut *self.stores.borrow_mut();
        let all = layers.entry(address).or_default();
        if all.last().is_some_and(|top| top.new != old) {
            all.clear();
        }
        all.push(Store { owner, old, new });
        if let Some(earlier) = all[..all.len() - 1].iter().position(|store| store.owner == owner) {
            all[earlier + 1].old = all[earlier].old;
            all.remove(earlier);
        }
        let old = all[all.len() - 1].old;
        // A `think` is a step in a sequence. Nothing else stands in for it, and it passes no call on.
        let is_wrapper =
            self.functions.owner(new) == Some(owner) && field != Some(self.state.think);
        if is_wrapper && !old.is_null() && self.functions.owner(old) != Some(owner) {
            latest.insert(new, old);
            if self.config.isolate && !self.functions.chain(old).is_wrapped {
                self.functions.update(old, |entry| entry.chain.is_wrapped = true);
                self.invalidate(Invalidation::Everything);
            }
        }
    }

    /// Undoes all that an addon stored.
    pub(super) fn undo_stores(&self, addon: ProgsId) {
        self.undo(|store| store.owner == addon);
    }

    /// Undoes the stores of functions that an addon no longer has after a reload.
    pub(super) fn undo_dangling_stores(&self, addon: ProgsId) {
        let has_gone = |func| matches!(self.functions.entry(func).callee, Callee::Departed);
        self.undo(|store| store.owner == addon && has_gone(store.new));
    }

    fn undo(&self, is_leaving: impl Fn(&Store) -> bool) {
        let Stores { layers, undone, .. } = &mut *self.stores.borrow_mut();
        layers.retain(|&address, all| {
            let Some(place) = all.iter().position(&is_leaving) else { return true };
            let gone = all.remove(place);
            match all.get_mut(place) {
                Some(above) => {
                    above.old = gone.old;
                    self.functions.reserve(gone.new, above.owner);
                }
                None if self.memory.word(address) == gone.new.0 => {
                    self.rewrite(address, 1, gone.old.to_words())
                }
                None => all.clear(),
            }
            if let Some((_, field)) = self.memory.entities.split(address) {
                let pairs = undone.entry(address - field).or_default();
                pairs.retain(|&mut (new, old)| {
                    new != gone.new || gone.old.is_null() && !old.is_null()
                });
                pairs.push((gone.new, gone.old));
            }
            !all.is_empty()
        });
    }
}
