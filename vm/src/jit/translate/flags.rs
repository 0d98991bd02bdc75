//! Floats as whole numbers. They are converted and combined in the first lane of a vector, so that
//! they never leave the float registers.

use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::types::{F32X4, I32, I32X4};
use cranelift_codegen::ir::{InstBuilder, InstructionData, MemFlagsData, Opcode, Type, Value};
use multiprogs_dat::{Op, truncate};

use super::Translator;
use super::facts::{Fact, Known};
use super::words::Word;

/// Every whole number from 0 to this is a float.
pub(super) const EXACT: i32 = 1 << 24;

impl Translator<'_> {
    pub(super) fn on_flags(&mut self, op: Op, a: Word, b: Word) -> Word {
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
            if this.is_x86 {
                let floats = this.spread(word, 2);
                return this.cursor.ins().x86_cvtt2dq(I32X4, floats);
            }
            let float = this.float(word);
            let magnitude = Word::Value(this.cursor.ins().fabs(float));
            let fits =
                this.compare_floats(FloatCC::LessThan, magnitude, Word::float(-(i32::MIN as f32)));
            let (int, least) = (this.cursor.ins().fcvt_to_sint_sat(I32, float), this.int(1 << 31));
            let int = this.cursor.ins().select(fits, int, least);
            this.cursor.ins().scalar_to_vector(I32X4, int)
        })
    }

    pub(super) fn truncated_int(&mut self, word: Word) -> Value {
        if let Word::Constant(bits) = word {
            return self.int(truncate(f32::from_bits(bits)) as u32);
        }
        let lanes = self.truncated_lanes(word);
        self.first_int(lanes)
    }

    pub(super) fn first_int(&mut self, lanes: Value) -> Value {
        // The first lane of floats is free to take, and that of ints is not.
        let lanes = self.cursor.ins().bitcast(F32X4, MemFlagsData::new(), lanes);
        let first = self.cursor.ins().extractlane(lanes, 0);
        self.bits(Word::Value(first))
    }

    /// A vector whose first lane is a float. Spreading a result takes time, and spreading what is
    /// loaded takes none, so up to `steps` of arithmetic are done on whole vectors.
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

    /// The ints whose first lane a float was converted from.
    pub(super) fn converted_from(&self, word: Word) -> Option<Value> {
        match self.definition(self.taken_from(word)?)? {
            InstructionData::Unary { opcode: Opcode::FcvtFromSint, arg } => Some(arg),
            _ => None,
        }
    }

    /// The vector whose first lane a float was taken from.
    fn taken_from(&self, word: Word) -> Option<Value> {
        let Word::Value(value) = word else { return None };
        match self.definition(value)? {
            InstructionData::BinaryImm8 { opcode: Opcode::Extractlane, arg, .. } => Some(arg),
            _ => None,
        }
    }

    pub(super) fn definition(&self, value: Value) -> Option<InstructionData> {
        let dfg = &self.cursor.func.dfg;
        dfg.value_def(value).inst().map(|inst| dfg.insts[inst])
    }
}
