//! Gives the compiler the editor's text in place of the disk's, and remembers what a build read.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;
use std::{fs, io};

use lsp_types::Uri;
use multiprogs_compiler::{Disk, Files};

use crate::paths;
use crate::text::Text;

/// A file that is open in the editor.
#[derive(Clone)]
pub struct Document {
    pub uri: Uri,
    pub path: PathBuf,
    pub version: i32,
    pub text: Arc<Text>,
}

/// The open files, by identity.
pub type Documents = BTreeMap<PathBuf, Document>;

/// What tells one state of a file on disk from the next. `None` if it is absent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Stamp(Option<(SystemTime, u64)>);

impl Stamp {
    pub fn of(path: &Path) -> Stamp {
        Stamp(fs::metadata(path).and_then(|it| Ok((it.modified()?, it.len()))).ok())
    }
}

enum Origin {
    Editor(Arc<Text>),
    Disk(Stamp),
}

/// Every file that a build read or looked for, by identity.
#[derive(Default)]
pub struct Reads(HashMap<PathBuf, Origin>);

impl Reads {
    /// Notes a file that matters to the build, or would if it existed.
    pub fn watch(&mut self, path: &Path) {
        self.0.insert(path.to_owned(), Origin::Disk(Stamp::of(path)));
    }

    pub fn contains(&self, identity: &Path) -> bool {
        self.0.contains_key(identity)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Whether a build would read the same now.
    pub fn are_current(&self, documents: &Documents) -> bool {
        self.0.iter().all(|(path, origin)| match (origin, documents.get(path)) {
            (Origin::Editor(text), Some(open)) => Arc::ptr_eq(text, &open.text),
            (Origin::Disk(stamp), None) => *stamp == Stamp::of(path),
            _ => false,
        })
    }
}

/// The files of one build.
pub struct Overlay<'a> {
    disk: Disk,
    /// The texts to use in place of the disk's, by identity.
    texts: &'a HashMap<PathBuf, Arc<Text>>,
    seen: Mutex<Seen>,
}

#[derive(Default)]
pub struct Seen {
    pub reads: Reads,
    /// The one name under which the compiler knows each identity.
    pub spellings: HashMap<PathBuf, PathBuf>,
}

impl<'a> Overlay<'a> {
    pub fn new(texts: &'a HashMap<PathBuf, Arc<Text>>) -> Self {
        Overlay { disk: Disk::default(), texts, seen: Mutex::default() }
    }

    pub fn into_seen(self) -> Seen {
        self.seen.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Files for Overlay<'_> {
    fn read(&self, path: &Path) -> io::Result<(PathBuf, Vec<u8>)> {
        let path = self.disk.locate(path);
        let identity = paths::identity(&path);
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        let bytes = match self.texts.get(&identity) {
            Some(text) => {
                seen.reads.0.insert(identity.clone(), Origin::Editor(text.clone()));
                text.bytes.clone()
            }
            None => {
                seen.reads.watch(&identity);
                self.disk.read(&path)?.1
            }
        };
        let spelling = seen.spellings.entry(identity);
        Ok((spelling.or_insert_with_key(|real| paths::spelling(&path, real)).clone(), bytes))
    }
}
