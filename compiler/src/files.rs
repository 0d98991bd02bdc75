//! How the compiler gets at source files. Nothing else in this crate touches the disk.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{fs, io};

use multiprogs_dat::{FileName, Listing};

use crate::source::Sources;

/// A place to read sources from: the disk, an editor's buffers, a test's strings.
pub trait Files: Sync {
    /// Reads the file that a source calls `path`, and says what it is really called.
    ///
    /// An error of kind [`io::ErrorKind::NotFound`] lets the search go on in other folders.
    fn read(&self, path: &Path) -> io::Result<(PathBuf, Vec<u8>)>;
}

/// Files in memory, as pairs of path and text. Paths ignore letter case and the kind of slash.
#[derive(Clone, Copy, Debug, Default)]
pub struct Memory<'a>(pub &'a [(&'a str, &'a [u8])]);

impl Files for Memory<'_> {
    fn read(&self, path: &Path) -> io::Result<(PathBuf, Vec<u8>)> {
        let wanted = without_dots(path);
        let wanted = FileName::key(wanted.as_os_str().as_encoded_bytes());
        let found = self.0.iter().find(|(name, _)| FileName::key(name) == wanted);
        found.map(|(name, text)| (name.into(), text.to_vec())).ok_or(io::ErrorKind::NotFound.into())
    }
}

pub(crate) fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            _ => plain.push(part),
        }
    }
    plain
}

/// The file system. Most mods were written on Windows, so paths ignore letter case.
#[derive(Debug, Default)]
pub struct Disk {
    /// Each folder that was searched.
    listings: Mutex<HashMap<PathBuf, Listing>>,
}

impl Disk {
    /// Spells each part of `path` as the disk does. Parts that do not exist stay as they are.
    pub fn locate(&self, path: &Path) -> PathBuf {
        if path.exists() {
            return path.to_owned();
        }
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return path.to_owned();
        };
        let folder = self.locate(folder);
        if folder.join(name).exists() {
            return folder.join(name);
        }
        let mut listings = self.listings.lock().unwrap_or_else(PoisonError::into_inner);
        let listing = listings.entry(folder.clone()).or_insert_with(|| Listing::of(&folder));
        folder.join(listing.spelling(name))
    }
}

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<(PathBuf, Vec<u8>)> {
        let path = self.locate(path);
        let metadata = fs::metadata(&path)?;
        // A device or a pipe might never end.
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        if metadata.len() > Sources::MAX_BYTES as u64 {
            let limit = Sources::MAX_BYTES >> 20;
            return Err(io::Error::other(format!("it is larger than the limit of {limit} MiB")));
        }
        fs::read(&path).map(|text| (path, text))
    }
}

/// A path as a source file spells it, with either kind of slash.
pub(crate) fn path_from_source(text: &[u8]) -> PathBuf {
    use bstr::ByteSlice;
    text.replace(b"\\", b"/").to_path_lossy().into_owned()
}

/// The output that a project asks for. One on its author's Windows drive goes beside the project.
pub(crate) fn output_path(project: &Path, requested: &Path) -> PathBuf {
    let has_drive = matches!(requested.as_os_str().as_encoded_bytes(), [_, b':', ..]);
    let name = requested.file_name().filter(|_| has_drive && !requested.is_absolute());
    project.with_file_name(name.unwrap_or(requested.as_os_str()))
}
