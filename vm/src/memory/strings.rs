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
use std::ops::{Deref, Range};
use std::rc::Rc;

use bstr::ByteSlice;
use hashbrown::{DefaultHashBuilder, HashTable};

use super::zeroed;
use crate::{Cause, Fault};

/// The most built strings at one time.
const MAX_BUILT: usize = 1 << 21;
/// What a built string costs beyond its bytes.
const OVERHEAD: usize = 64;
/// Short strings all get this much room, so that a freed one's room can be used again.
const SMALL_ROOM: usize = 40;
const MAX_SPARE_ROOMS: usize = 1 << 15;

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
    /// For each offset in the table, its text's length plus one; or 0 if that is not known yet.
    lengths: Box<[Cell<u32>]>,
    /// The main progs' strings, then two NULs: a terminator and the empty built string.
    table: Rc<[u8]>,
    heap: RefCell<Heap>,
    pub collections: Cell<u64>,
    limit: usize,
}

#[derive(Default)]
struct Heap {
    built: Vec<Option<Text>>,
    free: Vec<u32>,
    spare_rooms: Vec<Rc<[u8]>>,
    /// The hash and the value that is the identity of each text.
    by_text: HashTable<(u32, u32)>,
    hasher: DefaultHashBuilder,
    /// Built strings that are the identity of a literal, and so must stay.
    pinned: Vec<u32>,
    bytes: usize,
    bytes_kept: usize,
    /// The size of the memory that the last collection had to search.
    root_bytes: usize,
}

/// Fills the 64 bits that the table wants.
#[inline]
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Heap {
    fn record(&mut self, hash: u32, identity: u32) {
        self.by_text.insert_unique(spread(hash), (hash, identity), |entry| spread(entry.0));
    }

    fn copy(&mut self, text: &[u8]) -> Text {
        let spare = if text.len() < SMALL_ROOM { self.spare_rooms.pop() } else { None };
        let size = SMALL_ROOM.max(text.len() + 1);
        let mut bytes = spare.unwrap_or_else(|| std::iter::repeat_n(0, size).collect());
        let room = Rc::get_mut(&mut bytes).expect("no text refers to a spare room");
        room[..text.len()].copy_from_slice(text);
        room[text.len()] = 0;
        Text { bytes, start: 0, end: text.len() as u32 }
    }
}

impl Strings {
    pub fn new(literals: &[u8], limit: usize) -> Strings {
        let table: Rc<[u8]> = [literals, b"\0\0"].concat().into();
        let identities = zeroed(table.len() + MAX_BUILT);
        identities[0].set(1);
        let lengths = zeroed(table.len());
        Strings {
            identities,
            lengths,
            table,
            heap: RefCell::default(),
            collections: Cell::new(0),
            limit,
        }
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

    /// The identity of a value that is a string now, and so keeps it while anything holds it.
    pub fn lasting_identity(&self, value: u32) -> Option<u32> {
        let identity = self.identity(value);
        self.known_to_be_same(value, value).map(|_| identity)
    }

    /// Whether two values have the same identity, if both have been worked out.
    #[inline(always)]
    pub fn known_to_be_same(&self, a: u32, b: u32) -> Option<bool> {
        let known = |value: u32| NonZero::new(self.identities.get(value as usize)?.get());
        Some(known(a)? == known(b)?)
    }

    /// How two strings differ: the difference of their first unequal bytes, as C's `strcmp` gives
    /// it, and how many equal bytes precede those.
    pub fn difference(&self, a: u32, b: u32) -> (i32, usize) {
        if self.identity(a) == self.identity(b) {
            return (0, 0);
        }
        let heap = self.heap.borrow();
        let [a, b] = [a, b].map(|value| self.bytes(&heap, value).filter(|_| value != 0));
        let [a, b] = [a, b].map(Option::unwrap_or_default);
        let equal = a.iter().zip(b).take_while(|(a, b)| a == b).count();
        let byte = |text: &[u8]| text.get(equal).copied().map_or(0, i32::from);
        (byte(a) - byte(b), equal)
    }

    #[inline]
    fn bytes<'a>(&'a self, heap: &'a Heap, value: u32) -> Option<&'a [u8]> {
        self.literal(value).or_else(|| self.built(heap, value).map(Deref::deref))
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
            Err(hash) => {
                heap.record(hash, value);
                value
            }
        };
        self.identities[value as usize].set(identity + 1);
        identity
    }

    #[inline]
    fn literal(&self, value: u32) -> Option<&[u8]> {
        let range = self.literal_range(value)?;
        Some(&self.table[range.start as usize..range.end as usize])
    }

    #[inline]
    fn literal_range(&self, value: u32) -> Option<Range<u32>> {
        let known = self.lengths.get(value as usize)?.get();
        let length = known.checked_sub(1).unwrap_or_else(|| self.measure_literal(value));
        Some(value..value + length)
    }

    #[cold]
    fn measure_literal(&self, value: u32) -> u32 {
        let length = memchr::memchr(0, &self.table[value as usize..]).unwrap_or(0) as u32;
        self.lengths[value as usize].set(length + 1);
        length
    }

    /// The identity of a text, or else its hash.
    #[inline(always)]
    fn search(&self, heap: &Heap, text: &[u8]) -> Result<u32, u32> {
        let hash = heap.hasher.hash_one(text) as u32;
        let same =
            |&(other, value): &(u32, u32)| other == hash && self.bytes(heap, value) == Some(text);
        heap.by_text.find(spread(hash), same).map(|entry| entry.1).ok_or(hash)
    }

    #[inline]
    fn built<'a>(&self, heap: &'a Heap, value: u32) -> Option<&'a Text> {
        heap.built.get((value as usize).wrapping_sub(self.table.len()))?.as_ref()
    }

    #[inline(always)]
    pub fn text(&self, value: u32) -> Option<Text> {
        match self.literal_range(if value == 0 { self.empty() } else { value }) {
            Some(range) => Some(self.piece(range)),
            None => self.built(&self.heap.borrow(), value).cloned(),
        }
    }

    #[inline]
    fn piece(&self, Range { start, end }: Range<u32>) -> Text {
        Text { bytes: self.table.clone(), start, end }
    }

    pub fn empty_text(&self) -> Text {
        self.piece(self.empty()..self.empty())
    }

    #[inline]
    fn empty(&self) -> u32 {
        self.table.len() as u32 - 1
    }

    pub fn intern(&self, text: &[u8]) -> Result<u32, Fault> {
        self.intern_and(text, || ())
    }

    /// Calls `if_new` when that has taken more memory.
    #[inline]
    pub fn intern_and(&self, text: &[u8], if_new: impl FnOnce()) -> Result<u32, Fault> {
        // No known text has a NUL in it, so only a new one need be searched for that.
        let known = self.search(&self.heap.borrow(), text);
        known.or_else(|hash| self.build(text, hash).inspect(|_| if_new()))
    }

    #[inline(never)]
    fn build(&self, text: &[u8], hash: u32) -> Result<u32, Fault> {
        if let Some(end) = memchr::memchr(0, text) {
            return self.intern(&text[..end]);
        }
        if text.is_empty() {
            return Ok(self.empty());
        }
        let heap = &mut *self.heap.borrow_mut();
        let index = heap.free.last().map_or(heap.built.len(), |&index| index as usize);
        if heap.bytes + text.len() > self.limit || index == MAX_BUILT {
            return Err(Cause::OutOfStrings.into());
        }
        if heap.free.pop().is_none() {
            heap.built.push(None);
        }
        heap.built[index] = Some(heap.copy(text));
        heap.bytes += text.len() + OVERHEAD;
        let value = (self.table.len() + index) as u32;
        heap.record(hash, value);
        self.identities[value as usize].set(value + 1);
        Ok(value)
    }

    /// Whether the strings built since the last collection come to `garbage`, and to what it searched
    /// and kept.
    #[inline]
    pub fn collection_is_due(&self, garbage: usize) -> bool {
        let heap = self.heap.borrow();
        let (kept, new) = (heap.bytes_kept, heap.bytes - heap.bytes_kept);
        let worthwhile = garbage.max(kept).max(heap.root_bytes);
        new > worthwhile.min(self.limit.saturating_sub(kept).max(garbage) / 2)
    }

    /// Frees the built strings that no root could be. Types are not reliable, so any word counts.
    pub fn collect<'a>(
        &self,
        memory: impl Iterator<Item = &'a [Cell<u32>]>,
        other_roots: impl Iterator<Item = u32>,
    ) {
        let heap = &mut *self.heap.borrow_mut();
        self.collections.update(|count| count + 1);
        let (first, count) = (self.table.len() as u32, heap.built.len() as u32);
        let index_of = |word: u32| Some(word.wrapping_sub(first)).filter(|&index| index < count);
        let mut reached = vec![false; count as usize];
        let mut reach = |word| _ = index_of(word).map(|index| reached[index as usize] = true);
        other_roots.chain(heap.pinned.iter().copied()).for_each(&mut reach);
        heap.root_bytes = 0;
        for words in memory {
            heap.root_bytes += size_of_val(words);
            // Few stretches hold any, and a test without branches is done several words at a time.
            if words.iter().fold(false, |any, word| any | index_of(word.get()).is_some()) {
                words.iter().map(Cell::get).for_each(&mut reach);
            }
        }
        // Most are garbage, so this is quicker than taking those out.
        let is_kept = |value| index_of(value).is_none_or(|index| reached[index as usize]);
        let kept: Vec<_> = heap.by_text.drain().filter(|&(_, value)| is_kept(value)).collect();
        kept.into_iter().for_each(|(hash, value)| heap.record(hash, value));
        for (index, slot) in heap.built.iter_mut().enumerate().rev() {
            let Some(text) = slot.take_if(|_| !reached[index]) else { continue };
            heap.bytes -= text.len() + OVERHEAD;
            heap.free.push(index as u32);
            self.identities[first as usize + index].set(0);
            let is_spare = text.bytes.len() == SMALL_ROOM && Rc::strong_count(&text.bytes) == 1;
            if is_spare && heap.spare_rooms.len() < MAX_SPARE_ROOMS {
                heap.spare_rooms.push(text.bytes);
            }
        }
        heap.bytes_kept = heap.bytes;
    }
}
