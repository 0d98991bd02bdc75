//! Memory that a host lends to QuakeC, which reaches it through pointers.

use std::ops::Range;

use super::Vm;

impl Vm {
    /// Sets zeroed words aside among the globals, if there is room. A pointer is an address times 4.
    pub fn allocate(&self, words: u32) -> Option<Range<u32>> {
        let block = self.memory.blocks.borrow().find_quickly(words)?;
        self.memory.blocks.borrow_mut().take(block.clone());
        block.clone().for_each(|address| self.machine.write_global(address, 1, [0; 3]));
        Some(block)
    }

    /// Takes back what [`Vm::allocate`] gave.
    pub fn deallocate(&self, block: &Range<u32>) {
        self.memory.blocks.borrow_mut().release(block);
    }
}
