//! Chooses the opcodes for each operator, and builds those that version 6 lacks out of the others.

use multiprogs_dat::Opcode;

use super::{Checker, number};
use crate::program::{Constant, ExprId, ExprKind};
use crate::source::Span;
use crate::syntax::{Binary, Unary};
use crate::types::{DOUBLE, FLOAT, INT, INT64, STRING, Type, TypeId, UNKNOWN, VARIANT, VECTOR};
use crate::{Code, Target};

fn is_comparison(operator: Binary) -> bool {
    use Binary::*;
    matches!(operator, Less | LessEqual | Greater | GreaterEqual | Equal | NotEqual)
}

impl Checker<'_> {
    pub(super) fn unary(&mut self, operator: Unary, operand: ExprId, span: Span) -> ExprId {
        if operator == Unary::Dereference
            && let Some(property) = self.nameless_property(operand, None, span)
        {
            return property;
        }
        let operand = if operator == Unary::AddressOf { operand } else { self.operand(operand) };
        let ty = self.type_of(operand);
        match (operator, self.known(operand)) {
            (Unary::Not, _) => self.not(operand, span),
            (Unary::AddressOf, _) => self.address_of(operand, span),
            (Unary::Dereference, _) => self.dereference(operand, span),
            (Unary::Negate, Some(Constant::Wide(whole))) => {
                self.literal(Constant::Wide(-whole), FLOAT, span)
            }
            // Subtracting from zero, as other compilers do, never makes a negative zero.
            (Unary::Negate, _) => {
                let zero = self.literal(
                    Constant::NULL,
                    if ty == VECTOR || ty.is_number() { ty } else { FLOAT },
                    span,
                );
                self.binary(Binary::Subtract, zero, operand, span)
            }
            (Unary::Complement, _) => {
                let all_bits = self.number(-1.0, ty, span);
                self.binary(Binary::Subtract, all_bits, operand, span)
            }
            (Unary::Bits, _) => {
                let bits = self.convert(operand, INT);
                self.retype(bits, FLOAT)
            }
        }
    }

    fn not(&mut self, operand: ExprId, span: Span) -> ExprId {
        let ty = self.type_of(operand);
        let operand = if ty.is_number() { self.truth(operand) } else { operand };
        let (opcode, ty) = match self.program.types[self.type_of(operand)] {
            Type::Vector => (Opcode::NOT_V, FLOAT),
            Type::String => (Opcode::NOT_S, FLOAT),
            Type::Entity => (Opcode::NOT_ENT, FLOAT),
            Type::Int | Type::Pointer(_) | Type::Field(_) if self.target == Target::Fte => {
                (Opcode::NOT_I, INT)
            }
            Type::Int | Type::Pointer(_) | Type::Field(_) | Type::Function(_) => {
                (Opcode::NOT_FNC, FLOAT)
            }
            _ => {
                let value = self.truth(operand);
                return self.operation(Opcode::NOT_F, value, None, FLOAT, span);
            }
        };
        self.operation(opcode, operand, None, ty, span)
    }

    pub(super) fn binary(&mut self, operator: Binary, a: ExprId, b: ExprId, span: Span) -> ExprId {
        let (a, b) = (self.operand(a), self.operand(b));
        let (left, right) = (self.type_of(a), self.type_of(b));
        let result = match (left, right) {
            _ if matches!(operator, Binary::And | Binary::Or) => {
                Some(self.logic(operator, a, b, span))
            }
            _ if left.is_number() && right.is_number() => Some(self.numbers(operator, a, b, span)),
            (UNKNOWN, _) | (_, UNKNOWN) => Some(self.unknown(span)),
            (VARIANT, _) => {
                let a = self.retype(a, if right == VARIANT { FLOAT } else { right });
                Some(self.binary(operator, a, b, span))
            }
            (_, VARIANT) => {
                let b = self.retype(b, left);
                Some(self.binary(operator, a, b, span))
            }
            _ if matches!(operator, Binary::Equal | Binary::NotEqual) => {
                self.equality(operator, a, b, span)
            }
            (STRING, _) if operator == Binary::Add && right.is_number() => {
                let count = self.convert(b, FLOAT);
                Some(self.operation(Opcode::ADD_SF, a, count, STRING, span))
            }
            (VECTOR, _) | (_, VECTOR) => self.vectors(operator, a, b, span),
            _ => self.pointers(operator, a, b, span),
        };
        result.unwrap_or_else(|| {
            let message = format!(
                "this operator cannot combine `{}` and `{}`",
                self.show_type(left),
                self.show_type(right)
            );
            self.reject(Code::Type, span, message)
        })
    }

    /// `&&` and `||` evaluate both sides, and test the bits of strings, entities and functions.
    fn logic(&mut self, operator: Binary, a: ExprId, b: ExprId, span: Span) -> ExprId {
        let [a, b] = [a, b].map(|operand| self.truth(operand));
        if self.short_circuit && !self.body.exprs[b].effects.is_empty() {
            return self.lazy_logic(operator, a, b, span);
        }
        if (self.type_of(a), self.type_of(b), self.target) == (INT, INT, Target::Fte) {
            return self.arithmetic(operator, a, b, INT, span);
        }
        let converts = self.target == Target::Fte;
        let [a, b] = [a, b].map(|operand| {
            if converts && self.type_of(operand) == INT {
                self.convert(operand, FLOAT)
            } else {
                operand
            }
        });
        self.arithmetic(operator, a, b, FLOAT, span)
    }

    /// `a && b` as `(a && 1) ? (b && 1) : 0`, so that both sides are tested as they are without the flag.
    fn lazy_logic(&mut self, operator: Binary, a: ExprId, b: ExprId, span: Span) -> ExprId {
        let (zero, one) = (self.number(0.0, FLOAT, span), self.number(1.0, FLOAT, span));
        let (condition, second) =
            (self.logic(Binary::And, a, one, span), self.logic(Binary::And, b, one, span));
        let (then, otherwise) =
            if operator == Binary::And { (second, zero) } else { (one, second) };
        self.node(ExprKind::Choice { condition, then, otherwise }, FLOAT, span)
    }

    /// A whole number that meets a float becomes one, except where the operator or the literal
    /// wants whole numbers.
    fn numbers(&mut self, operator: Binary, a: ExprId, b: ExprId, span: Span) -> ExprId {
        let (left, right) = (self.type_of(a), self.type_of(b));
        let wholes = usize::from(left.is_whole()) + usize::from(right.is_whole());
        let is_exact = |operand| matches!(self.known(operand), Some(Constant::Wide(_)));
        let is_shift = matches!(operator, Binary::ShiftLeft | Binary::ShiftRight);
        let wants_whole = match operator {
            _ if is_shift => wholes > 0 || self.target == Target::Fte,
            Binary::BitAnd | Binary::BitOr | Binary::BitXor | Binary::BitClear => {
                wholes > 0 || left == DOUBLE || right == DOUBLE
            }
            Binary::Remainder if wholes == 1 => {
                self.whole_float(a).or(self.whole_float(b)).is_some()
            }
            _ => wholes == 2 || (wholes == 1 && (is_exact(a) || is_exact(b))),
        };
        let as_whole = |ty| match ty {
            FLOAT => INT,
            DOUBLE => INT64,
            whole => whole,
        };
        let mut ty = match wants_whole {
            true if is_shift => as_whole(left),
            true => number::common_type(as_whole(left), as_whole(right)),
            false => number::common_type(left, right),
        };
        let is_constant = self.known(a).is_some() && self.known(b).is_some();
        if wants_whole && is_comparison(operator) && !self.has_ints && !is_constant {
            if let Binary::Equal | Binary::NotEqual = operator {
                let (a, b) = (self.convert(a, ty), self.convert(b, ty));
                return self.compare_words(operator, a, b, span);
            }
            ty = FLOAT;
        }
        // Version 6 can still mask and shift a float by an int constant.
        if wants_whole
            && self.target != Target::Fte
            && !is_constant
            && [a, b].iter().all(|&it| self.type_of(it) == FLOAT || self.known(it).is_some())
        {
            ty = FLOAT;
        }
        let (a, b) =
            (self.convert(a, ty), self.convert(b, if is_shift && ty != FLOAT { INT } else { ty }));
        let result = self.arithmetic(operator, a, b, ty, span);
        // Floats that are treated as whole numbers still give a float, as they do where there are none.
        if wholes == 0 && wants_whole {
            self.convert(result, number::common_type(left, right))
        } else {
            result
        }
    }

    /// An operator on two numbers of one type.
    fn arithmetic(
        &mut self,
        operator: Binary,
        a: ExprId,
        b: ExprId,
        ty: TypeId,
        span: Span,
    ) -> ExprId {
        let result = if ty != FLOAT && is_comparison(operator) { INT } else { ty };
        match number::opcode(operator, ty) {
            Some(opcode) => self.operation(opcode, a, b, result, span),
            None => self.with_value(a, |checker, a| {
                checker.with_value(b, |checker, b| {
                    Formula { checker, ty, span }.derive(operator, a, b)
                })
            }),
        }
    }

    fn equality(&mut self, operator: Binary, a: ExprId, b: ExprId, span: Span) -> Option<ExprId> {
        let ty = self.type_of(if self.is_null(a) { b } else { a });
        let [a, b] = [a, b]
            .map(|operand| if self.is_null(operand) { self.convert(operand, ty) } else { operand });
        let types = &self.program.types;
        let opcodes = match (&types[self.type_of(a)], &types[self.type_of(b)]) {
            (Type::Vector, Type::Vector) => [Opcode::EQ_V, Opcode::NE_V],
            (Type::String, Type::String) => [Opcode::EQ_S, Opcode::NE_S],
            (Type::Entity, Type::Entity) => [Opcode::EQ_E, Opcode::NE_E],
            (Type::Function(_), Type::Function(_))
            | (Type::Field(_), Type::Field(_))
            | (Type::Pointer(_) | Type::Int, Type::Pointer(_))
            | (Type::Pointer(_), Type::Int) => {
                return Some(self.compare_words(operator, a, b, span));
            }
            _ => return None,
        };
        Some(self.operation(opcodes[usize::from(operator == Binary::NotEqual)], a, b, FLOAT, span))
    }

    fn compare_words(&mut self, operator: Binary, a: ExprId, b: ExprId, span: Span) -> ExprId {
        let opcode = if operator == Binary::Equal { Opcode::EQ_FNC } else { Opcode::NE_FNC };
        self.operation(opcode, a, b, FLOAT, span)
    }

    fn vectors(&mut self, operator: Binary, a: ExprId, b: ExprId, span: Span) -> Option<ExprId> {
        let [a, b] = [a, b].map(|operand| {
            if self.type_of(operand).is_number() { self.convert(operand, FLOAT) } else { operand }
        });
        let (opcode, ty) = match (self.type_of(a), operator, self.type_of(b)) {
            (VECTOR, Binary::Add, VECTOR) => (Opcode::ADD_V, VECTOR),
            (VECTOR, Binary::Subtract, VECTOR) => (Opcode::SUB_V, VECTOR),
            (VECTOR, Binary::Multiply, VECTOR) => (Opcode::MUL_V, FLOAT),
            (
                VECTOR,
                Binary::BitAnd
                | Binary::BitOr
                | Binary::BitXor
                | Binary::BitClear
                | Binary::Remainder,
                VECTOR,
            ) => {
                return Some(self.with_value(a, |checker, a| {
                    checker.with_value(b, |checker, b| checker.by_component(operator, a, b, span))
                }));
            }
            (VECTOR, Binary::Multiply, FLOAT) => (Opcode::MUL_VF, VECTOR),
            (FLOAT, Binary::Multiply, VECTOR) => (Opcode::MUL_FV, VECTOR),
            (VECTOR, Binary::Divide, FLOAT) if self.target == Target::Fte => {
                (Opcode::DIV_VF, VECTOR)
            }
            (VECTOR, Binary::Divide, FLOAT) => {
                let one = self.number(1.0, FLOAT, span);
                let reciprocal = self.operation(Opcode::DIV_F, one, b, FLOAT, span);
                return Some(self.operation(Opcode::MUL_VF, a, reciprocal, VECTOR, span));
            }
            _ => return None,
        };
        Some(self.operation(opcode, a, b, ty, span))
    }

    fn by_component(&mut self, operator: Binary, a: ExprId, b: ExprId, span: Span) -> ExprId {
        let parts = [0, 1, 2].map(|axis| {
            let [a, b] = [a, b].map(|vector| self.part(vector, axis, FLOAT, span));
            self.arithmetic(operator, a, b, FLOAT, span)
        });
        self.node(ExprKind::Vector(parts), VECTOR, span)
    }

    fn pointers(&mut self, operator: Binary, a: ExprId, b: ExprId, span: Span) -> Option<ExprId> {
        let types = &self.program.types;
        let stride = |target: TypeId| types.words(target) as i32;
        Some(match (&types[self.type_of(a)], operator, &types[self.type_of(b)]) {
            (&Type::Pointer(target), Binary::Add, _) if self.type_of(b).is_number() => {
                self.offset_pointer(a, b, stride(target), span)
            }
            (_, Binary::Add, &Type::Pointer(target)) if self.type_of(a).is_number() => {
                self.offset_pointer(b, a, stride(target), span)
            }
            (&Type::Pointer(target), Binary::Subtract, _) if self.type_of(b).is_number() => {
                self.offset_pointer(a, b, -stride(target), span)
            }
            (&Type::Pointer(target), Binary::Subtract, Type::Pointer(_)) => {
                let bytes_each = self.literal(Constant::int(4 * stride(target)), INT, span);
                let bytes = self.arithmetic(operator, a, b, INT, span);
                self.arithmetic(Binary::Divide, bytes, bytes_each, INT, span)
            }
            (Type::Pointer(_), _, other)
                if is_comparison(operator)
                    && (matches!(other, Type::Pointer(_)) || self.is_null(b)) =>
            {
                self.arithmetic(operator, a, b, INT, span)
            }
            _ => return None,
        })
    }
}

/// Builds an operator that has no opcode, on numbers of one type.
struct Formula<'a, 'b> {
    checker: &'a mut Checker<'b>,
    ty: TypeId,
    span: Span,
}

impl Formula<'_, '_> {
    fn apply(&mut self, a: ExprId, operator: Binary, b: ExprId) -> ExprId {
        self.checker.arithmetic(operator, a, b, self.ty, self.span)
    }

    fn with_number(&mut self, a: ExprId, operator: Binary, number: f32) -> ExprId {
        let number = self.checker.number(number, self.ty, self.span);
        self.apply(a, operator, number)
    }

    fn truncate(&mut self, value: ExprId) -> ExprId {
        match self.ty {
            FLOAT => self.with_number(value, Binary::BitOr, 0.0),
            DOUBLE => {
                let whole = self.checker.convert(value, INT64);
                self.checker.convert(whole, DOUBLE)
            }
            _ => value,
        }
    }

    fn derive(&mut self, operator: Binary, a: ExprId, b: ExprId) -> ExprId {
        let (whole, removed) = match operator {
            Binary::Greater => return self.apply(b, Binary::Less, a),
            Binary::GreaterEqual => return self.apply(b, Binary::LessEqual, a),
            Binary::BitClear => (a, self.apply(a, Binary::BitAnd, b)),
            Binary::BitXor => (self.apply(a, Binary::BitOr, b), self.apply(a, Binary::BitAnd, b)),
            Binary::Remainder => {
                let quotient = self.apply(a, Binary::Divide, b);
                let times = self.truncate(quotient);
                (a, self.apply(b, Binary::Multiply, times))
            }
            _ => return self.shift(operator, a, b),
        };
        self.apply(whole, Binary::Subtract, removed)
    }

    fn shift(&mut self, operator: Binary, value: ExprId, count: ExprId) -> ExprId {
        let (ty, span, power) = (self.ty, self.span, self.power_of_two(count));
        self.checker.with_value(power, |checker, power| {
            let mut formula = Formula { checker, ty, span };
            if operator == Binary::ShiftLeft {
                let whole = formula.truncate(value);
                return formula.apply(whole, Binary::Multiply, power);
            }
            let mask = formula.with_number(power, Binary::Multiply, -1.0);
            let kept = formula.apply(value, Binary::BitAnd, mask);
            formula.apply(kept, Binary::Divide, power)
        })
    }

    /// The product, over the five low bits of `count`, of 2 to the power of each bit that is set.
    fn power_of_two(&mut self, count: ExprId) -> ExprId {
        let factors = [1_u8, 2, 4, 8, 16].map(|bit| {
            let masked = self.with_number(count, Binary::BitAnd, bit.into());
            let extra = self.with_number(
                masked,
                Binary::Multiply,
                ((1 << bit) - 1) as f32 / f32::from(bit),
            );
            self.with_number(extra, Binary::Add, 1.0)
        });
        factors[1..]
            .iter()
            .fold(factors[0], |product, &factor| self.apply(product, Binary::Multiply, factor))
    }
}
