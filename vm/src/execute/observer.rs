//! Lets a debugger, a profiler or a trace follow execution. It costs nothing while there is none.

use std::rc::Rc;

use crate::{Fault, Func, Site, Vm};

/// Follows execution. While there is one, everything runs on the reference engine, so each local
/// is in the global that its file gives it.
#[expect(unused_variables, reason = "the names are documentation")]
pub trait Observer {
    /// A function or builtin is about to run. Its locals still hold what they held before.
    fn enter(&self, vm: &Vm, function: Func) {}
    /// It has returned or failed.
    fn leave(&self, vm: &Vm, function: Func) {}
    /// A statement is about to run. An error ends the call as a fault there would.
    fn statement(&self, vm: &Vm, site: Site) -> Result<(), Fault> {
        Ok(())
    }
    /// A fault has arisen, and the frame that caused it is still intact.
    fn fault(&self, vm: &Vm, fault: &Fault) {}
}

impl Vm {
    /// Sets or removes the observer, and returns the old one. It may be done at any time, so a new
    /// observer can see functions run that it never saw entered.
    pub fn observe(&self, observer: Option<Rc<dyn Observer>>) -> Option<Rc<dyn Observer>> {
        self.running.is_observed.set(observer.is_some());
        self.discard_code();
        self.running.observer.replace(observer)
    }

    #[inline]
    pub(crate) fn observer(&self) -> Option<Rc<dyn Observer>> {
        if self.running.is_observed.get() { self.running.observer.borrow().clone() } else { None }
    }
}
