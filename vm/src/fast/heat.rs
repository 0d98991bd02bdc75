//! Finds the functions that are called often, and translates them again with more inlined.
//!
//! Counting calls would slow them down, but fuel is counted anyway. So fuel is handed out in slices,
//! and the call at which a slice ends is a sample of where the time goes.

use std::rc::Rc;

use super::{Code, Gate};
use crate::optimise::Effort;
use crate::{Func, Vm};

/// The fuel between samples. It is prime, so as not to fall into step with a loop.
pub(crate) const SLICE: u64 = 1021;
/// By this many samples, a function's calls have cost more than translating it again will.
const HOT: u8 = 8;

impl Gate {
    pub(super) fn effort(&self) -> Effort {
        if self.samples.get() >= HOT { Effort::Hot } else { Effort::Usual }
    }
}

impl Vm {
    /// Counts a call from the host, which costs no fuel, as if it did.
    #[inline]
    pub(crate) fn count_entry(&self, func: Func) {
        if !self.running.burn() {
            self.sample_call(func);
            self.running.fuel.set(self.running.slice.get());
            self.fast.pace.count_slice();
        }
    }

    /// A slice has ended at a call of `func`.
    #[cold]
    pub(crate) fn sample_call(&self, func: Func) {
        if let Some(gate) = self.fast.gates.get(func.0 as usize) {
            let is_due = gate.samples.get() == HOT - 1;
            match gate.code().filter(|code| is_due && code.would_inline_more) {
                Some(code) => _ = self.reoptimise(code),
                None => gate.samples.update(|samples| samples.saturating_add(1)),
            }
        }
        #[cfg(feature = "jit")]
        self.sample_for_jit(func);
    }

    /// Takes a function for hot from now on, and replaces its current code unless that must wait.
    pub(crate) fn reoptimise(&self, old: &Code) -> Option<Rc<Code>> {
        let gate =
            self.fast.gates.get(old.routine.func.0 as usize).filter(|_| self.may_translate())?;
        gate.samples.set(HOT);
        self.outdate(|code| std::ptr::eq(code, old));
        self.open_gate(gate, &old.routine)
    }
}
