//! How much more one entry from the host may do, counted in backward jumps and calls.
//!
//! The budget is handed out as *fuel*, a slice at a time. Running code only ever counts fuel down, so
//! the end of a slice is the one place where it stops for anything else: to be sampled, or to have
//! strings collected.

use std::cell::Cell;

/// How many bytes are read or written for the price of one call.
const BYTES_A_CALL: usize = 32;

#[derive(Default)]
pub(crate) struct Budget {
    /// What is left of the current slice.
    pub fuel: Cell<u64>,
    /// What is left after that.
    reserve: Cell<u64>,
}

impl Budget {
    /// Takes the fuel for one backward jump or call, if there is any.
    #[inline(always)]
    pub fn burn(&self) -> bool {
        let (left, was_empty) = self.fuel.get().overflowing_sub(1);
        self.fuel.set(left);
        if was_empty {
            std::hint::cold_path();
            self.fuel.set(0);
        }
        !was_empty
    }

    #[inline]
    pub fn charge(&self, calls: u64) {
        self.set_remaining(self.remaining().saturating_sub(calls));
    }

    /// What real programs deal in all the time is free, so that they need not pay for the counting.
    #[inline]
    pub fn charge_for_bytes(&self, bytes: usize) {
        if bytes >= 1024 {
            self.charge((bytes / BYTES_A_CALL) as u64);
        }
    }

    #[inline]
    pub fn remaining(&self) -> u64 {
        self.fuel.get() + self.reserve.get()
    }

    /// Sets the whole budget. The current slice ends where it would have, if the budget reaches so far.
    #[inline]
    pub fn set_remaining(&self, budget: u64) {
        self.fuel.set(self.fuel.get().min(budget));
        self.reserve.set(budget - self.fuel.get());
    }

    /// Ends the current slice and starts one of this length.
    pub fn start_slice(&self, length: u64) {
        let remaining = self.remaining();
        self.fuel.set(length);
        self.set_remaining(remaining);
    }
}
