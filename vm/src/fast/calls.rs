//! Calls into and out of threaded code. A QuakeC call is a native call, so that returns are
//! predicted and a fault unwinds by returning.
//!
//! A function's registers are at fixed addresses. They are saved only when it is entered while
//! already active, and only if some of them outlive a call.

use std::cell::Cell;
use std::ptr;

use multiprogs_dat::{RETURN, Words};

use super::Code;
use super::catalogue::{Action, Shape, Shapes};
use super::emit::{SPILL_WORDS, spill_area};
use super::machine::{Exit, Registers, drive, uses_tail_calls};
use super::operands::{Absent, Place, Usage, load};
use super::steps::{Step, step};
use crate::builtin::Builtin;
use crate::execute::{Caller, Routine};
use crate::optimise::MAX_INLINE_DEPTH;
use crate::{Fault, Func, MAX_DEPTH, ProgsId, Site, Vm};

/// From here on calls go to the reference engine, so that the stack overflows at the same call
/// whether or not that was inlined.
pub(crate) const DEEP: u32 = MAX_DEPTH as u32 - MAX_INLINE_DEPTH;

/// The way into one function's code. All zeros is a function that has none.
pub(super) struct Gate {
    entry: Cell<*const u32>,
    code: Cell<*const Code>,
    /// Whether it can be entered with nothing saved: now, while it is active, and when it is not.
    is_ready: Cell<bool>,
    is_reentrant: Cell<bool>,
    is_ready_at_rest: Cell<bool>,
    /// Whether anyone may call it without going through [`Vm::dispatch`].
    is_plain: Cell<bool>,
    parameters: Cell<u8>,
    is_refused: Cell<bool>,
    calls: Cell<u16>,
}

// SAFETY: its fields are pointers, integers and flags in cells.
unsafe impl bytemuck::Zeroable for Gate {}

impl Gate {
    /// `code` must be kept until the gate is closed and no QuakeC is running.
    pub fn open(&self, code: &Code, is_plain: bool) {
        self.entry.set(code.words.as_ptr().cast());
        self.code.set(code);
        self.is_ready.set(!code.always_saves);
        self.is_ready_at_rest.set(!code.always_saves);
        self.is_reentrant.set(code.locals.is_empty());
        self.is_plain.set(is_plain);
        self.parameters.set(code.routine.function().parameters().len() as u8);
    }

    /// Leads an open gate to other code that does the same, and is kept as long.
    #[cfg(feature = "jit")]
    pub fn redirect(&self, entry: *const u32) {
        self.entry.set(entry);
    }

    pub fn close(&self) {
        self.code.set(ptr::null());
        let flags = [&self.is_ready, &self.is_ready_at_rest, &self.is_plain, &self.is_refused];
        flags.into_iter().for_each(|flag| flag.set(false));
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

/// Runs the code of a gate that is ready, one level below `depth`.
///
/// # Safety
/// The gate must be open, its code made for this driver, and `base` the machine's memory.
#[inline(always)]
pub(super) unsafe fn enter<const TAIL: bool>(
    vm: &Vm,
    gate: &Gate,
    base: *mut u8,
    fuel: i64,
    depth: u32,
) -> Result<(), Fault> {
    gate.is_ready.set(gate.is_reentrant.get());
    vm.running.depth.set(depth + 1);
    // SAFETY: the caller's promise.
    let result = unsafe { drive::<TAIL>(Registers::at(gate.entry.get(), base, fuel), vm) };
    vm.running.depth.set(depth);
    gate.is_ready.set(gate.is_ready_at_rest.get());
    result
}

impl Vm {
    /// Runs a function for the host, if that needs nothing but a jump into its code.
    #[inline]
    pub(crate) fn run_ready(&self, func: Func, count: u8) -> Option<Result<(), Fault>> {
        let gate = self.fast.gates.get(func.0 as usize)?;
        let is_simple =
            gate.is_ready.get() && gate.is_plain.get() && gate.parameters.get() <= count;
        if is_simple { self.run_gate(gate) } else { None }
    }

    /// What the last call returned.
    #[inline]
    pub(crate) fn returned(&self) -> Words {
        // SAFETY: the memory starts with the reserved globals.
        unsafe { load(self.globals_ptr().add(RETURN as usize), 3) }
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
        let (code, depth) = (gate.code()?, self.running.depth.get());
        if depth >= DEEP {
            return None;
        }
        let (base, fuel) = (self.globals_ptr().cast(), self.running.fuel.get() as i64);
        // SAFETY: the gate has code, which the catalogue made for the driver of these techniques.
        let run = || unsafe {
            match uses_tail_calls(self.config.techniques) {
                true => enter::<{ cfg!(tail_calls) }>(self, gate, base, fuel, depth),
                false => enter::<false>(self, gate, base, fuel, depth),
            }
        };
        Some(if gate.is_ready.get() { run() } else { self.saving(code, gate, run) })
    }

    /// Runs code as the rest of the function that is running.
    pub(super) fn run_in_place(&self, code: &Code) -> Result<(), Fault> {
        let (base, fuel) = (self.globals_ptr().cast(), self.running.fuel.get() as i64);
        let registers = Registers::at(code.words.as_ptr().cast(), base, fuel);
        // SAFETY: the catalogue made the code for the driver of these techniques.
        unsafe {
            match uses_tail_calls(self.config.techniques) {
                true => drive::<{ cfg!(tail_calls) }>(registers, self),
                false => drive::<false>(registers, self),
            }
        }
    }

    /// Keeps the locals of a function that is active, or whose locals are in place, over a call.
    #[inline(always)]
    fn saving(
        &self,
        code: &Code,
        gate: &Gate,
        run: impl FnOnce() -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let was_ready = gate.is_ready.get();
        let locals = &self.memory.words[code.locals.start as usize..code.locals.end as usize];
        let result = if locals.len() <= SPILL_WORDS {
            let depth = self.running.depth.get();
            let spill =
                &self.memory.words[spill_area(&self.memory, depth) as usize..][..locals.len()];
            copy(locals, spill);
            let result = run();
            copy(spill, locals);
            result
        } else {
            let mark = self.running.save(locals);
            let result = run();
            self.running.restore(locals, mark);
            result
        };
        // The call around this one still has the registers, unless there is other code by now.
        if ptr::eq(gate.code.get(), code) {
            gate.is_ready.set(was_ready);
        }
        result
    }

    /// A call that found its gate not ready, or no fuel.
    #[inline(never)]
    pub(crate) fn call_slowly(
        &self,
        func: Func,
        details: Details,
        is_bound: bool,
    ) -> Result<(), Fault> {
        #[cfg(feature = "jit")]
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

/// A word at a time: these few were stored so, and a wider load of them would stall.
#[inline(always)]
fn copy(from: &[Cell<u32>], to: &[Cell<u32>]) {
    for (from, to) in from.iter().zip(to) {
        // SAFETY: it is one word, in a cell.
        to.set(unsafe { from.as_ptr().read_volatile() });
    }
}

/// The last operand but one of every call.
#[derive(Clone, Copy)]
#[repr(C, align(4))]
pub(crate) struct Details {
    pub count: u8,
    pub caller: ProgsId,
}

impl Details {
    pub fn to_word(self) -> u32 {
        u32::from_ne_bytes([self.count, self.caller.0, 0, 0])
    }
}

/// Publishes the site of a call, and returns the depth.
#[inline(always)]
unsafe fn depart(r: &mut Registers, vm: &Vm) -> u32 {
    let depth = vm.running.depth.get();
    // SAFETY: the caller's promise; and there is a site for every depth up to the limit.
    unsafe { vm.running.sites.get_unchecked(depth as usize).set(r.operand::<Site>()) };
    depth
}

/// Takes up the registers again after a call, with its result in the accumulator.
#[inline(always)]
unsafe fn arrive(r: &mut Registers, vm: &Vm, result: Result<(), Fault>) -> Result<(), Exit> {
    result?;
    *r = Registers::at(r.ip, vm.globals_ptr().cast(), vm.running.fuel.get() as i64);
    // SAFETY: the caller's promise; the word may have been changed during the call.
    unsafe {
        if r.operand::<u32>() != 0 {
            return Err(Exit::Outdated);
        }
        let result = r.base.cast::<u32>().add(RETURN as usize);
        (r.word, r.float) = (result.read(), result.cast::<f32>().read_volatile());
    }
    Ok(())
}

step! {
    /// Calls the function in `A`; or if that is absent, the one whose number is in the code.
    Call<A: Place>: Action::Call, [A, Absent, Absent, Absent],
    |r, vm, enter| {
        let is_bound = const { matches!(A::MODE, super::operands::Mode::Absent) };
        let func = if is_bound { r.operand() } else { A::read(r, vm, Usage::WORD)?[0] };
        let (depth, details) = (depart(r, vm), r.operand());
        let result = match vm.fast.gates.get(func as usize) {
            Some(gate) if gate.is_ready.get() && (is_bound || gate.is_plain.get()) && depth < DEEP && r.fuel > 0 => {
                enter(vm, gate, r.base, r.fuel - 1, depth)
            }
            _ => {
                std::hint::cold_path();
                vm.running.fuel.set(r.fuel as u64);
                vm.call_slowly(Func(func), details, is_bound)
            }
        };
        arrive(r, vm, result)
    }
}

step! {
    /// A function's call of itself, when it has locals to keep.
    Recurse<>: Action::Recurse, [Absent, Absent, Absent, Absent],
    |r, vm, enter| {
        let (func, depth, details) = (r.operand::<u32>(), depart(r, vm), r.operand());
        let open = vm.fast.gates.get(func as usize).and_then(|gate| Some((gate, gate.code()?)));
        let result = match open {
            Some((gate, code)) if code.locals.len() <= SPILL_WORDS && depth < DEEP && r.fuel > 0 => {
                let (base, fuel) = (r.base, r.fuel - 1);
                vm.saving(code, gate, || enter(vm, gate, base, fuel, depth))
            }
            _ => {
                std::hint::cold_path();
                vm.running.fuel.set(r.fuel as u64);
                vm.call_slowly(Func(func), details, true)
            }
        };
        arrive(r, vm, result)
    }
}

step! {
    /// The code's own list of calls keeps the builtin alive.
    CallBuiltin<>: Action::CallBuiltin, [Absent, Absent, Absent, Absent],
    |r, vm| {
        let builtin = &*r.operand::<*const Builtin>();
        depart(r, vm);
        vm.running.fuel.set(r.fuel as u64);
        let result = (builtin.run)(vm, r.operand::<Details>().count);
        arrive(r, vm, result)
    }
}
