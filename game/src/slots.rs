//! Chooses entity slots, for an engine that has no rule of its own.

use std::cell::RefCell;
use std::collections::VecDeque;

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
    ready: SlotSet,
    /// Slots with the time they were freed, oldest first.
    resting: VecDeque<(u32, f32)>,
}

/// A bit for each slot. A heap would mispredict a branch or two for every missile.
#[derive(Debug, Default)]
struct SlotSet {
    words: Vec<u64>,
    /// All words before this one are empty.
    first_word: usize,
}

impl SlotSet {
    fn insert(&mut self, slot: u32) {
        let word = (slot / u64::BITS) as usize;
        self.words.resize(self.words.len().max(word + 1), 0);
        self.words[word] |= 1 << (slot % u64::BITS);
        self.first_word = self.first_word.min(word);
    }

    fn pop_first(&mut self) -> Option<u32> {
        let empty = self.words[self.first_word..].iter().take_while(|&&word| word == 0);
        self.first_word += empty.count();
        let word = self.words.get_mut(self.first_word)?;
        let bit = word.trailing_zeros();
        *word ^= 1 << bit;
        Some(self.first_word as u32 * u64::BITS + bit)
    }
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
            pool.ready.insert(slot);
        }
        if let Some(slot) = pool.ready.pop_first() {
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
            pool.ready.insert(slot);
        } else {
            pool.resting.push_back((slot, time));
        }
    }
}

#[test]
fn the_lowest_free_slot_comes_first() {
    let slots = Slots::new(0, 300);
    (0..200).for_each(|slot| assert_eq!(slots.take(1.0), Ok(slot)));
    [130, 64, 199].into_iter().for_each(|slot| slots.free(slot, 1.0));
    assert_eq!([slots.take(1.0), slots.take(1.0)], [Ok(64), Ok(130)]);
    slots.free(63, 1.0);
    assert_eq!([(); 3].map(|()| slots.take(1.0)), [Ok(63), Ok(199), Ok(200)]);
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
