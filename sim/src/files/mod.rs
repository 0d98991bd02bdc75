//! Game folders: which file a name means, among loose files, paks and pk3s.
//!
//! Names come from untrusted progs and archives, so every one passes through [`FileName`],
//! which cannot point upwards or at a root.

mod archive;
mod folder;
mod overlay;
mod progs;

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use archive::Archive;
pub use folder::ending_in_name;
use folder::{Folder, Links};
use multiprogs_dat::FileName;
pub use overlay::{archives_holding, open_progs_ignoring, pak};
pub use progs::{ProgsFile, find_progs, find_progs_in, open_progs};

/// The most that one file may hold, after unpacking.
pub const MAX_FILE_SIZE: u64 = 512 << 20;

/// A file that is missing, unreadable or malformed.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{file}: {cause}")]
pub struct FileError {
    /// The file, as the user would look for it.
    pub file: String,
    /// What is wrong with it.
    pub cause: String,
}

impl FileError {
    pub(crate) fn new(file: impl Display, cause: impl Display) -> Self {
        Self { file: file.to_string(), cause: cause.to_string() }
    }
}

/// The contents of a file, and where they came from.
#[derive(Debug, Clone)]
pub struct GameFile {
    /// The path for messages, which may lead into an archive: `id1/pak0.pak/progs.dat`.
    pub origin: String,
    /// The contents.
    pub bytes: Vec<u8>,
}

impl GameFile {
    /// Reads a file that the user named.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let fail = |cause| FileError::new(path.display(), cause);
        let file = File::open(path).map_err(fail)?;
        let size = file.metadata().map_err(fail)?.len();
        Self::from_reader(path.display().to_string(), file, size)
    }

    /// `claimed_size` only allows an early refusal: archives and devices can lie about it.
    fn from_reader(origin: String, from: impl Read, claimed_size: u64) -> Result<Self, FileError> {
        let mut bytes = Vec::new();
        if claimed_size <= MAX_FILE_SIZE {
            let read = from.take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes);
            read.map_err(|cause| FileError::new(&origin, cause))?;
        }
        if claimed_size.max(bytes.len() as u64) > MAX_FILE_SIZE {
            let cause = format!("larger than the limit of {} MiB", MAX_FILE_SIZE >> 20);
            return Err(FileError::new(origin, cause));
        }
        Ok(Self { origin, bytes })
    }
}

/// Which of Quake's own folders is searched first, beneath the mod's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Base {
    /// `id1`, for NetQuake.
    Id1,
    /// `qw`, for QuakeWorld.
    Qw,
}

enum Source {
    Folder(Folder),
    Archive(Archive),
}

/// A search path: a mod's folder over `id1` and `qw`, each with its archives over its loose files.
#[derive(Default)]
pub struct GameFiles {
    /// The first to hold a name wins.
    sources: Vec<Source>,
    /// The mod's own folder, and the only one that is written to.
    home: Option<Folder>,
}

impl GameFiles {
    /// Opens the game that `path` belongs to: a game folder, or an archive or progs in one.
    pub fn open(path: &Path, base: Base) -> Result<Self, FileError> {
        Self::open_all(&[path], base)
    }

    /// Opens several at once. Each later one's files come first, and the last is written to.
    pub fn open_all(paths: &[impl AsRef<Path>], base: Base) -> Result<Self, FileError> {
        let (mut files, mut bases) = (Self::default(), Vec::new());
        for path in paths.iter().rev().map(AsRef::as_ref) {
            let folder = Folder::open(if path.is_file() { parent_of(path) } else { path })?;
            if path.is_file() && Archive::has_extension(path) {
                files.sources.push(Source::Archive(Archive::open(path)?));
            }
            files.mount(&folder)?;
            let beneath = folder.bases(base);
            bases.retain(|known| !beneath.contains(known));
            bases.extend(beneath);
            files.home.get_or_insert(folder);
        }
        bases.iter().try_for_each(|folder| files.mount(folder))?;
        Ok(files)
    }

    fn mount(&mut self, folder: &Folder) -> Result<(), FileError> {
        for path in folder.archives()?.iter().rev() {
            self.sources.push(Source::Archive(Archive::open(path)?));
        }
        self.sources.push(Source::Folder(folder.clone()));
        Ok(())
    }

    /// The mod's own folder, if there is one.
    pub fn folder(&self) -> Option<&Path> {
        self.home.as_ref().map(Folder::path)
    }

    /// Reads a map or a progs, which the folder's owner may have linked in from elsewhere.
    pub fn load(&self, name: &[u8]) -> Result<Option<GameFile>, FileError> {
        self.find(name, Links::Follow)
    }

    /// Reads a file whose contents QuakeC will see. Not even a symbolic link leads outside.
    pub fn read(&self, name: &[u8]) -> Result<Option<GameFile>, FileError> {
        self.find(name, Links::Confine)
    }

    fn find(&self, name: &[u8], links: Links) -> Result<Option<GameFile>, FileError> {
        let Some(name) = FileName::new(name) else { return Ok(None) };
        let found = self.sources.iter().find_map(|source| match source {
            Source::Folder(folder) => folder.file(&name, links).map(|path| GameFile::read(&path)),
            Source::Archive(archive) => archive.read(&name),
        });
        found.transpose()
    }

    /// Reads a loose file by its name from the folder that holds the mod's own.
    pub fn read_above(&self, name: &FileName) -> Result<Option<GameFile>, FileError> {
        let above = self.home.as_ref().map(|home| Folder::open(&home.path().join("..")));
        let path = above.transpose()?.and_then(|above| above.file(name, Links::Confine));
        path.map(|path| GameFile::read(&path)).transpose()
    }

    /// Where to write `name`. `None` if that is outside the mod's folder.
    pub fn path_for_writing(&self, name: &[u8]) -> Option<PathBuf> {
        self.home.as_ref()?.path_for_writing(&FileName::new(name)?)
    }

    /// The name of the archive that holds a file. It is empty for a loose file.
    pub fn archive_of(&self, name: &[u8]) -> Option<String> {
        let name = FileName::new(name)?;
        self.sources.iter().find_map(|source| match source {
            Source::Folder(folder) => folder.file(&name, Links::Confine).map(|_| String::new()),
            Source::Archive(archive) => archive.name_if_it_holds(&name),
        })
    }

    /// What one folder of the game holds, in lower case and in no order. The top one's name is empty.
    pub fn names_in(&self, folder: &str) -> Vec<String> {
        Self::names_among(self.sources.iter(), folder)
    }

    fn names_among<'a>(sources: impl Iterator<Item = &'a Source>, folder: &str) -> Vec<String> {
        let start = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let start = start.to_ascii_lowercase();
        let names = sources.flat_map(|source| match source {
            Source::Folder(on_disk) => on_disk.names_in(&start),
            Source::Archive(archive) => archive.names(),
        });
        let names = names.filter_map(|name| Some(name.strip_prefix(&start)?.to_owned()));
        names.filter(|name| !name.is_empty() && !name.contains('/')).collect()
    }

    /// The names of the maps, without folder or extension, in order.
    pub fn maps(&self) -> Vec<String> {
        Self::maps_in(self.sources.iter())
    }

    /// Those of them that mvdsv can find, as it reads no pk3.
    pub fn maps_outside_pk3s(&self) -> Vec<String> {
        let is_pk3 = |source: &&Source| matches!(source, Source::Archive(it) if it.is_pk3());
        Self::maps_in(self.sources.iter().filter(|source| !is_pk3(source)))
    }

    fn maps_in<'a>(sources: impl Iterator<Item = &'a Source>) -> Vec<String> {
        let names = Self::names_among(sources, "maps").into_iter();
        let map = |name: String| Some(name.strip_suffix(".bsp")?.to_owned());
        // By custom, `b_` marks the models of ammunition boxes, which share the format.
        let mut maps: Vec<_> = names.filter_map(map).filter(|map| !map.starts_with("b_")).collect();
        maps.sort();
        maps.dedup();
        maps
    }
}

fn parent_of(file: &Path) -> &Path {
    file.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
