//! Keeps the engine out of an endless run of thinks.
//!
//! The engine calls an entity's `think` for as long as its `nextthink` lies within the frame.
//! NetQuake thinks once a frame, so its mods write `nextthink = time` to mean the next one.

use std::cell::Cell;

use multiprogs_vm::{Entity, Family};

/// Far more thinks than one entity needs in a frame.
const MAX_RUN: u32 = 1000;
/// Small enough to land in the next frame, in seconds.
const STEP: f32 = 0.004;

#[derive(Clone, Copy)]
struct Run {
    entity: Entity,
    time: f32,
    length: u32,
}

/// The thinks of one entity that have followed each other with no frame or move between.
#[derive(Default)]
pub struct Thinks(Cell<Option<Run>>);

impl Thinks {
    /// Notes a think at `time`. If it must wait for the next frame, this gives its `nextthink`.
    #[inline]
    pub fn postpone(&self, family: Family, entity: Entity, time: f32) -> Option<f32> {
        let length = match self.0.get() {
            Some(run) if run.entity != entity => 0,
            Some(run) if family == Family::NetQuake && time <= run.time => MAX_RUN,
            Some(run) => run.length + 1,
            None => 0,
        };
        self.0.set(Some(Run { entity, time, length }));
        // A `nextthink` that is not a number comes back as the time.
        (length >= MAX_RUN).then(|| if time.is_finite() { (time + STEP).next_up() } else { 0.0 })
    }

    #[inline]
    pub fn end_run(&self) {
        self.0.set(None);
    }
}
