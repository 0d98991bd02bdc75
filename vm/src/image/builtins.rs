//! The table of the host's functions, and how a progs' declaration finds one.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use multiprogs_dat::Body;

use super::{Edit, Image, Intrinsic, Invalidation, Loaded};

pub(crate) struct Builtin {
    pub number: u32,
    pub name: String,
    /// What a call runs. Only the layer that runs things knows its type.
    pub body: Box<dyn Any>,
    pub intrinsic: Option<Intrinsic>,
    /// Once it has been hooked by number: the global that holds the top of its chain.
    pub hook_global: Cell<Option<u32>>,
}

pub(crate) struct Builtins {
    all: RefCell<Vec<Rc<Builtin>>>,
    last_certain_number: Cell<u32>,
}

impl Default for Builtins {
    fn default() -> Self {
        Builtins { all: RefCell::default(), last_certain_number: Cell::new(u32::MAX) }
    }
}

impl Builtins {
    /// The builtin that a declaration means.
    pub fn find(&self, number: u32, name: &[u8]) -> Option<Rc<Builtin>> {
        let all = self.all.borrow();
        let numbered = || all.iter().filter(|builtin| number != 0 && builtin.number == number);
        let has_name = |builtin: &&Rc<Builtin>| builtin.name.as_bytes() == name;
        let by_name = || all.iter().find(has_name);
        let found = match numbered().find(has_name) {
            Some(exact) => Some(exact),
            None if number > self.last_certain_number.get() => by_name().or(numbered().next()),
            None => numbered().next().or_else(by_name),
        };
        found.cloned()
    }
}

impl Image {
    /// Above this number, where engines disagree, a declaration's name counts before its number.
    pub fn prefer_names_above(&self, number: u32) {
        self.builtins.last_certain_number.set(number);
    }

    /// Whether a declaration of this number and name would find a builtin.
    pub fn has_builtin(&self, number: u32, name: impl AsRef<[u8]>) -> bool {
        self.builtins.find(number, name.as_ref()).is_some()
    }

    /// The host's name for the builtin that such a declaration would find.
    pub fn builtin_name(&self, number: u32, name: impl AsRef<[u8]>) -> Option<String> {
        self.builtins.find(number, name.as_ref()).map(|builtin| builtin.name.clone())
    }

    /// The builtins that a progs declares and the host lacks: function index and builtin number.
    pub fn missing_builtins(&self, progs: &Loaded) -> Vec<(u32, u32)> {
        let declared = (0u32..).zip(&progs.dat.functions).skip(1);
        let missing = declared.filter_map(|(index, function)| match function.body() {
            Body::Builtin(number) if !self.has_builtin(number, progs.dat.string(function.name)) => {
                Some((index, number))
            }
            _ => None,
        });
        missing.collect()
    }
}

impl Edit<'_> {
    /// Adds a builtin, in place of any that has its number and name.
    pub fn add_builtin(&self, builtin: Builtin) {
        let mut all = self.builtins.all.borrow_mut();
        match all.iter().position(|old| old.number == builtin.number && old.name == builtin.name) {
            Some(place) => {
                all[place] = Rc::new(builtin);
                self.functions.table.borrow_mut().iter_mut().for_each(|entry| entry.builtin = None);
                self.invalidate(Invalidation::Everything);
            }
            None => all.push(Rc::new(builtin)),
        }
    }
}
