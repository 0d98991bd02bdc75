//! The rules for the names of a game's files, which are the same on every system but for `platform`.
//!
//! Most mods were written on Windows, so either slash will do and letter case does not matter.
//! Names come from untrusted progs and archives, and none may lead outside the game folder.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use bstr::ByteSlice;

use crate::platform;

/// A path inside a game folder, with forward slashes. None of its parts is empty, `.` or `..`.
#[derive(Clone, Debug)]
pub struct FileName(Vec<u8>);

impl FileName {
    /// Why [`FileName::new`] refuses a name.
    pub const OUTSIDE: &str = "the name leads outside the game folder";

    /// Tidies a name, unless it is empty or could leave the folder on some system.
    pub fn new(name: impl AsRef<[u8]>) -> Option<FileName> {
        let tidy = tidied(name.as_ref());
        let escapes = tidy.iter().any(|&byte| byte == b':' || byte < b' ')
            || tidy
                .split_str("/")
                .any(|part| matches!(part, b"" | b"..") || !platform::is_ordinary(part));
        (!escapes).then_some(FileName(tidy))
    }

    /// The same for every spelling of one file's name, and different for any other file.
    pub fn key(name: impl AsRef<[u8]>) -> Vec<u8> {
        tidied(name.as_ref()).to_ascii_lowercase()
    }

    /// Whether two names mean one file.
    pub fn same(a: impl AsRef<[u8]>, b: impl AsRef<[u8]>) -> bool {
        FileName::key(a) == FileName::key(b)
    }

    /// Where the file is below `folder`, or else where it would be made. The parts that exist
    /// are spelt as the disk spells them.
    pub fn path_in(&self, folder: &Path) -> PathBuf {
        self.0.split_str("/").fold(folder.to_owned(), |path, part| {
            let part = platform::on_disk(part);
            let exact = path.join(&part);
            match exact.symlink_metadata() {
                Ok(_) => exact,
                Err(_) => path.join(Listing::of(&path).spelling(&part)),
            }
        })
    }
}

impl AsRef<[u8]> for FileName {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl fmt::Display for FileName {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.as_bstr().fmt(out)
    }
}

/// A slash at the start stays, since it makes the name absolute.
fn tidied(name: &[u8]) -> Vec<u8> {
    let is_slash = |byte: &u8| matches!(byte, b'/' | b'\\');
    let root = name.first().is_some_and(is_slash).then_some(&b""[..]);
    let parts = name.split(is_slash).filter(|part| !matches!(*part, b"" | b"."));
    bstr::join("/", root.into_iter().chain(parts))
}

/// The entries of one folder, to be found in any letter case.
#[derive(Debug)]
pub struct Listing(HashMap<OsString, OsString>);

impl Listing {
    /// Lists a folder. One that cannot be read has no entries.
    pub fn of(folder: &Path) -> Listing {
        let entries = fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
        let mut names: Vec<_> = entries.map(|entry| entry.file_name()).collect();
        // Of names that differ only in case, the same one must win on every machine.
        names.sort_by(|a, b| b.cmp(a));
        Listing(names.into_iter().map(|name| (name.to_ascii_lowercase(), name)).collect())
    }

    /// A name as the folder spells it, or unchanged if there is no such entry.
    pub fn spelling<'a>(&'a self, name: &'a OsStr) -> &'a OsStr {
        self.0.get(&name.to_ascii_lowercase()).map_or(name, OsString::as_os_str)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_leads_outside() {
        for name in ["", ".", "/", "/etc/x", "\\x", "../x", "a/../../x", "a\\..\\x", "c:x", "a\nb"]
        {
            assert!(FileName::new(name).is_none(), "{name:?}");
        }
        assert_eq!(FileName::new("./Maps\\\\a..b.way").unwrap().as_ref(), b"Maps/a..b.way");
    }

    #[test]
    fn only_slashes_dots_and_letter_case_are_spelling() {
        assert!(FileName::same("./Up\\X.dat", "up//x.DAT"));
        assert!(!FileName::same("/x.dat", "x.dat"));
        // Players' names hold Quake's coloured letters, which are not UTF-8.
        assert!(!FileName::same(b"\xc1nn.txt", b"\xc2nn.txt"));
    }
}
