//! A name that is looked up once, and again only when its addon has gone.

use std::cell::RefCell;
use std::rc::Rc;

use multiprogs_dat::Type;

use crate::image::{Found, Image, Scope};
use crate::{Fault, Global, Loaded, ProgsId, Value, Vm};

/// A global that stays found when its addon is reloaded, which a plain [`Global`] does not.
pub struct Binding {
    name: String,
    ty: Type,
    place: RefCell<Place>,
}

enum Place {
    /// A global of the main progs, or one that is shared, never moves.
    Fixed(u32),
    /// An addon, and the global's number in its file.
    InAddon(Rc<Loaded>, u32),
}

impl Image {
    /// Finds a global as [`Image::global`] does. If there is none, the error gives the nearest names.
    pub fn binding(&self, name: &str, ty: Type) -> Result<Binding, Fault> {
        Ok(Binding { place: self.place_of(name, ty)?.into(), name: name.to_owned(), ty })
    }

    #[cold]
    fn place_of(&self, name: &str, ty: Type) -> Result<Place, Fault> {
        if let Some(address) = self.shared_address(name.as_bytes(), ty) {
            return Ok(Place::Fixed(address));
        }
        let in_progs = |progs: Rc<Loaded>| self.find_global(Scope::Only(progs.id), name.as_bytes());
        let namesakes: Vec<_> = self.progs().into_iter().filter_map(in_progs).collect();
        match (namesakes.iter().find(|found| found.ty == ty), namesakes.first()) {
            (Some(found), _) => Ok(Place::of(found)),
            (_, Some(other)) => Err(Fault::host(format!("{name} has type {}, not {ty}", other.ty))),
            _ => Err(Fault::host(self.no_such(Scope::Upwards, name.as_bytes()))),
        }
    }
}

impl Place {
    fn of(Found { progs, address, .. }: &Found) -> Place {
        if progs.id != ProgsId::MAIN && progs.block.contains(address) {
            return Place::InAddon(progs.clone(), address - progs.block.start);
        }
        Place::Fixed(*address)
    }

    #[inline]
    fn address(&self) -> Option<u32> {
        match self {
            Place::Fixed(address) => Some(*address),
            Place::InAddon(progs, word) => (!progs.is_switched_off()).then(|| progs.address(*word)),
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
        loop {
            if let Some(address) = self.place.borrow().address() {
                return Ok(Global::at(address));
            }
            self.place.replace(vm.place_of(&self.name, self.ty)?);
        }
    }
}
