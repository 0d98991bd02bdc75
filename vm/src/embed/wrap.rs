//! Hooks written in Rust, which take their place in a chain among those of addons.

use multiprogs_dat::MAX_PARAMETERS;

use crate::link::Callee;
use crate::{Arguments, Call, Fault, Func, IntoBuiltin, Variant, Vm};

/// Whatever lies under one of the host's hooks: the hook before it, or the original function.
///
/// It is found at each call, because the addons underneath come and go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Wrapped {
    hook: Func,
}

impl Wrapped {
    /// Its value at this moment.
    #[inline]
    pub fn value(self, vm: &Vm) -> Func {
        vm.linker.functions.chain(self.hook).wraps
    }

    /// Calls it.
    #[inline]
    pub fn call(self, vm: &Vm, arguments: impl Arguments) -> Result<Variant, Fault> {
        vm.call(self.value(vm), arguments)
    }

    /// Calls it with the arguments of the hook's own call. No QuakeC may have run since that began.
    pub fn forward(self, call: &Call) -> Result<Variant, Fault> {
        let arguments: [Variant; MAX_PARAMETERS] = std::array::from_fn(|index| call.arg(index));
        self.call(call.vm(), &arguments[..call.count()])
    }
}

impl Vm {
    /// Hooks a function of the first progs that has it.
    ///
    /// `make` is given what the hook wraps, and returns the hook: any closure that could be a
    /// [builtin](Vm::define). The [crate's page](crate#hooks) has an example.
    pub fn wrap<Signature, F: IntoBuiltin<Signature>>(
        &self,
        name: &str,
        make: impl FnOnce(Wrapped) -> F,
    ) -> Result<Wrapped, Fault> {
        let target = self.hook_target(name)?;
        let wrapped = Wrapped { hook: self.linker.functions.add(Callee::Invalid) };
        let callee = Callee::native(&format!("the host's hook on {name}"), make(wrapped));
        self.linker.functions.update(wrapped.hook, |entry| entry.callee = callee);
        self.replace_function(target, wrapped.hook, None);
        Ok(wrapped)
    }

    /// Takes off a hook that [`Vm::wrap`] set, wherever it now sits in its chain.
    pub fn unhook(&self, wrapped: Wrapped) {
        self.take_out_hooks(|hook| hook.new == wrapped.hook);
        self.linker.functions.update(wrapped.hook, |entry| entry.callee = Callee::Departed);
        self.discard_code();
    }
}
