//! Whose fault a fault is, and whose work the work.
//!
//! The addon that is innermost on the stack is often only passing a call on. So each [`Guard`] knows
//! whether its addon is acting for itself, and how much of the budget it has spent in doing so. A fault
//! unwinds until it reaches a guard that [is to blame](Machine::is_to_blame), or else the host.

use std::cell::Cell;

use multiprogs_dat::RETURN;

use super::guard::Guard;
use super::stack::{Source, callee_source};
use super::{Machine, Ran};
use crate::image::{Caller, Loaded, StateSlots};
use crate::memory::SYSTEM_WORDS;
use crate::{Cause, Fault, Func, MAX_PROGS, NoticeKind, ProgsId};

/// A call into an addon that spends less than this is charged to the addon that made it, if one did.
/// So a loop around a cheap hook is the loop's doing, and a slow hook is its own.
const HEAVY_CALL: u64 = 100_000;
/// A stack that overflows at a lesser depth has not done so by recursion.
const DEEP: usize = 16;

/// What an addon is doing within one call into it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Conduct {
    /// Running its own code, or calling whatever it chooses.
    #[default]
    Acting,
    /// Waiting for the function that it replaced, to which it has passed the call as it came.
    PassingOn,
    /// The same, with other arguments or another `self`.
    PassingOnChanged,
}

/// The addon at whose wish the running code runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Actor {
    /// The innermost addon on the stack that is not just passing a call on.
    pub addon: ProgsId,
    /// Whether the code is an addon's too, and not a function of the mod that the addon has called.
    pub is_direct: bool,
}

/// The work that each addon has done beyond its share of each frame.
pub(super) struct Debts {
    by_progs: [Cell<u64>; MAX_PROGS],
    share: Cell<u64>,
    limit: Cell<u64>,
}

impl Default for Debts {
    fn default() -> Self {
        let by_progs = std::array::from_fn(|_| Cell::new(0));
        Debts { by_progs, share: Cell::new(u64::MAX), limit: Cell::new(u64::MAX) }
    }
}

impl Debts {
    #[inline]
    fn of(&self, progs: ProgsId) -> &Cell<u64> {
        &self.by_progs[usize::from(progs.0) % MAX_PROGS]
    }
}

impl Machine {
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

    /// Whether a fault that has unwound to this guard, which has just been lowered, is its addon's.
    pub(super) fn is_to_blame(&self, guard: &Guard, fault: &Fault) -> bool {
        let (conduct, outer) = (guard.conduct.get(), self.guards.active());
        let is_acting = conduct == Conduct::Acting;
        let depth = fault.stack().len().max(self.stack.depth.get() as usize);
        match fault.cause() {
            _ if is_acting && guard.has_failed.get() => true,
            &Cause::BudgetSpent(budget) => {
                let (work, debt) = (guard.work(self), self.debts.of(guard.progs.get()).get());
                work >= HEAVY_CALL.min(budget / 4) && work + debt >= budget / 2
            }
            // The recursion must have begun within this call, and this must be its first round.
            Cause::StackOverflow if depth >= DEEP => {
                let is_earlier_round = |it: &Guard| {
                    it.hook.get() == guard.hook.get() && it.conduct.get() == Conduct::Acting
                };
                is_acting
                    && guard.depth.get() as usize <= depth / 2
                    && !outer.iter().any(is_earlier_round)
            }
            _ if conduct == Conduct::PassingOnChanged => {
                !outer.iter().any(|it| it.has_failed.get())
            }
            _ => is_acting,
        }
    }

    /// See [`Vm::actor`](crate::Vm::actor).
    #[inline]
    pub fn actor(&self) -> Option<Actor> {
        if !self.config.isolate {
            let addon = self.caller().filter(|&id| id != ProgsId::MAIN)?;
            return Some(Actor { addon, is_direct: true });
        }
        let is_acting =
            |it: &&Guard| it.conduct.get() == Conduct::Acting && it.progs.get() != ProgsId::MAIN;
        let guard = self.guards.active().iter().rfind(is_acting)?;
        let mut inner =
            self.stack.sites().take((self.stack.depth.get() - guard.depth.get()) as usize);
        let is_direct =
            inner.all(|site| self.functions.owner(site.function) != Some(ProgsId::MAIN));
        Some(Actor { addon: guard.progs.get(), is_direct })
    }

    /// See [`Vm::share_work`](crate::Vm::share_work).
    pub fn share_work(&self, per_frame: u64) {
        self.debts.share.set(per_frame);
        self.debts.limit.set(per_frame.saturating_add(self.config.budget.saturating_mul(2)));
    }

    /// Gives each addon its share of one more frame.
    #[inline]
    pub fn forgive_work(&self) {
        if self.guards.were_ever_used() {
            let share = self.debts.share.get();
            self.debts.by_progs.iter().for_each(|debt| debt.update(|it| it.saturating_sub(share)));
        }
    }

    /// Lets an addon that is about to start begin with no debt.
    pub fn forget_work(&self, addon: ProgsId) {
        self.debts.of(addon).set(0);
    }

    /// Enters the work of a call that has ended, whose guard has just been lowered.
    #[inline(always)]
    pub(super) fn settle_work(&self, guard: &Guard) {
        let (work, spent) = (guard.work(self), guard.spent(self));
        let is_acting = |outer: &&Guard| outer.conduct.get() == Conduct::Acting;
        if let Some(outer) = self.guards.active().last().filter(is_acting) {
            let is_light = work < HEAVY_CALL;
            outer.excuse(if is_light { spent.wrapping_sub(work) } else { spent });
            if is_light {
                return;
            }
        }
        let debt = self.debts.of(guard.progs.get());
        debt.set(debt.get().saturating_add(work));
        if debt.get() > self.debts.limit.get() {
            self.blame_for_work(guard.progs.get());
        }
    }

    #[cold]
    fn blame_for_work(&self, addon: ProgsId) {
        if let Some(progs) =
            self.loaded(addon).filter(|_| self.config.isolate && addon != ProgsId::MAIN)
        {
            self.blame(&progs, Cause::WorkShareSpent(self.debts.share.get()).into());
        }
    }

    /// A call of a value that is no function. If an addon stored that value, the addon is switched
    /// off and the call goes to what it had replaced.
    #[cold]
    pub(super) fn call_no_function(&self, func: Func, count: u8, caller: Caller) -> Ran {
        let cause = if func.is_null() { Cause::NullCall(None) } else { Cause::BadFunction(func.0) };
        let mut suspects = self.standing_stores();
        suspects.retain(|(_, store)| store.new == func && self.config.isolate);
        if !suspects.is_empty() {
            let could_be = self.possible_sources(caller);
            suspects.retain(|&(address, _)| could_be(address));
        }
        let Some((store, progs)) =
            suspects.first().and_then(|&(_, it)| Some((it, self.loaded(it.owner)?)))
        else {
            return Err(cause.into());
        };
        let called = self.locate(cause.into(), self.stack.sites().next());
        let mut fault =
            Fault::host(format!("a value that it stored led to the {}", called.cause()));
        fault.parts().1.extend_from_slice(called.stack());
        self.blame(&progs, fault);
        // Where it is not clear which entity was meant, the function of another must not run.
        if !store.old.is_null() && suspects.iter().all(|(_, other)| other.old == store.old) {
            return self.forward(store.old, count, caller);
        }
        self.memory.write(RETURN, 3, [0; 3]);
        Ok(())
    }

    /// Tests whether the call being made could have fetched its function from an address.
    fn possible_sources(&self, caller: Caller) -> impl Fn(u32) -> bool {
        let site = self.stack.sites().next().filter(|_| caller != Caller::Host);
        let found = site.and_then(|site| {
            let (progs, _) = self.declaration(site.function)?;
            Some((callee_source(&progs, site.statement)?, progs))
        });
        let in_self = self.entity_words(self.memory.word(StateSlots::SELF));
        // Optimised code keeps its locals to itself, so only system globals such as `self` can be read.
        let (addresses, field) = match found {
            Some((Source::Field { entity, field }, progs)) => {
                let entity = Some(progs.address(entity)).filter(|&address| address < SYSTEM_WORDS);
                let words =
                    entity.map_or(0..u32::MAX, |it| self.entity_words(self.memory.word(it)));
                (words, (!progs.writes(&(field..field + 1))).then(|| progs.initial(field)))
            }
            Some((Source::Global(word), progs)) if !progs.is_local(word) => {
                (progs.address(word)..progs.address(word) + 1, None)
            }
            _ => (in_self, None),
        };
        move |address| {
            let own = self.memory.entities.split(address).map(|(_, own)| own);
            addresses.contains(&address) && field.is_none_or(|field| own == Some(field))
        }
    }
}
