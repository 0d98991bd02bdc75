//! This library, as Windows' loader knows it.

use std::ffi::OsString;
use std::os::windows::ffi::OsStringExt;
use std::path::PathBuf;
use std::ptr;

use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_PIN,
    GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT, GetModuleFileNameW, GetModuleHandleExW,
};

use super::ANCHOR;

/// No path has more UTF-16 units.
const LONGEST_PATH: u32 = 1 << 15;

/// The full path of this library; empty if the system cannot tell.
pub fn library_path() -> PathBuf {
    let flags =
        GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    let (mut library, mut path) = (ptr::null_mut(), vec![0; LONGEST_PATH as usize]);
    // SAFETY: with these flags the anchor is only an address. The buffer is as long as is said.
    let length = unsafe {
        if GetModuleHandleExW(flags, (&raw const ANCHOR).cast(), &mut library) == 0 {
            return PathBuf::new();
        }
        GetModuleFileNameW(library, path.as_mut_ptr(), LONGEST_PATH)
    };
    OsString::from_wide(&path[..length as usize]).into()
}

/// Keeps the library loaded until the process ends. At each load Rust takes indexes of thread-local
/// storage that it never gives back, and a server would run out of them after about 500 maps.
pub fn prepare_for_reloading() {
    let flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN;
    // SAFETY: with these flags the anchor is only an address.
    unsafe { GetModuleHandleExW(flags, (&raw const ANCHOR).cast(), &mut ptr::null_mut()) };
}
