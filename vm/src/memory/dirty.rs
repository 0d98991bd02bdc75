//! A set of entities that have been written to, which its one reader empties when it likes.

use std::cell::Cell;

use super::zeroed;
use crate::ProgsId;

/// A list that is linked through an array, so that native code can add to it in a few instructions.
pub(crate) struct DirtySet {
    /// The head of the list, and then a node for each entity. A node has the number of the next, and
    /// a word with its topics in the lowest byte and the last addon that wrote in the second.
    nodes: Box<[Cell<[u32; 2]>]>,
}

/// An entity that has been taken from a [`DirtySet`].
pub(crate) struct Dirty {
    pub index: u32,
    pub topics: u8,
    pub addon: Option<ProgsId>,
}

impl DirtySet {
    pub fn new(limit: usize) -> DirtySet {
        DirtySet { nodes: zeroed(limit + 1) }
    }

    #[cfg(target_arch = "x86_64")]
    pub fn as_ptr(&self) -> *const u32 {
        self.nodes.as_ptr().cast()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.nodes[0].get()[0] == 0
    }

    /// There must be at least one topic.
    #[inline]
    pub fn insert(&self, index: u32, topics: u8, writer: ProgsId) {
        let (node, head) = (&self.nodes[index as usize + 1], &self.nodes[0]);
        let [mut next, state] = node.get();
        if state == 0 {
            next = head.replace([index + 1, 0])[0];
        }
        let [old_topics, addon, ..] = state.to_le_bytes();
        let addon = if writer == ProgsId::MAIN { addon } else { writer.0 };
        node.set([next, u32::from_le_bytes([old_topics | topics, addon, 0, 0])]);
    }

    #[inline]
    pub fn pop(&self) -> Option<Dirty> {
        let index = self.nodes[0].get()[0].checked_sub(1)?;
        let [next, state] = self.nodes[index as usize + 1].take();
        self.nodes[0].set([next, 0]);
        let [topics, addon, ..] = state.to_le_bytes();
        Some(Dirty { index, topics, addon: Some(ProgsId(addon)).filter(|&it| it != ProgsId::MAIN) })
    }
}
