//! Changes to an image, and what they invalidate.

use std::cell::RefCell;
use std::ops::{Deref, Range};

use multiprogs_dat::Words;
use smallvec::SmallVec;

use super::Image;
use crate::Func;

/// Something that optimised code may have relied on, and that no longer holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Invalidation {
    /// The layout of memory, or what some function value means.
    Everything,
    /// The value of the global at this address, which code took for a constant.
    Global(u32),
    /// The [`HookRole`](super::HookRole) of any function.
    HookRoles,
    /// That no call through a variable can reach this function.
    Exposed(Func),
    /// That calls meant for `old` reach a function with its parameters.
    Replaced { old: Func, new: Func },
}

#[must_use = "code that rests on these must be discarded"]
#[derive(Default)]
pub(crate) struct Invalidations(pub SmallVec<[Invalidation; 4]>);

/// An image while it is being changed. No QuakeC may run meanwhile.
pub(crate) struct Edit<'a> {
    image: &'a Image,
    invalidations: RefCell<Invalidations>,
}

impl Deref for Edit<'_> {
    type Target = Image;

    fn deref(&self) -> &Image {
        self.image
    }
}

impl Image {
    /// Makes a change, and returns its result with what it has invalidated.
    pub(crate) fn edit<T>(&self, change: impl FnOnce(&Edit) -> T) -> (T, Invalidations) {
        let edit = Edit { image: self, invalidations: RefCell::default() };
        (change(&edit), edit.invalidations.into_inner())
    }
}

impl Edit<'_> {
    pub fn invalidate(&self, what: Invalidation) {
        self.invalidations.borrow_mut().0.push(what);
    }

    /// Writes globals that optimised code may have taken for constants.
    pub fn rewrite(&self, address: u32, width: usize, value: Words) {
        for (address, &word) in (address..).zip(&value[..width]) {
            if self.memory.words[address as usize].replace(word) != word {
                self.break_assumption(address);
            }
        }
    }

    /// Says that these globals may change unannounced from now on.
    pub fn make_variable(&self, addresses: Range<u32>) {
        for address in addresses {
            self.break_assumption(address);
            self.memory.constancy.make_variable(address);
        }
    }

    fn break_assumption(&self, address: u32) {
        if self.memory.constancy.is_assumed(address) {
            self.memory.constancy.break_assumption(address);
            self.invalidate(Invalidation::Global(address));
        }
    }
}
