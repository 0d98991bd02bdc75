//! Builtins so small and so common that the engines run them as instructions.

use multiprogs_dat::{Op, Words, truncate};

use super::Image;
use crate::{Entity, Value, Vector};

/// A builtin of at most one argument that cannot fail or call back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intrinsic {
    /// The length of a vector.
    Length,
    /// A vector scaled to length 1; the zero vector stays zero.
    Normalize,
    /// Rounds down.
    Floor,
    /// Rounds up.
    Ceil,
    /// Rounds halves away from zero, through an int, so never to negative zero.
    Round,
    /// The magnitude.
    Abs,
    /// The square root.
    Sqrt,
    /// [`Vm::random`](crate::Vm::random).
    Random,
    /// [`Image::next_entity`].
    NextEntity,
}

impl Intrinsic {
    /// Computes the result, padded with zeros.
    #[inline(always)]
    pub(crate) fn eval(self, image: &Image, argument: Words) -> Words {
        let x = f32::from_words(argument);
        match self {
            Intrinsic::Length => length(argument).to_words(),
            Intrinsic::Normalize => match length(argument) {
                0.0 => Vector::default().to_words(),
                length => Op::MulVF.eval(argument, length.recip().to_words()),
            },
            Intrinsic::Floor => floor(x).to_words(),
            Intrinsic::Ceil => (-floor(-x)).to_words(),
            Intrinsic::Round => (round(x) as f32).to_words(),
            Intrinsic::Abs => x.abs().to_words(),
            Intrinsic::Sqrt => x.sqrt().to_words(),
            Intrinsic::Random => image.random.next().to_words(),
            Intrinsic::NextEntity => image.next_entity(Entity::from_words(argument)).to_words(),
        }
    }
}

#[inline(always)]
fn length(vector: Words) -> f32 {
    f32::from_words(Op::Dot.eval(vector, vector)).sqrt()
}

/// `f32::floor` is a library call on baseline x86-64.
#[inline(always)]
fn floor(x: f32) -> f32 {
    const ALL_WHOLE: f32 = (1 << 23) as f32;
    let nearest = ((x.abs() + ALL_WHOLE) - ALL_WHOLE).copysign(x);
    if x.abs() < ALL_WHOLE { nearest - f32::from(nearest > x) } else { x }
}

/// `f32::round` is one too, and MinGW's takes the float below a half to 1.
#[inline(always)]
fn round(x: f32) -> i32 {
    truncate(x + 0.5f32.next_down().copysign(x))
}

#[test]
fn halves_round_away_from_zero() {
    let edges = [0.5, 1.5, 2.5, 8_388_609.0f32].map(|x| [x.next_down(), x, x.next_up()]);
    for x in (0..=u32::MAX).step_by(40_009).map(f32::from_bits).chain(edges.concat()) {
        let exact = |x: f32| truncate((f64::from(x) + 0.5f64.copysign(x.into())).trunc() as f32);
        assert_eq!([round(x), round(-x)], [exact(x), exact(-x)], "{x}");
    }
}

#[test]
fn floor_is_the_librarys_to_the_bit() {
    for x in (0..=u32::MAX).step_by(40_009).map(f32::from_bits).chain([-0.0, 0.5, -0.5, 2.5]) {
        assert!(floor(x).to_bits() == x.floor().to_bits() || x.is_nan(), "{x}");
    }
}
