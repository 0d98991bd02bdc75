//! The six types of number: which opcodes compute with each, and which convert between them.

use multiprogs_dat::{Opcode, WideOp, split_words};

use super::Checker;
use super::scope::Scope;
use crate::program::{Constant, ExprId};
use crate::source::Span;
use crate::syntax::Binary;
use crate::types::{DOUBLE, FLOAT, INT, INT64, TypeId, UINT, UINT64};

/// The opcode for an operator on two numbers of one type, where there is one.
pub fn opcode(operator: Binary, ty: TypeId) -> Option<Opcode> {
    use Binary::*;
    Some(match (operator, ty) {
        (Add, FLOAT) => Opcode::ADD_F,
        (Subtract, FLOAT) => Opcode::SUB_F,
        (Multiply, FLOAT) => Opcode::MUL_F,
        (Divide, FLOAT) => Opcode::DIV_F,
        (BitAnd, FLOAT) => Opcode::BITAND,
        (BitOr, FLOAT) => Opcode::BITOR,
        (Less, FLOAT) => Opcode::LT,
        (LessEqual, FLOAT) => Opcode::LE,
        (Greater, FLOAT) => Opcode::GT,
        (GreaterEqual, FLOAT) => Opcode::GE,
        (Equal, FLOAT) => Opcode::EQ_F,
        (NotEqual, FLOAT) => Opcode::NE_F,
        (And, FLOAT) => Opcode::AND,
        (Or, FLOAT) => Opcode::OR,

        (Add, INT | UINT) => Opcode::ADD_I,
        (Subtract, INT | UINT) => Opcode::SUB_I,
        (Multiply, INT | UINT) => Opcode::MUL_I,
        (BitAnd, INT | UINT) => Opcode::BITAND_I,
        (BitOr, INT | UINT) => Opcode::BITOR_I,
        (BitXor, INT | UINT) => Opcode::BITXOR_I,
        (ShiftLeft, INT | UINT) => Opcode::LSHIFT_I,
        (Equal, INT | UINT) => Opcode::EQ_I,
        (NotEqual, INT | UINT) => Opcode::NE_I,
        (Divide, INT) => Opcode::DIV_I,
        (ShiftRight, INT) => Opcode::RSHIFT_I,
        (Less, INT) => Opcode::LT_I,
        (LessEqual, INT) => Opcode::LE_I,
        (Greater, INT) => Opcode::GT_I,
        (GreaterEqual, INT) => Opcode::GE_I,
        (And, INT) => Opcode::AND_I,
        (Or, INT) => Opcode::OR_I,
        (Divide, UINT) => Opcode::DIV_U,
        (ShiftRight, UINT) => Opcode::RSHIFT_U,
        (Less, UINT) => Opcode::LT_U,
        (LessEqual, UINT) => Opcode::LE_U,

        (Add, INT64 | UINT64) => Opcode::ADD_I64,
        (Subtract, INT64 | UINT64) => Opcode::SUB_I64,
        (Multiply, INT64 | UINT64) => Opcode::MUL_I64,
        (BitAnd, INT64 | UINT64) => Opcode::BITAND_I64,
        (BitOr, INT64 | UINT64) => Opcode::BITOR_I64,
        (BitXor, INT64 | UINT64) => Opcode::BITXOR_I64,
        (ShiftLeft, INT64 | UINT64) => Opcode::LSHIFT_I64,
        (Equal, INT64 | UINT64) => Opcode::EQ_I64,
        (NotEqual, INT64 | UINT64) => Opcode::NE_I64,
        (Divide, INT64) => Opcode::DIV_I64,
        (ShiftRight, INT64) => Opcode::RSHIFT_I64,
        (Less, INT64) => Opcode::LT_I64,
        (LessEqual, INT64) => Opcode::LE_I64,
        (Divide, UINT64) => Opcode::DIV_U64,
        (ShiftRight, UINT64) => Opcode::RSHIFT_U64,
        (Less, UINT64) => Opcode::LT_U64,
        (LessEqual, UINT64) => Opcode::LE_U64,

        (Add, DOUBLE) => Opcode::ADD_D,
        (Subtract, DOUBLE) => Opcode::SUB_D,
        (Multiply, DOUBLE) => Opcode::MUL_D,
        (Divide, DOUBLE) => Opcode::DIV_D,
        (Less, DOUBLE) => Opcode::LT_D,
        (LessEqual, DOUBLE) => Opcode::LE_D,
        (Equal, DOUBLE) => Opcode::EQ_D,
        (NotEqual, DOUBLE) => Opcode::NE_D,
        _ => return None,
    })
}

/// Whether DarkPlaces has one of the opcodes for ints that the compiler uses.
pub fn is_in_darkplaces(opcode: Opcode) -> bool {
    matches!(
        opcode,
        Opcode::ADD_I
            | Opcode::SUB_I
            | Opcode::MUL_I
            | Opcode::DIV_I
            | Opcode::BITAND_I
            | Opcode::BITOR_I
            | Opcode::EQ_I
            | Opcode::NE_I
            | Opcode::LE_I
            | Opcode::GE_I
            | Opcode::LT_I
            | Opcode::GT_I
            | Opcode::CONV_ITOF
            | Opcode::CONV_FTOI
    )
}

/// The type in which two numbers meet. As in fteqcc, a float outranks every whole type.
pub fn common_type(a: TypeId, b: TypeId) -> TypeId {
    let ranks = [DOUBLE, FLOAT, UINT64, INT64, UINT];
    ranks.into_iter().find(|&ty| ty == a || ty == b).unwrap_or(INT)
}

/// A whole number as a constant of any type of number.
pub fn whole_as(whole: i64, ty: TypeId) -> Constant {
    match ty {
        INT | UINT => Constant::int(whole as i32),
        INT64 | UINT64 => Constant::Bits(split_words(whole as u64)),
        DOUBLE => Constant::Bits(WideOp::LToD.eval(split_words(whole as u64), [0; 3])),
        _ if whole as f32 as i64 == whole => Constant::float(whole as f32),
        _ => Constant::Wide(whole),
    }
}

impl Checker<'_> {
    pub(super) fn convert_number(&mut self, expr: ExprId, to: TypeId) -> ExprId {
        let (from, span) = (self.type_of(expr), self.span_of(expr));
        let opcode = match (from, to) {
            _ if from == to => return expr,
            _ if let Some(whole) = self.whole_float(expr) => {
                return self.literal(whole_as(whole, to), to, span);
            }
            (INT | UINT, INT | UINT) | (INT64 | UINT64, INT64 | UINT64) => {
                return self.relabel(expr, to);
            }
            (FLOAT, INT) => Opcode::CONV_FTOI,
            (INT, FLOAT) => Opcode::CONV_ITOF,
            (FLOAT, DOUBLE) => Opcode::CONV_FD,
            (DOUBLE, FLOAT) => Opcode::CONV_DF,
            (FLOAT, INT64) => Opcode::CONV_FI64,
            (INT64, FLOAT) => Opcode::CONV_I64F,
            (DOUBLE, INT64) => Opcode::CONV_DI64,
            (INT64, DOUBLE) => Opcode::CONV_I64D,
            (FLOAT, UINT64) => Opcode::CONV_FU64,
            (UINT64, FLOAT) => Opcode::CONV_U64F,
            (DOUBLE, UINT64) => Opcode::CONV_DU64,
            (UINT64, DOUBLE) => Opcode::CONV_U64D,
            (INT, INT64 | UINT64) => Opcode::CONV_II64,
            (UINT, INT64 | UINT64) => Opcode::CONV_UI64,
            (INT64 | UINT64, INT | UINT) => Opcode::CONV_I64I,
            _ => {
                let wide = self.convert_number(expr, INT64);
                return self.convert_number(wide, to);
            }
        };
        self.operation(opcode, expr, None, to, span)
    }

    /// The value of a float constant that is a whole number, such as a plain literal.
    pub(super) fn whole_float(&self, expr: ExprId) -> Option<i64> {
        match self.known(expr).filter(|_| self.type_of(expr) == FLOAT)? {
            Constant::Wide(whole) => Some(whole),
            constant => {
                let value = f32::from_bits(constant.words()?[0]);
                (value.fract() == 0.0 && value.abs() < i64::MAX as f32).then_some(value as i64)
            }
        }
    }

    /// Version 6 has no opcodes for ints. As in fteqcc, the source may supply functions for them.
    pub(super) fn emulated(
        &mut self,
        opcode: Opcode,
        operands: &[ExprId],
        ty: TypeId,
        span: Span,
    ) -> Option<ExprId> {
        let name = match opcode {
            Opcode::CONV_ITOF => "itof",
            Opcode::CONV_FTOI => "ftoi",
            Opcode::ADD_SF => "AddStringFloat",
            Opcode::ADD_I => "AddInt",
            Opcode::SUB_I => "SubInt",
            Opcode::MUL_I => "MulInt",
            Opcode::DIV_I => "DivInt",
            Opcode::BITAND_I => "BitandInt",
            Opcode::BITOR_I => "BitorInt",
            Opcode::BITXOR_I => "BitxorInt",
            Opcode::LSHIFT_I => "LShiftInt",
            Opcode::RSHIFT_I => "RShiftInt",
            Opcode::RSHIFT_U => "RShiftUInt",
            _ => return None,
        };
        let item = self.scopes.get(Scope::Program, self.session.names.find(name.as_bytes())?)?;
        self.program.types.signature(self.item_type(item))?;
        let function = self.item_value(item, span);
        Some(self.plain_call(function, operands, ty, span))
    }
}
