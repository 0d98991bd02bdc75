//! Finds where each word of an operand is, and moves words between those places.

use multiprogs_dat::{RESERVED_GLOBALS, Words};

use super::Emitter;
use super::registers::{Gpr, RAX, RCX, SELF, Xmm};
use crate::execute::SITE_WORDS;
use crate::image::StateSlots;
use crate::native::ranges::Class;
use crate::native::runtime::{RECORD_BIAS, rank};
use crate::native::saved_locals;
use crate::optimise::{Body, Slot};
use crate::tiers::Workspace;

/// How many of a body's registers fit in its record.
pub(super) const RECORD_ROOM: u32 = saved_locals::FIRST - SITE_WORDS as u32;

/// A word of memory, packed so that sixteen can be compared at once. Its top two bits give its kind.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Address(u32);

impl Address {
    pub const NONE: Address = Address(0);
    pub const SELF: Address = Address::global(StateSlots::SELF);
    const GLOBAL: u32 = 1 << 30;
    const RECORD: u32 = 2 << 30;
    const FIELD: u32 = 3 << 30;
    /// A field has its entity's register above its offset.
    const OFFSET_BITS: u32 = 26;
    const OFFSET: u32 = (1 << Self::OFFSET_BITS) - 1;

    /// Anything before the entities.
    pub const fn global(address: u32) -> Address {
        Address(Self::GLOBAL | address)
    }

    pub fn in_record(word: u32) -> Address {
        Address(Self::RECORD | word)
    }

    pub fn field(entity: Gpr, offset: u32) -> Address {
        Address(Self::FIELD | u32::from(entity) << Self::OFFSET_BITS | offset)
    }

    /// A word from the byte offset that is in `eax`.
    pub fn indirect(word: u32) -> Address {
        Address(1 + word)
    }

    pub fn plus(self, words: u32) -> Address {
        Address(self.0 + words)
    }

    /// Whether it still means the same word after the current instruction.
    pub fn is_stable(self) -> bool {
        self.0 >= Self::GLOBAL
    }

    pub fn is_field(self) -> bool {
        self.0 >= Self::FIELD
    }

    /// For a field, the register that has its entity.
    pub fn entity(self) -> Option<Gpr> {
        self.is_field().then_some(((self.0 & !Self::FIELD) >> Self::OFFSET_BITS) as Gpr)
    }

    pub fn is_field_of(self, entity: Gpr) -> bool {
        self.0 & !Self::OFFSET == Address::field(entity, 0).0
    }

    pub fn is_in_record(self) -> bool {
        self.0 & Self::FIELD == Self::RECORD
    }

    /// Whether the two can be one word. Any two entities may be the same.
    fn aliases(self, other: Address) -> bool {
        let significant = if self.is_field() { Self::FIELD | Self::OFFSET } else { u32::MAX };
        (self.0 ^ other.0) & significant == 0
    }

    fn encode(self, entity_base: u32) -> Encoding {
        let index = self.0 & !Self::FIELD;
        match self.0 & Self::FIELD {
            Self::GLOBAL => {
                i8::try_from(index * 4).map_or(Encoding::Far(index as i32 * 4), Encoding::Near)
            }
            Self::RECORD => {
                let bytes = index as i32 * 4 - RECORD_BIAS as i32;
                i8::try_from(bytes).map_or(Encoding::FarInRecord(bytes), Encoding::NearInRecord)
            }
            Self::FIELD => {
                let bytes = (entity_base + (index & Self::OFFSET)) as i32 * 4;
                Encoding::Indexed((index >> Self::OFFSET_BITS) as Gpr, bytes)
            }
            _ => Encoding::Indexed(RAX, (index as i32 - 1) * 4),
        }
    }
}

/// The ways in which an instruction names an [`Address`].
pub(super) enum Encoding {
    Near(i8),
    Far(i32),
    NearInRecord(i8),
    FarInRecord(i32),
    Indexed(Gpr, i32),
}

/// Emits an instruction that has an [`Address`] between two runs of tokens.
macro_rules! at {
    ($emitter:ident; [$($before:tt)*] $address:expr $(, $($after:tt)*)?) => {{
        use $crate::native::emit::operands::Encoding::*;
        match $emitter.encode($address) {
            Near(bytes) => asm!($emitter.assembler; $($before)* [BYTE rbx + bytes] $(, $($after)*)?),
            Far(bytes) => asm!($emitter.assembler; $($before)* [rbx + bytes] $(, $($after)*)?),
            NearInRecord(bytes) => asm!($emitter.assembler; $($before)* [BYTE rbp + bytes] $(, $($after)*)?),
            FarInRecord(bytes) => asm!($emitter.assembler; $($before)* [rbp + bytes] $(, $($after)*)?),
            Indexed(index, bytes) => {
                asm!($emitter.assembler; $($before)* [rbx + Rq(index) * 1 + bytes] $(, $($after)*)?)
            }
        }
    }};
}
pub(super) use at;

/// An operand whose entity, if it has one, has been checked.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Constant(Words),
    /// One of the body's own registers.
    Register(u32),
    Memory(Address),
}

impl Place {
    pub fn word(value: u32) -> Place {
        Place::Constant([value, 0, 0])
    }

    pub fn float(value: f32) -> Place {
        Place::word(value.to_bits())
    }

    pub fn part(self, word: u8) -> Place {
        match self {
            Place::Constant(words) => Place::word(words[usize::from(word)]),
            Place::Register(first) => Place::Register(first + u32::from(word)),
            Place::Memory(first) => Place::Memory(first.plus(word.into())),
        }
    }

    pub fn constant(self) -> Option<u32> {
        if let Place::Constant([value, ..]) = self { Some(value) } else { None }
    }
}

/// Where one word is to be had.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Value {
    Constant(u32),
    Float(Xmm),
    Int(Gpr),
    Memory(Address),
}

/// The second operand of float arithmetic.
#[derive(Clone, Copy)]
pub(super) enum FloatOperand {
    Register(Xmm),
    Memory(Address),
}

impl Emitter<'_> {
    /// Rule 2, at the one place where an instruction gets its address: a field's register must still
    /// hold the value that was checked.
    #[inline]
    pub(super) fn encode(&mut self, address: Address) -> Encoding {
        if address.entity().is_some_and(|entity| self.known.entities >> entity & 1 == 0) {
            self.give_up(());
        }
        address.encode(self.machine.memory.entities.base)
    }

    /// Whether `from` is a field whose entity is in a register that is the home of part of `to`.
    pub(super) fn overwrites_entity(&self, to: Place, from: Place, width: u8) -> bool {
        let (Place::Register(first), Place::Memory(from)) = (to, from) else { return false };
        let homes = &self.homes[first as usize..][..width.into()];
        from.entity().is_some_and(|entity| homes.contains(&Some(Value::Int(entity))))
    }

    /// Rule 1: a slot lies before the entities.
    pub(super) fn slot(&mut self, slot: Slot, width: u8) -> Place {
        let (first, end) = (slot.index(), slot.index() + u32::from(width));
        match slot.as_register() {
            Some(RESERVED_GLOBALS..) if end <= self.body.registers => Place::Register(first),
            Some(_) if end <= RESERVED_GLOBALS => Place::Memory(Address::global(first)),
            None if end <= self.machine.memory.globals_end => Place::Memory(Address::global(first)),
            _ => self.give_up(Place::Memory(Address::global(0))),
        }
    }

    /// The place in the record of a register that some call keeps.
    pub(super) fn kept_address(&self, register: u32) -> Option<Address> {
        let (kept, word) = (self.body.kept, register - Body::LOCALS);
        let is_kept = kept.checked_shr(word).is_some_and(|rest| rest & 1 == 1);
        is_kept.then(|| Address::in_record(SITE_WORDS as u32 + rank(kept, word)))
    }

    /// Whether a register that has no home yet would get one of the floats, or one of the ints.
    /// Neither if there is no room, or if keeping it over calls would cost more than it saves.
    fn wanted_bank(&self, register: u32, comes_as_float: bool) -> Option<bool> {
        let range = self.ranges.registers[register as usize];
        let is_float =
            range.class == Class::Float || range.class == Class::Unknown && comes_as_float;
        let bank = if is_float { &self.floats } else { &self.ints };
        let is_worthwhile = range.is_in_tight_loop || self.kept_address(register).is_none();
        (is_worthwhile && bank.has_room(self.index)).then_some(is_float)
    }

    /// Where a register lives. If that is still open, its first value will be `first`.
    pub(super) fn home(&mut self, register: u32, first: Value) -> Value {
        if let Some(home) = self.homes[register as usize] {
            return home;
        }
        let (end, now) = (self.ranges.registers[register as usize].end, self.index);
        let home = match (self.wanted_bank(register, matches!(first, Value::Float(_))), first) {
            (Some(true), Value::Float(xmm)) if self.floats.is_free(xmm, now) => Some(first),
            (Some(true), _) => self.floats.pick(&self.known.floats, now).map(Value::Float),
            (Some(false), Value::Int(gpr)) if self.ints.is_free(gpr, now) => Some(first),
            (Some(false), _) => self.ints.pick(&self.known.ints, now).map(Value::Int),
            (None, _) => None,
        };
        match home {
            Some(Value::Float(xmm)) => self.floats.make_home(xmm, end),
            Some(Value::Int(gpr)) => self.ints.make_home(gpr, end),
            _ => {}
        }
        let home = home.unwrap_or_else(|| Value::Memory(self.spill_address(register)));
        *self.homes[register as usize].insert(home)
    }

    fn spill_address(&mut self, register: u32) -> Address {
        self.kept_address(register).unwrap_or_else(|| {
            self.spilled += 1;
            match self.spilled <= RECORD_ROOM {
                true => Address::in_record(SITE_WORDS as u32 + self.spilled - 1),
                false => Address::global(Workspace::register(&self.machine.memory, register)),
            }
        })
    }

    /// Where a word lives, whatever may mirror it.
    #[inline]
    fn locate(&mut self, place: Place) -> Value {
        match place {
            Place::Constant([value, ..]) => Value::Constant(value),
            Place::Memory(address) => Value::Memory(address),
            // Sloppy code can read a temporary that it has not set.
            Place::Register(register) => self.home(register, Value::Constant(0)),
        }
    }

    /// The best place to get a word from, if it is wanted as a float or as bits.
    #[inline]
    pub(super) fn value(&mut self, place: Place, as_float: bool) -> Value {
        let home = self.locate(place);
        let Value::Memory(address) = home else { return home };
        let int = if as_float { None } else { self.known.ints.find(address).map(Value::Int) };
        int.or_else(|| self.known.floats.find(address).map(Value::Float))
            .unwrap_or(Value::Memory(address))
    }

    pub(super) fn constant_address(&mut self, value: u32) -> Address {
        let address = self.workspace.constant(&self.machine.memory, [value, 0, 0], 1);
        Address::global(address.unwrap_or_else(|| self.give_up(0)))
    }

    pub(super) fn load_float(&mut self, to: Xmm, value: Value) {
        match value {
            Value::Float(from) if from == to => {}
            Value::Float(from) => asm!(self.assembler; vmovaps Rx(to), Rx(from)),
            Value::Int(from) => asm!(self.assembler; vmovd Rx(to), Rd(from)),
            Value::Memory(address) => at!(self; [vmovss Rx(to), DWORD] address),
            Value::Constant(0) => asm!(self.assembler; vxorps Rx(to), Rx(to), Rx(to)),
            Value::Constant(value) => {
                let address = self.constant_address(value);
                self.load_float(to, Value::Memory(address));
            }
        }
    }

    /// It leaves the flags as they are.
    pub(super) fn load_int(&mut self, to: Gpr, value: Value) {
        match value {
            Value::Int(from) if from == to => {}
            Value::Int(from) => asm!(self.assembler; mov Rd(to), Rd(from)),
            Value::Float(from) => asm!(self.assembler; vmovd Rd(to), Rx(from)),
            Value::Constant(value) => asm!(self.assembler; mov Rd(to), value as i32),
            Value::Memory(address) if to == RCX => at!(self; [mov ecx, DWORD] address),
            Value::Memory(address) => at!(self; [mov Rd(to), DWORD] address),
        }
    }

    /// A register that has a word as a float: `scratch`, unless another has it already.
    pub(super) fn float_in(&mut self, place: Place, scratch: Xmm) -> Xmm {
        match self.value(place, true) {
            Value::Float(xmm) => xmm,
            value => {
                self.load_float(scratch, value);
                scratch
            }
        }
    }

    /// The same for an operand that may as well be in memory. Its scratch register is `xmm1`.
    pub(super) fn float_operand(&mut self, place: Place) -> FloatOperand {
        match self.value(place, true) {
            Value::Memory(address) => FloatOperand::Memory(address),
            Value::Constant(value) => FloatOperand::Memory(self.constant_address(value)),
            _ => FloatOperand::Register(self.float_in(place, 1)),
        }
    }

    /// A register that has the bits of a word: `scratch`, unless another has them already.
    pub(super) fn int_in(&mut self, place: Place, scratch: Gpr) -> Gpr {
        match self.value(place, false) {
            Value::Int(gpr) => gpr,
            value => {
                self.load_int(scratch, value);
                scratch
            }
        }
    }

    /// Loads the bits of a word into a scratch register.
    pub(super) fn fetch(&mut self, scratch: Gpr, place: Place) {
        let value = self.value(place, false);
        self.load_int(scratch, value);
    }

    /// A register for one word of a result, to be picked once its operands have been found.
    /// With `to`, it may be one that holds the old value of that.
    pub(super) fn float_target(&mut self, to: Option<Place>) -> Xmm {
        let home = to.and_then(|to| match to {
            Place::Register(register) => self.homes[register as usize],
            _ => Some(self.locate(to)),
        });
        // Keeping a word in the same mirror lets that survive where paths join.
        let mirror = |address| {
            let is_spare = |&xmm: &Xmm| {
                self.floats.is_free(xmm, self.index) && self.floats.locked >> xmm & 1 == 0
            };
            self.known.floats.find(address).filter(is_spare)
        };
        let same = match home {
            Some(Value::Float(xmm)) => Some(xmm),
            Some(Value::Memory(address)) => mirror(address),
            _ => None,
        };
        let target = same.or_else(|| self.floats.pick(&self.known.floats, self.index));
        let target = target.unwrap_or_else(|| self.give_up(0));
        self.floats.locked |= 1 << target;
        self.known.floats.set(target, Address::NONE);
        target
    }

    /// Gives one word its new value. Its scratch register is `ecx`.
    pub(super) fn assign(&mut self, to: Place, value: Value) {
        let home = match to {
            Place::Register(register) => self.home(register, value),
            _ => self.locate(to),
        };
        match home {
            _ if home == value => {}
            Value::Float(xmm) => {
                self.load_float(xmm, value);
                let mirrored = if let Value::Memory(from) = value { from } else { Address::NONE };
                self.known.floats.set(xmm, mirrored);
            }
            Value::Int(gpr) => {
                self.load_int(gpr, value);
                self.known.overwrite(gpr);
                match value {
                    Value::Int(from) => self.known.copy_checks(from, gpr),
                    Value::Memory(from) if !from.is_field_of(gpr) => self.known.ints.set(gpr, from),
                    _ => {}
                }
            }
            Value::Memory(address) => self.store(address, value),
            Value::Constant(_) => self.give_up(()),
        }
    }

    pub(super) fn store(&mut self, address: Address, value: Value) {
        match value {
            Value::Constant(value) => at!(self; [mov DWORD] address, value as i32),
            Value::Float(xmm) => at!(self; [vmovss DWORD] address, Rx(xmm)),
            Value::Int(RCX) => at!(self; [mov DWORD] address, ecx),
            Value::Int(gpr) => at!(self; [mov DWORD] address, Rd(gpr)),
            Value::Memory(_) => {
                self.load_int(RCX, value);
                return self.store(address, Value::Int(RCX));
            }
        }
        self.known.forget(|other| address.aliases(other));
        match value {
            Value::Float(xmm) if super::FLOAT_POOL >> xmm & 1 == 1 => {
                self.known.floats.set(xmm, address)
            }
            Value::Int(gpr) if super::INT_POOL >> gpr & 1 == 1 => self.known.ints.set(gpr, address),
            _ => {}
        }
        if address == Address::SELF {
            self.follow_self(value);
        }
    }

    /// Keeps `r12` up with a new value of `self`, so that the next check of that need not stop.
    fn follow_self(&mut self, value: Value) {
        self.known.overwrite(SELF);
        match value {
            Value::Int(gpr) if self.known.entities >> gpr & 1 == 1 => {
                self.load_int(SELF, value);
                self.known.copy_checks(gpr, SELF);
            }
            _ => {
                self.load_int(RCX, value);
                self.compare_with_entities(RCX);
                asm!(self.assembler; cmovb r12d, ecx);
            }
        }
    }
}
