//! Constants, and the initial values of variables.

use std::ops::RangeInclusive;

use super::Checker;
use super::scope::Item;

use crate::Code;
use crate::program::{Constant, ExprId, ExprKind, GlobalId, MAX_WORDS, Variable};
use crate::source::Span;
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
            ExprKind::AddressOf(place) if self.wants_constant => {
                match self.body.exprs[place].kind {
                    ExprKind::Variable(Variable::Global(id), offset) => {
                        Some(Constant::Address(self.program.globals[id].address + offset))
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// The value that a name starts with.
    pub(super) fn item_constant(&self, item: Item) -> Option<Constant> {
        match item {
            Item::Constant(constant, _) => Some(constant),
            Item::Variable(Variable::Global(id)) => {
                self.initial_leaf(id, Leaf { offset: 0, ty: self.item_type(item) })
            }
            Item::Variable(_) => None,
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
        whole: TypeId,
    ) -> Vec<(u32, ExprId)> {
        let mut values = Vec::new();
        self.listed_values(value, Leaf { offset: 0, ty: whole }, &mut values);
        let syntax::Expr { kind: syntax::ExprKind::List(_), span, .. } = self.tree.exprs[value]
        else {
            return values;
        };
        let types = &self.program.types;
        let words = |offset: u32, ty| {
            offset as usize..(offset + types.words(ty)).min(types.words(whole)) as usize
        };
        let mut is_listed = vec![false; types.words(whole) as usize];
        for &(offset, value) in &values {
            is_listed[words(offset, self.type_of(value))].fill(true);
        }
        // The nulls come first, because members of a union share words.
        let mut unlisted = types.leaves(whole);
        unlisted.retain(|leaf| is_listed[words(leaf.offset, leaf.ty)].contains(&false));
        let nulls = unlisted
            .into_iter()
            .map(|leaf| (leaf.offset, self.literal(Constant::NULL, leaf.ty, span)));
        nulls.chain(values).collect()
    }

    /// The assignment that gives a variable one of its initial values.
    pub(super) fn initialise_part(
        &mut self,
        variable: ExprId,
        offset: u32,
        value: ExprId,
    ) -> ExprId {
        let (whole, span) = (self.type_of(variable), self.span_of(variable));
        let ty = if self.program.types.is_aggregate(whole) { self.type_of(value) } else { whole };
        let place = self.part(variable, offset, ty, span);
        self.node(ExprKind::Assign { place, value }, ty, span)
    }

    /// `(type){ values }`
    pub(super) fn compound_literal(
        &mut self,
        list: syntax::ExprId,
        ty: TypeId,
        span: Span,
    ) -> ExprId {
        let values = self.initial_values(list, ty);
        if let ([(_, only)], false) = (&values[..], self.program.types.is_aggregate(ty)) {
            return *only;
        }
        let local = self.add_local(None, ty, span);
        let variable = self.item_value(Item::Variable(Variable::Local(local)), span);
        let assignments =
            values.into_iter().map(|(offset, value)| self.initialise_part(variable, offset, value));
        let steps: Vec<_> = assignments.chain([variable]).collect();
        self.in_order(&steps).unwrap_or(variable)
    }

    /// How many elements a list gives an array that has no length of its own.
    pub(super) fn listed_length(&mut self, listed: &[syntax::ExprId]) -> u32 {
        let (mut next, mut length) = (0, 0);
        for &value in listed {
            if let syntax::ExprKind::Numbered(index, _) = self.tree.exprs[value].kind {
                next = self.whole_constant(index, 0..=MAX_WORDS).unwrap_or(next);
            }
            next += 1;
            length = next.max(length);
        }
        length
    }

    fn listed_values(
        &mut self,
        value: syntax::ExprId,
        whole: Leaf,
        values: &mut Vec<(u32, ExprId)>,
    ) {
        let syntax::Expr { mut kind, span, .. } = self.tree.exprs[value];
        if let syntax::ExprKind::Cast(ty, inner) = kind
            && let list @ syntax::ExprKind::List(_) = self.tree.exprs[inner].kind
            && let ty = self.resolve(ty)
            && self.program.types.same(ty, whole.ty)
        {
            kind = list;
        }
        let list = match kind {
            syntax::ExprKind::List(list) => list,
            _ if let Some(code) = kind.code()
                && self.program.types.signature(whole.ty).is_some() =>
            {
                return values
                    .push((whole.offset, self.inner_function(None, whole.ty, code, span)));
            }
            _ => return values.push((whole.offset, self.expression_as(value, whole.ty))),
        };
        let listed = &self.tree.expr_lists[list];
        match (&self.program.types[whole.ty], listed) {
            (Type::Unknown, _) => return,
            (Type::Array(..) | Type::Record(_), _) => {}
            (_, []) => {
                return values.push((whole.offset, self.literal(Constant::NULL, whole.ty, span)));
            }
            (_, &[only]) => return self.listed_values(only, whole, values),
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
        let mut index = 0;
        for &(mut value) in listed {
            let span = self.tree.exprs[value].span;
            if let syntax::ExprKind::Labelled(key, inner) | syntax::ExprKind::Numbered(key, inner) =
                self.tree.exprs[value].kind
            {
                let Some(position) = self.designated(whole.ty, key) else { continue };
                (index, value) = (position, inner);
            }
            let Some(part) = self.nth_part(whole, index) else {
                let message =
                    format!("`{}` has room for only {index} values", self.show_type(whole.ty));
                return self.report_with_help(
                    Code::Range,
                    span,
                    message,
                    "remove the extra values",
                );
            };
            self.listed_values(value, part, values);
            index += 1;
        }
    }

    /// Which part of a struct `.name =` means, or of an array `[index] =`.
    fn designated(&mut self, ty: TypeId, key: syntax::ExprId) -> Option<usize> {
        let syntax::Expr { kind, span, .. } = self.tree.exprs[key];
        match (&self.program.types[ty], kind) {
            (Type::Record(record), syntax::ExprKind::Name(name)) => {
                let position = record.members.iter().position(|member| member.name.symbol == name);
                self.note_member_use(ty, name, span);
                position.or_else(|| {
                    self.no_member(ty, name, span);
                    None
                })
            }
            (&Type::Array(_, length), _) => {
                Some(self.whole_constant(key, 0..=length - 1)? as usize)
            }
            _ => {
                self.report(Code::Type, span, "expected the name of a member");
                None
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
