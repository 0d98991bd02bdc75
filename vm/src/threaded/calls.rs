//! The steps that make calls.

use std::marker::PhantomData;

use multiprogs_dat::RETURN;

use super::Threaded;
use super::catalogue::{Action, Shape, Shapes};
use super::driver::{Exit, Registers};
use super::gate::{Gate, call_gate, call_slowly, enter, record, reenter};
use super::operands::{Absent, Mode, Place, Usage, load};
use super::steps::{Step, step};
use crate::execute::{HostFunction, Machine, Ran};
use crate::tiers::DEEP;
use crate::{Func, ProgsId, Site};

/// The last operand but one of every call.
#[derive(Clone, Copy)]
#[repr(C, align(4))]
pub(super) struct Details {
    pub count: u8,
    pub caller: ProgsId,
}

impl Details {
    pub fn to_word(self) -> u32 {
        u32::from_ne_bytes([self.count, self.caller.0, 0, 0])
    }
}

/// Publishes the site of a call, and returns the depth.
///
/// # Safety
/// The next operand must be a [`Site`].
#[inline(always)]
unsafe fn depart(r: &mut Registers, machine: &Machine) -> u32 {
    let depth = machine.stack.depth.get();
    // SAFETY: every depth has a record, which starts with its site.
    unsafe { record(machine, depth).cast::<Site>().write(r.operand()) };
    depth
}

/// Takes up the registers again after a call, with its result in the accumulators.
///
/// # Safety
/// The next operand must be the word that says whether the code has been invalidated.
#[inline(always)]
unsafe fn arrive(r: &mut Registers, machine: &Machine, result: Ran) -> Result<(), Exit> {
    result?;
    *r = Registers::at(r.ip, machine);
    // SAFETY: that word is there, and the memory starts with the return globals.
    unsafe {
        if r.operand::<u32>() != 0 {
            return Err(Exit::Invalidated);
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
    unsafe fn run<const TAIL: bool>(r: &mut Registers, machine: &Machine) -> Result<(), Exit> {
        let is_bound = const { matches!(A::MODE, Mode::Absent) };
        // SAFETY: these are the operands of a call; and a gate that is ready is open.
        unsafe {
            let func = A::read(r, machine, Usage::WORD)?[0];
            let gate = if is_bound {
                Some(r.operand::<&Gate>())
            } else {
                Threaded::of(machine).gates.get(func as usize)
            };
            let (depth, details) = (depart(r, machine), r.operand());
            let result = match gate {
                Some(gate) if gate.can_enter(is_bound) && depth < DEEP && machine.budget.burn() => {
                    enter::<TAIL>(machine, gate, r)
                }
                Some(gate) => {
                    std::hint::cold_path();
                    call_gate::<TAIL>(machine, gate, details, is_bound)
                }
                None => {
                    std::hint::cold_path();
                    call_slowly(machine, Func(func), details)
                }
            };
            arrive(r, machine, result)
        }
    }
}

/// A function's call of itself, when it has locals to keep.
pub(super) struct Recurse;

impl Step for Recurse {
    const SHAPES: Shapes = Shapes::one(Shape { action: Action::Recurse, modes: [Mode::Absent; 4] });

    #[inline(always)]
    unsafe fn run<const TAIL: bool>(r: &mut Registers, machine: &Machine) -> Result<(), Exit> {
        // SAFETY: these are the operands of a bound call; and such a gate is open.
        unsafe {
            let (gate, depth, details) = (r.operand::<&Gate>(), depart(r, machine), r.operand());
            let result = if gate.can_reenter() && depth < DEEP && machine.budget.burn() {
                reenter::<TAIL>(machine, gate, r)
            } else {
                std::hint::cold_path();
                call_gate::<TAIL>(machine, gate, details, true)
            };
            arrive(r, machine, result)
        }
    }
}

step! {
    /// The code's own list of calls keeps the builtin alive.
    CallBuiltin<>: Action::CallBuiltin, [Absent, Absent, Absent, Absent],
    |r, machine| {
        let builtin = &*r.operand::<*const HostFunction>();
        depart(r, machine);
        // If there is no fuel, the slice ends at the next loop or call.
        machine.budget.burn();
        let result = builtin.call(machine, r.operand::<Details>().count);
        arrive(r, machine, result)
    }
}
