//! Stands around a call into an addon, so that the call can be finished without it; and around a
//! hook on a builtin, so that the builtin gets the arguments that the hook does not know about.

use multiprogs_dat::{RETURN, parameter};

use super::dispatch::{Caller, Routine};
use crate::link::StateSlots;
use crate::{Fault, Func, ProgsId, Vm};

/// What a guard saves. In place of the old result it keeps that of the wrapped function.
const SAVED: std::ops::Range<u32> = RETURN..StateSlots::OTHER + 1;

pub(super) struct Guard {
    hook: Func,
    progs: ProgsId,
    /// What the hook wrapped when it was entered.
    wraps: Func,
    /// Where [`SAVED`] starts among the saved words.
    saved: usize,
    /// The arguments of the call.
    count: u8,
    /// For a hook on a builtin, the parameters it declares.
    declared: Option<u8>,
    entered_wrapped: bool,
    /// Its addon has had a fault further in. What is left of the hook no longer counts.
    has_failed: bool,
}

impl Vm {
    #[inline]
    pub(super) fn needs_guard(&self, callee: ProgsId, wraps: Func, caller: Caller) -> bool {
        let crosses = caller != Caller::Code(callee) || !wraps.is_null();
        self.config.isolate && callee != ProgsId::MAIN && crosses || self.wraps_builtin(wraps)
    }

    /// Whether `func` is, or is a hook above, a builtin that was hooked by number.
    #[inline]
    fn wraps_builtin(&self, func: Func) -> bool {
        let table = self.linker.functions.table.borrow();
        table.get(func.0 as usize).is_some_and(|entry| entry.in_builtin_chain)
    }

    /// Calls the top of the chain of hooks on a builtin.
    pub(super) fn enter_builtin_hook(&self, top: u32, count: u8) -> Result<(), Fault> {
        self.forward(Func(self.memory.word(top)), count, Caller::Host)
    }

    /// The arguments that the running hook on a builtin was called with.
    pub(crate) fn hooked_argument_count(&self) -> u8 {
        self.running.guards.borrow().last().map_or(0, |guard| guard.count)
    }

    pub(super) fn run_guarded(
        &self,
        routine: &Routine,
        wraps: Func,
        count: u8,
        caller: Caller,
    ) -> Result<(), Fault> {
        let running = &self.running;
        let saved = running.save(&self.memory.words[SAVED.start as usize..SAVED.end as usize]);
        running.saved.borrow_mut()[saved..saved + 3].fill(0);
        let declared =
            self.wraps_builtin(wraps).then(|| routine.function().parameters().len() as u8);
        let progs = routine.progs.id;
        running.guards.borrow_mut().push(Guard {
            hook: routine.func,
            progs,
            wraps,
            saved,
            count,
            declared,
            entered_wrapped: false,
            has_failed: false,
        });

        let result = self.run(routine);
        let guard = running.guards.borrow_mut().pop().expect("pushed above");
        // A call that the addon made of itself is not worth finishing: its caller goes too.
        let isolates =
            self.config.isolate && progs != ProgsId::MAIN && caller != Caller::Code(progs);
        let result = match result {
            Err(fault) if isolates => {
                self.blame(&routine.progs, fault);
                self.finish_without(&guard, caller)
            }
            Ok(()) if guard.has_failed => self.finish_without(&guard, caller),
            result => result,
        };
        running.saved.borrow_mut().truncate(saved);
        result
    }

    /// Tells the guards around an addon's active calls that it has failed.
    pub(crate) fn fail_guards(&self, progs: ProgsId) {
        for guard in self.running.guards.borrow_mut().iter_mut() {
            guard.has_failed |= guard.progs == progs;
        }
    }

    /// Ends a call whose addon has failed as if the addon had never been there.
    fn finish_without(&self, guard: &Guard, caller: Caller) -> Result<(), Fault> {
        self.fill_budget();
        self.restore(guard, SAVED);
        // The chain may have changed under the hook while it ran.
        let wraps = self.linker.functions.entry(guard.hook).wraps;
        if guard.entered_wrapped || wraps.is_null() {
            return Ok(());
        }
        self.forward(wraps, guard.count, caller)
    }

    fn restore(&self, guard: &Guard, addresses: std::ops::Range<u32>) {
        let saved = self.running.saved.borrow();
        for address in addresses {
            self.memory.set_word(address, saved[guard.saved + (address - SAVED.start) as usize]);
        }
    }

    /// Runs `enter` for a function that some hook wraps, and tells that hook's guard.
    pub(super) fn enter_wrapped(
        &self,
        func: Func,
        mut count: u8,
        caller: Caller,
        enter: impl FnOnce(u8) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let mut guards = self.running.guards.borrow_mut();
        let wraps_now =
            |guard: &Guard| self.linker.functions.table.borrow()[guard.hook.0 as usize].wraps;
        let nearest = guards.iter_mut().rfind(|it| it.wraps == func || wraps_now(it) == func);
        let guard = match nearest {
            Some(guard) if !guard.has_failed => guard,
            // This unwinds to the guard, which knows whether the call is still to be made.
            Some(guard) if caller == Caller::Code(guard.progs) => {
                return Err(Fault::host("the addon has been switched off"));
            }
            _ => {
                drop(guards);
                return enter(count);
            }
        };
        guard.entered_wrapped = true;
        // A hook that passes on just what it declares passes on the rest of the call too.
        if guard.declared == Some(count) {
            self.restore(guard, parameter(count.into())..parameter(guard.count.max(count).into()));
            count = guard.count;
        }
        let result = guard.saved;
        drop(guards);
        enter(count)?;
        self.running.saved.borrow_mut()[result..result + 3].copy_from_slice(&self.returned());
        Ok(())
    }
}
