//! Checks an expression by handing each form to the module that knows it.

use multiprogs_dat::{Opcode, split_words};

use super::Checker;
use super::number::{common_type, whole_as};
use crate::lexer::{Literal, vector_value, wide_value};
use crate::names::word;
use crate::program::{Constant, ExprId, ExprKind};
use crate::source::Span;
use crate::syntax::{self, Binary, ExprKind as Syntax, Name, Unary};
use crate::types::{DOUBLE, FLOAT, INT, INT64, STRING, TypeId, UINT, UINT64, VARIANT, VECTOR};
use crate::{Code, Dialect, Target};

impl Checker<'_> {
    pub(super) fn expression_as(&mut self, id: syntax::ExprId, ty: TypeId) -> ExprId {
        let value = self.expression(id);
        self.convert(value, ty)
    }

    /// An expression whose value is used.
    pub(super) fn expression(&mut self, id: syntax::ExprId) -> ExprId {
        let value = self.place_or_value(id);
        self.read(value)
    }

    /// The value that is in a place, which for a property means calling its getter.
    pub(super) fn read(&mut self, place: ExprId) -> ExprId {
        if let Some(access) = self.access(place) {
            return self.call_property(access, None, self.span_of(place));
        }
        self.check_readable(place);
        place
    }

    /// Version 6 can write through a pointer, but not read.
    pub(super) fn check_readable(&mut self, value: ExprId) {
        if let ExprKind::Dereference(_) = self.root(value) {
            self.require_fte("reading through a pointer", self.span_of(value));
        }
    }

    fn pair(&mut self, a: syntax::ExprId, b: syntax::ExprId) -> (ExprId, ExprId) {
        (self.expression(a), self.expression(b))
    }

    /// An expression that must go through [`Checker::read`] unless it is assigned to.
    pub(super) fn place_or_value(&mut self, id: syntax::ExprId) -> ExprId {
        let syntax::Expr { kind, span, .. } = self.tree.exprs[id];
        match kind {
            Syntax::Literal(literal) => self.source_literal(literal, span),
            Syntax::Name(name) if let Some(class) = self.context.class => {
                self.name_in_class(class, name, span)
            }
            Syntax::Name(name) | Syntax::Outside(name) => self.name_value(name, span),
            Syntax::Scoped(scope, name) => self.scoped_value(scope, name, span),
            Syntax::Derived(operator, a, b) => {
                let (a, b) = self.pair(a, b);
                self.derived(operator, a, b, span)
            }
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
                let (place, value) = (self.place_or_value(place), self.expression(value));
                self.update(place, operator, value, false, span)
            }
            Syntax::Step { operator, place, yields_old } => {
                let (place, one) = (self.place_or_value(place), self.number(1.0, FLOAT, span));
                self.update(place, operator, one, yields_old, span)
            }
            Syntax::Choice(condition, then, otherwise) => {
                let (condition, (then, otherwise)) =
                    (self.tested(condition), self.pair(then, otherwise));
                self.choose(condition, then, otherwise, span)
            }
            Syntax::Fallback(value, otherwise) => {
                let (value, otherwise) = self.pair(value, otherwise);
                self.with_value(value, |checker, value| {
                    let condition = checker.condition(value);
                    checker.choose(condition, value, otherwise, span)
                })
            }
            Syntax::Comma(first, second) => {
                let (first, second) = self.pair(first, second);
                self.node(ExprKind::Sequence(first, second), self.type_of(second), span)
            }
            Syntax::Member(object, member) => {
                let object = self.place_or_value(object);
                self.member_of(object, member, span)
            }
            Syntax::Index(array, index) => {
                let array = self.place_or_value(array);
                self.index_property(array, |checker| checker.expression(index), span)
                    .unwrap_or_else(|| {
                        let (array, index) = (self.read(array), self.expression(index));
                        self.element(array, index, span)
                    })
            }
            Syntax::Cast(ty, list)
                if let Syntax::List(_) | Syntax::Code(_) = self.tree.exprs[list].kind =>
            {
                let ty = self.resolve(ty);
                self.compound_literal(list, ty, span)
            }
            Syntax::Code(_) | Syntax::Builtin(..) => {
                self.reject(Code::Type, span, "code can only initialise a function")
            }
            Syntax::SizeOf(operand) => self.size_of(operand, span),
            Syntax::Type(_) => self.reject(Code::Syntax, span, "expected a value, found a type"),
            Syntax::Omitted => self.reject(Code::Arguments, span, "this argument has no default"),
            Syntax::Labelled(..) | Syntax::Numbered(..) => {
                self.reject(Code::Syntax, span, "a value cannot be labelled here")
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
            Syntax::Binary(..) | Syntax::Unary(Unary::Not, _) | Syntax::Call(..)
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
        let wide = |bits| Constant::Bits(split_words(wide_value(&self.session.names, bits)));
        let (constant, ty) = match literal {
            Literal::Float(value) => (Constant::float(value), FLOAT),
            Literal::Whole(value) => (whole_as(value.into(), FLOAT), FLOAT),
            Literal::Uint(value) => (Constant::int(value as i32), UINT),
            Literal::Int64(bits) => (wide(bits), INT64),
            Literal::Uint64(bits) => (wide(bits), UINT64),
            Literal::Double(bits) => (wide(bits), DOUBLE),
            Literal::String(word::EMPTY) if self.dialect.contains(Dialect::NULL_EMPTY_STRING) => {
                (Constant::NULL, STRING)
            }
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

    /// `object.member`, where the member is a name or gives a field.
    pub(super) fn member_of(
        &mut self,
        object: ExprId,
        member: syntax::ExprId,
        span: Span,
    ) -> ExprId {
        let syntax::Expr { kind, span: name_span, .. } = self.tree.exprs[member];
        if let Syntax::Name(symbol) = kind {
            let key =
                |checker: &mut Self| checker.literal(Constant::String(symbol), STRING, name_span);
            return self.index_property(object, key, span).unwrap_or_else(|| {
                let object = self.read(object);
                self.member(object, Name { symbol, span: name_span }, span)
            });
        }
        let (object, member) = (self.read(object), self.expression(member));
        if matches!(kind, Syntax::Scoped(..))
            && self.program.types.signature(self.type_of(member)).is_some()
        {
            return self.bound_to(object, member);
        }
        self.field(object, member, span)
    }

    /// `condition ? then : otherwise`
    pub(super) fn choose(
        &mut self,
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
        span: Span,
    ) -> ExprId {
        let types = &self.program.types;
        let ty = match (self.type_of(then), self.type_of(otherwise)) {
            (whole, FLOAT) if whole.is_whole() && self.whole_float(otherwise).is_some() => whole,
            (FLOAT, whole) if whole.is_whole() && self.whole_float(then).is_some() => whole,
            (first, second) if first.is_number() && second.is_number() => {
                common_type(first, second)
            }
            (first, second) if first == VARIANT || (second != VARIANT && self.is_null(then)) => {
                second
            }
            (first, second) => {
                let is_shared = |&ty: &TypeId| types.ancestry(second).any(|other| other == ty);
                types.ancestry(first).find(is_shared).unwrap_or(first)
            }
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
        if self.type_of(value) == STRING && !self.dialect.contains(Dialect::IF_STRING) {
            self.report(
                Code::StringTest,
                self.span_of(value),
                "a bare test of a string is true even when the string is empty",
            );
        }
        self.condition(value)
    }

    /// A value as a jump should see it, under the flags that change that.
    fn condition(&mut self, value: ExprId) -> ExprId {
        let value = self.truth(value);
        let (ty, span) = (self.type_of(value), self.span_of(value));
        let opcode = match ty {
            STRING if self.dialect.contains(Dialect::IF_STRING) => Opcode::NE_S,
            FLOAT
                if self.dialect.contains(Dialect::IF_FLOAT) && self.target == Target::Standard =>
            {
                Opcode::NE_F
            }
            _ => return value,
        };
        let null = self.literal(Constant::NULL, ty, span);
        self.operation(opcode, value, null, FLOAT, span)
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
        self.vector_of(parts, span)
    }

    pub(super) fn vector_of(&mut self, parts: [ExprId; 3], span: Span) -> ExprId {
        match parts.map(|part| self.known(part).and_then(Constant::words)) {
            [Some([x, ..]), Some([y, ..]), Some([z, ..])] => {
                self.literal(Constant::Bits([x, y, z]), VECTOR, span)
            }
            _ => self.node(ExprKind::Vector(parts), VECTOR, span),
        }
    }
}
