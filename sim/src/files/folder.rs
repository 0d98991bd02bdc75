//! One folder of loose files, searched without regard to letter case.

use std::fs;
use std::path::{Path, PathBuf};

use multiprogs_dat::FileName;

use super::{Archive, Base, FileError};

/// What to do with a symbolic link that leaves the folder.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Links {
    Follow,
    Confine,
}

#[derive(Clone, PartialEq)]
pub(super) struct Folder {
    /// As the user wrote it, for messages.
    path: PathBuf,
    canonical: PathBuf,
}

impl Folder {
    pub fn open(path: &Path) -> Result<Self, FileError> {
        let canonical = path.canonicalize().map_err(|e| FileError::new(path.display(), e))?;
        Ok(Self { path: path.to_owned(), canonical })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// `id1` and `qw`: inside this folder if it is Quake's own, or else beside it.
    pub fn bases(&self, first: Base) -> Vec<Self> {
        let names = if first == Base::Qw { ["qw", "id1"] } else { ["id1", "qw"] };
        let locate = |name| {
            let path = child(&self.path, name).or_else(|| child(self.canonical.parent()?, name))?;
            let base = Self::open(&path).ok()?;
            (path.is_dir() && base.canonical != self.canonical).then_some(base)
        };
        names.into_iter().filter_map(locate).collect()
    }

    /// The archives, each overriding those before it: `pak2.pak`, `pak10.pak`, then the pk3s.
    pub fn archives(&self) -> Result<Vec<PathBuf>, FileError> {
        let entries =
            fs::read_dir(&self.path).map_err(|e| FileError::new(self.path.display(), e))?;
        let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
        paths.retain(|path| Archive::has_extension(path) && path.is_file());
        paths.sort_by_cached_key(|path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            let (stem, extension) = name.rsplit_once('.').unwrap_or_default();
            let number = stem.strip_prefix("pak").and_then(|digits| digits.parse().ok());
            (extension.to_owned(), number.unwrap_or(u32::MAX), stem.to_owned(), path.clone())
        });
        Ok(paths)
    }

    pub fn file(&self, name: &FileName, links: Links) -> Option<PathBuf> {
        let path = name.path_in(&self.path);
        (path.is_file() && (links == Links::Follow || self.contains(&path))).then_some(path)
    }

    /// The path of `name`, unless a symbolic link would take a write outside.
    pub fn path_for_writing(&self, name: &FileName) -> Option<PathBuf> {
        let path = name.path_in(&self.path);
        let existing = path.ancestors().find(|part| part.symlink_metadata().is_ok())?;
        self.contains(existing).then_some(path)
    }

    /// What a subfolder holds, as lower-case names that start with it. `start` ends in its slash.
    pub fn names_in(&self, start: &str) -> Vec<String> {
        let mut parts = start.split_terminator('/');
        let path = parts.try_fold(self.path.clone(), |path, part| child(&path, part));
        let entries = path.and_then(|path| fs::read_dir(path).ok());
        let names = entries.into_iter().flatten().flatten().map(|entry| entry.file_name());
        names.map(|name| format!("{start}{}", name.display()).to_ascii_lowercase()).collect()
    }

    fn contains(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|real| real.starts_with(&self.canonical))
    }
}

/// The entry of `folder` with this name, exactly if possible and otherwise in any letter case.
pub(super) fn child(folder: &Path, name: &str) -> Option<PathBuf> {
    Some(FileName::new(name)?.path_in(folder)).filter(|path| path.exists())
}

/// A folder's absolute path, ending in the name that an engine would know it by. Only an ending
/// such as `..` is resolved, since a game folder may be a link to anywhere.
pub fn ending_in_name(folder: &Path) -> std::io::Result<PathBuf> {
    let folder = std::path::absolute(folder)?;
    if folder.file_name().is_some() { Ok(folder) } else { folder.canonicalize() }
}
