//! Strings: the main progs' table, and built strings that live while something refers to them.
//!
//! The main progs' strings keep their offsets as values, because stripped files do not say which
//! globals are strings. Built strings are numbered from the end of that table, and an addon's
//! literals are built strings, so they outlive the addon if an entity still holds one.
//!
//! Each text has one *identity*, so comparing strings is comparing two numbers.

use std::cell::{Cell, RefCell};
use std::ffi::CStr;
use std::fmt;
use std::hash::BuildHasher;
use std::num::NonZero;
use std::ops::Deref;
use std::rc::Rc;

use bstr::ByteSlice;
use hashbrown::{DefaultHashBuilder, HashTable};

use super::zeroed;
use crate::{Cause, Fault, NoticeKind, ProgsId, Str, Vm};

/// The most built strings at one time.
const MAX_BUILT: usize = 1 << 21;
/// What a built string costs beyond its bytes.
const OVERHEAD: usize = 64;
/// The garbage that makes a sweep worth its while between frames, and in the middle of one.
const SWEEP_BETWEEN_FRAMES: usize = 256 << 10;
const SWEEP_IN_A_FRAME: usize = 8 << 20;

/// The bytes of a string. They stay alive and in place as long as this does.
#[derive(Clone)]
pub struct Text {
    /// Has a NUL at `end`.
    bytes: Rc<[u8]>,
    start: u32,
    end: u32,
}

impl Text {
    /// The text with its terminator.
    pub fn as_c_str(&self) -> &CStr {
        CStr::from_bytes_until_nul(&self.bytes[self.start as usize..]).unwrap_or_default()
    }
}

impl Deref for Text {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.bytes[self.start as usize..self.end as usize]
    }
}

impl AsRef<[u8]> for Text {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_bstr().fmt(f)
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.as_bstr())
    }
}

pub(crate) struct Strings {
    /// For each value, its identity plus one; or 0 if that has not been worked out.
    pub identities: Box<[Cell<u32>]>,
    /// The main progs' strings, then two NULs: a terminator and the empty built string.
    table: Rc<[u8]>,
    heap: RefCell<Heap>,
    limit: usize,
    warned: Cell<bool>,
}

#[derive(Default)]
struct Heap {
    /// Each with its terminator.
    built: Vec<Option<Rc<[u8]>>>,
    free: Vec<u32>,
    /// The hash and the value that is the identity of each text.
    by_text: HashTable<(u64, u32)>,
    hasher: DefaultHashBuilder,
    /// Built strings that are the identity of a literal, and so must stay.
    pinned: Vec<u32>,
    bytes: usize,
    bytes_after_sweep: usize,
}

impl Strings {
    pub fn new(literals: &[u8], limit: usize) -> Strings {
        let table: Rc<[u8]> = [literals, b"\0\0"].concat().into();
        let identities = zeroed(table.len() + MAX_BUILT);
        identities[0].set(1);
        Strings { identities, table, heap: RefCell::default(), limit, warned: Cell::new(false) }
    }

    /// A number that is the same for the same text, and 0 for a null, empty or invalid string.
    #[inline]
    pub fn identity(&self, value: u32) -> u32 {
        match self.identities.get(value as usize).map(Cell::get) {
            Some(0) => self.identify_literal(value),
            Some(known) => known - 1,
            None => 0,
        }
    }

    /// Whether two values have the same identity, if both have been worked out.
    #[inline(always)]
    pub fn known_to_be_same(&self, a: u32, b: u32) -> Option<bool> {
        let known = |value: u32| NonZero::new(self.identities.get(value as usize)?.get());
        Some(known(a)? == known(b)?)
    }

    #[cold]
    fn identify_literal(&self, value: u32) -> u32 {
        let Some(text) = self.literal(value) else { return 0 };
        let mut heap = self.heap.borrow_mut();
        let identity = match self.search(&heap, text) {
            _ if text.is_empty() => 0,
            Ok(identity) => {
                heap.pinned.push(identity);
                identity
            }
            Err(hash) => heap.by_text.insert_unique(hash, (hash, value), |entry| entry.0).get().1,
        };
        self.identities[value as usize].set(identity + 1);
        identity
    }

    fn literal(&self, value: u32) -> Option<&[u8]> {
        let rest = self.table.get(value as usize..)?;
        Some(&rest[..memchr::memchr(0, rest)?])
    }

    /// The identity of a text, or else its hash.
    fn search(&self, heap: &Heap, text: &[u8]) -> Result<u32, u64> {
        let hash = heap.hasher.hash_one(text);
        let same = |&(other, value): &(u64, u32)| {
            other == hash
                && match self.built(heap, value) {
                    Some(built) => built[..built.len() - 1] == *text,
                    None => self.literal(value) == Some(text),
                }
        };
        heap.by_text.find(hash, same).map(|entry| entry.1).ok_or(hash)
    }

    fn built<'a>(&self, heap: &'a Heap, value: u32) -> Option<&'a Rc<[u8]>> {
        heap.built.get((value as usize).checked_sub(self.table.len())?)?.as_ref()
    }

    fn text(&self, value: u32) -> Option<Text> {
        if let Some(built) = self.built(&self.heap.borrow(), value) {
            return Some(Text { bytes: built.clone(), start: 0, end: built.len() as u32 - 1 });
        }
        let length = if value == 0 { 0 } else { self.literal(value)?.len() as u32 };
        let start = if length == 0 { self.empty() } else { value };
        Some(Text { bytes: self.table.clone(), start, end: start + length })
    }

    fn empty(&self) -> u32 {
        self.table.len() as u32 - 1
    }

    pub fn intern(&self, text: &[u8]) -> Result<u32, Fault> {
        let text = &text[..memchr::memchr(0, text).unwrap_or(text.len())];
        if text.is_empty() {
            return Ok(self.empty());
        }
        let mut heap = self.heap.borrow_mut();
        let hash = match self.search(&heap, text) {
            Ok(identity) => return Ok(identity),
            Err(hash) => hash,
        };
        let index = heap.free.last().map_or(heap.built.len(), |&index| index as usize);
        if heap.bytes + text.len() > self.limit || index == MAX_BUILT {
            return Err(Cause::OutOfStrings.into());
        }
        if heap.free.pop().is_none() {
            heap.built.push(None);
        }
        heap.built[index] = Some(text.iter().copied().chain([0]).collect());
        heap.bytes += text.len() + 1 + OVERHEAD;
        let value = (self.table.len() + index) as u32;
        heap.by_text.insert_unique(hash, (hash, value), |entry| entry.0);
        self.identities[value as usize].set(value + 1);
        Ok(value)
    }

    /// Whether the strings built since the last sweep come to `garbage`, and to what survived it.
    fn sweep_is_due(&self, garbage: usize) -> bool {
        let heap = self.heap.borrow();
        let (kept, new) = (heap.bytes_after_sweep, heap.bytes - heap.bytes_after_sweep);
        new > garbage.max(kept).min(self.limit.saturating_sub(kept).max(garbage) / 2)
    }

    /// Frees the built strings that no root could be. Types are not reliable, so any word counts.
    fn sweep(&self, roots: impl Iterator<Item = u32>) {
        let heap = &mut *self.heap.borrow_mut();
        let first = self.table.len();
        let mut reached = vec![false; heap.built.len()];
        roots.chain(heap.pinned.iter().copied()).for_each(|word| {
            if let Some(reached) = reached.get_mut((word as usize).wrapping_sub(first)) {
                *reached = true;
            }
        });
        heap.by_text.retain(|&mut (_, value)| {
            (value as usize).checked_sub(first).is_none_or(|index| reached[index])
        });
        for (index, slot) in heap.built.iter_mut().enumerate().rev() {
            if let Some(text) = slot.take_if(|_| !reached[index]) {
                heap.bytes -= text.len() + OVERHEAD;
                heap.free.push(index as u32);
                self.identities[first + index].set(0);
            }
        }
        heap.bytes_after_sweep = heap.bytes;
    }
}

impl Vm {
    /// The bytes of a string. A value that is no string reads as empty.
    pub fn text(&self, string: Str) -> Text {
        self.strings.text(string.0).unwrap_or_else(|| {
            if let (Some(progs), false) = (self.caller(), self.strings.warned.replace(true)) {
                let progs = self.loaded(progs).unwrap_or_else(|| self.main());
                let message = "a value that is no string was used as one; it reads as empty";
                self.notify(NoticeKind::Warning, progs.name(), message.to_owned());
            }
            self.text(Str::NULL)
        })
    }

    /// The bytes of a string, or `None` for a value that is no string.
    pub fn checked_text(&self, string: Str) -> Option<Text> {
        self.strings.text(string.0)
    }

    /// Makes a string of the bytes up to the first NUL, if any.
    pub fn string(&self, bytes: impl AsRef<[u8]>) -> Result<Str, Fault> {
        let value = self.strings.intern(bytes.as_ref())?;
        if self.strings.sweep_is_due(SWEEP_IN_A_FRAME) {
            self.running.interrupt();
        }
        Ok(Str(value))
    }

    /// A number that is the same for strings of the same text, and 0 for empty ones.
    /// It holds while such a string is alive.
    #[inline]
    pub fn identity(&self, string: Str) -> u32 {
        self.strings.identity(string.0)
    }

    /// Frees built strings that nothing refers to, if there are enough, and lets the next frame have
    /// its share of translating.
    pub fn end_frame(&self) {
        self.fast.pace.restart();
        self.reclaim_globals();
        if self.running.is_idle() && self.strings.sweep_is_due(SWEEP_BETWEEN_FRAMES) {
            self.sweep_strings();
        }
    }

    pub(crate) fn sweep_strings(&self) {
        let memory = &self.memory;
        let ranges = [0..memory.blocks.borrow().top(), self.engine_words(), memory.entities.used()];
        let words = ranges.into_iter().flat_map(|range| range.map(|address| memory.word(address)));
        let addons = self.progs().into_iter().filter(|progs| progs.id() != ProgsId::MAIN);
        let literals =
            addons.flat_map(|progs| progs.relocated.values().copied().collect::<Vec<_>>());
        #[cfg(feature = "jit")]
        let words = words.chain(self.native_words());
        let saved = self.running.saved.borrow();
        self.strings.sweep(words.chain(literals).chain(saved.iter().copied()));
    }
}
