//! The queue of notices that wait for the host.

use multiprogs_dat::shortened;

use super::{Image, Loaded};
use crate::{Notice, NoticeKind};

impl Image {
    /// Whether [`Image::take_notices`] would give anything.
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
