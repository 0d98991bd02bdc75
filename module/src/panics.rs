//! Keeps a panic from unwinding into C, which would end the host's process.

use std::panic::{AssertUnwindSafe, catch_unwind};

use multiprogs_vm::Fault;

/// Runs `work`, and turns a panic into a fault. The machine may then be in any state.
#[inline]
pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        Fault::host(format!("internal error in multiprogs: {message}"))
    })
}

#[test]
fn a_panic_becomes_a_fault_with_its_message() {
    let fault = catch(|| panic!("no slot")).unwrap_err();
    assert_eq!(fault.to_string(), "internal error in multiprogs: no slot");
}
