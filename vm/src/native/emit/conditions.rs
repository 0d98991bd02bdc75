//! Comparisons and logic: each leaves its answer in the processor's flags.

use std::ops::Not;

use dynasmrt::DynamicLabel;
use multiprogs_dat::{Op, truncate};

use super::Emitter;
use super::operands::{FloatOperand, Place, Value, at};
use super::registers::{Gpr, RAX, RCX};
use crate::native::runtime::{Service, context};
use crate::optimise::Calc;

/// A float is true unless all of these bits are zero.
const MAGNITUDE: u32 = !(1 << 31);

#[derive(Clone, Copy)]
enum Flags {
    Zero,
    Above,
    AboveOrEqual,
    Less,
    Greater,
    /// Of floats, which may also be unordered.
    Equal,
}

/// Some flags, and whether they must be so or must not.
#[derive(Clone, Copy)]
pub(super) struct Condition(Flags, bool);

impl Not for Condition {
    type Output = Condition;

    fn not(self) -> Condition {
        Condition(self.0, !self.1)
    }
}

const ZERO: Condition = Condition(Flags::Zero, true);

impl Emitter<'_> {
    pub(super) fn jump_if(&mut self, Condition(flags, wanted): Condition, to: DynamicLabel) {
        match (flags, wanted) {
            (Flags::Zero, true) => asm!(self.assembler; jz =>to),
            (Flags::Zero, false) => asm!(self.assembler; jnz =>to),
            (Flags::Above, true) => asm!(self.assembler; ja =>to),
            (Flags::Above, false) => asm!(self.assembler; jna =>to),
            (Flags::AboveOrEqual, true) => asm!(self.assembler; jae =>to),
            (Flags::AboveOrEqual, false) => asm!(self.assembler; jnae =>to),
            (Flags::Less, true) => asm!(self.assembler; jl =>to),
            (Flags::Less, false) => asm!(self.assembler; jnl =>to),
            (Flags::Greater, true) => asm!(self.assembler; jg =>to),
            (Flags::Greater, false) => asm!(self.assembler; jng =>to),
            (Flags::Equal, true) => {
                let unordered = self.assembler.new_dynamic_label();
                asm!(self.assembler; jp BYTE =>unordered; je =>to; =>unordered);
            }
            (Flags::Equal, false) => asm!(self.assembler; jne =>to; jp =>to),
        }
    }

    /// Leaves 1 or 0 in `eax`.
    pub(super) fn set_if(&mut self, Condition(flags, wanted): Condition) {
        match flags {
            Flags::Zero => asm!(self.assembler; setz al),
            Flags::Above => asm!(self.assembler; seta al),
            Flags::AboveOrEqual => asm!(self.assembler; setae al),
            Flags::Less => asm!(self.assembler; setl al),
            Flags::Greater => asm!(self.assembler; setg al),
            Flags::Equal => asm!(self.assembler; sete al; setnp cl; and al, cl),
        }
        asm!(self.assembler; movzx eax, al);
        if !wanted {
            asm!(self.assembler; xor eax, 1);
        }
    }

    /// When the result of a comparison, of logic or of `&` is not zero.
    pub(super) fn test(&mut self, calc: Calc, a: Place, b: Place) -> Condition {
        use Op::*;
        let op = match calc {
            Calc::Op(op) => op,
            Calc::Text(NeW) => return !self.is_same_text(a, b),
            Calc::Text(_) => return self.is_same_text(a, b),
            Calc::Intrinsic(_) => return self.give_up(ZERO),
        };
        match op {
            EqF => self.is_same_float(a, b),
            NeF => !self.is_same_float(a, b),
            GtF => self.order_floats(a, b, Flags::Above),
            LtF => self.order_floats(b, a, Flags::Above),
            GeF => self.order_floats(a, b, Flags::AboveOrEqual),
            LeF => self.order_floats(b, a, Flags::AboveOrEqual),
            EqV => self.is_same_vector(a, b),
            NeV => !self.is_same_vector(a, b),
            EqW | EqI => self.order_ints(a, b, Flags::Zero),
            NeW | NeI => !self.order_ints(a, b, Flags::Zero),
            LtI => self.order_ints(a, b, Flags::Less),
            GeI => !self.order_ints(a, b, Flags::Less),
            GtI => self.order_ints(a, b, Flags::Greater),
            LeI => !self.order_ints(a, b, Flags::Greater),
            NotF => self.lacks_bits(a, MAGNITUDE),
            NotW | NotI => self.lacks_bits(a, u32::MAX),
            NotV => self.all_lack_bits(&[a.part(0), a.part(1), a.part(2)], MAGNITUDE),
            OrF => !self.all_lack_bits(&[a, b], MAGNITUDE),
            OrI => !self.all_lack_bits(&[a, b], u32::MAX),
            AndF => self.both_have_bits(a, b, MAGNITUDE),
            AndI => self.both_have_bits(a, b, u32::MAX),
            BitAndF => self.share_flags(a, b),
            _ => self.give_up(ZERO),
        }
    }

    fn lacks_bits(&mut self, word: Place, mask: u32) -> Condition {
        match (self.value(word, false), mask) {
            (Value::Memory(address), u32::MAX) => at!(self; [cmp DWORD] address, BYTE 0),
            (Value::Memory(address), _) => at!(self; [test DWORD] address, mask as i32),
            _ => match (self.int_in(word, RAX), mask) {
                (gpr, u32::MAX) => asm!(self.assembler; test Rd(gpr), Rd(gpr)),
                (gpr, _) => asm!(self.assembler; test Rd(gpr), mask as i32),
            },
        }
        ZERO
    }

    fn all_lack_bits(&mut self, words: &[Place], mask: u32) -> Condition {
        self.fetch(RAX, words[0]);
        for &word in &words[1..] {
            let word = self.int_in(word, RCX);
            asm!(self.assembler; or eax, Rd(word));
        }
        asm!(self.assembler; test eax, mask as i32);
        ZERO
    }

    fn both_have_bits(&mut self, a: Place, b: Place, mask: u32) -> Condition {
        self.lacks_bits(a, mask);
        asm!(self.assembler; setnz dl);
        self.lacks_bits(b, mask);
        asm!(self.assembler; setnz al; test al, dl);
        !ZERO
    }

    /// A test of flags need not convert the common bits back to a float.
    fn share_flags(&mut self, a: Place, b: Place) -> Condition {
        let (a, b) = constant_last(a, b);
        self.truncate(RAX, a);
        if let Some(flags) = b.constant() {
            asm!(self.assembler; test eax, truncate(f32::from_bits(flags)));
        } else {
            self.truncate(RCX, b);
            asm!(self.assembler; test eax, ecx);
        }
        !ZERO
    }

    /// Its scratch register is `ecx`.
    pub(super) fn compare_ints(&mut self, a: Gpr, b: Place) {
        match b.constant() {
            Some(b) => asm!(self.assembler; cmp Rd(a), b as i32),
            None => {
                let b = self.int_in(b, RCX);
                asm!(self.assembler; cmp Rd(a), Rd(b));
            }
        }
    }

    fn order_ints(&mut self, a: Place, b: Place, flags: Flags) -> Condition {
        if let (Value::Memory(address), Some(b)) = (self.value(a, false), b.constant()) {
            at!(self; [cmp DWORD] address, b as i32);
        } else {
            let a = self.int_in(a, RAX);
            self.compare_ints(a, b);
        }
        Condition(flags, true)
    }

    /// Unordered floats come out as below, so only the two conditions "above" are false for them.
    fn order_floats(&mut self, a: Place, b: Place, flags: Flags) -> Condition {
        let a = self.float_in(a, 0);
        match self.float_operand(b) {
            FloatOperand::Register(b) => asm!(self.assembler; vucomiss Rx(a), Rx(b)),
            FloatOperand::Memory(address) => at!(self; [vucomiss Rx(a), DWORD] address),
        }
        Condition(flags, true)
    }

    /// Apart from the two zeros, equal numbers have equal bits.
    fn is_same_float(&mut self, a: Place, b: Place) -> Condition {
        let (a, b) = constant_last(a, b);
        match b.constant().map(f32::from_bits) {
            Some(0.0) => self.lacks_bits(a, MAGNITUDE),
            Some(number) if !number.is_nan() => self.order_ints(a, b, Flags::Zero),
            _ => self.order_floats(a, b, Flags::Equal),
        }
    }

    fn is_same_vector(&mut self, a: Place, b: Place) -> Condition {
        asm!(self.assembler; mov eax, 1);
        for word in 0..3 {
            let (a, b) = (self.float_in(a.part(word), 0), self.float_in(b.part(word), 1));
            asm!(self.assembler; vcmpeqss xmm0, Rx(a), Rx(b); vmovd ecx, xmm0; and eax, ecx);
        }
        !ZERO
    }

    fn is_same_text(&mut self, a: Place, b: Place) -> Condition {
        let (a, b) = constant_last(a, b);
        self.identify(a);
        match b.constant().and_then(|string| self.machine.strings.lasting_identity(string)) {
            Some(identity) => asm!(self.assembler; cmp eax, identity as i32 + 1),
            None => {
                // The fields of both strings and of the result may have taken every spare int.
                let first = self.float_target(None);
                asm!(self.assembler; vmovd Rx(first), eax);
                self.identify(b);
                asm!(self.assembler; vmovd ecx, Rx(first); cmp eax, ecx);
            }
        }
        ZERO
    }

    /// Leaves in `eax` one more than the identity of a string.
    fn identify(&mut self, string: Place) {
        let (unknown, resume) = self.detour(Service::Identify, 0, context!(assist));
        self.fetch(RCX, string);
        asm!(self.assembler
            ; cmp ecx, self.machine.strings.identities.len() as i32
            ; jae =>unknown
            ; mov rax, [BYTE r14 + context!(identities)]
            ; mov eax, [rax + rcx * 4]
            ; test eax, eax
            ; jz =>unknown
            ; =>resume
        );
    }
}

/// The operands of something symmetrical, in the order that instructions take them.
pub(super) fn constant_last(a: Place, b: Place) -> (Place, Place) {
    if a.constant().is_some() { (b, a) } else { (a, b) }
}
