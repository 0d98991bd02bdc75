//! What calling a function value does, for every engine. Optimised code may skip this only for a
//! callee that [`Image::direct`](crate::Image::direct) gives it.

use multiprogs_dat::{Body, RETURN, parameter};

use super::{HostFunction, Machine, Ran};
use crate::image::{Builtin, Callee, Caller, HookRole, Routine};
use crate::{Cause, Func, MAX_DEPTH};

impl Machine {
    /// Calls `func` with the `count` arguments that are in the parameter globals.
    #[inline]
    pub fn dispatch(&self, func: Func, count: u8, caller: Caller) -> Ran {
        let compiled = self.engine.call(self, func, count, caller);
        compiled.unwrap_or_else(|| self.dispatch_uncompiled(func, count, caller))
    }

    /// The same, for a function that is known to have no optimised code.
    pub fn dispatch_uncompiled(&self, func: Func, count: u8, caller: Caller) -> Ran {
        let is_wrapped = self.functions.chain(func).is_wrapped;
        self.below_hook(func, is_wrapped, count, caller, |count| self.call(func, count, caller))
    }

    /// The same, for an engine that has at hand a routine, its role, and a way to `run` it.
    #[inline(always)]
    pub fn dispatch_with(
        &self,
        routine: &Routine,
        role: HookRole,
        count: u8,
        caller: Caller,
        run: impl FnOnce() -> Ran,
    ) -> Ran {
        let enter = |count| self.guarded(routine, role, count, caller, run);
        self.below_hook(role.func, role.is_wrapped, count, caller, enter)
    }

    /// Gives `enter` the count of the arguments, and tells the guard of a hook that wraps `func`.
    #[inline(always)]
    fn below_hook(
        &self,
        func: Func,
        is_wrapped: bool,
        mut count: u8,
        caller: Caller,
        enter: impl FnOnce(u8) -> Ran,
    ) -> Ran {
        let above = if is_wrapped { self.enter_wrapped(func, &mut count, caller)? } else { None };
        enter(count)?;
        above.inspect(|&(guard, is_first)| self.leave_wrapped(guard, is_first));
        Ok(())
    }

    fn call(&self, func: Func, count: u8, caller: Caller) -> Ran {
        let entry = self.functions.entry(func);
        match entry.callee {
            Callee::Declared(progs, index) => {
                let routine = Routine { func, progs, index };
                match routine.function().body() {
                    Body::Code(_) => {
                        let role = self.hook_role(&routine);
                        self.guarded(&routine, role, count, caller, || self.run(&routine))
                    }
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
            Callee::Host(builtin) => self.run_builtin(func, &builtin, count),
            Callee::Departed => match self.beneath(func) {
                Func::NULL => {
                    self.memory.write(RETURN, 3, [0; 3]);
                    Ok(())
                }
                replaced => self.forward(replaced, count, caller),
            },
            Callee::Invalid => self.call_no_function(func, count, caller),
        }
    }

    /// Passes a call on. Function values can be made to form a loop, so this counts as nesting.
    pub(super) fn forward(&self, func: Func, count: u8, caller: Caller) -> Ran {
        let forwards = &self.stack.forwards;
        if forwards.get() as usize >= MAX_DEPTH {
            return Err(Cause::StackOverflow.into());
        }
        forwards.set(forwards.get() + 1);
        let result = self.dispatch(func, count, caller);
        forwards.set(forwards.get() - 1);
        result
    }

    /// Has `run` run the routine, within a guard if it needs one.
    #[inline(always)]
    fn guarded(
        &self,
        routine: &Routine,
        role: HookRole,
        count: u8,
        caller: Caller,
        run: impl FnOnce() -> Ran,
    ) -> Ran {
        if caller == Caller::Host {
            for missing in usize::from(count)..routine.function().parameters().len() {
                self.memory.write(parameter(missing), 3, [0; 3]);
            }
        }
        let is_guarded = role.needs_guard(caller);
        let guard = if is_guarded { Some(self.raise_guard(role, count)?) } else { None };
        let result = run();
        match guard {
            Some(guard) => self.lower_guard(guard, routine, caller, result),
            None => result,
        }
    }

    /// Runs a function's own code, on whichever engine can.
    #[inline]
    fn run(&self, routine: &Routine) -> Ran {
        let compiled = self.engine.run(self, routine);
        compiled.unwrap_or_else(|| self.announce_call(routine.func, || self.interpret(routine)))
    }

    fn run_builtin(&self, func: Func, builtin: &Builtin, count: u8) -> Ran {
        self.announce_call(func, || HostFunction::of(builtin).call(self, count))
    }
}
