//! What the machine tells its host without stopping.

use std::fmt;

use crate::{Fault, ProgsId};

/// How much a [`Notice`] matters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NoticeKind {
    /// Probably a mistake, but everything still works as written.
    Warning,
    /// Two progs give a field different types, so each gets its own.
    Clash,
    /// A hook or an import names nothing, or does not fit what it names.
    BrokenLink,
    /// A progs could not be loaded, and nothing changed.
    LoadFailed,
    /// This addon had a fault and has been switched off.
    SwitchedOff(ProgsId, Fault),
}

/// Something that the host should log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    /// How much it matters.
    pub kind: NoticeKind,
    /// The file name of the progs it is about.
    pub progs: String,
    /// What happened.
    pub message: String,
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.progs, self.message)
    }
}
