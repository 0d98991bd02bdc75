//! Memory for native code. It is never writable and executable at once.
//!
//! Changing a page's protection costs as much as compiling a small function. So code is given its
//! address at once, and waits in a buffer until a whole batch can be copied there.

use std::ops::Range;
use std::rc::Rc;

use region::{Allocation, Protection};

/// A chunk is unmapped with the last code in it, so it must not be large.
const CHUNK_BYTES: usize = 64 << 10;
const ALIGNMENT: usize = 16;
/// `int3`, between functions.
const TRAP: u8 = 0xcc;

/// Code at an address that never changes.
pub(super) struct Placed {
    pub addresses: Range<usize>,
    _chunk: Rc<Allocation>,
}

/// Code that is still to be copied to `offset` in a chunk.
struct Pending {
    chunk: Rc<Allocation>,
    offset: usize,
    bytes: Vec<u8>,
}

#[derive(Default)]
pub(super) struct Arena {
    /// The last is for the chunk that is being filled.
    pending: Vec<Pending>,
}

impl Arena {
    /// The code may be run once [`Arena::commit`] has succeeded.
    pub fn place(&mut self, code: impl Iterator<Item = u8>) -> Option<Placed> {
        let length = code.size_hint().1?;
        let size = length.next_multiple_of(ALIGNMENT);
        let has_room = |last: &Pending| last.offset + last.bytes.len() + size <= last.chunk.len();
        if !self.pending.last().is_some_and(has_room) {
            let chunk = region::alloc(size.max(CHUNK_BYTES), Protection::READ_WRITE).ok()?;
            self.pending.push(Pending { chunk: Rc::new(chunk), offset: 0, bytes: Vec::new() });
        }
        let Pending { chunk, offset, bytes } = self.pending.last_mut()?;
        let (start, end) = (chunk.as_range().start + *offset + bytes.len(), bytes.len() + size);
        bytes.extend(code);
        bytes.resize(end, TRAP);
        Some(Placed { addresses: start..start + length, _chunk: chunk.clone() })
    }

    /// Makes all that has been placed executable, and says whether it could.
    pub fn commit(&mut self) -> bool {
        let is_committed = self.pending.iter_mut().all(Pending::commit);
        let finished = self.pending.len().saturating_sub(usize::from(is_committed));
        self.pending.drain(..finished);
        is_committed
    }
}

impl Pending {
    fn commit(&mut self) -> bool {
        let (start, length) =
            (self.chunk.as_ptr::<u8>().wrapping_add(self.offset), self.bytes.len());
        if length == 0 {
            return true;
        }
        // The first page may hold earlier code. That is on this thread's stack at most, so it does
        // not run meanwhile.
        let shares_page = region::page::floor(start) != start;
        // SAFETY: `place` has kept these bytes inside the chunk, and nothing else refers to them.
        let is_executable = unsafe {
            if shares_page && region::protect(start, 1, Protection::READ_WRITE).is_err() {
                return false;
            }
            start.cast_mut().copy_from_nonoverlapping(self.bytes.as_ptr(), length);
            region::protect(start, length, Protection::READ_EXECUTE).is_ok()
        };
        if shares_page && !is_executable {
            // No call could return to the earlier code, so there is no way to report this.
            std::process::abort();
        }
        self.offset += length;
        self.bytes.clear();
        is_executable
    }
}
