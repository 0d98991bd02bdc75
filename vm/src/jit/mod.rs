//! The jit engine: the fast engine, with native code in place of its hot functions.
//!
//! [`tiering`] finds what is hot and writes a [`plan`] of it. On the [`worker`] thread, [`demand`]
//! and [`checked`] study its registers, [`translate`] turns it into Cranelift's form, and the result
//! becomes [`executable`]. That calls the machine through [`runtime`].
//!
//! Native code belongs to the threaded [`Code`] that it was made from. It has the same assumptions,
//! is outdated with it, and is freed with it. This file keeps that tie.
//!
//! # What the unsafe code rests on
//!
//! 1. The fast engine's rules 1 and 4, as the slots and fields are those that it checked.
//! 2. An entity value or a pointer is checked on every path to each use of it.
//! 3. Native code runs no deeper than [`DEEP`], and there is a site and a frame for each such depth.
//! 4. Each address in a plan is that of something on the heap that outlives the code. The machine
//!    itself may move, so it is passed as an argument.

mod checked;
mod compiler;
mod demand;
mod executable;
mod plan;
mod runtime;
mod thread;
mod tiering;
mod translate;
mod worker;

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use cranelift_codegen::isa::OwnedTargetIsa;
use executable::Executable;
use hashbrown::HashMap;
pub(crate) use runtime::Start;
use tiering::{Heat, Sampler};
use worker::Worker;

use crate::fast::{Code, DEEP, MAX_FUNCTIONS, Thunk};
use crate::memory::zeroed;
use crate::optimise::{Body, Effort, Instr, Label};
use crate::{Func, Tiering, Vm};

/// The words in the frame of a native call: one for each local that a call can keep.
const FRAME_WORDS: usize = u128::BITS as usize;

/// What a machine has when its engine is `jit`.
pub(crate) struct Jit {
    /// By function number. The last is never set, and stands for all numbers beyond.
    links: Box<[Cell<Link>]>,
    /// By depth, the locals that outlive a call. They are here so that their strings stay alive.
    frames: Box<[Cell<u32>]>,
    /// The code that calls lead to, and the loops of all current code by the address of their heads.
    codes: RefCell<HashMap<Func, Rc<Code>>>,
    loops: RefCell<HashMap<usize, (Rc<Code>, Label)>>,
    sampler: Sampler,
    isa: OwnedTargetIsa,
    worker: Worker,
    unwinding: Cell<Option<runtime::Unwinding>>,
}

/// Where native code calls a function: through a constant, and through a variable. Each is a
/// distance from [`runtime::call_function`], so that zero leads there.
type Link = [usize; 2];

/// What the jit engine adds to a function's threaded code.
#[derive(Default)]
pub(crate) struct Tier {
    /// How many instructions it has.
    size: usize,
    /// Most code never needs this, and a function that has no loop can be translated again for it.
    source: Option<Source>,
    /// The position of the head of each loop.
    loops: Vec<(usize, Label)>,
    /// The addresses at which threaded code has the locals that outlive a call.
    private: Range<u32>,
    heat: Cell<Heat>,
    /// Whether the worker has it, or has given up on it.
    is_awaited: Cell<bool>,
    /// Native code tests the sign of this after each call.
    outdated: Cell<i64>,
    /// There is one more for each further loop that had to be entered in the middle of a call.
    natives: RefCell<Vec<Native>>,
}

/// The parts of a [`Body`] that threaded code has no more use for.
struct Source {
    instrs: Vec<Instr>,
    registers: u32,
    returns: u32,
    loop_heads: Vec<bool>,
    /// Whether its locals are globals, which only the gate saves.
    needs_gate: bool,
}

struct Native {
    executable: Executable,
    thunk: Box<Thunk>,
    /// The loop at which it can also be entered.
    entrance: Option<Label>,
}

impl Jit {
    fn code_of(&self, func: Func) -> Option<Rc<Code>> {
        self.codes.borrow().get(&func).cloned()
    }

    /// Whether calls of its function lead to `code`.
    fn takes_calls(&self, code: &Code) -> bool {
        self.codes.borrow().get(&code.routine.func).is_some_and(|it| std::ptr::eq(&**it, code))
    }

    /// Stops all further entry into the native forms of `code`, and tells those that are running.
    pub fn outdate(&self, code: &Code) {
        code.tier.outdated.set(-1);
        if self.takes_calls(code) {
            self.links[code.routine.func.0 as usize].take();
            self.codes.borrow_mut().remove(&code.routine.func);
        }
        for &(position, _) in &code.tier.loops {
            self.loops.borrow_mut().remove(&code.address_of(position));
        }
    }
}

impl Tier {
    /// Planning happens in a frame, and shutting down waits for the worker. This keeps both short.
    const MAX_INSTRS: usize = 4000;

    pub fn new(vm: &Vm, body: &Body) -> Tier {
        let size = body.instrs.len();
        let is_likely =
            body.has_loops || body.effort == Effort::Hot || vm.config.tiering == Tiering::AtOnce;
        let is_wanted = vm.jit.is_some() && is_likely && size <= Tier::MAX_INSTRS;
        let source = is_wanted.then(|| Source {
            instrs: body.instrs.clone(),
            registers: body.registers,
            returns: body.returns,
            loop_heads: body.loop_heads().to_vec(),
            needs_gate: !body.locals_in_place.is_empty(),
        });
        Tier { size, source, ..Tier::default() }
    }

    /// Notes where the threaded code has each label, and the locals that outlive a call.
    pub fn laid_out(&mut self, labels: &[Option<usize>], private: Range<u32>) {
        let Some(source) = &self.source else { return };
        let labels = (0..).map(Label).zip(labels).zip(&source.loop_heads);
        let heads =
            labels.filter_map(|((label, &at), &is_head)| Some((at?, label)).filter(|_| is_head));
        (self.loops, self.private) = (heads.collect(), private);
    }

    fn is_compiled(&self) -> bool {
        !self.natives.borrow().is_empty()
    }

    /// The native code that can be entered at the head of a loop.
    fn entered_at(&self, label: Label) -> Option<usize> {
        let natives = self.natives.borrow();
        let native = natives.iter().find(|native| native.entrance == Some(label))?;
        Some(native.executable.address())
    }
}

impl Vm {
    /// Fails if native code cannot be run here.
    pub(crate) fn start_jit(&mut self) -> Result<(), String> {
        Executable::new(&[0], 0)
            .map_err(|error| format!("the system refuses executable memory: {error}"))?;
        let isa = compiler::this_processor()
            .map_err(|reason| format!("no code can be made for this processor: {reason}"))?;
        self.jit = Some(Jit {
            links: zeroed(MAX_FUNCTIONS + 1),
            frames: zeroed((DEEP as usize + 1) * FRAME_WORDS),
            codes: RefCell::default(),
            loops: RefCell::default(),
            sampler: Sampler::new(&self.config),
            worker: Worker::start(&isa).ok_or("the system refuses a thread to compile on")?,
            isa,
            unwinding: Cell::new(None),
        });
        if self.config.tiering == Tiering::AtOnce {
            self.config.warm_up = 0;
        }
        Ok(())
    }

    /// The words that the native calls in progress may have kept.
    pub(crate) fn native_words(&self) -> impl Iterator<Item = u32> {
        let used = (self.running.depth.get() as usize + 1) * FRAME_WORDS;
        self.jit.iter().flat_map(move |jit| jit.frames.iter().take(used)).map(Cell::get)
    }

    /// Has `executable` run in place of `code` from now on.
    fn install(&self, jit: &Jit, code: &Code, executable: Executable, entrance: Option<Label>) {
        let native = Native { thunk: Thunk::new(executable.address()), executable, entrance };
        if jit.takes_calls(code) {
            self.send_calls_to(jit, code, &native);
        }
        code.tier.natives.borrow_mut().push(native);
        code.tier.is_awaited.set(false);
        code.tier.heat.take();
    }

    fn send_calls_to(&self, jit: &Jit, code: &Code, native: &Native) {
        self.redirect(code.routine.func, &native.thunk);
        if code.tier.source.as_ref().is_some_and(|source| !source.needs_gate) {
            let link = runtime::link_to(native.executable.address());
            let through_variable = if self.is_plain(&code.routine) { link } else { 0 };
            jit.links[code.routine.func.0 as usize].set([link, through_variable]);
        }
    }

    /// Whether the jit engine runs a function as native code at present.
    pub fn is_compiled(&self, function: Func) -> bool {
        let Some(jit) = &self.jit else { return false };
        let looping = jit.loops.borrow();
        let looping = looping.values().map(|(code, _)| code.clone());
        let mut codes = jit.code_of(function).into_iter().chain(looping);
        codes.any(|code| code.routine.func == function && code.tier.is_compiled())
    }
}
