//! The two exports that a game server looks for.

use crate::mvdsv;

/// The engine's one function: a trap's number, then its arguments at pointer width.
pub type Syscall = unsafe extern "C" fn(isize, ...) -> isize;

/// Takes the engine's function, each time the library is loaded.
///
/// # Safety
///
/// `syscall` must be mvdsv's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dllEntry(syscall: Syscall) {
    mvdsv::dll_entry(syscall);
}

/// Runs one of the engine's commands.
#[unsafe(no_mangle)]
pub extern "C" fn vmMain(command: i32, a: i32, b: i32) -> isize {
    mvdsv::vm_main(command, [a, b])
}
