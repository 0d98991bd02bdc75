//! Making and reading strings while QuakeC runs, and collecting those that nothing refers to.

use super::Machine;
use crate::memory::Text;
use crate::{Fault, NoticeKind, ProgsId, Str};

/// The least garbage that makes a collection worthwhile between frames, and in the middle of one.
const GARBAGE_BETWEEN_FRAMES: usize = 256 << 10;
const GARBAGE_IN_A_FRAME: usize = 512 << 10;

impl Machine {
    #[inline(always)]
    pub fn text(&self, string: Str) -> Text {
        self.strings.text(string.0).unwrap_or_else(|| self.read_bad_string())
    }

    #[cold]
    fn read_bad_string(&self) -> Text {
        if let (Some(progs), false) = (self.caller(), self.has_met_bad_string.replace(true)) {
            let progs = self.loaded(progs).unwrap_or_else(|| self.main());
            let message = "a value that is no string was used as one; it reads as empty";
            self.notify(NoticeKind::Warning, progs.name(), message.to_owned());
        }
        self.strings.empty_text()
    }

    #[inline]
    pub fn string(&self, bytes: &[u8]) -> Result<Str, Fault> {
        self.budget.charge_for_bytes(bytes.len());
        let ask_for_collection = || {
            if self.is_only_entry() && self.strings.collection_is_due(GARBAGE_IN_A_FRAME) {
                self.wants_collection.set(true);
                self.budget.start_slice(0);
            }
        };
        self.strings.intern_and(bytes, ask_for_collection).map(Str)
    }

    /// QuakeC's `!=`. As on other engines it gives what `strcmp` does, and mods sort names by that.
    #[inline(never)]
    pub fn compare_strings(&self, a: u32, b: u32) -> f32 {
        let (difference, equal_bytes) = self.strings.difference(a, b);
        self.budget.charge_for_bytes(equal_bytes);
        difference as f32
    }

    /// A builtin that has called back in may hold strings where no one can see them.
    fn is_only_entry(&self) -> bool {
        self.stack.entries.get() == 1
    }

    pub(super) fn collect_strings_if_asked(&self) {
        if self.is_only_entry() && self.wants_collection.take() {
            self.collect_strings();
        }
    }

    #[inline]
    pub fn collect_strings_between_frames(&self) {
        if self.stack.is_idle() && self.strings.collection_is_due(GARBAGE_BETWEEN_FRAMES) {
            self.collect_strings();
        }
    }

    #[cold]
    fn collect_strings(&self) {
        let (memory, (engine_words, mut roots)) = (&self.memory, self.engine.roots(self));
        let globals = [0..memory.blocks.borrow().top(), engine_words];
        let ranges = globals.into_iter().chain(memory.entities.used());
        for addon in self.progs().iter().filter(|progs| progs.id() != ProgsId::MAIN) {
            roots.extend(addon.relocated.values());
        }
        roots.extend(self.guards.saved_words());
        roots.extend(self.stack.saved.borrow().iter());
        let words = ranges.map(|range| memory.slice(range)).chain([self.stack.active_words()]);
        self.strings.collect(words, roots.into_iter());
    }
}
