//! Conversions between types: the implicit ones, casts, and truth.

use multiprogs_dat::Opcode;

use super::Checker;
use crate::Code;
use crate::program::{Constant, ExprId, ExprKind};
use crate::types::{FLOAT, INT, Type, TypeId, UNKNOWN, VARIANT, VECTOR, VOID};

impl Checker<'_> {
    /// The same words, seen as another type.
    pub(super) fn retype(&mut self, expr: ExprId, ty: TypeId) -> ExprId {
        let span = self.span_of(expr);
        match self.known(expr).filter(|_| {
            self.wants_constant || matches!(self.body.exprs[expr].kind, ExprKind::Constant(_))
        }) {
            Some(constant) => {
                self.literal(constant.words().map_or(constant, Constant::Bits), ty, span)
            }
            None => self.node(ExprKind::Part(expr, 0), ty, span),
        }
    }

    pub(super) fn is_null(&self, expr: ExprId) -> bool {
        matches!(self.type_of(expr), FLOAT | INT | VARIANT)
            && self.known(expr) == Some(Constant::NULL)
    }

    /// Makes a value fit where `to` is needed. One that goes into a `__variant` keeps its own type.
    pub(super) fn convert(&mut self, expr: ExprId, to: TypeId) -> ExprId {
        let (from, span) = (self.type_of(expr), self.span_of(expr));
        let types = &self.program.types;
        if types.same(from, to) {
            return expr;
        }
        let is_loose = |ty: TypeId| ty == VOID || ty == VARIANT;
        match (&types[from], &types[to]) {
            (&Type::Array(element, _), &Type::Pointer(target)) if types.same(element, target) => {
                let first = self.part(expr, 0, element, span);
                return self.address_of(first, span);
            }
            _ if types.is_aggregate(from) || types.is_aggregate(to) || from == VOID => {
                return self.mismatch(expr, to);
            }
            (_, Type::Variant) => return expr,
            (Type::Float, Type::Int) => return self.float_to_int(expr),
            (Type::Int, Type::Float) => {
                return self.operation(Opcode::CONV_ITOF, expr, None, FLOAT, span);
            }
            (Type::Variant, _) => {}
            _ if self.is_null(expr) => return self.literal(Constant::NULL, to, span),
            (&Type::Field(a), &Type::Field(b)) | (&Type::Pointer(a), &Type::Pointer(b))
                if is_loose(a) || is_loose(b) => {}
            (Type::Function(_), Type::Function(_)) => {
                self.report_conversion(Code::Signature, expr, to)
            }
            (Type::Field(_), Type::Field(_)) | (Type::Pointer(_), Type::Pointer(_)) => {
                self.report_conversion(Code::Conversion, expr, to)
            }
            _ => return self.mismatch(expr, to),
        }
        self.retype(expr, to)
    }

    fn float_to_int(&mut self, expr: ExprId) -> ExprId {
        match self.known(expr) {
            Some(Constant::Wide(whole)) => {
                self.literal(Constant::int(whole as i32), INT, self.span_of(expr))
            }
            _ => self.operation(Opcode::CONV_FTOI, expr, None, INT, self.span_of(expr)),
        }
    }

    pub(super) fn report_conversion(&mut self, code: Code, expr: ExprId, to: TypeId) {
        let message = format!(
            "expected `{}`, found `{}`",
            self.show_type(to),
            self.show_type(self.type_of(expr))
        );
        self.report(code, self.span_of(expr), message);
    }

    fn mismatch(&mut self, expr: ExprId, to: TypeId) -> ExprId {
        self.report_conversion(Code::Type, expr, to);
        self.unknown(self.span_of(expr))
    }

    /// Floats and ints convert; between other types of one word, a cast keeps the bits.
    pub(super) fn cast(&mut self, expr: ExprId, to: TypeId) -> ExprId {
        let (from, types) = (self.type_of(expr), &self.program.types);
        let is_word = |ty: TypeId| {
            types.words(ty) == 1 && !types.is_aggregate(ty) && ty != VOID && ty != UNKNOWN
        };
        let are_numbers = matches!((from, to), (FLOAT | INT, FLOAT | INT));
        if to == VOID
            || (to == VARIANT && !types.is_aggregate(from))
            || (is_word(from) && is_word(to) && !are_numbers)
        {
            self.retype(expr, to)
        } else {
            self.convert(expr, to)
        }
    }

    /// A value of one word that a jump can test.
    pub(super) fn truth(&mut self, expr: ExprId) -> ExprId {
        let span = self.span_of(expr);
        match self.type_of(expr) {
            VECTOR => {
                let zero = self.literal(Constant::NULL, VECTOR, span);
                self.operation(Opcode::NE_V, expr, zero, FLOAT, span)
            }
            VARIANT => self.retype(expr, FLOAT),
            VOID => {
                self.report_with_help(
                    Code::Conversion,
                    span,
                    "this has no value to test",
                    "make the function return one",
                );
                expr
            }
            ty if self.program.types.is_aggregate(ty) => self.mismatch(expr, FLOAT),
            _ => expr,
        }
    }
}
