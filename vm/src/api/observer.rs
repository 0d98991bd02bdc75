//! Looking inside: following execution, and asking what the engine has made of a function.

use std::rc::Rc;

use super::Vm;
use crate::execute::{Event, Machine};
use crate::image::Routine;
use crate::{Entity, Fault, Func, Site};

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

fn deliver(vm: &Vm, observer: &dyn Observer, event: Event) -> Result<(), Fault> {
    match event {
        Event::Enter(function) => observer.enter(vm, function),
        Event::Leave(function) => observer.leave(vm, function),
        Event::Statement(site) => observer.statement(vm, site)?,
        Event::Fault(fault) => observer.fault(vm, fault),
        Event::Write { address, width } => {
            let field = vm.memory.entities.split(address);
            let in_entity = |(index, offset)| Place::Field(vm.entity(index), offset);
            observer.write(vm, field.map_or(Place::Global(address), in_entity), width);
        }
    }
    Ok(())
}

impl Vm {
    /// Adds an observer. It may be done at any time, so an observer can see functions run that it
    /// never saw entered.
    pub fn observe(&self, observer: Rc<dyn Observer>) {
        let key = Rc::as_ptr(&observer).addr();
        let listener =
            move |machine: &Machine, event: Event| deliver(Vm::of(machine), &*observer, event);
        self.machine.change_listeners(|all| all.push((key, Rc::new(listener))));
    }

    /// Removes an observer. It still sees the functions left that it saw entered.
    pub fn unobserve(&self, observer: &dyn Observer) {
        let key = std::ptr::from_ref(observer).addr();
        self.machine.change_listeners(|all| all.retain(|listener| listener.0 != key));
    }

    /// What the optimiser makes of a function, given the hooks and builtins there are now.
    pub fn optimised_listing(&self, func: Func) -> String {
        let declared = self.declaration(func).filter(|_| self.parameters(func).is_some());
        let routine = declared.map(|(progs, index)| Routine { func, progs, index });
        let listing = routine.and_then(|it| self.machine.engine.listing(&self.machine, &it));
        listing.unwrap_or_else(|| "not optimised\n".to_owned())
    }

    /// Whether a function runs as native code at present.
    pub fn is_compiled(&self, function: Func) -> bool {
        self.machine.engine.is_native(function)
    }
}
