//! Finds the source files that a progs names, on this machine.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use bstr::ByteSlice;
use multiprogs_compiler::{Disk, Files};
use multiprogs_dat::Escaped;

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

/// The files of each progs are looked for once.
#[derive(Default)]
pub struct Sources {
    folders: Vec<PathBuf>,
    /// The progs that the user named by path.
    progs: Vec<PathBuf>,
    disk: Disk,
    found: RefCell<HashMap<(String, Vec<u8>), Option<Rc<SourceFile>>>>,
}

impl Sources {
    pub fn new<'a>(args: &SourceArgs, progs: impl IntoIterator<Item = &'a PathBuf>) -> Sources {
        let progs = progs.into_iter().cloned().collect();
        Sources { folders: args.source.clone(), progs, ..Sources::default() }
    }

    /// The file that the progs called `progs` knows as `name`.
    pub fn get(&self, progs: &str, name: &[u8]) -> Option<Rc<SourceFile>> {
        let mut found = self.found.borrow_mut();
        let known = found.entry((progs.to_owned(), name.to_vec()));
        known.or_insert_with(|| self.search(progs, name).map(Rc::new)).clone()
    }

    fn search(&self, progs: &str, name: &[u8]) -> Option<SourceFile> {
        let name = name.replace("\\", "/").to_path_lossy().into_owned();
        let extension = name.extension()?;
        EXTENSIONS.iter().find(|known| extension.eq_ignore_ascii_case(known))?;
        // A mod and its addon may each have a `main.qc`, so the progs' own folder comes first.
        let mut paths: Vec<_> = self.progs.iter().collect();
        paths.sort_by_key(|path| path.file_name() != Path::new(progs).file_name());
        let homes = paths
            .iter()
            .filter_map(|path| if path.is_dir() { Some(&***path) } else { path.parent() });
        let around = homes.flat_map(|home| [home.to_owned(), home.join("src")]);
        let mut folders = self.folders.iter().cloned().chain(around).chain([PathBuf::new()]);
        let (path, text) = folders.find_map(|folder| self.disk.read(&folder.join(&name)).ok())?;
        let text = text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&text);
        let lines = text.lines().map(<[u8]>::to_vec).collect();
        Some(SourceFile { path: path.canonicalize().ok()?, lines })
    }
}
