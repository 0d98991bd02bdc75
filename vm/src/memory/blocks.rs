//! Hands out ranges of the globals, first fit, and takes them back when an addon leaves.

use std::ops::Range;

pub(crate) struct Blocks {
    all: Range<u32>,
    /// In address order.
    taken: Vec<Range<u32>>,
}

impl Blocks {
    pub fn new(all: Range<u32>) -> Blocks {
        Blocks { all, taken: Vec::new() }
    }

    /// Where `words` would fit.
    pub fn find(&self, words: u32) -> Option<Range<u32>> {
        let starts = [self.all.start].into_iter().chain(self.taken.iter().map(|block| block.end));
        let ends = self.taken.iter().map(|block| block.start).chain([self.all.end]);
        let (start, _) = starts.zip(ends).find(|(start, end)| end - start >= words)?;
        Some(start..start + words)
    }

    /// Takes all or part of what [`Blocks::find`] gave.
    pub fn take(&mut self, block: Range<u32>) {
        if !block.is_empty() {
            let index = self.taken.partition_point(|taken| taken.start < block.start);
            self.taken.insert(index, block);
        }
    }

    pub fn release(&mut self, block: &Range<u32>) {
        self.taken.retain(|taken| taken != block);
    }

    /// The end of the last block.
    pub fn top(&self) -> u32 {
        self.taken.last().map_or(self.all.start, |block| block.end)
    }
}

#[test]
fn a_released_block_is_reused() {
    let mut blocks = Blocks::new(10..40);
    blocks.take(10..20);
    blocks.take(20..35);
    assert_eq!(blocks.find(8), None);
    blocks.release(&(10..20));
    assert_eq!(blocks.find(8), Some(10..18));
}
