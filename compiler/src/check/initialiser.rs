//! Constants, and the initial values of variables.

use std::ops::RangeInclusive;

use super::Checker;
use crate::Code;
use crate::program::{Constant, ExprId, ExprKind, GlobalId, Variable};
use crate::syntax::{self, Modifiers};
use crate::types::{FLOAT, Leaf, Type, TypeId, UNKNOWN, VECTOR};

impl Checker<'_> {
    /// The value of an expression, if it can be relied on while compiling.
    ///
    /// An initialised global counts only if it is `const` or a constant is required: mods assign to
    /// such "constants", and so do addons.
    pub(super) fn known(&self, expr: ExprId) -> Option<Constant> {
        match self.body.exprs[expr].kind {
            ExprKind::Constant(constant) => Some(constant),
            ExprKind::Variable(Variable::Global(id), offset) => {
                let global = &self.program.globals[id];
                let is_fixed = global.modifiers.intersection(Modifiers::CONST | Modifiers::SHARED)
                    == Modifiers::CONST;
                (self.wants_constant || is_fixed)
                    .then(|| self.initial_leaf(id, Leaf { offset, ty: self.type_of(expr) }))?
            }
            _ => None,
        }
    }

    fn initial_leaf(&self, id: GlobalId, Leaf { offset, ty }: Leaf) -> Option<Constant> {
        let global = &self.program.globals[id];
        if self.program.types.is_aggregate(ty)
            || (global.field.is_none() && global.values.is_empty())
        {
            return None;
        }
        if let Some(start) = global.field {
            return Some(Constant::Field(start + offset));
        }
        let before = &global.values[..global.values.partition_point(|&(start, _)| start <= offset)];
        Some(match before.last() {
            // It may be one component of a vector.
            Some(&(start, Constant::Bits(words))) if self.program.types.words(ty) == 1 => {
                Constant::Bits([words.get((offset - start) as usize).copied().unwrap_or(0), 0, 0])
            }
            Some(&(start, constant)) if start == offset => constant,
            _ => Constant::NULL,
        })
    }

    fn as_constant<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.wants_constant, true);
        let result = check(self);
        self.wants_constant = outer;
        result
    }

    fn require_known(&mut self, expr: ExprId) -> Option<Constant> {
        let constant = self.known(expr).filter(|_| self.type_of(expr) != UNKNOWN);
        if constant.is_none() && self.type_of(expr) != UNKNOWN {
            self.report(
                Code::NotConstant,
                self.span_of(expr),
                "this value is not known while compiling",
            );
        }
        constant
    }

    pub(super) fn constant(&mut self, value: syntax::ExprId, ty: TypeId) -> Option<Constant> {
        self.as_constant(|checker| {
            let value = checker.expression_as(value, ty);
            checker.require_known(value)
        })
    }

    pub(super) fn whole_constant(
        &mut self,
        value: syntax::ExprId,
        range: RangeInclusive<u32>,
    ) -> Option<u32> {
        let number = f32::from_bits(self.constant(value, FLOAT)?.words()?[0]);
        let whole =
            Some(number as u32).filter(|whole| *whole as f32 == number && range.contains(whole));
        if whole.is_none() {
            let message =
                format!("{number} is not a whole number from {} to {}", range.start(), range.end());
            self.report(Code::Range, self.tree.exprs[value].span, message);
        }
        whole
    }

    pub(super) fn initialise_global(&mut self, id: GlobalId, value: syntax::ExprId) {
        let mut constants = self.as_constant(|checker| {
            let mut values = Vec::new();
            checker.listed_values(
                value,
                Leaf { offset: 0, ty: checker.program.globals[id].ty },
                &mut values,
                false,
            );
            let mut constants = smallvec::SmallVec::new();
            for (start, value) in values {
                for Leaf { offset, ty } in checker.program.types.leaves(checker.type_of(value)) {
                    let leaf = checker.part(value, offset, ty, checker.span_of(value));
                    let Some(constant) = checker.require_known(leaf) else { break };
                    constants.push((start + offset, constant));
                }
            }
            constants
        });
        constants.sort_by_key(|&(offset, _)| offset);
        // A failed initialiser still gives a value, or every use of the constant would fail too.
        if constants.is_empty() {
            constants.push((0, Constant::NULL));
        }
        let global = &mut self.program.globals[id];
        (global.values, global.has_initialiser) = (constants, true);
    }

    /// The parts of a local's initialiser by offset, with nulls for whatever a list leaves out.
    pub(super) fn initial_values(
        &mut self,
        value: syntax::ExprId,
        ty: TypeId,
    ) -> Vec<(u32, ExprId)> {
        let mut values = Vec::new();
        self.listed_values(value, Leaf { offset: 0, ty }, &mut values, true);
        values
    }

    fn listed_values(
        &mut self,
        value: syntax::ExprId,
        whole: Leaf,
        values: &mut Vec<(u32, ExprId)>,
        fill: bool,
    ) {
        let syntax::Expr { kind, span, .. } = self.tree.exprs[value];
        let syntax::ExprKind::List(list) = kind else {
            return values.push((whole.offset, self.expression_as(value, whole.ty)));
        };
        let listed = &self.tree.expr_lists[list];
        match (&self.program.types[whole.ty], listed) {
            (Type::Unknown, _) => return,
            (Type::Array(..) | Type::Record(_), _) => {}
            (_, &[only]) => return self.listed_values(only, whole, values, fill),
            _ if whole.ty == VECTOR => {
                return values.push((whole.offset, self.vector(listed, span)));
            }
            _ => {
                return self.report(
                    Code::Type,
                    span,
                    format!("a list cannot initialise `{}`", self.show_type(whole.ty)),
                );
            }
        }
        // Members of a union share words, and those that are left out must not erase the others.
        let mut listed_end = whole.offset;
        for index in 0.. {
            match (listed.get(index), self.nth_part(whole, index)) {
                (Some(&value), Some(part)) => {
                    listed_end = listed_end.max(part.offset + self.program.types.words(part.ty));
                    self.listed_values(value, part, values, fill);
                }
                (Some(&extra), None) => {
                    let message =
                        format!("`{}` has room for only {index} values", self.show_type(whole.ty));
                    return self.report_with_help(
                        Code::Range,
                        self.tree.exprs[extra].span,
                        message,
                        "remove the extra values",
                    );
                }
                (None, Some(part)) if fill => {
                    let unlisted = self
                        .program
                        .types
                        .leaves(part.ty)
                        .into_iter()
                        .filter(|leaf| part.offset + leaf.offset >= listed_end);
                    values.extend(unlisted.map(|leaf| {
                        (part.offset + leaf.offset, self.literal(Constant::NULL, leaf.ty, span))
                    }));
                }
                (None, _) => return,
            }
        }
    }

    fn nth_part(&self, whole: Leaf, index: usize) -> Option<Leaf> {
        let (offset, ty) = match self.program.types[whole.ty] {
            Type::Array(element, length) if index < length as usize => {
                (index as u32 * self.program.types.words(element), element)
            }
            Type::Record(ref record) => {
                record.members.get(index).map(|member| (member.offset, member.ty))?
            }
            _ => return None,
        };
        Some(Leaf { offset: whole.offset + offset, ty })
    }
}
