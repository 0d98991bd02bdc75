//! Each computation in Cranelift's instructions, to the bit as [`Op::eval`] and [`Intrinsic::eval`]
//! define it.

use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::types::{F32, I32};
use cranelift_codegen::ir::{InstBuilder, Opcode, Value};
use multiprogs_dat::Op;

use super::words::Word;
use super::{Translator, Words};
use crate::Intrinsic;
use crate::jit::runtime;
use crate::optimise::Calc;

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

    pub(super) fn binary(&mut self, opcode: Opcode, a: Value, b: Value) -> Value {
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
                let half = self.on_floats(Opcode::Fcopysign, Word::float(0.5f32.next_down()), x);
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
        let scale = self.on_floats(Opcode::Fdiv, Word::float(1.0), length);
        self.each(Opcode::Fmul, vector, [scale; 3]).map(|scaled| {
            let [zero, scaled] = [Word::ZERO, scaled].map(|word| self.float(word));
            Word::Value(self.cursor.ins().select(is_zero, zero, scaled))
        })
    }
}
