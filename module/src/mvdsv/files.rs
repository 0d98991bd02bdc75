//! The game's files, which the engine finds in its folders and paks.

use std::ffi::OsStr;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;
use std::{fs, io};

use multiprogs_dat::MAX_FILE_SIZE;
use multiprogs_game::WriteMode;

use super::traps::{Access, File, Traps};
use crate::exports::library_path;

/// Opens a file for reading. One in the game folder itself may differ in letter case.
pub fn open<'a>(traps: &'a Traps, name: &[u8]) -> Option<File<'a>> {
    // With its cache, the engine sees no file that is newer than the map.
    traps.with_cvar(b"fs_cache", b"0", || {
        File::open(traps, name, Access::Read)
            .or_else(|| File::open(traps, &in_game_folder(traps, name)?, Access::Read))
    })
}

pub fn read(traps: &Traps, name: &[u8]) -> io::Result<Option<Vec<u8>>> {
    match open(traps, name) {
        Some(file) if file.length > MAX_FILE_SIZE => Err(io::ErrorKind::FileTooLarge.into()),
        file => Ok(file.map(|file| file.read(file.length))),
    }
}

pub fn write(traps: &Traps, name: &[u8], bytes: &[u8], mode: WriteMode) -> io::Result<()> {
    let access = if mode == WriteMode::Append { Access::Append } else { Access::Replace };
    let is_written = File::open(traps, name, access).is_some_and(|file| file.write(bytes));
    if is_written { Ok(()) } else { Err(io::Error::other("mvdsv cannot write it")) }
}

/// How a name is spelt, if it is that of a loose file in the game folder and not just further down
/// the search path. The engine's own listing cannot tell the two apart during `GAME_INIT`.
pub fn in_game_folder(traps: &Traps, name: &[u8]) -> Option<Vec<u8>> {
    let mut files =
        fs::read_dir(game_folder(traps)?).ok()?.flatten().map(|file| file.file_name().into_vec());
    files.find(|file| file.eq_ignore_ascii_case(name))
}

/// The search path is the game folder, `qw` and `id1`, side by side, and the library lies in one of
/// them. `*gamedir` is asked last, as `sv_gamedir` changes it without changing the path.
fn game_folder(traps: &Traps) -> Option<PathBuf> {
    let own = library_path().parent()?.to_owned();
    if !own.ends_with("qw") && !own.ends_with("id1") {
        return Some(own);
    }
    let game = Some(traps.info(0, b"*gamedir")).filter(|game| !game.is_empty());
    Some(own.with_file_name(OsStr::from_bytes(&game.unwrap_or(b"qw".into()))))
}
