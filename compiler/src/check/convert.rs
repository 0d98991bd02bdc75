//! Conversions between types: the implicit ones, casts, and truth.

use multiprogs_dat::Opcode;

use super::Checker;
use super::scope::Item;
use crate::program::{Constant, ExprId, ExprKind, Variable};
use crate::types::{FLOAT, INT, Type, TypeId, UNKNOWN, VARIANT, VECTOR, VOID};
use crate::{Code, Dialect};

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

    /// The same expression, with a type whose values are stored alike. A place stays one.
    pub(super) fn relabel(&mut self, expr: ExprId, ty: TypeId) -> ExprId {
        match self.body.exprs[expr].kind {
            _ if matches!(self.type_of(expr), UNKNOWN) || self.type_of(expr) == ty => expr,
            // What binds a name knows it by its node.
            ExprKind::Bound => self.retype(expr, ty),
            kind => self.node(kind, ty, self.span_of(expr)),
        }
    }

    /// An object as a plain entity, and an accessor as what it is for.
    #[inline]
    pub(super) fn plain(&mut self, expr: ExprId) -> ExprId {
        let ty = self.type_of(expr);
        if self.program.types.view(ty).is_none() {
            expr
        } else {
            self.relabel(expr, self.program.types.underlying(ty))
        }
    }

    /// What an operator sees: a plain value, or for an array a pointer to its start.
    #[inline]
    pub(super) fn operand(&mut self, expr: ExprId) -> ExprId {
        match self.program.types[self.type_of(expr)] {
            Type::View(_) => self.plain(expr),
            Type::Array(element, _) if self.target == crate::Target::Fte => {
                self.start_of(expr, element)
            }
            _ => expr,
        }
    }

    fn start_of(&mut self, array: ExprId, element: TypeId) -> ExprId {
        let span = self.span_of(array);
        let first = self.part(array, 0, element, span);
        self.address_of(first, span)
    }

    /// Whether an expression can stand for the null of any type, as `0` and `FALSE` do.
    pub(super) fn is_null(&self, expr: ExprId) -> bool {
        let ty = self.type_of(expr);
        let constant = match self.body.exprs[expr].kind {
            ExprKind::Variable(variable @ Variable::Global(id), 0)
                if self.program.globals[id].is_constant() =>
            {
                self.item_constant(Item::Variable(variable))
            }
            _ => self.known(expr),
        };
        (ty.is_number() || ty == VARIANT) && constant == Some(Constant::NULL)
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
            (&Type::Array(element, _), Type::Pointer(_)) => {
                let start = self.start_of(expr, element);
                return self.convert(start, to);
            }
            _ if types.is_aggregate(from) || types.is_aggregate(to) || from == VOID => {
                return self.mismatch(expr, to);
            }
            (_, Type::Variant) => return expr,
            (Type::View(_), _) | (_, Type::View(_)) => {
                let is_parent = types.ancestry(from).any(|ancestor| ancestor == to);
                if types.is_class(to)
                    && types.underlying(from) == crate::types::ENTITY
                    && !is_parent
                {
                    self.report_conversion(Code::Conversion, expr, to);
                }
                let plain = self.plain(expr);
                let converted = self.convert(plain, self.program.types.underlying(to));
                return self.relabel(converted, to);
            }
            _ if from.is_number() && to.is_number() => return self.convert_number(expr, to),
            (Type::Variant, _) => {}
            _ if self.is_null(expr) => return self.literal(Constant::NULL, to, span),
            // In `text = number = 0`, both are set to null.
            _ if let ExprKind::Assign { value, .. } = self.body.exprs[expr].kind
                && self.is_null(value) =>
            {
                let null = self.literal(Constant::NULL, to, span);
                return self.node(ExprKind::Sequence(expr, null), to, span);
            }
            (&Type::Field(a), &Type::Field(b)) | (&Type::Pointer(a), &Type::Pointer(b))
                if is_loose(a) || is_loose(b) => {}
            (Type::Function(_), Type::Function(_)) => {
                self.report_conversion(Code::Signature, expr, to)
            }
            (Type::Field(_), Type::Field(_)) | (Type::Pointer(_), Type::Pointer(_)) => {
                self.report_conversion(Code::Conversion, expr, to)
            }
            (Type::Float | Type::Int, Type::Vector) if self.function.is_some() => {
                self.report_conversion(Code::Conversion, expr, to);
                return self.cast(expr, to);
            }
            (&Type::Pointer(VOID), Type::String | Type::Function(_))
            | (Type::String | Type::Function(_), &Type::Pointer(VOID)) => {}
            _ if self.are_references(from, to)
                || (self.dialect.contains(Dialect::LAX)
                    && types.words(from) == types.words(to)) =>
            {
                self.report_conversion(Code::Conversion, expr, to)
            }
            _ => return self.mismatch(expr, to),
        }
        self.retype(expr, to)
    }

    /// Whether one type is an int and the other refers to something, so that an int can carry it.
    fn are_references(&self, from: TypeId, to: TypeId) -> bool {
        let refers = |ty| {
            matches!(
                self.program.types[ty],
                Type::Pointer(_) | Type::String | Type::Function(_) | Type::Entity
            )
        };
        let is_int = |ty| matches!(ty, INT | crate::types::UINT);
        (is_int(from) && refers(to)) || (refers(from) && is_int(to))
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

    /// Numbers convert, and one fills a vector. Between other types of one word, a cast keeps the bits.
    pub(super) fn cast(&mut self, expr: ExprId, to: TypeId) -> ExprId {
        let expr = if self.program.types.is_aggregate(to) { expr } else { self.operand(expr) };
        if self.program.types.view(to).is_some() {
            let plain = self.cast(expr, self.program.types.underlying(to));
            return self.relabel(plain, to);
        }
        if to == VECTOR && self.type_of(expr).is_number() {
            let (number, span) = (self.convert(expr, FLOAT), self.span_of(expr));
            return self.with_value(number, |checker, part| checker.vector_of([part; 3], span));
        }
        let (from, types) = (self.type_of(expr), &self.program.types);
        let is_word = |ty: TypeId| {
            types.words(ty) == 1 && !types.is_aggregate(ty) && ty != VOID && ty != UNKNOWN
        };
        let are_numbers = from.is_number() && to.is_number();
        if from == to {
            expr
        } else if to == VOID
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
        let (expr, span) = (self.operand(expr), self.span_of(expr));
        match self.type_of(expr) {
            ty if ty.is_wide() => {
                let zero = self.literal(Constant::NULL, ty, span);
                self.binary(crate::syntax::Binary::NotEqual, expr, zero, span)
            }
            crate::types::UINT => self.relabel(expr, INT),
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
            ty if self.program.types.is_aggregate(ty) => {
                let help = "test the member that you mean";
                self.report_with_help(
                    Code::Conversion,
                    span,
                    "only the first word of this is tested",
                    help,
                );
                self.retype(expr, INT)
            }
            _ => expr,
        }
    }
}
