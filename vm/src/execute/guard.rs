//! Isolation. A *guard* saves the arguments of a call into an addon, so that the call can be finished
//! without the addon if that fails. A hook on a builtin has one too, as does a hook with too few
//! parameters, so that what it wraps gets the arguments that the hook does not know about.

use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Range;

use multiprogs_dat::{MAX_PARAMETERS, RETURN, Words, parameter};

use super::blame::Conduct;
use super::{Machine, Ran};
use crate::image::{Caller, HookRole, Routine, StateSlots};
use crate::{Cause, Fault, Func, MAX_DEPTH, ProgsId};

/// What a guard saves: the arguments, `self` and `other`.
const SAVED: Range<u32> = RETURN + 3..StateSlots::OTHER + 1;
const SAVED_WORDS: usize = (SAVED.end - SAVED.start) as usize;

#[derive(Default)]
pub(super) struct Guard {
    pub hook: Cell<Func>,
    pub progs: Cell<ProgsId>,
    /// What the hook wrapped when it was entered.
    wraps: Cell<Func>,
    saved: Cell<[u32; SAVED_WORDS]>,
    /// The arguments after the eighth. Only a call that has eight sets them.
    later: RefCell<Vec<u32>>,
    /// What the wrapped function returned.
    result: Cell<Words>,
    /// The arguments of the call.
    count: Cell<u8>,
    /// See [`HookRole::declared`].
    declared: Cell<Option<u8>>,
    entered_wrapped: Cell<bool>,
    /// Its addon has had a fault further in. What is left of the hook no longer counts.
    pub has_failed: Cell<bool>,
    /// How many functions were active before the call.
    pub depth: Cell<u32>,
    pub conduct: Cell<Conduct>,
    /// What was left of the budget when the call began, and when it was passed on.
    budget_at_start: Cell<u64>,
    budget_at_passing: Cell<u64>,
    /// How much of what the call has spent was not its addon's doing.
    excused: Cell<u64>,
}

impl Guard {
    /// All that the call has taken from the budget.
    #[inline(always)]
    pub fn spent(&self, machine: &Machine) -> u64 {
        self.budget_at_start.get().wrapping_sub(machine.budget.remaining())
    }

    /// The part of that which counts against its addon.
    #[inline(always)]
    pub fn work(&self, machine: &Machine) -> u64 {
        let is_acting = self.conduct.get() == Conduct::Acting;
        let left =
            if is_acting { machine.budget.remaining() } else { self.budget_at_passing.get() };
        self.budget_at_start.get().wrapping_sub(left).saturating_sub(self.excused.get())
    }

    #[inline(always)]
    pub fn excuse(&self, spent: u64) {
        self.excused.update(|excused| excused.wrapping_add(spent));
    }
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
    pub fn were_ever_used(&self) -> bool {
        self.all.get().is_some()
    }

    #[inline]
    pub(super) fn active(&self) -> &[Guard] {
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
        guard.depth.set(self.stack.depth.get());
        guard.conduct.set(Conduct::Acting);
        guard.budget_at_start.set(self.budget.remaining());
        guard.excused.set(0);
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
            self.settle_work(guard);
            return Ok(());
        }
        self.finish_without(guard, routine, caller, result.err())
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
            let ends_here =
                is_isolated && caller != Caller::Code(progs) && !self.is_carrying_panic();
            if !ends_here || !self.is_to_blame(guard, &fault) {
                return Err(fault);
            }
            self.blame(&routine.progs, fault);
        }
        self.refill_after(guard);
        self.restore(guard, SAVED);
        self.memory.write(RETURN, 3, guard.result.get());
        // The chain may have changed under the hook while it ran.
        let wraps = self.beneath(routine.func);
        if guard.entered_wrapped.get() || wraps.is_null() {
            return Ok(());
        }
        self.restore_later_arguments(guard);
        self.forward(wraps, guard.count.get(), caller)
    }

    /// Gives the calls around a failed one a whole budget, and holds none of its work against them.
    fn refill_after(&self, failed: &Guard) {
        let (guards, before) = (self.guards.active(), self.budget.remaining());
        let outer = guards.last().filter(|outer| outer.conduct.get() == Conduct::Acting);
        outer.inspect(|outer| outer.excuse(failed.spent(self)));
        self.fill_budget();
        let added = self.budget.remaining().wrapping_sub(before);
        for mark in guards.iter().flat_map(|it| [&it.budget_at_start, &it.budget_at_passing]) {
            mark.update(|mark| mark.wrapping_add(added));
        }
    }

    fn restore_later_arguments(&self, guard: &Guard) {
        if usize::from(guard.count.get()) == MAX_PARAMETERS {
            let later = guard.later.borrow();
            self.later_arguments()
                .zip(&*later)
                .for_each(|(at, &word)| self.memory.set_word(at, word));
        }
    }

    #[inline(never)]
    fn restore(&self, guard: &Guard, addresses: Range<u32>) {
        let saved = guard.saved.get();
        for address in addresses {
            self.memory.set_word(address, saved[(address - SAVED.start) as usize]);
        }
    }

    /// Tells the guard of the hook that wraps `func`, if that is running, that it is being entered.
    /// Pass the result to [`Machine::leave_wrapped`] when the function has returned.
    #[inline(always)]
    pub(super) fn enter_wrapped(
        &self,
        func: Func,
        count: &mut u8,
        caller: Caller,
    ) -> Result<Option<(&Guard, bool)>, Fault> {
        let innermost = self.guards.active().last().filter(|it| it.wraps.get() == func);
        let guard = match innermost.or_else(|| self.guard_above(func)) {
            Some(guard) if !guard.has_failed.get() => guard,
            // This unwinds to the guard, which knows whether the call is still to be made.
            Some(guard) if caller == Caller::Code(guard.progs.get()) => return Err(switched_off()),
            _ => return Ok(None),
        };
        // A hook that calls what it wraps a second time is doing more than passing a call on.
        let is_first = !guard.entered_wrapped.replace(true);
        // A hook that passes on just what it declares passes on the rest of the call too.
        if guard.declared.get() == Some(*count) {
            let declared = std::mem::replace(count, guard.count.get());
            self.restore(guard, parameter(declared.into())..parameter(declared.max(*count).into()));
            self.restore_later_arguments(guard);
        }
        if is_first {
            let is_same = |address: u32| {
                guard.saved.as_array_of_cells()[(address - SAVED.start) as usize].get()
                    == self.memory.word(address)
            };
            // The other two words of a scalar may be anything, so only the first of each is compared.
            let is_faithful = is_same(StateSlots::SELF)
                && (0..usize::from(*count).min(MAX_PARAMETERS)).map(parameter).all(is_same);
            guard.conduct.set(if is_faithful {
                Conduct::PassingOn
            } else {
                Conduct::PassingOnChanged
            });
            guard.budget_at_passing.set(self.budget.remaining());
        }
        Ok(Some((guard, is_first)))
    }

    #[inline(never)]
    fn guard_above(&self, func: Func) -> Option<&Guard> {
        let wraps_now = |guard: &Guard| self.functions.chain(guard.hook.get()).wraps;
        let mut guards = self.guards.active().iter();
        let innermost = guards.clone().last().filter(|it| it.wraps.get().is_null());
        let stored_over_it = innermost.filter(|it| self.beneath(it.hook.get()) == func);
        stored_over_it
            .or_else(|| guards.rfind(|it| it.wraps.get() == func || wraps_now(it) == func))
    }

    #[inline(always)]
    pub(super) fn leave_wrapped(&self, guard: &Guard, is_first: bool) {
        if is_first {
            guard.conduct.set(Conduct::Acting);
            guard.excuse(guard.budget_at_passing.get().wrapping_sub(self.budget.remaining()));
        }
        guard.result.set(self.memory.read(RETURN, 3));
    }
}

#[cold]
fn switched_off() -> Fault {
    Fault::host("the addon has been switched off")
}
