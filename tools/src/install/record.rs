//! The list, kept in the game folder, of the files that we put there.
//!
//! Each line has a checksum and a name. A file is ours only while it has one of its checksums.
//! One that was there already is listed with zeros, so that it is remembered and never removed.

use std::env::consts::DLL_SUFFIX;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use crc::{CRC_64_XZ, Crc};

use super::package::{Item, plain_name};
use crate::output::write_whole;

const FILE: &str = "multiprogs.installed";
const BORROWED: u64 = 0;

/// Whose a file in the game folder is.
#[derive(PartialEq, Eq)]
pub enum Standing {
    Absent,
    Ours,
    Foreign,
}

pub struct Record {
    folder: PathBuf,
    lines: Vec<(u64, String)>,
}

fn checksum(bytes: &[u8]) -> u64 {
    Crc::<u64>::new(&CRC_64_XZ).checksum(bytes)
}

impl Record {
    pub fn read(folder: &Path) -> Result<Record> {
        let path = folder.join(FILE);
        let text = match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            text => text.with_context(|| format!("cannot read {}", path.display()))?,
        };
        let parse = |line: &str| {
            let (sum, name) = line.split_once(' ').filter(|(_, name)| plain_name(name) == *name)?;
            Some((u64::from_str_radix(sum, 16).ok()?, name.to_owned()))
        };
        let lines = text.lines().map(parse).collect::<Option<_>>();
        let lines = lines.with_context(|| format!("{} is damaged, or not ours", path.display()))?;
        Ok(Record { folder: folder.to_owned(), lines })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// Each name once, in the order of installing.
    pub fn names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for (_, name) in &self.lines {
            if !names.contains(name) {
                names.push(name.clone());
            }
        }
        names
    }

    /// The addons that are installed and still there.
    pub fn addons(&self) -> Vec<String> {
        let is_addon = |name: &String| name.ends_with(".dat") && self.path(name).is_file();
        self.names().into_iter().filter(is_addon).collect()
    }

    /// The name of the module that was installed last, without its extension.
    pub fn module(&self) -> Option<String> {
        self.lines
            .iter()
            .rev()
            .find_map(|(_, name)| Some(name.strip_suffix(DLL_SUFFIX)?.to_owned()))
    }

    pub fn is_borrowed(&self, name: &str) -> bool {
        self.lines.contains(&(BORROWED, name.to_owned()))
    }

    pub fn standing(&self, name: &str) -> Standing {
        let path = self.path(name);
        let is_listed = |bytes: Vec<u8>| self.lines.contains(&(checksum(&bytes), name.to_owned()));
        match fs::symlink_metadata(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Standing::Absent,
            Ok(file) if file.is_file() && fs::read(&path).is_ok_and(is_listed) => Standing::Ours,
            _ => Standing::Foreign,
        }
    }

    /// An earlier version stays listed, in case the new one is never written.
    pub fn add(&mut self, item: &Item) {
        let is_foreign = self.standing(&item.name) == Standing::Foreign;
        let line = (if is_foreign { BORROWED } else { checksum(&item.bytes) }, item.name.clone());
        if !self.lines.contains(&line) {
            self.lines.push(line);
        }
    }

    pub fn save(&self) -> Result<()> {
        if self.lines.is_empty() {
            return Ok(());
        }
        let text: String =
            self.lines.iter().map(|(sum, name)| format!("{sum:016x} {name}\n")).collect();
        write_whole(&self.path(FILE), text.as_bytes())
    }

    pub fn remove(self) -> Result<()> {
        super::remove(&self.path(FILE))
    }
}
