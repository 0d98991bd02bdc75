//! The names in one progs: its globals, without the locals that would hide them, and functions.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::Use;
use crate::{Def, Family, Progs, Type};

/// A named global, or a whole array or struct.
#[derive(Clone, Debug)]
pub struct Symbol {
    name: Name,
    /// For an array or struct, that of its first member.
    pub ty: Type,
    /// The globals that it covers.
    pub words: Range<u32>,
    /// Whether it has one home for all progs.
    pub shared: bool,
    /// Whether saved games keep it.
    pub saved: bool,
    /// An element or member, which is shared and kept only as part of the whole.
    pub is_part: bool,
}

#[derive(Clone, Debug)]
enum Name {
    InFile(Range<u32>),
    System(&'static str),
}

impl Symbol {
    /// Its name, given the file that it is from.
    pub fn name<'a>(&self, dat: &'a Progs) -> &'a [u8] {
        match &self.name {
            Name::InFile(bytes) => &dat.strings[bytes.start as usize..bytes.end as usize],
            Name::System(name) => name.as_bytes(),
        }
    }
}

/// Finds the globals and functions of a file by name.
#[derive(Default)]
pub struct Symbols {
    /// The system globals first, and then the rest in the order of their defs.
    pub globals: Vec<Symbol>,
    /// The game whose system defs stand at their usual positions, whatever names are left.
    pub positional: Option<Family>,
    globals_by_name: HashTable<u32>,
    functions_by_name: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

/// The name of the array or struct that `name` is part of, or else all of it.
pub fn stem(name: &[u8]) -> &[u8] {
    &name[..name
        .iter()
        .skip(1)
        .position(|byte| b"[.".contains(byte))
        .map_or(name.len(), |at| at + 1)]
}

impl Symbols {
    /// `uses` is the [`survey`](super::survey) of the same file.
    pub fn new(dat: &Progs, uses: &[Use]) -> Symbols {
        let positional = dat.system_defs();
        let mut symbols = Symbols {
            positional,
            globals_by_name: HashTable::with_capacity(dat.global_defs.len()),
            functions_by_name: HashTable::with_capacity(dat.functions.len()),
            ..Symbols::default()
        };
        for def in positional.into_iter().flat_map(Family::globals) {
            let (words, saved) =
                (def.offset..def.offset + def.ty.width(), def.ty != Type::Function);
            let name = Name::System(def.name);
            symbols
                .add(dat, Symbol { name, ty: def.ty, words, shared: false, saved, is_part: false });
        }
        let is_global = |def: &&Def| {
            def.ty != Type::Void
                && def.offset >= crate::RESERVED_GLOBALS
                && !uses[def.offset as usize].contains(Use::FRAMED)
        };
        for def in dat.global_defs.iter().filter(is_global) {
            symbols.add_def(dat, def);
        }
        let Symbols { functions_by_name, hasher, .. } = &mut symbols;
        let name_of = |index: &u32| dat.name(dat.functions[*index as usize].name);
        for index in (1..dat.functions.len() as u32).filter(|index| !name_of(index).is_empty()) {
            let hash = |index: &u32| hasher.hash_one(name_of(index));
            let same = |other: &u32| name_of(other) == name_of(&index);
            functions_by_name.entry(hash(&index), same, hash).or_insert(index);
        }
        symbols
    }

    fn add_def(&mut self, dat: &Progs, def: &Def) {
        let Some(name) = dat.def_name(def) else { return };
        let symbol = |name: &[u8], is_part| Symbol {
            name: Name::InFile(def.name..def.name + name.len() as u32),
            ty: def.ty,
            words: def.words(),
            shared: def.shared,
            saved: def.saved,
            is_part,
        };
        let whole = stem(name);
        let is_part = whole.len() < name.len();
        let index = self.add(dat, symbol(whole, false));
        let first = &mut self.globals[index];
        first.shared |= def.shared;
        if is_part && def.offset >= first.words.start {
            first.words.end = first.words.end.max(def.words().end);
            self.add(dat, symbol(name, true));
        }
    }

    /// Adds a symbol unless its name is taken, and returns the index of whichever has the name.
    fn add(&mut self, dat: &Progs, symbol: Symbol) -> usize {
        let Symbols { globals, globals_by_name, hasher, .. } = self;
        let name_of = |index: &u32| globals[*index as usize].name(dat);
        let name = symbol.name(dat);
        let entry = globals_by_name.entry(
            hasher.hash_one(name),
            |index| name_of(index) == name,
            |index| hasher.hash_one(name_of(index)),
        );
        let index = *entry.or_insert(globals.len() as u32).get() as usize;
        if index == globals.len() {
            globals.push(symbol);
        }
        index
    }

    /// The first global of this name.
    pub fn global(&self, dat: &Progs, name: &[u8]) -> Option<&Symbol> {
        let symbol = |index: &u32| &self.globals[*index as usize];
        let same = |index: &u32| symbol(index).name(dat) == name;
        self.globals_by_name.find(self.hasher.hash_one(name), same).map(symbol)
    }

    /// The index of the first function of this name.
    pub fn function(&self, dat: &Progs, name: &[u8]) -> Option<u32> {
        let same = |index: &u32| dat.name(dat.functions[*index as usize].name) == name;
        self.functions_by_name.find(self.hasher.hash_one(name), same).copied()
    }
}
