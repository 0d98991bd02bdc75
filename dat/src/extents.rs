//! Which statements belong to which function. A file records only where each one starts.

use std::ops::Range;

use crate::{Function, Progs};

/// A function's statements end where the next one's begin.
#[derive(Clone, Debug)]
pub struct Extents {
    /// The first statement of every function that has code, and its number, in order.
    starts: Vec<(u32, u32)>,
    statements: u32,
}

impl Extents {
    /// Those of a program's functions.
    pub fn new(progs: &Progs) -> Self {
        let functions = (0..).zip(&progs.functions).skip(1);
        let mut starts: Vec<_> = functions.filter_map(|(at, f)| Some((f.code()?, at))).collect();
        starts.sort_unstable();
        Extents { starts, statements: progs.statements.len() as u32 }
    }

    /// A function's statements, unless it is a builtin.
    pub fn of(&self, function: &Function) -> Option<Range<u32>> {
        let first = function.code()?;
        Some(first..self.start(self.starting_after(first)))
    }

    /// The number of the function that a statement belongs to.
    pub fn owner(&self, statement: u32) -> Option<u32> {
        let (_, function) = self.starts[self.starting_after(statement).checked_sub(1)?];
        (statement < self.statements).then_some(function)
    }

    /// Each function that has code, with the statements that it is the [`owner`](Self::owner) of.
    /// Where several start together, only the last has any.
    pub fn owned(&self) -> impl Iterator<Item = (u32, Range<u32>)> {
        let starts = self.starts.iter().enumerate();
        starts.map(|(place, &(first, function))| (function, first..self.start(place + 1)))
    }

    fn starting_after(&self, statement: u32) -> usize {
        self.starts.partition_point(|&(start, _)| start <= statement)
    }

    fn start(&self, place: usize) -> u32 {
        self.starts.get(place).map_or(self.statements, |&(start, _)| start)
    }
}

#[test]
fn functions_may_be_out_of_order_and_start_together() {
    let function = |first_statement| Function { first_statement, ..Function::default() };
    let functions = [0, 6, -23, 1, 1].map(function).into();
    let progs = Progs { functions, statements: vec![Default::default(); 9], ..Progs::default() };
    let extents = Extents::new(&progs);
    let each: Vec<_> = progs.functions.iter().map(|function| extents.of(function)).collect();
    assert_eq!(each, [None, Some(6..9), None, Some(1..6), Some(1..6)]);
    assert_eq!([0, 5, 6, 9].map(|at| extents.owner(at)), [None, Some(4), Some(1), None]);
    assert_eq!(extents.owned().collect::<Vec<_>>(), [(3, 1..1), (4, 1..6), (1, 6..9)]);
}
