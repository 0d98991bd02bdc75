//! Computations. Each gives the bits that [`Op::eval`] or the [`Intrinsic`] does.

use std::mem::offset_of;

use multiprogs_dat::{Op, truncate};

use super::Emitter;
use super::conditions::constant_last;
use super::operands::{FloatOperand, Place, Value, at};
use super::registers::{Gpr, RAX, RCX, Xmm};
use crate::execute::Machine;
use crate::image::Intrinsic;
use crate::memory::Random;
use crate::native::runtime::{Service, context};
use crate::optimise::Calc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FloatOp {
    Add,
    Subtract,
    Multiply,
    Divide,
}

const SIGN: u32 = 1 << 31;
/// The modes of `vroundss`.
const DOWN: i8 = 9;
const UP: i8 = 10;

impl Emitter<'_> {
    pub(super) fn compute(
        &mut self,
        calc: Calc,
        to: Place,
        [a, b]: [Place; 2],
        is_entangled: bool,
    ) {
        use FloatOp::*;
        use Op::*;
        let op = match calc {
            Calc::Op(op) => op,
            Calc::Intrinsic(intrinsic) => return self.intrinsic(intrinsic, to, a, is_entangled),
            Calc::Text(NeW) => {
                self.fetch(RAX, a);
                self.fetch(RCX, b);
                self.assist(Service::CompareStrings, 0);
                return self.assign(to, Value::Int(RAX));
            }
            Calc::Text(_) => return self.truth(calc, to, [a, b], 1f32.to_bits()),
        };
        let float_op = match op {
            AddF | AddV => Add,
            SubF | SubV => Subtract,
            MulF | MulVF | MulFV => Multiply,
            DivF | DivVF => Divide,
            Dot => return self.scalar(to, |this| this.dot(a, b)),
            BitAndF | BitOrF | BitClearF => {
                return self.scalar(to, |this| this.on_flags(op, a, b, to));
            }
            IntToFloat => {
                return self.scalar(to, |this| {
                    let int = this.float_in(a, 0);
                    this.convert_int(int, to)
                });
            }
            EqI | NeI | LtI | LeI | GtI | GeI | AndI | OrI | NotI => {
                return self.truth(calc, to, [a, b], 1);
            }
            EqF | NeF | LtF | LeF | GtF | GeF | AndF | OrF | NotF | EqV | NeV | NotV | EqW
            | NeW | NotW => return self.truth(calc, to, [a, b], 1f32.to_bits()),
            _ => {
                self.on_ints(op, a, b);
                return self.assign(to, Value::Int(RAX));
            }
        };
        let [first, second, width] = op.widths();
        let part = |place: Place, width: u8, word: u8| place.part(word.min(width - 1));
        self.each_word(to, width, is_entangled, |this, word, to| {
            this.arithmetic(float_op, part(a, first, word), part(b, second, word), to)
        });
    }

    fn scalar(&mut self, to: Place, compute: impl FnOnce(&mut Self) -> Xmm) {
        let result = compute(self);
        self.assign(to, Value::Float(result));
    }

    /// Computes every word of a result before it stores any. `compute` is given the place of the
    /// word, if it may overwrite that early.
    pub(super) fn each_word(
        &mut self,
        to: Place,
        width: u8,
        is_entangled: bool,
        mut compute: impl FnMut(&mut Self, u8, Option<Place>) -> Xmm,
    ) {
        let mut results = [0; 3];
        for (word, result) in (0..width).zip(&mut results) {
            *result = compute(self, word, (!is_entangled).then(|| to.part(word)));
        }
        for (word, result) in (0..width).zip(results) {
            self.assign(to.part(word), Value::Float(result));
        }
    }

    pub(super) fn arithmetic(&mut self, op: FloatOp, a: Place, b: Place, to: Option<Place>) -> Xmm {
        let (a, b) = self.float_operands(op, a, b);
        let target = self.float_target(to);
        self.float_instruction(op, target, a, b);
        target
    }

    fn float_operands(&mut self, op: FloatOp, a: Place, b: Place) -> (Xmm, FloatOperand) {
        let commutes = op == FloatOp::Add || op == FloatOp::Multiply;
        let is_better_first = commutes && matches!(self.value(b, true), Value::Float(_));
        let (a, b) = if is_better_first { (b, a) } else { (a, b) };
        (self.float_in(a, 0), self.float_operand(b))
    }

    fn float_instruction(&mut self, op: FloatOp, to: Xmm, a: Xmm, b: FloatOperand) {
        macro_rules! emit {
            ($mnemonic:ident) => {
                match b {
                    FloatOperand::Register(b) => asm!(self.assembler; $mnemonic Rx(to), Rx(a), Rx(b)),
                    FloatOperand::Memory(address) => at!(self; [$mnemonic Rx(to), Rx(a), DWORD] address),
                }
            };
        }
        match op {
            FloatOp::Add => emit!(vaddss),
            FloatOp::Subtract => emit!(vsubss),
            FloatOp::Multiply => emit!(vmulss),
            FloatOp::Divide => emit!(vdivss),
        }
    }

    fn dot(&mut self, a: Place, b: Place) -> Xmm {
        let sum = self.arithmetic(FloatOp::Multiply, a.part(0), b.part(0), None);
        for word in 1..3 {
            let (a, b) = self.float_operands(FloatOp::Multiply, a.part(word), b.part(word));
            self.float_instruction(FloatOp::Multiply, 0, a, b);
            self.float_instruction(FloatOp::Add, sum, sum, FloatOperand::Register(0));
        }
        sum
    }

    /// `&`, `|` and `&~` of floats, without leaving the float registers.
    fn on_flags(&mut self, op: Op, a: Place, b: Place, to: Place) -> Xmm {
        let (a, b) = if op == Op::BitClearF { (a, b) } else { constant_last(a, b) };
        for (scratch, place) in [(0, a), (1, b)] {
            if let Some(bits) = place.constant() {
                self.load_float(scratch, Value::Constant(truncate(f32::from_bits(bits)) as u32));
            } else {
                let float = self.float_in(place, scratch);
                asm!(self.assembler; vcvttps2dq Rx(scratch), Rx(float));
            }
        }
        match op {
            Op::BitAndF => asm!(self.assembler; vpand xmm0, xmm0, xmm1),
            Op::BitOrF => asm!(self.assembler; vpor xmm0, xmm0, xmm1),
            _ => asm!(self.assembler; vpandn xmm0, xmm1, xmm0),
        }
        self.convert_int(0, to)
    }

    /// The float of the int that a float register holds.
    fn convert_int(&mut self, int: Xmm, to: Place) -> Xmm {
        let target = self.float_target(Some(to));
        asm!(self.assembler; vcvtdq2ps Rx(target), Rx(int));
        target
    }

    pub(super) fn truncate(&mut self, to: Gpr, float: Place) {
        match self.float_operand(float) {
            FloatOperand::Register(float) => asm!(self.assembler; vcvttss2si Rd(to), Rx(float)),
            FloatOperand::Memory(address) => at!(self; [vcvttss2si Rd(to), DWORD] address),
        }
    }

    fn truth(&mut self, calc: Calc, to: Place, [a, b]: [Place; 2], if_true: u32) {
        let condition = self.test(calc, a, b);
        self.set_if(condition);
        if if_true != 1 {
            asm!(self.assembler; neg eax; and eax, if_true as i32);
        }
        self.assign(to, Value::Int(RAX));
    }

    /// Leaves the result in `eax`.
    fn on_ints(&mut self, op: Op, a: Place, b: Place) {
        if op == Op::FloatToInt {
            return self.truncate(RAX, a);
        }
        self.fetch(RAX, a);
        self.fetch(RCX, b);
        match op {
            Op::AddI => asm!(self.assembler; add eax, ecx),
            Op::SubI => asm!(self.assembler; sub eax, ecx),
            Op::MulI => asm!(self.assembler; imul eax, ecx),
            Op::BitAndI => asm!(self.assembler; and eax, ecx),
            Op::BitOrI => asm!(self.assembler; or eax, ecx),
            Op::BitXorI => asm!(self.assembler; xor eax, ecx),
            Op::ShiftLeftI => asm!(self.assembler; shl eax, cl),
            Op::ShiftRightI => asm!(self.assembler; sar eax, cl),
            Op::Offset => asm!(self.assembler; lea eax, [rax + rcx * 4]),
            Op::DivI => {
                // The processor can trap when it divides by 0 or by -1.
                let (awkward, resume) = self.detour(Service::Divide, 0, context!(assist));
                asm!(self.assembler; lea edx, [rcx + 1]; cmp edx, 1; jbe =>awkward; cdq; idiv ecx; =>resume);
            }
            _ => self.give_up(()),
        }
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic, to: Place, a: Place, is_entangled: bool) {
        match intrinsic {
            Intrinsic::Length => self.scalar(to, |this| this.length(a)),
            Intrinsic::Normalize => self.normalize(to, a, is_entangled),
            Intrinsic::Random => self.scalar(to, |this| this.random(to)),
            Intrinsic::NextEntity => self.next_entity(to, a),
            Intrinsic::Round => self.scalar(to, |this| this.round(a, to)),
            Intrinsic::Floor | Intrinsic::Ceil | Intrinsic::Abs | Intrinsic::Sqrt => {
                let (x, target) = (self.float_in(a, 0), self.float_target(Some(to)));
                match intrinsic {
                    Intrinsic::Floor => {
                        asm!(self.assembler; vroundss Rx(target), Rx(x), Rx(x), DOWN)
                    }
                    Intrinsic::Ceil => asm!(self.assembler; vroundss Rx(target), Rx(x), Rx(x), UP),
                    Intrinsic::Sqrt => asm!(self.assembler; vsqrtss Rx(target), Rx(x), Rx(x)),
                    _ => {
                        self.load_float(1, Value::Constant(!SIGN));
                        asm!(self.assembler; vandps Rx(target), Rx(x), xmm1);
                    }
                }
                self.assign(to, Value::Float(target));
            }
        }
    }

    fn length(&mut self, vector: Place) -> Xmm {
        let square = self.dot(vector, vector);
        asm!(self.assembler; vsqrtss Rx(square), Rx(square), Rx(square));
        square
    }

    fn normalize(&mut self, to: Place, vector: Place, is_entangled: bool) {
        let length = self.length(vector);
        // `xmm1` is the scale, and `eax` a mask that is zero if the length is.
        self.load_float(1, Value::Constant(1f32.to_bits()));
        asm!(self.assembler
            ; vdivss xmm1, xmm1, Rx(length)
            ; vmovd eax, Rx(length)
            ; neg eax
            ; sbb eax, eax
        );
        self.floats.locked &= !(1 << length);
        self.each_word(to, 3, is_entangled, |this, word, to| {
            let (x, target) = (this.float_in(vector.part(word), 0), this.float_target(to));
            asm!(this.assembler
                ; vmulss Rx(target), Rx(x), xmm1
                ; vmovd xmm0, eax
                ; vandps Rx(target), Rx(target), xmm0
            );
            target
        });
    }

    /// Adds just under a half, away from zero, and truncates.
    fn round(&mut self, x: Place, to: Place) -> Xmm {
        self.fetch(RAX, x);
        let x = self.float_in(x, 0);
        asm!(self.assembler
            ; and eax, SIGN as i32
            ; or eax, 0.5f32.next_down().to_bits() as i32
            ; vmovd xmm1, eax
            ; vaddss xmm0, Rx(x), xmm1
            ; vcvttps2dq xmm0, xmm0
        );
        self.convert_int(0, to)
    }

    fn random(&mut self, to: Place) -> Xmm {
        let state = offset_of!(Machine, image.random.0) as i32;
        asm!(self.assembler
            ; mov rdx, [BYTE r14 + context!(machine)]
            ; mov rax, QWORD Random::MULTIPLIER as i64
            ; imul rax, [rdx + state]
            ; mov rcx, QWORD Random::INCREMENT as i64
            ; add rax, rcx
            ; mov [rdx + state], rax
            ; shr rax, (u64::BITS - Random::BITS) as i8
            ; vmovd xmm0, eax
        );
        let target = self.convert_int(0, to);
        for (op, by) in [(FloatOp::Add, 0.5), (FloatOp::Multiply, 1.0 / (1 << Random::BITS) as f32)]
        {
            let by = self.float_operand(Place::float(by));
            self.float_instruction(op, target, target, by);
        }
        target
    }

    fn next_entity(&mut self, to: Place, after: Place) {
        let entities = &self.machine.memory.entities;
        let count = offset_of!(Machine, image.memory.entities.count) as i32;
        let [next, none, end] = [(); 3].map(|()| self.assembler.new_dynamic_label());
        let after = self.int_in(after, RAX);
        // That leaves its index in `edx`, which is beyond the count if it is no entity.
        self.compare_with_entities(after);
        asm!(self.assembler
            ; mov rax, [BYTE r14 + context!(machine)]
            ; mov eax, [rax + count]
            ; mov rcx, QWORD entities.live.as_ptr().expose_provenance() as i64
            ; =>next
            ; inc rdx
            ; cmp rdx, rax
            ; jae BYTE =>none
            ; cmp BYTE [rcx + rdx], 0
            ; je BYTE =>next
            ; imul eax, edx, self.machine.stride() as i32
            ; jmp BYTE =>end
            ; =>none
            ; xor eax, eax
            ; =>end
        );
        self.assign(to, Value::Int(RAX));
    }
}
