//! Isolation. A *guard* saves the arguments of a call into an addon, so that the call can be finished
//! without the addon if that fails. A hook on a builtin has one too, so that the builtin gets the
//! arguments that the hook does not know about.

use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Range;

use multiprogs_dat::{MAX_PARAMETERS, RETURN, Words, parameter};

use super::{Machine, Ran};
use crate::image::{Caller, HookRole, Loaded, Routine, StateSlots};
use crate::{Cause, Fault, Func, MAX_DEPTH, NoticeKind, ProgsId};

/// What a guard saves: the arguments, `self` and `other`.
const SAVED: Range<u32> = RETURN + 3..StateSlots::OTHER + 1;
const SAVED_WORDS: usize = (SAVED.end - SAVED.start) as usize;

#[derive(Default)]
pub(super) struct Guard {
    hook: Cell<Func>,
    progs: Cell<ProgsId>,
    /// What the hook wrapped when it was entered.
    wraps: Cell<Func>,
    saved: Cell<[u32; SAVED_WORDS]>,
    /// The arguments after the eighth. Only a call that has eight sets them.
    later: RefCell<Vec<u32>>,
    /// What the wrapped function returned.
    result: Cell<Words>,
    /// The arguments of the call.
    count: Cell<u8>,
    /// For a hook on a builtin, the parameters it declares.
    declared: Cell<Option<u8>>,
    entered_wrapped: Cell<bool>,
    /// Its addon has had a fault further in. What is left of the hook no longer counts.
    has_failed: Cell<bool>,
}

/// A stack that never moves, so that a call can hold on to its guard.
#[derive(Default)]
pub(crate) struct Guards {
    /// Made for the first guard, as a mod without addons needs none.
    all: OnceCell<Box<[Guard]>>,
    active: Cell<usize>,
}

impl Guards {
    /// There is one more than the deepest call needs, for the call that overflows the stack.
    #[inline(always)]
    fn all(&self) -> &[Guard] {
        self.all.get_or_init(|| (0..=MAX_DEPTH).map(|_| Guard::default()).collect())
    }

    #[inline]
    fn active(&self) -> &[Guard] {
        self.all.get().map_or(&[], |all| &all[..self.active.get()])
    }

    /// They may hold strings.
    pub fn saved_words(&self) -> impl Iterator<Item = u32> {
        let words = |it: &Guard| {
            it.saved.get().into_iter().chain(it.result.get()).chain(it.later.borrow().clone())
        };
        self.active().iter().flat_map(words)
    }
}

impl Machine {
    /// Calls the top of the chain of hooks on a builtin.
    pub(super) fn enter_builtin_hook(&self, top: u32, count: u8) -> Ran {
        self.forward(Func(self.memory.word(top)), count, Caller::Host)
    }

    /// The arguments that the running hook on a builtin was called with.
    pub(crate) fn hooked_argument_count(&self) -> u8 {
        self.guards.active().last().map_or(0, |guard| guard.count.get())
    }

    #[inline(always)]
    pub(super) fn raise_guard(&self, role: HookRole, count: u8) -> Result<&Guard, Fault> {
        let guards = &self.guards;
        let guard = guards.all().get(guards.active.get()).ok_or(Cause::StackOverflow)?;
        guards.active.update(|active| active + 1);
        let words = &self.memory.words[SAVED.start as usize..SAVED.end as usize];
        guard.saved.set(std::array::from_fn(|index| words[index].get()));
        guard.result.set([0; 3]);
        guard.hook.set(role.func);
        guard.progs.set(role.progs);
        guard.wraps.set(role.wraps);
        guard.count.set(count);
        guard.declared.set(role.declared);
        guard.entered_wrapped.set(false);
        guard.has_failed.set(false);
        if usize::from(count) == MAX_PARAMETERS {
            self.save_later_arguments(guard);
        }
        Ok(guard)
    }

    #[cold]
    fn save_later_arguments(&self, guard: &Guard) {
        guard.later.replace(self.later_arguments().map(|at| self.memory.word(at)).collect());
    }

    /// Takes what the guarded routine gave, and gives what its caller gets.
    #[inline(always)]
    pub(super) fn lower_guard(
        &self,
        guard: &Guard,
        routine: &Routine,
        caller: Caller,
        result: Ran,
    ) -> Ran {
        self.guards.active.update(|active| active - 1);
        if result.is_ok() && !guard.has_failed.get() {
            return Ok(());
        }
        self.finish_without(guard, routine, caller, result.err())
    }

    /// Switches an addon off because of a fault, and tells the host and the guards of its calls.
    pub fn blame(&self, progs: &Loaded, fault: Fault) {
        if progs.is_switched_off() {
            return;
        }
        self.edit(|edit| edit.switch_off(progs));
        let own = self.guards.active().iter().filter(|guard| guard.progs.get() == progs.id);
        own.for_each(|guard| guard.has_failed.set(true));
        let message = format!("switched off: {fault}");
        self.notify(NoticeKind::SwitchedOff(progs.id, fault), &progs.name, message);
    }

    /// Ends a call whose addon has failed as if the addon had never been there.
    /// The guard has been lowered, so it is good only until QuakeC runs again.
    #[cold]
    #[inline(never)]
    fn finish_without(
        &self,
        guard: &Guard,
        routine: &Routine,
        caller: Caller,
        fault: Option<Fault>,
    ) -> Ran {
        if let Some(fault) = fault {
            let progs = routine.progs.id;
            // A call that the addon made of itself is not worth finishing: its caller goes too.
            let is_isolated = self.config.isolate && progs != ProgsId::MAIN;
            if !is_isolated || caller == Caller::Code(progs) || self.is_carrying_panic() {
                return Err(fault);
            }
            self.blame(&routine.progs, fault);
        }
        self.fill_budget();
        self.restore(guard, SAVED);
        self.memory.write(RETURN, 3, guard.result.get());
        // The chain may have changed under the hook while it ran.
        let wraps = self.functions.chain(routine.func).wraps;
        if guard.entered_wrapped.get() || wraps.is_null() {
            return Ok(());
        }
        if usize::from(guard.count.get()) == MAX_PARAMETERS {
            let later = self.later_arguments().zip(guard.later.take());
            later.for_each(|(address, word)| self.memory.set_word(address, word));
        }
        self.forward(wraps, guard.count.get(), caller)
    }

    #[inline(never)]
    fn restore(&self, guard: &Guard, addresses: Range<u32>) {
        let saved = guard.saved.get();
        for address in addresses {
            self.memory.set_word(address, saved[(address - SAVED.start) as usize]);
        }
    }

    /// Tells the guard of the hook that wraps `func`, if that is running, that it is being entered.
    /// Pass that guard to [`Machine::leave_wrapped`] when the function has returned.
    #[inline(always)]
    pub(super) fn enter_wrapped(
        &self,
        func: Func,
        count: &mut u8,
        caller: Caller,
    ) -> Result<Option<&Guard>, Fault> {
        let innermost = self.guards.active().last().filter(|it| it.wraps.get() == func);
        let guard = match innermost.or_else(|| self.guard_above(func)) {
            Some(guard) if !guard.has_failed.get() => guard,
            // This unwinds to the guard, which knows whether the call is still to be made.
            Some(guard) if caller == Caller::Code(guard.progs.get()) => return Err(switched_off()),
            _ => return Ok(None),
        };
        guard.entered_wrapped.set(true);
        // A hook that passes on just what it declares passes on the rest of the call too.
        if guard.declared.get() == Some(*count) {
            let declared = std::mem::replace(count, guard.count.get());
            self.restore(guard, parameter(declared.into())..parameter(declared.max(*count).into()));
        }
        Ok(Some(guard))
    }

    #[inline(never)]
    fn guard_above(&self, func: Func) -> Option<&Guard> {
        let wraps_now = |guard: &Guard| self.functions.chain(guard.hook.get()).wraps;
        let mut guards = self.guards.active().iter();
        guards.rfind(|guard| guard.wraps.get() == func || wraps_now(guard) == func)
    }

    #[inline(always)]
    pub(super) fn leave_wrapped(&self, guard: &Guard) {
        guard.result.set(self.memory.read(RETURN, 3));
    }
}

#[cold]
fn switched_off() -> Fault {
    Fault::host("the addon has been switched off")
}
