//! Writes what a command makes: never over another kind of file, and never by halves.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;
use multiprogs_game::{WriteMode, write_to_disk};

/// How much of a file's start tells its kind.
const HEAD_SIZE: u64 = 2048;

/// A kind of file that a command makes.
#[derive(Clone, Copy)]
pub enum Kind {
    /// Compiled QuakeC, from any compiler.
    Progs,
    /// The `.lno` beside it.
    Lines,
    /// Text that we wrote, which has these words near its start.
    Marked(&'static str),
}

impl Kind {
    /// Refuses a path at which there is a file of another kind. Call this before long work.
    pub fn check(self, path: &Path) -> Result<()> {
        let mut head = Vec::new();
        if path.is_file() {
            let read = File::open(path).and_then(|it| it.take(HEAD_SIZE).read_to_end(&mut head));
            read.with_context(|| format!("cannot read {}", path.display()))?;
        }
        let is_this_kind = match self {
            // It starts with its version.
            Kind::Progs => matches!(head[..], [6 | 7, 0, 0, 0, ..]),
            Kind::Lines => head.starts_with(b"LNOF"),
            Kind::Marked(mark) => head.contains_str(mark),
        };
        ensure!(
            head.is_empty() || is_this_kind,
            "{} is another kind of file; remove it first if it is to be replaced",
            path.display()
        );
        Ok(())
    }

    /// Writes a file of this kind.
    pub fn write(self, path: &Path, contents: &[u8]) -> Result<()> {
        self.check(path)?;
        write_whole(path, contents)
    }
}

/// Replaces a file in one step, whatever it is. The caller must have seen that it may.
pub fn write_whole(path: &Path, contents: &[u8]) -> Result<()> {
    write_to_disk(path, contents, WriteMode::Replace)
        .with_context(|| format!("cannot write {}", path.display()))
}
