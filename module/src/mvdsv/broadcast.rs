//! The room in the engine's reliable broadcast, which it fills on our behalf and dies of overfilling.
//!
//! The engine empties it once a frame, at a moment that no command marks. What was added since the
//! start of the previous frame may still be in it.

use std::cell::Cell;

/// The buffer's 1,450 bytes, less a share for what the engine adds by itself.
const CAPACITY: usize = 1300;
/// What announces that a bot has left. That much is kept free for each, so leaving never fails.
pub const DEPARTURE: usize = 24;

#[derive(Default)]
pub struct Broadcast {
    this_frame: Cell<usize>,
    last_frame: Cell<usize>,
    bots: Cell<usize>,
}

impl Broadcast {
    /// Takes room for `bytes` if there is enough.
    pub fn reserve(&self, bytes: usize) -> bool {
        let taken = self.last_frame.get() + self.this_frame.get() + self.bots.get() * DEPARTURE;
        let fits = taken + bytes <= CAPACITY;
        if fits {
            self.this_frame.update(|used| used + bytes);
        }
        fits
    }

    pub fn bot_came(&self) {
        self.bots.update(|bots| bots + 1);
    }

    pub fn bot_left(&self) {
        self.bots.update(|bots| bots.saturating_sub(1));
        self.this_frame.update(|used| used + DEPARTURE);
    }

    pub fn next_frame(&self) {
        self.last_frame.set(self.this_frame.take());
    }
}
