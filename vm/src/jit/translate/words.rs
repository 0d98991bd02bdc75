//! What is known of a value while translating, and how it becomes a float or an integer.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::immediates::Ieee32;
use cranelift_codegen::ir::types::{F32, I32, I64};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Type, Value};

use super::{Translator, Words};
use crate::jit::demand::Demand;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Word {
    /// It is made afresh for each use, so that it ties up no register.
    Constant(u32),
    Value(Value),
    /// The float 1 if this comparison holds, and otherwise 0.
    Truth(Value),
}

impl Word {
    pub const ZERO: Word = Word::Constant(0);

    pub fn float(value: f32) -> Word {
        Word::Constant(value.to_bits())
    }

    pub fn alone(self) -> Words {
        [self, Word::ZERO, Word::ZERO]
    }
}

/// The type for a value with these uses, if they have a preference.
pub(super) fn preferred_type(demand: Demand) -> Option<Type> {
    let float = demand.contains(Demand::FLOAT).then_some(F32);
    float.or(demand.contains(Demand::BITS).then_some(I32))
}

impl Translator<'_> {
    /// The type in which a word costs least.
    pub(super) fn type_of(&self, word: Word) -> Type {
        match word {
            Word::Value(value) => self.cursor.func.dfg.value_type(value),
            Word::Constant(_) | Word::Truth(_) => I32,
        }
    }

    pub(super) fn typed(&mut self, word: Word, ty: Type) -> Value {
        let value = match word {
            Word::Constant(bits) if ty == F32 => {
                self.cursor.ins().f32const(Ieee32::with_bits(bits))
            }
            Word::Constant(bits) => self.int(bits),
            Word::Value(value) => value,
            Word::Truth(condition) => {
                let flag = self.cursor.ins().uextend(I32, condition);
                self.cursor.ins().imul_imm_u(flag, i64::from(1f32.to_bits()))
            }
        };
        match self.type_of(Word::Value(value)) == ty {
            true => value,
            false => self.cursor.ins().bitcast(ty, MemFlagsData::new(), value),
        }
    }

    pub(super) fn float(&mut self, word: Word) -> Value {
        self.typed(word, F32)
    }

    pub(super) fn bits(&mut self, word: Word) -> Value {
        self.typed(word, I32)
    }

    pub(super) fn int(&mut self, bits: u32) -> Value {
        self.cursor.ins().iconst(I32, i64::from(bits))
    }

    pub(super) fn address(&mut self, address: usize) -> Value {
        self.cursor.ins().iconst(I64, address as i64)
    }

    pub(super) fn is_not_negative(&mut self, value: Value) -> Value {
        self.cursor.ins().icmp_imm_s(IntCC::SignedGreaterThanOrEqual, value, 0)
    }
}
