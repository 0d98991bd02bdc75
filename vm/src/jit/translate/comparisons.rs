//! Comparisons and truth, in the forms that a branch can use soonest.

use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, I32};
use cranelift_codegen::ir::{InstBuilder, InstructionData, Opcode, Value};
use multiprogs_dat::Op;

use super::facts::Fact;
use super::flags::EXACT;
use super::memory::TRUSTED;
use super::words::Word;
use super::{Translator, Words};
use crate::jit::runtime;
use crate::optimise::Calc;

impl Translator<'_> {
    /// A word that has any bit set just if the result has.
    pub(super) fn holds(&mut self, calc: Calc, a: Words, b: Words) -> Word {
        if calc != Calc::Op(Op::BitAndF) {
            return self.calculate(calc, a, b)[0];
        }
        // A test of flags need not convert the common bits back to a float.
        let [a, b] = [a[0], b[0]].map(|word| self.truncated_int(word));
        Word::Value(self.cursor.ins().band(a, b))
    }

    /// Whether a word's having any bit set equals `wanted`.
    pub(super) fn condition(&mut self, word: Word, wanted: bool) -> Value {
        let Word::Truth(truth) = word else {
            let test = if wanted { IntCC::NotEqual } else { IntCC::Equal };
            return self.compare_ints(test, word, Word::ZERO);
        };
        match self.definition(truth) {
            _ if wanted => truth,
            Some(InstructionData::IntCompare { cond, args: [a, b], .. }) => {
                self.cursor.ins().icmp(cond.complement(), a, b)
            }
            // Not every processor has a comparison for each complement.
            Some(InstructionData::FloatCompare { cond, args: [a, b], .. }) if self.is_x86 => {
                self.cursor.ins().fcmp(cond.complement(), a, b)
            }
            _ => self.cursor.ins().icmp_imm_u(IntCC::Equal, truth, 0),
        }
    }

    /// A comparison or a logical operation, as 0 or 1.
    pub(super) fn test(&mut self, op: Op, a: Words, b: Words) -> Value {
        use Op::*;
        let (x, y) = (a[0], b[0]);
        let (opcode, parts) = match op {
            EqF => return self.equality(IntCC::Equal, FloatCC::Equal, x, y),
            NeF => return self.equality(IntCC::NotEqual, FloatCC::NotEqual, x, y),
            LtF => return self.compare_floats(FloatCC::LessThan, x, y),
            LeF => return self.compare_floats(FloatCC::LessThanOrEqual, x, y),
            GtF => return self.compare_floats(FloatCC::GreaterThan, x, y),
            GeF => return self.compare_floats(FloatCC::GreaterThanOrEqual, x, y),
            EqW | EqI | NotW | NotI => return self.compare_ints(IntCC::Equal, x, y),
            NeW | NeI => return self.compare_ints(IntCC::NotEqual, x, y),
            LtI => return self.compare_ints(IntCC::SignedLessThan, x, y),
            LeI => return self.compare_ints(IntCC::SignedLessThanOrEqual, x, y),
            GtI => return self.compare_ints(IntCC::SignedGreaterThan, x, y),
            GeI => return self.compare_ints(IntCC::SignedGreaterThanOrEqual, x, y),
            NotF => return self.compare_magnitude(IntCC::Equal, x),
            AndF => (Opcode::Band, vec![self.is_true(x), self.is_true(y)]),
            OrF => (Opcode::Bor, vec![self.is_true(x), self.is_true(y)]),
            AndI => (Opcode::Band, self.parts(NeI, &[x, y], [Word::ZERO; 3])),
            OrI => (Opcode::Bor, self.parts(NeI, &[x, y], [Word::ZERO; 3])),
            EqV => (Opcode::Band, self.parts(EqF, &a, b)),
            NeV => (Opcode::Bor, self.parts(NeF, &a, b)),
            _ => (Opcode::Band, self.parts(NotF, &a, b)),
        };
        parts[1..].iter().fold(parts[0], |all, &part| self.binary(opcode, all, part))
    }

    fn parts(&mut self, op: Op, a: &[Word], b: Words) -> Vec<Value> {
        a.iter().zip(b).map(|(a, b)| self.test(op, a.alone(), b.alone())).collect()
    }

    /// A branch learns sooner from ints than from floats that it was mispredicted.
    fn equality(&mut self, of_ints: IntCC, of_floats: FloatCC, a: Word, b: Word) -> Value {
        let Word::Constant(bits) = b else { return self.compare_floats(of_floats, a, b) };
        let (wanted, is_float) = (f32::from_bits(bits), self.type_of(a) == F32);
        let is_exact = wanted.fract() == 0.0 && wanted.abs() < EXACT as f32;
        match self.converted_from(a).filter(|_| is_exact) {
            Some(lanes) => {
                let int = Word::Value(self.first_int(lanes));
                self.compare_ints(of_ints, int, Word::Constant(wanted as i32 as u32))
            }
            None if is_float || wanted.is_nan() => self.compare_floats(of_floats, a, b),
            None if wanted == 0.0 => self.compare_magnitude(of_ints, a),
            None => self.compare_ints(of_ints, a, b),
        }
    }

    pub(super) fn compare_floats(&mut self, condition: FloatCC, a: Word, b: Word) -> Value {
        let [a, b] = [a, b].map(|word| self.float(word));
        self.cursor.ins().fcmp(condition, a, b)
    }

    fn compare_ints(&mut self, condition: IntCC, a: Word, b: Word) -> Value {
        let [a, b] = [a, b].map(|word| self.bits(word));
        self.cursor.ins().icmp(condition, a, b)
    }

    /// Compares all but the sign of a word with zero.
    fn compare_magnitude(&mut self, condition: IntCC, word: Word) -> Value {
        let bits = self.bits(word);
        let magnitude = self.cursor.ins().band_imm_u(bits, i64::from(i32::MAX));
        self.cursor.ins().icmp_imm_u(condition, magnitude, 0)
    }

    fn is_true(&mut self, word: Word) -> Value {
        match word {
            Word::Truth(condition) => condition,
            _ => self.compare_magnitude(IntCC::NotEqual, word),
        }
    }

    pub(super) fn identity(&mut self, string: Word) -> Word {
        if let Word::Constant(value) = string
            && let Some(&identity) = self.plan.identities.get(&value).or((value == 0).then_some(&0))
        {
            return Word::Constant(identity);
        }
        Word::Value(self.remembered(Fact::Identity(string), |this| {
            let (value, null, count) =
                (this.bits(string), this.int(0), this.int(this.plan.layout.strings));
            let has_place = this.cursor.ins().icmp(IntCC::UnsignedLessThan, value, count);
            let index = this.cursor.ins().select(has_place, value, null);
            let place = this.element(this.plan.addresses.identities, index, size_of::<u32>());
            let successor = this.cursor.ins().load(I32, TRUSTED, place, 0);
            let identity = this.cursor.ins().iadd_imm_s(successor, -1);
            this.quickly_or(successor, identity, |this| {
                this.call_routine(runtime::identity as *const (), &[this.vm, value], I32)
            })
        }))
    }
}
