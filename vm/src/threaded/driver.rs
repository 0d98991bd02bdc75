//! The registers of threaded code, and the two ways of getting from one handler to the next.
//!
//! A handler is given the registers as arguments. In an optimised build it ends by jumping to the
//! next with them still in place; otherwise it parks them and returns to a loop.

use std::any::Any;
use std::rc::Rc;

use super::operands::Denial;
use super::steps::Step;
use super::{Compiled, Mark, Threaded};
use crate::execute::{Machine, Ran};
use crate::optimise::Origin;
use crate::tiers::{Code, Tiers};
use crate::{Cause, Fault, Techniques};

/// Whether this build turns a handler's last call into a jump. The build script says where LLVM does
/// that. It cannot see every flag, but any way of turning optimisation off turns assertions on.
pub(super) const TAIL_CALLS: bool = cfg!(tail_calls) && !cfg!(debug_assertions);

/// Declares what jumps to a handler, with a calling convention that passes all of a handler's
/// arguments in registers. On x86-64 Windows, Rust's own has registers for only four.
macro_rules! in_registers {
    ([$($before:tt)*] fn $($after:tt)*) => {
        #[cfg(all(windows, target_arch = "x86_64"))]
        #[allow(improper_ctypes_definitions, reason = "only Rust calls it")]
        $($before)* extern "sysv64-unwind" fn $($after)*
        #[cfg(not(all(windows, target_arch = "x86_64")))]
        $($before)* fn $($after)*
    };
}

in_registers! {
    [pub(super) type Handler = unsafe] fn(*const u32, *mut u8, &Machine, *mut u8, u32, f32, f32, f32, f32) -> Ran;
}

/// The words of code that a pointer takes.
pub(super) const POINTER_WORDS: usize = size_of::<usize>() / 4;

#[derive(Clone, Copy)]
pub(super) struct Registers {
    /// The next word of code.
    pub ip: *const u32,
    /// The machine's memory.
    pub base: *mut u8,
    /// `base` plus the entity value that was checked last.
    pub entity: *mut u8,
    /// The last scalar result, as bits and again as a float.
    pub word: u32,
    pub float: f32,
    /// The last vector result.
    pub vector: [f32; 3],
}

impl Registers {
    #[inline(always)]
    pub fn at(ip: *const u32, machine: &Machine) -> Registers {
        let base = machine.globals_ptr().cast();
        Registers { ip, base, entity: base, word: 0, float: 0.0, vector: [0.0; 3] }
    }

    /// Runs something rare with the registers parked. To keep them over a call in any other way
    /// would give the handler a stack frame on its usual path too.
    ///
    /// # Safety
    /// `machine` must be running threaded code.
    #[inline(always)]
    pub unsafe fn aside<T>(&mut self, machine: &Machine, task: impl FnOnce() -> T) -> T {
        // SAFETY: it is.
        let aside = || unsafe { &Threaded::of(machine).aside };
        aside().set(*self);
        let result = task();
        *self = aside().get();
        result
    }

    /// Takes the next operand.
    ///
    /// # Safety
    /// The code must hold a `T` there.
    #[inline(always)]
    pub unsafe fn operand<T>(&mut self) -> T {
        // SAFETY: rule 3; and an operand is never the last word of its code.
        unsafe {
            let value = self.ip.cast::<T>().read_unaligned();
            self.ip = self.ip.byte_add(size_of::<T>());
            value
        }
    }

    /// The handler at `ip`.
    ///
    /// # Safety
    /// The code must hold one there.
    #[inline(always)]
    pub unsafe fn handler(&self) -> Handler {
        // SAFETY: it does.
        unsafe { self.ip.cast::<Handler>().read_unaligned() }
    }

    /// # Safety
    /// `handler` must be the one at `ip`, in live code of `machine`, and the pointers must be as named.
    #[inline(always)]
    unsafe fn pass_to(self, handler: Handler, machine: &Machine) -> Ran {
        let Registers { ip, base, entity, word, float, vector: [x, y, z] } = self;
        // SAFETY: that is all that a handler needs.
        unsafe { handler(ip, base, machine, entity, word, float, x, y, z) }
    }
}

impl Default for Registers {
    fn default() -> Self {
        let (ip, base) = (std::ptr::null(), std::ptr::null_mut());
        Registers { ip, base, entity: base, word: 0, float: 0.0, vector: [0.0; 3] }
    }
}

/// Why a step did not simply run on.
pub(super) enum Exit {
    /// By this many bytes from the end of the step.
    Jump(isize),
    Return,
    Denied(Denial),
    Fault(Fault),
    /// The code was invalidated during a call.
    Invalidated,
}

impl From<Denial> for Exit {
    #[inline(always)]
    fn from(denial: Denial) -> Exit {
        Exit::Denied(denial)
    }
}

impl From<Fault> for Exit {
    #[inline(always)]
    fn from(fault: Fault) -> Exit {
        Exit::Fault(fault)
    }
}

/// Whether this machine's handlers jump to each other.
#[inline(always)]
pub(super) fn uses_tail_calls(techniques: Techniques) -> bool {
    TAIL_CALLS && techniques.contains(Techniques::TAIL_CALLS)
}

/// Runs a function's code to its return.
///
/// # Safety
/// As for [`Registers::pass_to`]; and the code must have been made for this driver.
#[inline(always)]
pub(super) unsafe fn drive<const TAIL: bool>(
    first: Handler,
    registers: Registers,
    machine: &Machine,
) -> Ran {
    // SAFETY: the first handler is the one at `ip`, and rule 3 gives the rest.
    unsafe {
        if TAIL {
            return registers.pass_to(first, machine);
        }
        registers.pass_to(first, machine)?;
        while let Some(next) = Threaded::of(machine).parked.take() {
            next.pass_to(next.handler(), machine)?;
        }
    }
    Ok(())
}

/// Goes on to the handler at `ip`.
///
/// # Safety
/// There must be one there, in code that `machine` is running with this driver.
#[inline(always)]
unsafe fn next<const TAIL: bool>(registers: Registers, machine: &Machine) -> Ran {
    if TAIL {
        // SAFETY: rule 3.
        return unsafe { registers.pass_to(registers.handler(), machine) };
    }
    // SAFETY: the machine is running threaded code.
    unsafe { Threaded::of(machine) }.parked.set(Some(registers));
    Ok(())
}

in_registers! {
    [
        /// The [`Handler`] of a step.
        ///
        /// # Safety
        /// As for [`Registers::pass_to`].
        #[allow(clippy::too_many_arguments, reason = "each is a register")]
        pub(super) unsafe
    ] fn handler<S: Step, const TAIL: bool>(
        ip: *const u32, base: *mut u8, machine: &Machine, entity: *mut u8, word: u32,
        float: f32, x: f32, y: f32, z: f32,
    ) -> Ran {
        let ip = ip.wrapping_add(POINTER_WORDS);
        // SAFETY: rule 3.
        unsafe { run_step::<S, TAIL>(Registers { ip, base, entity, word, float, vector: [x, y, z] }, machine) }
    }
}

/// Runs a step and goes on to the next.
///
/// # Safety
/// `r.ip` must point to its operands, in code that `machine` is running with this driver.
#[inline(always)]
unsafe fn run_step<S: Step, const TAIL: bool>(mut r: Registers, machine: &Machine) -> Ran {
    // SAFETY: rule 3.
    unsafe {
        match S::run::<TAIL>(&mut r, machine) {
            Ok(()) => next::<TAIL>(r, machine),
            Err(Exit::Jump(distance)) => {
                if distance < 0 && !machine.budget.burn() {
                    return out_of_fuel::<TAIL>(r.ip, distance, machine);
                }
                r.ip = r.ip.byte_offset(distance);
                next::<TAIL>(r, machine)
            }
            Err(Exit::Return) => Ok(()),
            Err(Exit::Denied(Denial::BadEntity)) => bad_entity(r.ip, r.word, machine),
            Err(Exit::Denied(Denial::WorldWrite)) => world_write(r.ip, machine),
            Err(Exit::Fault(fault)) => fail(r.ip, fault, machine),
            Err(Exit::Invalidated) => deoptimise(r.ip, machine),
        }
    }
}

in_registers! {
    [
        /// No value is held in a register across a backward jump, so strings may be collected here.
        ///
        /// # Safety
        /// The jump must lead to a handler, as for [`next`].
        #[cold]
        #[inline(never)]
        unsafe
    ] fn out_of_fuel<const TAIL: bool>(ip: *const u32, distance: isize, machine: &Machine) -> Ran {
        let head = ip.wrapping_byte_offset(distance);
        match machine.refuel(None) {
            // SAFETY: rule 3.
            Ok(()) => unsafe { next::<TAIL>(Registers::at(head, machine), machine) },
            Err(fault) => fail(ip, fault, machine),
        }
    }
}

#[cold]
#[inline(never)]
fn bad_entity(ip: *const u32, value: u32, machine: &Machine) -> Ran {
    blame(ip, Cause::BadEntity(value).into(), machine, |mark| mark.entity)
}

#[cold]
#[inline(never)]
fn world_write(ip: *const u32, machine: &Machine) -> Ran {
    fail(ip, Cause::WorldWrite.into(), machine)
}

#[cold]
#[inline(never)]
fn fail(ip: *const u32, fault: Fault, machine: &Machine) -> Ran {
    if fault.stack().is_empty() {
        blame(ip, fault, machine, |mark| mark.instruction)
    } else {
        Err(fault)
    }
}

#[inline(never)]
fn blame(ip: *const u32, fault: Fault, machine: &Machine, origin: fn(&Mark) -> Origin) -> Ran {
    let (code, position) = code_at(ip, machine);
    let marks = &code.compiled.marks;
    let mark = &marks[marks.partition_point(|mark| mark.position < position) - 1];
    // Hiding the result keeps callers from making an `Err` themselves, which would cost them a frame.
    std::hint::black_box(Err(code.locate(machine, origin(mark), fault)))
}

#[cold]
#[inline(never)]
fn deoptimise(ip: *const u32, machine: &Machine) -> Ran {
    let (code, position) = code_at(ip, machine);
    let Compiled { words, locals, .. } = &code.compiled;
    let call = &code.calls[words[position as usize - 1].get() as usize - 1];
    code.deoptimise(machine, call, |word| machine.memory.word(locals.start + word))
}

/// The running code that `ip` points into, and the position in it.
fn code_at(ip: *const u32, machine: &Machine) -> (Rc<Code<Threaded>>, u32) {
    let tiers = (&*machine.engine as &dyn Any).downcast_ref::<Tiers<Threaded>>();
    let code = tiers.expect("threaded code is running").code_at(ip.addr());
    let position = (ip.addr() - code.compiled.words.as_ptr().addr()) / 4;
    (code, position as u32)
}
