//! The registers of threaded code, and the two ways of getting from one handler to the next.
//!
//! A handler is given the registers as arguments. In an optimised build it ends by jumping to the
//! next with them still in place; otherwise it parks them and returns to a loop.

use std::cell::Cell;

use super::operands::Denial;
use super::steps::Step;
use crate::{Cause, Fault, Techniques, Vm};

/// Every argument is passed in a register.
pub(super) type Handler =
    unsafe fn(*const u32, *mut u8, &Vm, *mut u8, u32, f32, f32, f32, f32) -> Result<(), Fault>;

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
    pub fn at(ip: *const u32, vm: &Vm) -> Registers {
        let base = vm.globals_ptr().cast();
        Registers { ip, base, entity: base, word: 0, float: 0.0, vector: [0.0; 3] }
    }

    /// Runs something rare with the registers parked. To keep them over a call in any other way
    /// would give the handler a stack frame on its usual path too.
    #[inline(always)]
    pub fn aside<T>(&mut self, vm: &Vm, task: impl FnOnce() -> T) -> T {
        vm.fast.aside.set(*self);
        let result = task();
        *self = vm.fast.aside.get();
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
        // SAFETY: the caller's promise.
        unsafe { self.ip.cast::<Handler>().read_unaligned() }
    }

    /// # Safety
    /// `handler` must be the one at `ip`, in live code of `vm`, and the pointers must be as named.
    #[inline(always)]
    unsafe fn pass_to(self, handler: Handler, vm: &Vm) -> Result<(), Fault> {
        let Registers { ip, base, entity, word, float, vector: [x, y, z] } = self;
        // SAFETY: the caller's promise.
        unsafe { handler(ip, base, vm, entity, word, float, x, y, z) }
    }
}

impl Default for Registers {
    fn default() -> Self {
        let (ip, base) = (std::ptr::null(), std::ptr::null_mut());
        Registers { ip, base, entity: base, word: 0, float: 0.0, vector: [0.0; 3] }
    }
}

/// Where the loop driver keeps the registers between handlers. It is empty after a return.
#[derive(Default)]
pub(super) struct Parked(Cell<Option<Registers>>);

/// Why a step did not simply run on.
pub(super) enum Exit {
    /// By this many bytes from the end of the step.
    Jump(isize),
    Return,
    Denied(Denial),
    Fault(Fault),
    /// The code was outdated during a call.
    Outdated,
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
    cfg!(tail_calls) && techniques.contains(Techniques::TAIL_CALLS)
}

/// Runs a function's code to its return.
///
/// # Safety
/// As for [`Registers::pass_to`]; and the code must have been made for this driver.
#[inline(always)]
pub(super) unsafe fn drive<const TAIL: bool>(
    first: Handler,
    registers: Registers,
    vm: &Vm,
) -> Result<(), Fault> {
    // SAFETY: the caller's promise, and then rule 3.
    unsafe {
        if TAIL {
            return registers.pass_to(first, vm);
        }
        registers.pass_to(first, vm)?;
        while let Some(next) = vm.fast.parked.0.take() {
            next.pass_to(next.handler(), vm)?;
        }
    }
    Ok(())
}

#[inline(always)]
unsafe fn next<const TAIL: bool>(registers: Registers, vm: &Vm) -> Result<(), Fault> {
    if TAIL {
        // SAFETY: rule 3.
        return unsafe { registers.pass_to(registers.handler(), vm) };
    }
    vm.fast.parked.0.set(Some(registers));
    Ok(())
}

/// The [`Handler`] of a step.
#[expect(clippy::too_many_arguments, reason = "each is a register")]
pub(super) unsafe fn handler<S: Step, const TAIL: bool>(
    ip: *const u32,
    base: *mut u8,
    vm: &Vm,
    entity: *mut u8,
    word: u32,
    float: f32,
    x: f32,
    y: f32,
    z: f32,
) -> Result<(), Fault> {
    let ip = ip.wrapping_add(POINTER_WORDS);
    let mut r = Registers { ip, base, entity, word, float, vector: [x, y, z] };
    // SAFETY: rule 3.
    unsafe {
        match S::run::<TAIL>(&mut r, vm) {
            Ok(()) => next::<TAIL>(r, vm),
            Err(Exit::Jump(distance)) => {
                if distance < 0 && !vm.running.burn() {
                    return out_of_fuel::<TAIL>(r.ip, distance, vm);
                }
                r.ip = r.ip.byte_offset(distance);
                next::<TAIL>(r, vm)
            }
            Err(Exit::Return) => Ok(()),
            Err(Exit::Denied(Denial::BadEntity)) => bad_entity(r.ip, r.word, vm),
            Err(Exit::Denied(Denial::WorldWrite)) => world_write(r.ip, vm),
            Err(Exit::Fault(fault)) => fail(r.ip, fault, vm),
            Err(Exit::Outdated) => resume(r.ip, vm),
        }
    }
}

/// No value is held in a register across a backward jump, so strings may be swept here.
#[cold]
#[inline(never)]
unsafe fn out_of_fuel<const TAIL: bool>(
    ip: *const u32,
    distance: isize,
    vm: &Vm,
) -> Result<(), Fault> {
    match vm.refuel() {
        Ok(()) => {
            let head = ip.wrapping_byte_offset(distance);
            #[cfg(feature = "jit")]
            if let Some(result) = vm.hand_over(head, distance) {
                return result;
            }
            // SAFETY: rule 3.
            unsafe { next::<TAIL>(Registers::at(head, vm), vm) }
        }
        Err(fault) => fail(ip, fault, vm),
    }
}

#[cold]
#[inline(never)]
fn bad_entity(ip: *const u32, value: u32, vm: &Vm) -> Result<(), Fault> {
    blame(ip, Cause::BadEntity(value).into(), vm, |mark| mark.entity)
}

#[cold]
#[inline(never)]
fn world_write(ip: *const u32, vm: &Vm) -> Result<(), Fault> {
    fail(ip, Cause::WorldWrite.into(), vm)
}

#[cold]
#[inline(never)]
fn fail(ip: *const u32, fault: Fault, vm: &Vm) -> Result<(), Fault> {
    if fault.stack().is_empty() {
        blame(ip, fault, vm, |mark| mark.instruction)
    } else {
        Err(fault)
    }
}

#[inline(never)]
fn blame(
    ip: *const u32,
    fault: Fault,
    vm: &Vm,
    origin: fn(&super::Mark) -> crate::optimise::Origin,
) -> Result<(), Fault> {
    let (code, position) = vm.fast.code_at(ip);
    let mark = &code.marks[code.marks.partition_point(|mark| mark.position < position) - 1];
    // Hiding the result keeps callers from making an `Err` themselves, which would cost them a frame.
    std::hint::black_box(Err(vm.locate_in(&code.origins, origin(mark), fault)))
}

#[cold]
#[inline(never)]
fn resume(ip: *const u32, vm: &Vm) -> Result<(), Fault> {
    let (code, position) = vm.fast.code_at(ip);
    let call = &code.calls[code.words[position as usize - 1].get() as usize - 1];
    vm.resume(&code.routine, call, |word| vm.memory.word(code.locals.start + word))
}
