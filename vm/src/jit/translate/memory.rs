//! Reading and writing operands. A store goes to memory at once, so a fault finds nothing pending.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F32, I8, I32, I64};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Type, Value};
use multiprogs_dat::RESERVED_GLOBALS;

use super::facts::{Fact, Known};
use super::words::{Word, preferred_type};
use super::{Translator, Words};
use crate::jit::FRAME_WORDS;
use crate::jit::demand::{self, Demand};
use crate::jit::runtime::{self, Check};
use crate::link::StateSlots;
use crate::memory::{Access, Entities};
use crate::optimise::{Body, FieldOf, Instr, Kind, Operand, Origin, Slot};

pub(super) const TRUSTED: MemFlagsData = MemFlagsData::trusted();

/// A vector that is only copied goes through float registers, of which there are more to spare.
fn type_to_load(demand: Demand, width: u8) -> Option<Type> {
    preferred_type(demand).or((width == 3).then_some(F32))
}

impl Translator<'_> {
    /// Loads the word `words` after `pointer`, as bits unless another type is wanted.
    pub(super) fn load(&mut self, pointer: Value, words: u32, ty: Option<Type>) -> Value {
        self.cursor.ins().load(ty.unwrap_or(I32), TRUSTED, pointer, (words * 4) as i32)
    }

    fn store(&mut self, pointer: Value, words: u32, word: Word) {
        let value = self.typed(word, self.type_of(word));
        self.cursor.ins().store(TRUSTED, value, pointer, (words * 4) as i32);
    }

    /// What is in a global, or in a field of an entity that has been checked.
    pub(super) fn fetch(&mut self, fact: Fact, ty: Option<Type>) -> Word {
        let value = match self.facts.recall(fact) {
            Some(Known::Stored(word)) => return word,
            // Loading it again is quicker than moving it to the other kind of register.
            Some(Known::Made(value))
                if ty.is_none_or(|ty| ty == self.type_of(Word::Value(value))) =>
            {
                return Word::Value(value);
            }
            Some(Known::Carriable(label)) if ty == Some(F32) => {
                return Word::Value(self.carry(label, fact));
            }
            _ => match fact {
                Fact::Global(address) => self.load(self.memory, address, ty),
                Fact::Field(entity, offset) => {
                    let pointer = self.unchecked_pointer(entity);
                    self.load(pointer, self.plan.layout.entities + offset, ty)
                }
                _ => unreachable!("only those are in memory"),
            },
        };
        self.facts.learn(fact, Known::Made(value));
        Word::Value(value)
    }

    fn slot(&mut self, slot: Slot, ty: Option<Type>) -> Word {
        match slot.as_register() {
            Some(register) => self.registers[register as usize],
            None => self.fetch(Fact::Global(slot.index()), ty),
        }
    }

    /// Reads an argument of an instruction whose result has these demands.
    pub(super) fn argument(&mut self, instr: &Instr, arg: usize, result: [Demand; 3]) -> Words {
        let (mut words, width) = ([Word::ZERO; 3], instr.widths[arg]);
        let entity = instr.args[arg].field().map(|field| self.entity(field));
        for (index, word) in (0..width.into()).zip(&mut words) {
            let demand = demand::of_argument(instr, arg, result[index as usize]);
            let ty = type_to_load(demand, width);
            *word = match (instr.args[arg], entity) {
                _ if demand.is_empty() => continue,
                (Operand::Constant(value), _) => Word::Constant(value[index as usize]),
                (Operand::Slot(first), _) => self.slot(first.plus(index), ty),
                (Operand::Field(field), Some((entity, _))) => {
                    self.fetch(Fact::Field(entity, field.offset + index), ty)
                }
                _ => continue,
            };
        }
        words
    }

    pub(super) fn write(&mut self, instr: &Instr, words: Words, demands: [Demand; 3]) {
        let words = (0..instr.widths[3].into()).zip(words).zip(demands);
        match instr.to {
            Operand::Slot(first) => {
                words.for_each(|((index, word), demand)| self.set(first.plus(index), word, demand));
            }
            Operand::Field(field) => {
                let entity = self.writable(field, instr.origin);
                words.for_each(|((index, word), _)| {
                    self.set_field(entity, field.offset + index, word)
                });
            }
            Operand::None | Operand::Constant(_) => {}
        }
    }

    fn set(&mut self, slot: Slot, word: Word, demand: Demand) {
        let Some(register) = slot.as_register() else {
            let (fact, known) = (Fact::Global(slot.index()), Known::Stored(word));
            if self.facts.recall(fact) != Some(known) {
                self.store(self.memory, slot.index(), word);
            }
            return self.facts.learn(fact, known);
        };
        self.registers[register as usize] = word;
        if demand.contains(Demand::HOME) {
            self.send_home(register, word);
        }
    }

    pub(super) fn send_home(&mut self, register: u32, word: Word) {
        let Some(local) = register.checked_sub(Body::LOCALS) else {
            return self.store(self.memory, register, word);
        };
        let frame = self.remembered(Fact::Frame, |this| {
            let frames = this.address(this.plan.addresses.frames);
            let offset =
                this.cursor.ins().ishl_imm_u(this.depth, i64::from((FRAME_WORDS * 4).ilog2()));
            this.cursor.ins().iadd(frames, offset)
        });
        self.store(frame, local, word);
    }

    fn set_field(&mut self, (entity, pointer): (Word, Value), offset: u32, word: Word) {
        let word = self.guarded(Fact::Field(entity, offset), word);
        self.store(pointer, self.plan.layout.entities + offset, word);
        // Any two entities may be the same one.
        self.facts.forget(|known| matches!(known, Fact::Field(_, other) if other == offset));
        self.facts.learn(Fact::Field(entity, offset), Known::Stored(word));
    }

    /// Checks the entity of a field. Gives it, and the memory's address plus it.
    pub(super) fn entity(&mut self, field: FieldOf) -> (Word, Value) {
        let (entity, layout) = (self.slot(field.entity, Some(I32)), &self.plan.layout);
        let pointer = self.remembered(Fact::Entity(entity), |this| {
            let value = this.bits(entity);
            let index = this.quotient(value);
            let is_entity = this.cursor.ins().icmp_imm_u(
                IntCC::UnsignedLessThan,
                index,
                i64::from(layout.capacity),
            );
            this.require(is_entity, Check::Entity, field.origin, Some(value));
            this.offset_by(value)
        });
        (entity, pointer)
    }

    /// Takes it that a register holds an entity.
    pub(super) fn trust(&mut self, register: Slot) {
        let entity = self.slot(register, Some(I32));
        self.unchecked_pointer(entity);
    }

    /// The memory's address plus a value that must have passed as an entity on every path here.
    fn unchecked_pointer(&mut self, entity: Word) -> Value {
        self.remembered(Fact::Entity(entity), |this| {
            let value = this.bits(entity);
            this.offset_by(value)
        })
    }

    /// As [`Entities::quotient`].
    fn quotient(&mut self, entity: Value) -> Value {
        let product = self.cursor.ins().imul_imm_u(entity, i64::from(self.plan.layout.inverse));
        self.cursor.ins().rotr_imm_u(product, i64::from(Entities::ALIGNMENT_BITS))
    }

    /// The entity just after this one is nearly always in use. Anything else is left to the machine.
    pub(super) fn next_entity(&mut self, entity: Word) -> Value {
        let (entity, layout) = (self.bits(entity), &self.plan.layout);
        let next = self.cursor.ins().iadd_imm_u(entity, i64::from(layout.stride));
        let index = self.quotient(entity);
        let last = self.int(layout.capacity - 1);
        let has_next = self.cursor.ins().icmp(IntCC::UnsignedLessThan, index, last);
        let (after, world) = (self.cursor.ins().iadd_imm_s(index, 1), self.int(0));
        let place = self.cursor.ins().select(has_next, after, world);
        let place = self.element(self.plan.addresses.live, place, size_of::<bool>());
        let is_live = self.cursor.ins().load(I8, TRUSTED, place, 0);
        let is_next = self.cursor.ins().band(is_live, has_next);
        self.quickly_or(is_next, next, |this| {
            this.call_routine(runtime::next_entity as *const (), &[this.vm, entity], I32)
        })
    }

    /// The address of an element of an array, for a 32-bit index and a size that is a power of two.
    pub(super) fn element(&mut self, array: usize, index: Value, size: usize) -> Value {
        let (array, index) = (self.address(array), self.cursor.ins().uextend(I64, index));
        let offset = self.cursor.ins().ishl_imm_u(index, i64::from(size.ilog2()));
        self.cursor.ins().iadd(array, offset)
    }

    fn offset_by(&mut self, entity: Value) -> Value {
        let offset = self.cursor.ins().uextend(I64, entity);
        self.cursor.ins().iadd(self.memory, offset)
    }

    /// [`Translator::entity`], for a store by the statement at `origin`.
    pub(super) fn writable(&mut self, field: FieldOf, origin: Origin) -> (Word, Value) {
        let (entity, pointer) = self.entity(field);
        if self.plan.layout.is_world_protected
            && self.facts.recall(Fact::Writable(entity)).is_none()
        {
            let mut value = self.bits(entity);
            match self.guard {
                // A store that is not made passes, and so shows nothing of its entity.
                Some(guard) => {
                    let not_the_world = self.int(1);
                    value = self.cursor.ins().select(guard, value, not_the_world);
                }
                None => self.facts.learn(Fact::Writable(entity), Known::Made(pointer)),
            }
            self.require(value, Check::Writable, origin, None);
        }
        (entity, pointer)
    }

    pub(super) fn state(&mut self, instr: &Instr, frame: Word, think: Word) {
        let Operand::Field(nextthink) = instr.args[2] else { return };
        let entity = self.entity(nextthink);
        let time = self.slot(Slot::global(StateSlots::TIME), Some(F32));
        let [time, interval] =
            [time, Word::float(StateSlots::INTERVAL)].map(|word| self.float(word));
        let when = self.cursor.ins().fadd(time, interval);
        self.set_field(entity, nextthink.offset, Word::Value(when));
        self.set_field(entity, self.plan.layout.frame_field, frame);
        self.set_field(entity, self.plan.layout.think_field, think);
    }

    pub(super) fn load_indirect(&mut self, index: usize, a: Word, b: Word) {
        let (instr, demands) = (&self.plan.instrs[index], self.demands.results[index]);
        let (pointer, width) = (self.locate(index, a, b), instr.widths[3]);
        let words = [0, 1, 2].map(|word| match demands[word] {
            demand if demand.is_empty() => Word::ZERO,
            demand => Word::Value(self.load(pointer, word as u32, type_to_load(demand, width))),
        });
        self.write(instr, words, demands);
    }

    pub(super) fn store_indirect(&mut self, index: usize, a: Word, b: Word, words: Words) {
        let (pointer, width) = (self.locate(index, a, b), self.plan.instrs[index].widths[2]);
        (0..width.into()).zip(words).for_each(|(offset, word)| self.store(pointer, offset, word));
        self.facts.forget(|known| matches!(known, Fact::Global(_) | Fact::Field(..)));
    }

    /// The address that the field or pointer instruction at `index` reaches.
    fn locate(&mut self, index: usize, a: Word, b: Word) -> Value {
        let offset = match self.plan.instrs[index].kind {
            Kind::LoadPointer(width) | Kind::StorePointer(width) => {
                let (offset, is_global) = self.among_globals(a, b, width);
                self.quickly_or(is_global, offset, |this| this.reach(index, a, b))
            }
            Kind::LoadField(width) => self.variable_field(index, a, b, width, Access::Watched),
            Kind::StoreField(width) => self.variable_field(index, a, b, width, Access::Plain),
            _ => self.reach(index, a, b),
        };
        self.cursor.ins().iadd(self.memory, offset)
    }

    /// The offset of a field that is not constant. The machine deals with one that is stricter than
    /// `needed`, with a value that is no entity, and with the world if that might be written.
    pub(super) fn variable_field(
        &mut self,
        index: usize,
        a: Word,
        b: Word,
        width: u8,
        needed: Access,
    ) -> Value {
        let ([entity, field], layout) = ([a, b].map(|word| self.bits(word)), &self.plan.layout);
        let least = i64::from(needed == Access::Plain);
        let number = self.quotient(entity);
        let number = self.cursor.ins().iadd_imm_s(number, -least);
        let mut is_good = self.cursor.ins().icmp_imm_u(
            IntCC::UnsignedLessThan,
            number,
            i64::from(layout.capacity) - least,
        );
        let beyond = self.int(Entities::MAX_STRIDE);
        let place = self.cursor.ins().umin(field, beyond);
        let place = self.element(self.plan.addresses.access, place, size_of::<Access>());
        for word in 0..width {
            let access = self.cursor.ins().load(I8, TRUSTED, place, i32::from(word));
            let is_open = self.cursor.ins().icmp_imm_u(
                IntCC::UnsignedGreaterThanOrEqual,
                access,
                needed as i64,
            );
            is_good = self.cursor.ins().band(is_good, is_open);
        }
        let bytes = self.cursor.ins().ishl_imm_u(field, 2);
        let bytes = self.cursor.ins().iadd(entity, bytes);
        let bytes = self.cursor.ins().iadd_imm_u(bytes, i64::from(layout.entities) * 4);
        let offset = self.cursor.ins().uextend(I64, bytes);
        self.quickly_or(is_good, offset, |this| this.reach(index, a, b))
    }

    /// The offset of an array's element, and whether that is a good pointer into the globals.
    fn among_globals(&mut self, array: Word, index: Word, width: u8) -> (Value, Value) {
        let [pointer, index] = [array, index].map(|word| self.bits(word));
        let last = self.plan.layout.globals_end - u32::from(width) - RESERVED_GLOBALS;
        let scaled = self.cursor.ins().ishl_imm_u(index, 2);
        let bytes = self.cursor.ins().iadd(pointer, scaled);
        let relative = self.cursor.ins().iadd_imm_s(bytes, -4 * i64::from(RESERVED_GLOBALS));
        // Rotating makes a misaligned offset too large.
        let word = self.cursor.ins().rotr_imm_u(relative, 2);
        let mut is_good =
            self.cursor.ins().icmp_imm_u(IntCC::UnsignedLessThanOrEqual, word, i64::from(last));
        if !matches!(array, Word::Constant(1..)) {
            let is_not_null = self.cursor.ins().icmp_imm_u(IntCC::NotEqual, pointer, 0);
            is_good = self.cursor.ins().band(is_good, is_not_null);
        }
        (self.cursor.ins().uextend(I64, bytes), is_good)
    }
}
