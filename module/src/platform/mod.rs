//! All that the module does differently on Unix and on Windows.

#[cfg(target_os = "linux")]
mod allocator;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod library;

pub use library::{library_path, prepare_for_reloading};

/// Something inside this library, by whose address the system finds it.
static ANCHOR: u8 = 0;
