//! Where threaded code meets the jit engine's native code.

use super::Code;
use super::catalogue::Shapes;
use super::machine::{Exit, Handler, Registers, handler};
use super::operands::Absent;
use super::steps::{Return, Step};
use crate::jit::Start;
use crate::{Fault, Func, Vm};

/// Threaded code of one step, which runs a native function and returns.
#[repr(C)]
pub(crate) struct Thunk {
    handler: Handler,
    address: usize,
}

impl Thunk {
    pub fn new(address: usize) -> Box<Thunk> {
        // It never runs on, so it suits either driver.
        Box::new(Thunk { handler: handler::<Thunk, false>, address })
    }
}

impl Step for Thunk {
    const SHAPES: Shapes = Return::<Absent>::SHAPES;

    #[inline(always)]
    unsafe fn run<const TAIL: bool>(r: &mut Registers, vm: &Vm) -> Result<(), Exit> {
        // SAFETY: a gate leads to a thunk only while its code is current, and not when too deep.
        unsafe { vm.run_native(r.operand(), Start::Top)? };
        Err(Exit::Return)
    }
}

impl Code {
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.words)
    }

    pub fn address_of(&self, position: usize) -> usize {
        self.words[position..].as_ptr().addr()
    }
}

impl Vm {
    /// Sends calls of a function to a thunk, which its current code must keep.
    pub(crate) fn redirect(&self, func: Func, thunk: &Thunk) {
        self.fast.gates[func.0 as usize].redirect(thunk.handler, std::ptr::from_ref(thunk).cast());
    }

    /// Finishes the running function natively, if it can be taken over at the jump by `distance`
    /// back to `head`.
    pub(super) fn hand_over(&self, head: *const u32, distance: isize) -> Option<Result<(), Fault>> {
        let address = self.sample_loop(head.addr(), distance.unsigned_abs() as u32)?;
        // SAFETY: that is current code with an entrance here, and threaded code is not too deep.
        Some(unsafe { self.run_native(address, Start::Entrance) })
    }
}
