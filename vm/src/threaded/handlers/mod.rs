//! Which handlers there are. Each step is listed with the places that are worth a handler of their
//! own; an instruction that has none is first taken apart into ones that do.

use multiprogs_dat::Op;

use super::calls::{Call, CallBuiltin, Recurse};
use super::catalogue::Shapes;
use super::driver::{Handler, handler};
use super::operands::{Absent, Acc, Chain, Field, Plain, Same, Slot};
use super::steps::*;
use crate::image::Intrinsic;
use crate::optimise::Calc;

/// Nested, because that is what macros can make of a product of lists.
pub(super) enum Tree {
    One(Shapes, Handler),
    Many(&'static [Tree]),
}

/// The handlers of steps, for every choice of one type from each list.
macro_rules! every {
    ($($step:ident $([$($choice:ty),*])*;)*) => {
        Tree::Many(&[$(every!(@choose $step () ($([$($choice),*])*))),*])
    };
    (@choose $step:ident ($($chosen:ty,)*) ()) => {
        Tree::One(<$step<$($chosen),*>>::SHAPES, handler::<$step<$($chosen),*>, TAIL>)
    };
    (@choose $step:ident $chosen:tt ($first:tt $($rest:tt)*)) => {
        every!(@each $step $chosen $first ($($rest)*))
    };
    (@each $step:ident $chosen:tt [$($choice:ty),*] $rest:tt) => {
        Tree::Many(&[$(every!(@with $step $chosen, $choice, $rest)),*])
    };
    (@with $step:ident ($($chosen:ty,)*), $choice:ty, $rest:tt) => {
        every!(@choose $step ($($chosen,)* $choice,) $rest)
    };
}

macro_rules! known {
    ($($name:ident: $ty:ty = $value:expr;)*) => {$(
        struct $name;

        impl Known<$ty> for $name {
            const VALUE: $ty = $value;
        }
    )*};
    ($kind:ident: $($name:ident)*) => {
        known!($($name: Calc = Calc::$kind($kind::$name);)*);
    };
}

known!(Op: AddF SubF MulF DivF BitAndF BitOrF BitClearF EqF NeF LtF LeF GtF GeF AndF OrF NotF);
known!(Op: AddV SubV MulVF MulFV DivVF Dot EqV NeV NotV EqW NeW NotW IntToFloat FloatToInt Offset);
known!(Op: AddI SubI MulI DivI BitAndI BitOrI BitXorI ShiftLeftI ShiftRightI);
known!(Op: EqI NeI LtI LeI GtI GeI AndI OrI NotI);
known!(Intrinsic: Length Normalize Floor Ceil Round Abs Sqrt Random NextEntity);
known! {
    EqText: Calc = Calc::Text(Op::EqW);
    NeText: Calc = Calc::Text(Op::NeW);
    NotText: Calc = Calc::Text(Op::NotW);
    If: bool = true;
    Unless: bool = false;
    Word: u8 = 1;
    Pair: u8 = 2;
    Vector: u8 = 3;
}

pub(super) struct Handlers<const TAIL: bool>;

impl<const TAIL: bool> Handlers<TAIL> {
    /// Enough for every instruction, once its operands are in slots.
    pub const BASIC: Tree = every! {
        Move [Word, Pair, Vector] [Slot] [Plain, Field];
        Move [Word, Pair, Vector] [Field] [Slot];
        Compute [
            AddF, SubF, MulF, DivF, BitAndF, BitOrF, BitClearF, EqF, NeF, LtF, LeF, GtF, GeF, AndF, OrF,
            AddV, SubV, MulVF, MulFV, DivVF, Dot, EqV, NeV, EqW, NeW, EqText, NeText, Offset,
            AddI, SubI, MulI, DivI, BitAndI, BitOrI, BitXorI, ShiftLeftI, ShiftRightI,
            EqI, NeI, LtI, LeI, GtI, GeI, AndI, OrI
        ] [Slot] [Slot] [Slot];
        Compute [
            NotF, NotV, NotW, NotI, NotText, IntToFloat, FloatToInt,
            Length, Normalize, Floor, Ceil, Round, Abs, Sqrt, NextEntity
        ] [Slot] [Absent] [Slot];
        Compute [Random] [Absent] [Absent] [Slot];
        Branch [NotW, NotF] [If, Unless] [Slot] [Absent];
        Jump;
        Return [Absent, Slot];
        Call [Absent, Slot];
        Recurse;
        CallBuiltin;
        State [Field];
        CheckWritable [Field];
        FieldAddress;
        LoadField [Word, Pair, Vector];
        StoreField [Word, Pair, Vector];
        LoadPointer [Word, Pair, Vector] [Slot] [Slot] [Slot];
        StorePointer [Word, Pair, Vector] [Slot];
        StoreFunction;
        BoundCheck [Slot];
    };

    /// The instructions that real programs spend their time in, with operands where they are.
    pub const SPECIALISED: Tree = every! {
        Move [Word, Vector] [Slot, Acc] [Plain, Field, Same, Chain];
        Move [Word, Vector] [Field, Same, Chain] [Slot, Acc, Field, Same];
        Compute [AddF, SubF, MulF, BitAndF, AddV, SubV, MulVF]
            [Slot, Acc, Field, Same, Chain] [Slot, Acc, Field, Same] [Slot, Acc, Field, Same];
        Compute [DivF, BitOrF, Dot] [Slot, Acc, Field, Same] [Slot, Acc, Field, Same] [Slot, Acc, Same];
        Compute [DivF, BitOrF] [Slot, Acc, Field, Same] [Slot] [Field];
        Compute [Length, Normalize, Floor, Abs] [Slot, Acc] [Absent] [Field, Same];
        Compute [AddI, SubI, MulI, BitAndI, BitOrI, ShiftLeftI, ShiftRightI, Offset]
            [Slot, Acc] [Slot, Acc] [Slot, Acc];
        Compute [Length, Normalize, Floor, Abs] [Slot, Acc, Field, Same] [Absent] [Slot, Acc];
        Compute [IntToFloat, FloatToInt, Ceil, Round, Sqrt] [Slot, Acc] [Absent] [Slot, Acc];
        Compute [Random] [Absent] [Absent] [Acc];
        Branch [EqF, LtF, LeF, GtF, GeF, EqW, EqText] [If, Unless]
            [Slot, Acc, Field, Same, Chain] [Slot, Acc, Field, Same];
        Branch [BitAndF] [If, Unless] [Slot, Acc, Field, Same, Chain] [Slot];
        Branch [LtI, LeI, GtI, GeI, EqV] [If, Unless] [Slot, Acc] [Slot, Acc];
        Branch [NotW, NotF, NotText, NotV] [If, Unless] [Slot, Acc, Field, Same, Chain] [Absent];
        Call [Acc, Field, Same];
        Return [Acc];
        State [Same];
        CheckWritable [Same];
        LoadPointer [Word, Vector] [Slot, Acc] [Slot, Acc] [Slot, Acc];
        StorePointer [Word, Vector] [Acc];
        BoundCheck [Acc];
    };
}

#[cfg(tail_calls)]
mod sequences;
#[cfg(tail_calls)]
pub(super) use sequences::SEQUENCES;
