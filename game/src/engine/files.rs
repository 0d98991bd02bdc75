//! The game's files, wherever the server keeps them.

use std::io;

use crate::inside_game;

/// The part of an [`Engine`](crate::Engine) that reads and writes files.
pub trait FileHost {
    /// A whole file, or `None` if the game has none of that name.
    fn read_file(&self, name: &[u8]) -> io::Result<Option<Vec<u8>>>;
    /// A progs or its line numbers. The name alone is unchecked, and QuakeC may have chosen it.
    fn read_progs(&self, name: &str) -> io::Result<Option<Vec<u8>>> {
        let outside = || io::Error::other("the name leads outside the game folder");
        self.read_file(&inside_game(name.as_bytes()).ok_or_else(outside)?)
    }
    /// Writes to a file in the game folder, creating it and its folders if need be.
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
