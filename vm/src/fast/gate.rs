//! The way into a function's code. A QuakeC call is a native call, so that returns are predicted
//! and a fault unwinds by returning.
//!
//! A function's registers are at fixed addresses. They are saved only when it is entered while
//! already active, and only if some of them outlive a call.

use std::cell::Cell;
use std::ptr;

use multiprogs_dat::{RETURN, Words};

use super::Code;
use super::calls::Details;
use super::emit::{SPILL_STEP, SPILL_WORDS, spill_area};
use super::machine::{Handler, Registers, drive, uses_tail_calls};
use super::operands::{Usage, load};
use crate::execute::{Caller, Routine};
use crate::optimise::MAX_INLINE_DEPTH;
use crate::{Fault, Func, MAX_DEPTH, Vm};

/// From here on calls go to the reference engine, so that the stack overflows at the same call
/// whether or not that was inlined.
pub(crate) const DEEP: u32 = MAX_DEPTH as u32 - MAX_INLINE_DEPTH;

/// The way into one function's code. All zeros is a function that has none.
pub(super) struct Gate {
    entry: Cell<*const u32>,
    /// The handler at `entry`, so that a call need not wait for the code to be fetched.
    first: Cell<Option<Handler>>,
    code: Cell<*const Code>,
    /// Whether it can be entered with nothing saved: now, while it is active, and when it is not.
    is_ready: Cell<bool>,
    is_reentrant: Cell<bool>,
    is_ready_at_rest: Cell<bool>,
    /// Whether anyone may call it without going through [`Vm::dispatch`].
    is_plain: Cell<bool>,
    parameters: Cell<u8>,
    /// How many steps of [`SPILL_STEP`] words keep its locals, if they are private and so few.
    spill_steps: Cell<u8>,
    locals: Cell<u32>,
    is_refused: Cell<bool>,
    calls: Cell<u16>,
    /// How many slices of fuel have ended at a call of it.
    pub samples: Cell<u8>,
}

// SAFETY: its fields are pointers, integers and flags in cells.
unsafe impl bytemuck::Zeroable for Gate {}

impl Gate {
    /// `code` must be kept until the gate is closed and no QuakeC is running.
    pub fn open(&self, code: &Code, is_plain: bool) {
        self.entry.set(code.words.as_ptr().cast());
        self.first.set(Some(code.first_handler()));
        let is_few = !code.always_saves && code.locals.len() <= SPILL_WORDS;
        self.spill_steps.set(if is_few { code.locals.len().div_ceil(SPILL_STEP) as u8 } else { 0 });
        self.locals.set(code.locals.start);
        self.code.set(code);
        self.is_ready.set(!code.always_saves);
        self.is_ready_at_rest.set(!code.always_saves);
        self.is_reentrant.set(code.locals.is_empty());
        self.is_plain.set(is_plain);
        self.parameters.set(code.routine.function().parameters().len() as u8);
    }

    /// Leads an open gate to other code that does the same, and is kept as long.
    #[cfg(feature = "jit")]
    pub fn redirect(&self, first: Handler, entry: *const u32) {
        self.first.set(Some(first));
        self.entry.set(entry);
    }

    pub fn close(&self) {
        self.code.set(ptr::null());
        self.spill_steps.set(0);
        let flags = [&self.is_ready, &self.is_ready_at_rest, &self.is_plain, &self.is_refused];
        flags.into_iter().for_each(|flag| flag.set(false));
    }

    /// Whether [`enter`] will do for a call through a constant, or for any call.
    #[inline(always)]
    pub fn can_enter(&self, is_bound: bool) -> bool {
        self.is_ready.get() && (is_bound || self.is_plain.get())
    }

    /// Whether the function is active, and has few enough locals for [`reenter`] to keep.
    #[inline(always)]
    pub fn can_reenter(&self) -> bool {
        !self.is_ready.get() && self.spill_steps.get() > 0
    }

    pub fn refuse(&self) {
        self.is_refused.set(true);
    }

    /// The calls before this one; `None` if there is no point in counting.
    pub fn count_call(&self) -> Option<u32> {
        let calls = self.calls.replace(self.calls.get().saturating_add(1));
        (!self.is_refused.get()).then_some(calls.into())
    }

    /// Good until the machine is next idle.
    #[inline]
    pub fn code(&self) -> Option<&Code> {
        // SAFETY: `open`'s condition, and rule 4.
        unsafe { self.code.get().as_ref() }
    }
}

impl Code {
    fn first_handler(&self) -> Handler {
        // SAFETY: `emit` starts all code with one.
        unsafe { self.words.as_ptr().cast::<Handler>().read_unaligned() }
    }
}

/// Runs the code of a gate one level further down. It finds whatever is in the accumulators.
///
/// # Safety
/// The gate must be open, its code made for this driver, and `r.base` the machine's memory.
#[inline(always)]
unsafe fn descend<const TAIL: bool>(vm: &Vm, gate: &Gate, r: &Registers) -> Result<(), Fault> {
    vm.running.depth.update(|depth| depth + 1);
    // SAFETY: the caller's promise; an open gate has a first handler.
    let result = unsafe {
        let registers = Registers { ip: gate.entry.get(), ..*r };
        drive::<TAIL>(gate.first.get().unwrap_unchecked(), registers, vm)
    };
    vm.running.depth.update(|depth| depth - 1);
    result
}

/// The same for a gate that is ready.
#[inline(always)]
pub(super) unsafe fn enter<const TAIL: bool>(
    vm: &Vm,
    gate: &Gate,
    r: &Registers,
) -> Result<(), Fault> {
    gate.is_ready.set(gate.is_reentrant.get());
    // SAFETY: the caller's promise.
    let result = unsafe { descend::<TAIL>(vm, gate, r) };
    gate.is_ready.set(gate.is_ready_at_rest.get());
    result
}

/// The same for one that [`Gate::can_reenter`]. The depth must be below [`DEEP`].
#[inline(always)]
pub(super) unsafe fn reenter<const TAIL: bool>(
    vm: &Vm,
    gate: &Gate,
    r: &Registers,
) -> Result<(), Fault> {
    // SAFETY: the caller's promise; `emit` took whole steps for the locals, and each depth has room.
    unsafe {
        let locals = r.base.cast::<u32>().add(gate.locals.get() as usize);
        let spill =
            r.base.cast::<u32>().add(spill_area(&vm.memory, vm.running.depth.get()) as usize);
        let steps = gate.spill_steps.get();
        copy(locals, spill, steps);
        let result = descend::<TAIL>(vm, gate, r);
        copy(spill, locals, steps);
        result
    }
}

/// A word at a time, as they were stored so and a wider load would stall. There is at least one step.
#[inline(always)]
unsafe fn copy(mut from: *const u32, mut to: *mut u32, mut steps: u8) {
    loop {
        // SAFETY: the caller's promise.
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

impl Vm {
    /// Runs a function for the host, if that needs nothing but a jump into its code.
    #[inline]
    pub(crate) fn run_ready(&self, func: Func, count: u8) -> Option<Result<(), Fault>> {
        let gate = self.fast.gates.get(func.0 as usize)?;
        let is_simple = gate.can_enter(false) && gate.parameters.get() <= count;
        if is_simple { self.run_gate(gate) } else { None }
    }

    /// What the last call returned.
    #[inline]
    pub(crate) fn returned(&self) -> Words {
        // SAFETY: the memory starts with the reserved globals.
        unsafe { load(self.globals_ptr().add(RETURN as usize), Usage::bits(3)) }
    }

    /// A function that has been translated. It is good until the machine is next idle.
    #[inline]
    pub(crate) fn translated(&self, func: Func) -> Option<&Routine> {
        Some(&self.fast.gates.get(func.0 as usize)?.code()?.routine)
    }

    /// Runs a function as threaded code, if it is or should be translated.
    pub(crate) fn run_fast(&self, routine: &Routine) -> Option<Result<(), Fault>> {
        self.run_gate(self.warm_gate(routine)?)
    }

    #[inline(always)]
    fn run_gate(&self, gate: &Gate) -> Option<Result<(), Fault>> {
        let code = gate.code().filter(|_| self.running.depth.get() < DEEP)?;
        // SAFETY: the gate has code, which the catalogue made for the driver of these techniques.
        Some(unsafe {
            match uses_tail_calls(self.config.techniques) {
                true => self.run_code::<{ cfg!(tail_calls) }>(gate, code),
                false => self.run_code::<false>(gate, code),
            }
        })
    }

    /// Keeps the locals of a function that is active, or whose locals are in place, over the call.
    ///
    /// # Safety
    /// `code` must be that of the gate and made for this driver, and the depth below [`DEEP`].
    #[inline(always)]
    unsafe fn run_code<const TAIL: bool>(&self, gate: &Gate, code: &Code) -> Result<(), Fault> {
        let registers = Registers::at(ptr::null(), self);
        // SAFETY: the caller's promise.
        unsafe {
            if gate.is_ready.get() {
                return enter::<TAIL>(self, gate, &registers);
            }
            if gate.can_reenter() {
                return reenter::<TAIL>(self, gate, &registers);
            }
            let locals = &self.memory.words[code.locals.start as usize..code.locals.end as usize];
            let mark = self.running.save(locals)?;
            let result = descend::<TAIL>(self, gate, &registers);
            self.running.restore(locals, mark);
            result
        }
    }

    /// Runs code as the rest of the function that is running.
    pub(super) fn run_in_place(&self, code: &Code) -> Result<(), Fault> {
        let (first, registers) =
            (code.first_handler(), Registers::at(code.words.as_ptr().cast(), self));
        // SAFETY: the catalogue made the code for the driver of these techniques.
        unsafe {
            match uses_tail_calls(self.config.techniques) {
                true => drive::<{ cfg!(tail_calls) }>(first, registers, self),
                false => drive::<false>(first, registers, self),
            }
        }
    }

    /// A call that found its gate not ready, or no fuel.
    #[inline(never)]
    pub(crate) fn call_slowly(
        &self,
        func: Func,
        details: Details,
        is_bound: bool,
    ) -> Result<(), Fault> {
        if self.running.fuel.get() == 0 {
            self.sample_call(func);
        }
        self.spend()?;
        let gate =
            self.fast.gates.get(func.0 as usize).filter(|gate| is_bound || gate.is_plain.get());
        let dispatch = || self.dispatch(func, details.count, Caller::Code(details.caller));
        gate.and_then(|gate| self.run_gate(gate)).unwrap_or_else(dispatch)
    }
}

/// A call that found its gate not ready, or no fuel. Mostly that is recursion.
///
/// # Safety
/// The gate must be one of the machine's, and any code of it made for this driver.
#[inline(never)]
pub(super) unsafe fn call_gate<const TAIL: bool>(
    vm: &Vm,
    gate: &Gate,
    details: Details,
    is_bound: bool,
) -> Result<(), Fault> {
    let is_direct = is_bound || gate.is_plain.get();
    // SAFETY: the caller's promise; a gate that has steps is open.
    unsafe {
        if gate.can_reenter() && is_direct && vm.running.depth.get() < DEEP && vm.running.burn() {
            return reenter::<TAIL>(vm, gate, &Registers::at(ptr::null(), vm));
        }
        if gate.is_ready.get() && !is_direct && vm.running.depth.get() < DEEP && vm.running.burn() {
            return call_guarded::<TAIL>(vm, gate, details);
        }
        let func = ptr::from_ref(gate).offset_from(vm.fast.gates.as_ptr());
        vm.call_slowly(Func(func as u32), details, is_bound)
    }
}

/// A call of a hook or of what it wraps, which lacks nothing but its guard.
///
/// # Safety
/// As for [`enter`].
#[inline(never)]
unsafe fn call_guarded<const TAIL: bool>(
    vm: &Vm,
    gate: &Gate,
    details: Details,
) -> Result<(), Fault> {
    // SAFETY: the caller's promise; a gate that is ready has code.
    unsafe {
        let Code { routine, standing, .. } = &*gate.code.get();
        let run = || enter::<TAIL>(vm, gate, &Registers::at(ptr::null(), vm));
        vm.dispatch_with(routine, standing, details.count, details.caller, run)
    }
}
