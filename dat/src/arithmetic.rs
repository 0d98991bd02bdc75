//! The arithmetic of every opcode, on raw words. Engines and the constant folder all call this,
//! which is what keeps their results bit-identical.

/// A value of up to three words. A scalar uses the first and ignores the others.
pub type Words = [u32; 3];

/// A pure computation on one or two values.
///
/// The suffix gives the operands: `F` floats, `V` vectors, `W` raw words, `I` ints. Comparisons
/// and logic give 0 or 1, as an int when the suffix is `I` and as a float otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names are regular, and `eval` is their definition")]
pub enum Op {
    AddF,
    SubF,
    MulF,
    DivF,
    BitAndF,
    BitOrF,
    BitClearF,
    EqF,
    NeF,
    LtF,
    LeF,
    GtF,
    GeF,
    AndF,
    OrF,
    NotF,
    AddV,
    SubV,
    MulVF,
    MulFV,
    DivVF,
    Dot,
    EqV,
    NeV,
    NotV,
    EqW,
    NeW,
    NotW,
    AddI,
    SubI,
    MulI,
    DivI,
    BitAndI,
    BitOrI,
    BitXorI,
    ShiftLeftI,
    ShiftRightI,
    EqI,
    NeI,
    LtI,
    LeI,
    GtI,
    GeI,
    AndI,
    OrI,
    NotI,
    IntToFloat,
    FloatToInt,
    /// A pointer moved by a number of words.
    Offset,
}

/// Converts a float to an int as x86 does: towards zero, and `i32::MIN` when it does not fit.
#[inline(always)]
pub fn truncate(value: f32) -> i32 {
    if value.abs() < 2_147_483_648.0 { value as i32 } else { i32::MIN }
}

impl Op {
    /// The words in the first operand, the second (0 if there is none) and the result.
    #[inline]
    pub const fn widths(self) -> [u8; 3] {
        use Op::*;
        match self {
            AddV | SubV => [3, 3, 3],
            MulVF | DivVF => [3, 1, 3],
            MulFV => [1, 3, 3],
            Dot | EqV | NeV => [3, 3, 1],
            NotV => [3, 0, 1],
            NotF | NotW | NotI | IntToFloat | FloatToInt => [1, 0, 1],
            _ => [1, 1, 1],
        }
    }

    /// Computes the result.
    #[inline(always)]
    pub fn eval(self, a: Words, b: Words) -> Words {
        self.eval_with(a, b, truncate)
    }

    /// [`Op::eval`] for an engine that has a quicker equal of [`truncate`].
    #[inline(always)]
    pub fn eval_with(self, a: Words, b: Words, truncate: impl Fn(f32) -> i32) -> Words {
        use Op::*;
        let (u, v) = (floats(a), floats(b));
        let (x, y) = (u[0], v[0]);
        let (i, j) = (a[0] as i32, b[0] as i32);
        match self {
            AddF => float(x + y),
            SubF => float(x - y),
            MulF => float(x * y),
            DivF => float(x / y),
            BitAndF => float((truncate(x) & truncate(y)) as f32),
            BitOrF => float((truncate(x) | truncate(y)) as f32),
            BitClearF => float((truncate(x) & !truncate(y)) as f32),
            EqF => truth(x == y),
            NeF => truth(x != y),
            LtF => truth(x < y),
            LeF => truth(x <= y),
            GtF => truth(x > y),
            GeF => truth(x >= y),
            AndF => truth(nonzero(a[0]) & nonzero(b[0])),
            OrF => truth(nonzero(a[0]) | nonzero(b[0])),
            NotF => truth(!nonzero(a[0])),
            AddV => vector(u[0] + v[0], u[1] + v[1], u[2] + v[2]),
            SubV => vector(u[0] - v[0], u[1] - v[1], u[2] - v[2]),
            MulVF => vector(u[0] * y, u[1] * y, u[2] * y),
            MulFV => vector(x * v[0], x * v[1], x * v[2]),
            DivVF => vector(u[0] / y, u[1] / y, u[2] / y),
            Dot => float(u[0] * v[0] + u[1] * v[1] + u[2] * v[2]),
            EqV => truth(u == v),
            NeV => truth(u != v),
            NotV => truth(!nonzero(a[0] | a[1] | a[2])),
            EqW => truth(i == j),
            NeW => truth(i != j),
            NotW => truth(i == 0),
            AddI => int(i.wrapping_add(j)),
            SubI => int(i.wrapping_sub(j)),
            MulI => int(i.wrapping_mul(j)),
            DivI => int(if j == 0 { 0 } else { i.saturating_div(j) }),
            BitAndI => int(i & j),
            BitOrI => int(i | j),
            BitXorI => int(i ^ j),
            ShiftLeftI => int(i.wrapping_shl(j as u32)),
            ShiftRightI => int(i.wrapping_shr(j as u32)),
            EqI => int((i == j).into()),
            NeI => int((i != j).into()),
            LtI => int((i < j).into()),
            LeI => int((i <= j).into()),
            GtI => int((i > j).into()),
            GeI => int((i >= j).into()),
            AndI => int((i != 0 && j != 0).into()),
            OrI => int((i != 0 || j != 0).into()),
            NotI => int((i == 0).into()),
            IntToFloat => float(i as f32),
            FloatToInt => int(truncate(x)),
            Offset => int(i.wrapping_add(j.wrapping_mul(4))),
        }
    }
}

/// Whether a word is true as a float. Entities and strings look like denormals, so test the bits.
#[inline(always)]
pub(crate) fn nonzero(word: u32) -> bool {
    word << 1 != 0
}

#[inline(always)]
fn floats([x, y, z]: Words) -> [f32; 3] {
    [f32::from_bits(x), f32::from_bits(y), f32::from_bits(z)]
}

#[inline(always)]
fn float(value: f32) -> Words {
    [value.to_bits(), 0, 0]
}

#[inline(always)]
fn vector(x: f32, y: f32, z: f32) -> Words {
    [x.to_bits(), y.to_bits(), z.to_bits()]
}

#[inline(always)]
fn int(value: i32) -> Words {
    [value as u32, 0, 0]
}

#[inline(always)]
fn truth(value: bool) -> Words {
    [if value { 1f32.to_bits() } else { 0 }, 0, 0]
}

/// A conversion applied to an operand or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cast {
    /// The value as it is.
    Keep,
    /// An int becomes a float.
    Float,
    /// A float becomes an int.
    Int,
    /// A string becomes a number that is the same for the same text, and 0 for null or empty.
    Text,
}

/// An [`Op`] with conversions around it, which is how the mixed and string opcodes decode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operation {
    /// The computation.
    pub op: Op,
    /// The conversions of the first operand, the second and the result.
    pub casts: [Cast; 3],
}

impl Operation {
    /// Computes the result. `text` does [`Cast::Text`], which needs the caller's strings.
    #[inline(always)]
    pub fn eval(self, a: Words, b: Words, text: impl Fn(u32) -> u32) -> Words {
        if self.casts == [Cast::Keep; 3] {
            return self.op.eval(a, b);
        }
        let convert = |cast, value: Words| match cast {
            Cast::Keep => value,
            Cast::Float => Op::IntToFloat.eval(value, value),
            Cast::Int => Op::FloatToInt.eval(value, value),
            Cast::Text => [text(value[0]), 0, 0],
        };
        let [first, second, result] = self.casts;
        convert(result, self.op.eval(convert(first, a), convert(second, b)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_that_do_not_fit_truncate_to_the_minimum() {
        let floats = [-1.9, 2_147_483_520.0, 2_147_483_648.0, f32::NEG_INFINITY, f32::NAN];
        assert_eq!(floats.map(truncate), [-1, 2_147_483_520, i32::MIN, i32::MIN, i32::MIN]);
    }

    #[test]
    fn int_division_never_traps() {
        assert_eq!(Op::DivI.eval(int(7), int(0)), int(0));
        assert_eq!(Op::DivI.eval(int(i32::MIN), int(-1)), int(i32::MAX));
    }

    #[test]
    fn logic_sees_denormals_but_not_negative_zero() {
        assert_eq!(Op::NotF.eval(int(64), int(0)), float(0.0));
        assert_eq!(Op::NotF.eval(float(-0.0), int(0)), float(1.0));
    }
}
