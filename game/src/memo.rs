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

#[test]
fn an_answer_lasts_until_its_era_or_its_string_ends() {
    use multiprogs_vm::{Config, Files};
    let files = Files::new();
    let progs = multiprogs_compiler::compile_source("void() main = {};").unwrap();
    files.insert("main.dat", progs.to_bytes("main.dat").unwrap());
    let (vm, memo) = (Vm::new(Config::default(), files, "main.dat").unwrap(), Memo::default());
    let recall = |key, era, answer: u8| memo.recall::<()>(&vm, key, era, || Ok(answer)).unwrap();
    let key = vm.string("first").unwrap();
    assert_eq!([recall(key, 0, 1), recall(key, 0, 2), recall(key, 1, 3)], [1, 1, 3]);

    vm.string(vec![b'x'; 1 << 20]).unwrap();
    vm.end_frame();
    assert_eq!(vm.string("second").unwrap(), key);
    assert_eq!(recall(key, 1, 4), 4);
}
