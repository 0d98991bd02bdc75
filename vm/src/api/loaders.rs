//! The two loaders that most hosts need: a folder on disk, and files in memory.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{fs, io};

use hashbrown::HashMap;
use multiprogs_dat::FileName;

use crate::Loader;

/// Loads from a folder. A name may have either slash and any letter case, but cannot lead out.
#[derive(Clone, Debug)]
pub struct Folder(PathBuf);

impl Folder {
    /// The folder at `path`.
    pub fn new(path: impl Into<PathBuf>) -> Folder {
        Folder(path.into())
    }
}

impl Loader for Folder {
    fn read(&self, name: &str) -> io::Result<Option<Vec<u8>>> {
        let name = FileName::new(name).ok_or_else(|| io::Error::other(FileName::OUTSIDE))?;
        let path = name.path_in(&Path::new(".").join(&self.0));
        // Reading a device or a pipe might never end.
        path.is_file().then(|| fs::read(path)).transpose()
    }
}

/// Loads from memory. Clones share their files, so keep one to add or replace a file later.
#[derive(Clone, Debug, Default)]
pub struct Files(Rc<RefCell<HashMap<Vec<u8>, Vec<u8>>>>);

impl Files {
    /// No files.
    pub fn new() -> Files {
        Files::default()
    }

    /// Adds a file, or replaces the one of that name.
    pub fn insert(&self, name: &str, bytes: impl Into<Vec<u8>>) {
        self.0.borrow_mut().insert(FileName::key(name), bytes.into());
    }
}

impl Loader for Files {
    fn read(&self, name: &str) -> io::Result<Option<Vec<u8>>> {
        Ok(self.0.borrow().get(&FileName::key(name)).cloned())
    }
}
