//! All that the command does differently on Unix and on Windows. `build.rs` sets the stack's size.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::env::{home_dir, var_os};
use std::path::PathBuf;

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
