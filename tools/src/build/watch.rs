//! Notices when a file that a build read, or looked for, has been saved.
//!
//! It asks the disk a few times a second. That works on every system, on network drives and in
//! containers, and for editors that save by renaming a new file into place.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime};
use std::{fs, io, thread};

use multiprogs_compiler::{Disk, Files};

const INTERVAL: Duration = Duration::from_millis(100);

/// When a file was written and how long it is, or `None` if it is not there.
type Stamp = Option<(SystemTime, u64)>;

/// The disk, with a record of every path that one build asked it for.
#[derive(Default)]
pub struct Watched {
    pub disk: Disk,
    stamps: Mutex<HashMap<PathBuf, Stamp>>,
}

impl Files for Watched {
    fn read(&self, path: &Path) -> io::Result<(PathBuf, Vec<u8>)> {
        // The stamp is taken first, so that a save during the build counts as a change.
        let mut stamps = self.stamps.lock().unwrap_or_else(PoisonError::into_inner);
        stamps.entry(path.to_owned()).or_insert_with(|| stamp(&self.disk, path));
        self.disk.read(path)
    }
}

impl Watched {
    pub fn wait_for_change(self) {
        let stamps = self.stamps.into_inner().unwrap_or_else(PoisonError::into_inner);
        let is_unchanged = |disk: Disk| stamps.iter().all(|(path, old)| stamp(&disk, path) == *old);
        while is_unchanged(Disk::default()) {
            thread::sleep(INTERVAL);
        }
        // An editor may empty a file before it writes it, or save several in a row.
        thread::sleep(INTERVAL / 4);
    }
}

fn stamp(disk: &Disk, path: &Path) -> Stamp {
    let metadata = fs::metadata(disk.locate(path)).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
