//! QuakeC functions with Rust signatures.

use std::marker::PhantomData;

use multiprogs_dat::Type;

use super::Binding;
use crate::{Arguments, Fault, Func, Text, Value, Variant, Vm};

/// A function that takes the tuple `P` and returns `R`, looked up once.
///
/// Calls go through whatever hooks it has by then, and find an addon's function after a reload.
pub struct Function<P, R = ()> {
    binding: Binding,
    signature: PhantomData<fn(P) -> R>,
}

/// A tuple of [`Value`]s, as the parameters of a [`Function`].
pub trait Parameters: Arguments {
    /// The type of each.
    const TYPES: &[Type];
}

macro_rules! tuples {
    ($(($($ty:ident),*))*) => {$(
        impl<$($ty: Value),*> Parameters for ($($ty,)*) {
            const TYPES: &[Type] = &[$($ty::TYPE),*];
        }
    )*};
}

tuples! {
    () (A) (A, B) (A, B, C) (A, B, C, D) (A, B, C, D, E) (A, B, C, D, E, F) (A, B, C, D, E, F, G)
    (A, B, C, D, E, F, G, H)
}

/// A type that a [`Function`] can return: nothing, a [`Value`], or [`Text`].
pub trait Returned {
    /// Reads what QuakeC returned.
    fn receive(vm: &Vm, result: Variant) -> Self;
}

impl Returned for () {
    #[inline]
    fn receive(_: &Vm, _: Variant) {}
}

impl<T: Value> Returned for T {
    #[inline]
    fn receive(_: &Vm, result: Variant) -> T {
        result.get()
    }
}

impl Returned for Text {
    fn receive(vm: &Vm, result: Variant) -> Text {
        vm.text(result.get())
    }
}

impl<P: Parameters, R: Returned> Function<P, R> {
    pub(super) fn find(vm: &Vm, name: &str) -> Result<Self, Fault> {
        let binding = vm.binding(name, Type::Function)?;
        let (function, sizes) =
            (vm.get(binding.resolve(vm)?), P::TYPES.iter().map(|ty| ty.width() as u8));
        match vm.parameters(function) {
            Some(takes) if !sizes.eq(takes.iter().copied()) => {
                let types: Vec<_> = P::TYPES.iter().copied().map(Some).collect();
                Err(Fault::host(vm.mismatch("the handle", &types, name, function)))
            }
            _ => Ok(Function { binding, signature: PhantomData }),
        }
    }

    /// Calls it on the machine in which it was found.
    #[inline]
    pub fn call(&self, vm: &Vm, arguments: P) -> Result<R, Fault> {
        Ok(R::receive(vm, vm.call(self.value(vm)?, arguments)?))
    }

    /// Its value for QuakeC, such as for an entity's `think`.
    #[inline]
    pub fn value(&self, vm: &Vm) -> Result<Func, Fault> {
        Ok(vm.get(self.binding.resolve(vm)?))
    }
}
