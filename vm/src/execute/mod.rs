//! Running QuakeC: the state that all engines share, and the way in from the host.
//!
//! Any builtin may re-enter the machine, load or unload a progs, or set a hook. So no borrow is
//! held across a call, and all that belongs to one call lives in its native frame.

mod dispatch;
mod guard;
mod observer;
mod reference;
mod stack;

use std::cell::{Cell, RefCell};

use multiprogs_dat::{MAX_PARAMETERS, parameter};

pub(crate) use dispatch::{Caller, Direct, Routine, Standing};
pub use observer::{Observer, Place};
pub(crate) use reference::check_bounds;
pub use stack::Site;

use crate::{Cause, Fault, Func, ProgsId, Value, Variant, Vm};

/// How deeply calls may nest.
pub const MAX_DEPTH: usize = 1024;
/// How many of those calls may come through a builtin, which takes far more native stack.
pub const MAX_ENTRIES: u32 = 128;
/// The most words of locals that all active calls may have.
const MAX_SAVED_WORDS: usize = 16 << 20;
/// How many bytes are read or written for the price of one call.
const BYTES_A_CALL: usize = 32;

pub(crate) struct Running {
    /// The backward jumps and calls that may be made before [`Vm::refuel`] is due.
    pub fuel: Cell<u64>,
    /// The rest of the budget, set aside in order to have `refuel` called early.
    reserve: Cell<u64>,
    /// The most fuel that `refuel` hands out.
    pub slice: Cell<u64>,
    is_interrupted: Cell<bool>,
    /// How many QuakeC functions are active.
    pub depth: Cell<u32>,
    /// How many calls from the host are active.
    entries: Cell<u32>,
    /// For each depth from 1, where that function is. It is up to date at every call it makes.
    pub sites: [Cell<Site>; MAX_DEPTH + 1],
    /// Words put aside until a call returns. They are here so that their strings stay alive.
    pub saved: RefCell<Vec<u32>>,
    pub guards: guard::Guards,
    /// How many calls are being passed on without a frame of their own.
    forwards: Cell<u32>,
    observer: RefCell<observer::Observers>,
    pub is_observed: Cell<bool>,
}

impl Default for Running {
    fn default() -> Self {
        Running {
            fuel: Cell::new(0),
            reserve: Cell::new(0),
            slice: Cell::new(crate::fast::SLICE),
            is_interrupted: Cell::new(false),
            depth: Cell::new(0),
            entries: Cell::new(0),
            sites: std::array::from_fn(|_| Cell::default()),
            saved: RefCell::default(),
            guards: guard::Guards::default(),
            forwards: Cell::new(0),
            observer: RefCell::default(),
            is_observed: Cell::new(false),
        }
    }
}

impl Running {
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.entries.get() == 0
    }

    /// Takes the fuel for one backward jump or call, if there is any.
    #[inline(always)]
    pub fn burn(&self) -> bool {
        let (left, was_empty) = self.fuel.get().overflowing_sub(1);
        self.fuel.set(left);
        if was_empty {
            std::hint::cold_path();
            self.fuel.set(0);
        }
        !was_empty
    }

    /// Puts words aside, and returns the mark at which to [restore](Running::restore) them.
    #[inline]
    pub fn save(&self, words: &[Cell<u32>]) -> Result<usize, Fault> {
        let mut saved = self.saved.borrow_mut();
        if saved.len() + words.len() > MAX_SAVED_WORDS {
            return Err(Fault::host("stack overflow: the locals of all calls exceed 64 MiB"));
        }
        saved.extend(words.iter().map(Cell::get));
        Ok(saved.len() - words.len())
    }

    #[inline]
    pub fn restore(&self, words: &[Cell<u32>], mark: usize) {
        let mut saved = self.saved.borrow_mut();
        words.iter().zip(&saved[mark..]).for_each(|(word, &value)| word.set(value));
        saved.truncate(mark);
        self.charge_for_bytes(size_of_val(words));
    }

    /// What real programs deal in all the time is free, so that they need not pay for the counting.
    #[inline]
    fn charge_for_bytes(&self, bytes: usize) {
        if bytes >= 1024 {
            self.charge((bytes / BYTES_A_CALL) as u64);
        }
    }

    #[inline]
    fn charge(&self, calls: u64) {
        self.set_remaining(self.remaining().saturating_sub(calls));
    }

    /// Asks for strings to be swept at the next backward jump or call, where that is safe.
    pub fn interrupt(&self) {
        if self.entries.get() == 1 {
            self.reserve.set(self.reserve.get() + self.fuel.take());
            self.is_interrupted.set(true);
        }
    }

    /// All that is left of the budget.
    #[inline]
    pub fn remaining(&self) -> u64 {
        self.fuel.get() + self.reserve.get()
    }

    /// Sets that, and leaves the next `refuel` where it is if the budget reaches so far.
    #[inline]
    pub fn set_remaining(&self, budget: u64) {
        self.fuel.set(self.fuel.get().min(budget));
        self.reserve.set(budget - self.fuel.get());
    }
}

/// What the host can pass to a function: a tuple of [`Value`]s, or a slice of [`Variant`]s.
pub trait Arguments {
    /// Gives each argument in turn to `put`.
    fn for_each(self, put: impl FnMut(Variant));
}

impl Arguments for &[Variant] {
    fn for_each(self, put: impl FnMut(Variant)) {
        self.iter().copied().take(MAX_PARAMETERS).for_each(put);
    }
}

macro_rules! tuples {
    ($(($($ty:ident $index:tt),*))*) => {$(
        impl<$($ty: Value),*> Arguments for ($($ty,)*) {
            #[inline]
            fn for_each(self, put: impl FnMut(Variant)) {
                [$(Variant::new(self.$index)),*].into_iter().for_each(put);
            }
        }
    )*};
}

tuples! {
    ()
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}

impl Vm {
    /// Calls a function. Parameters beyond the arguments are zero.
    #[inline]
    pub fn call(&self, function: Func, arguments: impl Arguments) -> Result<Variant, Fault> {
        let mut count = 0;
        arguments.for_each(|argument| {
            self.memory.write(parameter(count), 3, argument.0);
            count += 1;
        });
        self.enter_from_host(function, count as u8)?;
        Ok(Variant(self.returned()))
    }

    /// Calls a function for a builtin that passes a fault straight on to the code of `progs`.
    pub(crate) fn call_for(
        &self,
        progs: ProgsId,
        function: Func,
        arguments: [Variant; MAX_PARAMETERS],
        count: u8,
    ) -> Result<Variant, Fault> {
        for (index, argument) in arguments.into_iter().enumerate() {
            self.memory.write(parameter(index), 3, argument.0);
        }
        self.as_entry(|| self.dispatch(function, count, Caller::Code(progs)))?;
        Ok(Variant(self.returned()))
    }

    #[inline]
    fn enter_from_host(&self, function: Func, count: u8) -> Result<(), Fault> {
        if self.running.is_idle() {
            self.free_outdated();
            self.count_entry(function);
            self.fill_budget();
        }
        self.as_entry(|| {
            self.run_ready(function, count)
                .unwrap_or_else(|| self.dispatch(function, count, Caller::Host))
        })
    }

    /// Makes a call that counts towards [`MAX_ENTRIES`].
    #[inline(always)]
    fn as_entry(&self, call: impl FnOnce() -> Result<(), Fault>) -> Result<(), Fault> {
        let entries = self.running.entries.get();
        if entries >= MAX_ENTRIES {
            return Err(Cause::StackOverflow.into());
        }
        self.running.entries.set(entries + 1);
        let result = call();
        self.running.entries.set(entries);
        result
    }

    #[inline]
    fn fill_budget(&self) {
        self.running.set_remaining(self.config.budget.min(i64::MAX as u64));
    }

    /// Takes as much from the budget as this many calls would. A builtin that takes long does so, or
    /// a runaway loop around it would last for hours.
    #[inline]
    pub fn charge(&self, calls: u64) {
        self.running.charge(calls);
    }

    /// The same for going through this many bytes.
    #[inline]
    pub fn charge_for_bytes(&self, bytes: usize) {
        self.running.charge_for_bytes(bytes);
    }

    /// Pays for one backward jump or call.
    #[inline]
    pub(crate) fn spend(&self) -> Result<(), Fault> {
        if self.running.burn() { Ok(()) } else { self.refuel() }
    }

    /// What [`Vm::spend`] does when there is no fuel. Every live value must be in memory.
    #[cold]
    pub(crate) fn refuel(&self) -> Result<(), Fault> {
        let running = &self.running;
        let rest = running.reserve.get().checked_sub(1);
        let rest = rest.ok_or(Cause::BudgetSpent(self.config.budget))?;
        running.fuel.set(running.slice.get());
        running.set_remaining(rest);
        self.fast.pace.count_slice();
        self.heed_interrupt();
        Ok(())
    }

    /// Sweeps the strings if that was asked for. Every live value must be in memory.
    #[inline]
    pub(crate) fn heed_interrupt(&self) {
        if self.running.is_interrupted.get() && self.running.entries.get() == 1 {
            self.running.is_interrupted.set(false);
            self.sweep_strings();
        }
    }
}
