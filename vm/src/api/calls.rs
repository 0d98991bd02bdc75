//! Calling QuakeC, and what a builtin can learn of the calls that led to it.

use multiprogs_dat::{MAX_PARAMETERS, RETURN, parameter};

use super::{Function, Parameters, Returned, Vm};
use crate::image::Caller;
use crate::{Fault, Frame, Func, ProgsId, Site, Value, Variant};

/// What the host can pass to a function: a tuple of [`Value`]s, or a slice of [`Variant`]s.
pub trait Arguments {
    /// Gives each argument in turn to `put`.
    fn for_each(self, put: impl FnMut(Variant));
}

impl Arguments for &[Variant] {
    fn for_each(self, put: impl FnMut(Variant)) {
        self.iter().copied().take(MAX_PARAMETERS).for_each(put);
    }
}

macro_rules! tuples {
    ($(($($ty:ident $index:tt),*))*) => {$(
        impl<$($ty: Value),*> Arguments for ($($ty,)*) {
            #[inline]
            fn for_each(self, put: impl FnMut(Variant)) {
                [$(Variant::new(self.$index)),*].into_iter().for_each(put);
            }
        }
    )*};
}

tuples! {
    ()
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}

impl Vm {
    /// Finds a function of the first progs that has it, and checks it against `P`.
    ///
    /// A progs records only how many parameters a function has and which of them are vectors, so
    /// that is all that can be checked.
    pub fn typed_function<P: Parameters, R: Returned>(
        &self,
        name: &str,
    ) -> Result<Function<P, R>, Fault> {
        Function::find(self, name)
    }

    /// Calls a function. Parameters beyond the arguments are zero.
    #[inline]
    pub fn call(&self, function: Func, arguments: impl Arguments) -> Result<Variant, Fault> {
        let mut count = 0;
        arguments.for_each(|argument| {
            self.memory.write(parameter(count), 3, argument.0);
            count += 1;
        });
        self.enter(function, count as u8, Caller::Host)
    }

    #[inline]
    pub(super) fn enter(&self, function: Func, count: u8, by: Caller) -> Result<Variant, Fault> {
        self.machine.enter(function, count, by)?;
        Ok(Variant(self.memory.read(RETURN, 3)))
    }

    /// Takes as much from the budget as this many calls would. A builtin that takes long does so, or
    /// a runaway loop around it would last for hours.
    #[inline]
    pub fn charge(&self, calls: u64) {
        self.machine.budget.charge(calls);
    }

    /// The same for going through this many bytes.
    #[inline]
    pub fn charge_for_bytes(&self, bytes: usize) {
        self.machine.budget.charge_for_bytes(bytes);
    }

    /// Where each active function is, innermost first.
    pub fn sites(&self) -> impl Iterator<Item = Site> {
        self.machine.stack.sites()
    }

    /// The active functions, innermost first.
    pub fn stack(&self) -> Vec<Frame> {
        self.sites().map(|site| self.frame(site)).collect()
    }

    /// The progs whose code is running, if any is.
    #[inline]
    pub fn caller(&self) -> Option<ProgsId> {
        self.machine.caller()
    }

    /// The addon that is innermost on the stack, if any is there.
    pub fn running_addon(&self) -> Option<ProgsId> {
        let mut owners = self.sites().filter_map(|site| self.functions.owner(site.function));
        owners.find(|&id| id != ProgsId::MAIN)
    }
}
