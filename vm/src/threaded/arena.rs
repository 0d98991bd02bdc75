//! Keeps threaded code side by side. Scattered among all else that compiling allocates, the code
//! of a large program takes several times the pages, and runs a tenth slower.

use std::cell::Cell;
use std::ops::{Deref, Range};
use std::rc::Rc;

/// A chunk is freed with the last code in it, so it must not be large.
const CHUNK_WORDS: usize = 4096;

#[derive(Default)]
pub(super) struct Arena {
    chunk: Rc<[Cell<u32>]>,
    used: usize,
}

/// Words that never move.
pub(super) struct Placed {
    chunk: Rc<[Cell<u32>]>,
    range: Range<usize>,
}

impl Arena {
    pub fn place(&mut self, words: &[u32]) -> Placed {
        if self.chunk.len() - self.used < words.len() {
            let chunk = std::iter::repeat_n(Cell::new(0), CHUNK_WORDS.max(words.len())).collect();
            *self = Arena { chunk, used: 0 };
        }
        let placed =
            Placed { chunk: self.chunk.clone(), range: self.used..self.used + words.len() };
        placed.iter().zip(words).for_each(|(cell, &word)| cell.set(word));
        self.used = placed.range.end;
        placed
    }
}

impl Deref for Placed {
    type Target = [Cell<u32>];

    fn deref(&self) -> &[Cell<u32>] {
        &self.chunk[self.range.clone()]
    }
}
