//! Decides where each area of the globals lies.
//!
//! Named globals come first, in the order of their declarations, as engines expect of the system
//! globals. Then come the literals, the extra slots, the scratch words and the locals.

use crate::codegen::object::{Area, Object, Operand, Routine};
use crate::program::Program;

/// RETURN copies three words wherever its operand is.
const PADDING: u64 = 2;

pub struct Layout {
    literals: u64,
    extra_slots: u64,
    scratch: u64,
    private_locals: u64,
    locals: u64,
    /// Whether the locals of all ordinary functions start at one address.
    pub overlays_locals: bool,
    /// How many globals there are in all.
    pub words: u64,
}

impl Layout {
    pub fn new(program: &Program, object: &Object, overlays_locals: bool) -> Layout {
        let literals = u64::from(program.global_words);
        let extra_slots = literals + u64::from(object.literals.words);
        let scratch = extra_slots + 3 * u64::from(object.extra_slots);
        let private_locals = scratch + u64::from(object.scratch_words);
        let locals = private_locals + u64::from(object.private_words);
        let frames = object.routines.iter().map(ordinary_words).map(u64::from);
        let local_words = if overlays_locals { frames.max().unwrap_or(0) } else { frames.sum() };
        Layout {
            literals,
            extra_slots,
            scratch,
            private_locals,
            locals,
            overlays_locals,
            words: locals + local_words + PADDING,
        }
    }

    /// An operand's value in the file. A local is that of the current routine.
    #[inline]
    pub fn address(&self, operand: Operand) -> u32 {
        let start = match operand.area() {
            Area::Number | Area::Label | Area::Slot | Area::Variable | Area::Constant => 0,
            Area::Literal => self.literals,
            Area::ExtraSlot => self.extra_slots,
            Area::Scratch | Area::Temporary => self.scratch,
            Area::PrivateLocal => self.private_locals,
            Area::Local => self.locals,
        };
        start as u32 + operand.offset()
    }

    /// Moves on to the routine after this one.
    pub fn pass(&mut self, routine: &Routine) {
        if !self.overlays_locals {
            self.locals += u64::from(ordinary_words(routine));
        }
    }

    /// What takes the room, for a message.
    pub fn breakdown(&self) -> String {
        let (literals, locals) = (self.extra_slots - self.literals, self.words - self.extra_slots);
        format!(
            "{} named, {literals} for literals, {locals} for locals and temporaries",
            self.literals
        )
    }
}

fn ordinary_words(routine: &Routine) -> u32 {
    if routine.frame.area() == Area::Local { routine.frame_words } else { 0 }
}
