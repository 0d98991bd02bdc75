//! The few typed forms that all opcodes decode to, and the role of each operand in them.

use crate::arithmetic::{Op, Operation, Words, nonzero};
use crate::wide::WideOp;

/// What an opcode does with its operands `a`, `b` and `c`. A bare `u8` is a width in words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `c = a op b`, or `c = op a`.
    Compute(Operation),
    /// The same, for unsigned and 64-bit numbers.
    ComputeWide(WideOp),
    /// `c = a[b]`: a byte of the string `a`, where `b` and `c` are floats.
    LoadCharacter,
    /// `c` = the string `a` without its first `b` bytes, for a float `b`.
    SkipCharacters,
    /// `b = a`.
    Move(u8),
    /// `b = op a`.
    Convert(Op),
    /// `b = b op a`.
    Update(Op),
    /// `c = a.b`.
    LoadField(u8),
    /// `a.b = c`.
    StoreField(u8),
    /// `c = &a.b`.
    FieldAddress,
    /// `c = &a + b` words.
    GlobalAddress,
    /// `c = *(a + b words)`, converted if there is an op.
    LoadPointer(u8, Option<Op>),
    /// `*(b + c words) = a`, converted if there is an op.
    StorePointer(u8, Option<Op>),
    /// `*b = *b op a`.
    UpdatePointer {
        /// The computation.
        op: Op,
        /// Whether `c` receives the new value.
        yields: bool,
    },
    /// `c = *(&a + b words)`, for an int `b`.
    LoadArray(u8),
    /// `c = a[b]`, for a float `b`. The word before the array is its last index.
    FetchArray(u8),
    /// An error unless `c <= a < b`, where `b` and `c` are literal.
    BoundCheck,
    /// Jump by `b` if the test of `a` gives this answer.
    Branch(Test, bool),
    /// Jump by `a`.
    Goto,
    /// Remember `a`, and this comparison for its cases, then jump by `b`.
    Switch(Operation),
    /// Jump by `b` if the remembered value equals `a`.
    Case,
    /// Jump by `c` if the remembered value lies in `a..=b`.
    CaseRange,
    /// Call `a`.
    Call {
        /// The argument count that builtins see.
        count: u8,
        /// How many of the first arguments are `b` and `c`, and not yet in the parameter globals.
        inline: u8,
    },
    /// Return the three words at `a`.
    Return,
    /// `self.frame = a`, `self.think = b`, and think in a tenth of a second.
    State,
    /// Step a frame of `self` from `a` towards `b`, and run this function again.
    CycleState {
        /// Whether the field is `weaponframe` rather than `frame`.
        weapon: bool,
    },
    /// `a.nextthink = time + b`.
    ThinkTime,
    /// `c` = a random number for each word: below 1, below `a`, or between `a` and `b`.
    Random {
        /// 1 for a float, 3 for a vector.
        width: u8,
        /// How many of `a` and `b` are used.
        bounds: u8,
    },
    /// An opcode that we do not run.
    Unsupported,
}

/// How a conditional jump reads its operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    /// Any set bit is true, so negative zero and the empty string are.
    Bits,
    /// Negative zero is false.
    Float,
}

impl Test {
    /// Whether `value` is true.
    #[inline(always)]
    pub fn holds(self, value: Words) -> bool {
        match self {
            Test::Bits => value[0] != 0,
            Test::Float => nonzero(value[0]),
        }
    }
}

/// What one operand of a statement is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Ignored, and so may hold anything.
    Unused,
    /// A global of this many words that is read.
    Read(u8),
    /// A global of unknown type, of which three words are read whether it has them or not.
    ReadAny,
    /// A global of this many words that is written.
    Write(u8),
    /// A global of this many words that is read and then written.
    Update(u8),
    /// A global whose address is used: the start of an array, or a pointer's target.
    Base,
    /// A signed distance in statements from this one.
    Jump,
    /// A plain number.
    Literal,
}

impl Role {
    /// Whether the operand names a global.
    pub fn is_global(self) -> bool {
        !matches!(self, Role::Unused | Role::Jump | Role::Literal)
    }
}

impl Form {
    /// The roles of `a`, `b` and `c`.
    #[inline]
    pub const fn roles(self) -> [Role; 3] {
        use Role::*;
        const fn read(width: u8) -> Role {
            if width == 0 { Unused } else { Read(width) }
        }
        const fn when(used: bool, role: Role) -> Role {
            if used { role } else { Unused }
        }
        match self {
            Form::Compute(Operation { op, .. }) => {
                let [a, b, c] = op.widths();
                [Read(a), read(b), Write(c)]
            }
            Form::ComputeWide(op) => {
                let [a, b, c] = op.widths();
                [Read(a), read(b), Write(c)]
            }
            Form::Move(width) => [Read(width), Write(width), Unused],
            Form::Convert(_) => [Read(1), Write(1), Unused],
            Form::Update(op) => [Read(op.widths()[1]), Update(op.widths()[0]), Unused],
            Form::LoadField(width) | Form::LoadPointer(width, _) => {
                [Read(1), Read(1), Write(width)]
            }
            Form::StoreField(width) => [Read(1), Read(1), Read(width)],
            Form::FieldAddress | Form::LoadCharacter | Form::SkipCharacters => {
                [Read(1), Read(1), Write(1)]
            }
            Form::GlobalAddress => [Base, Read(1), Write(1)],
            Form::StorePointer(width, _) => [Read(width), Read(1), Read(1)],
            Form::UpdatePointer { op, yields } => {
                [Read(op.widths()[1]), Read(1), when(yields, Write(op.widths()[2]))]
            }
            Form::LoadArray(width) | Form::FetchArray(width) => [Base, Read(1), Write(width)],
            Form::BoundCheck => [Read(1), Literal, Literal],
            Form::Branch(..) => [Read(1), Jump, Unused],
            Form::Goto => [Jump, Unused, Unused],
            Form::Switch(equal) => [Read(equal.op.widths()[0]), Jump, Unused],
            Form::Case => [ReadAny, Jump, Unused],
            Form::CaseRange => [ReadAny, ReadAny, Jump],
            Form::Call { inline, .. } => {
                [Read(1), when(inline > 0, ReadAny), when(inline > 1, ReadAny)]
            }
            Form::Return => [ReadAny, Unused, Unused],
            Form::State | Form::CycleState { .. } | Form::ThinkTime => [Read(1), Read(1), Unused],
            Form::Random { width, bounds } => {
                [when(bounds > 0, Read(width)), when(bounds > 1, Read(width)), Write(width)]
            }
            Form::Unsupported => [Unused; 3],
        }
    }

    /// Whether the next statement can run after this one.
    #[inline]
    pub const fn falls_through(self) -> bool {
        !matches!(self, Form::Goto | Form::Switch(_) | Form::Return | Form::Unsupported)
    }
}
