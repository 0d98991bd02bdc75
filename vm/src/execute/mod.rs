//! Running QuakeC: the state that all engines share, what a call does, and the reference engine.
//! Optimised code is reached only through the [`Engine`] trait.
//!
//! Any builtin may re-enter the machine, load or unload a progs, or set a hook. So no borrow is
//! held across a call, and all that belongs to one call lives in its native frame.

#![forbid(unsafe_code)]

mod blame;
mod budget;
mod dispatch;
mod entry;
mod events;
mod guard;
mod reference;
mod stack;
mod strings;

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::ops::{Deref, Range};

use multiprogs_dat::Words;

pub use blame::Actor;
pub(crate) use entry::HostFunction;
pub(crate) use events::Event;
pub(crate) use reference::check_bounds;
pub(crate) use stack::{RECORD_WORDS, SITE_WORDS};

use crate::image::{Caller, Edit, Image, Invalidations, Routine};
use crate::{Cause, Fault, Func, ProgsId};

/// What runs functions in place of the reference engine, where it can. Each method that runs code
/// gives `None` if it has none, and then has done nothing.
pub(crate) trait Engine: Any {
    /// Does all that [`Machine::dispatch`] does, for a function that has been compiled.
    fn call(&self, machine: &Machine, func: Func, count: u8, caller: Caller) -> Option<Ran>;
    /// Runs a routine whose guard, if it needs one, is in place. It may be compiled for that.
    fn run(&self, machine: &Machine, routine: &Routine) -> Option<Ran>;
    /// Finishes the running routine from the head of a loop, which has made this many `turns`.
    fn run_loop(&self, machine: &Machine, routine: &Routine, head: u32, turns: u64) -> Option<Ran>;

    /// Discards the code that rests on any of these.
    fn invalidate(&self, machine: &Machine, invalidations: Invalidations);
    /// A slice of fuel has ended, perhaps at a call of a function. Returns the length of the next.
    fn end_slice(&self, machine: &Machine, called: Option<Func>) -> u64;
    fn end_frame(&self);
    /// The addresses of its own words in memory, and the values that it holds elsewhere.
    fn roots(&self, machine: &Machine) -> (Range<u32>, Vec<u32>);

    fn is_native(&self, func: Func) -> bool;
    fn listing(&self, machine: &Machine, routine: &Routine) -> Option<String>;
}

/// How a call ended. Its result is in the return globals.
pub(crate) type Ran = Result<(), Fault>;

/// An image, and all that it takes to run it.
pub(crate) struct Machine {
    pub image: Image,
    pub engine: Box<dyn Engine>,
    pub budget: budget::Budget,
    pub stack: stack::Stack,
    pub listeners: events::Listeners,
    guards: guard::Guards,
    debts: blame::Debts,
    /// Whether strings are to be collected when the slice ends.
    wants_collection: Cell<bool>,
    has_met_bad_string: Cell<bool>,
    /// A panic that is on its way out through QuakeC's frames, in the guise of a fault.
    panic: RefCell<Option<Box<dyn Any + Send>>>,
}

impl Deref for Machine {
    type Target = Image;

    #[inline(always)]
    fn deref(&self) -> &Image {
        &self.image
    }
}

impl Machine {
    pub fn new(image: Image, engine: Box<dyn Engine>) -> Machine {
        Machine {
            image,
            engine,
            budget: budget::Budget::default(),
            stack: stack::Stack::default(),
            listeners: events::Listeners::default(),
            guards: guard::Guards::default(),
            debts: blame::Debts::default(),
            wants_collection: Cell::new(false),
            has_met_bad_string: Cell::new(false),
            panic: RefCell::default(),
        }
    }

    /// Changes the image, and discards the code that is wrong afterwards.
    pub fn edit<T>(&self, change: impl FnOnce(&Edit) -> T) -> T {
        let (result, invalidations) = self.image.edit(change);
        if !invalidations.0.is_empty() {
            self.engine.invalidate(self, invalidations);
        }
        result
    }

    /// Writes globals that optimised code may have taken for constants.
    #[inline(always)]
    pub fn write_global(&self, address: u32, width: usize, value: Words) {
        #[cold]
        fn rewrite(machine: &Machine, address: u32, width: usize, value: Words) {
            machine.edit(|edit| edit.rewrite(address, width, value));
        }
        match (address..).take(width).any(|address| self.memory.constancy.is_assumed(address)) {
            true => rewrite(self, address, width, value),
            false => self.memory.write(address, width, value),
        }
    }

    /// Makes and records an addon's store of a function value, for optimised code. What that may
    /// invalidate concerns only later calls, so the code can run on until it makes one.
    pub fn store_function(&self, pointer: u32, function: u32, addon: ProgsId) -> Ran {
        let address = self.memory.dereference(pointer, 0, 1)?;
        let old = Func(self.memory.word(address));
        self.memory.store(address, 1, [function, 0, 0], addon);
        self.edit(|edit| edit.note_store(addon, address, old));
        Ok(())
    }

    /// Frees the globals of departed addons, if none of their code can be on the stack.
    #[inline]
    pub fn reclaim_globals(&self) {
        if self.stack.is_idle() {
            self.image.reclaim_globals();
        }
    }

    /// Pays for one backward jump, or one call of a function.
    #[inline]
    pub fn spend(&self, called: Option<Func>) -> Ran {
        if self.budget.burn() { Ok(()) } else { self.refuel(called) }
    }

    /// What [`Machine::spend`] does when there is no fuel. Every live string must be among the roots.
    #[cold]
    pub fn refuel(&self, called: Option<Func>) -> Ran {
        let rest = self.budget.remaining().checked_sub(1);
        self.budget.set_remaining(rest.ok_or(Cause::BudgetSpent(self.config.budget))?);
        self.budget.start_slice(self.engine.end_slice(self, called));
        self.collect_strings_if_asked();
        Ok(())
    }

    #[inline]
    fn fill_budget(&self) {
        self.budget.set_remaining(self.config.budget.min(i64::MAX as u64));
    }
}
