//! Chooses entity slots, for an engine that has no rule of its own.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use multiprogs_vm::Fault;

/// How long a slot rests, so that clients do not see one entity turn into another.
const REST: f32 = 0.5;
/// Until this time the map is still spawning, and slots need no rest.
const SPAWNING_ENDS: f32 = 2.0;

/// Hands out the lowest slot that has rested, as id's engine does.
#[derive(Debug)]
pub struct Slots {
    limit: u32,
    pool: RefCell<Pool>,
}

#[derive(Debug, Default)]
struct Pool {
    never_used: u32,
    ready: BinaryHeap<Reverse<u32>>,
    /// Slots with the time they were freed, oldest first.
    resting: VecDeque<(u32, f32)>,
}

impl Slots {
    /// The slots from `first` up to, but without, `limit`.
    pub fn new(first: u32, limit: u32) -> Self {
        Slots { limit, pool: RefCell::new(Pool { never_used: first, ..Pool::default() }) }
    }

    /// Takes a slot at the game's `time`.
    pub fn take(&self, time: f32) -> Result<u32, Fault> {
        let pool = &mut *self.pool.borrow_mut();
        while let Some((slot, _)) = pool.resting.pop_front_if(|(_, freed)| time - *freed > REST) {
            pool.ready.push(Reverse(slot));
        }
        if let Some(Reverse(slot)) = pool.ready.pop() {
            return Ok(slot);
        }
        if pool.never_used < self.limit {
            pool.never_used += 1;
            return Ok(pool.never_used - 1);
        }
        let oldest = pool.resting.pop_front().map(|(slot, _)| slot);
        oldest.ok_or_else(|| Fault::host(format!("all {} entities are in use", self.limit)))
    }

    /// Gives back a slot that was taken.
    pub fn free(&self, slot: u32, time: f32) {
        let mut pool = self.pool.borrow_mut();
        if time < SPAWNING_ENDS {
            pool.ready.push(Reverse(slot));
        } else {
            pool.resting.push_back((slot, time));
        }
    }
}

#[test]
fn a_slot_rests_unless_there_is_no_other() {
    let slots = Slots::new(1, 4);
    let take = |time| slots.take(time).ok();
    assert_eq!([take(1.0), take(1.0)], [Some(1), Some(2)]);
    slots.free(2, 5.0);
    slots.free(1, 5.0);
    assert_eq!([take(5.25), take(5.75)], [Some(3), Some(1)]);
    slots.free(3, 5.75);
    assert_eq!([take(5.75), take(5.75), take(5.75)], [Some(2), Some(3), None]);
}
