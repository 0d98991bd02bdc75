//! What a file gives away about itself: who reads and writes each global, its names, and the types
//! that it does not record.
//!
//! A loader needs only [`survey`] and [`Symbols`], which are quick. [`Analysis`] has the rest, for
//! tools that show a file to a person. All of it expects a file that has passed [`Progs::check`].

mod defs;
mod symbols;
mod types;
mod usage;

pub use defs::{Defs, Entry};
pub use symbols::{Symbol, Symbols, stem};
pub use types::Parameter;
pub use usage::{PADDING, Use, survey, union};

use crate::{Extents, Progs, Type, looks_like_float};

/// Everything that can be told about one file.
pub struct Analysis<'a> {
    /// The file.
    pub dat: &'a Progs,
    /// The defs of its globals.
    pub globals: Defs<'a>,
    /// The defs of its fields.
    pub fields: Defs<'a>,
    /// The statements of each function.
    pub extents: Extents,
    /// How each global is used.
    pub uses: Vec<Use>,
    operands: Vec<types::Operand>,
}

impl<'a> Analysis<'a> {
    /// Takes time in proportion to the size of the file.
    pub fn new(dat: &'a Progs) -> Self {
        Analysis {
            dat,
            globals: Defs::globals(dat),
            fields: Defs::fields(dat),
            extents: Extents::new(dat),
            uses: survey(dat),
            operands: types::operands(dat),
        }
    }

    /// Whether the file's own code may change a global.
    pub fn is_written(&self, word: u32) -> bool {
        self.uses[word as usize].intersects(Use::WRITTEN | Use::BASE)
    }

    /// Whether a global is a local or a parameter of some function.
    pub fn is_local(&self, word: u32) -> bool {
        self.uses[word as usize].contains(Use::FRAMED)
    }

    /// Whether a global keeps the value that the file gives it, unless it is hooked.
    pub fn is_constant(&self, word: u32) -> bool {
        let is_set_outside = |entry: Entry| entry.is_set_outside;
        !self.is_written(word) && !self.globals.get(word, true).is_some_and(is_set_outside)
    }

    /// Whether a global only stands for a field, or for the function whose body it names.
    pub fn is_declaration(&self, entry: &Entry) -> bool {
        !self.is_written(entry.offset)
            && (entry.ty == Type::Field || self.function_in(entry.offset).is_some())
    }

    /// The function that the file puts in a global.
    pub fn function_in(&self, word: u32) -> Option<u32> {
        let index = self.dat.initial(word)[0];
        let exists = (1..self.dat.functions.len()).contains(&(index as usize));
        (exists && self.type_of(word) == Some(Type::Function)).then_some(index)
    }

    /// Whether a constant with no def is probably a vector. Calls and returns copy three words
    /// whatever the type, so only the words that follow it can tell.
    pub fn looks_like_vector(&self, word: u32) -> bool {
        let is_unclaimed = |word: u32| {
            !self.operands[word as usize].starts_here
                && !self.is_written(word)
                && self.globals.get(word, false).is_none()
        };
        word as usize + 3 <= self.dat.globals.len()
            && self.dat.initial(word).into_iter().all(looks_like_float)
            && (word + 1..word + 3).all(is_unclaimed)
    }
}
