//! The one rule for what is compiled, and when.
//!
//! - A function is compiled after a few calls, or at its first if it has a loop. Compiling costs as
//!   much as dozens of interpreted calls, and most functions are called once or twice.
//! - A loop that is being interpreted all the same gets on-stack replacement.
//! - The call at which a slice of fuel ends is a sample of where the time goes, so compiled code
//!   need not count its calls. A function with many samples is compiled again, with more inlined.
//! - A frame compiles only so much, so that a hundred monsters waking at once make no hitch.

use std::cell::{Cell, RefCell};

use super::MAX_FUNCTIONS;
use crate::image::Routine;
use crate::memory::Random;
use crate::optimise::Effort;
use crate::{Config, EngineKind, Func, Tiering};

/// The fuel between samples. It is prime, so as not to fall into step with a loop.
const SLICE: u64 = 1021;
/// By this many samples, a function's calls have cost more than compiling it again will.
const HOT: u8 = 12;
/// The statements that may be compiled in one frame: about half a millisecond's worth.
const ALLOWANCE: usize = 800;
/// A frame that has used this many slices is slow already, and compiling will shorten it.
const LONG_FRAME: u32 = 32;

#[derive(Clone, Copy, Default)]
struct Profile {
    calls: u32,
    samples: u8,
    is_due: bool,
    /// It cannot be compiled as things stand.
    is_refused: bool,
}

pub(super) struct Promotion {
    is_enabled: bool,
    warm_up: u32,
    /// With this, all choices are made at random, to test that none of them matters.
    dice: Option<Random>,
    /// By function number.
    profiles: RefCell<Vec<Profile>>,
    due: RefCell<Vec<Routine>>,
    /// How many calls of those have been interpreted while they waited.
    overdue_calls: Cell<u32>,
    /// What the current frame has compiled, and how many slices it has used.
    statements: Cell<usize>,
    slices: Cell<u32>,
}

impl Promotion {
    pub fn new(config: &Config) -> Promotion {
        Promotion {
            is_enabled: config.engine != EngineKind::Reference,
            warm_up: if config.tiering == Tiering::AtOnce { 0 } else { config.warm_up },
            dice: (config.tiering == Tiering::Random).then(|| Random(Cell::new(config.seed))),
            profiles: RefCell::default(),
            due: RefCell::default(),
            overdue_calls: Cell::new(0),
            statements: Cell::new(0),
            // The first frame loads the map, and may take its time.
            slices: Cell::new(LONG_FRAME),
        }
    }

    fn profile<T>(&self, func: Func, change: impl FnOnce(&mut Profile) -> T) -> T {
        let (mut profiles, index) = (self.profiles.borrow_mut(), func.0 as usize);
        let length = profiles.len().max(index + 1);
        profiles.resize(length, Profile::default());
        change(&mut profiles[index])
    }

    /// Counts a call of a function that has no code, and says whether to compile what is due.
    /// Functions are compiled in batches, once their waiting has cost `batch_cost` calls.
    pub fn count_call(&self, routine: &Routine, batch_cost: u32) -> bool {
        if routine.func.0 as usize >= MAX_FUNCTIONS {
            return false;
        }
        let Profile { calls, is_refused, .. } = self.profile(routine.func, |profile| {
            std::mem::replace(
                profile,
                Profile { calls: profile.calls.saturating_add(1), ..*profile },
            )
        });
        let is_urgent = match &self.dice {
            Some(dice) => dice.next() < 0.25,
            None => self.warm_up == 0 || calls == 0 && routine.has_loop(),
        };
        if is_refused || !is_urgent && calls < self.warm_up {
            return false;
        }
        self.make_due(routine);
        self.overdue_calls.update(|calls| calls + 1);
        is_urgent || self.overdue_calls.get() >= batch_cost
    }

    /// Counts a sample of a function that could have more inlined, and says whether to do that now.
    pub fn count_sample(&self, routine: &Routine) -> bool {
        let samples = self.profile(routine.func, |profile| {
            profile.samples = profile.samples.saturating_add(1);
            profile.samples
        });
        if samples == HOT {
            self.make_due(routine);
        }
        samples == HOT
    }

    fn make_due(&self, routine: &Routine) {
        if !self.profile(routine.func, |profile| std::mem::replace(&mut profile.is_due, true)) {
            self.due.borrow_mut().push(routine.clone());
        }
    }

    /// The next function to compile, the latest first.
    pub fn next_due(&self) -> Option<(Routine, Effort)> {
        self.overdue_calls.set(0);
        let routine = self.due.borrow_mut().pop_if(|_| self.has_time())?;
        let is_hot = self.profile(routine.func, |profile| {
            profile.is_due = false;
            profile.samples >= HOT
        });
        Some((routine, if is_hot { Effort::Hot } else { Effort::Usual }))
    }

    /// Whether to replace a call whose loops have made this many turns on the reference engine.
    #[inline]
    pub fn is_loop_due(&self, func: Func, turns: u64) -> bool {
        let is_due = match &self.dice {
            Some(dice) => dice.next() < 0.02,
            None => turns.saturating_sub(u64::from(self.warm_up) * 16).is_power_of_two(),
        };
        is_due && !self.profile(func, |profile| profile.is_refused)
    }

    pub fn refuse(&self, func: Func) {
        self.profile(func, |profile| profile.is_refused = true);
    }

    /// Forgets what was due and what was refused, as function values may mean other things now.
    pub fn reconsider(&self) {
        self.due.take();
        for profile in self.profiles.borrow_mut().iter_mut() {
            (profile.is_due, profile.is_refused) = (false, false);
        }
    }

    pub fn next_slice(&self) -> u64 {
        self.slices.update(|slices| slices.saturating_add(1));
        self.dice.as_ref().map_or(SLICE, |dice| (dice.next() * 24.0) as u64)
    }

    pub fn start_frame(&self) {
        self.statements.set(0);
        self.slices.set(0);
    }

    pub fn count_compiled(&self, statements: usize) {
        self.statements.update(|count| count.saturating_add(statements));
    }

    /// Whether anything more may be compiled in this frame.
    #[inline]
    pub fn has_time(&self) -> bool {
        let is_unhurried = self.warm_up == 0 || self.slices.get() >= LONG_FRAME;
        self.is_enabled && (is_unhurried || self.statements.get() < ALLOWANCE)
    }
}

#[test]
fn a_frame_has_an_allowance_until_it_is_long() {
    let promotion = Promotion::new(&Config::default());
    promotion.count_compiled(ALLOWANCE);
    assert!(promotion.has_time());
    promotion.start_frame();
    assert!(promotion.has_time());
    promotion.count_compiled(ALLOWANCE);
    assert!(!promotion.has_time());
    (0..LONG_FRAME).for_each(|_| _ = promotion.next_slice());
    assert!(promotion.has_time());
}

#[test]
fn the_loops_of_a_refused_function_are_not_tried_again() {
    let (promotion, func) = (Promotion::new(&Config::default()), Func(1));
    let tries = || (0..1000).filter(|&turns| promotion.is_loop_due(func, turns)).count();
    assert_eq!(tries(), 10);
    promotion.refuse(func);
    assert_eq!(tries(), 0);
    promotion.reconsider();
    assert_eq!(tries(), 10);
}
