//! Errors that a host can recover from, with the QuakeC stack at which they arose.

use std::fmt;

use multiprogs_dat::Opcode;

use crate::{MAX_DEPTH, MAX_ENTRIES, Site};

/// What went wrong.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// A file is damaged.
    #[error(transparent)]
    BadFile(#[from] multiprogs_dat::Error),
    /// A file cannot be had, or does not fit beside those that are loaded.
    #[error("{file}: {reason}")]
    Refused {
        /// The file's name.
        file: String,
        /// Why.
        reason: String,
    },
    /// A null function was called, through this global or field if it has a name.
    #[error("call of a null function{}", .0.as_ref().map_or(String::new(), |name| format!(" ({name})")))]
    NullCall(Option<String>),
    /// A value that is no function was called.
    #[error("call of {0:#x}, which is not a function")]
    BadFunction(u32),
    /// A builtin that the host lacks was called.
    #[error("builtin #{number} ({name}) is not available")]
    MissingBuiltin {
        /// Its number, or 0 for one that is found by name.
        number: u32,
        /// Its declared name.
        name: String,
    },
    /// A value that is no entity was used as one.
    #[error("bad entity {0:#x}")]
    BadEntity(u32),
    /// A value that is no field was used as one.
    #[error("bad field {0:#x}")]
    BadField(u32),
    /// A pointer is null, or leads to nothing that QuakeC may touch.
    #[error("bad pointer {0:#x}")]
    BadPointer(u32),
    /// A field of the world was assigned while that is forbidden.
    #[error("assignment to a field of the world entity")]
    WorldWrite,
    /// An array index is out of range.
    #[error("array index {0} is out of bounds")]
    OutOfBounds(i32),
    /// Calls nest too deeply.
    #[error(
        "stack overflow: calls nest more than {MAX_DEPTH} deep, or {MAX_ENTRIES} through builtins"
    )]
    StackOverflow,
    /// One entry from the host made more backward jumps and calls than this.
    #[error("runaway loop: the budget of {0} jumps and calls is spent")]
    BudgetSpent(u64),
    /// An addon has kept on doing more than this in a frame: see [`Vm::share_work`](crate::Vm::share_work).
    #[error(
        "it holds the server up: frame after frame it makes more than its share of {0} jumps and calls"
    )]
    WorkShareSpent(u64),
    /// An opcode that we do not run was reached.
    #[error("opcode {0} is not supported")]
    Unsupported(Opcode),
    /// A function ran past the last statement of its progs.
    #[error("execution ran past the last statement")]
    RanOff,
    /// Too many strings were built and kept.
    #[error("out of string memory")]
    OutOfStrings,
    /// A builtin's or the host's own message.
    #[error("{0}")]
    Host(String),
}

/// A function that was running when a fault arose.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// The file name of its progs.
    pub progs: String,
    /// Its name, or its number if the name was stripped.
    pub function: String,
    /// Its source file, if known.
    pub file: Option<String>,
    /// The source line, if known.
    pub line: Option<u32>,
    /// The function and statement.
    pub site: Site,
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}", self.function, self.progs)?;
        if let Some(file) = &self.file {
            write!(f, ", {file}")?;
        }
        match (&self.file, self.line) {
            (Some(_), Some(line)) => write!(f, ":{line})"),
            (None, Some(line)) => write!(f, ", line {line})"),
            (_, None) => write!(f, ", statement {})", self.site.statement),
        }
    }
}

/// An error in loading or running QuakeC. The machine stays usable after one.
#[derive(Clone, PartialEq, Eq)]
pub struct Fault(Box<(Cause, Vec<Frame>)>);

impl Fault {
    /// A fault with a message of the host's. The machine adds the stack.
    pub fn host(message: impl Into<String>) -> Fault {
        Cause::Host(message.into()).into()
    }

    pub(crate) fn refused(file: &str, reason: impl ToString) -> Fault {
        Cause::Refused { file: file.to_owned(), reason: reason.to_string() }.into()
    }

    /// What went wrong.
    pub fn cause(&self) -> &Cause {
        &self.0.0
    }

    /// The functions that were running, innermost first.
    pub fn stack(&self) -> &[Frame] {
        &self.0.1
    }

    pub(crate) fn parts(&mut self) -> (&mut Cause, &mut Vec<Frame>) {
        (&mut self.0.0, &mut self.0.1)
    }
}

impl From<Cause> for Fault {
    #[cold]
    #[inline(never)]
    fn from(cause: Cause) -> Fault {
        Fault(Box::new((cause, Vec::new())))
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// A runaway recursion shows only this many frames from each end.
        const ENDS: usize = 10;
        write!(f, "{}", self.cause())?;
        let skipped = ENDS..self.stack().len().saturating_sub(ENDS);
        for (index, frame) in self.stack().iter().enumerate() {
            if !skipped.contains(&index) {
                write!(f, "\n  in {frame}")?;
            } else if index == ENDS {
                write!(f, "\n  ... {} more", skipped.len())?;
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Fault {}
