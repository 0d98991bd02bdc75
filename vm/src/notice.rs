//! What the machine tells its host without stopping.

use std::cell::RefCell;
use std::fmt;

use hashbrown::HashSet;

use crate::{Fault, Loaded, ProgsId, Vm};

/// A progs that makes up names in a loop must not fill the log, or our memory of what was said.
const MAX_WARNINGS_PER_PROGS: usize = 200;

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

/// The messages that one progs has caused already.
#[derive(Default)]
pub(crate) struct Said(RefCell<HashSet<String>>);

impl Vm {
    /// Whether [`Vm::take_notices`] would give anything.
    #[inline]
    pub fn has_notices(&self) -> bool {
        !self.notices.borrow().is_empty()
    }

    /// The notices since the last call.
    pub fn take_notices(&self) -> Vec<Notice> {
        self.notices.take()
    }

    /// Withdraws the notices that `keep` refuses.
    pub fn retain_notices(&self, keep: impl FnMut(&Notice) -> bool) {
        self.notices.borrow_mut().retain(keep);
    }

    pub(crate) fn notify(&self, kind: NoticeKind, progs: &str, message: String) {
        let is_trace = matches!(kind, NoticeKind::SwitchedOff(..));
        let message = if is_trace { message } else { shortened(&message).to_owned() };
        self.notices.borrow_mut().push(Notice {
            kind,
            progs: shortened(progs).to_owned(),
            message,
        });
    }

    /// Gives a notice about a progs, unless it has had the same one.
    pub(crate) fn notify_once(&self, kind: NoticeKind, progs: &Loaded, message: String) {
        if progs.said.is_new(&message) {
            self.notify(kind, progs.name(), message);
        }
    }
}

impl Said {
    pub(crate) fn is_new(&self, message: &str) -> bool {
        let (mut said, message) = (self.0.borrow_mut(), shortened(message));
        said.len() < MAX_WARNINGS_PER_PROGS
            && !said.contains(message)
            && said.insert(message.into())
    }
}

/// The start of a warning. One may quote a progs' string, of any length.
pub fn shortened(message: &str) -> &str {
    &message[..message.floor_char_boundary(2000)]
}
