//! Chooses the opcodes for each operator, and builds those that version 6 lacks out of the others.

use multiprogs_dat::Opcode;

use super::Checker;
use crate::program::{Constant, ExprId, ExprKind};
use crate::source::Span;
use crate::syntax::{Binary, Unary};
use crate::types::{FLOAT, INT, Type, TypeId, UNKNOWN, VARIANT, VECTOR};
use crate::{Code, Target};

/// The opcodes of an operator for floats and for ints, where there are any.
fn number_opcodes(operator: Binary) -> [Option<Opcode>; 2] {
    let both = |float, int| [Some(float), Some(int)];
    match operator {
        Binary::Add => both(Opcode::ADD_F, Opcode::ADD_I),
        Binary::Subtract => both(Opcode::SUB_F, Opcode::SUB_I),
        Binary::Multiply => both(Opcode::MUL_F, Opcode::MUL_I),
        Binary::Divide => both(Opcode::DIV_F, Opcode::DIV_I),
        Binary::BitAnd => both(Opcode::BITAND, Opcode::BITAND_I),
        Binary::BitOr => both(Opcode::BITOR, Opcode::BITOR_I),
        Binary::Less => both(Opcode::LT, Opcode::LT_I),
        Binary::LessEqual => both(Opcode::LE, Opcode::LE_I),
        Binary::Greater => both(Opcode::GT, Opcode::GT_I),
        Binary::GreaterEqual => both(Opcode::GE, Opcode::GE_I),
        Binary::Equal => both(Opcode::EQ_F, Opcode::EQ_I),
        Binary::NotEqual => both(Opcode::NE_F, Opcode::NE_I),
        Binary::And => both(Opcode::AND, Opcode::AND_I),
        Binary::Or => both(Opcode::OR, Opcode::OR_I),
        Binary::BitXor => [None, Some(Opcode::BITXOR_I)],
        Binary::ShiftLeft => [None, Some(Opcode::LSHIFT_I)],
        Binary::ShiftRight => [None, Some(Opcode::RSHIFT_I)],
        Binary::Remainder | Binary::BitClear => [None, None],
    }
}

impl Checker<'_> {
    pub(super) fn unary(&mut self, operator: Unary, operand: ExprId, span: Span) -> ExprId {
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
                    if ty == VECTOR || ty == INT { ty } else { FLOAT },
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
        let (left, right) = (self.type_of(a), self.type_of(b));
        let result = match (left, right) {
            _ if matches!(operator, Binary::And | Binary::Or) => {
                Some(self.logic(operator, a, b, span))
            }
            (FLOAT | INT, FLOAT | INT) => Some(self.numbers(operator, a, b, span)),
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

    pub(super) fn is_whole_float(&self, expr: ExprId) -> bool {
        let bits =
            self.known(expr).and_then(Constant::words).filter(|_| self.type_of(expr) == FLOAT);
        bits.is_some_and(|[bits, ..]| f32::from_bits(bits).fract() == 0.0)
    }

    /// An int that meets a float becomes one, except where the operator or the literal wants ints.
    fn numbers(&mut self, operator: Binary, a: ExprId, b: ExprId, span: Span) -> ExprId {
        let ints = [a, b].iter().filter(|&&operand| self.type_of(operand) == INT).count();
        let is_wide = |operand| matches!(self.known(operand), Some(Constant::Wide(_)));
        let wants_ints = match operator {
            Binary::ShiftLeft | Binary::ShiftRight => ints > 0 || self.target == Target::Fte,
            Binary::BitAnd | Binary::BitOr | Binary::BitXor | Binary::BitClear => ints > 0,
            Binary::Remainder if ints == 1 => self.is_whole_float(a) || self.is_whole_float(b),
            _ => ints == 2 || (ints == 1 && (is_wide(a) || is_wide(b))),
        };
        let has_ints =
            self.target == Target::Fte || (self.known(a).is_some() && self.known(b).is_some());
        if wants_ints
            && !has_ints
            && let Binary::Equal | Binary::NotEqual = operator
        {
            return self.compare_words(operator, a, b, span);
        }
        let ty = if wants_ints && has_ints { INT } else { FLOAT };
        let (a, b) = (self.convert(a, ty), self.convert(b, ty));
        let result = self.arithmetic(operator, a, b, ty, span);
        // Floats that are shifted as ints still give a float, as they do where there are no ints.
        if ints == 0 && ty == INT { self.convert(result, FLOAT) } else { result }
    }

    /// An operator on two floats or two ints.
    fn arithmetic(
        &mut self,
        operator: Binary,
        a: ExprId,
        b: ExprId,
        ty: TypeId,
        span: Span,
    ) -> ExprId {
        match number_opcodes(operator)[usize::from(ty == INT)] {
            Some(opcode) => self.operation(opcode, a, b, ty, span),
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
            | (Type::Pointer(_), Type::Pointer(_)) => {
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
            if self.type_of(operand) == INT { self.convert(operand, FLOAT) } else { operand }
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
            (&Type::Pointer(target), Binary::Add, Type::Float | Type::Int) => {
                self.offset_pointer(a, b, stride(target), span)
            }
            (Type::Float | Type::Int, Binary::Add, &Type::Pointer(target)) => {
                self.offset_pointer(b, a, stride(target), span)
            }
            (&Type::Pointer(target), Binary::Subtract, Type::Float | Type::Int) => {
                self.offset_pointer(a, b, -stride(target), span)
            }
            (&Type::Pointer(target), Binary::Subtract, Type::Pointer(_)) => {
                let bytes_each = self.literal(Constant::int(4 * stride(target)), INT, span);
                let bytes = self.arithmetic(operator, a, b, INT, span);
                self.arithmetic(Binary::Divide, bytes, bytes_each, INT, span)
            }
            (
                Type::Pointer(_),
                Binary::Less | Binary::LessEqual | Binary::Greater | Binary::GreaterEqual,
                Type::Pointer(_),
            ) => self.arithmetic(operator, a, b, INT, span),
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
        if self.ty == INT { value } else { self.with_number(value, Binary::BitOr, 0.0) }
    }

    fn derive(&mut self, operator: Binary, a: ExprId, b: ExprId) -> ExprId {
        let (whole, removed) = match operator {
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
