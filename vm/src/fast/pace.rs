//! Spreads translation over frames, so that a hundred monsters waking at once make no hitch.

use std::cell::Cell;

/// The statements that may be translated in one frame: about half a millisecond's worth.
const ALLOWANCE: usize = 800;
/// A frame that has used this many slices of fuel is slow already, and translating will shorten it.
const LONG_FRAME: u32 = 32;

/// What the current frame has used. The first one loads the map, and may take its time.
pub(crate) struct Pace {
    statements: Cell<usize>,
    slices: Cell<u32>,
}

impl Default for Pace {
    fn default() -> Self {
        Pace { statements: Cell::new(0), slices: Cell::new(LONG_FRAME) }
    }
}

impl Pace {
    pub fn restart(&self) {
        self.statements.set(0);
        self.slices.set(0);
    }

    pub fn count_slice(&self) {
        self.slices.update(|slices| slices.saturating_add(1));
    }

    pub(super) fn count_translated(&self, statements: usize) {
        self.statements.update(|count| count.saturating_add(statements));
    }

    pub(super) fn allows_more(&self) -> bool {
        self.statements.get() < ALLOWANCE || self.slices.get() >= LONG_FRAME
    }
}

#[test]
fn a_frame_has_an_allowance_until_it_is_long() {
    let pace = Pace::default();
    pace.count_translated(ALLOWANCE);
    assert!(pace.allows_more());
    pace.restart();
    assert!(pace.allows_more());
    pace.count_translated(ALLOWANCE);
    assert!(!pace.allows_more());
    (0..LONG_FRAME).for_each(|_| pace.count_slice());
    assert!(pace.allows_more());
}
