//! The way in from the host and the way out to it, and what becomes of a panic between the two.
//!
//! A panic must not unwind QuakeC's frames, which have locals to restore and may be native code. So
//! one that leaves a builtin travels as a fault, and is resumed at the entry that it reaches. Any
//! other panic poisons the machine.

use std::panic::{self, AssertUnwindSafe};

use super::{Machine, Ran};
use crate::image::{Builtin, Caller};
use crate::{Cause, Fault, Func, MAX_ENTRIES};

/// The [body](Builtin::body) of a builtin. It takes the count of the arguments.
pub(crate) struct HostFunction(Box<Run>);

type Run = dyn Fn(&Machine, u8) -> Ran;

impl HostFunction {
    pub fn new(run: impl Fn(&Machine, u8) -> Ran + 'static) -> HostFunction {
        HostFunction(Box::new(move |machine, count| machine.carry_panic(|| run(machine, count))))
    }

    pub fn of(builtin: &Builtin) -> &HostFunction {
        builtin.body.downcast_ref().expect("every builtin is made of one")
    }

    /// It never panics.
    #[inline(always)]
    pub fn call(&self, machine: &Machine, count: u8) -> Ran {
        self.0(machine, count)
    }
}

/// Is dropped only by a panic that has skipped the ends of QuakeC's calls.
struct Poison<'a> {
    machine: &'a Machine,
    depth: u32,
    entries: u32,
}

impl Drop for Poison<'_> {
    fn drop(&mut self) {
        let stack = &self.machine.stack;
        stack.depth.set(self.depth);
        stack.entries.set(self.entries);
        stack.is_poisoned.set(true);
    }
}

impl Machine {
    /// Calls a function whose arguments are in the parameter globals, for the host or a builtin.
    #[inline]
    pub fn enter(&self, function: Func, count: u8, caller: Caller) -> Ran {
        let (stack, entries) = (&self.stack, self.stack.entries.get());
        if entries >= MAX_ENTRIES || stack.is_poisoned.get() {
            return Err(self.refusal());
        }
        stack.entries.set(entries + 1);
        let result = self.poison_on_panic(entries, || {
            if entries == 0 {
                self.start_entry(function);
            }
            self.dispatch(function, count, caller)
        });
        stack.entries.set(entries);
        result.inspect_err(|_| self.resume_panic())
    }

    /// Gives a call from the host a whole budget. It also takes one unit of the current slice, so
    /// that functions which only the host calls are sampled too.
    #[inline]
    fn start_entry(&self, function: Func) {
        let has_fuel = self.budget.burn();
        self.fill_budget();
        if !has_fuel {
            self.budget.start_slice(self.engine.end_slice(self, Some(function)));
        }
    }

    #[cold]
    fn refusal(&self) -> Fault {
        match self.stack.is_poisoned.get() {
            true => Fault::host("the machine cannot be used after a panic outside a builtin"),
            false => Cause::StackOverflow.into(),
        }
    }

    #[inline(always)]
    fn poison_on_panic<T>(&self, entries: u32, task: impl FnOnce() -> T) -> T {
        let poison = Poison { machine: self, depth: self.stack.depth.get(), entries };
        let result = task();
        std::mem::forget(poison);
        result
    }

    /// Runs the machine's own code for a caller that cannot be unwound.
    #[inline(always)]
    pub fn without_unwinding<T>(
        &self,
        task: impl FnOnce() -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        self.carry_panic(|| self.poison_on_panic(self.stack.entries.get(), task))
    }

    #[inline(always)]
    fn carry_panic<T>(&self, task: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
        panic::catch_unwind(AssertUnwindSafe(task)).unwrap_or_else(|payload| {
            self.panic.replace(Some(payload));
            Err(Fault::host("the host has panicked"))
        })
    }

    pub(super) fn is_carrying_panic(&self) -> bool {
        self.panic.borrow().is_some()
    }

    #[cold]
    fn resume_panic(&self) {
        if let Some(payload) = self.panic.take() {
            panic::resume_unwind(payload);
        }
    }
}
