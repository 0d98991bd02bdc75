//! The way into native code, and the routines that native code calls.
//!
//! Native code carries the depth and all that is left of the budget as arguments, and the routines
//! here put them back into the machine. Each returns the budget, or [`FAILED`].

#![allow(unsafe_code)]

use std::any::Any;
use std::mem::offset_of;
use std::panic::{self, AssertUnwindSafe};
use std::ptr;

use super::{FRAME_WORDS, Jit};
use crate::builtin::Builtin;
use crate::fast::{Code, Details};
use crate::optimise::{Kind, Origin};
use crate::{Cause, Entity, Fault, Func, ProgsId, Vm};

/// Where native code finds things in a [`Vm`].
pub(super) const SITES: usize = offset_of!(Vm, running.sites);

/// The result of anything that has left an [`Unwinding`] for [`Vm::run_native`] to take.
const FAILED: i64 = -1;

/// A compiled function: the memory, the machine, the caller's depth, the budget, and a [`Request`]
/// or a [`Start`].
type Function = unsafe extern "C" fn(*mut u32, &Vm, usize, i64, u64) -> i64;

/// Where the machine starts a compiled function. No [`Request`] is negative.
#[derive(Clone, Copy)]
pub(crate) enum Start {
    Top = 0,
    Entrance = -1,
}

/// A call as one word, for when the callee has no native code or cannot run it.
#[derive(Clone, Copy)]
pub(super) struct Request {
    pub func: Func,
    pub count: u8,
    pub caller: ProgsId,
    pub is_bound: bool,
}

impl Request {
    /// The function is the low half.
    pub fn to_bits(self) -> u64 {
        let details = u32::from_le_bytes([self.count, self.caller.0, self.is_bound.into(), 0]);
        u64::from(details) << 32 | u64::from(self.func.0)
    }

    fn from_bits(bits: u64) -> Request {
        let [.., count, caller, is_bound, _] = bits.to_le_bytes();
        Request { func: Func(bits as u32), count, caller: ProgsId(caller), is_bound: is_bound != 0 }
    }
}

/// A check that native code makes itself.
#[derive(Clone, Copy)]
pub(super) enum Check {
    Entity,
    Writable,
    Bounds,
    Budget,
}

impl Check {
    const ALL: [Check; 4] = [Check::Entity, Check::Writable, Check::Bounds, Check::Budget];

    /// The one word that tells [`fail`] what failed and where.
    pub fn at(self, origin: Origin) -> usize {
        origin.0 as usize * Check::ALL.len() + self as usize
    }
}

/// What is on its way out through native frames. A panic cannot unwind those by itself.
pub(super) enum Unwinding {
    Fault(Fault),
    Panic(Box<dyn Any + Send>),
}

impl Vm {
    /// Runs native code for a call that has been paid for and counted in the depth.
    ///
    /// # Safety
    /// `address` must be that of a current function of this machine, which has an entrance if it is
    /// to start there; and the depth must be from 1 to `DEEP`.
    pub(crate) unsafe fn run_native(&self, address: usize, start: Start) -> Result<(), Fault> {
        let (running, pointer) = (&self.running, ptr::with_exposed_provenance::<u8>(address));
        let depth = running.depth.get();
        // Native code pays for its own call.
        let budget = (running.remaining() as i64).saturating_add(1);
        // SAFETY: the caller's promise, and then the rules of this module's parent.
        let left = unsafe {
            let function = std::mem::transmute::<*const u8, Function>(pointer);
            function(self.globals_ptr(), self, depth as usize - 1, budget, start as u64)
        };
        running.depth.set(depth);
        if left == FAILED {
            return Err(self.take_fault());
        }
        running.set_remaining(left as u64);
        Ok(())
    }

    fn jit(&self) -> &Jit {
        self.jit.as_ref().expect("only the jit engine has native code")
    }

    fn take_fault(&self) -> Fault {
        match self.jit().unwinding.take().expect("a failure leaves its reason") {
            Unwinding::Fault(fault) => fault,
            Unwinding::Panic(payload) => panic::resume_unwind(payload),
        }
    }

    /// Does something for native code at `depth`, and gives its result in native code's terms.
    #[inline(always)]
    fn serve(&self, depth: usize, task: impl FnOnce() -> Result<u64, Fault>) -> i64 {
        self.running.depth.set(depth as u32);
        let unwinding = match panic::catch_unwind(AssertUnwindSafe(task)) {
            Ok(Ok(result)) => return result as i64,
            Ok(Err(fault)) => Unwinding::Fault(fault),
            Err(payload) => Unwinding::Panic(payload),
        };
        std::hint::cold_path();
        self.jit().unwinding.set(Some(unwinding));
        FAILED
    }

    /// The same for something that may run QuakeC.
    #[inline(always)]
    fn serve_call(
        &self,
        depth: usize,
        budget: i64,
        call: impl FnOnce() -> Result<(), Fault>,
    ) -> i64 {
        self.running.set_remaining(budget as u64);
        self.serve(depth, || call().map(|()| self.running.remaining()))
    }
}

/// The entry of [`Jit::links`] that leads to `address`.
pub(super) fn link_to(address: usize) -> usize {
    address.wrapping_sub((call_function as *const ()).addr())
}

/// A [`Function`] that makes the call as threaded code would.
pub(super) extern "C" fn call_function(
    _memory: *mut u32,
    vm: &Vm,
    depth: usize,
    budget: i64,
    request: u64,
) -> i64 {
    let Request { func, count, caller, is_bound } = Request::from_bits(request);
    vm.serve_call(depth, budget, || vm.call_slowly(func, Details { count, caller }, is_bound))
}

/// Makes a call that a compiled function has counted, and then found too deep or too dear.
pub(super) extern "C" fn decline(
    memory: *mut u32,
    vm: &Vm,
    depth: usize,
    budget: i64,
    request: u64,
) -> i64 {
    call_function(memory, vm, depth - 1, budget + 1, request)
}

pub(super) extern "C" fn call_builtin(
    builtin: &Builtin,
    vm: &Vm,
    depth: usize,
    budget: i64,
    count: usize,
) -> i64 {
    // A native loop never stops to refuel, so this is its only chance to have its strings swept.
    vm.serve_call(depth, budget, || (builtin.run)(vm, count as u8).map(|()| vm.heed_interrupt()))
}

/// Ends a function whose last call has failed, or has outdated it.
pub(super) extern "C" fn abandon(code: &Code, vm: &Vm, depth: usize, result: i64) -> i64 {
    let site = vm.running.sites[depth].get();
    if result == FAILED {
        return vm.serve(depth, || Err(vm.locate(vm.take_fault(), [site])));
    }
    vm.serve_call(depth, result, || {
        let call = code.calls.iter().find(|call| call.site == site).expect("it made that call");
        let frame = &vm.jit().frames[depth * FRAME_WORDS..];
        vm.resume(&code.routine, call, |word| frame[word as usize].get())
    })
}

/// Ends a function in which `value` has failed a [`Check`].
pub(super) extern "C" fn fail(code: &Code, vm: &Vm, depth: usize, what: usize, value: u32) -> i64 {
    let cause = match Check::ALL[what % Check::ALL.len()] {
        Check::Entity => Cause::BadEntity(value),
        Check::Writable => Cause::WorldWrite,
        Check::Bounds => Cause::OutOfBounds(value as i32),
        Check::Budget => {
            vm.running.set_remaining(0);
            Cause::BudgetSpent(vm.config.budget)
        }
    };
    let origin = Origin((what / Check::ALL.len()) as u32);
    vm.serve(depth, || Err(vm.locate_in(&code.origins, origin, cause.into())))
}

/// The byte offset that the field or pointer instruction at `index` reaches with its first two
/// arguments. A store there is taken as made.
pub(super) extern "C" fn reach(
    code: &Code,
    vm: &Vm,
    depth: usize,
    index: usize,
    a: u32,
    b: u32,
) -> i64 {
    vm.serve(depth, || {
        let instr = &code.tier.source.as_ref().expect("it was compiled").instrs[index];
        let (entities, writer) = (&vm.memory.entities, code.routine.progs.id);
        let address = match instr.kind {
            Kind::LoadField(width) => entities.locate(a, b, width),
            Kind::StoreField(width) => entities.locate_store(a, b, width, writer),
            Kind::LoadPointer(width) | Kind::StorePointer(width) => {
                vm.memory.dereference(a, b, width)
            }
            _ => entities.locate_writable(a, b, 1),
        };
        let address = address.map_err(|fault| vm.locate_in(&code.origins, instr.origin, fault))?;
        if let Kind::StorePointer(width) = instr.kind {
            entities.stored(address, width, writer);
        }
        Ok(u64::from(address) * 4)
    })
}

pub(super) extern "C" fn identity(vm: &Vm, string: u32) -> u32 {
    vm.strings.identity(string)
}

pub(super) extern "C" fn next_entity(vm: &Vm, entity: u32) -> u32 {
    vm.next_entity(Entity(entity)).0
}

pub(super) extern "C" fn random(vm: &Vm) -> u32 {
    vm.random().to_bits()
}

pub(super) extern "C" fn divide_ints(a: u32, b: u32) -> u32 {
    multiprogs_dat::Op::DivI.eval([a, 0, 0], [b, 0, 0])[0]
}
