//! Generated code before layout: statements whose operands say which area of the globals they
//! are in, but not yet where that area lies.

use hashbrown::HashMap;
use multiprogs_dat::{self as dat, Opcode};
use smallvec::SmallVec;

use crate::names::Symbol;
use crate::program::{Constant, FunctionId};
use crate::source::Span;
use crate::types::TypeId;

/// What an operand's offset counts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Area {
    /// Nothing: the operand is a plain number, or unused.
    Number,
    /// A label, until the function is finished and it becomes a distance.
    Label,
    /// The return and parameter globals.
    Slot,
    /// The shared globals for arguments after the eighth and results of more than three words.
    ExtraSlot,
    Variable,
    /// A named global that the program is not meant to change.
    Constant,
    Literal,
    /// The current function's locals, which may be laid over those of other functions.
    Local,
    /// The locals of functions that must keep theirs apart.
    PrivateLocal,
    /// A temporary, until its statement is finished and it becomes a local or scratch.
    Temporary,
    /// Temporaries that outlive no call. All functions use the same ones.
    Scratch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operand {
    pub area: Area,
    pub offset: u32,
}

impl Area {
    pub const fn at(self, offset: u32) -> Operand {
        Operand { area: self, offset }
    }
}

impl Operand {
    pub const NONE: Operand = Area::Number.at(0);
    pub const RETURN: Operand = Area::Slot.at(dat::RETURN);

    pub fn plus(self, words: u32) -> Operand {
        self.area.at(self.offset.saturating_add(words))
    }

    pub fn is_slot(self) -> bool {
        matches!(self.area, Area::Slot | Area::ExtraSlot)
    }
}

#[derive(Clone, Copy)]
pub struct Instruction {
    pub opcode: Opcode,
    pub operands: [Operand; 3],
    /// Where in the source it comes from.
    pub position: u32,
}

impl Instruction {
    pub fn target(&self) -> Option<usize> {
        self.operands
            .iter()
            .find(|operand| operand.area == Area::Label)
            .map(|operand| operand.offset as usize)
    }

    pub fn target_mut(&mut self) -> Option<&mut u32> {
        self.operands
            .iter_mut()
            .find(|operand| operand.area == Area::Label)
            .map(|operand| &mut operand.offset)
    }
}

/// A function's statements and locals.
pub struct Routine {
    pub function: FunctionId,
    pub code: std::ops::Range<usize>,
    /// The first local.
    pub frame: Operand,
    pub frame_words: u32,
    pub parameter_sizes: SmallVec<[u8; dat::MAX_PARAMETERS]>,
    pub named_locals: Vec<NamedLocal>,
}

pub struct NamedLocal {
    pub name: Symbol,
    pub ty: TypeId,
    pub offset: u32,
}

/// A function that the compiler adds. They are numbered after the program's own.
pub struct Helper {
    pub name: Vec<u8>,
    pub span: Span,
    pub builtin: Option<u32>,
}

/// The nameless constants, each stored once.
#[derive(Default)]
pub struct Literals {
    pub in_order: Vec<(Constant, dat::Type)>,
    offsets: HashMap<(Constant, dat::Type), u32>,
    pub words: u32,
}

impl Literals {
    pub fn add(&mut self, constant: Constant, ty: dat::Type) -> Operand {
        Area::Literal.at(*self.offsets.entry((constant, ty)).or_insert_with(|| {
            self.in_order.push((constant, ty));
            self.words += ty.width();
            self.words - ty.width()
        }))
    }

    pub fn float(&mut self, value: f32) -> Operand {
        self.add(Constant::float(value), dat::Type::Float)
    }

    pub fn int(&mut self, value: u32) -> Operand {
        self.add(Constant::int(value as i32), dat::Type::Int)
    }

    pub fn function(&mut self, function: FunctionId) -> Operand {
        self.add(Constant::Function(function), dat::Type::Function)
    }
}

/// All the code of a program.
#[derive(Default)]
pub struct Object {
    pub code: Vec<Instruction>,
    pub routines: Vec<Routine>,
    pub helpers: Vec<Helper>,
    pub literals: Literals,
    pub extra_slots: u32,
    pub private_words: u32,
    pub scratch_words: u32,
}
