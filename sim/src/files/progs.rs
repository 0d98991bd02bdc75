//! Finds the progs that a user means by a file, a game folder or an archive.

use std::path::{Path, PathBuf};

use multiprogs_game::{MOD_NAMES, NativeMod};

use super::{Archive, Base, FileError, Folder, GameFile, GameFiles, Source, folder, parent_of};

/// A progs as read from disk, not yet parsed.
#[derive(Debug, Clone)]
pub struct ProgsFile {
    /// Its bare name, such as `qwprogs.dat`.
    pub name: String,
    /// Its contents and origin.
    pub file: GameFile,
    /// The `.lno` file beside it, which holds its line numbers.
    pub lines: Option<GameFile>,
}

/// Opens a progs file, or the `progs.dat` or `qwprogs.dat` of a game folder, pak or pk3.
pub fn open_progs(path: &Path) -> Result<ProgsFile, FileError> {
    let missing = || FileError::new(path.display(), "holds no progs.dat or qwprogs.dat");
    find_progs(path)?.ok_or_else(missing)
}

/// Like [`open_progs`], but a folder or an archive need not hold one.
pub fn find_progs(path: &Path) -> Result<Option<ProgsFile>, FileError> {
    if path.is_dir() {
        in_folder(path)
    } else if Archive::has_extension(path) {
        let sources = vec![Source::Archive(Archive::open(path)?)];
        GameFiles { sources, home: None }.main_progs()
    } else {
        NativeMod::check_file(path)?;
        loose(path).map(Some)
    }
}

/// Like [`find_progs`], among several game folders: the progs of the last that has one of its own.
pub fn find_progs_in(paths: &[PathBuf]) -> Result<Option<ProgsFile>, FileError> {
    let own = |path: &PathBuf| if path.is_dir() { own_progs(path) } else { find_progs(path) };
    match paths.iter().rev().find_map(|path| own(path).transpose()) {
        None => paths.last().map_or(Ok(None), |path| find_progs(path)),
        found => found.transpose(),
    }
}

fn own_progs(folder: &Path) -> Result<Option<ProgsFile>, FileError> {
    let mut own = GameFiles::default();
    own.mount(&Folder::open(folder)?)?;
    own.main_progs()
}

/// The mod's own progs of either family comes before those of `id1` and `qw`.
fn in_folder(path: &Path) -> Result<Option<ProgsFile>, FileError> {
    match own_progs(path)? {
        None => {
            NativeMod::check_folder(path)?;
            GameFiles::open(path, Base::Id1)?.main_progs()
        }
        found => Ok(found),
    }
}

fn loose(path: &Path) -> Result<ProgsFile, FileError> {
    let file = GameFile::read(path)?;
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let lines = folder::child(parent_of(path), &lines_name(&name));
    Ok(ProgsFile { name, file, lines: lines.and_then(|path| GameFile::read(&path).ok()) })
}

fn lines_name(progs: &str) -> String {
    Path::new(progs).with_extension("lno").to_string_lossy().into_owned()
}

impl GameFiles {
    /// Reads the progs with this name, and its line numbers.
    pub fn progs(&self, name: &str) -> Result<Option<ProgsFile>, FileError> {
        let Some(file) = self.load(name.as_bytes())? else { return Ok(None) };
        let lines = self.load(lines_name(name).as_bytes()).ok().flatten();
        Ok(Some(ProgsFile { name: name.to_owned(), file, lines }))
    }

    /// The game's `qwprogs.dat` or, failing that, its `progs.dat`, as on mvdsv.
    pub fn main_progs(&self) -> Result<Option<ProgsFile>, FileError> {
        MOD_NAMES.iter().find_map(|name| self.progs(name).transpose()).transpose()
    }
}

impl From<NativeMod> for FileError {
    fn from(native: NativeMod) -> Self {
        FileError::new(native.path.display(), &native)
    }
}
