//! QuakeC's values as Rust types, and handles to the places that hold them.

use std::fmt;
use std::marker::PhantomData;

use multiprogs_dat::{Type, Words};

/// A QuakeC vector.
pub type Vector = [f32; 3];

/// An entity: its offset in bytes from the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Entity(pub u32);

impl Entity {
    /// Entity 0, which also stands for none.
    pub const WORLD: Entity = Entity(0);
}

/// A string. [`Vm::text`](crate::Vm::text) gives its bytes.
///
/// One that only the host holds lasts until QuakeC next runs or strings are collected.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Str(pub u32);

impl Str {
    /// No string. It reads as empty, but is false in an `if`.
    pub const NULL: Str = Str(0);
}

/// A function of any progs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Func(pub u32);

impl Func {
    /// No function. Calling it is a fault.
    pub const NULL: Func = Func(0);

    /// Whether it is [`Func::NULL`].
    pub fn is_null(self) -> bool {
        self == Func::NULL
    }
}

/// The number of a progs: 0 for the main one, and addons count up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ProgsId(pub u8);

impl ProgsId {
    /// The mod.
    pub const MAIN: ProgsId = ProgsId(0);
}

impl fmt::Display for ProgsId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A statement of a function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Site {
    /// The function.
    pub function: Func,
    /// The statement's index in the function's file.
    pub statement: u32,
}

/// Three words of any type: an argument, or what a function returned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Variant(pub Words);

impl Variant {
    /// Holds a value.
    pub fn new(value: impl Value) -> Variant {
        Variant(value.to_words())
    }

    /// Reads it as a type.
    pub fn get<T: Value>(self) -> T {
        T::from_words(self.0)
    }
}

/// A Rust type that stands for a QuakeC type.
pub trait Value: Copy {
    /// The QuakeC type.
    const TYPE: Type;
    /// The words it takes.
    const WIDTH: usize = Self::TYPE.width() as usize;
    /// Reads the first [`WIDTH`](Value::WIDTH) words.
    fn from_words(words: Words) -> Self;
    /// Its words, padded with zeros.
    fn to_words(self) -> Words;
}

macro_rules! scalars {
    ($($rust:ty: $ty:ident, |$word:ident| $from:expr, |$value:ident| $to:expr;)*) => {$(
        impl Value for $rust {
            const TYPE: Type = Type::$ty;
            #[inline]
            fn from_words([$word, ..]: Words) -> Self {
                $from
            }
            #[inline]
            fn to_words(self) -> Words {
                let $value = self;
                [$to, 0, 0]
            }
        }
    )*};
}

scalars! {
    f32: Float, |word| f32::from_bits(word), |value| value.to_bits();
    bool: Float, |word| f32::from_bits(word) != 0.0, |value| f32::from(value).to_bits();
    i32: Int, |word| word as i32, |value| value as u32;
    Entity: Entity, |word| Entity(word), |value| value.0;
    Str: String, |word| Str(word), |value| value.0;
    Func: Function, |word| Func(word), |value| value.0;
}

impl Value for Vector {
    const TYPE: Type = Type::Vector;
    #[inline]
    fn from_words([x, y, z]: Words) -> Self {
        [f32::from_bits(x), f32::from_bits(y), f32::from_bits(z)]
    }
    #[inline]
    fn to_words(self) -> Words {
        [self[0].to_bits(), self[1].to_bits(), self[2].to_bits()]
    }
}

impl Value for Variant {
    const TYPE: Type = Type::Void;
    const WIDTH: usize = 3;
    #[inline]
    fn from_words(words: Words) -> Self {
        Variant(words)
    }
    #[inline]
    fn to_words(self) -> Words {
        self.0
    }
}

macro_rules! handle {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        pub struct $name<T>(u32, PhantomData<T>);

        impl<T> $name<T> {
            /// The one that starts at this word.
            pub const fn at(offset: u32) -> Self {
                $name(offset, PhantomData)
            }

            /// Its first word.
            pub const fn offset(self) -> u32 {
                self.0
            }
        }

        impl<T> Clone for $name<T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Copy for $name<T> {}

        impl<T> PartialEq for $name<T> {
            fn eq(&self, other: &Self) -> bool {
                self.0 == other.0
            }
        }

        impl<T> fmt::Debug for $name<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_tuple(stringify!($name)).field(&self.0).finish()
            }
        }
    };
}

handle! {
    /// A field of every entity, looked up once.
    Field
}

handle! {
    /// A global, looked up once. One of an addon is good until that addon is unloaded.
    Global
}

impl<T> Value for Field<T> {
    const TYPE: Type = Type::Field;
    fn from_words([word, ..]: Words) -> Self {
        Field::at(word)
    }
    fn to_words(self) -> Words {
        [self.0, 0, 0]
    }
}
