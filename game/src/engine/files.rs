//! The game's files, wherever the server keeps them.

use std::io;

use multiprogs_dat::FileName;

/// The part of an [`Engine`](crate::Engine) that reads and writes files.
pub trait FileHost {
    /// A whole file, or `None` if the game has none of that name.
    fn read_file(&self, name: &[u8]) -> io::Result<Option<Vec<u8>>>;
    /// A progs or its line numbers. The name alone is unchecked, and QuakeC may have chosen it.
    fn read_progs(&self, name: &str) -> io::Result<Option<Vec<u8>>> {
        let name = FileName::new(name).ok_or_else(|| io::Error::other(FileName::OUTSIDE))?;
        self.read_file(name.as_ref())
    }
    /// The names of the files in one folder of the game, in any order. The top one's name is empty.
    fn list_files(&self, folder: &[u8]) -> Vec<Vec<u8>>;
    /// The name of the archive that holds a file: empty if none is known, `None` without the file.
    fn pack_of(&self, name: &[u8]) -> Option<Vec<u8>>;
    /// Writes to a file in the game folder, creating it and its folders if need be.
    /// A write that fails must change nothing: see [`write_to_disk`](crate::write_to_disk).
    fn write_file(&self, name: &[u8], bytes: &[u8], mode: WriteMode) -> io::Result<()>;
}

/// What becomes of a file's old contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WriteMode {
    /// They are discarded.
    Replace,
    /// They stay in front.
    Append,
}
