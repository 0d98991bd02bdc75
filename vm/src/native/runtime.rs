//! The way into native code, and what that asks the machine to do for it.
//!
//! Native code keeps the depth and the fuel in registers, and each routine here puts them back in
//! the machine first. A fault is left in the back end, and the stub then drops all native frames up
//! to the last entry.

use std::cell::Cell;

use multiprogs_dat::{MAX_PARAMETERS, Op};

use super::{Native, saved_locals};
use crate::execute::{HostFunction, Machine, RECORD_WORDS, Ran, SITE_WORDS};
use crate::image::StateSlots;
use crate::memory::Reader;
use crate::optimise::Origin;
use crate::tiers::{Code, DEEP, MAX_FUNCTIONS, Tiers};
use crate::{Cause, Fault, Func, ProgsId};

pub(super) const RECORD_BYTES: usize = RECORD_WORDS * 4;
/// `rbp` points this far into a record, so that twice as much is within a one-byte displacement.
pub(super) const RECORD_BIAS: usize = 128;
/// What a routine gives in place of the fuel when it has left a fault.
pub(super) const FAILED: i64 = -1;

/// All that native code needs besides the machine's memory. What it uses most comes first.
#[repr(C)]
pub(super) struct Context {
    /// The record of depth [`DEEP`], from which on a call must go to the reference engine.
    pub limit: Cell<usize>,
    /// A function whose record is below this may have been invalidated while it made a call.
    pub suspect: Cell<usize>,
    pub machine: Cell<*const Machine>,
    pub identities: Cell<*const u32>,
    pub access: Cell<*const u8>,
    /// The addresses of [stubs](super::stubs).
    pub call_bound: Cell<usize>,
    pub call_builtin: Cell<usize>,
    pub check_caller: Cell<usize>,
    pub assist: Cell<usize>,
    pub check_self: Cell<usize>,
    pub reach_word: Cell<usize>,
    pub reach_vector: Cell<usize>,
    /// Where the last entry left the processor's stack.
    pub entry_stack: Cell<usize>,
    pub memory: Cell<*mut u32>,
    /// Where the entities start, how far they reach and how far apart they are, in bytes.
    pub entity_base: Cell<u32>,
    pub entity_bytes: Cell<u32>,
    pub stride: Cell<u32>,
    /// For [`Entities::quotient`](crate::memory::Entities::quotient).
    pub inverse: Cell<u32>,
    pub capacity: Cell<u32>,
    /// By [`Reader`]: the stub that notes a store for it, and its set.
    pub note_store: [Cell<usize>; 3],
    pub dirty: [Cell<*const u32>; 3],
    /// The registers during an [`assist`]: the floats, then the ints.
    pub saved: [Cell<u32>; 32],
    /// By function number, where a call through a constant goes, and one through a variable.
    pub bound: [Cell<usize>; MAX_FUNCTIONS],
    pub dynamic: [Cell<usize>; MAX_FUNCTIONS],
    pub entries: [Cell<Entry>; MAX_FUNCTIONS],
}

/// What the machine must know of a function's code in order to enter it.
#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    /// 0 while there is none that any caller may run.
    pub address: usize,
    pub parameters: u8,
    /// A function that makes calls takes the fuel for its own.
    takes_fuel: bool,
}

impl Entry {
    pub fn of(code: &Code<Native>) -> Entry {
        let address = code.compiled.code.addresses.start;
        Entry { address, parameters: code.parameters(), takes_fuel: !code.calls.is_empty() }
    }
}

// SAFETY: its fields are pointers, integers and flags in cells.
unsafe impl bytemuck::Zeroable for Context {}

/// The displacement of one of its fields from `r14`.
macro_rules! context {
    ($field:ident) => {
        std::mem::offset_of!($crate::native::runtime::Context, $field) as _
    };
}
pub(super) use context;

impl Context {
    /// Copies what changes only when all code is invalidated.
    pub fn describe(&self, machine: &Machine) {
        let entities = &machine.memory.entities;
        self.limit.set(record(machine, DEEP));
        self.memory.set(machine.globals_ptr());
        self.identities.set(machine.strings.identities.as_ptr().cast());
        self.access.set(entities.access.as_ptr());
        for (set, reader) in self.dirty.iter().zip(Reader::ALL) {
            set.set(entities.dirty(reader).as_ptr());
        }
        self.entity_base.set(entities.base * 4);
        self.entity_bytes.set(entities.capacity.get() * machine.stride());
        self.stride.set(machine.stride());
        self.inverse.set(entities.inverse.get());
        self.capacity.set(entities.capacity.get());
    }
}

/// What `rbp` is at a depth.
#[inline(always)]
pub(super) fn record(machine: &Machine, depth: u32) -> usize {
    machine.stack.records.as_ptr().expose_provenance() + depth as usize * RECORD_BYTES + RECORD_BIAS
}

impl Native {
    /// Runs code as a call that has been paid for, made from `caller_depth`.
    ///
    /// # Safety
    /// The code must be this machine's, committed and valid, and that depth below [`DEEP`].
    #[inline(always)]
    pub(super) unsafe fn run_code(
        &self,
        machine: &Machine,
        code: &Code<Native>,
        caller_depth: u32,
    ) -> Ran {
        // SAFETY: our caller has promised the same.
        unsafe { self.run(machine, code.routine.func, Entry::of(code), caller_depth) }
    }

    /// The same for the code of `func` that an entry leads to.
    ///
    /// # Safety
    /// As for [`Native::run_code`].
    #[inline(always)]
    pub(super) unsafe fn run(
        &self,
        machine: &Machine,
        func: Func,
        entry: Entry,
        caller_depth: u32,
    ) -> Ran {
        let (depth, entity) = (machine.stack.depth.get(), machine.memory.word(StateSlots::SELF));
        let entity = machine.memory.entities.index(entity).map_or(0, |_| entity);
        let fuel = machine.budget.fuel.get() as i64 + i64::from(entry.takes_fuel);
        let record = record(machine, caller_depth);
        self.context.machine.set(machine);
        // SAFETY: that is all the stub needs, and the rules of this module's parent do the rest.
        let left = unsafe {
            (self.stubs.enter)(&self.context, record, fuel, entry.address, func.0, entity)
        };
        if left == FAILED {
            return Err(self.unwind(machine, depth));
        }
        machine.stack.depth.set(depth);
        machine.budget.fuel.set(left as u64);
        Ok(())
    }

    /// Ends the calls above `depth`, whose frames a failure has dropped, and gives its fault.
    #[cold]
    fn unwind(&self, machine: &Machine, depth: u32) -> Fault {
        let dropped = depth + 1..=machine.stack.depth.replace(depth);
        dropped.rev().for_each(|depth| saved_locals::restore(machine, depth));
        self.fault.take().expect("a failure leaves its fault")
    }
}

/// The fuel or [`FAILED`] in `rax`, and a value in `rdx`.
#[repr(C)]
pub(super) struct Answer {
    fuel: i64,
    value: u64,
}

/// Does something for native code that has this record and this fuel.
///
/// # Safety
/// The context must be that of native code which is running.
#[inline(always)]
unsafe fn serve(
    context: &Context,
    running: usize,
    fuel: i64,
    task: impl FnOnce(&Machine, &Tiers<Native>) -> Result<u32, Fault>,
) -> Answer {
    // SAFETY: `Native::run` has set the pointer, and is still borrowing that machine.
    let (machine, tiers) = unsafe {
        let machine = &*context.machine.get();
        (machine, Tiers::<Native>::of(machine))
    };
    machine.stack.depth.set(((running - record(machine, 0)) / RECORD_BYTES) as u32);
    machine.budget.fuel.set(fuel.max(0) as u64);
    match task(machine, tiers) {
        Ok(value) => Answer { fuel: machine.budget.fuel.get() as i64, value: value.into() },
        Err(fault) => fail(machine, &tiers.backend, fault),
    }
}

/// A fault that has no stack yet arose in the call that the running function is making.
#[cold]
fn fail(machine: &Machine, backend: &Native, fault: Fault) -> Answer {
    backend.fault.set(Some(machine.locate(fault, machine.stack.sites().take(1))));
    Answer { fuel: FAILED, value: 0 }
}

/// The count of a call's arguments and the progs that makes it, as `edx` has them.
pub(super) fn call_details(count: u8, caller: ProgsId) -> u32 {
    u32::from_le_bytes([count, caller.0, 0, 0])
}

/// Takes the place of those in a bound call. Only a guard needs them, and such a call has none.
pub(super) const DIRECT: u32 = u32::MAX;

/// Makes a call whose callee has no code, needs a guard, is too deep or has found no fuel.
///
/// # Safety
/// As for [`serve`].
pub(super) unsafe extern "sysv64" fn call_function(
    context: &Context,
    record: usize,
    fuel: i64,
    func: u32,
    details: u32,
) -> Answer {
    let (func, [count, caller, ..]) = (Func(func), details.to_le_bytes());
    let call = |machine: &Machine, tiers: &Tiers<Native>| {
        machine.spend(Some(func))?;
        let (count, caller) = match details {
            DIRECT => (MAX_PARAMETERS as u8, machine.functions.owner(func).unwrap_or_default()),
            _ => (count, ProgsId(caller)),
        };
        tiers.dispatch(machine, func, count, caller).map(|()| 0)
    };
    // SAFETY: our caller has promised the same.
    unsafe { serve(context, record, fuel, |it, tiers| it.without_unwinding(|| call(it, tiers))) }
}

/// # Safety
/// As for [`serve`].
pub(super) unsafe extern "sysv64" fn call_builtin(
    context: &Context,
    record: usize,
    fuel: i64,
    builtin: &HostFunction,
    count: u32,
) -> Answer {
    // SAFETY: our caller has promised the same.
    unsafe { serve(context, record, fuel, |it, _| builtin.call(it, count as u8).map(|()| 0)) }
}

/// Looks at the function that a call is about to return to, at `address`. If its code is invalid,
/// this finishes it on the reference engine and gives 1.
///
/// # Safety
/// As for [`serve`].
pub(super) unsafe extern "sysv64" fn check_caller(
    context: &Context,
    record: usize,
    fuel: i64,
    address: usize,
) -> Answer {
    let check = |machine: &Machine, tiers: &Tiers<Native>| {
        let (code, depth) = (tiers.code_at(address), machine.stack.depth.get());
        context.suspect.set(if depth > 1 { record } else { 0 });
        if !code.is_invalid.get() {
            return Ok(0);
        }
        let site = machine.stack.sites().next();
        let call = code.calls.iter().find(|call| Some(call.site) == site).expect("it made a call");
        let locals = &machine.stack.record(depth)[SITE_WORDS..];
        let local = |word| locals[rank(code.compiled.kept, word) as usize].get();
        saved_locals::restore_after(machine, depth, || code.deoptimise(machine, call, local))
            .map(|()| 1)
    };
    // SAFETY: our caller has promised the same.
    unsafe { serve(context, record, fuel, |it, tiers| it.without_unwinding(|| check(it, tiers))) }
}

/// Where a local lies among those that are `kept`.
pub(super) fn rank(kept: u128, word: u32) -> u32 {
    (kept & ((1 << word) - 1)).count_ones()
}

/// What native code cannot do itself, with the values `a` and `b`. None runs QuakeC.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Service {
    /// Each of these fails for `a`.
    BadEntity,
    WorldWrite,
    OutOfBounds,
    NullPointer,
    Refuel,
    /// One more than the identity of string `b`.
    Identify,
    CompareStrings,
    Divide,
    /// Each of these gives the offset of field `b` of entity `a`. For a store, it tells
    /// the host if that field is watched.
    FieldAddress,
    LoadField,
    StoreField,
    /// The same for what pointer `a` leads to.
    LoadPointer,
    StorePointer,
    /// Stores function `b` where pointer `a` leads.
    StoreFunction,
}

/// A service with all else that it needs, which together fit in `edx`.
#[derive(Clone, Copy)]
pub(super) struct Request {
    pub service: Service,
    pub width: u8,
    pub progs: ProgsId,
    pub origin: Origin,
}

impl Request {
    pub const MAX_ORIGINS: usize = 1 << 20;

    pub fn to_bits(self) -> u32 {
        let Request { service, width, progs, origin } = self;
        origin.0 << 12 | u32::from(progs.0) << 6 | u32::from(width) << 4 | service as u32
    }

    fn from_bits(bits: u32) -> Request {
        use Service::*;
        #[rustfmt::skip]
        const ALL: [Service; 14] = [
            BadEntity, WorldWrite, OutOfBounds, NullPointer, Refuel, Identify, CompareStrings, Divide,
            FieldAddress, LoadField, StoreField, LoadPointer, StorePointer, StoreFunction,
        ];
        const { assert!(crate::MAX_PROGS <= 1 << 6) };
        let (width, progs) = ((bits >> 4 & 3) as u8, ProgsId((bits >> 6 & 63) as u8));
        Request { service: ALL[bits as usize & 15], width, progs, origin: Origin(bits >> 12) }
    }

    #[inline(always)]
    fn perform(self, machine: &Machine, a: u32, b: u32) -> Result<u32, Fault> {
        let (memory, entities, width) = (&machine.memory, &machine.memory.entities, self.width);
        let address = match self.service {
            Service::BadEntity => return Err(Cause::BadEntity(a).into()),
            Service::WorldWrite => return Err(Cause::WorldWrite.into()),
            Service::OutOfBounds => return Err(Cause::OutOfBounds(a as i32).into()),
            Service::NullPointer => return Err(Cause::BadPointer(a).into()),
            Service::Refuel => return machine.refuel(None).map(|()| 0),
            Service::Identify => return Ok(machine.strings.identity(b) + 1),
            Service::CompareStrings => return Ok(machine.compare_strings(a, b).to_bits()),
            Service::Divide => return Ok(Op::DivI.eval([a, 0, 0], [b, 0, 0])[0]),
            Service::StoreFunction => return machine.store_function(a, b, self.progs).map(|()| 0),
            Service::FieldAddress => entities.locate_writable(a, b, 1)?,
            Service::LoadField => entities.locate(a, b, width)?,
            Service::StoreField => entities.locate_store(a, b, width, self.progs)?,
            Service::LoadPointer => memory.dereference(a, 0, width)?,
            Service::StorePointer => {
                let address = memory.dereference(a, 0, width)?;
                entities.stored(address, width, self.progs);
                address
            }
        };
        Ok(address * 4)
    }
}

/// Performs a [`Request`] for the code at `address`, whose registers the stub has saved.
///
/// # Safety
/// As for [`serve`].
pub(super) unsafe extern "sysv64" fn assist(
    context: &Context,
    record: usize,
    fuel: i64,
    values: u64,
    request: u32,
    address: usize,
) -> Answer {
    let perform = |machine: &Machine, tiers: &Tiers<Native>| {
        let request = Request::from_bits(request);
        let result = request.perform(machine, values as u32, (values >> 32) as u32);
        result.map_err(|fault| tiers.code_at(address).locate(machine, request.origin, fault))
    };
    // SAFETY: our caller has promised the same.
    unsafe { serve(context, record, fuel, |it, tiers| it.without_unwinding(|| perform(it, tiers))) }
}
