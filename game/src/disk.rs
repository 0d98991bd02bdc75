//! Writes files so that no reader ever sees half of a change, even if the disk is full.

use std::ffi::OsStr;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf, Prefix};

use crate::WriteMode;

const STAGED_START: &str = ".multiprogs-";
const STAGED_END: &str = ".tmp";

/// Replaces a file or adds to it, wholly or not at all. Its folders are made if need be.
pub fn write_to_disk(path: &Path, bytes: &[u8], mode: WriteMode) -> io::Result<()> {
    if is_device(path) {
        return OpenOptions::new().write(true).open(path)?.write_all(bytes);
    }
    if mode == WriteMode::Replace {
        return Staged::new(path, bytes)?.commit();
    }
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut file = OpenOptions::new().append(true).create(true).open(path)?;
    let length = file.metadata()?.len();
    file.write_all(bytes).inspect_err(|_| _ = file.set_len(length))
}

/// Whether a path is no file but the like of `/dev/null` or `NUL`: to be written to, not replaced.
pub fn is_device(path: &Path) -> bool {
    let names_device = |full: PathBuf| match full.components().next() {
        Some(Component::Prefix(prefix)) if full.file_name().is_none() => {
            matches!(prefix.kind(), Prefix::DeviceNS(_))
        }
        _ => false,
    };
    fs::metadata(path).is_ok_and(|existing| !existing.is_file())
        || std::path::absolute(path).is_ok_and(names_device)
}

/// New contents in a temporary file, beside the file that they are to replace.
///
/// `tempfile` would do, but it makes thread-local state, which keeps a game module from unloading.
pub struct Staged {
    temporary: PathBuf,
    target: PathBuf,
}

impl Staged {
    /// Writes the temporary file. If `path` is a symbolic link, it is its target that is replaced.
    pub fn new(path: &Path, bytes: &[u8]) -> io::Result<Staged> {
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = target.parent().unwrap_or(&target);
        fs::create_dir_all(folder)?;
        let (mut file, temporary) = create_temporary(folder)?;
        let staged = Staged { temporary, target };
        if let Ok(old) = fs::metadata(&staged.target) {
            file.set_permissions(old.permissions())?;
        }
        file.write_all(bytes)?;
        Ok(staged)
    }

    /// Replaces the file in one step.
    pub fn commit(self) -> io::Result<()> {
        fs::rename(&self.temporary, &self.target)
    }

    /// Whether a name is that of a temporary file, which a process that is killed leaves behind.
    pub fn is_temporary(name: &OsStr) -> bool {
        name.to_str().is_some_and(|it| it.starts_with(STAGED_START) && it.ends_with(STAGED_END))
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        // After a commit there is nothing left to remove.
        _ = fs::remove_file(&self.temporary);
    }
}

fn create_temporary(folder: &Path) -> io::Result<(File, PathBuf)> {
    let mut number = 0;
    loop {
        let path =
            folder.join(format!("{STAGED_START}{}-{number}{STAGED_END}", std::process::id()));
        match File::create_new(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
            file => return Ok((file?, path)),
        }
    }
}
