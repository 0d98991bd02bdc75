//! What each kind of instruction does, generic over where its operands are.

use multiprogs_dat::{Op, RETURN, Words};

use super::catalogue::{Action, Shape, Shapes};
use super::driver::{Exit, Registers};
use super::operands::{self, Absent, Denial, Mode, Place, Slot, Usage};
use crate::execute::{Machine, check_bounds};
use crate::image::StateSlots;
use crate::optimise::Calc;
use crate::{ProgsId, Value};

pub(super) trait Step {
    const SHAPES: Shapes;

    /// # Safety
    /// The next words of code must be the operands that `emit` writes for [`Step::SHAPES`].
    unsafe fn run<const TAIL: bool>(r: &mut Registers, machine: &Machine) -> Result<(), Exit>;
}

/// Declares a step: its type parameters, its action, the places of its three arguments and its
/// result, and its body.
macro_rules! step {
    (
        $(#[$doc:meta])*
        $name:ident<$($parameter:ident: $bound:path),*>: $action:expr, [$($place:ty),*],
        |$r:ident, $machine:pat_param| $body:block
    ) => {
        $(#[$doc])*
        pub(super) struct $name<$($parameter),*>(std::marker::PhantomData<($($parameter,)*)>);

        impl<$($parameter: $bound),*> Step for $name<$($parameter),*> {
            const SHAPES: Shapes = Shapes::one(Shape { action: $action, modes: [$(<$place>::MODE),*] });

            #[inline(always)]
            unsafe fn run<const TAIL: bool>($r: &mut Registers, $machine: &Machine) -> Result<(), Exit> {
                // SAFETY: the body reads the operands of the places above, in that order.
                #[allow(unused_unsafe, reason = "a few steps have no operands")]
                unsafe { $body }
            }
        }
    };
}
pub(super) use step;

/// A value that is known when the handler is compiled.
pub(super) trait Known<T> {
    const VALUE: T;
}

step! {
    Move<W: Known<u8>, A: Place, To: Place>: Action::Move(W::VALUE), [A, Absent, Absent, To],
    |r, machine| {
        let in_floats = const { matches!(A::MODE, Mode::Acc) || matches!(To::MODE, Mode::Acc | Mode::Slot) };
        let usage = Usage { width: W::VALUE, as_float: in_floats && W::VALUE == 3 };
        if const { W::VALUE == 1 && matches!(To::MODE, Mode::Acc | Mode::Slot) } {
            // Its type is not known, and loading it twice is quicker than converting it.
            let address = A::address(r, machine)?;
            let float = address.cast::<f32>().read_volatile();
            To::write(r, machine, usage, [address.read_volatile(), 0, 0])?;
            r.float = float;
            return Ok(());
        }
        let value = A::read(r, machine, usage)?;
        Ok(To::write(r, machine, usage, value)?)
    }
}

step! {
    Compute<C: Known<Calc>, A: Place, B: Place, To: Place>: Action::Calc(C::VALUE), [A, B, Absent, To],
    |r, machine| {
        let [a, b] = arguments::<C, A, B>(r, machine)?;
        let usage = const { Usage::of(C::VALUE.widths()[2], C::VALUE.gives_float()) };
        let result = eval(C::VALUE, a, b, r, machine);
        Ok(To::write(r, machine, usage, result)?)
    }
}

step! {
    Branch<C: Known<Calc>, When: Known<bool>, A: Place, B: Place>:
    Action::Branch(C::VALUE, When::VALUE), [A, B, Absent, Absent],
    |r, machine| {
        let [a, b] = arguments::<C, A, B>(r, machine)?;
        let distance = r.operand::<i32>() as isize;
        if holds(C::VALUE, a, b, r, machine) == When::VALUE { Err(Exit::Jump(distance)) } else { Ok(()) }
    }
}

step! {
    Jump<>: Action::Jump, [Absent, Absent, Absent, Absent],
    |r, _| { Err(Exit::Jump(r.operand::<i32>() as isize)) }
}

step! {
    /// The result goes to an address that needs no operand. If that came late, the processor would
    /// let the caller's load overtake the store, and then have to start again.
    Return<A: Place>: Action::Return, [A, Absent, Absent, Absent],
    |r, machine| {
        if const { !matches!(A::MODE, Mode::Absent) } {
            let usage = Usage { width: 3, as_float: const { matches!(A::MODE, Mode::Acc) } };
            let value = A::read(r, machine, usage)?;
            operands::store(r.base.cast::<u32>().add(RETURN as usize), usage, value);
        }
        Err(Exit::Return)
    }
}

step! {
    State<E: Place>: Action::State, [Slot, Slot, E, Absent],
    |r, machine| {
        let [frame, ..] = Slot::read(r, machine, Usage::WORD)?;
        let [think, ..] = Slot::read(r, machine, Usage::WORD)?;
        let nextthink = E::address(r, machine)?;
        let time = r.base.cast::<u32>().add(StateSlots::TIME as usize).read();
        nextthink.write(Op::AddF.eval([time, 0, 0], StateSlots::INTERVAL.to_words())[0]);
        r.entity.add(r.operand::<u32>() as usize).cast::<u32>().write(frame);
        r.entity.add(r.operand::<u32>() as usize).cast::<u32>().write(think);
        Ok(())
    }
}

step! {
    CheckWritable<A: Place>: Action::CheckWritable, [A, Absent, Absent, Absent],
    |r, machine| { Ok(A::writable(r, machine).map(drop)?) }
}

step! {
    FieldAddress<>: Action::FieldAddress, [Slot, Slot, Absent, Slot],
    |r, machine| {
        let [entity, field] = two_words::<Slot, Slot>(r, machine)?;
        let address = machine.memory.entities.locate_writable(entity, field, 1)?;
        Ok(Slot::write(r, machine, Usage::WORD, [address * 4, 0, 0])?)
    }
}

step! {
    LoadField<W: Known<u8>>: Action::LoadField(W::VALUE), [Slot, Slot, Absent, Slot],
    |r, machine| {
        let [entity, field] = two_words::<Slot, Slot>(r, machine)?;
        let address = machine.memory.entities.locate(entity, field, W::VALUE)?;
        Ok(Slot::write(r, machine, Usage::bits(W::VALUE), machine.memory.read(address, W::VALUE.into()))?)
    }
}

step! {
    StoreField<W: Known<u8>>: Action::StoreField(W::VALUE), [Slot, Slot, Slot, Absent],
    |r, machine| {
        let [entity, field] = two_words::<Slot, Slot>(r, machine)?;
        let (value, writer) = stored(r, machine, W::VALUE)?;
        let address = machine.memory.entities.locate_store(entity, field, W::VALUE, writer)?;
        machine.memory.write(address, W::VALUE.into(), value);
        Ok(())
    }
}

step! {
    LoadPointer<W: Known<u8>, A: Place, B: Place, To: Place>: Action::LoadPointer(W::VALUE), [A, B, Absent, To],
    |r, machine| {
        let [pointer, index] = two_words::<A, B>(r, machine)?;
        let address = machine.memory.dereference(pointer, index, W::VALUE)?;
        Ok(To::write(r, machine, Usage::bits(W::VALUE), machine.memory.read(address, W::VALUE.into()))?)
    }
}

step! {
    StorePointer<W: Known<u8>, A: Place>: Action::StorePointer(W::VALUE), [A, Slot, Slot, Absent],
    |r, machine| {
        let [pointer, index] = two_words::<A, Slot>(r, machine)?;
        let address = machine.memory.dereference(pointer, index, W::VALUE)?;
        let (value, writer) = stored(r, machine, W::VALUE)?;
        machine.memory.store(address, W::VALUE, value, writer);
        Ok(())
    }
}

step! {
    StoreFunction<>: Action::StoreFunction, [Slot, Slot, Absent, Absent],
    |r, machine| {
        let [pointer, ..] = Slot::read(r, machine, Usage::WORD)?;
        let ([function, ..], addon) = stored(r, machine, 1)?;
        Ok(machine.store_function(pointer, function, addon)?)
    }
}

step! {
    BoundCheck<A: Place>: Action::BoundCheck, [A, Slot, Slot, Absent],
    |r, machine| {
        let [index, ..] = A::read(r, machine, Usage::WORD)?;
        let [low, end] = two_words::<Slot, Slot>(r, machine)?;
        Ok(check_bounds(index as i32, low, end)?)
    }
}

/// # Safety
/// The next operands must be those of `A` and `B`.
#[inline(always)]
unsafe fn two_words<A: Place, B: Place>(
    r: &mut Registers,
    machine: &Machine,
) -> Result<[u32; 2], Denial> {
    // SAFETY: those are the next operands.
    unsafe { Ok([A::read(r, machine, Usage::WORD)?[0], B::read(r, machine, Usage::WORD)?[0]]) }
}

/// The slot that a store takes, and the progs whose number follows that in the code.
///
/// # Safety
/// The next operands must be those two.
#[inline(always)]
unsafe fn stored(
    r: &mut Registers,
    machine: &Machine,
    width: u8,
) -> Result<(Words, ProgsId), Denial> {
    // SAFETY: those are the next operands.
    unsafe { Ok((Slot::read(r, machine, Usage::bits(width))?, ProgsId(r.operand::<u32>() as u8))) }
}

/// # Safety
/// The next operands must be those of `A` and `B`.
#[inline(always)]
unsafe fn arguments<C: Known<Calc>, A: Place, B: Place>(
    r: &mut Registers,
    machine: &Machine,
) -> Result<[Words; 2], Denial> {
    let ([a, b, _], as_float) = const { (C::VALUE.widths(), C::VALUE.takes_floats()) };
    const { assert!(matches!(B::MODE, Mode::Absent) == (C::VALUE.widths()[1] == 0)) };
    // SAFETY: those are the next operands.
    unsafe {
        Ok([
            A::read(r, machine, Usage::of(a, as_float))?,
            B::read(r, machine, Usage::of(b, as_float))?,
        ])
    }
}

/// # Safety
/// `machine` must be running threaded code.
#[inline(always)]
unsafe fn eval(calc: Calc, a: Words, b: Words, r: &mut Registers, machine: &Machine) -> Words {
    match calc {
        #[cfg(target_arch = "x86_64")]
        Calc::Op(op @ (Op::BitAndF | Op::BitOrF)) => x86::bitwise(op, a, b),
        Calc::Op(op) => op.eval_with(a, b, truncate),
        // SAFETY: it is.
        Calc::Text(Op::NeW) => unsafe {
            r.aside(machine, || machine.compare_strings(a[0], b[0])).to_words()
        },
        Calc::Text(op) => {
            let is_same = match machine.strings.known_to_be_same(a[0], b[0]) {
                Some(is_same) => is_same,
                // SAFETY: it is.
                None => unsafe { r.aside(machine, || is_same_text(machine, a[0], b[0])) },
            };
            op.eval([u32::from(!is_same), 0, 0], [0; 3])
        }
        Calc::Intrinsic(intrinsic) => intrinsic.eval(machine, a),
    }
}

#[cold]
#[inline(never)]
fn is_same_text(machine: &Machine, a: u32, b: u32) -> bool {
    machine.strings.identity(a) == machine.strings.identity(b)
}

/// Whether a result has any bit set.
///
/// # Safety
/// As for [`eval`].
#[inline(always)]
unsafe fn holds(calc: Calc, a: Words, b: Words, r: &mut Registers, machine: &Machine) -> bool {
    match calc {
        // A test of flags need not convert the common bits back to a float.
        Calc::Op(Op::BitAndF) => truncate(f32::from_words(a)) & truncate(f32::from_words(b)) != 0,
        // SAFETY: our caller has promised the same.
        _ => unsafe { eval(calc, a, b, r, machine)[0] != 0 },
    }
}

#[cfg(not(target_arch = "x86_64"))]
use multiprogs_dat::truncate;
#[cfg(target_arch = "x86_64")]
use x86::truncate;

/// [`multiprogs_dat::truncate`] is defined as what these instructions do.
#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use super::{Op, Value, Words};

    #[inline(always)]
    pub fn truncate(value: f32) -> i32 {
        // SAFETY: every x86-64 has SSE2.
        unsafe { _mm_cvttss_si32(_mm_set_ss(value)) }
    }

    /// `&` or `|` of floats, without leaving the float registers.
    #[inline(always)]
    pub fn bitwise(op: Op, a: Words, b: Words) -> Words {
        // SAFETY: every x86-64 has SSE2.
        unsafe {
            let a = _mm_cvttps_epi32(_mm_set_ss(f32::from_words(a)));
            let b = _mm_cvttps_epi32(_mm_set_ss(f32::from_words(b)));
            let bits = if op == Op::BitAndF { _mm_and_si128(a, b) } else { _mm_or_si128(a, b) };
            _mm_cvtss_f32(_mm_cvtepi32_ps(bits)).to_words()
        }
    }
}
