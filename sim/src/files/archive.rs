//! Paks and pk3s. Only the directory is read up front, and nothing is ever unpacked to disk.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use byteorder::{LE, ReadBytesExt};
use hashbrown::HashMap;
use multiprogs_dat::FileName;
use zip::ZipArchive;

use super::{FileError, GameFile};

const PAK_HEADER_SIZE: u64 = 12;
const PAK_ENTRY_SIZE: u64 = 64;
const PAK_NAME_SIZE: usize = 56;
const MAX_PAK_ENTRIES: u64 = 1 << 20;

pub(super) struct Archive {
    path: PathBuf,
    /// Entry numbers, by [`FileName::key`].
    index: HashMap<Vec<u8>, usize>,
    contents: Contents,
}

enum Contents {
    Pak { file: File, spans: Vec<Range<u64>> },
    Zip(RefCell<ZipArchive<BufReader<File>>>),
}

impl Archive {
    pub fn has_extension(path: &Path) -> bool {
        let extension = path.extension().unwrap_or_default();
        extension.eq_ignore_ascii_case("pak") || extension.eq_ignore_ascii_case("pk3")
    }

    pub fn open(path: &Path) -> Result<Self, FileError> {
        let is_pak = path.extension().unwrap_or_default().eq_ignore_ascii_case("pak");
        let opened = File::open(path).and_then(if is_pak { open_pak } else { open_zip });
        let (names, contents) = opened.map_err(|cause| FileError::new(path.display(), cause))?;
        // Backwards, so that of two entries with one name the first wins, as in Quake.
        let numbered = names.into_iter().enumerate().rev();
        let index =
            numbered.filter_map(|(number, name)| Some((FileName::key(name?), number))).collect();
        Ok(Self { path: path.to_owned(), index, contents })
    }

    pub fn is_pk3(&self) -> bool {
        matches!(self.contents, Contents::Zip(_))
    }

    pub fn names(&self) -> Vec<String> {
        self.index.keys().map(|key| key.to_str_lossy().into_owned()).collect()
    }

    pub fn name_if_it_holds(&self, file: &FileName) -> Option<String> {
        let name =
            self.path.file_name().filter(|_| self.index.contains_key(&FileName::key(file)))?;
        Some(name.to_string_lossy().into_owned())
    }

    pub fn read(&self, name: &FileName) -> Option<Result<GameFile, FileError>> {
        let (key, &number) = self.index.get_key_value(&FileName::key(name))?;
        Some(self.read_entry(number, format!("{}/{}", self.path.display(), key.as_bstr())))
    }

    fn read_entry(&self, number: usize, origin: String) -> Result<GameFile, FileError> {
        match &self.contents {
            Contents::Pak { file, spans } => {
                let (mut file, span) = (file, &spans[number]);
                file.seek(SeekFrom::Start(span.start)).map_err(|e| FileError::new(&origin, e))?;
                let size = span.end - span.start;
                GameFile::from_reader(origin, file.take(size), size)
            }
            Contents::Zip(zip) => {
                let mut zip = zip.borrow_mut();
                let entry = zip.by_index(number).map_err(|e| FileError::new(&origin, e))?;
                let size = entry.size();
                GameFile::from_reader(origin, entry.take(size.saturating_add(1)), size)
            }
        }
    }
}

/// The name of each entry, unless it is one that would lead outside, and the means to read them.
type Directory = (Vec<Option<FileName>>, Contents);

fn open_zip(file: File) -> io::Result<Directory> {
    let zip = ZipArchive::new(BufReader::new(file))
        .map_err(|cause| io::Error::other(format!("not a usable pk3: {cause}")))?;
    let names = zip.file_names().map(|name| FileName::new(name.ok()?.as_bytes())).collect();
    Ok((names, Contents::Zip(RefCell::new(zip))))
}

fn open_pak(file: File) -> io::Result<Directory> {
    let file_size = file.metadata()?.len();
    let mut reader = BufReader::new(&file);
    if file_size < PAK_HEADER_SIZE || reader.read_u32::<LE>()?.to_le_bytes() != *b"PACK" {
        return Err(io::Error::other("not a pak: it does not start with a PACK header"));
    }
    let directory = read_span(&mut reader, file_size, "the directory")?;
    let size = directory.end - directory.start;
    if size % PAK_ENTRY_SIZE != 0 {
        return Err(io::Error::other("broken pak: the directory ends in the middle of an entry"));
    }
    if size / PAK_ENTRY_SIZE > MAX_PAK_ENTRIES {
        return Err(io::Error::other(format!("more than the limit of {MAX_PAK_ENTRIES} files")));
    }
    reader.seek(SeekFrom::Start(directory.start))?;
    let (mut names, mut spans) = (Vec::new(), Vec::new());
    for _ in 0..size / PAK_ENTRY_SIZE {
        let mut padded = [0; PAK_NAME_SIZE];
        reader.read_exact(&mut padded)?;
        let name = &padded[..padded.find_byte(0).unwrap_or(PAK_NAME_SIZE)];
        spans.push(read_span(&mut reader, file_size, name.escape_ascii())?);
        names.push(FileName::new(name));
    }
    Ok((names, Contents::Pak { file, spans }))
}

/// Reads an offset and a length, which must lie within the pak.
fn read_span(
    reader: &mut impl Read,
    file_size: u64,
    what: impl std::fmt::Display,
) -> io::Result<Range<u64>> {
    let start = u64::from(reader.read_u32::<LE>()?);
    let end = start + u64::from(reader.read_u32::<LE>()?);
    if end > file_size {
        let cause = format!("truncated pak: {what} ends at byte {end} of {file_size}");
        return Err(io::Error::other(cause));
    }
    Ok(start..end)
}
