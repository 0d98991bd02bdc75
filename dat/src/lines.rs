//! The `.lno` file beside a progs, which gives each statement's source line.

use crate::read::words;
use crate::{Error, Part, Progs};

impl Progs {
    /// Takes the line numbers from a `.lno` file. `name` is for errors.
    ///
    /// One that was written for another build of the progs is an error, and changes nothing.
    pub fn read_lines(&mut self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        let (header, size) = (self.lines_header().map(u32::to_le_bytes), 4 * self.statements.len());
        let cause = match bytes.strip_prefix(header.as_flattened()) {
            Some(lines) if lines.len() >= size => {
                self.lines = words(&lines[..size]);
                return Ok(());
            }
            Some(_) => "the file is cut short",
            None if bytes.starts_with(b"LNOF") => "they belong to another build of the progs",
            None => "this is not a .lno file",
        };
        Err(Error { file: name.to_owned(), part: Part::Lines, cause: cause.to_owned() })
    }

    /// The contents of the `.lno` file.
    pub fn lines_to_bytes(&self) -> Vec<u8> {
        let lines = (0..self.statements.len() as u32).map(|index| self.line(index).unwrap_or(0));
        self.lines_header().into_iter().chain(lines).flat_map(u32::to_le_bytes).collect()
    }

    /// The magic, the version, and four counts that tie the file to its progs.
    fn lines_header(&self) -> [u32; 6] {
        [
            u32::from_le_bytes(*b"LNOF"),
            1,
            self.global_defs.len() as u32,
            self.globals.len() as u32,
            self.field_defs.len() as u32,
            self.statements.len() as u32,
        ]
    }
}
