//! How tightly each operator binds: as in id's compiler, or with the flag `cpriority` as in C.

use crate::Dialect;
use crate::lexer::Punct;
use crate::syntax::{Binary, Derived};

/// How loosely an operator binds. Each precedence uses only some of these levels.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Operand,
    /// For id, also the bit operators, so `a - a & b` clears bits.
    Product,
    Sum,
    Shift,
    /// For id, also the reach of `!`, so `!a & b` is `!(a & b)`.
    Comparison,
    Equality,
    BitAnd,
    BitXor,
    BitOr,
    And,
    Or,
    /// Also `?:`. These group to the right.
    Assignment,
    /// For id, `&&` and `||` alike, so `r = a && b` is `(r = a) && b`.
    Loosest,
}

impl Level {
    /// The next tighter level, which is that of the right operand when operators group to the left.
    fn tighter(self) -> Level {
        use Level::*;
        let levels = [
            Operand, Operand, Product, Sum, Shift, Comparison, Equality, BitAnd, BitXor, BitOr,
            And, Or, Assignment,
        ];
        levels[self as usize]
    }
}

pub enum Infix {
    Plain(Binary),
    Derived(Derived),
    Assign(Option<Binary>),
    Choice,
}

pub fn reach_of_not(dialect: Dialect) -> Level {
    if dialect.contains(Dialect::C_PRIORITY) { Level::Operand } else { Level::Comparison }
}

/// An operator's meaning, its level, and the level of its right operand.
#[inline]
pub fn infix(punct: Punct, dialect: Dialect) -> Option<(Infix, Level, Level)> {
    use Level::*;
    let leftward = |infix, for_id: Level, for_c: Level| {
        let level = if dialect.contains(Dialect::C_PRIORITY) { for_c } else { for_id };
        (infix, level, level.tighter())
    };
    let plain = |operator, for_id, for_c| leftward(Infix::Plain(operator), for_id, for_c);
    let derived = |operator, level| leftward(Infix::Derived(operator), level, level);
    let update = |operator| (Infix::Assign(Some(operator)), Assignment, Assignment);
    Some(match punct {
        Punct::Star => plain(Binary::Multiply, Product, Product),
        Punct::Slash => plain(Binary::Divide, Product, Product),
        Punct::Percent => plain(Binary::Remainder, Product, Product),
        Punct::Cross => derived(Derived::Cross, Product),
        Punct::Power => derived(Derived::Power, Product),
        Punct::ShiftLeft => plain(Binary::ShiftLeft, Product, Shift),
        Punct::ShiftRight => plain(Binary::ShiftRight, Product, Shift),
        Punct::And => plain(Binary::BitAnd, Product, BitAnd),
        Punct::Or => plain(Binary::BitOr, Product, BitOr),
        Punct::Caret => plain(Binary::BitXor, Product, BitXor),
        Punct::Plus => plain(Binary::Add, Sum, Sum),
        Punct::Minus => plain(Binary::Subtract, Sum, Sum),
        Punct::Less => plain(Binary::Less, Comparison, Comparison),
        Punct::LessEqual => plain(Binary::LessEqual, Comparison, Comparison),
        Punct::Greater => plain(Binary::Greater, Comparison, Comparison),
        Punct::GreaterEqual => plain(Binary::GreaterEqual, Comparison, Comparison),
        Punct::Order => derived(Derived::Order, Comparison),
        Punct::Equal => plain(Binary::Equal, Comparison, Equality),
        Punct::NotEqual | Punct::NotEqualTypo => plain(Binary::NotEqual, Comparison, Equality),
        Punct::Assign => (Infix::Assign(None), Assignment, Assignment),
        Punct::StarAssign => update(Binary::Multiply),
        Punct::SlashAssign => update(Binary::Divide),
        Punct::PercentAssign => update(Binary::Remainder),
        Punct::PlusAssign => update(Binary::Add),
        Punct::MinusAssign => update(Binary::Subtract),
        Punct::ShiftLeftAssign => update(Binary::ShiftLeft),
        Punct::ShiftRightAssign => update(Binary::ShiftRight),
        Punct::AndAssign => update(Binary::BitAnd),
        Punct::OrAssign | Punct::SetBits => update(Binary::BitOr),
        Punct::CaretAssign => update(Binary::BitXor),
        Punct::AndNotAssign | Punct::ClearBits => update(Binary::BitClear),
        Punct::Question => (Infix::Choice, Assignment, Loosest),
        Punct::AndAnd => plain(Binary::And, Loosest, And),
        Punct::OrOr => plain(Binary::Or, Loosest, Or),
        _ => return None,
    })
}
