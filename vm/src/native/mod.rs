//! The back end of the jit engine: optimised bodies as x86-64 code.
//!
//! [`ranges`] finds how long each of a body's registers lives, [`emit`] writes the instructions in
//! one pass, and the [`arena`] makes them executable. The code calls the machine through the
//! [`stubs`], which lead to the [`runtime`].
//!
//! # The processor's registers
//!
//! | register | holds |
//! |---|---|
//! | `rbx` | the machine's memory |
//! | `rbp` | the stack's record of the running call, plus [`RECORD_BIAS`](runtime::RECORD_BIAS) |
//! | `r12` | a valid entity, which is `self` unless that has just changed |
//! | `r13` | the fuel |
//! | `r14` | the [`Context`] |
//! | `rax`, `rcx`, `rdx`, `xmm0`, `xmm1` | nothing, between instructions |
//! | the rest | the body's registers, and copies of memory. No call preserves them |
//!
//! A call pushes nothing but its return address. It has the callee's number in `eax`, and its
//! arguments and result in their globals, as on the other engines.
//!
//! # What the unsafe code rests on
//!
//! 1. `emit` checks that every global and field that it names lies inside the machine's memory.
//! 2. An entity value or a pointer is checked on every path to each use of it.
//! 3. The registers that can hold an entity have zeros in their upper halves. Native code writes
//!    only the lower ones, and the stubs clear what Rust leaves there.
//! 4. The [rules of the tiers](crate::tiers): code is not freed while it runs, nor entered too deep.
//!    A function that makes calls checks the depth itself.
//!
//! None of this depends on the optimiser being right.

#![allow(unsafe_code)]
#![expect(clippy::useless_conversion, reason = "dynasm converts each register number")]

/// Appends x86-64 instructions to an assembler.
macro_rules! asm {
    ($assembler:expr; $($instructions:tt)*) => {{
        #[allow(unused_imports, reason = "few instructions have labels")]
        use dynasmrt::{DynasmApi, DynasmLabelApi};
        dynasmrt::dynasm!($assembler; .arch x64; $($instructions)*)
    }};
}

mod arena;
mod emit;
mod ranges;
mod runtime;
mod saved_locals;
mod stubs;

use std::cell::{Cell, RefCell};
use std::ops::Range;

use arena::{Arena, Placed};
use runtime::{Context, Entry};

use crate::Func;
use crate::execute::{Machine, Ran};
use crate::image::Routine;
use crate::optimise::Body;
use crate::tiers::{Backend, Code, Workspace};

type Assembler = dynasmrt::VecAssembler<dynasmrt::x64::X64Relocation>;

/// The native code of one function.
pub(crate) struct Compiled {
    code: Placed,
    /// The locals that outlive any call. They are the first words of its record, in this order.
    kept: u128,
}

pub(crate) struct Native {
    context: Box<Context>,
    stubs: stubs::Stubs,
    arena: RefCell<Arena>,
    assembler: RefCell<Assembler>,
    /// How many of the context's links lead somewhere.
    links: Cell<usize>,
    fault: Cell<Option<crate::Fault>>,
}

impl Native {
    /// `None` if the processor lacks AVX, or the system refuses executable memory.
    pub fn new() -> Option<Native> {
        is_x86_feature_detected!("avx").then_some(())?;
        let (context, mut arena) = (bytemuck::zeroed_box::<Context>(), Arena::default());
        let stubs = stubs::Stubs::new(&context, &mut arena)?;
        Some(Native {
            context,
            stubs,
            arena: RefCell::new(arena),
            assembler: RefCell::new(Assembler::new(0)),
            links: Cell::new(0),
            fault: Cell::new(None),
        })
    }
}

impl Backend for Native {
    type Compiled = Compiled;
    const IS_NATIVE: bool = true;
    const COMMIT_COST: u32 = 16;

    fn compile(
        &self,
        machine: &Machine,
        workspace: &mut Workspace,
        routine: &Routine,
        body: &mut Body,
    ) -> Option<Compiled> {
        self.context.describe(machine);
        let functions = machine.functions.count().min(self.context.bound.len());
        (self.links.replace(functions)..functions).for_each(|func| self.unlink(Func(func as u32)));
        let assembler = &mut *self.assembler.borrow_mut();
        let target = emit::Target { machine, progs: routine.progs.id, links: functions as u32 };
        let is_saving = body.locals_in_place.len() <= saved_locals::MOST as usize;
        let saved = if is_saving { std::mem::take(&mut body.locals_in_place) } else { 0..0 };
        let is_whole = emit::emit(assembler, workspace, target, body, saved);
        let bytes = assembler.drain().ok().filter(|_| is_whole);
        let code = bytes.and_then(|bytes| self.arena.borrow_mut().place(bytes));
        if code.is_none() {
            *assembler = Assembler::new(0);
        }
        Some(Compiled { code: code?, kept: body.kept })
    }

    fn commit(&self) -> bool {
        self.arena.borrow_mut().commit()
    }

    fn extent(compiled: &Compiled) -> Range<usize> {
        compiled.code.addresses.clone()
    }

    unsafe fn link(&self, code: &Code<Native>) {
        let (func, entry) = (code.routine.func.0 as usize, code.compiled.code.addresses.start);
        if code.locals_in_place.is_empty() {
            self.context.bound[func].set(entry);
            if code.role.get().is_plain() {
                self.context.dynamic[func].set(entry);
                self.context.entries[func].set(Entry::of(code));
            }
        }
    }

    fn unlink(&self, func: Func) {
        self.context.bound[func.0 as usize].set(self.context.call_bound.get());
        self.context.dynamic[func.0 as usize].set(self.stubs.call_dynamic);
        self.context.entries[func.0 as usize].take();
    }

    fn interrupt(&self, machine: &Machine, code: &Code<Native>) {
        if machine.stack.sites().any(|site| site.function == code.routine.func) {
            self.context.suspect.set(runtime::record(machine, machine.stack.depth.get() + 1));
        }
    }

    #[inline(always)]
    unsafe fn call_linked(&self, machine: &Machine, func: Func, count: u8) -> Option<Ran> {
        let entry = self.context.entries.get(func.0 as usize)?.get();
        let depth = machine.stack.depth.get();
        // SAFETY: a function has an entry only while its link leads to valid code.
        (entry.address != 0 && entry.parameters <= count)
            .then(|| unsafe { self.run(machine, func, entry, depth) })
    }

    #[inline(always)]
    unsafe fn call(&self, machine: &Machine, code: &Code<Native>) -> Ran {
        // SAFETY: our caller has promised the same.
        unsafe { self.run_code(machine, code, machine.stack.depth.get()) }
    }

    unsafe fn replace(&self, machine: &Machine, code: &Code<Native>) -> Ran {
        // SAFETY: it takes the record of the running function, as if its caller had called it.
        unsafe { self.run_code(machine, code, machine.stack.depth.get() - 1) }
    }

    fn roots(&self) -> Vec<u32> {
        self.context.saved.iter().map(Cell::get).collect()
    }
}
