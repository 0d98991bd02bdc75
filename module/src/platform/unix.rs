//! This library, as the dynamic linker knows it.

use std::ffi::{CStr, OsStr};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use super::ANCHOR;

/// The path by which the engine opened this library; empty if the system cannot tell.
pub fn library_path() -> PathBuf {
    let mut info = MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: when dladdr succeeds it has filled `info`, whose file name is a C string that lasts
    // while the library is loaded.
    let path = unsafe {
        if libc::dladdr((&raw const ANCHOR).cast(), info.as_mut_ptr()) == 0 {
            return PathBuf::new();
        }
        CStr::from_ptr(info.assume_init().dli_fname).to_bytes()
    };
    OsStr::from_bytes(path).into()
}

/// Nothing is lost when the library is unloaded, and the next map gets the newest file.
pub fn prepare_for_reloading() {}
