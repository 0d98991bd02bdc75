//! Finds the handler for an instruction, or for several in a row, by their shapes.

use hashbrown::HashMap;

use super::handlers::{Handlers, Tree};
use super::machine::{Handler, uses_tail_calls};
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
            Action::Recurse => [17, 0],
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
        // These take long to compile, and an unoptimised build is not wanted for its speed.
        #[cfg(tail_calls)]
        if techniques.contains(Techniques::SUPERINSTRUCTIONS) {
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
