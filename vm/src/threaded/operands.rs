//! The ways in which a step reaches an operand. Each is a type, so that one generic step gives a
//! handler for every combination.

use multiprogs_dat::Words;

use super::driver::Registers;
use crate::execute::Machine;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Mode {
    Absent,
    /// A slot; the code holds its offset. A result goes to the accumulator as well.
    Slot,
    /// A slot that receives a copy, leaving the accumulator as it is.
    Plain,
    /// The scalar or the vector accumulator.
    Acc,
    /// A field of the entity in a slot; the code holds both offsets.
    Field,
    /// A field of the entity that was checked last.
    Same,
    /// A field of the entity in the accumulator.
    Chain,
}

/// Why an operand is out of reach. It has no fields, which would share bytes with a vector in a
/// `Result` and keep that out of registers.
pub(super) enum Denial {
    /// The value is left in the accumulator.
    BadEntity,
    WorldWrite,
}

/// How an operand is used: its width, and whether it is floats. Moving a value between
/// the two kinds of register takes longer than a multiplication, so a float stays where it is.
#[derive(Clone, Copy)]
pub(super) struct Usage {
    pub width: u8,
    pub as_float: bool,
}

impl Usage {
    pub const WORD: Usage = Usage::bits(1);

    pub const fn bits(width: u8) -> Usage {
        Usage { width, as_float: false }
    }

    /// Of an operand of arithmetic, in which a vector is always floats.
    pub const fn of(width: u8, as_float: bool) -> Usage {
        Usage { width, as_float: as_float || width == 3 }
    }
}

/// # Safety
/// For every method, the next words of code must be the operands of [`Place::MODE`].
pub(super) trait Place {
    const MODE: Mode;

    #[inline(always)]
    unsafe fn address(r: &mut Registers, machine: &Machine) -> Result<*mut u32, Denial> {
        // SAFETY: rule 1 for slots and field offsets, and rule 2 for entities.
        unsafe {
            let value = match Self::MODE {
                Mode::Field => Some(Slot::read(r, machine, Usage::WORD)?[0]),
                Mode::Chain => Some(r.word),
                Mode::Same => None,
                _ => return Ok(r.base.add(r.operand::<u32>() as usize).cast()),
            };
            let offset = r.operand::<u32>();
            if let Some(value) = value {
                let entities = &machine.memory.entities;
                if entities.quotient(value) >= entities.capacity.get() {
                    r.word = value;
                    return Err(Denial::BadEntity);
                }
                r.entity = r.base.add(value as usize);
            }
            Ok(r.entity.add(offset as usize).cast())
        }
    }

    /// The address, once it is known that QuakeC may write there.
    #[inline(always)]
    unsafe fn writable(r: &mut Registers, machine: &Machine) -> Result<*mut u32, Denial> {
        // SAFETY: the operands are those of this place.
        let address = unsafe { Self::address(r, machine)? };
        if matches!(Self::MODE, Mode::Field | Mode::Same | Mode::Chain) && r.entity == r.base {
            std::hint::cold_path();
            if machine.memory.entities.is_world_protected.get() {
                return Err(Denial::WorldWrite);
            }
        }
        Ok(address)
    }

    #[inline(always)]
    unsafe fn read(r: &mut Registers, machine: &Machine, usage: Usage) -> Result<Words, Denial> {
        let [x, y, z] = r.vector;
        Ok(match Self::MODE {
            Mode::Absent => [0; 3],
            Mode::Acc if usage.width == 3 => [x.to_bits(), y.to_bits(), z.to_bits()],
            Mode::Acc => [if usage.as_float { r.float.to_bits() } else { r.word }, 0, 0],
            // SAFETY: the operands are those of this place, and `emit` checked the whole width.
            _ => unsafe { load(Self::address(r, machine)?, usage) },
        })
    }

    #[inline(always)]
    unsafe fn write(
        r: &mut Registers,
        machine: &Machine,
        usage: Usage,
        value: Words,
    ) -> Result<(), Denial> {
        let width = usage.width;
        if !matches!(Self::MODE, Mode::Acc) {
            // SAFETY: the operands are those of this place, and `emit` checked the whole width.
            unsafe { store(Self::writable(r, machine)?, usage, value) };
        }
        match (Self::MODE, width) {
            (Mode::Acc | Mode::Slot, 1) if usage.as_float => r.float = f32::from_bits(value[0]),
            (Mode::Acc | Mode::Slot, 1) => (r.word, r.float) = (value[0], f32::from_bits(value[0])),
            (Mode::Acc | Mode::Slot, 3) => {
                r.vector =
                    [f32::from_bits(value[0]), f32::from_bits(value[1]), f32::from_bits(value[2])];
            }
            _ => {}
        }
        Ok(())
    }
}

/// A word at a time, and volatile to keep it so: a wide load of what narrow stores wrote stalls.
///
/// # Safety
/// The whole width must lie in the machine's memory.
#[inline(always)]
pub(super) unsafe fn load(address: *const u32, usage: Usage) -> Words {
    // SAFETY: the caller has checked the width.
    let word = |index: u8| unsafe {
        match address.wrapping_add(index.into()) {
            _ if index >= usage.width => 0,
            address if usage.as_float => address.cast::<f32>().read_volatile().to_bits(),
            address => address.read_volatile(),
        }
    };
    [word(0), word(1), word(2)]
}

/// # Safety
/// As for [`load`].
#[inline(always)]
pub(super) unsafe fn store(address: *mut u32, usage: Usage, value: Words) {
    for (index, word) in value.into_iter().enumerate().take(usage.width.into()) {
        // SAFETY: the caller has checked the width.
        unsafe {
            match address.add(index) {
                address if usage.as_float => {
                    address.cast::<f32>().write_volatile(f32::from_bits(word))
                }
                address => address.write_volatile(word),
            }
        }
    }
}

macro_rules! places {
    ($($mode:ident)*) => {$(
        pub(super) struct $mode;

        impl Place for $mode {
            const MODE: Mode = Mode::$mode;
        }
    )*};
}

places!(Absent Slot Plain Acc Field Same Chain);
