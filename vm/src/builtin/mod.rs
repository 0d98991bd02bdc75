//! The host's functions, and how a progs' declaration finds one.

mod intrinsic;
mod multiprogs;
mod typed;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use multiprogs_dat::{Body, RETURN, Words, parameter};

pub use intrinsic::Intrinsic;
pub use typed::{Argument, IntoBuiltin, Outcome};

use crate::link::Callee;
use crate::{Fault, Func, Loaded, ProgsId, Value, Variant, Vm};

/// A call of a builtin. Read the arguments before calling back into QuakeC, which overwrites them.
pub struct Call<'a> {
    vm: &'a Vm,
    count: u8,
}

impl<'a> Call<'a> {
    /// The machine.
    #[inline]
    pub fn vm(&self) -> &'a Vm {
        self.vm
    }

    /// How many arguments were passed.
    #[inline]
    pub fn count(&self) -> usize {
        self.count.into()
    }

    /// An argument as it was passed, unchecked. One that was not passed is zero.
    #[inline]
    pub fn arg<T: Value>(&self, index: usize) -> T {
        let passed = index < self.count();
        T::from_words(if passed { self.vm.memory.read(parameter(index), T::WIDTH) } else { [0; 3] })
    }

    /// An argument as a typed builtin would get it: entities and fields are checked.
    #[inline]
    pub fn get<T: Argument>(&self, index: usize) -> Result<T, Fault> {
        T::fetch(self, index)
    }

    /// The string arguments from `first` on, joined.
    pub fn joined(&self, first: usize) -> Vec<u8> {
        let mut joined = Vec::new();
        (first..self.count()).for_each(|index| joined.extend(&*self.vm.text(self.arg(index))));
        self.vm.charge_for_bytes(joined.len());
        joined
    }

    /// The progs whose code made the call; the main one if the host did.
    pub fn caller(&self) -> ProgsId {
        self.vm.caller().unwrap_or(ProgsId::MAIN)
    }
}

type Native = dyn Fn(&Vm, u8) -> Result<(), Fault>;

pub(crate) struct Builtin {
    pub number: u32,
    pub name: String,
    /// Takes the argument count, and leaves the result in the return globals.
    pub run: Box<Native>,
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

impl Builtin {
    fn new<A>(number: u32, name: &str, function: impl IntoBuiltin<A>) -> Builtin {
        let run = move |vm: &Vm, count| {
            let result: Words = function.invoke(&Call { vm, count })?;
            vm.memory.write(RETURN, 3, result);
            Ok(())
        };
        let (name, run) = (name.to_owned(), Box::new(run));
        Builtin { number, name, run, intrinsic: None, hook_global: Cell::new(None) }
    }
}

impl Callee {
    pub(crate) fn native<A>(name: &str, function: impl IntoBuiltin<A>) -> Callee {
        Callee::Native(Rc::new(Builtin::new(0, name, function)))
    }
}

impl Vm {
    /// Supplies a builtin: a closure that takes `&Vm` and its arguments, or just a [`&Call`](Call).
    ///
    /// A declaration is matched by number and name, then by number, then by name. So several
    /// builtins may share a number, of which the first is the usual one, and number 0 is found by
    /// name alone. Defining the same number and name again replaces it.
    pub fn define<A>(&self, number: u32, name: &str, function: impl IntoBuiltin<A>) {
        self.add_builtin(Builtin::new(number, name, function));
    }

    /// Supplies a builtin that the engines can run without a call.
    pub fn define_intrinsic(&self, number: u32, name: &str, intrinsic: Intrinsic) {
        let run = move |call: &Call| Variant(intrinsic.eval(call.vm, call.arg::<Variant>(0).0));
        self.add_builtin(Builtin { intrinsic: Some(intrinsic), ..Builtin::new(number, name, run) });
    }

    /// Above this number, where engines disagree, a declaration's name counts before its number.
    pub fn prefer_names_above(&self, number: u32) {
        self.builtins.last_certain_number.set(number);
    }

    /// Makes a function value of a closure, to hook with or to hand to QuakeC.
    pub fn native<A>(&self, name: &str, function: impl IntoBuiltin<A>) -> Func {
        self.linker.functions.add(Callee::native(name, function))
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

    fn add_builtin(&self, builtin: Builtin) {
        let mut all = self.builtins.all.borrow_mut();
        match all.iter().position(|old| old.number == builtin.number && old.name == builtin.name) {
            Some(place) => {
                all[place] = Rc::new(builtin);
                self.linker.functions.table.borrow_mut().iter_mut().for_each(|f| f.builtin = None);
                self.discard_code();
            }
            None => all.push(Rc::new(builtin)),
        }
    }
}
