//! Which file of a game folder is its mod.

use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use multiprogs_dat::FileName;

/// The names of a mod's progs, in the order in which mvdsv tries them.
pub const MOD_NAMES: [&str; 3] = ["qwprogs.dat", "spprogs.dat", "progs.dat"];

/// The endings of the mods that mvdsv runs which are not QuakeC.
const NATIVE_ENDINGS: [&str; 4] = ["so", "dll", "dylib", "qvm"];

/// A mod that was compiled from C, such as KTX.
#[derive(Debug, thiserror::Error)]
#[error("the mod is native code, as KTX is, and multiprogs works only with QuakeC mods")]
pub struct NativeMod {
    /// Its library.
    pub path: PathBuf,
}

impl NativeMod {
    /// Refuses a folder that has a game library other than ours. Ask only if it has no progs.
    pub fn check_folder(folder: &Path) -> Result<(), NativeMod> {
        let names = NATIVE_ENDINGS.iter().filter_map(|it| FileName::new(format!("qwprogs.{it}")));
        names.map(|name| name.path_in(folder)).try_for_each(|path| NativeMod::check_file(&path))
    }

    /// Refuses a game library other than ours.
    pub fn check_file(path: &Path) -> Result<(), NativeMod> {
        let ending = path.extension().unwrap_or_default();
        let is_native = NATIVE_ENDINGS.iter().any(|it| ending.eq_ignore_ascii_case(it))
            && path.is_file()
            && fs::read(path).is_ok_and(|bytes| !bytes.contains_str(crate::ALLOW_CVAR));
        if is_native { Err(NativeMod { path: path.to_owned() }) } else { Ok(()) }
    }
}
