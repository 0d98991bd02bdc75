//! Finds the handler for an instruction, or for several in a row, by their shapes.

use hashbrown::HashMap;
use multiprogs_dat::Op;

use super::driver::{Handler, TAIL_CALLS, uses_tail_calls};
use super::handlers::{Handlers, Tree};
use super::operands::Mode;
use crate::Techniques;
use crate::optimise::Calc;

/// An instruction's kind, without what the code holds as operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Action {
    Move(u8),
    Calc(Calc),
    Branch(Calc, bool),
    Jump,
    Call,
    Recurse,
    CallBuiltin,
    Return,
    State,
    CheckWritable,
    FieldAddress,
    LoadField(u8),
    StoreField(u8),
    LoadPointer(u8),
    StorePointer(u8),
    StoreFunction,
    BoundCheck,
}

/// What a handler must match of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Shape {
    pub action: Action,
    /// Of the three arguments and the result.
    pub modes: [Mode; 4],
}

/// Up to three shapes in a row, packed so that looking them up is quick.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Shapes(u64);

impl Shapes {
    pub const MAX: usize = 3;
    /// Nine for the action, which is never zero, and three for each mode.
    const BITS: u32 = 21;

    #[inline]
    pub const fn one(Shape { action, modes: [a, b, c, to] }: Shape) -> Shapes {
        const fn number(calc: Calc) -> u64 {
            match calc {
                Calc::Op(op) => op as u64,
                Calc::Intrinsic(intrinsic) => 64 + intrinsic as u64,
                Calc::Text(op) => 80 + op as u64,
            }
        }
        const CALCS: u64 = 144;
        const { assert!((Op::Offset as u8) < 64, "the last op must leave room for the rest") };
        let action = match action {
            Action::Jump => 1,
            Action::Call => 2,
            Action::Recurse => 3,
            Action::CallBuiltin => 4,
            Action::Return => 5,
            Action::State => 6,
            Action::CheckWritable => 7,
            Action::FieldAddress => 8,
            Action::BoundCheck => 9,
            Action::StoreFunction => 10,
            Action::Move(width) => 12 + width as u64,
            Action::LoadField(width) => 16 + width as u64,
            Action::StoreField(width) => 20 + width as u64,
            Action::LoadPointer(width) => 24 + width as u64,
            Action::StorePointer(width) => 28 + width as u64,
            Action::Calc(calc) => 32 + number(calc),
            Action::Branch(calc, when) => 32 + CALCS * (1 + when as u64) + number(calc),
        };
        Shapes(action << 12 | (a as u64) << 9 | (b as u64) << 6 | (c as u64) << 3 | to as u64)
    }

    pub const fn then(self, next: Shapes) -> Shapes {
        let bits = (u64::BITS - next.0.leading_zeros()).next_multiple_of(Shapes::BITS);
        assert!(self.0.leading_zeros() >= bits, "too many shapes");
        Shapes(self.0 << bits | next.0)
    }
}

pub(super) struct Catalogue(HashMap<Shapes, Handler>);

impl Catalogue {
    pub fn new(techniques: Techniques) -> Catalogue {
        let mut catalogue = Catalogue(HashMap::with_capacity(4096));
        // A build that has tail calls has the loop only to compare with, so it has the least of it.
        if uses_tail_calls(techniques) != TAIL_CALLS {
            catalogue.add(&Handlers::<false>::BASIC);
            return catalogue;
        }
        catalogue.add(&Handlers::<TAIL_CALLS>::BASIC);
        if techniques.contains(Techniques::OPERAND_MODES) {
            catalogue.add(&Handlers::<TAIL_CALLS>::SPECIALISED);
        }
        // These take long to compile, and an unoptimised build is not wanted for its speed.
        #[cfg(tail_calls)]
        if TAIL_CALLS && techniques.contains(Techniques::SUPERINSTRUCTIONS) {
            catalogue.add(&super::handlers::SEQUENCES);
        }
        catalogue
    }

    fn add(&mut self, tree: &Tree) {
        match *tree {
            Tree::One(shapes, handler) => drop(self.0.insert(shapes, handler)),
            Tree::Many(trees) => trees.iter().for_each(|tree| self.add(tree)),
        }
    }

    #[inline]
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

    #[inline]
    pub fn has(&self, shape: Shape) -> bool {
        self.0.contains_key(&Shapes::one(shape))
    }
}
