//! All that the command does differently on Unix and on Windows. `build.rs` sets the stack's size.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::env::{home_dir, var_os};
use std::fs::File;
use std::path::{Path, PathBuf};

/// What a shared library starts with.
pub const LIBRARY_MAGIC: &[u8] = cfg_select! {
    windows => b"MZ",
    target_vendor = "apple" => b"\xcf\xfa\xed\xfe",
    _ => b"\x7fELF",
};

/// The file that Cargo builds the module as.
pub fn module_file() -> String {
    format!("{DLL_PREFIX}multiprogs_module{DLL_SUFFIX}")
}

/// Whether a file can be neither replaced nor removed, as a loaded library on Windows.
pub fn is_locked(path: &Path) -> bool {
    const SHARING_VIOLATION: Option<i32> = Some(32);
    let open = || File::options().write(true).open(path);
    cfg!(windows) && open().is_err_and(|error| error.raw_os_error() == SHARING_VIOLATION)
}

/// Where a user's programs keep their histories and the like.
pub fn state_folder() -> Option<PathBuf> {
    let named = var_os(if cfg!(windows) { "LOCALAPPDATA" } else { "XDG_STATE_HOME" });
    let named = named.map(PathBuf::from).filter(|path| path.is_absolute());
    named.or_else(|| Some(home_dir()?.join(".local/state")))
}

/// Whether the terminal understands colours, which on Windows it must be asked to.
pub fn enable_colours() -> bool {
    anstyle_query::windows::enable_ansi_colors().unwrap_or(true)
}

/// A word for the shell. No path on Windows holds a double quote.
pub fn quoted(word: &str) -> String {
    let plain = if cfg!(windows) { r"/._-\:" } else { "/._-" };
    if word.chars().all(|c| c.is_alphanumeric() || plain.contains(c)) {
        word.to_owned()
    } else if cfg!(windows) {
        format!("\"{word}\"")
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
