//! The steps that make calls.

use std::marker::PhantomData;

use multiprogs_dat::RETURN;

use super::catalogue::{Action, Shape, Shapes};
use super::gate::{DEEP, Gate, call_gate, enter, reenter};
use super::machine::{Exit, Registers};
use super::operands::{Absent, Mode, Place, Usage, load};
use super::steps::{Step, step};
use crate::builtin::Builtin;
use crate::{Fault, Func, ProgsId, Site, Vm};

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

/// Takes up the registers again after a call, with its result in the accumulators.
#[inline(always)]
unsafe fn arrive(r: &mut Registers, vm: &Vm, result: Result<(), Fault>) -> Result<(), Exit> {
    result?;
    *r = Registers::at(r.ip, vm);
    // SAFETY: the caller's promise; the word may have been changed during the call.
    unsafe {
        if r.operand::<u32>() != 0 {
            return Err(Exit::Outdated);
        }
        let result = r.base.cast::<u32>().add(RETURN as usize);
        r.word = result.read_volatile();
        r.vector = load(result, Usage::of(3, true)).map(f32::from_bits);
        r.float = r.vector[0];
    }
    Ok(())
}

/// Calls the function in `A`; or if that is absent, the one whose gate is in the code.
pub(super) struct Call<A>(PhantomData<A>);

impl<A: Place> Step for Call<A> {
    const SHAPES: Shapes = Shapes::one(Shape {
        action: Action::Call,
        modes: [A::MODE, Mode::Absent, Mode::Absent, Mode::Absent],
    });

    #[inline(always)]
    unsafe fn run<const TAIL: bool>(r: &mut Registers, vm: &Vm) -> Result<(), Exit> {
        let is_bound = const { matches!(A::MODE, Mode::Absent) };
        // SAFETY: these are the operands of a call; and a gate that is ready is open.
        unsafe {
            let func = A::read(r, vm, Usage::WORD)?[0];
            let gate = if is_bound {
                Some(r.operand::<&Gate>())
            } else {
                vm.fast.gates.get(func as usize)
            };
            let (depth, details) = (depart(r, vm), r.operand());
            let result = match gate {
                Some(gate) if gate.can_enter(is_bound) && depth < DEEP && vm.running.burn() => {
                    enter::<TAIL>(vm, gate, r)
                }
                Some(gate) => {
                    std::hint::cold_path();
                    call_gate::<TAIL>(vm, gate, details, is_bound)
                }
                None => {
                    std::hint::cold_path();
                    vm.call_slowly(Func(func), details, false)
                }
            };
            arrive(r, vm, result)
        }
    }
}

/// A function's call of itself, when it has locals to keep.
pub(super) struct Recurse;

impl Step for Recurse {
    const SHAPES: Shapes = Shapes::one(Shape { action: Action::Recurse, modes: [Mode::Absent; 4] });

    #[inline(always)]
    unsafe fn run<const TAIL: bool>(r: &mut Registers, vm: &Vm) -> Result<(), Exit> {
        // SAFETY: these are the operands of a bound call; and such a gate is open.
        unsafe {
            let (gate, depth, details) = (r.operand::<&Gate>(), depart(r, vm), r.operand());
            let result = if gate.can_reenter() && depth < DEEP && vm.running.burn() {
                reenter::<TAIL>(vm, gate, r)
            } else {
                std::hint::cold_path();
                call_gate::<TAIL>(vm, gate, details, true)
            };
            arrive(r, vm, result)
        }
    }
}

step! {
    /// The code's own list of calls keeps the builtin alive.
    CallBuiltin<>: Action::CallBuiltin, [Absent, Absent, Absent, Absent],
    |r, vm| {
        let builtin = &*r.operand::<*const Builtin>();
        depart(r, vm);
        let result = (builtin.run)(vm, r.operand::<Details>().count);
        arrive(r, vm, result)
    }
}
