//! Moves functions from the reference engine to optimised code, and back when that is invalidated.
//!
//! [`promotion`] has the one rule for what is compiled and when, [`cache`] keeps the results, and a
//! [`Backend`] turns a body into something that runs. A machine has one back end.
//!
//! # What the back ends may rely on
//!
//! 1. Code is freed only while no QuakeC function is active.
//! 2. Code is entered only while it is valid, and only from a depth below [`DEEP`].

#![allow(unsafe_code)]

mod cache;
mod code;
mod promotion;
mod workspace;

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

pub(crate) use code::Code;
pub(crate) use workspace::Workspace;

use crate::execute::{Engine, Machine, Ran};
use crate::image::{Caller, Invalidation, Invalidations, Routine};
use crate::optimise::{Body, Effort, MAX_INLINE_DEPTH, Optimiser};
use crate::{Config, Func, MAX_DEPTH, ProgsId};

/// From this depth on calls go to the reference engine, so that the stack overflows at the same call
/// whether or not that was inlined.
pub(crate) const DEEP: u32 = MAX_DEPTH as u32 - MAX_INLINE_DEPTH - 1;
/// Functions numbered from this on run on the reference engine.
pub(crate) const MAX_FUNCTIONS: usize = 1 << 20;

/// A way to run optimised bodies.
pub(crate) trait Backend: Sized + 'static {
    type Compiled;
    const IS_NATIVE: bool;
    /// How many interpreted calls cost as much as one [`Backend::commit`].
    const COMMIT_COST: u32;

    /// `None` if it cannot take this body.
    fn compile(
        &self,
        machine: &Machine,
        workspace: &mut Workspace,
        routine: &Routine,
        body: &mut Body,
    ) -> Option<Self::Compiled>;
    /// Makes all that has been compiled ready to run, and says whether it could.
    fn commit(&self) -> bool;
    /// The addresses that the code takes up.
    fn extent(compiled: &Self::Compiled) -> Range<usize>;

    /// Lets other code call this directly.
    ///
    /// # Safety
    /// It must be committed, and must be kept until it is unlinked and no function is active.
    unsafe fn link(&self, code: &Code<Self>);
    fn unlink(&self, func: Func);
    /// Sees to it that each active call of this code is deoptimised when its callee returns.
    fn interrupt(&self, machine: &Machine, code: &Code<Self>);

    /// Runs a function that needs no guard and takes no more than `count` arguments, if it can do
    /// so from its link alone. That touches little memory, which counts on a server that has just slept.
    ///
    /// # Safety
    /// `machine` must be the one that it compiles for, at a depth below [`DEEP`].
    unsafe fn call_linked(&self, machine: &Machine, func: Func, count: u8) -> Option<Ran>;
    /// Runs linked code, one level further down.
    ///
    /// # Safety
    /// `machine` must be the one it was compiled for, and the rules above must hold.
    unsafe fn call(&self, machine: &Machine, code: &Code<Self>) -> Ran;
    /// Runs code as the rest of the function that is running.
    ///
    /// # Safety
    /// The same, and it must be committed.
    unsafe fn replace(&self, machine: &Machine, code: &Code<Self>) -> Ran;

    /// The values that it has put aside, outside the machine's memory and stack.
    fn roots(&self) -> Vec<u32>;
}

/// The [`Engine`] of a back end.
pub(crate) struct Tiers<B: Backend> {
    pub backend: B,
    optimiser: RefCell<Optimiser>,
    workspace: RefCell<Workspace>,
    cache: cache::Cache<B>,
    promotion: promotion::Promotion,
    /// How many on-stack replacements are active.
    replacements: Cell<u32>,
}

impl<B: Backend> Tiers<B> {
    pub fn new(backend: B, config: &Config) -> Tiers<B> {
        Tiers {
            backend,
            optimiser: RefCell::default(),
            workspace: RefCell::default(),
            cache: cache::Cache::new(),
            promotion: promotion::Promotion::new(config),
            replacements: Cell::new(0),
        }
    }

    /// A machine's engine, for the code that it is running.
    ///
    /// # Safety
    /// The machine's back end must be `B`.
    #[inline(always)]
    pub unsafe fn of(machine: &Machine) -> &Tiers<B> {
        debug_assert!((&*machine.engine as &dyn Any).is::<Tiers<B>>());
        // SAFETY: the caller has promised that this is its type.
        unsafe { &*std::ptr::from_ref(&*machine.engine).cast() }
    }

    /// The code that has this address, or that ends there. It must be running.
    pub fn code_at(&self, address: usize) -> Rc<Code<B>> {
        self.cache.find(address).expect("running code is not freed")
    }

    /// Makes a call, already paid for, that optimised code could not make directly.
    #[inline]
    pub fn dispatch(&self, machine: &Machine, func: Func, count: u8, from: ProgsId) -> Ran {
        let compiled = self.call(machine, func, count, Caller::Code(from));
        compiled.unwrap_or_else(|| machine.dispatch_uncompiled(func, count, Caller::Code(from)))
    }

    /// Calls any function that has code. The depth must be below [`DEEP`].
    #[inline(never)]
    fn call_with_guard(&self, machine: &Machine, func: Func, count: u8, by: Caller) -> Option<Ran> {
        let code = self.cache.get(func)?;
        let run = || self.enter(machine, &code);
        Some(machine.dispatch_with(&code.routine, code.role.get(), count, by, run))
    }

    /// The depth must be below [`DEEP`], and the code valid.
    #[inline(always)]
    fn enter(&self, machine: &Machine, code: &Code<B>) -> Ran {
        // SAFETY: the cache has only linked code of this machine, and our callers check the rest.
        let run = || unsafe { self.backend.call(machine, code) };
        match code.locals_in_place.is_empty() {
            true => run(),
            false => machine.preserving(machine.memory.slice(code.locals_in_place.clone()), run),
        }
    }

    fn optimise(
        &self,
        machine: &Machine,
        routine: &Routine,
        from: Option<u32>,
        effort: Effort,
    ) -> Option<Body> {
        let addressed = self.with_optimiser(machine, |optimiser| optimiser.survey(machine));
        machine.edit(|edit| addressed.into_iter().for_each(|words| edit.make_variable(words)));
        self.optimiser.borrow_mut().optimise(machine, routine, from, effort)
    }

    /// Tells the optimiser something, and discards all code if that changes what it must keep.
    fn with_optimiser<T>(&self, machine: &Machine, tell: impl FnOnce(&mut Optimiser) -> T) -> T {
        let optimiser = &mut *self.optimiser.borrow_mut();
        let before = optimiser.leftovers.observable();
        let result = tell(optimiser);
        if optimiser.leftovers.observable() != before {
            self.cache.retire_if(&self.backend, machine, |_| true);
        }
        result
    }

    fn compile(
        &self,
        machine: &Machine,
        routine: &Routine,
        from: Option<u32>,
        effort: Effort,
    ) -> Option<Rc<Code<B>>> {
        let mut body = self.optimise(machine, routine, from, effort)?;
        self.promotion.count_compiled(body.origins.count());
        machine.edit(|edit| body.assigned.iter().for_each(|&at| edit.make_variable(at..at + 1)));
        let workspace = &mut *self.workspace.borrow_mut();
        let compiled = self.backend.compile(machine, workspace, routine, &mut body)?;
        body.assumptions.iter().for_each(|&address| machine.memory.constancy.assume(address));
        let code = Code::new(machine, routine, &mut body, compiled);
        self.optimiser.borrow_mut().recycle(body);
        Some(Rc::new(code))
    }

    /// Compiles the functions that are due, as many as this frame has time for.
    fn compile_due(&self, machine: &Machine) {
        let mut batch = Vec::new();
        while let Some((routine, effort)) = self.promotion.next_due() {
            let compile = |effort| self.compile(machine, &routine, None, effort);
            // Inlining more can make a function too large.
            let again = || (effort == Effort::Hot).then(|| compile(Effort::Usual))?;
            match compile(effort).or_else(again) {
                Some(code) => batch.push(self.cache.insert(&self.backend, machine, code)),
                None => self.promotion.refuse(routine.func),
            }
        }
        let is_committed = self.backend.commit();
        // One function can invalidate another of the same batch.
        for code in batch.iter().filter(|code| !code.is_invalid.get()) {
            if is_committed {
                // SAFETY: it is committed, and the cache keeps it by rule 1.
                unsafe { self.backend.link(code) };
            } else {
                self.cache.retire_if(&self.backend, machine, |other| std::ptr::eq(other, &**code));
                self.promotion.refuse(code.routine.func);
            }
        }
    }

    fn may_compile(&self, machine: &Machine) -> bool {
        self.promotion.has_time() && self.cache.has_room() && !machine.listeners.are_any()
    }

    #[cold]
    fn free_retired(&self, machine: &Machine) {
        if self.workspace.borrow().is_crowded() {
            self.cache.retire_if(&self.backend, machine, |_| true);
        }
        self.cache.free_retired();
        if self.cache.is_empty() {
            self.workspace.take();
        }
    }
}

impl<B: Backend> Engine for Tiers<B> {
    #[inline]
    fn call(&self, machine: &Machine, func: Func, count: u8, caller: Caller) -> Option<Ran> {
        let depth = machine.stack.depth.get();
        if depth == 0 && self.cache.has_retired() {
            self.free_retired(machine);
        }
        (depth < DEEP).then_some(())?;
        // SAFETY: the depth has just been checked.
        let linked = unsafe { self.backend.call_linked(machine, func, count) };
        linked.or_else(|| self.call_with_guard(machine, func, count, caller))
    }

    fn run(&self, machine: &Machine, routine: &Routine) -> Option<Ran> {
        if machine.stack.depth.get() >= DEEP || !self.may_compile(machine) {
            return None;
        }
        if self.promotion.count_call(routine, B::COMMIT_COST) {
            self.compile_due(machine);
        }
        self.cache.get(routine.func).map(|code| self.enter(machine, &code))
    }

    fn run_loop(&self, machine: &Machine, routine: &Routine, head: u32, turns: u64) -> Option<Ran> {
        /// Each is a native frame, and can be deoptimised in its turn.
        const MAX_NESTED: u32 = 64;
        let nested = self.replacements.get();
        let is_possible = || nested < MAX_NESTED && machine.stack.depth.get() <= DEEP;
        if !(self.promotion.is_loop_due(routine.func, turns)
            && is_possible()
            && self.may_compile(machine))
        {
            return None;
        }
        // A function whose addon has been switched off is no longer in the table.
        machine.declaration(routine.func).filter(|(progs, _)| Rc::ptr_eq(progs, &routine.progs))?;
        let code = self.compile(machine, routine, Some(head), Effort::Usual);
        let Some(code) = code.filter(|_| self.backend.commit()) else {
            self.promotion.refuse(routine.func);
            return None;
        };
        self.cache.push_replacement(code.clone());
        self.replacements.set(nested + 1);
        // SAFETY: it has just been compiled and committed, and the depth has been checked.
        let result = unsafe { self.backend.replace(machine, &code) };
        self.replacements.set(nested);
        self.cache.drop_replacement(&code);
        Some(result)
    }

    fn invalidate(&self, machine: &Machine, Invalidations(all): Invalidations) {
        let (cache, backend) = (&self.cache, &self.backend);
        for invalidation in all {
            match invalidation {
                Invalidation::Everything => {
                    cache.retire_if(backend, machine, |_| true);
                    self.promotion.reconsider();
                }
                Invalidation::Global(address) => {
                    cache.retire_if(backend, machine, |code| code.assumes(address));
                }
                Invalidation::HookRoles => {
                    cache.for_each(|code| code.role.set(machine.hook_role(&code.routine)));
                }
                Invalidation::Exposed(func) => {
                    self.with_optimiser(machine, |it| it.leftovers.note_exposed(machine, func));
                }
                Invalidation::Replaced { old, new } => {
                    self.with_optimiser(machine, |it| {
                        it.leftovers.note_replaced(machine, old, new)
                    });
                }
            }
        }
    }

    fn end_slice(&self, machine: &Machine, called: Option<Func>) -> u64 {
        let code = called.and_then(|func| self.cache.get(func));
        if let Some(code) = code.filter(|code| code.would_inline_more && self.may_compile(machine))
            && self.promotion.count_sample(&code.routine)
        {
            self.compile_due(machine);
        }
        self.promotion.next_slice()
    }

    fn end_frame(&self) {
        self.promotion.start_frame();
    }

    fn roots(&self, machine: &Machine) -> (Range<u32>, Vec<u32>) {
        (self.workspace.borrow().used(&machine.memory), self.backend.roots())
    }

    fn is_native(&self, func: Func) -> bool {
        let mut is_found = false;
        self.cache.for_each(|code| is_found |= code.routine.func == func);
        B::IS_NATIVE && is_found
    }

    fn listing(&self, machine: &Machine, routine: &Routine) -> Option<String> {
        Some(self.optimise(machine, routine, None, Effort::Usual)?.listing(machine))
    }
}
