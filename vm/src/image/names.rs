//! Finding progs, globals and functions by name.

use std::rc::Rc;

use multiprogs_dat::{FileName, Type};

use super::{Image, Loaded};
use crate::{Fault, Func, Global, ProgsId, SpawnOrder, Value};

/// Which progs a name is looked for in.
#[derive(Clone, Copy)]
pub(crate) enum Scope {
    Only(ProgsId),
    Upwards,
    Downwards,
}

/// A global that a name leads to.
pub(crate) struct Found {
    pub progs: Rc<Loaded>,
    pub ty: Type,
    pub address: u32,
}

impl Image {
    /// All progs in number order, those that are switched off included.
    pub fn progs(&self) -> Vec<Rc<Loaded>> {
        self.progs.borrow().iter().flatten().cloned().collect()
    }

    /// The progs of this number.
    pub fn loaded(&self, id: ProgsId) -> Option<Rc<Loaded>> {
        self.progs.borrow().get(usize::from(id.0))?.clone()
    }

    /// The progs of this name, in any letter case and with either slash.
    pub fn progs_named(&self, name: &str) -> Option<Rc<Loaded>> {
        self.progs().into_iter().find(|progs| FileName::same(&progs.name, name))
    }

    /// The first answer that a running progs in `scope` gives.
    pub(crate) fn search<T>(
        &self,
        scope: Scope,
        ask: impl Fn(&Rc<Loaded>) -> Option<T>,
    ) -> Option<T> {
        let seats = self.progs.borrow();
        let mut running = seats.iter().flatten().filter(|progs| !progs.is_switched_off());
        match scope {
            Scope::Only(id) => running.find(|progs| progs.id == id).and_then(ask),
            Scope::Upwards => running.find_map(ask),
            Scope::Downwards => running.rev().find_map(ask),
        }
    }

    pub(crate) fn find_global(&self, scope: Scope, name: &[u8]) -> Option<Found> {
        let own = |progs: &Rc<Loaded>| {
            let (ty, word) = match progs.symbol(name) {
                Some(symbol) => (symbol.ty, symbol.words.start),
                None => (Type::Function, progs.function_global(name)?),
            };
            Some(Found { progs: progs.clone(), ty, address: progs.address(word) })
        };
        let stand_in = |progs: &Rc<Loaded>| {
            let stand_ins = self.stand_ins.borrow();
            let &(_, address) = stand_ins.iter().find(|(other, _)| other.as_bytes() == name)?;
            let found = Found { progs: progs.clone(), ty: Type::Function, address };
            (progs.id == ProgsId::MAIN).then_some(found)
        };
        self.search(scope, own).or_else(|| self.search(scope, stand_in))
    }

    /// The global of a function of the main progs that the host calls. If there is none, one is
    /// made that holds `stand_in`, so that addons can hook the entry point in any mod.
    pub fn entry_point(&self, name: &'static str, stand_in: Func) -> Result<Global<Func>, Fault> {
        if let Some(global) = self.global_in(ProgsId::MAIN, name) {
            return Ok(global);
        }
        let word = self.find_globals(name, 1)?;
        self.memory.blocks.borrow_mut().take(word.clone());
        self.memory.set_word(word.start, stand_in.0);
        self.stand_ins.borrow_mut().push((name, word.start));
        Ok(Global::at(word.start))
    }

    /// The current value of a function of a progs, hooks included, unless that is null.
    pub fn function_in(&self, progs: &Loaded, name: impl AsRef<[u8]>) -> Option<Func> {
        let value = self.memory.word(progs.address(progs.function_global(name.as_ref())?));
        Some(Func(value)).filter(|func| !func.is_null())
    }

    /// The current value of a function of the first progs that has it, hooks included.
    pub fn function(&self, name: impl AsRef<[u8]>) -> Option<Func> {
        self.search(Scope::Upwards, |progs| self.function_in(progs, &name))
    }

    /// The function that spawns a map entity of this class.
    pub fn spawn_function(&self, classname: impl AsRef<[u8]>) -> Option<Func> {
        let scope = match self.config.spawn_order {
            SpawnOrder::First => Scope::Upwards,
            SpawnOrder::Last => Scope::Downwards,
        };
        let names = [&[b"spawnfunc_", classname.as_ref()].concat(), classname.as_ref()];
        names.iter().find_map(|name| self.search(scope, |progs| self.function_in(progs, name)))
    }

    /// A system or shared global, or else that of the first progs that has the name and type.
    ///
    /// Every function has a `Global<Func>`, through which hooks are seen.
    pub fn global<T: Value>(&self, name: impl AsRef<[u8]>) -> Option<Global<T>> {
        let shared = self.shared_address(name.as_ref(), T::TYPE).map(Global::at);
        shared.or_else(|| self.progs().iter().find_map(|progs| self.global_in(progs.id, &name)))
    }

    pub(crate) fn shared_address(&self, name: &[u8], ty: Type) -> Option<u32> {
        let shared = self.shared.borrow();
        shared.get(name).filter(|home| home.ty == ty).map(|home| home.addresses.start)
    }

    /// The global of this name and type in one progs.
    pub fn global_in<T: Value>(&self, id: ProgsId, name: impl AsRef<[u8]>) -> Option<Global<T>> {
        let found = self.find_global(Scope::Only(id), name.as_ref())?;
        (found.ty == T::TYPE).then(|| Global::at(found.address))
    }
}
