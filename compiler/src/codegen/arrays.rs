//! Computed indices in version 6, which has no opcode for them.
//!
//! Each array gets accessor functions that check the index and find the element by bisection.

use hashbrown::HashMap;
use multiprogs_dat::{self as dat, Opcode};
use smallvec::SmallVec;

use super::emitter::Emitter;
use super::object::{Area, Helper, Literals, Operand, Routine};
use super::{Builder, Generator};
use crate::arena::Key;
use crate::names::{Names, Symbol, word};
use crate::program::{Constant, ExprId, ExprKind, FunctionId, Program, Variable};
use crate::source::Span;

/// The builtin that stops the program with a message, in every Quake game.
const ERROR_BUILTIN: u32 = 10;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Dimension {
    pub stride: u32,
    pub length: u32,
}

/// An element whose indices have been evaluated.
#[derive(Clone)]
pub struct Indexed {
    pub array: ExprId,
    /// Where it would be if every index were zero.
    pub base: Operand,
    pub indices: Vec<(Operand, Dimension)>,
}

/// What one accessor does. It takes an index for each dimension, then the value if it stores.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Access {
    base: Operand,
    dimensions: SmallVec<[Dimension; 2]>,
    stores: Option<dat::Type>,
}

#[derive(Default)]
pub struct Accessors {
    numbers: HashMap<Access, usize>,
    /// Each with its array's name and its first use.
    in_order: Vec<(Access, Symbol, Span)>,
}

/// It can be known only once the last inner function has been checked.
fn helper_id(program: &Program, number: usize) -> FunctionId {
    FunctionId::new(program.functions.len() + number)
}

impl Builder<'_> {
    /// Loads an element into the return slot, or stores a value in it.
    pub(super) fn call_accessor(
        &mut self,
        element: &Indexed,
        value: Option<(Operand, dat::Type)>,
    ) -> Operand {
        let dimensions = element.indices.iter().map(|&(_, dimension)| dimension).collect();
        let number = self.accessor(
            Access { base: element.base, dimensions, stores: value.map(|(_, ty)| ty) },
            element.array,
        );
        let arguments =
            element.indices.iter().map(|&(index, _)| (index, dat::Type::Float)).chain(value);
        for (slot, (argument, ty)) in arguments.clone().enumerate() {
            self.out.store(ty, argument, Area::Slot.at(dat::parameter(slot)));
        }
        self.out.call(self.object.literals.helper(number), arguments.count());
        Operand::RETURN
    }

    fn accessor(&mut self, access: Access, array: ExprId) -> usize {
        // All uses share the accessor, so its line is the declaration's where that is known.
        let here = self.expr(array).span;
        let (name, span) = match self.expr(array).kind {
            ExprKind::Variable(Variable::Global(id), _) => {
                let name = self.program.globals[id].name;
                (name.symbol, name.span)
            }
            ExprKind::Variable(Variable::Local(id), _) => {
                (self.body.locals[id].name.unwrap_or(word::EMPTY), here)
            }
            _ => (word::EMPTY, here),
        };
        let Accessors { numbers, in_order } = self.accessors;
        *numbers.entry(access).or_insert_with_key(|access| {
            in_order.push((access.clone(), name, span));
            in_order.len() - 1
        })
    }
}

impl Generator {
    pub(super) fn write_accessors(&mut self, program: &Program, names: &mut Names) {
        let accessors = std::mem::take(&mut self.accessors.in_order);
        let Some(&(.., first_span)) = accessors.first() else { return };
        let error = self.object.literals.helper(accessors.len());
        self.out.scratch_words = self.out.scratch_words.max(1);
        for (number, (access, array, span)) in accessors.into_iter().enumerate() {
            let name = format!(
                "{}*{}",
                names.show(array),
                if access.stores.is_some() { "set" } else { "get" }
            );
            self.object.helpers.push(Helper { name: name.into(), span, builtin: None });
            let complaint =
                format!("an index is outside the bounds of the array {}\n", names.show(array));
            let complaint = self
                .object
                .literals
                .add(Constant::String(names.intern(complaint.as_bytes())), dat::Type::String);
            self.out.begin_function(0);
            self.out.position = span.start;
            let mut writer =
                Writer { out: &mut self.out, literals: &mut self.object.literals, access: &access };
            writer.check_bounds(error, complaint);
            writer.search(0, access.base);
            self.end_accessor(helper_id(program, number), &access);
        }
        self.object.helpers.push(Helper {
            name: "error".into(),
            span: first_span,
            builtin: Some(ERROR_BUILTIN),
        });
    }

    fn end_accessor(&mut self, function: FunctionId, access: &Access) {
        let value_size = access.stores.map(|ty| ty.width() as u8);
        let parameter_sizes: SmallVec<_> =
            access.dimensions.iter().map(|_| 1).chain(value_size).collect();
        let frame_words = parameter_sizes.iter().copied().map(u32::from).sum();
        let (code, frame) = (self.end_function(), Area::Local.at(0));
        self.object.routines.push(Routine {
            function,
            code,
            frame,
            frame_words,
            parameter_sizes,
            named_locals: Vec::new(),
        });
    }
}

/// Writes the code of one accessor.
struct Writer<'a> {
    out: &'a mut Emitter,
    literals: &'a mut Literals,
    access: &'a Access,
}

impl Writer<'_> {
    fn jump_unless(&mut self, dimension: usize, comparison: Opcode, bound: f32, target: Operand) {
        let holds = Area::Scratch.at(0);
        self.out.emit(
            comparison,
            Area::Local.at(dimension as u32),
            self.literals.float(bound),
            holds,
        );
        self.out.emit(Opcode::IFNOT, holds, target, Operand::NONE);
    }

    /// The complaint comes before the search, which may be too long to jump over.
    fn check_bounds(&mut self, error: Operand, complaint: Operand) {
        let (outside, inside) = (self.out.label(), self.out.label());
        for (index, dimension) in self.access.dimensions.iter().enumerate() {
            // An index is truncated towards zero, and one that is not a number fails both tests.
            self.jump_unless(index, Opcode::GT, -1.0, outside);
            self.jump_unless(index, Opcode::LT, dimension.length as f32, outside);
        }
        self.out.jump(inside);
        self.out.place(outside);
        self.out.store(dat::Type::String, complaint, Area::Slot.at(dat::parameter(0)));
        self.out.call(error, 1);
        self.out.leave(Operand::NONE);
        self.out.place(inside);
    }

    /// Searches the dimensions from `dimension` on, in the part of the array that starts at `base`.
    fn search(&mut self, dimension: usize, base: Operand) {
        match (self.access.dimensions.get(dimension), self.access.stores) {
            (Some(&Dimension { length, .. }), _) => self.bisect(dimension, base, 0, length),
            (None, None) => self.out.leave(base),
            (None, Some(ty)) => {
                self.out.store(ty, Area::Local.at(dimension as u32), base);
                self.out.leave(Operand::NONE);
            }
        }
    }

    fn bisect(&mut self, dimension: usize, base: Operand, first: u32, end: u32) {
        if end - first == 1 || self.out.is_full() {
            return self.search(
                dimension + 1,
                base.plus(first * self.access.dimensions[dimension].stride),
            );
        }
        let (middle, upper_half) = (first.midpoint(end), self.out.label());
        self.jump_unless(dimension, Opcode::LT, middle as f32, upper_half);
        self.bisect(dimension, base, first, middle);
        self.out.place(upper_half);
        self.bisect(dimension, base, middle, end);
    }
}
