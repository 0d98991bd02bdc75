//! Defines builtins that take the [`Game`], and the argument types that only they need.

use std::ops::Deref;
use std::rc::Rc;

use multiprogs_dat::truncate;
use multiprogs_vm::{Argument, Call, Family, Fault, Outcome, Vm};

use super::prices::Price;
use crate::Game;
use crate::game::Phase;
use crate::text::Buffer;

/// The longest string that a builtin builds.
pub const MAX_TEXT: usize = 16 << 20;

/// A float cut to a whole number.
#[derive(Clone, Copy)]
pub struct Int(pub i32);

impl Int {
    /// As an index or a handle. A negative one matches nothing.
    pub fn index(self) -> usize {
        usize::try_from(self.0).unwrap_or(usize::MAX)
    }
}

impl Argument for Int {
    #[inline]
    fn fetch(call: &Call, index: usize) -> Result<Self, Fault> {
        Ok(Int(truncate(call.arg(index))))
    }
}

/// An argument that a caller may leave out.
pub struct Optional<T>(pub Option<T>);

impl<T: Argument> Argument for Optional<T> {
    #[inline]
    fn fetch(call: &Call, index: usize) -> Result<Self, Fault> {
        (index < call.count()).then(|| T::fetch(call, index)).transpose().map(Optional)
    }
}

/// The string arguments from here on, joined.
pub struct Joined(Buffer);

impl Argument for Joined {
    #[inline]
    fn fetch(call: &Call, first: usize) -> Result<Self, Fault> {
        let mut joined = Buffer::new();
        append_arguments(&mut joined, call, first)?;
        call.vm().charge_for_bytes(joined.len());
        Ok(Joined(joined))
    }
}

/// Appends the string arguments from `first` on.
#[inline]
pub fn append_arguments(text: &mut Buffer, call: &Call, first: usize) -> Result<(), Fault> {
    (first..call.count()).try_for_each(|index| append(text, &call.vm().text(call.arg(index))))
}

impl Deref for Joined {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

/// Appends to a string that is being built, unless it would grow past the limit.
#[inline]
pub fn append(text: &mut Buffer, more: &[u8]) -> Result<(), Fault> {
    if text.len() + more.len() > MAX_TEXT {
        return Err(too_long());
    }
    text.extend_from_slice(more);
    Ok(())
}

#[cold]
fn too_long() -> Fault {
    Fault::host(format!("a string would exceed {} MiB", MAX_TEXT >> 20))
}

/// A closure over the game and typed arguments. `Signature` only tells the implementations apart.
pub trait Builtin<Signature>: 'static {
    type Output: Outcome;
    fn invoke(&self, game: &Game, call: &Call) -> Result<Self::Output, Fault>;
}

/// A closure over the game and the call itself.
pub struct Variadic<F>(pub F);

impl<F: Fn(&Game, &Call) -> R + 'static, R: Outcome> Builtin<Variadic<R>> for Variadic<F> {
    type Output = R;

    #[inline]
    fn invoke(&self, game: &Game, call: &Call) -> Result<R, Fault> {
        Ok(self.0(game, call))
    }
}

macro_rules! builtins {
    ($(($($ty:ident $index:literal),*))*) => {$(
        impl<F, R, $($ty: Argument),*> Builtin<($($ty,)*)> for F
        where
            F: Fn(&Game, $($ty),*) -> R + 'static,
            R: Outcome,
        {
            type Output = R;

            #[inline]
            fn invoke(&self, game: &Game, _call: &Call) -> Result<R, Fault> {
                Ok(self(game, $(_call.get::<$ty>($index)?),*))
            }
        }
    )*};
}

builtins! {
    ()
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, G 5)
}

/// The builtins of one game, while they are being defined.
pub struct Table<'a> {
    game: &'a Rc<Game>,
    /// For builtins that need no more than the machine.
    pub vm: &'a Vm,
    pub family: Family,
}

impl<'a> Table<'a> {
    pub fn new(game: &'a Rc<Game>) -> Self {
        Table { game, vm: &game.vm, family: game.family() }
    }

    pub fn fields(&self) -> &crate::Fields {
        &self.game.fields
    }

    pub fn define<S>(&self, number: u32, name: &'static str, builtin: impl Builtin<S>) {
        self.add::<S, false>(number, name, builtin);
    }

    /// Defines a builtin that is a fault in `init`, when an engine has no map yet.
    pub fn in_world<S>(&self, number: u32, name: &'static str, builtin: impl Builtin<S>) {
        self.add::<S, true>(number, name, builtin);
    }

    /// Defines a builtin that reads its arguments itself.
    pub fn define_variadic<R: Outcome>(
        &self,
        number: u32,
        name: &'static str,
        builtin: impl Fn(&Game, &Call) -> R + 'static,
    ) {
        self.define(number, name, Variadic(builtin));
    }

    fn add<S, const NEEDS_WORLD: bool>(
        &self,
        number: u32,
        name: &'static str,
        builtin: impl Builtin<S>,
    ) {
        // The game owns the machine, which owns this closure.
        let (game, price) = (Rc::downgrade(self.game), Price::of(name));
        self.vm.define(number, name, move |call: &Call| {
            let game = game.upgrade().expect("a machine runs only through its game");
            if NEEDS_WORLD && game.phase.get() == Phase::Init {
                return Err(too_early(name));
            }
            if let Some(price) = price {
                game.vm.charge(price.with_entities(game.vm.entity_count()));
            }
            builtin.invoke(&game, call)
        });
    }
}

#[cold]
fn too_early(name: &str) -> Fault {
    Fault::host(format!("{name} cannot be used in init, before there is a world; use initents"))
}
