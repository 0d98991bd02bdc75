//! What has been loaded, stored and checked, so that it need not be done twice.

use cranelift_codegen::ir::Value;

use super::Translator;
use super::words::Word;
use crate::optimise::Label;

/// Something that need not be worked out twice.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fact {
    /// What is in the global at this address.
    Global(u32),
    /// What is in this entity at this offset.
    Field(Word, u32),
    /// The memory's address plus this value, which has passed as an entity.
    Entity(Word),
    /// The same, once it has passed as one that may be written.
    Writable(Word),
    /// This float as an int.
    Truncated(Word),
    /// The identity of this string.
    Identity(Word),
    /// The address of this call's frame.
    Frame,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Known {
    /// It was loaded or worked out.
    Made(Value),
    Stored(Word),
    /// Some path to this label has stored it, and can carry it there if it is asked for.
    Carriable(Label),
}

/// The facts that hold on every path to one point, oldest first.
#[derive(Clone, Default)]
pub(super) struct Facts(Vec<(Fact, Known)>);

impl Facts {
    /// An old value would have to be fetched from the stack, which is no better than making it anew.
    const LIMIT: usize = 24;

    pub fn all(&self) -> impl Iterator<Item = (Fact, Known)> {
        self.0.iter().copied()
    }

    pub fn get(&self, fact: Fact) -> Option<Known> {
        self.0.iter().find(|known| known.0 == fact).map(|known| known.1)
    }

    /// Also makes it the newest.
    pub fn recall(&mut self, fact: Fact) -> Option<Known> {
        let place = self.0.iter().rposition(|known| known.0 == fact)?;
        self.0[place..].rotate_left(1);
        self.0.last().map(|known| known.1)
    }

    pub fn learn(&mut self, fact: Fact, known: Known) {
        self.forget(|old| old == fact);
        if self.0.len() == Facts::LIMIT {
            self.0.remove(0);
        }
        self.0.push((fact, known));
    }

    pub fn forget(&mut self, is_lost: impl Fn(Fact) -> bool) {
        self.0.retain(|known| !is_lost(known.0));
    }

    pub fn keep_common(&mut self, other: &Facts) {
        self.0.retain(|known| other.0.contains(known));
    }
}

impl Translator<'_> {
    /// The value of a fact, which `make` emits unless it is known.
    pub(super) fn remembered(
        &mut self,
        fact: Fact,
        make: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        if let Some(Known::Made(value)) = self.facts.recall(fact) {
            return value;
        }
        let value = make(self);
        self.facts.learn(fact, Known::Made(value));
        value
    }
}
