//! The text of every file that a build reads, and positions in it.
//!
//! All files share one range of offsets, so that a position is a single number.

use std::path::PathBuf;
use std::rc::Rc;

/// A run of source bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// Stretches to the end of `last`, if that comes later.
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: self.end.max(last.end) }
    }

    /// The empty span just after this one.
    pub fn after(self) -> Span {
        Span { start: self.end, end: self.end }
    }

    pub fn contains(self, inner: Span) -> bool {
        self.start <= inner.start && inner.end <= self.end
    }
}

/// A file's place in [`Sources`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(usize);

impl FileId {
    pub fn index(self) -> usize {
        self.0
    }
}

pub struct SourceFile {
    pub path: PathBuf,
    pub text: Rc<Vec<u8>>,
    /// The position of the first byte.
    pub start: u32,
    /// The file in the project's list that this one is, or that includes it.
    pub unit: FileId,
    line_starts: Vec<u32>,
}

impl SourceFile {
    /// The line that holds `position`, counted from 1.
    pub fn line_number(&self, position: u32) -> u32 {
        self.line_starts.partition_point(|&start| start <= position) as u32
    }

    /// The text of the line that holds `position`, and how many of its bytes come before it.
    pub fn line(&self, position: u32) -> (&[u8], usize) {
        let index = self.line_number(position) as usize - 1;
        let start = self.line_starts[index];
        let end = self
            .line_starts
            .get(index + 1)
            .map_or(self.text.len(), |next| (next - self.start) as usize);
        (&self.text[(start - self.start) as usize..end], (position - start) as usize)
    }
}

#[derive(Default)]
pub struct Sources {
    files: Vec<SourceFile>,
    size: u32,
}

impl Sources {
    /// How many bytes a build may read, counting a file each time that it is included.
    pub const MAX_BYTES: usize = 64 << 20;

    pub fn has_room_for(&self, text: &[u8]) -> bool {
        self.size as usize + text.len() < Self::MAX_BYTES
    }

    pub fn add(&mut self, path: PathBuf, mut text: Vec<u8>, includer: Option<FileId>) -> FileId {
        if text.starts_with(b"\xEF\xBB\xBF") {
            text.drain(..3);
        }
        // A carriage return ends a line only in files that have no line feeds, as old Macs wrote.
        if memchr::memchr(b'\n', &text).is_none() {
            text.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        }
        let start = self.size;
        let breaks = memchr::memchr_iter(b'\n', &text).map(|at| start + at as u32 + 1);
        let line_starts = std::iter::once(start).chain(breaks).collect();
        // The extra byte gives the end of each file a position of its own.
        self.size += text.len() as u32 + 1;
        let id = FileId(self.files.len());
        let unit = includer.map_or(id, |includer| self.file(includer).unit);
        self.files.push(SourceFile { path, text: Rc::new(text), start, unit, line_starts });
        id
    }

    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.0]
    }

    pub fn files(&self) -> &[SourceFile] {
        &self.files
    }

    pub fn into_files(self) -> Vec<SourceFile> {
        self.files
    }

    pub fn file_id(&self, position: u32) -> FileId {
        FileId(self.files.partition_point(|file| file.start <= position) - 1)
    }

    pub fn file_at(&self, position: u32) -> &SourceFile {
        self.file(self.file_id(position))
    }

    /// The bytes of `span`, as far as they lie in one file.
    pub fn text(&self, span: Span) -> &[u8] {
        let file = self.file_at(span.start);
        let end = ((span.end - file.start) as usize).min(file.text.len());
        &file.text[(span.start - file.start) as usize..end]
    }

    pub fn line_number(&self, position: u32) -> u32 {
        self.file_at(position).line_number(position)
    }

    /// `file:line`, for pointing at a second place.
    pub fn show_position(&self, span: Span) -> String {
        let file = self.file_at(span.start);
        format!("{}:{}", file.path.display(), file.line_number(span.start))
    }

    /// [`Sources::line_number`] for a run of positions that mostly lie close together.
    pub fn line_finder(&self) -> impl FnMut(u32) -> u32 {
        let mut last: Option<(&SourceFile, usize)> = None;
        move |position| {
            let nearby = last.and_then(|(file, line)| {
                let mut lines = file.line_starts[line - 1..].windows(2).take(8);
                Some((
                    file,
                    line + lines.position(|bounds| (bounds[0]..bounds[1]).contains(&position))?,
                ))
            });
            let found = nearby.unwrap_or_else(|| {
                let file = self.file_at(position);
                (file, file.line_number(position) as usize)
            });
            last.insert(found).1 as u32
        }
    }
}
