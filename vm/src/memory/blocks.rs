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

    /// The same without a search, while there is room after the last block.
    pub fn find_quickly(&self, words: u32) -> Option<Range<u32>> {
        let top = self.top();
        if self.all.end - top >= words { Some(top..top + words) } else { self.find(words) }
    }

    /// Takes all or part of what [`Blocks::find`] gave.
    pub fn take(&mut self, block: Range<u32>) {
        if !block.is_empty() {
            let index = self.taken.partition_point(|taken| taken.start < block.start);
            self.taken.insert(index, block);
        }
    }

    pub fn release(&mut self, block: &Range<u32>) {
        let index = self.taken.partition_point(|taken| taken.start < block.start);
        if self.taken.get(index) == Some(block) {
            self.taken.remove(index);
        }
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
    assert_eq!([5, 6].map(|words| blocks.find_quickly(words)), [Some(35..40), Some(10..16)]);
}
