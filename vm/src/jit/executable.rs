//! Memory for native code. It is never writable and executable at once, and is unmapped on drop.

use std::io;

use memmap2::{Mmap, MmapMut};

const PAGE: usize = 4096;
const CACHE_LINE: usize = 64;

pub(super) struct Executable {
    mapping: Mmap,
    start: usize,
}

impl Executable {
    /// Copies code that has no relocations. `earlier` is how many bytes were placed before it.
    pub fn new(code: &[u8], earlier: usize) -> io::Result<Executable> {
        // If every function began a page, they would all compete for the same few cache sets.
        let start = earlier.next_multiple_of(CACHE_LINE) % PAGE;
        let mut mapping = MmapMut::map_anon(start + code.len())?;
        mapping[start..].copy_from_slice(code);
        Ok(Executable { mapping: mapping.make_exec()?, start })
    }

    pub fn address(&self) -> usize {
        self.mapping[self.start..].as_ptr().expose_provenance()
    }
}
