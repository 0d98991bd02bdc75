//! Each computation in Cranelift's instructions, to the bit as [`Op::eval`] and [`Intrinsic::eval`]
//! define it.

use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F32X4, I32, I32X4};
use cranelift_codegen::ir::{InstBuilder, InstructionData, MemFlagsData, Opcode, Type, Value};
use multiprogs_dat::{Op, truncate};

use super::facts::{Fact, Known};
use super::memory::TRUSTED;
use super::words::Word;
use super::{Translator, Words};
use crate::Intrinsic;
use crate::jit::runtime;
use crate::optimise::Calc;

/// Every whole number from 0 to this is a float.
const EXACT: i32 = 1 << 24;

fn constant(value: f32) -> Word {
    Word::Constant(value.to_bits())
}

fn known(words: Words) -> Option<multiprogs_dat::Words> {
    match words {
        [Word::Constant(x), Word::Constant(y), Word::Constant(z)] => Some([x, y, z]),
        _ => None,
    }
}

impl Translator<'_> {
    pub(super) fn calculate(&mut self, calc: Calc, a: Words, b: Words) -> Words {
        if let (Calc::Op(op), Some(a), Some(b)) = (calc, known(a), known(b)) {
            return op.eval(a, b).map(Word::Constant);
        }
        match calc {
            Calc::Op(op) => self.operate(op, a, b),
            Calc::Text(op) => {
                let [a, b] = [a[0], b[0]].map(|string| self.identity(string).alone());
                self.operate(op, a, b)
            }
            Calc::Intrinsic(intrinsic) => self.intrinsic(intrinsic, a),
        }
    }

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
        let dfg = &self.cursor.func.dfg;
        match dfg.insts[dfg.value_def(truth).unwrap_inst()] {
            _ if wanted => truth,
            InstructionData::IntCompare { cond, args: [a, b], .. } => {
                self.cursor.ins().icmp(cond.complement(), a, b)
            }
            // Not every processor has a comparison for each complement.
            InstructionData::FloatCompare { cond, args: [a, b], .. } if self.is_x86 => {
                self.cursor.ins().fcmp(cond.complement(), a, b)
            }
            _ => self.cursor.ins().icmp_imm_u(IntCC::Equal, truth, 0),
        }
    }

    fn operate(&mut self, op: Op, a: Words, b: Words) -> Words {
        use Op::*;
        let (x, y) = (a[0], b[0]);
        match op {
            AddV => self.each(Opcode::Fadd, a, b),
            SubV => self.each(Opcode::Fsub, a, b),
            MulVF => self.each(Opcode::Fmul, a, [y; 3]),
            MulFV => self.each(Opcode::Fmul, [x; 3], b),
            DivVF => self.each(Opcode::Fdiv, a, [y; 3]),
            AddF => self.on_floats(Opcode::Fadd, x, y).alone(),
            SubF => self.on_floats(Opcode::Fsub, x, y).alone(),
            MulF => self.on_floats(Opcode::Fmul, x, y).alone(),
            DivF => self.on_floats(Opcode::Fdiv, x, y).alone(),
            Dot => self.dot(a, b).alone(),
            BitAndF | BitOrF | BitClearF => self.on_flags(op, x, y).alone(),
            EqF | NeF | LtF | LeF | GtF | GeF | AndF | OrF | NotF | EqV | NeV | NotV | EqW
            | NeW | NotW => Word::Truth(self.test(op, a, b)).alone(),
            EqI | NeI | LtI | LeI | GtI | GeI | AndI | OrI | NotI => {
                let condition = self.test(op, a, b);
                Word::Value(self.cursor.ins().uextend(I32, condition)).alone()
            }
            FloatToInt => Word::Value(self.truncated_int(x)).alone(),
            AddI | SubI | MulI | DivI | BitAndI | BitOrI | BitXorI | ShiftLeftI | ShiftRightI
            | IntToFloat | Offset => Word::Value(self.on_ints(op, x, y)).alone(),
        }
    }

    fn binary(&mut self, opcode: Opcode, a: Value, b: Value) -> Value {
        let ty = self.type_of(Word::Value(a));
        let (inst, dfg) = self.cursor.ins().Binary(opcode, ty, a, b);
        dfg.first_result(inst)
    }

    fn on_floats(&mut self, opcode: Opcode, a: Word, b: Word) -> Word {
        // Only the second operand of an instruction can be a constant in memory.
        let swaps = matches!((opcode, a), (Opcode::Fadd | Opcode::Fmul, Word::Constant(_)));
        let [a, b] = if swaps { [b, a] } else { [a, b] }.map(|word| self.float(word));
        Word::Value(self.binary(opcode, a, b))
    }

    fn each(&mut self, opcode: Opcode, a: Words, b: Words) -> Words {
        [0, 1, 2].map(|axis| self.on_floats(opcode, a[axis], b[axis]))
    }

    fn dot(&mut self, a: Words, b: Words) -> Word {
        let [x, y, z] = self.each(Opcode::Fmul, a, b);
        let sum = self.on_floats(Opcode::Fadd, x, y);
        self.on_floats(Opcode::Fadd, sum, z)
    }

    fn on_ints(&mut self, op: Op, a: Word, b: Word) -> Value {
        let [a, b] = [a, b].map(|word| self.bits(word));
        let opcode = match op {
            Op::AddI => Opcode::Iadd,
            Op::SubI => Opcode::Isub,
            Op::MulI => Opcode::Imul,
            Op::BitAndI => Opcode::Band,
            Op::BitOrI => Opcode::Bor,
            Op::BitXorI => Opcode::Bxor,
            Op::ShiftLeftI => Opcode::Ishl,
            Op::ShiftRightI => Opcode::Sshr,
            Op::DivI => return self.call_routine(runtime::divide_ints as *const (), &[a, b], I32),
            Op::IntToFloat => return self.cursor.ins().fcvt_from_sint(F32, a),
            _ => {
                let bytes = self.cursor.ins().ishl_imm_u(b, 2);
                return self.cursor.ins().iadd(a, bytes);
            }
        };
        self.binary(opcode, a, b)
    }

    /// A comparison or a logical operation, as 0 or 1.
    fn test(&mut self, op: Op, a: Words, b: Words) -> Value {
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

    fn definition(&self, value: Value) -> Option<InstructionData> {
        let dfg = &self.cursor.func.dfg;
        dfg.value_def(value).inst().map(|inst| dfg.insts[inst])
    }

    /// The vector whose first lane a float was taken from.
    fn taken_from(&self, word: Word) -> Option<Value> {
        let Word::Value(value) = word else { return None };
        match self.definition(value)? {
            InstructionData::BinaryImm8 { opcode: Opcode::Extractlane, arg, .. } => Some(arg),
            _ => None,
        }
    }

    /// The ints whose first lane a float was converted from.
    fn converted_from(&self, word: Word) -> Option<Value> {
        match self.definition(self.taken_from(word)?)? {
            InstructionData::Unary { opcode: Opcode::FcvtFromSint, arg } => Some(arg),
            _ => None,
        }
    }

    /// A float in every lane. Spreading a result takes time, and spreading what is loaded takes
    /// none, so up to `steps` of arithmetic are done on whole vectors.
    fn spread(&mut self, word: Word, steps: u32) -> Value {
        use Opcode::{Fadd, Fmul, Fsub};
        if let Some(lanes) = self.taken_from(word) {
            return lanes;
        }
        let float = self.float(word);
        match self.definition(float) {
            Some(InstructionData::UnaryIeee32 { imm, .. }) => self.lanes_of(F32X4, imm.bits()),
            Some(InstructionData::Binary { opcode: opcode @ (Fadd | Fsub | Fmul), args })
                if steps > 0 =>
            {
                let [a, b] = args.map(|arg| self.spread(Word::Value(arg), steps - 1));
                self.binary(opcode, a, b)
            }
            _ => self.cursor.ins().splat(F32X4, float),
        }
    }

    fn lanes_of(&mut self, ty: Type, bits: u32) -> Value {
        let lanes = self.cursor.func.dfg.constants.insert(bits.to_le_bytes().repeat(4).into());
        self.cursor.ins().vconst(ty, lanes)
    }

    fn compare_floats(&mut self, condition: FloatCC, a: Word, b: Word) -> Value {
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

    /// Flag arithmetic is done in the first lane of a vector, so that it never leaves the float
    /// registers.
    fn on_flags(&mut self, op: Op, a: Word, b: Word) -> Word {
        let [x, y] = [a, b].map(|word| self.truncated_lanes(word));
        let flags = match op {
            Op::BitAndF => self.cursor.ins().band(x, y),
            Op::BitOrF => self.cursor.ins().bor(x, y),
            _ => {
                let others = self.cursor.ins().bnot(y);
                self.cursor.ins().band(x, others)
            }
        };
        let floats = self.cursor.ins().fcvt_from_sint(F32X4, flags);
        let result = Word::Value(self.cursor.ins().extractlane(floats, 0));
        let is_small = |word| match word {
            Word::Constant(bits) => (0..=EXACT).contains(&truncate(f32::from_bits(bits))),
            _ => false,
        };
        if op == Op::BitAndF && (is_small(a) || is_small(b)) {
            self.facts.learn(Fact::Truncated(result), Known::Made(flags));
        }
        result
    }

    /// A vector whose first lane is the [`truncate`] of a float.
    fn truncated_lanes(&mut self, word: Word) -> Value {
        if let Word::Constant(bits) = word {
            return self.lanes_of(I32X4, truncate(f32::from_bits(bits)) as u32);
        }
        self.remembered(Fact::Truncated(word), |this| {
            let float = this.float(word);
            if this.is_x86 {
                let floats = this.spread(word, 2);
                return this.cursor.ins().x86_cvtt2dq(I32X4, floats);
            }
            let magnitude = Word::Value(this.cursor.ins().fabs(float));
            let fits =
                this.compare_floats(FloatCC::LessThan, magnitude, constant(-(i32::MIN as f32)));
            let (int, least) = (this.cursor.ins().fcvt_to_sint_sat(I32, float), this.int(1 << 31));
            let int = this.cursor.ins().select(fits, int, least);
            this.cursor.ins().scalar_to_vector(I32X4, int)
        })
    }

    fn truncated_int(&mut self, word: Word) -> Value {
        if let Word::Constant(bits) = word {
            return self.int(truncate(f32::from_bits(bits)) as u32);
        }
        let lanes = self.truncated_lanes(word);
        self.first_int(lanes)
    }

    fn first_int(&mut self, lanes: Value) -> Value {
        // The first lane of floats is free to take, and that of ints is not.
        let lanes = self.cursor.ins().bitcast(F32X4, MemFlagsData::new(), lanes);
        let first = self.cursor.ins().extractlane(lanes, 0);
        self.bits(Word::Value(first))
    }

    fn identity(&mut self, string: Word) -> Word {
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

    fn intrinsic(&mut self, intrinsic: Intrinsic, argument: Words) -> Words {
        let x = argument[0];
        let result = match intrinsic {
            Intrinsic::Normalize => return self.normalize(argument),
            Intrinsic::Length => self.length(argument),
            Intrinsic::Floor => self.unary(Opcode::Floor, x),
            Intrinsic::Ceil => self.unary(Opcode::Ceil, x),
            Intrinsic::Abs => self.unary(Opcode::Fabs, x),
            Intrinsic::Sqrt => self.unary(Opcode::Sqrt, x),
            Intrinsic::Round => {
                // A whole half would carry the float just below a half up to one.
                let half = self.on_floats(Opcode::Fcopysign, constant(0.5f32.next_down()), x);
                let beyond = self.on_floats(Opcode::Fadd, x, half);
                let int = self.truncated_int(beyond);
                Word::Value(self.cursor.ins().fcvt_from_sint(F32, int))
            }
            Intrinsic::Random => {
                Word::Value(self.call_routine(runtime::random as *const (), &[self.vm], I32))
            }
            Intrinsic::NextEntity => Word::Value(self.next_entity(x)),
        };
        result.alone()
    }

    fn unary(&mut self, opcode: Opcode, word: Word) -> Word {
        let float = self.float(word);
        let (inst, dfg) = self.cursor.ins().Unary(opcode, F32, float);
        Word::Value(dfg.first_result(inst))
    }

    fn length(&mut self, vector: Words) -> Word {
        let square = self.dot(vector, vector);
        self.unary(Opcode::Sqrt, square)
    }

    fn normalize(&mut self, vector: Words) -> Words {
        let length = self.length(vector);
        let is_zero = self.compare_floats(FloatCC::Equal, length, Word::ZERO);
        let scale = self.on_floats(Opcode::Fdiv, constant(1.0), length);
        self.each(Opcode::Fmul, vector, [scale; 3]).map(|scaled| {
            let [zero, scaled] = [Word::ZERO, scaled].map(|word| self.float(word));
            Word::Value(self.cursor.ins().select(is_zero, zero, scaled))
        })
    }
}
