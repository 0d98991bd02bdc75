//! Lets a debugger, a profiler or a trace follow execution. It costs nothing while there is none.

use std::rc::Rc;

use crate::{Entity, Fault, Func, Site, Vm};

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
    /// The running statement has written `width` words.
    fn write(&self, vm: &Vm, place: Place, width: u8) {}
    /// A fault has arisen, and the frame that caused it is still intact.
    fn fault(&self, vm: &Vm, fault: &Fault) {}
}

/// Where a value lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Among the globals, at this address.
    Global(u32),
    /// In an entity, at this offset.
    Field(Entity, u32),
}

/// Everyone who follows execution. A change makes a new list, as it may come from one of them.
#[derive(Clone, Default)]
pub(crate) struct Observers(Rc<[Rc<dyn Observer>]>);

impl Observers {
    pub fn enter(&self, vm: &Vm, function: Func) {
        self.0.iter().for_each(|observer| observer.enter(vm, function));
    }

    pub fn leave(&self, vm: &Vm, function: Func) {
        self.0.iter().for_each(|observer| observer.leave(vm, function));
    }

    pub fn statement(&self, vm: &Vm, site: Site) -> Result<(), Fault> {
        self.0.iter().try_for_each(|observer| observer.statement(vm, site))
    }

    pub fn fault(&self, vm: &Vm, fault: &Fault) {
        self.0.iter().for_each(|observer| observer.fault(vm, fault));
    }
}

impl Vm {
    /// Adds an observer. It may be done at any time, so an observer can see functions run that it
    /// never saw entered.
    pub fn observe(&self, observer: Rc<dyn Observer>) {
        let Observers(others) = self.running.observer.take();
        self.set_observers(others.iter().cloned().chain([observer]));
    }

    /// Removes an observer. It still sees the functions left that it saw entered.
    pub fn unobserve(&self, observer: &dyn Observer) {
        let Observers(all) = self.running.observer.take();
        let is_other = |other: &&Rc<_>| !std::ptr::addr_eq(Rc::as_ptr(other), observer);
        self.set_observers(all.iter().filter(is_other).cloned());
    }

    fn set_observers(&self, observers: impl Iterator<Item = Rc<dyn Observer>>) {
        let observers = Observers(observers.collect());
        self.running.is_observed.set(!observers.0.is_empty());
        self.running.observer.replace(observers);
        self.discard_code();
    }

    #[inline]
    pub(crate) fn observer(&self) -> Option<Observers> {
        self.running.is_observed.get().then(|| self.running.observer.borrow().clone())
    }

    /// Tells any observers that a statement has written at `address`.
    #[inline]
    pub(super) fn wrote(&self, address: u32, width: u8) {
        #[cold]
        fn tell(vm: &Vm, observers: Observers, address: u32, width: u8) {
            let field = vm.memory.entities.split(address);
            let in_entity = |(index, offset)| Place::Field(vm.entity(index), offset);
            let place = field.map_or(Place::Global(address), in_entity);
            observers.0.iter().for_each(|observer| observer.write(vm, place, width));
        }
        if let Some(observers) = self.observer() {
            tell(self, observers, address, width);
        }
    }
}
