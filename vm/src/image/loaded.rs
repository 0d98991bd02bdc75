//! One progs after linking: its file, and where each of its globals and functions now lives.

use std::cell::{Cell, OnceCell};
use std::ops::Range;

use bstr::{BStr, ByteSlice};
use hashbrown::HashMap;
use multiprogs_dat::analysis::{PADDING, Symbol, Symbols, Use};
use multiprogs_dat::{Escaped, Progs, Said, Type};

use crate::{Func, ProgsId};

/// A progs in a [`Vm`](crate::Vm).
pub struct Loaded {
    pub(crate) id: ProgsId,
    pub(crate) name: String,
    pub(crate) dat: Progs,
    pub(crate) uses: Vec<Use>,
    pub(crate) symbols: Symbols,
    /// The file's globals, their padding, and then a spare global for each function.
    pub(crate) block: Range<u32>,
    /// The address of each of those. It lies outside the block if the global is shared.
    pub(super) homes: Box<[Cell<u32>]>,
    /// The value of each function.
    pub(crate) functions: Vec<Func>,
    /// The globals whose first values are not the file's.
    pub(crate) relocated: HashMap<u32, u32>,
    /// For each function, the nameless global that its calls go through, if there is one.
    pub(super) stripped: OnceCell<HashMap<u32, u32>>,
    /// See [`Loaded::stores_function`]. The main progs has none.
    pub(super) function_stores: OnceCell<Box<[bool]>>,
    pub(super) switched_off: Cell<bool>,
    pub(crate) said: Said,
}

/// A named global of a progs.
#[derive(Clone, Debug)]
pub struct Variable<'a> {
    /// Its name; that of the whole for an array or struct.
    pub name: &'a BStr,
    /// Its type, or its first member's.
    pub ty: Type,
    /// Its words, for [`Global::at`](crate::Global::at).
    pub addresses: Range<u32>,
    /// Whether saved games keep it.
    pub saved: bool,
    /// Whether it lives elsewhere: in the system globals, or in the progs it is shared with.
    pub bound: bool,
}

impl Loaded {
    /// Its number.
    pub fn id(&self) -> ProgsId {
        self.id
    }

    /// The name it was loaded by.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The file, as it was read.
    pub fn dat(&self) -> &Progs {
        &self.dat
    }

    /// Whether a fault has switched it off. It keeps its number until it is unloaded.
    pub fn is_switched_off(&self) -> bool {
        self.switched_off.get()
    }

    /// Where one of the file's globals lives, for [`Global::at`](crate::Global::at).
    #[inline]
    pub fn address(&self, word: u32) -> u32 {
        self.homes[word as usize].get()
    }

    /// The value of an entry of the file's function table.
    pub fn function(&self, index: u32) -> Option<Func> {
        self.functions.get(index as usize).copied()
    }

    /// A function's name, or its number if the name was stripped.
    pub fn function_name(&self, index: u32) -> String {
        match self.dat.name(self.dat.functions[index as usize].name) {
            [] => format!("function #{index}"),
            name => Escaped(name).to_string(),
        }
    }

    /// Its named globals.
    pub fn variables(&self) -> impl Iterator<Item = Variable<'_>> {
        self.wholes().map(|symbol| {
            let addresses = self.addresses(symbol);
            Variable {
                name: symbol.name(&self.dat).as_bstr(),
                ty: symbol.ty,
                saved: symbol.saved,
                bound: !self.block.contains(&addresses.start),
                addresses,
            }
        })
    }

    /// Its symbols without the parts of arrays and structs.
    pub(crate) fn wholes(&self) -> impl Iterator<Item = &Symbol> {
        self.symbols.globals.iter().filter(|symbol| !symbol.is_part)
    }

    pub(crate) fn symbol(&self, name: &[u8]) -> Option<&Symbol> {
        self.symbols.global(&self.dat, name)
    }

    pub(crate) fn addresses(&self, symbol: &Symbol) -> Range<u32> {
        let first = self.address(symbol.words.start);
        first..first + symbol.words.len() as u32
    }

    /// The value that a global starts with.
    pub(crate) fn initial(&self, word: u32) -> u32 {
        let in_file = || self.dat.globals.get(word as usize).copied().unwrap_or(0);
        self.relocated.get(&word).copied().unwrap_or_else(in_file)
    }

    /// Whether its own code uses any of these globals.
    pub(crate) fn mentions(&self, words: &Range<u32>) -> bool {
        let uses = &self.uses[words.start as usize..words.end as usize];
        uses.iter().any(|&flags| !(flags - Use::DEFINED - Use::FUNCTION).is_empty())
    }

    /// Whether a global is one, and no local, that its own code both assigns and calls.
    #[inline]
    pub(crate) fn is_function_variable(&self, word: u32) -> bool {
        let wanted = Use::FUNCTION | Use::CALLED | Use::WRITTEN;
        self.uses.get(word as usize).is_some_and(|&flags| flags & (wanted | Use::FRAMED) == wanted)
    }

    pub(crate) fn is_local(&self, word: u32) -> bool {
        self.uses[word as usize].contains(Use::FRAMED)
    }

    /// Whether its own code may write any of these globals.
    pub(crate) fn writes(&self, words: &Range<u32>) -> bool {
        let uses = &self.uses[words.start as usize..words.end as usize];
        uses.iter().any(|flags| flags.intersects(Use::WRITTEN | Use::BASE))
    }

    /// The global that holds the function of this name, so that it can be hooked. Compilers drop
    /// the names of such globals, and the globals too when nothing calls the function.
    pub(crate) fn function_global(&self, name: &[u8]) -> Option<u32> {
        if let Some(symbol) = self.symbol(name) {
            return (symbol.ty == Type::Function).then_some(symbol.words.start);
        }
        let index = self.symbols.function(&self.dat, name)?;
        let stripped = self.stripped.get_or_init(|| self.find_stripped());
        Some(stripped.get(&index).copied().unwrap_or(spare_global(&self.dat, index)))
    }

    fn find_stripped(&self) -> HashMap<u32, u32> {
        let mut named = vec![false; self.uses.len()];
        self.symbols.globals.iter().for_each(|symbol| named[symbol.words.start as usize] = true);
        let words = (0u32..).zip(self.dat.globals.iter().zip(&self.uses).zip(named));
        let holders = words.filter(|(_, ((_, flags), named))| {
            !named && flags.intersects(Use::CALLED | Use::FUNCTION) && !flags.contains(Use::WRITTEN)
        });
        let mut stripped = HashMap::new();
        for (word, ((&index, _), _)) in holders {
            stripped.entry(index).or_insert(word);
        }
        stripped
    }
}

/// The word after a file's globals that stands in for a function's own.
pub(crate) fn spare_global(dat: &Progs, function: u32) -> u32 {
    (dat.globals.len() + PADDING) as u32 + function
}
