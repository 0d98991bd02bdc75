//! A name that is looked up once, and again only when its addon has gone.

use std::cell::RefCell;

use multiprogs_dat::Type;

use crate::link::{Found, Scope};
use crate::{Fault, Global, ProgsId, Value, Vm};

/// A global that stays found when its addon is reloaded, which a plain [`Global`] does not.
pub struct Binding {
    name: String,
    ty: Type,
    place: Place,
}

enum Place {
    /// A global of the main progs, or one that is shared, never moves.
    Fixed(u32),
    InAddon(RefCell<Found>),
}

impl Vm {
    /// Finds a global as [`Vm::global`] does. If there is none, the error gives the nearest names.
    pub fn binding(&self, name: &str, ty: Type) -> Result<Binding, Fault> {
        let place = match self.shared_address(name.as_bytes(), ty) {
            Some(address) => Place::Fixed(address),
            None => match self.first_global(name, ty)? {
                found if found.progs.id == ProgsId::MAIN => Place::Fixed(found.address),
                found => Place::InAddon(found.into()),
            },
        };
        Ok(Binding { name: name.to_owned(), ty, place })
    }

    #[cold]
    fn first_global(&self, name: &str, ty: Type) -> Result<Found, Fault> {
        let everyone = self.progs();
        let mut namesakes = everyone
            .iter()
            .filter_map(|progs| self.find_global(Scope::Only(progs.id), name.as_bytes()));
        let other = namesakes.clone().next().map(|found| found.ty);
        match (namesakes.find(|found| found.ty == ty), other) {
            (Some(found), _) => Ok(found),
            (None, Some(other)) => Err(Fault::host(format!("{name} has type {other}, not {ty}"))),
            (None, None) => Err(Fault::host(self.no_such(Scope::Upwards, name.as_bytes()))),
        }
    }
}

impl Binding {
    /// The name it was found by.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The type it was found by.
    pub fn ty(&self) -> Type {
        self.ty
    }

    /// Where the global is now, to be read as a `T`. It fails while no progs has the name.
    #[inline]
    pub fn resolve<T: Value>(&self, vm: &Vm) -> Result<Global<T>, Fault> {
        let found = match &self.place {
            Place::Fixed(address) => return Ok(Global::at(*address)),
            Place::InAddon(found) => &mut *found.borrow_mut(),
        };
        if found.progs.is_switched_off() {
            *found = vm.first_global(&self.name, self.ty)?;
        }
        Ok(Global::at(found.address))
    }
}
