//! Interning: every name and string literal is stored once and known by a number.

use std::borrow::Cow;
use std::hash::{BuildHasher, Hasher};

use hashbrown::{DefaultHashBuilder, HashTable};

/// An interned run of bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(u32);

impl Symbol {
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// Whether this is one of the words in [`word`].
    pub fn is_predefined(self) -> bool {
        self.index() < PREDEFINED.len()
    }
}

macro_rules! predefined {
    ($($name:ident $text:literal)*) => {
        const PREDEFINED: &[&str] = &[$($text),*];

        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($name),* }

        /// Words that the compiler gives a meaning to. Few are reserved: old mods use them as names.
        pub mod word {
            $(pub const $name: super::Symbol = super::Symbol(super::Position::$name as u32);)*
        }
    };
}

predefined! {
    EMPTY "" VOID "void" FLOAT "float" VECTOR "vector" STRING "string" ENTITY "entity"
    INT "int" INTEGER "integer" INT_RESERVED "__int" VARIANT "__variant"
    STRUCT "struct" UNION "union" TYPEDEF "typedef" ENUM "enum" ENUMFLAGS "enumflags"
    WRAP "__wrap" PRIOR "prior" AUTOCVAR "autocvar" RANDOM "random" CLASS "class" ACCESSOR "accessor"
    LOCAL "local" VAR "var" CONST "const" SHARED "shared" EXTERN "extern" STATIC "static"
    NONSTATIC "nonstatic" NOSAVE "nosave" NOREF "noref" INLINE "inline" INLINE_RESERVED "__inline"
    USED "__used" UNUSED "__unused" DEPRECATED "__deprecated"
    OPTIONAL "optional" IN "__in" OUT "__out" INOUT "__inout"
    IF "if" NOT "not" ELSE "else" WHILE "while" DO "do" FOR "for" RETURN "return" BREAK "break"
    CONTINUE "continue" SWITCH "switch" CASE "case" DEFAULT "default" GOTO "goto"
    NULL "__NULL__" LENGTH "length" X "x" Y "y" Z "z"
    END_SYS_GLOBALS "end_sys_globals" END_SYS_FIELDS "end_sys_fields"
    INT32 "__int32" UINT "__uint" UINT32 "__uint32" INT64 "__int64" UINT64 "__uint64"
    DOUBLE_RESERVED "__double" STRING_RESERVED "__string" VECTOR_RESERVED "__vector"
    ENTITY_RESERVED "__entity" VARIANT_PLAIN "variant"
    SIGNED "signed" UNSIGNED "unsigned" LONG "long" DOUBLE "double"
    WEAK "__weak" WEAK_PLAIN "weak" WRAP_PLAIN "wrap" ACCUMULATE "__accumulate"
    ACCUMULATE_PLAIN "accumulate" STRIP "__strip" STRIP_PLAIN "strip" IGNORE "__ignore" IGNORE_PLAIN "ignore"
    USED_PLAIN "used" UNUSED_PLAIN "unused" ALIAS "alias" OUT_PLAIN "out" INOUT_PLAIN "inout"
    VIRTUAL "virtual" NONVIRTUAL "nonvirtual" PUBLIC "public" PRIVATE "private" PROTECTED "protected"
    GET "get" SET "set" THIS "this" SUPER "super" INDEX "index" VALUE "value"
    STATE "state" STATE_RESERVED "__state" SIZEOF "sizeof" LENGTH_OF "_length" NIL "nil"
    USING "__using" POW "pow" STRCMP "strcmp" VA_ARG "va_arg" VA_COUNT "__va_count" SPAWN "spawn" TRANSLATE "_" RANDOMV "randomv"
    USED_MODEL "used_model" USED_SOUND "used_sound" R "r" G "g" B "b" W "w" CAPITAL_W "W"
    SELF "self" TIME "time" CLASSNAME "classname" FRAME "frame" WEAPONFRAME "weaponframe"
    NEXTTHINK "nextthink" CYCLE_WRAPPED "cycle_wrapped" LINE_TEXT "__LINESTR__"
    DEFINED "defined" VA_ARGS "__VA_ARGS__" LINE "__LINE__" FILE "__FILE__" FUNC "__FUNC__"
}

const MAX_COMPONENT_NAME: usize = 256;

struct Entry {
    start: u32,
    end: u32,
    /// For `origin_y`: `origin` and 1.
    component: Option<(Symbol, u8)>,
}

pub struct Names {
    bytes: Vec<u8>,
    entries: Vec<Entry>,
    table: HashTable<Symbol>,
    hasher: DefaultHashBuilder,
}

/// Unlike `hash_one`, this spends nothing on a prefix for the length.
#[inline]
fn hash(builder: &DefaultHashBuilder, text: &[u8]) -> u64 {
    let mut hasher = builder.build_hasher();
    hasher.write(text);
    hasher.finish()
}

impl Names {
    pub fn new() -> Names {
        let mut names = Names {
            bytes: Vec::new(),
            entries: Vec::new(),
            table: HashTable::with_capacity(7000),
            hasher: DefaultHashBuilder::default(),
        };
        for text in PREDEFINED {
            names.intern(text.as_bytes());
        }
        names
    }

    #[inline]
    pub fn find(&self, text: &[u8]) -> Option<Symbol> {
        self.table.find(hash(&self.hasher, text), |&known| self.bytes(known) == text).copied()
    }

    #[inline]
    pub fn intern(&mut self, text: &[u8]) -> Symbol {
        self.find(text).unwrap_or_else(|| self.insert(text))
    }

    #[cold]
    fn insert(&mut self, text: &[u8]) -> Symbol {
        let component = match text {
            // A name that ends in a long run of suffixes must not make a name for each.
            [vector @ .., b'_', axis @ b'x'..=b'z'] if text.len() <= MAX_COMPONENT_NAME => {
                Some((self.intern(vector), axis - b'x'))
            }
            _ => None,
        };
        let symbol = Symbol(self.entries.len() as u32);
        let start = self.bytes.len() as u32;
        self.bytes.extend_from_slice(text);
        self.entries.push(Entry { start, end: self.bytes.len() as u32, component });
        let Names { bytes, entries, table, hasher } = self;
        table.insert_unique(hash(hasher, text), symbol, |known| {
            let entry = &entries[known.index()];
            hash(hasher, &bytes[entry.start as usize..entry.end as usize])
        });
        symbol
    }

    pub fn bytes(&self, symbol: Symbol) -> &[u8] {
        let entry = &self.entries[symbol.index()];
        &self.bytes[entry.start as usize..entry.end as usize]
    }

    /// `scope::name`, the one name under which a member of a class or an enum is declared.
    pub fn scoped(&mut self, scope: Symbol, name: Symbol) -> Symbol {
        self.intern(&[self.bytes(scope), b"::", self.bytes(name)].concat())
    }

    /// `name` with some text before it.
    pub fn prefixed(&mut self, prefix: &str, name: Symbol) -> Symbol {
        self.intern(&[prefix.as_bytes(), self.bytes(name)].concat())
    }

    /// The symbol as text for a message.
    pub fn show(&self, symbol: Symbol) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(symbol))
    }

    /// The vector that a name ending in `_x`, `_y` or `_z` would be part of, and which part.
    pub fn component(&self, symbol: Symbol) -> Option<(Symbol, u32)> {
        self.entries[symbol.index()].component.map(|(vector, axis)| (vector, axis.into()))
    }
}

/// A map from symbols that needs no hashing.
pub struct SymbolMap<T>(Vec<Option<T>>);

impl<T> Default for SymbolMap<T> {
    fn default() -> Self {
        SymbolMap(Vec::new())
    }
}

impl<T: Copy> SymbolMap<T> {
    pub fn get(&self, symbol: Symbol) -> Option<T> {
        self.0.get(symbol.index()).copied().flatten()
    }

    /// Sets or clears an entry, and returns what it held.
    pub fn set(&mut self, symbol: Symbol, value: Option<T>) -> Option<T> {
        if symbol.index() >= self.0.len() {
            self.0.resize(symbol.index() + 1, None);
        }
        std::mem::replace(&mut self.0[symbol.index()], value)
    }

    pub fn keys(&self) -> impl Iterator<Item = Symbol> {
        (0..).zip(&self.0).filter(|(_, value)| value.is_some()).map(|(index, _)| Symbol(index))
    }
}
