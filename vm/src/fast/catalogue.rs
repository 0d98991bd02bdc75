//! Which handlers there are. Each step is listed with the places that are worth a handler of their
//! own; an instruction that has none is first taken apart into ones that do.

use hashbrown::HashMap;
use multiprogs_dat::Op;

use super::calls::{Call, CallBuiltin};
use super::machine::{Handler, handler, uses_tail_calls};
use super::operands::{Absent, Acc, Chain, Field, Mode, Plain, Same, Slot};
use super::steps::*;
use crate::optimise::Calc;
use crate::{Intrinsic, Techniques};

/// An instruction's kind, without what the code holds as operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Action {
    Move(u8),
    Calc(Calc),
    Branch(Calc, bool),
    Jump,
    Call,
    CallBuiltin,
    Return,
    State,
    CheckWritable,
    FieldAddress,
    LoadField(u8),
    StoreField(u8),
    LoadPointer(u8),
    StorePointer(u8),
    BoundCheck,
}

/// What a handler must match of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Shape {
    pub action: Action,
    /// Of the three arguments and the result.
    pub modes: [Mode; 4],
}

/// Up to four shapes in a row, packed so that looking them up is quick.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Shapes(u128);

impl Shapes {
    pub const MAX: usize = 4;

    pub const fn one(Shape { action, modes: [a, b, c, to] }: Shape) -> Shapes {
        const fn number(calc: Calc) -> u8 {
            match calc {
                Calc::Op(op) => op as u8,
                Calc::Text(op) => 64 + op as u8,
                Calc::Intrinsic(intrinsic) => 128 + intrinsic as u8,
            }
        }
        let [kind, detail] = match action {
            Action::Move(width) => [1, width],
            Action::Calc(calc) => [2, number(calc)],
            Action::Branch(calc, when) => [3 + when as u8, number(calc)],
            Action::Jump => [5, 0],
            Action::Call => [6, 0],
            Action::CallBuiltin => [7, 0],
            Action::Return => [8, 0],
            Action::State => [9, 0],
            Action::CheckWritable => [10, 0],
            Action::FieldAddress => [11, 0],
            Action::LoadField(width) => [12, width],
            Action::StoreField(width) => [13, width],
            Action::LoadPointer(width) => [14, width],
            Action::StorePointer(width) => [15, width],
            Action::BoundCheck => [16, 0],
        };
        let modes = [(a as u8) << 4 | b as u8, (c as u8) << 4 | to as u8];
        Shapes(u32::from_be_bytes([kind, detail, modes[0], modes[1]]) as u128)
    }

    pub const fn then(self, next: Shapes) -> Shapes {
        let bits = (u128::BITS - next.0.leading_zeros()).next_multiple_of(32);
        Shapes(self.0 << bits | next.0)
    }
}

pub(super) struct Catalogue(HashMap<Shapes, Handler>);

impl Catalogue {
    pub fn new(techniques: Techniques) -> Catalogue {
        const NATIVE: bool = cfg!(tail_calls);
        let mut catalogue = Catalogue(HashMap::with_capacity(4096));
        // A build that has tail calls has the loop only to compare with, so it has the least of it.
        if uses_tail_calls(techniques) != NATIVE {
            catalogue.add(&Handlers::<false>::BASIC);
            return catalogue;
        }
        catalogue.add(&Handlers::<NATIVE>::BASIC);
        if techniques.contains(Techniques::OPERAND_MODES) {
            catalogue.add(&Handlers::<NATIVE>::SPECIALISED);
        }
        if techniques.contains(Techniques::SUPERINSTRUCTIONS) {
            catalogue.add(&Handlers::<NATIVE>::SEQUENCES);
        }
        catalogue
    }

    fn add(&mut self, tree: &Tree) {
        match *tree {
            Tree::One(shapes, handler) => drop(self.0.insert(shapes, handler)),
            Tree::Many(trees) => trees.iter().for_each(|tree| self.add(tree)),
        }
    }

    pub fn get(&self, shapes: Shapes) -> Option<Handler> {
        self.0.get(&shapes).copied()
    }

    /// The handler that takes the most instructions from the start of `shapes`, and how many.
    pub fn longest(&self, shapes: &[Option<Shape>]) -> Option<(usize, Handler)> {
        let (mut row, mut longest) = (Shapes(0), None);
        for (count, shape) in (1..=Shapes::MAX).zip(shapes.iter().map_while(|shape| *shape)) {
            row = row.then(Shapes::one(shape));
            let Some(handler) = self.get(row) else { break };
            longest = Some((count, handler));
        }
        longest
    }

    pub fn has(&self, shape: Shape) -> bool {
        self.0.contains_key(&Shapes::one(shape))
    }
}

/// Nested, because that is what macros can make of a product of lists.
enum Tree {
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

struct Handlers<const TAIL: bool>;

impl<const TAIL: bool> Handlers<TAIL> {
    /// Enough for every instruction, once its operands are in slots.
    const BASIC: Tree = every! {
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
        Return;
        Call [Absent, Slot];
        CallBuiltin;
        State [Field];
        CheckWritable [Field];
        FieldAddress;
        LoadField [Word, Pair, Vector];
        StoreField [Word, Pair, Vector];
        LoadPointer [Word, Pair, Vector] [Slot] [Slot] [Slot];
        StorePointer [Word, Pair, Vector] [Slot];
        BoundCheck [Slot];
    };

    /// The instructions that real programs spend their time in, with operands where they are.
    const SPECIALISED: Tree = every! {
        Move [Word, Vector] [Slot, Acc] [Plain, Field, Same, Chain];
        Move [Word, Vector] [Field, Same, Chain] [Slot, Acc, Field, Same];
        Compute [AddF, SubF, MulF, BitAndF, AddV, SubV, MulVF]
            [Slot, Acc, Field, Same, Chain] [Slot, Acc, Field, Same] [Slot, Acc, Field, Same];
        Compute [DivF, BitOrF, Dot] [Slot, Acc, Field, Same] [Slot, Acc, Field, Same] [Slot, Acc, Same];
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
        State [Same];
        CheckWritable [Same];
        LoadPointer [Word, Vector] [Slot, Acc] [Slot, Acc] [Slot, Acc];
        StorePointer [Word, Vector] [Acc];
        BoundCheck [Acc];
    };

    const SEQUENCES: Tree = every! {
        Then [Move<Word, Slot, Plain>, Move<Vector, Slot, Plain>] [Return, Call<Absent>, CallBuiltin];
    };
}
