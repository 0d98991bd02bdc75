//! The two exports that a game server looks for, and which server is calling them.
//!
//! mvdsv and ioquake3 load the same symbols but number their commands and traps differently, and
//! no trap is harmless on both. So the name that the library is installed under decides.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::platform::{library_path, prepare_for_reloading};
use crate::{ioq3, mvdsv};

/// The engine's one function: a trap's number, then its arguments at pointer width.
pub type Syscall = unsafe extern "C" fn(isize, ...) -> isize;

/// What comes with a command. mvdsv passes three; those that a command does not define are garbage.
pub type Arguments = [i32; 12];

static IS_IOQUAKE3: AtomicBool = AtomicBool::new(false);

/// Takes the engine's function, each time the library is loaded.
///
/// # Safety
///
/// `syscall` must be that of the engine which the library's file is named for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dllEntry(syscall: Syscall) {
    prepare_for_reloading();
    let is_ioquake3 = is_named_for_ioquake3();
    IS_IOQUAKE3.store(is_ioquake3, Ordering::Relaxed);
    if is_ioquake3 {
        ioq3::dll_entry(syscall);
    } else {
        mvdsv::dll_entry(syscall);
    }
}

/// Runs one of the engine's commands.
#[unsafe(no_mangle)]
#[rustfmt::skip]
pub extern "C" fn vmMain(
    command: i32, a: i32, b: i32, c: i32, d: i32, e: i32, f: i32,
    g: i32, h: i32, i: i32, j: i32, k: i32, l: i32,
) -> isize {
    if IS_IOQUAKE3.load(Ordering::Relaxed) {
        ioq3::vm_main(command, &[a, b, c, d, e, f, g, h, i, j, k, l])
    } else {
        mvdsv::vm_main(command, [a, b])
    }
}

/// Whether the library was opened as `qagame<architecture>.so` or `.dll`, even if that is a link.
fn is_named_for_ioquake3() -> bool {
    library_path().file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"qagame"))
}
