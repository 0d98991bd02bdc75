//! A file's bytes, and the lines and UTF-16 columns by which the protocol points into them.

use std::ops::Range;
use std::sync::OnceLock;

use bstr::ByteSlice;
use lsp_types::Position;

/// Bytes that are not UTF-8 count as the replacement characters that an editor shows for them.
#[derive(Default)]
pub struct Text {
    pub bytes: Vec<u8>,
    line_starts: OnceLock<Vec<usize>>,
}

impl Text {
    pub fn new(bytes: Vec<u8>) -> Text {
        Text { bytes, line_starts: OnceLock::new() }
    }

    /// An editor's buffer. A byte order mark there takes a column, so it becomes a blank of the
    /// same size, which the compiler does not strip.
    pub fn from_editor(mut bytes: Vec<u8>) -> Text {
        if bytes.starts_with("\u{FEFF}".as_bytes()) {
            bytes[..3].copy_from_slice("\u{2060}".as_bytes());
        }
        Text::new(bytes)
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let ends = memchr::memchr2_iter(b'\n', b'\r', &self.bytes);
            let ends = ends.filter(|&at| !self.bytes[at..].starts_with(b"\r\n"));
            std::iter::once(0).chain(ends.map(|at| at + 1)).collect()
        })
    }

    /// The bytes of a line without its end. A line past the last is empty.
    pub fn line(&self, number: usize) -> Range<usize> {
        let start = self.line_starts().get(number).copied().unwrap_or(self.bytes.len());
        let rest = &self.bytes[start..];
        start..start + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())
    }

    pub fn line_number(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset) - 1
    }

    /// What comes before `offset` in its line.
    pub fn line_before(&self, offset: usize) -> &[u8] {
        &self.bytes[self.line_starts()[self.line_number(offset)]..offset]
    }

    /// A column past the end of its line means that end.
    pub fn offset(&self, position: Position) -> usize {
        let line = self.line(position.line as usize);
        let mut columns = 0;
        let found = self.bytes[line.clone()].char_indices().find(|(_, _, character)| {
            columns += character.len_utf16();
            columns > position.character as usize
        });
        found.map_or(line.end, |(at, ..)| line.start + at)
    }

    pub fn position(&self, offset: usize) -> Position {
        let character = columns(self.line_before(offset));
        Position { line: self.line_number(offset) as u32, character }
    }

    pub fn range(&self, bytes: &Range<usize>) -> lsp_types::Range {
        lsp_types::Range { start: self.position(bytes.start), end: self.position(bytes.end) }
    }

    pub fn edited(&self, range: lsp_types::Range, new: &str) -> Text {
        let start = self.offset(range.start);
        let end = self.offset(range.end).max(start);
        Text::from_editor([&self.bytes[..start], new.as_bytes(), &self.bytes[end..]].concat())
    }

    /// The part of this text that is not in `older`, and the part of that which it replaces.
    pub fn difference(&self, older: &Text) -> [Range<usize>; 2] {
        let is_same = |(new, old): &(&u8, &u8)| new == old;
        let start = self.bytes.iter().zip(&older.bytes).take_while(is_same).count();
        let [new, old] = [self, older].map(|text| text.bytes[start..].iter().rev());
        let kept = new.zip(old).take_while(is_same).count();
        [self, older].map(|text| start..text.bytes.len() - kept)
    }
}

/// How many UTF-16 units some text takes.
pub fn columns(text: &[u8]) -> u32 {
    (if text.is_ascii() { text.len() } else { text.chars().map(char::len_utf16).sum() }) as u32
}
