//! Checks an expression by handing each form to the module that knows it.

use super::Checker;
use crate::Code;
use crate::lexer::{Literal, vector_value};
use crate::program::{Constant, ExprId, ExprKind};
use crate::source::Span;
use crate::syntax::{self, Binary, ExprKind as Syntax, Unary};
use crate::types::{FLOAT, INT, STRING, TypeId, VARIANT, VECTOR};

impl Checker<'_> {
    pub(super) fn expression_as(&mut self, id: syntax::ExprId, ty: TypeId) -> ExprId {
        let value = self.expression(id);
        self.convert(value, ty)
    }

    /// An expression whose value is used.
    pub(super) fn expression(&mut self, id: syntax::ExprId) -> ExprId {
        let value = self.place_or_value(id);
        self.check_readable(value);
        value
    }

    /// Version 6 can write through a pointer, but not read.
    fn check_readable(&mut self, value: ExprId) {
        if let ExprKind::Dereference(_) = self.root(value) {
            self.require_fte("reading through a pointer", self.span_of(value));
        }
    }

    fn pair(&mut self, a: syntax::ExprId, b: syntax::ExprId) -> (ExprId, ExprId) {
        (self.expression(a), self.expression(b))
    }

    fn place_or_value(&mut self, id: syntax::ExprId) -> ExprId {
        let syntax::Expr { kind, span, .. } = self.tree.exprs[id];
        match kind {
            Syntax::Literal(literal) => self.source_literal(literal, span),
            Syntax::Name(name) => self.name_value(name, span),
            Syntax::Unary(operator, operand) => {
                let operand = self.expression(operand);
                self.unary(operator, operand, span)
            }
            Syntax::Binary(operator, a, b) => {
                if matches!(operator, Binary::And | Binary::Or) {
                    self.warn_of_precedence(a, b);
                }
                let (a, b) = self.pair(a, b);
                self.binary(operator, a, b, span)
            }
            Syntax::Assign(None, place, value) => self.assignment(place, value, span),
            Syntax::Assign(Some(operator), place, value) => {
                let (place, value) = self.pair(place, value);
                self.update(place, operator, value, false, span)
            }
            Syntax::Step { operator, place, yields_old } => {
                let (place, one) = (self.expression(place), self.number(1.0, FLOAT, span));
                self.update(place, operator, one, yields_old, span)
            }
            Syntax::Choice(condition, then, otherwise) => {
                self.choice(condition, then, otherwise, span)
            }
            Syntax::Comma(first, second) => {
                let (first, second) = self.pair(first, second);
                self.node(ExprKind::Sequence(first, second), self.type_of(second), span)
            }
            Syntax::Member(object, member) => self.member_or_field(object, member, span),
            Syntax::Index(array, index) => {
                let (array, index) = self.pair(array, index);
                self.element(array, index, span)
            }
            Syntax::Call(callee, arguments) => {
                self.call(callee, &self.tree.expr_lists[arguments], span)
            }
            Syntax::Cast(ty, value) => {
                let (ty, value) = (self.resolve(ty), self.expression(value));
                self.cast(value, ty)
            }
            Syntax::Vector(parts) => self.vector(&self.tree.expr_lists[parts], span),
            Syntax::List(_) => {
                self.reject(Code::Type, span, "a list can only initialise an array or a struct")
            }
        }
    }

    fn assignment(&mut self, place: syntax::ExprId, value: syntax::ExprId, span: Span) -> ExprId {
        let is_computed = matches!(
            self.tree.exprs[place].kind,
            Syntax::Binary(..) | Syntax::Unary(Unary::Not, _)
        );
        let (place, value) = (self.place_or_value(place), self.expression(value));
        // id's compiler stores into the temporary, and the result is the right side.
        if is_computed {
            self.report(
                Code::AssignValue,
                self.span_of(place),
                "this is a computed value, so assigning to it changes nothing",
            );
            return self.node(ExprKind::Sequence(place, value), self.type_of(value), span);
        }
        if self.program.types.is_aggregate(self.type_of(place)) {
            self.check_readable(place);
        }
        self.assign(place, value, span)
    }

    fn source_literal(&mut self, literal: Literal, span: Span) -> ExprId {
        if let Literal::Vector(_) = literal
            && let text @ [b'\'', ..] = self.session.sources.text(span)
            && text.contains(&b',')
        {
            self.report_with_help(
                Code::Typo,
                span,
                "a component after a comma counts as zero",
                "separate the components with spaces",
            );
        }
        let (constant, ty) = match literal {
            Literal::Float(value) => (Constant::float(value), FLOAT),
            Literal::Wide(value) => (Constant::Wide(value.into()), FLOAT),
            Literal::Int(value) => (Constant::int(value), INT),
            Literal::String(text) => (Constant::String(text), STRING),
            Literal::Vector(bytes) => {
                (Constant::Bits(vector_value(&self.session.names, bytes).map(f32::to_bits)), VECTOR)
            }
        };
        self.literal(constant, ty, span)
    }

    /// `=` and `?:` bind more tightly than `&&` and `||`, which surprises anyone who knows C.
    fn warn_of_precedence(&mut self, left: syntax::ExprId, right: syntax::ExprId) {
        if let syntax::Expr { kind: Syntax::Assign(..), is_parenthesised: false, span, .. } =
            self.tree.exprs[left]
        {
            self.report(
                Code::AssignLogic,
                span,
                "only this much is assigned, because `=` binds more tightly than `&&` and `||`",
            );
        }
        if let syntax::Expr {
            kind: Syntax::Choice(condition, ..), is_parenthesised: false, ..
        } = self.tree.exprs[right]
        {
            let message =
                "only this is the condition, because `?:` binds more tightly than `&&` and `||`";
            self.report(Code::ChoiceLogic, self.tree.exprs[condition].span, message);
        }
    }

    fn member_or_field(
        &mut self,
        object: syntax::ExprId,
        member: syntax::ExprId,
        span: Span,
    ) -> ExprId {
        let object = self.expression(object);
        match self.tree.exprs[member] {
            syntax::Expr { kind: Syntax::Name(name), span: name_span, .. } => {
                self.member(object, name, name_span, span)
            }
            _ => {
                let field = self.expression(member);
                self.field(object, field, span)
            }
        }
    }

    fn choice(
        &mut self,
        condition: syntax::ExprId,
        then: syntax::ExprId,
        otherwise: syntax::ExprId,
        span: Span,
    ) -> ExprId {
        let condition = self.tested(condition);
        let (then, otherwise) = self.pair(then, otherwise);
        let ty = match (self.type_of(then), self.type_of(otherwise)) {
            (INT, FLOAT) | (FLOAT, INT)
                if self.is_whole_float(then) || self.is_whole_float(otherwise) =>
            {
                INT
            }
            (INT, FLOAT) | (FLOAT, INT) => FLOAT,
            (first, second) if first == VARIANT || (second != VARIANT && self.is_null(then)) => {
                second
            }
            (first, _) => first,
        };
        let (then, otherwise) = (self.convert(then, ty), self.convert(otherwise, ty));
        match self.known_truth(condition).map(|holds| if holds { then } else { otherwise }) {
            Some(chosen) if self.known(chosen).is_some() => chosen,
            _ => self.node(ExprKind::Choice { condition, then, otherwise }, ty, span),
        }
    }

    /// The test of an `if`, a loop or `?:`.
    pub(super) fn tested(&mut self, id: syntax::ExprId) -> ExprId {
        let value = self.expression(id);
        if self.type_of(value) == STRING {
            self.report(
                Code::StringTest,
                self.span_of(value),
                "a bare test of a string is true even when the string is empty",
            );
        }
        self.truth(value)
    }

    /// Which way a jump would go. Negative zero depends on the target, and is left to run time.
    pub(super) fn known_truth(&self, condition: ExprId) -> Option<bool> {
        let [bits, ..] = self.known(condition)?.words()?;
        (bits != (-0.0_f32).to_bits()).then_some(bits != 0)
    }

    /// `[x, y, z]`. Components that are left out are zero.
    pub(super) fn vector(&mut self, parts: &[syntax::ExprId], span: Span) -> ExprId {
        if parts.len() > 3 {
            return self.reject(Code::Type, span, "a vector has three components");
        }
        let parts = [0, 1, 2].map(|axis| match parts.get(axis) {
            Some(&part) => self.expression_as(part, FLOAT),
            None => self.number(0.0, FLOAT, span),
        });
        match parts.map(|part| self.known(part).and_then(Constant::words)) {
            [Some([x, ..]), Some([y, ..]), Some([z, ..])] => {
                self.literal(Constant::Bits([x, y, z]), VECTOR, span)
            }
            _ => self.node(ExprKind::Vector(parts), VECTOR, span),
        }
    }
}
