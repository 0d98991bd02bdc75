//! The arithmetic of FTE's unsigned, 64-bit and double opcodes, on raw words.
//!
//! Few programs use them, so they are apart from [`Op`](crate::Op) and only the reference engine
//! runs them. A 64-bit value has its low word first.

use crate::Words;

/// A pure computation on one or two values, of which some are unsigned or 64 bits wide.
///
/// The suffixes are `U` unsigned int, `L` 64-bit int, `Ul` unsigned 64-bit int, `D` double, `I` int
/// and `F` float. Comparisons give the int 0 or 1, and a shift's count is an int.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names are regular, and `eval` is their definition")]
pub enum WideOp {
    LeU,
    LtU,
    DivU,
    ShiftRightU,
    AddL,
    SubL,
    MulL,
    DivL,
    BitAndL,
    BitOrL,
    BitXorL,
    ShiftLeftL,
    ShiftRightL,
    LeL,
    LtL,
    EqL,
    NeL,
    LeUl,
    LtUl,
    DivUl,
    ShiftRightUl,
    AddD,
    SubD,
    MulD,
    DivD,
    LeD,
    LtD,
    EqD,
    NeD,
    UToL,
    IToL,
    LToI,
    FToD,
    DToF,
    LToF,
    FToL,
    LToD,
    DToL,
    UToF,
    FToU,
    UlToD,
    DToUl,
    UlToF,
    FToUl,
}

impl WideOp {
    /// The words in the first operand, the second (0 if there is none) and the result.
    pub const fn widths(self) -> [u8; 3] {
        use WideOp::*;
        match self {
            LeU | LtU | DivU | ShiftRightU => [1, 1, 1],
            AddL | SubL | MulL | DivL | BitAndL | BitOrL | BitXorL | DivUl => [2, 2, 2],
            AddD | SubD | MulD | DivD => [2, 2, 2],
            ShiftLeftL | ShiftRightL | ShiftRightUl => [2, 1, 2],
            LeL | LtL | EqL | NeL | LeUl | LtUl | LeD | LtD | EqD | NeD => [2, 2, 1],
            UToL | IToL | FToD | FToL | FToUl => [1, 0, 2],
            LToI | DToF | LToF | UlToF => [2, 0, 1],
            LToD | DToL | UlToD | DToUl => [2, 0, 2],
            UToF | FToU => [1, 0, 1],
        }
    }

    /// Computes the result. Whole numbers wrap, and give zero when divided by zero.
    pub fn eval(self, a: Words, b: Words) -> Words {
        use WideOp::*;
        let (u, v) = (a[0], b[0]);
        let (m, n) = (join_words(a), join_words(b));
        let (i, j) = (m as i64, n as i64);
        let (x, y) = (f64::from_bits(m), f64::from_bits(n));
        let single = f64::from(f32::from_bits(u));
        split_words(match self {
            LeU => (u <= v).into(),
            LtU => (u < v).into(),
            DivU => u.checked_div(v).unwrap_or(0).into(),
            ShiftRightU => u.wrapping_shr(v).into(),
            AddL => m.wrapping_add(n),
            SubL => m.wrapping_sub(n),
            MulL => m.wrapping_mul(n),
            DivL if j == 0 => 0,
            DivL => i.saturating_div(j) as u64,
            BitAndL => m & n,
            BitOrL => m | n,
            BitXorL => m ^ n,
            ShiftLeftL => m.wrapping_shl(v),
            ShiftRightL => i.wrapping_shr(v) as u64,
            LeL => (i <= j).into(),
            LtL => (i < j).into(),
            EqL => (m == n).into(),
            NeL => (m != n).into(),
            LeUl => (m <= n).into(),
            LtUl => (m < n).into(),
            DivUl => m.checked_div(n).unwrap_or(0),
            ShiftRightUl => m.wrapping_shr(v),
            AddD => (x + y).to_bits(),
            SubD => (x - y).to_bits(),
            MulD => (x * y).to_bits(),
            DivD => (x / y).to_bits(),
            LeD => (x <= y).into(),
            LtD => (x < y).into(),
            EqD => (x == y).into(),
            NeD => (x != y).into(),
            UToL | LToI => u.into(),
            IToL => i64::from(u as i32) as u64,
            FToD => single.to_bits(),
            DToF => (x as f32).to_bits().into(),
            LToF => (i as f32).to_bits().into(),
            FToL => truncate(single),
            LToD => (i as f64).to_bits(),
            DToL => truncate(x),
            UToF => (u as f32).to_bits().into(),
            FToU => (truncate(single) as u32).into(),
            UlToD => (m as f64).to_bits(),
            DToUl => truncate_unsigned(x),
            UlToF => (m as f32).to_bits().into(),
            FToUl => truncate_unsigned(single),
        })
    }
}

/// The 64 bits that the first two words hold.
pub fn join_words([low, high, _]: Words) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

/// The words that hold 64 bits.
pub fn split_words(bits: u64) -> Words {
    [bits as u32, (bits >> 32) as u32, 0]
}

const TWO_TO_THE_63: f64 = (1_u64 << 63) as f64;

/// Converts as x86 does: towards zero, and to the lowest number when the value does not fit.
fn truncate(value: f64) -> u64 {
    (if value.abs() < TWO_TO_THE_63 { value as i64 } else { i64::MIN }) as u64
}

fn truncate_unsigned(value: f64) -> u64 {
    if value >= TWO_TO_THE_63 { value as u64 } else { truncate(value) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn eval(op: WideOp, a: u64, b: u64) -> u64 {
        join_words(op.eval(split_words(a), split_words(b)))
    }

    #[test]
    fn division_never_traps() {
        for op in [WideOp::DivU, WideOp::DivL, WideOp::DivUl] {
            assert_eq!(eval(op, 7, 0), 0);
        }
        assert_eq!(eval(WideOp::DivL, 1 << 63, u64::MAX), i64::MAX as u64);
    }

    #[test]
    fn a_double_that_does_not_fit_truncates_to_the_minimum() {
        assert_eq!(eval(WideOp::DToL, f64::NAN.to_bits(), 0), 1 << 63);
        assert_eq!(eval(WideOp::DToL, 1e19_f64.to_bits(), 0), 1 << 63);
        assert_eq!(eval(WideOp::DToUl, 1e19_f64.to_bits(), 0), 10_000_000_000_000_000_000);
    }
}
