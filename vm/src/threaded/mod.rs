//! The back end of the fast engine: optimised bodies as threaded code.
//!
//! [`select`] picks a handler for each instruction from the [`catalogue`], [`emit`] lays them out
//! with their operands, and a [`driver`] runs them from a function's [`gate`].
//!
//! # What the unsafe code rests on
//!
//! 1. `emit` checks that every slot it writes into the code lies inside the machine's memory, and
//!    that every field lies inside an entity. The memory never moves and an entity never shrinks.
//! 2. An entity value is checked before each use, or is the one that was last checked.
//! 3. Each handler reads just the operands that `emit` wrote for its [`Shape`](catalogue::Shape),
//!    every jump leads to a handler, and the code ends with one that does not run on.
//! 4. The [rules of the tiers](crate::tiers): code is not freed while it runs, nor run too deep.
//!
//! None of this depends on the optimiser being right.

#![allow(unsafe_code)]

mod arena;
mod calls;
mod catalogue;
mod driver;
mod emit;
mod gate;
mod handlers;
mod operands;
mod select;
mod steps;

use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Range;

use catalogue::Catalogue;
use driver::{Registers, TAIL_CALLS, drive};
use gate::Gate;

use crate::execute::{Machine, Ran};
use crate::image::Routine;
use crate::optimise::{Body, Origin};
use crate::tiers::{Backend, Code, MAX_FUNCTIONS, Tiers, Workspace};
use crate::{Func, Techniques};

/// The threaded code of one function.
pub(crate) struct Compiled {
    /// Handlers and their operands.
    words: arena::Placed,
    /// The addresses of the locals that outlive a call. A call that re-enters it must keep them.
    locals: Range<u32>,
    /// The statements to blame for a fault, by position in `words`.
    marks: Box<[Mark]>,
    /// After each call comes a word that is set when the code is invalidated: its position, and
    /// which call.
    resumptions: Vec<(u32, u32)>,
}

#[derive(Clone, Copy)]
struct Mark {
    position: u32,
    /// For a bad entity.
    entity: Origin,
    /// For anything else.
    instruction: Origin,
}

pub(crate) struct Threaded {
    /// By function number.
    gates: Box<[Gate; MAX_FUNCTIONS]>,
    arena: RefCell<arena::Arena>,
    techniques: Techniques,
    catalogue: OnceCell<Catalogue>,
    /// Where the loop driver keeps the registers between handlers. It is empty after a return.
    parked: Cell<Option<Registers>>,
    /// For [`Registers::aside`].
    aside: Cell<Registers>,
}

impl Threaded {
    pub fn new(techniques: Techniques) -> Threaded {
        Threaded {
            gates: bytemuck::zeroed_box(),
            arena: RefCell::default(),
            techniques,
            catalogue: OnceCell::new(),
            parked: Cell::new(None),
            aside: Cell::default(),
        }
    }

    /// # Safety
    /// `machine` must be running threaded code.
    #[inline(always)]
    unsafe fn of(machine: &Machine) -> &Threaded {
        // SAFETY: only this back end makes such code.
        unsafe { &Tiers::<Threaded>::of(machine).backend }
    }
}

impl Backend for Threaded {
    type Compiled = Compiled;
    const IS_NATIVE: bool = false;
    const COMMIT_COST: u32 = 0;

    fn compile(
        &self,
        machine: &Machine,
        workspace: &mut Workspace,
        routine: &Routine,
        body: &mut Body,
    ) -> Option<Compiled> {
        emit::emit(self, machine, workspace, routine, body)
    }

    fn commit(&self) -> bool {
        true
    }

    fn extent(compiled: &Compiled) -> Range<usize> {
        let Range { start, end } = compiled.words.as_ptr_range();
        start.addr()..end.addr()
    }

    unsafe fn link(&self, code: &Code<Threaded>) {
        self.gates[code.routine.func.0 as usize].open(code);
    }

    fn unlink(&self, func: Func) {
        self.gates[func.0 as usize].close();
    }

    fn interrupt(&self, _: &Machine, code: &Code<Threaded>) {
        for &(position, call) in &code.compiled.resumptions {
            code.compiled.words[position as usize].set(call + 1);
        }
    }

    #[inline(always)]
    unsafe fn call_linked(&self, machine: &Machine, func: Func, count: u8) -> Option<Ran> {
        let gate = self.gates.get(func.0 as usize).filter(|gate| gate.can_enter_with(count))?;
        let registers = Registers::at(std::ptr::null(), machine);
        // SAFETY: the gate is ready, and the catalogue was made for this driver.
        Some(unsafe {
            match driver::uses_tail_calls(self.techniques) {
                true => gate::enter::<TAIL_CALLS>(machine, gate, &registers),
                false => gate::enter::<false>(machine, gate, &registers),
            }
        })
    }

    #[inline(always)]
    unsafe fn call(&self, machine: &Machine, code: &Code<Threaded>) -> Ran {
        let (gate, locals) = (&self.gates[code.role.get().func.0 as usize], &code.compiled.locals);
        // SAFETY: the gate of linked code is open, and the catalogue was made for this driver.
        unsafe {
            match driver::uses_tail_calls(self.techniques) {
                true => gate::call::<TAIL_CALLS>(machine, gate, locals),
                false => gate::call::<false>(machine, gate, locals),
            }
        }
    }

    unsafe fn replace(&self, machine: &Machine, code: &Code<Threaded>) -> Ran {
        let registers = Registers::at(code.compiled.words.as_ptr().cast(), machine);
        // SAFETY: all code starts with a handler, from a catalogue that was made for this driver.
        unsafe {
            match driver::uses_tail_calls(self.techniques) {
                true => drive::<TAIL_CALLS>(registers.handler(), registers, machine),
                false => drive::<false>(registers.handler(), registers, machine),
            }
        }
    }

    fn roots(&self) -> Vec<u32> {
        Vec::new()
    }
}
