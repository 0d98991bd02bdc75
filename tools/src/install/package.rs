//! Finds and checks the files that are to be installed.

use std::env::consts::DLL_SUFFIX;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use bstr::ByteSlice;
use multiprogs_dat::Progs;
use multiprogs_sim::files::GameFile;

use crate::files::find_file;
use crate::platform::{LIBRARY_MAGIC, module_file};

/// Where the module may be, from the command's own folder.
const MODULE_FOLDERS: [&str; 4] = ["", "../lib/multiprogs", "../lib", "/usr/lib/multiprogs"];

/// A file as it will be in the game folder.
pub struct Item {
    pub name: String,
    pub bytes: Vec<u8>,
}

/// A name that survives mvdsv's command line, which splits at every `+`, `-` and space.
pub fn plain_name(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "_").replace("..", "_.")
}

pub fn module(given: Option<&Path>, name: &str) -> Result<Item> {
    let path = given.map_or_else(find_module, |path| Ok(path.to_owned()))?;
    let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let is_module = bytes.starts_with(LIBRARY_MAGIC) && bytes.contains_str("vmMain");
    ensure!(is_module, "{} is not a game module; it should be {}", path.display(), module_file());
    Ok(Item { name: format!("{name}{DLL_SUFFIX}"), bytes })
}

fn find_module() -> Result<PathBuf> {
    let (command, module) = (env::current_exe()?, module_file());
    let beside = command.parent().unwrap_or(&command);
    let mut places = MODULE_FOLDERS.iter().map(|folder| beside.join(folder).join(&module));
    places.find(|path| path.is_file()).with_context(|| {
        format!(
            "cannot find {module}\n\
             Build it in the source folder with `cargo build --release -p multiprogs-module`,\n\
             then add `--module target/release/{module}`."
        )
    })
}

/// An addon and its line numbers: a file, or else one of ours, or else one in the game folder.
pub fn addon(path: &Path, folder: &Path) -> Result<(Item, Option<Item>)> {
    let path = &find_file(path).unwrap_or_else(|| path.to_owned());
    let with_extension = path.with_extension("dat");
    let (bytes, lines) = if path.is_file() {
        on_disk(path)?
    } else if let Some(ours) = multiprogs_progs::find(&with_extension.to_string_lossy()) {
        (ours.dat.to_vec(), Some(ours.lines.to_vec()))
    } else if let Some(file) = find_file(&folder.join(&with_extension)) {
        on_disk(&file)?
    } else {
        bail!("{}: no such addon, as a file, built in or in the game folder", path.display());
    };
    Progs::read(&path.to_string_lossy(), &bytes)?;
    let stem = plain_name(&path.file_stem().unwrap_or_default().to_string_lossy()).to_lowercase();
    let name = format!("{stem}.dat");
    Ok((Item { name, bytes }, lines.map(|bytes| Item { name: format!("{stem}.lno"), bytes })))
}

fn on_disk(path: &Path) -> Result<(Vec<u8>, Option<Vec<u8>>)> {
    let lines =
        find_file(&path.with_extension("lno")).and_then(|lines| GameFile::read(&lines).ok());
    Ok((GameFile::read(path)?.bytes, lines.map(|lines| lines.bytes)))
}
