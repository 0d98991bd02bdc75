//! What a function value leads to, and whether a call of it must heed hooks or isolation.

use std::ops::Range;
use std::rc::Rc;

use multiprogs_dat::Body;

use super::functions::Chain;
use super::{Builtin, Callee, Image, Loaded};
use crate::{Cause, Fault, Func, ProgsId};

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

    /// Whether a single call of it may take long.
    pub fn has_loop(&self) -> bool {
        let first = self.function().first_statement as usize;
        let statements = self.progs.dat.statements[first..].iter();
        let mut own =
            statements.take_while(|statement| statement.op != multiprogs_dat::Opcode::DONE);
        own.any(|statement| statement.target(0).is_some_and(|distance| distance as i32 <= 0))
    }

    #[inline]
    pub fn function(&self) -> &multiprogs_dat::Function {
        &self.progs.dat.functions[self.index as usize]
    }
}

/// A routine's place in the chains of hooks: all that a call of it must know of them.
#[derive(Clone, Copy)]
pub(crate) struct HookRole {
    pub func: Func,
    pub progs: ProgsId,
    /// For a hook, what it replaced.
    pub wraps: Func,
    pub is_wrapped: bool,
    /// Whether a call needs a guard: one from its own progs, and one from anywhere else.
    is_guarded_within: bool,
    is_guarded: bool,
    /// For a hook that may be given more arguments than it knows of, the parameters it declares.
    pub declared: Option<u8>,
}

impl HookRole {
    /// Whether every caller may run the routine with no guard, and without telling one.
    #[inline]
    pub fn is_plain(&self) -> bool {
        !self.is_wrapped && !self.is_guarded
    }

    #[inline]
    pub fn needs_guard(&self, caller: Caller) -> bool {
        if caller == Caller::Code(self.progs) { self.is_guarded_within } else { self.is_guarded }
    }
}

/// A callee that needs nothing but to be run.
pub(crate) enum Direct {
    Code(Routine),
    Builtin(Func, Rc<Builtin>),
}

impl Image {
    /// What `func` is, if code of `caller` may run it with no guard. Whatever changes the answer
    /// invalidates [everything](super::Invalidation::Everything).
    pub(crate) fn direct(&self, func: Func, caller: ProgsId) -> Option<Direct> {
        let entry = Some(self.functions.entry(func)).filter(|it| !it.chain.is_wrapped)?;
        let routine = match entry.callee {
            Callee::Declared(progs, index) => Routine { func, progs, index },
            Callee::Host(builtin) => return Some(Direct::Builtin(func, builtin)),
            Callee::Departed | Callee::Invalid => return None,
        };
        let Body::Builtin(number) = routine.function().body() else {
            let is_guarded = self.hook_role(&routine).needs_guard(Caller::Code(caller));
            return (!is_guarded).then_some(Direct::Code(routine));
        };
        let builtin = entry.builtin.or_else(|| self.find_builtin(&routine, number).ok())?;
        builtin.hook_global.get().is_none().then_some(Direct::Builtin(func, builtin))
    }

    pub(crate) fn hook_role(&self, routine: &Routine) -> HookRole {
        let (functions, func, progs) = (&self.functions, routine.func, routine.progs.id);
        let Chain { wraps, is_wrapped, is_short, .. } = functions.chain(func);
        let is_short = is_short || functions.chain(wraps).in_builtin_chain;
        let is_isolated = self.config.isolate && progs != ProgsId::MAIN;
        HookRole {
            func,
            progs,
            wraps,
            is_wrapped,
            is_guarded_within: is_short || is_isolated && !wraps.is_null(),
            is_guarded: is_short || is_isolated,
            declared: is_short.then(|| routine.function().parameters().len() as u8),
        }
    }

    /// Finds the builtin that a declaration names, and remembers it.
    pub(crate) fn find_builtin(
        &self,
        declared: &Routine,
        number: u32,
    ) -> Result<Rc<Builtin>, Fault> {
        let name = declared.progs.dat.string(declared.function().name);
        let missing = || Cause::MissingBuiltin { number, name: name.to_string() };
        let builtin = self.builtins.find(number, name).ok_or_else(missing)?;
        self.functions.update(declared.func, |entry| entry.builtin = Some(builtin.clone()));
        Ok(builtin)
    }
}
