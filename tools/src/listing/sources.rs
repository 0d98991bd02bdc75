//! Finds the source files that a progs names, on this machine.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use bstr::ByteSlice;
use multiprogs_compiler::{Disk, Files};
use multiprogs_dat::{Escaped, Progs};
use multiprogs_game::without_bom;

/// A progs chooses the names, and must not get any other kind of file shown.
const EXTENSIONS: [&str; 5] = ["qc", "qh", "h", "src", "hc"];

/// Where to look for sources.
#[derive(clap::Args, Clone, Default)]
pub struct SourceArgs {
    /// Look for source files here, before the folders around the progs and the current one
    #[arg(long, value_name = "DIR")]
    pub source: Vec<PathBuf>,
}

pub struct SourceFile {
    pub path: PathBuf,
    lines: Vec<Vec<u8>>,
}

impl SourceFile {
    /// A line, counting from 1, fit for a terminal.
    pub fn line(&self, number: u32) -> Option<String> {
        let line = self.lines.get(number.checked_sub(1)? as usize)?;
        Some(Escaped(&line.trim_ascii_end().replace("\t", "    ")).to_string())
    }
}

/// A progs' name, and its name for a source file.
type Key = (String, Vec<u8>);

/// The files of each progs are looked for once.
#[derive(Default)]
pub struct Sources {
    folders: Vec<PathBuf>,
    /// The progs that the user named by path.
    progs: Vec<PathBuf>,
    disk: Disk,
    found: RefCell<HashMap<Key, Option<Rc<SourceFile>>>>,
}

impl Sources {
    pub fn new<'a>(args: &SourceArgs, progs: impl IntoIterator<Item = &'a PathBuf>) -> Sources {
        let progs = progs.into_iter().cloned().collect();
        Sources { folders: args.source.clone(), progs, ..Sources::default() }
    }

    /// The file that the progs called `progs` knows as `name`.
    pub fn get(&self, progs: &str, dat: &Progs, name: &[u8]) -> Option<Rc<SourceFile>> {
        let mut found = self.found.borrow_mut();
        let known = found.entry((progs.to_owned(), name.to_vec()));
        known.or_insert_with(|| self.search(progs, dat, name).map(Rc::new)).clone()
    }

    /// Has the files read again, as they may have been edited.
    pub fn forget(&self) {
        self.found.take();
    }

    fn search(&self, progs: &str, dat: &Progs, name: &[u8]) -> Option<SourceFile> {
        let relative = name.replace("\\", "/").to_path_lossy().into_owned();
        let extension = relative.extension()?;
        EXTENSIONS.iter().find(|known| extension.eq_ignore_ascii_case(known))?;
        let folders = self.folders_for(progs);
        let mut files =
            folders.iter().filter_map(|folder| self.disk.read(&folder.join(&relative)).ok());
        let (path, text) = files.find(|(_, text)| could_be(text, dat, name))?;
        let text = without_bom(&text);
        let lines = text.lines().map(<[u8]>::to_vec).collect();
        Some(SourceFile { path: dunce::canonicalize(path).ok()?, lines })
    }

    fn folders_for(&self, progs: &str) -> Vec<PathBuf> {
        let mut paths: Vec<&Path> = self.progs.iter().map(AsRef::as_ref).collect();
        paths.sort_by_key(|path| path.file_name() != Path::new(progs).file_name());
        let homes = paths
            .into_iter()
            .filter_map(|path| if path.is_dir() { Some(path) } else { path.parent() });
        let around = homes.flat_map(|home| [home.to_owned(), home.join("src")]);
        self.folders.iter().cloned().chain(around).chain([PathBuf::new()]).collect()
    }
}

/// Whether a text has most of the functions that a progs says are in a file. A mod and its addons
/// may each have a `main.qc`, and no source is better than another's.
fn could_be(text: &[u8], dat: &Progs, file: &[u8]) -> bool {
    const SAMPLE: usize = 16;
    let own = dat.functions.iter().filter(|function| dat.name(function.file) == file);
    let names: Vec<_> = own.map(|function| dat.name(function.name)).take(SAMPLE).collect();
    2 * names.iter().filter(|name| text.contains_str(name)).count() >= names.len()
}
