//! The two loaders that most hosts need: a folder on disk, and files in memory.

use std::cell::RefCell;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;
use std::{fs, io};

use hashbrown::HashMap;

use crate::Loader;
use crate::image::normal_name;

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
        let mut path = Path::new(".").join(&self.0);
        for part in Path::new(&name.replace('\\', "/")).components() {
            match part {
                Component::CurDir => {}
                Component::Normal(part) if path.join(part).exists() => path.push(part),
                Component::Normal(part) => {
                    let names = fs::read_dir(&path)?.flatten().map(|entry| entry.file_name());
                    match names.filter(|name| name.eq_ignore_ascii_case(part)).min() {
                        Some(name) => path.push(name),
                        None => return Ok(None),
                    }
                }
                _ => return Err(io::Error::other("the name leads out of the game's folder")),
            }
        }
        // Reading a device or a pipe might never end.
        path.is_file().then(|| fs::read(path)).transpose()
    }
}

/// Loads from memory. Clones share their files, so keep one to add or replace a file later.
#[derive(Clone, Debug, Default)]
pub struct Files(Rc<RefCell<HashMap<String, Vec<u8>>>>);

impl Files {
    /// No files.
    pub fn new() -> Files {
        Files::default()
    }

    /// Adds a file, or replaces the one of that name.
    pub fn insert(&self, name: &str, bytes: impl Into<Vec<u8>>) {
        self.0.borrow_mut().insert(normal_name(name), bytes.into());
    }
}

impl Loader for Files {
    fn read(&self, name: &str) -> io::Result<Option<Vec<u8>>> {
        Ok(self.0.borrow().get(&normal_name(name)).cloned())
    }
}
