//! Turns a function's statements into a [`Body`]: fewer, larger instructions with the same effect.
//!
//! [`survey`] sorts a file's globals into constants, temporaries and variables, and [`layout`]
//! decides which of them a function may keep in registers. [`lower`] makes the instructions,
//! binding and inlining calls, and the passes then rewrite them. Whatever cannot be proved safe is
//! left to the reference engine. Nothing here knows how a body will be run.
//!
//! A body may take globals for constants. When one is written, an engine must finish any call of
//! that body by [`Vm::resume`], which it can do because such a write only happens inside a call.

#![forbid(unsafe_code)]

mod fuse;
mod ir;
mod jumps;
mod layout;
mod listing;
mod liveness;
mod lower;
mod propagate;
mod survey;

use std::cell::Cell;

pub(crate) use ir::*;
pub(crate) use liveness::Liveness;
pub(crate) use lower::MAX_INLINE_DEPTH;
pub(crate) use survey::Survey;

use crate::execute::Routine;
use crate::{Fault, Func, Techniques, Vm};

/// How much a function is worth working on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effort {
    Usual,
    /// It is called often.
    Hot,
}

/// Whether anything can tell what an earlier call left in the parameter and return globals.
/// Each is a mask of those words.
#[derive(Default)]
pub(crate) struct Leftovers {
    /// Read without having been set for the purpose.
    read: Cell<u32>,
    /// Left unset by some call through a variable.
    unset: Cell<u32>,
    /// The parameters of functions that such a call may reach.
    reachable: Cell<u32>,
}

impl Leftovers {
    fn observable(&self) -> u32 {
        self.read.get() | self.unset.get() & self.reachable.get()
    }
}

impl Vm {
    /// The optimised form of a function, unless it must run on the reference engine. With `from`,
    /// it is the rest of a call that the reference engine has brought to that statement.
    pub(crate) fn optimise(
        &self,
        routine: &Routine,
        from: Option<u32>,
        effort: Effort,
    ) -> Option<Body> {
        for progs in self.linker.progs.borrow().iter().flatten() {
            progs.survey.get_or_init(|| self.survey(progs));
        }
        let techniques = self.config.techniques;
        let lower = || lower::lower(self, routine, from, effort);
        // A function that assigns a function variable may have taken that for a constant first.
        let holds = |body: &Body| body.assumptions.iter().all(|&address| self.may_assume(address));
        let mut body = Some(lower()?).filter(holds).or_else(lower)?;
        if techniques.contains(Techniques::PROPAGATION) {
            propagate::run(self, &mut body);
        }
        if !Liveness::is_affordable(&body) {
            return None;
        }
        liveness::remove_dead_code(&mut body, techniques.contains(Techniques::PROPAGATION));
        if techniques.contains(Techniques::FUSION) {
            fuse::run(&mut body);
        }
        if techniques.contains(Techniques::LOOP_INVERSION) {
            jumps::invert_loops(&mut body);
        }
        jumps::tidy(&mut body);
        Some(body)
    }

    /// Keeps the room of a finished body for the next, as most are small and allocating it is dear.
    pub(crate) fn recycle(&self, mut buffers: [Vec<Instr>; 2]) {
        const MAX_KEPT: usize = 1024;
        for buffer in &mut buffers {
            buffer.clear();
            buffer.shrink_to(MAX_KEPT);
        }
        self.spare_instrs.set(buffers);
    }

    /// Finishes on the reference engine a function whose body became outdated during `call`.
    /// `local` gives the value of each word that the call [keeps](CallSite::kept).
    pub(crate) fn resume(
        &self,
        routine: &Routine,
        call: &CallSite,
        local: impl Fn(u32) -> u32,
    ) -> Result<(), Fault> {
        let first = routine.function().first_local;
        let kept = call.kept_words().map(|word| (first + word, local(word)));
        self.interpret_from(routine, call.site.statement + 1, kept)
    }

    /// Notes that QuakeC can now call `function` through a variable.
    pub(crate) fn note_reachable(&self, function: Func) {
        self.note_leftovers(0, 0, self.parameter_words(function));
    }

    /// Notes that calls meant for `old` now go to `new`, which may not take the same arguments.
    pub(crate) fn note_replaced(&self, old: Func, new: Func) {
        let (old, new) = (self.parameter_words(old), self.parameter_words(new));
        self.note_leftovers(old ^ new, 0, old | new);
    }

    fn parameter_words(&self, function: Func) -> u32 {
        self.parameters(function).map_or(0, |sizes| survey::parameter_mask(&sizes))
    }

    fn note_leftovers(&self, read: u32, unset: u32, reachable: u32) {
        let all = &self.leftovers;
        let before = all.observable();
        all.read.update(|mask| mask | read);
        all.unset.update(|mask| mask | unset);
        all.reachable.update(|mask| mask | reachable);
        if all.observable() != before {
            self.discard_code();
        }
    }
}
