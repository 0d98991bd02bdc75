//! One function's optimised code, with what it takes to leave that for the reference engine.

use std::cell::Cell;
use std::ops::Range;

use super::Backend;
use crate::Fault;
use crate::execute::{Machine, Ran};
use crate::image::{HookRole, Routine};
use crate::optimise::{Body, CallSite, Origin, Origins};

/// What every call needs comes first, so that it shares a cache line.
#[repr(C)]
pub(crate) struct Code<B: Backend> {
    pub role: Cell<HookRole>,
    pub is_invalid: Cell<bool>,
    pub(super) would_inline_more: bool,
    /// The addresses of its locals, if they stay in their globals and the code leaves it to its caller
    /// to restore them.
    pub locals_in_place: Range<u32>,
    pub compiled: B::Compiled,
    pub routine: Routine,
    /// They keep alive the builtins that the code points to.
    pub calls: Box<[CallSite]>,
    origins: Origins,
    assumptions: Box<[u32]>,
}

impl<B: Backend> Code<B> {
    pub(super) fn new(
        machine: &Machine,
        routine: &Routine,
        body: &mut Body,
        compiled: B::Compiled,
    ) -> Code<B> {
        Code {
            role: Cell::new(machine.hook_role(routine)),
            is_invalid: Cell::new(false),
            would_inline_more: body.would_inline_more,
            locals_in_place: body.locals_in_place.clone(),
            compiled,
            routine: routine.clone(),
            calls: body.calls.drain(..).collect(),
            origins: body.origins.clone(),
            assumptions: body.assumptions[..].into(),
        }
    }

    pub fn parameters(&self) -> u8 {
        self.routine.function().parameters().len() as u8
    }

    /// Whether it took the global at `address` for a constant.
    pub(super) fn assumes(&self, address: u32) -> bool {
        self.assumptions.contains(&address)
    }

    /// Gives a fault the stack of this code at `origin`, inlined functions included.
    pub fn locate(&self, machine: &Machine, origin: Origin, fault: Fault) -> Fault {
        machine.locate(fault, self.origins.sites(origin))
    }

    /// Finishes on the reference engine a function that was invalidated during `call`.
    /// `local` gives the value of each word that the call [keeps](CallSite::kept).
    pub fn deoptimise(
        &self,
        machine: &Machine,
        call: &CallSite,
        local: impl Fn(u32) -> u32,
    ) -> Ran {
        let first = self.routine.function().first_local;
        let kept = call.kept_words().map(|word| (first + word, local(word)));
        machine.interpret_from(&self.routine, call.site.statement + 1, kept)
    }
}
