//! Gives the files that a user names by path the bare names that a game knows them by.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use multiprogs_compiler::Disk;
use multiprogs_dat::{Family, FileName};
use multiprogs_sim::Library;
use multiprogs_sim::files::{Base, GameFiles, ProgsFile, open_progs};

use crate::build;

const OUR_MOD: &str = "progs.dat";

/// A mod, the game around it, and the addons named so far.
pub struct NamedFiles {
    pub library: Library,
    /// The name of the mod's progs.
    pub main: String,
    /// The name and the real path of each addon that is on disk.
    addons: Vec<(String, PathBuf)>,
}

impl NamedFiles {
    /// The mod at a path, in the game folder that holds it.
    pub fn around(progs: &Path) -> Result<Self> {
        Self::in_game(Some(open_mod(progs)?), &[progs.to_owned()])
    }

    /// A mod, or else ours, in the game that `folders` are or lie in.
    pub fn in_game(main: Option<ProgsFile>, folders: &[PathBuf]) -> Result<Self> {
        let family = main.as_ref().and_then(|main| Family::of_file(&main.file.bytes));
        let base = if family == Some(Family::QuakeWorld) { Base::Qw } else { Base::Id1 };
        let mut library = Library::new(GameFiles::open_all(folders, base)?);
        library.fall_back_on(built_in);
        let mut files = NamedFiles { library, main: String::new(), addons: Vec::new() };
        files.main = match main {
            Some(main) => files.hold(&main.name.clone(), main),
            None => files.insist_on_ours(OUR_MOD),
        };
        Ok(files)
    }

    /// Makes a name mean a progs that is in memory, and gives the name back.
    fn hold(&mut self, name: &str, ProgsFile { file, lines, .. }: ProgsFile) -> String {
        self.library.add_bytes(name, file.bytes);
        if let Some(lines) = lines {
            self.library.add_bytes(&lines_of(name), lines.bytes);
        }
        name.to_owned()
    }

    /// Makes a name mean our file, even in a game that has one of its own.
    pub fn insist_on_ours(&mut self, name: &str) -> String {
        for name in [name, &lines_of(name)] {
            if let Some(bytes) = built_in(name) {
                self.library.add_bytes(name, bytes);
            }
        }
        name.to_owned()
    }

    /// The name of an addon: a file, or else one in the game folder or built in.
    pub fn addon(&mut self, path: &Path) -> Result<String> {
        if let Some(file) = find_file(path) {
            return self.addon_on_disk(&file);
        }
        ensure!(!build::is_source(path), "{}: no such file", path.display());
        for name in [path, &path.with_extension("dat")].map(Path::to_string_lossy) {
            if self.library.load(name.as_bytes())?.is_some() {
                return Ok(name.into_owned());
            }
        }
        if let Some(file) = find_file(&path.with_extension("dat")) {
            return self.addon_on_disk(&file);
        }
        bail!("{}: no such addon, as a file, in the game folder or built in", path.display())
    }

    /// The name of an addon that is a file: a progs, or source, which is built. A second file of the
    /// same name gets a number in front.
    pub fn addon_on_disk(&mut self, path: &Path) -> Result<String> {
        let is_source = build::is_source(path);
        let mut real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if is_source {
            real.set_extension("dat");
        }
        if let Some((name, _)) = self.addons.iter().find(|(_, known)| *known == real) {
            return Ok(name.clone());
        }
        let built = is_source.then(|| build::in_memory(path)).transpose()?;
        let own_name = path.file_name().unwrap_or_default().to_string_lossy();
        let bare = built.as_ref().map_or(own_name, |built| built.name.clone().into());
        let names = self.addons.iter().map(|(name, _)| name);
        let is_taken = names.chain([&self.main]).any(|name| FileName::same(name, &*bare));
        let name = match is_taken {
            true => format!("{}/{bare}", self.addons.len() + 1),
            false => bare.into_owned(),
        };
        if let Some(built) = built {
            self.hold(&name, built);
        } else {
            self.library.add_path(&name, path);
            if let Some(lines) = find_file(&path.with_extension("lno")) {
                self.library.add_path(&lines_of(&name), &lines);
            }
        }
        self.addons.push((name.clone(), real));
        Ok(name)
    }
}

/// A progs file, that of a game folder or an archive, or what a source builds to.
pub fn open_mod(path: &Path) -> Result<ProgsFile> {
    if build::is_source(path) { build::in_memory(path) } else { Ok(open_progs(path)?) }
}

/// The file that a user means by a path, whatever its letter case and the direction of its slashes.
pub fn find_file(path: &Path) -> Option<PathBuf> {
    let respelt = || Disk::default().locate(path.to_string_lossy().replace('\\', "/").as_ref());
    Some(if path.is_file() { path.to_owned() } else { respelt() }).filter(|path| path.is_file())
}

/// One of our own progs, or its line numbers.
fn built_in(name: &str) -> Option<&'static [u8]> {
    match name.strip_suffix(".lno") {
        Some(stem) => multiprogs_progs::find(&format!("{stem}.dat")).map(|progs| progs.lines),
        None => multiprogs_progs::find(name).map(|progs| progs.dat),
    }
}

/// The name of the file that holds a progs' line numbers.
fn lines_of(progs: &str) -> String {
    Path::new(progs).with_extension("lno").to_string_lossy().into_owned()
}
