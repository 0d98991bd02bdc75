//! What the reference engine tells those who follow it. It costs nothing while no one does.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::{Machine, Ran};
use crate::image::Invalidation;
use crate::{Fault, Func, Site};

#[derive(Clone, Copy)]
pub(crate) enum Event<'a> {
    Enter(Func),
    Leave(Func),
    /// Only for this one does a listener's error count.
    Statement(Site),
    Write {
        address: u32,
        width: u8,
    },
    Fault(&'a Fault),
}

/// A number to remove it by, and what to call.
pub(crate) type Listener = (usize, Rc<dyn Fn(&Machine, Event) -> Ran>);

#[derive(Default)]
pub(crate) struct Listeners {
    /// A change makes a new list, as it may come from one of them.
    all: RefCell<Rc<[Listener]>>,
    are_any: Cell<bool>,
}

impl Listeners {
    #[inline]
    pub fn are_any(&self) -> bool {
        self.are_any.get()
    }
}

impl Machine {
    pub fn change_listeners(&self, change: impl FnOnce(&mut Vec<Listener>)) {
        let mut all = self.listeners.all.borrow().to_vec();
        change(&mut all);
        self.listeners.are_any.set(!all.is_empty());
        self.listeners.all.replace(all.into());
        self.edit(|edit| edit.invalidate(Invalidation::Everything));
    }

    #[inline(always)]
    pub(super) fn announce(&self, event: Event) -> Ran {
        if !self.listeners.are_any() {
            return Ok(());
        }
        std::hint::cold_path();
        let all = self.listeners.all.borrow().clone();
        self.tell(&all, event)
    }

    /// Runs a function between its two events. Whoever saw it entered sees it left.
    #[inline]
    pub(super) fn announce_call(&self, func: Func, run: impl FnOnce() -> Ran) -> Ran {
        if !self.listeners.are_any() {
            return run();
        }
        let all = self.listeners.all.borrow().clone();
        self.tell(&all, Event::Enter(func))?;
        run().and(self.tell(&all, Event::Leave(func)))
    }

    #[cold]
    fn tell(&self, listeners: &[Listener], event: Event) -> Ran {
        listeners.iter().try_for_each(|(_, listener)| listener(self, event))
    }
}
