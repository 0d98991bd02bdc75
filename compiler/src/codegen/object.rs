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
    /// A label, until the function is finished and it becomes the index of an instruction there.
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

/// An [`Area`] and an offset in it, packed into a word because a program has millions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operand(u32);

const AREA_BITS: u32 = 4;
/// Far beyond any program that can be linked, so larger offsets may as well stop here.
const MAX_OFFSET: u32 = u32::MAX >> AREA_BITS;

impl Area {
    const ALL: [Area; 11] = {
        use Area::*;
        [
            Number,
            Label,
            Slot,
            ExtraSlot,
            Variable,
            Constant,
            Literal,
            Local,
            PrivateLocal,
            Temporary,
            Scratch,
        ]
    };

    pub const fn at(self, offset: u32) -> Operand {
        Operand(if offset < MAX_OFFSET { offset } else { MAX_OFFSET } << AREA_BITS | self as u32)
    }
}

const _: () = {
    let mut index = 0;
    while index < Area::ALL.len() {
        assert!(Area::ALL[index] as usize == index, "`Operand::area` needs the enum's order");
        index += 1;
    }
};

impl Operand {
    pub const NONE: Operand = Area::Number.at(0);
    pub const RETURN: Operand = Area::Slot.at(dat::RETURN);

    pub fn area(self) -> Area {
        Area::ALL[(self.0 % (1 << AREA_BITS)) as usize]
    }

    pub fn offset(self) -> u32 {
        self.0 >> AREA_BITS
    }

    pub fn plus(self, words: u32) -> Operand {
        self.area().at(self.offset().saturating_add(words))
    }

    pub fn is_slot(self) -> bool {
        matches!(self.area(), Area::Slot | Area::ExtraSlot)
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
    /// Which operand is the target, if this is a jump.
    fn jump_operand(&self) -> Option<usize> {
        self.operands[..2].iter().position(|operand| operand.area() == Area::Label)
    }

    pub fn target(&self) -> Option<usize> {
        self.jump_operand().map(|index| self.operands[index].offset() as usize)
    }

    /// Changes the target, if this is a jump.
    pub fn retarget(&mut self, change: impl FnOnce(usize) -> usize) {
        if let Some(index) = self.jump_operand() {
            self.operands[index] =
                Area::Label.at(change(self.operands[index].offset() as usize) as u32);
        }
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

    pub fn helper(&mut self, number: usize) -> Operand {
        self.add(Constant::Helper(number as u32), dat::Type::Function)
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
