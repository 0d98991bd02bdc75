//! The way into a function's code. A QuakeC call is a native call, so that returns are predicted
//! and a fault unwinds by returning.
//!
//! A function's registers are at fixed addresses. They are saved only when it is entered while
//! already active, and only if some of them outlive a call.

use std::cell::Cell;
use std::ops::Range;
use std::ptr;

use super::Threaded;
use super::calls::Details;
use super::driver::{Handler, Registers, drive};
use crate::Func;
use crate::execute::{Machine, RECORD_WORDS, Ran, SITE_WORDS};
use crate::tiers::{Code, DEEP, Tiers};

/// Locals are saved this many at a time, so they take a multiple of it.
pub(super) const SPILL_STEP: usize = 4;
/// Up to this many are saved in the stack's record of the call.
const SPILL_WORDS: usize = 16;

/// The way into one function's code. All zeros is a function that has none.
pub(super) struct Gate {
    entry: Cell<*const u32>,
    /// The handler at `entry`, so that a call need not wait for the code to be fetched.
    first: Cell<Option<Handler>>,
    /// Whether it can be entered now with nothing saved.
    is_ready: Cell<bool>,
    /// What `is_ready` is while the function is active, and what it is otherwise.
    is_ready_if_active: Cell<bool>,
    is_ready_if_idle: Cell<bool>,
    /// Whether a call through a variable may skip [`Machine::dispatch`].
    is_plain: Cell<bool>,
    /// How many steps of [`SPILL_STEP`] words save its locals; 0 if they are too many or none.
    spill_steps: Cell<u8>,
    parameters: Cell<u8>,
    locals: Cell<u32>,
}

// SAFETY: its fields are pointers, integers and flags in cells.
unsafe impl bytemuck::Zeroable for Gate {}

impl Gate {
    /// `code` must be kept until the gate is closed and no QuakeC is running.
    pub fn open(&self, code: &Code<Threaded>) {
        let (entry, locals) = (code.compiled.words.as_ptr().cast(), &code.compiled.locals);
        self.entry.set(entry);
        // SAFETY: all code starts with a handler.
        self.first.set(Some(unsafe { Registers { ip: entry, ..Registers::default() }.handler() }));
        let is_few = locals.len() <= SPILL_WORDS;
        self.spill_steps.set(if is_few { locals.len().div_ceil(SPILL_STEP) as u8 } else { 0 });
        self.locals.set(locals.start);
        let is_direct = code.locals_in_place.is_empty();
        self.is_ready.set(is_direct);
        self.is_ready_if_idle.set(is_direct);
        self.is_ready_if_active.set(is_direct && locals.is_empty());
        self.is_plain.set(code.role.get().is_plain());
        self.parameters.set(code.parameters());
    }

    pub fn close(&self) {
        self.spill_steps.set(0);
        let flags = [&self.is_ready, &self.is_ready_if_idle, &self.is_plain];
        flags.into_iter().for_each(|flag| flag.set(false));
    }

    /// Whether [`enter`] will do for a call through a constant, or for any call.
    #[inline(always)]
    pub fn can_enter(&self, is_bound: bool) -> bool {
        self.is_ready.get() && (is_bound || self.is_plain.get())
    }

    /// Whether it will do for the host, which must set the parameters that it does not pass.
    #[inline(always)]
    pub fn can_enter_with(&self, count: u8) -> bool {
        self.can_enter(false) && self.parameters.get() <= count
    }

    /// Whether the function is active, and has few enough locals for [`reenter`] to keep.
    #[inline(always)]
    pub fn can_reenter(&self) -> bool {
        !self.is_ready.get() && self.spill_steps.get() > 0
    }
}

/// Runs the code of a gate one level further down. It finds whatever is in the accumulators.
///
/// # Safety
/// The gate must be open, its code made for this driver, `r.base` the machine's memory, and the
/// depth below [`DEEP`].
#[inline(always)]
unsafe fn descend<const TAIL: bool>(machine: &Machine, gate: &Gate, r: &Registers) -> Ran {
    machine.stack.depth.update(|depth| depth + 1);
    // SAFETY: an open gate has a first handler, which is the one at its entry.
    let result = unsafe {
        let registers = Registers { ip: gate.entry.get(), ..*r };
        drive::<TAIL>(gate.first.get().unwrap_unchecked(), registers, machine)
    };
    machine.stack.depth.update(|depth| depth - 1);
    result
}

/// Runs the code of a gate that is ready.
///
/// # Safety
/// As for [`descend`]; a gate that is ready is open.
#[inline(always)]
pub(super) unsafe fn enter<const TAIL: bool>(machine: &Machine, gate: &Gate, r: &Registers) -> Ran {
    gate.is_ready.set(gate.is_ready_if_active.get());
    // SAFETY: our caller has promised the same.
    let result = unsafe { descend::<TAIL>(machine, gate, r) };
    gate.is_ready.set(gate.is_ready_if_idle.get());
    result
}

/// Runs the code of a function that is active, and then gives it back its locals.
///
/// # Safety
/// As for [`descend`]; and [`Gate::can_reenter`] must hold, in which case the gate is open.
#[inline(always)]
pub(super) unsafe fn reenter<const TAIL: bool>(
    machine: &Machine,
    gate: &Gate,
    r: &Registers,
) -> Ran {
    // SAFETY: `emit` took whole steps for the locals, and the callee's record has room for them.
    unsafe {
        let locals = r.base.cast::<u32>().add(gate.locals.get() as usize);
        let spill = record(machine, machine.stack.depth.get() + 1).add(SITE_WORDS);
        let steps = gate.spill_steps.get();
        copy(locals, spill, steps);
        let result = descend::<TAIL>(machine, gate, r);
        copy(spill, locals, steps);
        result
    }
}

/// The stack's record of a depth.
#[inline(always)]
pub(super) fn record(machine: &Machine, depth: u32) -> *mut u32 {
    let first = machine.stack.records.as_ptr().cast::<u32>().cast_mut();
    first.wrapping_add(depth as usize * RECORD_WORDS)
}

/// Copies a word at a time, as they were stored so and a wider load would stall.
///
/// # Safety
/// Both pointers must have room for `steps`, which must not be 0.
#[inline(always)]
unsafe fn copy(mut from: *const u32, mut to: *mut u32, mut steps: u8) {
    loop {
        // SAFETY: there is a step left.
        unsafe {
            (0..SPILL_STEP)
                .for_each(|word| to.add(word).write_volatile(from.add(word).read_volatile()));
            (from, to, steps) = (from.add(SPILL_STEP), to.add(SPILL_STEP), steps - 1);
        }
        if steps == 0 {
            return;
        }
    }
}

/// Runs the code of a gate in whichever way keeps its `locals`.
///
/// # Safety
/// As for [`descend`].
#[inline(always)]
pub(super) unsafe fn call<const TAIL: bool>(
    machine: &Machine,
    gate: &Gate,
    locals: &Range<u32>,
) -> Ran {
    let registers = Registers::at(ptr::null(), machine);
    // SAFETY: our caller has promised what they all need, and each is tested for the rest.
    unsafe {
        if gate.is_ready.get() {
            enter::<TAIL>(machine, gate, &registers)
        } else if gate.can_reenter() {
            reenter::<TAIL>(machine, gate, &registers)
        } else {
            let run = || descend::<TAIL>(machine, gate, &registers);
            machine.preserving(machine.memory.slice(locals.clone()), run)
        }
    }
}

/// A call that found its gate not ready, or no fuel. Mostly that is recursion or a hook.
///
/// # Safety
/// The machine must be running threaded code of this driver, and the gate be one of its own.
#[inline(never)]
pub(super) unsafe fn call_gate<const TAIL: bool>(
    machine: &Machine,
    gate: &Gate,
    details: Details,
    is_bound: bool,
) -> Ran {
    let can_reenter = gate.can_reenter() && (is_bound || gate.is_plain.get());
    // SAFETY: that is all that `reenter` needs besides what is tested here.
    unsafe {
        if can_reenter && machine.stack.depth.get() < DEEP && machine.budget.burn() {
            return reenter::<TAIL>(machine, gate, &Registers::at(ptr::null(), machine));
        }
        let func = ptr::from_ref(gate).offset_from(Threaded::of(machine).gates.as_ptr());
        call_slowly(machine, Func(func as u32), details)
    }
}

/// # Safety
/// The machine must be running threaded code.
#[inline(never)]
pub(super) unsafe fn call_slowly(machine: &Machine, func: Func, details: Details) -> Ran {
    machine.spend(Some(func))?;
    // SAFETY: only this back end makes such code.
    unsafe { Tiers::<Threaded>::of(machine) }.dispatch(machine, func, details.count, details.caller)
}
