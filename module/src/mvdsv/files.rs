//! The game's files. The engine finds those that QuakeC reads, in its folders and paks.
//!
//! QuakeC's own files bypass it, as its traps cut long paths short, tell letter cases apart,
//! cannot replace a file in one step, and say nothing when the disk is full.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::{fs, io};

use bstr::ByteSlice;
use multiprogs_dat::{FileName, MAX_FILE_SIZE};
use multiprogs_game::{MOD_NAMES, WriteMode, is_quakecs, write_to_disk};

use super::traps::{Access, File, Traps};
use crate::platform::library_path;

/// The engine cuts a longer path short, which may then be that of another file.
const MAX_PATH: usize = 127;
/// Beside a progs, what makes a folder a game's.
const GAME_FILES: [&str; 5] = ["maps", "pak0.pak", "qwprogs.so", "qwprogs.dll", "qwprogs.qvm"];

#[derive(Default)]
pub struct Files {
    folder: OnceCell<PathBuf>,
}

impl Files {
    /// The game folder that this map started in.
    pub fn folder(&self, traps: &Traps) -> &Path {
        self.folder.get_or_init(|| find_game_folder(traps))
    }

    /// Whether a file is in the game folder itself, and not just further down the search path.
    pub fn is_own(&self, traps: &Traps, name: &FileName) -> bool {
        name.path_in(self.folder(traps)).is_file()
    }

    /// Opens a file for reading. One in the game folder itself may differ in letter case.
    pub fn open<'a>(&self, traps: &'a Traps, name: &FileName) -> Option<File<'a>> {
        let folder = self.folder(traps);
        let respelt = || {
            let path = name.path_in(folder);
            FileName::new(path.strip_prefix(folder).ok()?.as_os_str().as_encoded_bytes())
        };
        let open = |name: &FileName| File::open(traps, name.as_ref(), Access::Read);
        // With its cache, the engine sees no file that is newer than the map.
        traps.with_cvar(b"fs_cache", b"0", || open(name).or_else(|| open(&respelt()?)))
    }

    pub fn read(&self, traps: &Traps, name: &FileName) -> io::Result<Option<Vec<u8>>> {
        let is_cut = self.folder(traps).as_os_str().len() + 1 + name.as_ref().len() > MAX_PATH;
        if is_quakecs(name) && (is_cut || self.is_own(traps, name)) {
            return read_from_disk(&name.path_in(self.folder(traps)));
        }
        match self.open(traps, name) {
            Some(file) if file.length > MAX_FILE_SIZE => Err(io::ErrorKind::FileTooLarge.into()),
            file => Ok(file.map(|file| file.read(file.length))),
        }
    }

    /// Reads a loose file by its name from the folder that holds the game folders.
    pub fn read_above(&self, name: &FileName) -> io::Result<Option<Vec<u8>>> {
        read_from_disk(&name.path_in(&base_folder()))
    }

    pub fn write(
        &self,
        traps: &Traps,
        name: &FileName,
        bytes: &[u8],
        mode: WriteMode,
    ) -> io::Result<()> {
        write_to_disk(&name.path_in(self.folder(traps)), bytes, mode)
    }

    /// Whether a name is that of a folder beside ours which holds a game.
    pub fn is_game_folder(&self, name: &[u8]) -> bool {
        let is_plain = FileName::new(name).is_some() && name.find_byteset("/\\").is_none();
        let folder = base_folder().join(name.to_os_str_lossy());
        let mut signs = MOD_NAMES.iter().chain(&GAME_FILES).filter_map(FileName::new);
        is_plain && signs.any(|sign| sign.path_in(&folder).exists())
    }
}

fn read_from_disk(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match fs::metadata(path).ok().filter(fs::Metadata::is_file) {
        Some(file) if file.len() > MAX_FILE_SIZE as u64 => Err(io::ErrorKind::FileTooLarge.into()),
        file => file.map(|_| fs::read(path)).transpose(),
    }
}

/// The engine opens the library as `BASE/FOLDER/NAME.so`.
fn base_folder() -> PathBuf {
    library_path().ancestors().nth(2).unwrap_or(Path::new(".")).to_owned()
}

/// The search path is the game folder, `qw` and `id1`, and the library lies in one of them.
fn find_game_folder(traps: &Traps) -> PathBuf {
    let own = library_path().with_file_name("").components().as_path().to_owned();
    let is_named = |name| own.file_name().is_some_and(|it| it.eq_ignore_ascii_case(name));
    if !is_named("qw") && !is_named("id1") {
        return own;
    }
    // `sv_gamedir` changes `*gamedir` without changing the path, so that is only a last resort.
    folder_written_to(traps).unwrap_or_else(|| {
        let told = traps.info(0, b"*gamedir");
        if told.is_empty() { own } else { base_folder().join(told.to_os_str_lossy()) }
    })
}

/// No trap names the game folder during `GAME_INIT`, but the engine creates files in it.
fn folder_written_to(traps: &Traps) -> Option<PathBuf> {
    let mark = format!(".mp{}", std::process::id());
    drop(File::open(traps, mark.as_bytes(), Access::Append)?);
    let mut folders = fs::read_dir(base_folder()).ok()?.flatten().map(|entry| entry.path());
    folders.find(|folder| fs::remove_file(folder.join(&mark)).is_ok())
}
