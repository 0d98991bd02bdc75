//! Hooks that the host sets. Those written in Rust take their place in a chain among those of addons.

use multiprogs_dat::MAX_PARAMETERS;

use super::builtins::host_callee;
use crate::image::{Callee, Target};
use crate::{Arguments, Call, Fault, Func, IntoBuiltin, ProgsId, Variant, Vm};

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
        vm.functions.chain(self.hook).wraps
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
    /// Replaces a function of the first progs that has it, and returns what it was.
    /// To take the hook off, do the same with that value.
    pub fn hook(&self, name: &str, function: Func) -> Result<Func, Fault> {
        Ok(self.replace_function(self.hook_target(name)?, function, None))
    }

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
        let wrapped = Wrapped { hook: self.functions.add(Callee::Invalid) };
        let callee = host_callee(&format!("the host's hook on {name}"), make(wrapped));
        self.machine.edit(|edit| edit.set_callee(wrapped.hook, callee));
        self.replace_function(target, wrapped.hook, None);
        Ok(wrapped)
    }

    /// Takes off a hook that [`Vm::wrap`] set, wherever it now sits in its chain.
    pub fn unhook(&self, wrapped: Wrapped) {
        self.machine.edit(|edit| {
            edit.take_out_hooks(|hook| hook.new == wrapped.hook);
            edit.set_callee(wrapped.hook, Callee::Departed);
        });
    }

    pub(super) fn replace_function(&self, target: Target, new: Func, by: Option<ProgsId>) -> Func {
        self.charge(self.cost_of_hooking(Some(target.address)));
        self.machine.edit(|edit| edit.replace_function(target, new, by))
    }
}
