//! Turns closures with Rust argument and result types into builtins.

use multiprogs_dat::Words;

use crate::memory::Access;
use crate::{Call, Cause, Entity, Fault, Field, Func, Str, Text, Value, Variant, Vector, Vm};

/// A type that a builtin can take.
pub trait Argument: Sized {
    /// Reads and checks one argument.
    fn fetch(call: &Call, index: usize) -> Result<Self, Fault>;
}

macro_rules! unchecked_arguments {
    ($($ty:ty),*) => {$(
        impl Argument for $ty {
            #[inline]
            fn fetch(call: &Call, index: usize) -> Result<Self, Fault> {
                Ok(call.arg(index))
            }
        }
    )*};
}

unchecked_arguments!(f32, bool, i32, Vector, Str, Func, Variant);

impl Argument for Text {
    #[inline(always)]
    fn fetch(call: &Call, index: usize) -> Result<Self, Fault> {
        Ok(call.vm().paid_text(call.arg(index)))
    }
}

impl Argument for Entity {
    #[inline]
    fn fetch(call: &Call, index: usize) -> Result<Self, Fault> {
        let entity: Entity = call.arg(index);
        match call.vm().index_of(entity) {
            None if entity != Entity::WORLD => Err(Cause::BadEntity(entity.0).into()),
            _ => Ok(entity),
        }
    }
}

impl<T: Value> Argument for Field<T> {
    #[inline]
    fn fetch(call: &Call, index: usize) -> Result<Self, Fault> {
        let field: Field<T> = call.arg(index);
        match call.vm().memory.entities.access.of(field.offset(), T::WIDTH as u8) {
            Access::Hidden => Err(Cause::BadField(field.offset()).into()),
            Access::Plain | Access::Watched => Ok(field),
        }
    }
}

/// A type that a builtin can return: nothing, a [`Value`], text, or a `Result` of one of those.
pub trait Outcome {
    /// The words that QuakeC gets.
    fn deliver(self, vm: &Vm) -> Result<Words, Fault>;
}

impl Outcome for () {
    #[inline]
    fn deliver(self, _: &Vm) -> Result<Words, Fault> {
        Ok([0; 3])
    }
}

impl<T: Value> Outcome for T {
    #[inline]
    fn deliver(self, _: &Vm) -> Result<Words, Fault> {
        Ok(self.to_words())
    }
}

impl Outcome for Vec<u8> {
    fn deliver(self, vm: &Vm) -> Result<Words, Fault> {
        vm.string(self).deliver(vm)
    }
}

impl Outcome for String {
    fn deliver(self, vm: &Vm) -> Result<Words, Fault> {
        vm.string(self).deliver(vm)
    }
}

impl<T: Outcome> Outcome for Result<T, Fault> {
    #[inline]
    fn deliver(self, vm: &Vm) -> Result<Words, Fault> {
        self?.deliver(vm)
    }
}

/// A closure that can be a builtin. `Signature` only tells the implementations apart.
pub trait IntoBuiltin<Signature>: 'static {
    /// Runs it for one call.
    fn invoke(&self, call: &Call) -> Result<Words, Fault>;
}

impl<F: Fn(&Call) -> R + 'static, R: Outcome> IntoBuiltin<[R; 0]> for F {
    #[inline]
    fn invoke(&self, call: &Call) -> Result<Words, Fault> {
        self(call).deliver(call.vm())
    }
}

macro_rules! closures {
    ($(($($ty:ident $index:literal),*))*) => {$(
        impl<F, R, $($ty),*> IntoBuiltin<(R, $($ty),*)> for F
        where
            F: Fn(&Vm, $($ty),*) -> R + 'static,
            R: Outcome,
            $($ty: Argument),*
        {
            #[inline]
            fn invoke(&self, call: &Call) -> Result<Words, Fault> {
                self(call.vm(), $($ty::fetch(call, $index)?),*).deliver(call.vm())
            }
        }
    )*};
}

closures! {
    ()
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, G 5)
    (A 0, B 1, C 2, D 3, E 4, G 5, H 6)
    (A 0, B 1, C 2, D 3, E 4, G 5, H 6, I 7)
}
