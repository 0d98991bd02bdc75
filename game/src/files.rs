//! The files that QuakeC has open. It reads anything in its game, and writes only below `data/`,
//! where it can replace no progs, library or configuration.
//!
//! Nothing half-done reaches the disk. A file that is being replaced is written when it is
//! closed, and one that is being added to a line at a time. After a fault, the rest is dropped.

use std::cell::RefCell;
use std::{fmt, io};

use bstr::ByteSlice;
use multiprogs_dat::FileName;
use multiprogs_vm::{Fault, ProgsId};

use crate::disk_share::DiskShares;
use crate::{Game, WriteMode, without_bom};

const WRITABLE: &[u8] = b"data/";
const MAX_OPEN: usize = 256;
/// What is being read, and what has yet to be written, is held in memory.
const MAX_HELD_BYTES: usize = 256 << 20;

/// Whether a file lies where QuakeC writes.
pub fn is_quakecs(name: &FileName) -> bool {
    FileName::key(name).starts_with(WRITABLE)
}

enum Purpose {
    /// With how much has been read.
    Reading(usize),
    Writing(FileName, WriteMode),
}

struct OpenFile {
    bytes: Vec<u8>,
    purpose: Purpose,
    addon: Option<ProgsId>,
}

#[derive(Default)]
pub(crate) struct OpenFiles {
    by_handle: RefCell<Vec<Option<OpenFile>>>,
    shares: DiskShares,
}

impl OpenFiles {
    fn check_room(&self, bytes: usize) -> io::Result<()> {
        let held: usize = self.by_handle.borrow().iter().flatten().map(|it| it.bytes.len()).sum();
        let full = || io::Error::other(format!("open files may hold {} MiB", MAX_HELD_BYTES >> 20));
        if held + bytes > MAX_HELD_BYTES { Err(full()) } else { Ok(()) }
    }

    fn take(&self, handle: usize) -> Option<OpenFile> {
        self.by_handle.borrow_mut().get_mut(handle)?.take()
    }

    /// Takes out the files of one addon, or with `None` all files.
    fn take_all(&self, addon: Option<ProgsId>) -> Vec<OpenFile> {
        let is_meant = |file: &mut OpenFile| addon.is_none() || file.addon == addon;
        self.by_handle.borrow_mut().iter_mut().filter_map(|file| file.take_if(is_meant)).collect()
    }

    /// Closes the files of one addon, or all files, and writes nothing more: it may be half-done.
    #[cold]
    pub fn abandon(&self, addon: Option<ProgsId>) {
        self.take_all(addon);
    }

    /// The next line without its ending, or `None` at the end.
    pub fn read_line(&self, handle: usize) -> Option<Vec<u8>> {
        let mut files = self.by_handle.borrow_mut();
        let OpenFile { bytes, purpose: Purpose::Reading(read), .. } =
            files.get_mut(handle)?.as_mut()?
        else {
            return None;
        };
        let line = bytes[*read..].lines_with_terminator().next()?;
        *read += line.len();
        line.lines().next().map(<[u8]>::to_vec)
    }
}

impl Game {
    /// Opens a file for writing or, with no mode, for reading. It gives the handle.
    pub(crate) fn open_file(
        &self,
        name: &[u8],
        mode: Option<WriteMode>,
    ) -> Result<Option<usize>, Fault> {
        let refuse = |why: &dyn fmt::Display| {
            self.warn(format_args!("cannot open {:?}: {why}", name.as_bstr()));
            Ok(None)
        };
        let with_own =
            |name: FileName| Some((FileName::new([WRITABLE, name.as_ref()].concat())?, name));
        let Some((own, name)) = FileName::new(name).and_then(with_own) else {
            return refuse(&FileName::OUTSIDE);
        };
        let handle = self.files.by_handle.borrow().iter().take_while(|it| it.is_some()).count();
        if handle == MAX_OPEN {
            return refuse(&format_args!("{MAX_OPEN} files are open"));
        }
        let opened = match mode {
            Some(mode) => {
                self.files.shares.charge_for_size(self, &own, 0)?;
                // Adding nothing shows whether it can be written, and keeps what it holds.
                let probe = self.engine.write_file(own.as_ref(), b"", WriteMode::Append);
                probe.map(|()| Some((Vec::new(), Purpose::Writing(own, mode))))
            }
            None => self.read_either(&own, &name),
        };
        let (bytes, purpose) = match opened {
            Ok(Some(opened)) => opened,
            Ok(None) => return Ok(None),
            Err(error) => return refuse(&error),
        };
        let mut files = self.files.by_handle.borrow_mut();
        if handle == files.len() {
            files.push(None);
        }
        files[handle] = Some(OpenFile { bytes, purpose, addon: self.acting_addon() });
        Ok(Some(handle))
    }

    fn read_either(
        &self,
        own: &FileName,
        name: &FileName,
    ) -> io::Result<Option<(Vec<u8>, Purpose)>> {
        let mut reads = [own, name].into_iter().map(|name| self.engine.read_file(name.as_ref()));
        let Some(bytes) = reads.find_map(Result::transpose).transpose()? else { return Ok(None) };
        self.vm.charge_for_bytes(bytes.len());
        self.files.check_room(bytes.len())?;
        let mark = bytes.len() - without_bom(&bytes).len();
        Ok(Some((bytes, Purpose::Reading(mark))))
    }

    pub(crate) fn write_file(&self, handle: usize, text: &[u8]) -> Result<(), Fault> {
        let room = self.files.check_room(text.len());
        let mut files = self.files.by_handle.borrow_mut();
        let Some(Some(OpenFile { bytes, purpose: Purpose::Writing(name, mode), .. })) =
            files.get_mut(handle)
        else {
            self.warn("fputs: the file is not open for writing");
            return Ok(());
        };
        match mode {
            WriteMode::Append => self.files.shares.charge(self, text.len())?,
            WriteMode::Replace => {
                self.files.shares.charge_for_size(self, name, bytes.len() + text.len())?;
            }
        }
        if let Err(full) = room {
            self.warn(format_args!("cannot write {name}: {full}"));
            files[handle] = None;
            return Ok(());
        }
        bytes.extend(text);
        if let Some(end) = text.rfind_byte(b'\n').filter(|_| *mode == WriteMode::Append) {
            let unfinished = bytes.split_off(bytes.len() - text.len() + end + 1);
            self.store(name, &std::mem::replace(bytes, unfinished), *mode);
        }
        Ok(())
    }

    pub(crate) fn close_file(&self, handle: usize) {
        self.files.take(handle).into_iter().for_each(|file| self.finish_file(file));
    }

    pub(crate) fn close_files_of(&self, addon: ProgsId) {
        self.files.take_all(Some(addon)).into_iter().for_each(|file| self.finish_file(file));
    }

    /// Closes the files that QuakeC has left open, and so writes them. Dropping the game does
    /// this too, but the next map must not start before it is done.
    pub fn close_files(&self) {
        self.files.take_all(None).into_iter().for_each(|file| self.finish_file(file));
    }

    fn finish_file(&self, file: OpenFile) {
        if let Purpose::Writing(name, mode) = file.purpose
            && (mode == WriteMode::Replace || !file.bytes.is_empty())
        {
            self.store(&name, &file.bytes, mode);
        }
    }

    /// A full disk is not QuakeC's fault, and ends no match.
    fn store(&self, name: &FileName, bytes: &[u8], mode: WriteMode) {
        if let Err(error) = self.engine.write_file(name.as_ref(), bytes, mode) {
            self.warn(format_args!("cannot write {name}: {error}"));
        }
    }
}

impl Drop for Game {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.close_files();
        }
    }
}
