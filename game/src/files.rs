//! The files that QuakeC has open. It reads anything in its game, and writes only below `data/`,
//! where it can replace no progs, library or configuration.

use std::cell::RefCell;

use bstr::ByteSlice;
use multiprogs_dat::FileName;
use multiprogs_vm::{Fault, ProgsId};

use crate::{Game, WriteMode, without_bom};

const WRITABLE: &[u8] = b"data/";
const MAX_OPEN: usize = 256;
/// A file that is open for reading is held in memory.
const MAX_HELD_BYTES: usize = 256 << 20;

/// Whether a file lies where QuakeC writes.
pub fn is_quakecs(name: &FileName) -> bool {
    FileName::key(name).starts_with(WRITABLE)
}

enum Stream {
    /// The contents, and how much has been read.
    Reading(Vec<u8>, usize),
    /// The name. Nothing is buffered, so nothing is lost when a server is stopped.
    Writing(Vec<u8>),
}

impl Stream {
    fn held_bytes(&self) -> usize {
        let (Stream::Reading(bytes, _) | Stream::Writing(bytes)) = self;
        bytes.len()
    }
}

struct OpenFile {
    stream: Stream,
    addon: Option<ProgsId>,
}

/// By handle.
#[derive(Default)]
pub(crate) struct OpenFiles(RefCell<Vec<Option<OpenFile>>>);

impl OpenFiles {
    pub fn close(&self, handle: usize) {
        self.0.borrow_mut().get_mut(handle).map(Option::take);
    }

    fn held_bytes(&self) -> usize {
        self.0.borrow().iter().flatten().map(|file| file.stream.held_bytes()).sum()
    }

    pub fn close_those_of(&self, addon: ProgsId) {
        for file in self.0.borrow_mut().iter_mut() {
            file.take_if(|file| file.addon == Some(addon));
        }
    }

    /// The next line without its ending, or `None` at the end.
    pub fn read_line(&self, handle: usize) -> Option<Vec<u8>> {
        let mut files = self.0.borrow_mut();
        let Stream::Reading(bytes, read) = &mut files.get_mut(handle)?.as_mut()?.stream else {
            return None;
        };
        let line = bytes[*read..].lines_with_terminator().next()?;
        *read += line.len();
        line.lines().next().map(<[u8]>::to_vec)
    }
}

impl Game {
    /// Opens a file for writing or, with no mode, for reading. It gives the handle.
    pub(crate) fn open_file(&self, name: &[u8], mode: Option<WriteMode>) -> Option<usize> {
        let refuse = |why: &dyn std::fmt::Display| {
            self.warn(format_args!("cannot open {:?}: {why}", name.as_bstr()));
            None
        };
        let Some(inside) = FileName::new(name) else {
            return refuse(&FileName::OUTSIDE);
        };
        let handle = self.files.0.borrow().iter().take_while(|file| file.is_some()).count();
        if handle == MAX_OPEN {
            return refuse(&format_args!("{MAX_OPEN} files are open"));
        }
        let stream = match self.open_stream(inside.as_ref(), mode) {
            Ok(stream) => stream?,
            Err(error) => return refuse(&error),
        };
        self.vm.charge_for_bytes(stream.held_bytes());
        if self.files.held_bytes() + stream.held_bytes() > MAX_HELD_BYTES {
            return refuse(&format_args!("open files may hold {} MiB", MAX_HELD_BYTES >> 20));
        }
        let mut files = self.files.0.borrow_mut();
        if handle == files.len() {
            files.push(None);
        }
        files[handle] = Some(OpenFile { stream, addon: self.vm.running_addon() });
        Some(handle)
    }

    fn open_stream(&self, name: &[u8], mode: Option<WriteMode>) -> std::io::Result<Option<Stream>> {
        let own = [WRITABLE, name].concat();
        if let Some(mode) = mode {
            self.engine.write_file(&own, b"", mode)?;
            return Ok(Some(Stream::Writing(own)));
        }
        let bytes = match self.engine.read_file(&own)? {
            None => self.engine.read_file(name)?,
            found => found,
        };
        Ok(bytes.map(|bytes| {
            let mark = bytes.len() - without_bom(&bytes).len();
            Stream::Reading(bytes, mark)
        }))
    }

    pub(crate) fn write_file(&self, handle: usize, text: &[u8]) -> Result<(), Fault> {
        let files = self.files.0.borrow();
        let Some(Some(OpenFile { stream: Stream::Writing(name), .. })) = files.get(handle) else {
            self.warn("fputs: the file is not open for writing");
            return Ok(());
        };
        let failed = |error| Fault::host(format!("cannot write {}: {error}", name.as_bstr()));
        self.engine.write_file(name, text, WriteMode::Append).map_err(failed)
    }
}
