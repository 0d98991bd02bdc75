//! The fast engine: optimised bodies as threaded code.
//!
//! [`select`] picks a handler for each instruction from the [`catalogue`], [`emit`] lays them out
//! with their operands, and [`machine`] runs them from a function's [`gate`]. This file keeps the
//! translations, [`heat`] has the busiest made again, and [`pace`] limits how many a frame makes.
//!
//! # What the unsafe code rests on
//!
//! 1. `emit` checks that every slot it writes into the code lies inside the machine's memory, and
//!    that every field lies inside an entity. The memory never moves and an entity never shrinks.
//! 2. An entity value is checked before each use, or is the one that was last checked.
//! 3. Each handler reads just the operands that `emit` wrote for its [`Shape`](catalogue::Shape),
//!    every jump leads to a handler, and the code ends with one that does not run on.
//! 4. Code is freed only while no call from the host is active.
//!
//! None of this depends on the optimiser being right.

#![allow(unsafe_code)]

mod arena;
mod calls;
mod catalogue;
mod emit;
mod gate;
mod handlers;
mod heat;
mod machine;
#[cfg(feature = "jit")]
mod native;
mod operands;
mod pace;
mod select;
mod steps;

use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use catalogue::Catalogue;
use emit::Workspace;
use gate::Gate;
pub(crate) use heat::SLICE;
#[cfg(feature = "jit")]
pub(crate) use {calls::Details, emit::home, gate::DEEP, native::Thunk};

use crate::execute::{Routine, Standing};
use crate::optimise::{CallSite, Effort, Origin};
use crate::{EngineKind, Fault, Func, Site, Vm};

/// Functions numbered above this run on the reference engine.
pub(crate) const MAX_FUNCTIONS: usize = 1 << 20;
/// Translation pauses when this many words of outdated code wait to be freed.
const MAX_OUTDATED_WORDS: usize = 1 << 22;

/// The translation of one function.
pub(crate) struct Code {
    pub routine: Routine,
    standing: Cell<Standing>,
    /// Handlers and their operands.
    words: arena::Placed,
    /// The statements to blame for a fault, by position in `words`.
    marks: Box<[Mark]>,
    pub origins: Box<[(Site, Option<Origin>)]>,
    pub calls: Box<[CallSite]>,
    /// After each call, a word says whether the code is outdated: its position, and which call.
    resumptions: Vec<(u32, u32)>,
    /// The addresses of the function's locals, if they must survive a call that re-enters it.
    locals: Range<u32>,
    /// Whether they are in place, and so must survive any call of it.
    always_saves: bool,
    assumptions: Box<[u32]>,
    pub would_inline_more: bool,
    #[cfg(feature = "jit")]
    pub tier: crate::jit::Tier,
}

#[derive(Clone, Copy)]
struct Mark {
    position: u32,
    /// For a bad entity.
    entity: Origin,
    /// For anything else.
    instruction: Origin,
}

pub(crate) struct Fast {
    /// By function number.
    gates: Box<[Gate; MAX_FUNCTIONS]>,
    current: RefCell<Vec<Rc<Code>>>,
    /// May still be on the stack.
    outdated: RefCell<Vec<Rc<Code>>>,
    outdated_words: Cell<usize>,
    /// Functions that could not be translated.
    refused: RefCell<Vec<Func>>,
    /// How many calls that were taken over in a loop are active.
    takeovers: Cell<u32>,
    pub pace: pace::Pace,
    workspace: RefCell<Workspace>,
    arena: RefCell<arena::Arena>,
    catalogue: OnceCell<Catalogue>,
    parked: machine::Parked,
    /// For [`Registers::aside`](machine::Registers::aside).
    aside: Cell<machine::Registers>,
}

impl Default for Fast {
    fn default() -> Self {
        Fast {
            gates: bytemuck::zeroed_box(),
            current: RefCell::default(),
            outdated: RefCell::default(),
            outdated_words: Cell::new(0),
            refused: RefCell::default(),
            takeovers: Cell::new(0),
            pace: pace::Pace::default(),
            workspace: RefCell::default(),
            arena: RefCell::default(),
            catalogue: OnceCell::new(),
            parked: machine::Parked::default(),
            aside: Cell::default(),
        }
    }
}

impl Fast {
    /// The code that `ip` points into or just past, and the position in it.
    fn code_at(&self, ip: *const u32) -> (Rc<Code>, u32) {
        let (current, outdated) = (self.current.borrow(), self.outdated.borrow());
        let position = |code: &Code| ip.addr().wrapping_sub(code.words.as_ptr().addr()) / 4;
        let mut all = outdated.iter().rev().chain(current.iter());
        let code = all.find(|code| (1..code.words.len()).contains(&position(code)));
        let code = code.expect("running code is not freed");
        (code.clone(), position(code) as u32)
    }
}

impl Vm {
    /// Throws away the code that took the global at `address` for a constant.
    pub(crate) fn discard_code_assuming(&self, address: u32) {
        self.outdate(|code| code.assumptions.binary_search(&address).is_ok());
    }

    /// Throws away all optimised code.
    pub(crate) fn discard_code(&self) {
        self.outdate(|_| true);
        self.fast.refused.take().iter().for_each(|func| self.fast.gates[func.0 as usize].close());
    }

    /// Brings what the code knows of the chains of hooks up to date.
    pub(crate) fn review_standings(&self) {
        for code in self.fast.current.borrow().iter() {
            code.standing.set(self.standing(&code.routine));
        }
    }

    fn outdate(&self, is_affected: impl Fn(&Code) -> bool) {
        let fast = &self.fast;
        for code in fast.current.borrow_mut().extract_if(.., |code| is_affected(code)) {
            for &(position, call) in &code.resumptions {
                code.words[position as usize].set(call + 1);
            }
            let gate = &fast.gates[code.routine.func.0 as usize];
            if gate.code().is_some_and(|behind| std::ptr::eq(behind, &*code)) {
                gate.close();
            }
            #[cfg(feature = "jit")]
            self.jit.iter().for_each(|jit| jit.outdate(&code));
            fast.outdated_words.update(|words| words + code.words.len());
            fast.outdated.borrow_mut().push(code);
        }
    }

    /// The addresses of the engine's own words that are in use. They may hold strings.
    pub(crate) fn engine_words(&self) -> Range<u32> {
        self.fast.workspace.borrow().used(&self.memory)
    }

    /// The gate of a function, if it has been translated or has now earned that.
    #[inline]
    fn warm_gate(&self, routine: &Routine) -> Option<&Gate> {
        let gate = self.fast.gates.get(routine.func.0 as usize)?;
        if gate.code().is_some() { Some(gate) } else { self.warm_up(gate, routine) }
    }

    fn warm_up<'a>(&self, gate: &'a Gate, routine: &Routine) -> Option<&'a Gate> {
        if !self.may_translate() {
            return None;
        }
        // Translating costs as much as dozens of calls, and most functions are called once or twice.
        let calls = gate.count_call()?;
        if calls < self.config.warm_up && !(calls == 0 && routine.has_loop()) {
            return None;
        }
        self.open_gate(gate, routine).map(|_| gate)
    }

    fn open_gate(&self, gate: &Gate, routine: &Routine) -> Option<Rc<Code>> {
        let Some(code) = self.translate(routine, None, gate.effort()) else {
            gate.refuse();
            self.fast.refused.borrow_mut().push(routine.func);
            return None;
        };
        gate.open(&code, self.is_plain(routine));
        #[cfg(feature = "jit")]
        self.adopt_code(&code);
        Some(code)
    }

    /// Takes a running function over from the reference engine at the head of a loop, so that one
    /// that a hook has outdated does not stay slow.
    pub(crate) fn take_over(&self, routine: &Routine, head: u32) -> Option<Result<(), Fault>> {
        /// Each is a native frame, and can be outdated in its turn.
        const MAX_NESTED: u32 = 64;
        let (fast, nested) = (&self.fast, self.fast.takeovers.get());
        let is_possible =
            self.may_translate() && nested < MAX_NESTED && self.running.depth.get() <= gate::DEEP;
        fast.gates.get(routine.func.0 as usize).filter(|_| is_possible)?;
        let code = self.translate(routine, Some(head), Effort::Usual)?;
        #[cfg(feature = "jit")]
        self.adopt_loops(&code);
        fast.takeovers.set(nested + 1);
        let result = self.run_in_place(&code);
        fast.takeovers.set(nested);
        self.outdate(|other| std::ptr::eq(other, &*code));
        Some(result)
    }

    fn may_translate(&self) -> bool {
        let has_room = self.fast.outdated_words.get() <= MAX_OUTDATED_WORDS;
        let has_time = self.config.warm_up == 0 || self.fast.pace.allows_more();
        let is_wanted =
            self.config.engine != EngineKind::Reference && !self.running.is_observed.get();
        is_wanted && has_room && has_time
    }

    /// Frees outdated code. Rule 4: no call from the host may be active.
    #[inline]
    pub(crate) fn free_outdated(&self) {
        #[cold]
        fn free(vm: &Vm, fast: &Fast) {
            if fast.workspace.borrow().is_crowded() {
                vm.discard_code();
            }
            if fast.current.borrow().is_empty() {
                fast.workspace.take();
            }
            fast.outdated.take();
            fast.outdated_words.set(0);
        }
        if self.fast.outdated_words.get() != 0 {
            free(self, &self.fast);
        }
    }

    fn translate(&self, routine: &Routine, from: Option<u32>, effort: Effort) -> Option<Rc<Code>> {
        let catalogue = self.fast.catalogue.get_or_init(|| Catalogue::new(self.config.techniques));
        let code =
            Rc::new(emit::emit(self, catalogue, routine, self.optimise(routine, from, effort)?)?);
        code.assumptions.iter().for_each(|&address| self.assume(address));
        self.fast.pace.count_translated(code.origins.len());
        self.fast.current.borrow_mut().push(code.clone());
        Some(code)
    }
}
