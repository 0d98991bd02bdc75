//! Autocvars: a global named `autocvar_NAME` holds the value of the cvar NAME, which it creates.

use std::cell::RefCell;

use multiprogs_vm::{Fault, Global, Loaded, ProgsId, Type, Variant, Vector};

use crate::text::parse_vector;
use crate::{Game, parse_float};

const PREFIX: &[u8] = b"autocvar_";

struct Autocvar {
    progs: ProgsId,
    cvar: Box<[u8]>,
    ty: Type,
    address: u32,
    /// What the cvar held when the global was last set. QuakeC may have written the global since.
    seen: Option<Reading>,
}

#[derive(PartialEq)]
enum Reading {
    /// The bits of a float, which an engine gives without copying any text.
    Number(u32),
    Text(Vec<u8>),
}

#[derive(Default)]
pub(crate) struct Autocvars(RefCell<Vec<Autocvar>>);

impl Autocvars {
    /// Lets go of the globals of a progs that is leaving.
    pub fn forget(&self, progs: ProgsId) {
        self.0.borrow_mut().retain(|autocvar| autocvar.progs != progs);
    }
}

impl Game {
    /// Ties the autocvars of a progs that has just been loaded to their cvars.
    pub(crate) fn bind_autocvars(&self, progs: &Loaded) -> Result<(), Fault> {
        self.autocvars.forget(progs.id());
        for variable in progs.variables() {
            let (ty, address) = (variable.ty, variable.addresses.start);
            let Some(cvar) = variable.name.strip_prefix(PREFIX) else { continue };
            let Some(default) = self.global_as_text(ty, address) else { continue };
            if variable.addresses.len() != ty.width() as usize {
                continue;
            }
            let mut autocvar =
                Autocvar { progs: progs.id(), cvar: cvar.into(), ty, address, seen: None };
            // One that cannot be created keeps its default.
            if !self.engine.register_cvar(cvar, &default) && !self.engine.has_cvar(cvar) {
                autocvar.seen = Some(self.reading(&autocvar));
            }
            self.follow(&mut autocvar)?;
            self.autocvars.0.borrow_mut().push(autocvar);
        }
        Ok(())
    }

    /// Brings the autocvars up to date. Call this whenever a cvar may have changed.
    pub(crate) fn follow_cvars(&self) -> Result<(), Fault> {
        self.autocvars.0.borrow_mut().iter_mut().try_for_each(|autocvar| self.follow(autocvar))
    }

    /// The same, after QuakeC has set one cvar.
    pub(crate) fn follow_cvar(&self, name: &[u8]) -> Result<(), Fault> {
        let mut autocvars = self.autocvars.0.borrow_mut();
        self.vm.charge(autocvars.len() as u64 / 4);
        let mut tied = autocvars.iter_mut().filter(|it| it.cvar.eq_ignore_ascii_case(name));
        tied.try_for_each(|autocvar| self.follow(autocvar))
    }

    fn follow(&self, autocvar: &mut Autocvar) -> Result<(), Fault> {
        let (vm, at, reading) = (&self.vm, autocvar.address, self.reading(autocvar));
        if autocvar.seen.as_ref() == Some(&reading) {
            return Ok(());
        }
        match (autocvar.seen.insert(reading), autocvar.ty) {
            (Reading::Number(bits), _) => vm.set(Global::at(at), f32::from_bits(*bits)),
            (Reading::Text(text), Type::Vector) => vm.set(Global::at(at), parse_vector(text)),
            (Reading::Text(text), Type::Int) => vm.set(Global::at(at), parse_int(text)),
            (Reading::Text(text), _) => vm.set(Global::at(at), vm.string(text)?),
        }
        Ok(())
    }

    fn reading(&self, autocvar: &Autocvar) -> Reading {
        match autocvar.ty {
            Type::Float => Reading::Number(self.engine.cvar(&autocvar.cvar).to_bits()),
            _ => Reading::Text(self.engine.cvar_string(&autocvar.cvar)),
        }
    }

    /// A global's value as a cvar would hold it, if it is of a type that one can.
    fn global_as_text(&self, ty: Type, at: u32) -> Option<Vec<u8>> {
        let vm = &self.vm;
        let text = match ty {
            Type::String => return Some(vm.text(vm.get(Global::at(at))).to_vec()),
            Type::Float | Type::Int => {
                self.describe_value(ty, Variant::new(vm.get::<i32>(Global::at(at))))
            }
            Type::Vector => vm.get::<Vector>(Global::at(at)).map(|x| x.to_string()).join(" "),
            _ => return None,
        };
        Some(text.into())
    }
}

/// Exact for a whole number, even one that a float cannot hold.
fn parse_int(text: &[u8]) -> i32 {
    let exact = str::from_utf8(text).ok().and_then(|text| text.parse().ok());
    exact.unwrap_or_else(|| parse_float(text) as i32)
}
