//! Turns a function's statements into a [`Body`]: fewer, larger instructions with the same effect.
//!
//! [`survey`] sorts a file's globals into constants, temporaries and variables, and [`layout`]
//! decides which of them a function may keep in registers. [`lower`] makes the instructions,
//! binding and inlining calls, and the passes then rewrite them. Whatever cannot be proved safe is
//! left to the reference engine. Nothing here changes the image, or knows how a body will be run.
//!
//! A body may take globals for constants. Such a global can only be written during a call, so each
//! [`CallSite`] says what the reference engine needs in order to finish the function from there.

#![forbid(unsafe_code)]

mod fuse;
mod ir;
mod jumps;
mod layout;
mod leftovers;
mod listing;
mod liveness;
mod lower;
mod origins;
mod propagate;
mod survey;

use std::ops::Range;
use std::rc::Rc;

pub(crate) use ir::*;
pub(crate) use leftovers::Leftovers;
pub(crate) use liveness::Liveness;
pub(crate) use lower::MAX_INLINE_DEPTH;
pub(crate) use origins::{Origin, Origins};
use survey::Survey;

use crate::Techniques;
use crate::image::{Image, Routine};

/// How much a function is worth working on.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Effort {
    #[default]
    Usual,
    /// It is called often.
    Hot,
}

/// What has been learnt of the files in an image.
#[derive(Default)]
pub(crate) struct Optimiser {
    pub leftovers: Leftovers,
    /// By the number of the progs.
    surveys: Vec<Option<Rc<Survey>>>,
    /// The last body, kept for its room.
    spare: Body,
}

impl Optimiser {
    /// Surveys the files that are new, and returns the globals that their pointers can reach. Those
    /// must be made variables before anything is optimised.
    #[must_use]
    pub fn survey(&mut self, image: &Image) -> Vec<Range<u32>> {
        let (old, mut addressed) = (std::mem::take(&mut self.surveys), Vec::new());
        for progs in image.progs() {
            let known = old.iter().flatten().find(|survey| Rc::ptr_eq(&survey.progs, &progs));
            self.surveys.resize(progs.id.0.into(), None);
            self.surveys.push(Some(known.cloned().unwrap_or_else(|| {
                Rc::new(Survey::new(progs, &mut self.leftovers, &mut addressed))
            })));
        }
        addressed
    }

    fn survey_of(&self, routine: &Routine) -> Option<&Survey> {
        let survey = self.surveys.get(usize::from(routine.progs.id.0))?.as_deref();
        survey.filter(|survey| Rc::ptr_eq(&survey.progs, &routine.progs))
    }

    /// The optimised form of a function, unless it must run on the reference engine. With `from`,
    /// it is the rest of a call that the reference engine has brought to that statement.
    pub fn optimise(
        &mut self,
        image: &Image,
        routine: &Routine,
        from: Option<u32>,
        effort: Effort,
    ) -> Option<Body> {
        let (techniques, spare) = (image.config.techniques, std::mem::take(&mut self.spare));
        let lower = |empty| {
            let body = Body { effort, registers: Body::LOCALS, ..empty };
            lower::lower(self, image, routine, from, body)
        };
        let mut body = lower(spare)?;
        // A function that assigns a function variable may have taken that for a constant first.
        if body.assigned.iter().any(|address| body.assumptions.contains(address)) {
            let assigned = std::mem::take(&mut body.assigned);
            body = lower(Body { assigned, ..body.emptied() })?;
        }
        if techniques.contains(Techniques::PROPAGATION) {
            propagate::run(image, &mut body);
        }
        if !Liveness::is_affordable(&body) {
            return None;
        }
        liveness::remove_dead_code(&mut body, techniques.contains(Techniques::PROPAGATION));
        if techniques.contains(Techniques::FUSION) {
            fuse::run(&image.memory.entities.access, &mut body);
        }
        if techniques.contains(Techniques::LOOP_INVERSION) {
            jumps::invert_loops(&mut body);
        }
        jumps::tidy(&mut body);
        Some(body)
    }

    /// Keeps the room of a finished body for the next.
    pub fn recycle(&mut self, body: Body) {
        self.spare = body.emptied();
    }
}
