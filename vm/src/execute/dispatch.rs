//! What calling a function value does, for every engine. An engine may skip this only for a callee
//! that [`Vm::direct`] gives it.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

use multiprogs_dat::{Body, RETURN, parameter};

use crate::builtin::Builtin;
use crate::link::{Callee, Chain};
use crate::{Cause, Fault, Func, Loaded, ProgsId, Vm};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Caller {
    Host,
    Code(ProgsId),
}

/// A function that has code.
#[derive(Clone)]
pub(crate) struct Routine {
    pub func: Func,
    pub progs: Rc<Loaded>,
    pub index: u32,
}

impl Routine {
    /// The globals that a call saves and restores. Locals are never shared, so they lie in a row.
    pub fn local_addresses(&self) -> Range<u32> {
        let locals = self.function().locals();
        let first = if locals.is_empty() { 0 } else { self.progs.block.start + locals.start };
        first..first + locals.len() as u32
    }

    #[inline]
    pub fn function(&self) -> &multiprogs_dat::Function {
        &self.progs.dat.functions[self.index as usize]
    }
}

/// Where a routine stands among the hooks: all that a call of it must know of them.
#[derive(Clone, Copy)]
pub(crate) struct Standing {
    pub func: Func,
    pub progs: ProgsId,
    /// For a hook, what it replaced.
    pub wraps: Func,
    is_wrapped: bool,
    /// Whether a call needs a guard: one from its own progs, and one from anywhere else.
    is_guarded_within: bool,
    is_guarded: bool,
    /// For a hook on a builtin, the parameters it declares.
    pub declared: Option<u8>,
}

impl Standing {
    #[inline]
    fn needs_guard(&self, caller: Caller) -> bool {
        if caller == Caller::Code(self.progs) { self.is_guarded_within } else { self.is_guarded }
    }
}

/// A callee that needs nothing but to be run.
pub(crate) enum Direct {
    Code(Routine),
    Builtin(Func, Rc<Builtin>),
}

impl Vm {
    /// What `func` is, if code of `caller` may run it without [`Vm::dispatch`]. Whatever changes the
    /// answer discards all optimised code.
    pub(crate) fn direct(&self, func: Func, caller: ProgsId) -> Option<Direct> {
        let entry = Some(self.linker.functions.entry(func)).filter(|it| !it.chain.is_wrapped)?;
        let routine = match entry.callee {
            Callee::Declared(progs, index) => Routine { func, progs, index },
            Callee::Native(builtin) => return Some(Direct::Builtin(func, builtin)),
            Callee::Departed | Callee::Invalid => return None,
        };
        let Body::Builtin(number) = routine.function().body() else {
            let is_guarded = self.standing(&routine).needs_guard(Caller::Code(caller));
            return (!is_guarded).then_some(Direct::Code(routine));
        };
        let builtin = entry.builtin.or_else(|| self.find_builtin(&routine, number).ok())?;
        builtin.hook_global.get().is_none().then_some(Direct::Builtin(func, builtin))
    }

    /// Whether that is so for every caller.
    pub(crate) fn is_plain(&self, routine: &Routine) -> bool {
        let standing = self.standing(routine);
        !standing.is_wrapped && !standing.is_guarded
    }

    /// Whatever changes the answer calls [`Vm::review_standings`].
    pub(crate) fn standing(&self, routine: &Routine) -> Standing {
        let (functions, func, progs) = (&self.linker.functions, routine.func, routine.progs.id);
        let Chain { wraps, is_wrapped, .. } = functions.chain(func);
        let wraps_builtin = functions.chain(wraps).in_builtin_chain;
        let is_isolated = self.config.isolate && progs != ProgsId::MAIN;
        Standing {
            func,
            progs,
            wraps,
            is_wrapped,
            is_guarded_within: wraps_builtin || is_isolated && !wraps.is_null(),
            is_guarded: wraps_builtin || is_isolated,
            declared: wraps_builtin.then(|| routine.function().parameters().len() as u8),
        }
    }

    /// Calls `func` with the `count` arguments that are in the parameter globals.
    pub(crate) fn dispatch(&self, func: Func, count: u8, caller: Caller) -> Result<(), Fault> {
        let is_wrapped = self.linker.functions.chain(func).is_wrapped;
        self.below_hook(func, is_wrapped, count, caller, |count| match self.translated(func) {
            Some(routine) => self.enter_code(routine, count, caller),
            None => self.enter(func, count, caller),
        })
    }

    /// [`Vm::dispatch`] for an engine that has at hand a routine's standing, and a way to `run` it.
    #[inline(always)]
    pub(crate) fn dispatch_with(
        &self,
        routine: &Routine,
        standing: &Cell<Standing>,
        count: u8,
        caller: ProgsId,
        run: impl FnOnce() -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let (caller, Standing { func, is_wrapped, .. }) = (Caller::Code(caller), standing.get());
        let enter = |count| self.guarded(routine, standing.get(), count, caller, run);
        self.below_hook(func, is_wrapped, count, caller, enter)
    }

    /// Gives `enter` the count of the arguments, and tells the guard of a hook that wraps `func`.
    #[inline(always)]
    fn below_hook(
        &self,
        func: Func,
        is_wrapped: bool,
        mut count: u8,
        caller: Caller,
        enter: impl FnOnce(u8) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let above = if is_wrapped { self.enter_wrapped(func, &mut count, caller)? } else { None };
        enter(count)?;
        above.inspect(|guard| self.leave_wrapped(guard));
        Ok(())
    }

    fn enter(&self, func: Func, count: u8, caller: Caller) -> Result<(), Fault> {
        let entry = self.linker.functions.entry(func);
        let wraps = entry.chain.wraps;
        match entry.callee {
            Callee::Declared(progs, index) => {
                let routine = Routine { func, progs, index };
                match routine.function().body() {
                    Body::Code(_) => self.enter_code(&routine, count, caller),
                    Body::Builtin(number) => {
                        let builtin = entry
                            .builtin
                            .map_or_else(|| self.find_builtin(&routine, number), Ok)?;
                        match builtin.hook_global.get() {
                            Some(top) => self.enter_builtin_hook(top, count),
                            None => self.run_builtin(func, &builtin, count),
                        }
                    }
                }
            }
            Callee::Native(builtin) => self.run_builtin(func, &builtin, count),
            Callee::Departed if wraps.is_null() => {
                self.memory.write(RETURN, 3, [0; 3]);
                Ok(())
            }
            Callee::Departed => self.forward(wraps, count, caller),
            Callee::Invalid if func.is_null() => Err(Cause::NullCall(None).into()),
            Callee::Invalid => Err(Cause::BadFunction(func.0).into()),
        }
    }

    /// Passes a call on. Function values can be made to form a loop, so this counts as nesting.
    pub(super) fn forward(&self, func: Func, count: u8, caller: Caller) -> Result<(), Fault> {
        let forwards = &self.running.forwards;
        if forwards.get() as usize >= super::MAX_DEPTH {
            return Err(Cause::StackOverflow.into());
        }
        forwards.set(forwards.get() + 1);
        let result = self.dispatch(func, count, caller);
        forwards.set(forwards.get() - 1);
        result
    }

    #[inline]
    fn enter_code(&self, routine: &Routine, count: u8, caller: Caller) -> Result<(), Fault> {
        if caller == Caller::Host {
            for missing in usize::from(count)..routine.function().parameters().len() {
                self.memory.write(parameter(missing), 3, [0; 3]);
            }
        }
        self.guarded(routine, self.standing(routine), count, caller, || self.run(routine))
    }

    /// Has `run` run the routine, within a guard if it needs one.
    #[inline(always)]
    fn guarded(
        &self,
        routine: &Routine,
        standing: Standing,
        count: u8,
        caller: Caller,
        run: impl FnOnce() -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let is_guarded = standing.needs_guard(caller);
        let guard = if is_guarded { Some(self.raise_guard(standing, count)?) } else { None };
        let result = run();
        match guard {
            Some(guard) => self.lower_guard(guard, routine, caller, result),
            None => result,
        }
    }

    /// Runs a function's own code, on whichever engine can.
    #[inline]
    fn run(&self, routine: &Routine) -> Result<(), Fault> {
        self.run_fast(routine)
            .unwrap_or_else(|| self.observed(routine.func, || self.interpret(routine)))
    }

    fn run_builtin(&self, func: Func, builtin: &Builtin, count: u8) -> Result<(), Fault> {
        self.observed(func, || (builtin.run)(self, count))
    }

    #[inline]
    fn observed(&self, func: Func, run: impl FnOnce() -> Result<(), Fault>) -> Result<(), Fault> {
        let Some(observer) = self.observer() else { return run() };
        observer.enter(self, func);
        let result = run();
        observer.leave(self, func);
        result
    }

    /// Finds the builtin that a declaration names, and remembers it.
    fn find_builtin(&self, declared: &Routine, number: u32) -> Result<Rc<Builtin>, Fault> {
        let name = declared.progs.dat.string(declared.function().name);
        let missing = || Cause::MissingBuiltin { number, name: name.to_string() };
        let builtin = self.builtins.find(number, name).ok_or_else(missing)?;
        self.linker.functions.update(declared.func, |entry| entry.builtin = Some(builtin.clone()));
        Ok(builtin)
    }
}
