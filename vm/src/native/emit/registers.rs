//! What the processor's registers hold while a function is being emitted.
//!
//! A register may be the *home* of one of the body's registers. It may also *mirror* a word of memory:
//! every store is made at once, so a mirror can be forgotten at any time, and only saves a load.

use super::operands::Address;

/// The number of a general or of an `xmm` register.
pub(super) type Gpr = u8;
pub(super) type Xmm = u8;

pub(super) const RAX: Gpr = 0;
pub(super) const RCX: Gpr = 1;
pub(super) const RDX: Gpr = 2;
pub(super) const SELF: Gpr = 12;

/// `rsi`, `rdi`, `r8` to `r11` and `r15`.
pub(in crate::native) const INT_POOL: u16 = 0x8fc0;
/// `xmm2` to `xmm15`.
pub(in crate::native) const FLOAT_POOL: u16 = 0xfffc;

#[inline(always)]
fn mask_of<T: Copy>(all: &[T; 16], is_wanted: impl Fn(T) -> bool) -> u16 {
    (0..16).fold(0, |mask, register| mask | u16::from(is_wanted(all[register])) << register)
}

/// The registers of one kind.
pub(super) struct Bank {
    pool: u16,
    /// How many must stay free, for the operands and results of one instruction.
    reserve: u32,
    /// For each, the first instruction at which it is no longer a home.
    free_from: [u32; 16],
    /// Those that the current instruction is using.
    pub locked: u16,
    /// The one that was picked last. Picking goes round, so that mirrors last as long as they can.
    last: u32,
}

impl Bank {
    pub fn floats() -> Bank {
        Bank { pool: FLOAT_POOL, reserve: 3, free_from: [0; 16], locked: 0, last: 0 }
    }

    pub fn ints() -> Bank {
        Bank { pool: INT_POOL, reserve: 3, ..Bank::floats() }
    }

    #[inline]
    fn free(&self, now: u32) -> u16 {
        mask_of(&self.free_from, |from| from <= now) & self.pool
    }

    pub fn is_free(&self, register: u8, now: u32) -> bool {
        self.pool >> register & 1 == 1 && self.free_from[usize::from(register)] <= now
    }

    /// Whether one more can be a home.
    pub fn has_room(&self, now: u32) -> bool {
        self.free(now).count_ones() > self.reserve
    }

    /// Locks a free register, if possible one that mirrors nothing.
    pub fn pick(&mut self, mirrors: &Mirrors, now: u32) -> Option<u8> {
        let free = self.free(now) & !self.locked;
        let empty = free & mask_of(&mirrors.0, |address| address == Address::NONE);
        let choices =
            Some(if empty != 0 { empty } else { free }).filter(|&choices| choices != 0)?;
        self.last = (self.last + 1 + choices.rotate_right(self.last + 1).trailing_zeros()) % 16;
        self.locked |= 1 << self.last;
        Some(self.last as u8)
    }

    pub fn make_home(&mut self, register: u8, end: u32) {
        self.free_from[usize::from(register)] = end + 1;
    }
}

/// The word of memory that each register of one kind mirrors.
#[derive(Clone, Copy, Default)]
pub(super) struct Mirrors([Address; 16]);

impl Mirrors {
    #[inline]
    pub fn find(&self, address: Address) -> Option<u8> {
        let found = mask_of(&self.0, |mirrored| mirrored == address);
        (found != 0).then(|| found.trailing_zeros() as u8)
    }

    pub fn set(&mut self, register: u8, address: Address) {
        self.0[usize::from(register)] = if address.is_stable() { address } else { Address::NONE };
    }

    #[inline(always)]
    fn forget(&mut self, is_lost: impl Fn(Address) -> bool) {
        self.0 = self.0.map(|address| if is_lost(address) { Address::NONE } else { address });
    }

    fn meet(&mut self, other: &Mirrors) {
        self.0 =
            std::array::from_fn(
                |at| if self.0[at] == other.0[at] { self.0[at] } else { Address::NONE },
            );
    }
}

/// What is known of the registers on every path to one point.
#[derive(Clone, Copy, Default)]
pub(super) struct Known {
    pub floats: Mirrors,
    pub ints: Mirrors,
    /// The general registers that have passed as entities, and those that are not the world.
    /// For [`SELF`] the first means that it equals `self`.
    pub entities: u16,
    pub writable: u16,
}

impl Known {
    pub fn meet(&mut self, other: &Known) {
        self.floats.meet(&other.floats);
        self.ints.meet(&other.ints);
        self.entities &= other.entities;
        self.writable &= other.writable;
    }

    #[inline(always)]
    pub fn forget(&mut self, is_lost: impl Fn(Address) -> bool) {
        self.floats.forget(&is_lost);
        self.ints.forget(&is_lost);
    }

    /// Forgets all that rests on the value of a general register.
    pub fn overwrite(&mut self, register: Gpr) {
        self.ints.set(register, Address::NONE);
        // A field can be mirrored only through a register that has been checked.
        if self.entities >> register & 1 == 1 {
            self.forget(|address| address.is_field_of(register));
        }
        self.entities &= !(1 << register);
        self.writable &= !(1 << register);
    }

    /// Notes that one general register has been given the value of another.
    pub fn copy_checks(&mut self, from: Gpr, to: Gpr) {
        self.entities |= (self.entities >> from & 1) << to;
        self.writable |= (self.writable >> from & 1) << to;
    }
}
