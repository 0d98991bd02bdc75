//! Archives that a tool lays over a game, and knows again by a file in them.

use std::path::{Path, PathBuf};

use multiprogs_dat::FileName;

use super::{Archive, Base, FileError, Folder, GameFiles, ProgsFile, Source};

fn holds(archive: &Archive, name: &str) -> bool {
    FileName::new(name).is_some_and(|name| archive.read(&name).is_some())
}

/// The archives in a game folder that hold a file of this name, each overriding those before it.
pub fn archives_holding(folder: &Path, marker: &str) -> Result<Vec<PathBuf>, FileError> {
    let mut paths = Folder::open(folder)?.archives()?;
    paths.retain(|path| Archive::open(path).is_ok_and(|archive| holds(&archive, marker)));
    Ok(paths)
}

/// The progs of a game folder, as if the archives that hold `marker` were not there. Of two that
/// it has, `preferred` names the one to take.
pub fn open_progs_ignoring(
    folder: &Path,
    marker: &str,
    preferred: &str,
) -> Result<ProgsFile, FileError> {
    let mut own = GameFiles::default();
    own.mount(&Folder::open(folder)?)?;
    for mut files in [own, GameFiles::open(folder, Base::Id1)?] {
        files.sources.retain(|it| !matches!(it, Source::Archive(it) if holds(it, marker)));
        if let Some(found) =
            files.progs(preferred).transpose().or_else(|| files.main_progs().transpose())
        {
            return found;
        }
    }
    Err(FileError::new(folder.display(), "holds no progs.dat or qwprogs.dat"))
}

/// A pak of these files. Each name must be shorter than 56 bytes.
pub fn pak(files: &[(&str, &[u8])]) -> Vec<u8> {
    const HEADER_SIZE: usize = 12;
    let span = |start: usize, size: usize| [start, size].map(|n| (n as u32).to_le_bytes()).concat();
    let (mut data, mut directory) = (Vec::new(), Vec::new());
    for &(name, bytes) in files {
        directory.extend(name.bytes().chain([0; 56]).take(56));
        directory.extend(span(HEADER_SIZE + data.len(), bytes.len()));
        data.extend(bytes);
    }
    [b"PACK".to_vec(), span(HEADER_SIZE + data.len(), directory.len()), data, directory].concat()
}
