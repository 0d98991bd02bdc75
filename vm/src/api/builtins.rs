//! Supplying builtins, and what one is given when it is called.

use std::cell::Cell;
use std::rc::Rc;

use multiprogs_dat::{RETURN, parameter};

use super::{Argument, IntoBuiltin, Vm};
use crate::execute::HostFunction;
use crate::image::{Builtin, Callee, Intrinsic};
use crate::{Fault, Func, ProgsId, Value, Variant};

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

fn builtin<A>(number: u32, name: &str, function: impl IntoBuiltin<A>) -> Builtin {
    let body = Box::new(HostFunction::new(move |machine, count| {
        let result = function.invoke(&Call { vm: Vm::of(machine), count })?;
        machine.memory.write(RETURN, 3, result);
        Ok(())
    }));
    Builtin { number, name: name.to_owned(), body, intrinsic: None, hook_global: Cell::new(None) }
}

/// A function of the host's that no declaration finds.
pub(super) fn host_callee<A>(name: &str, function: impl IntoBuiltin<A>) -> Callee {
    Callee::Host(Rc::new(builtin(0, name, function)))
}

impl Vm {
    /// Supplies a builtin: a closure that takes `&Vm` and its arguments, or just a [`&Call`](Call).
    ///
    /// A declaration is matched by number and name, then by number, then by name. So several
    /// builtins may share a number, of which the first is the usual one, and number 0 is found by
    /// name alone. Defining the same number and name again replaces it.
    pub fn define<A>(&self, number: u32, name: &str, function: impl IntoBuiltin<A>) {
        self.add_builtin(builtin(number, name, function));
    }

    /// Supplies a builtin that the engines can run without a call.
    pub fn define_intrinsic(&self, number: u32, name: &str, intrinsic: Intrinsic) {
        let run = move |call: &Call| Variant(intrinsic.eval(call.vm, call.arg::<Variant>(0).0));
        self.add_builtin(Builtin { intrinsic: Some(intrinsic), ..builtin(number, name, run) });
    }

    /// Makes a function value of a closure, to hook with or to hand to QuakeC.
    pub fn native<A>(&self, name: &str, function: impl IntoBuiltin<A>) -> Func {
        self.functions.add(host_callee(name, function))
    }

    fn add_builtin(&self, builtin: Builtin) {
        self.machine.edit(|edit| edit.add_builtin(builtin));
    }
}
