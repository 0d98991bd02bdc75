//! Remembers what was worked out from a string, since mods pass the same few again and again.

use std::cell::Cell;

use multiprogs_vm::{Str, Vm};

const SLOT_BITS: u32 = 6;

#[derive(Clone, Copy, Default)]
struct Slot<T> {
    key: Str,
    /// 0 in a slot that was never filled.
    era: u64,
    value: T,
}

/// A lookup goes by the string's value, and so reads no text. A newer string may push an older out.
pub(crate) struct Memo<T>([Cell<Slot<T>>; 1 << SLOT_BITS]);

impl<T: Copy + Default> Default for Memo<T> {
    fn default() -> Self {
        Memo(std::array::from_fn(|_| Cell::default()))
    }
}

impl<T: Copy> Memo<T> {
    /// What `work` gives for a string, or gave in the same `era`. That count must never fall, and
    /// must rise whenever the answer for a text may change.
    #[inline(always)]
    pub fn recall<E>(
        &self,
        vm: &Vm,
        key: Str,
        era: u64,
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        const GOLDEN_RATIO: u32 = 0x9e37_79b9;
        let slot = &self.0[(key.0.wrapping_mul(GOLDEN_RATIO) >> (u32::BITS - SLOT_BITS)) as usize];
        let (known, era) = (slot.get(), 1 + era + vm.string_era());
        if (known.key == key) & (known.era == era) {
            return Ok(known.value);
        }
        work().inspect(|&value| slot.set(Slot { key, era, value }))
    }
}
