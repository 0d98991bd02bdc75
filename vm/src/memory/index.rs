//! What chosen string fields hold in every entity, side by side, so that `find` need not visit each.

use std::cell::RefCell;

use super::{Memory, Reader, Strings};

/// How many entities are compared at once.
const LANES: usize = 16;

/// A host may clear an entity unannounced, so an entity that is listed here is only a candidate.
#[derive(Default)]
pub(crate) struct TextIndex {
    columns: RefCell<Vec<Column>>,
}

struct Column {
    field: u32,
    /// By entity index, the identity of the text that was last stored.
    identities: Vec<[u32; LANES]>,
}

impl TextIndex {
    /// Stores to the field must be noted for [`Reader::Finder`], and none may have been made yet.
    pub fn add(&self, field: u32) {
        self.columns.borrow_mut().push(Column { field, identities: Vec::new() });
    }

    /// The first of the candidates from index `first` on that `is_match` confirms. The outer `None`
    /// means that the index cannot tell.
    #[inline]
    pub fn search(
        &self,
        (memory, strings): (&Memory, &Strings),
        field: u32,
        wanted: u32,
        first: u32,
        is_match: impl Fn(u32) -> bool,
    ) -> Option<Option<u32>> {
        if !memory.entities.dirty(Reader::Finder).is_empty() {
            self.catch_up(memory, strings);
        }
        let columns = self.columns.borrow();
        let column = columns.iter().find(|column| column.field == field && wanted != 0)?;
        let mut unseen = u32::MAX << (first % LANES as u32);
        for (group, identities) in column.identities.iter().enumerate().skip(first as usize / LANES)
        {
            let is_wanted = |lane: usize| u32::from(identities[lane] == wanted) << lane;
            let mut lanes = (0..LANES).fold(0, |lanes, lane| lanes | is_wanted(lane)) & unseen;
            while lanes != 0 {
                let index = (group * LANES) as u32 + lanes.trailing_zeros();
                if is_match(index) {
                    return Some(Some(index));
                }
                lanes &= lanes - 1;
            }
            unseen = u32::MAX;
        }
        Some(None)
    }

    #[inline(never)]
    fn catch_up(&self, memory: &Memory, strings: &Strings) {
        let (entities, columns) = (&memory.entities, &mut *self.columns.borrow_mut());
        while let Some(dirty) = entities.dirty(Reader::Finder).pop() {
            let (index, first) = (dirty.index as usize, entities.address(dirty.index));
            for Column { field, identities } in &mut *columns {
                identities.resize(identities.len().max(index / LANES + 1), [0; LANES]);
                identities.as_flattened_mut()[index] =
                    strings.identity(memory.word(first + *field));
            }
        }
    }
}
