//! A compiled program in memory, the same whichever format it came from.

use std::fmt;
use std::ops::Range;

use bstr::{BStr, BString, ByteSlice};

use crate::{Family, MAX_PARAMETERS, Opcode, RESERVED_GLOBALS, Role, Words};

/// How a file stores its statements and defs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// id's, which every engine loads.
    #[default]
    V6,
    /// FTE's, with 16-bit operands. It adds imports and line numbers.
    V7,
    /// FTE's, with 32-bit operands.
    V7Wide,
}

impl Format {
    pub(crate) const SECONDARY_V7: u32 = 0x021B_1461;
    pub(crate) const SECONDARY_V7_WIDE: u32 = 0x6516_7402;

    pub(crate) fn header_size(self) -> usize {
        if self == Format::V6 { 60 } else { 92 }
    }

    /// The bytes in an operand, and in a def's type and offset.
    pub(crate) fn operand_size(self) -> usize {
        if self == Format::V7Wide { 4 } else { 2 }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Format::V6 => "version 6",
            Format::V7 => "version 7 (16-bit)",
            Format::V7Wide => "version 7 (32-bit)",
        })
    }
}

/// One instruction. A [`Role::Jump`] operand holds an `i32` in every format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Statement {
    /// What to do.
    pub op: Opcode,
    /// `a`, `b` and `c`, whose meanings [`Opcode::roles`] gives.
    pub operands: [u32; 3],
}

impl Statement {
    /// A statement from its parts.
    pub fn new(op: Opcode, a: u32, b: u32, c: u32) -> Self {
        Statement { op, operands: [a, b, c] }
    }

    /// Each operand with its role.
    #[inline]
    pub fn roles(&self) -> impl Iterator<Item = (Role, u32)> + use<> {
        self.op.roles().into_iter().zip(self.operands)
    }

    /// Where the statement may jump to, if it stands at `index`.
    #[inline]
    pub fn target(&self, index: u32) -> Option<u32> {
        self.op.jump_operand().map(|operand| index.wrapping_add(self.operands[operand]))
    }
}

/// The type of a def.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "they are QuakeC's types")]
pub enum Type {
    #[default]
    Void,
    String,
    Float,
    Vector,
    Entity,
    Field,
    Function,
    Pointer,
    Int,
    /// FTE's unsigned, 64-bit and compiler-internal types, by number.
    Other(u16),
}

impl Type {
    /// FTE's unsigned int.
    pub const UINT: Type = Type::Other(9);
    /// FTE's 64-bit int.
    pub const INT64: Type = Type::Other(10);
    /// FTE's unsigned 64-bit int.
    pub const UINT64: Type = Type::Other(11);
    /// FTE's double.
    pub const DOUBLE: Type = Type::Other(12);

    const NUMBERED: [(Type, &str); 13] = [
        (Type::Void, "void"),
        (Type::String, "string"),
        (Type::Float, "float"),
        (Type::Vector, "vector"),
        (Type::Entity, "entity"),
        (Type::Field, "field"),
        (Type::Function, "function"),
        (Type::Pointer, "pointer"),
        (Type::Int, "int"),
        (Type::UINT, "__uint"),
        (Type::INT64, "__int64"),
        (Type::UINT64, "__uint64"),
        (Type::DOUBLE, "__double"),
    ];

    pub(crate) fn from_number(number: u16) -> Type {
        Self::NUMBERED.get(usize::from(number)).map_or(Type::Other(number), |entry| entry.0)
    }

    pub(crate) fn number(self) -> u16 {
        match self {
            Type::Other(number) => number,
            known => Self::NUMBERED.iter().take_while(|entry| entry.0 != known).count() as u16,
        }
    }

    /// The words that a value takes.
    pub const fn width(self) -> u32 {
        match self {
            Type::Vector => 3,
            Type::INT64 | Type::UINT64 | Type::DOUBLE => 2,
            _ => 1,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match Self::NUMBERED.get(usize::from(self.number())) {
            Some((_, name)) => f.pad(name),
            None => f.pad(&format!("type {}", self.number())),
        }
    }
}

/// The name and type of a global or a field. Names repeat, and several defs can share an offset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Def {
    /// The type; for a field def, that of the field's value.
    pub ty: Type,
    /// The first word, in the globals or in an entity.
    pub offset: u32,
    /// The name's offset in the strings.
    pub name: u32,
    /// Whether saved games keep it.
    pub saved: bool,
    /// Whether it has one home for all progs.
    pub shared: bool,
}

impl Def {
    pub(crate) const SAVED: u32 = 1 << 15;
    pub(crate) const SHARED: u32 = 1 << 14;

    /// The words it covers.
    #[inline]
    pub fn words(&self) -> Range<u32> {
        self.offset..self.offset.saturating_add(self.ty.width())
    }
}

/// What runs when a function is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Body {
    /// Statements, from this one.
    Code(u32),
    /// The host's builtin of this number; for 0, the one with the function's name.
    Builtin(u32),
}

/// An entry of the function table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Function {
    /// The first statement, or minus a builtin's number. See [`Function::body`].
    pub first_statement: i32,
    /// The global that receives the first parameter, and where the locals start.
    pub first_local: u32,
    /// The words saved on entry and restored on exit. Parameters may extend past them.
    pub local_words: u32,
    /// The name's offset in the strings.
    pub name: u32,
    /// The source file name's offset in the strings.
    pub file: u32,
    /// The number of parameters; negative for a variadic builtin.
    pub parameter_count: i32,
    /// The words in each parameter. They mean nothing for a builtin.
    pub parameter_sizes: [u8; MAX_PARAMETERS],
}

impl Function {
    /// Code or builtin.
    #[inline]
    pub fn body(&self) -> Body {
        match self.first_statement {
            first @ 1.. => Body::Code(first as u32),
            number => Body::Builtin(number.unsigned_abs()),
        }
    }

    /// Its first statement, unless it is a builtin.
    #[inline]
    pub fn code(&self) -> Option<u32> {
        match self.body() {
            Body::Code(first) => Some(first),
            Body::Builtin(_) => None,
        }
    }

    /// The size of each parameter that arrives in the parameter globals.
    #[inline]
    pub fn parameters(&self) -> &[u8] {
        &self.parameter_sizes[..self.parameter_count.clamp(0, MAX_PARAMETERS as i32) as usize]
    }

    /// The globals that are saved on entry and restored on exit.
    #[inline]
    pub fn locals(&self) -> Range<u32> {
        self.first_local..self.first_local.saturating_add(self.local_words)
    }

    /// Whether its [frame](Function::frame) is meant to be empty, and not cut off at the last address.
    pub(crate) fn has_no_words(&self) -> bool {
        self.local_words == 0 && self.parameters().iter().all(|&size| size == 0)
    }

    /// The globals that are the function's own: its locals, and its parameters wherever they end.
    #[inline]
    pub fn frame(&self) -> Range<u32> {
        let parameters: u32 = self.parameters().iter().copied().map(u32::from).sum();
        self.first_local..self.first_local.saturating_add(self.local_words.max(parameters))
    }
}

/// A compiled program. Entry 0 of the statements, defs and functions is a dummy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Progs {
    /// The format it was read from, or is to be written in.
    pub format: Format,
    /// The checksum of the system defs: see [`header_crc`](crate::header_crc).
    pub crc: u32,
    /// The code of all functions.
    pub statements: Vec<Statement>,
    /// Names and types of globals, locals and constants.
    pub global_defs: Vec<Def>,
    /// Names and types of entity fields.
    pub field_defs: Vec<Def>,
    /// The function table, which function values index.
    pub functions: Vec<Function>,
    /// NUL-terminated strings, which string values index.
    pub strings: Vec<u8>,
    /// The initial value of every global.
    pub globals: Vec<u32>,
    /// The words of fields in an entity.
    pub entity_words: u32,
    /// The function globals to fill from other progs at load. Version 7 only.
    pub imports: Vec<BString>,
    /// The source line of each statement, or nothing.
    pub lines: Vec<u32>,
}

impl Default for Progs {
    /// The smallest valid program: the dummies and the reserved globals.
    fn default() -> Self {
        Progs {
            format: Format::V6,
            crc: 0,
            statements: vec![Statement::default()],
            global_defs: vec![Def::default()],
            field_defs: vec![Def::default()],
            functions: vec![Function::default()],
            strings: vec![0],
            globals: vec![0; RESERVED_GLOBALS as usize],
            entity_words: 0,
            imports: Vec::new(),
            lines: Vec::new(),
        }
    }
}

impl Progs {
    /// The string at `offset`. One outside the table is empty, as stripped files have such names.
    pub fn string(&self, offset: u32) -> &BStr {
        let rest = self.strings.get(offset as usize..).unwrap_or_default();
        rest[..memchr::memchr(0, rest).unwrap_or(rest.len())].as_bstr()
    }

    /// The string at `offset`, as the name of something. A longer one than any compiler writes is
    /// cut short, as going through many that overlap would take quadratic time.
    pub fn name(&self, offset: u32) -> &[u8] {
        const LONGEST: usize = 1024;
        let rest = self.strings.get(offset as usize..).unwrap_or_default();
        let rest = &rest[..rest.len().min(LONGEST)];
        &rest[..memchr::memchr(0, rest).unwrap_or(rest.len())]
    }

    /// A def's name, unless it stands for a literal or has been stripped.
    pub fn def_name(&self, def: &Def) -> Option<&[u8]> {
        Some(self.name(def.name)).filter(|name| !matches!(*name, b"" | b"IMMEDIATE"))
    }

    /// The three words that the file has from the global `word` on.
    pub fn initial(&self, word: u32) -> Words {
        [0, 1, 2].map(|next| self.globals.get(word as usize + next).copied().unwrap_or(0))
    }

    /// Appends a string and returns its offset.
    pub fn add_string(&mut self, text: impl AsRef<[u8]>) -> u32 {
        let offset = self.strings.len() as u32;
        self.strings.extend(text.as_ref());
        self.strings.push(0);
        offset
    }

    /// The game whose system defs it has, if that is one we know.
    pub fn family(&self) -> Option<Family> {
        Family::from_crc(self.crc)
    }

    /// The globals that start as pointers into this file's globals, each with its byte offset.
    pub fn relative_pointers(&self) -> impl Iterator<Item = (u32, u32)> {
        let pointers = self.global_defs.iter().filter(|def| def.ty == Type::Pointer);
        pointers.filter_map(|def| {
            Some((
                def.offset,
                self.globals[def.offset as usize].checked_sub(crate::RELATIVE_POINTER)?,
            ))
        })
    }

    /// The source line of a statement, if known.
    pub fn line(&self, statement: u32) -> Option<u32> {
        self.lines.get(statement as usize).copied().filter(|&line| line != 0)
    }
}
