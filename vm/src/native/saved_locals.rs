//! Locals that stay in their globals must have their old values again when a call ends. Unless they
//! are many, a function's own code puts them aside, at the end of its record:
//!
//! ```text
//! | site | registers ... | saved locals ... | their first address | how many |
//! ```
//!
//! It restores them when it returns, and the runtime does so if it ends in any other way. The last
//! word is 0 in every record that has none to restore.

#![forbid(unsafe_code)]

use crate::execute::{Machine, RECORD_WORDS, Ran};

/// The most words that are saved so.
pub(super) const MOST: u32 = 46;
/// These three are positions in a record.
pub(super) const COUNT: u32 = RECORD_WORDS as u32 - 1;
pub(super) const ADDRESS: u32 = COUNT - 1;
pub(super) const FIRST: u32 = ADDRESS - MOST;

// The rest must hold the site and a large function's registers.
const _: () = assert!(FIRST >= 128);

pub(super) fn restore(machine: &Machine, depth: u32) {
    write_back(machine, depth, machine.stack.record(depth)[COUNT as usize].take());
}

/// Restores them when the reference engine has finished the call. That may replace a loop, whose
/// code shares the record and must not find them there.
pub(super) fn restore_after(machine: &Machine, depth: u32, finish: impl FnOnce() -> Ran) -> Ran {
    let count = machine.stack.record(depth)[COUNT as usize].take();
    let result = finish();
    write_back(machine, depth, count);
    result
}

fn write_back(machine: &Machine, depth: u32, count: u32) {
    let record = machine.stack.record(depth);
    let first = record[ADDRESS as usize].get();
    for (address, saved) in (first..first + count).zip(&record[FIRST as usize..]) {
        machine.memory.set_word(address, saved.get());
    }
}
