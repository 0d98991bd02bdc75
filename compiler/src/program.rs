//! The checked program, which is all that code generation sees: names are resolved, conversions
//! explicit, operators chosen, and control flow is labels and jumps.

use multiprogs_dat::{Opcode, Words};
use smallvec::SmallVec;

use crate::arena::{Arena, List, Lists, keys};
use crate::names::Symbol;
use crate::source::Span;
use crate::syntax::{Modifiers, Name};
use crate::types::{TypeId, Types};

keys!(GlobalId, LocalId, FunctionId, ExprId);

/// The most words that a type, a function's locals, an entity or all the globals may take.
pub const MAX_WORDS: u32 = 1 << 22;

/// Everything outside the bodies of functions.
pub struct Program {
    pub types: Types,
    pub globals: Arena<GlobalId, Global>,
    pub functions: Arena<FunctionId, Function>,
    /// The first global word that no variable has.
    pub global_words: u32,
    pub entity_words: u32,
}

/// A value that is known while compiling.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Constant {
    /// A float, an int, a vector, or the null of any type.
    Bits(Words),
    /// A whole number that is a float, but stays exact if it becomes an int.
    Wide(i64),
    String(Symbol),
    Function(FunctionId),
    /// A function that code generation adds, by its number among those.
    Helper(u32),
    /// An offset in an entity.
    Field(u32),
    /// A pointer to a word of the globals.
    Address(u32),
}

impl Constant {
    pub const NULL: Constant = Constant::Bits([0; 3]);

    pub fn float(value: f32) -> Constant {
        Constant::Bits([value.to_bits(), 0, 0])
    }

    pub fn int(value: i32) -> Constant {
        Constant::Bits([value as u32, 0, 0])
    }

    /// Its words, unless they depend on how the file is laid out.
    pub fn words(self) -> Option<Words> {
        match self {
            Constant::Bits(words) => Some(words),
            Constant::Wide(value) => Constant::float(value as f32).words(),
            _ => None,
        }
    }
}

pub struct Global {
    pub name: Name,
    pub ty: TypeId,
    pub modifiers: Modifiers,
    /// Its first word.
    pub address: u32,
    /// Its initial leaves by offset, in order. The others are null.
    pub values: SmallVec<[(u32, Constant); 1]>,
    /// For a declaration that gives entities a field: where the field starts. Such a global has a
    /// word for every word of the field, so that `origin_y` is the word after `origin`.
    pub field: Option<u32>,
    pub has_initialiser: bool,
    pub is_assigned: bool,
    pub first_use: Option<Span>,
}

impl Global {
    /// Whether it is meant never to change. An addon may change it all the same.
    pub fn is_constant(&self) -> bool {
        self.field.is_some() || (self.has_initialiser && !self.modifiers.contains(Modifiers::VAR))
    }
}

pub struct Function {
    pub name: Name,
    pub ty: TypeId,
    pub builtin: Option<u32>,
}

/// The code of one function.
#[derive(Default)]
pub struct Body {
    /// The parameters come first.
    pub locals: Arena<LocalId, Local>,
    pub exprs: Arena<ExprId, Expr>,
    pub expr_lists: Lists<ExprId>,
    pub stmts: Vec<Stmt>,
    pub labels: u32,
    pub local_words: u32,
    /// The words of the locals that may be read before they are set.
    pub unset_words: Vec<u32>,
    /// The closing brace.
    pub end: Span,
}

impl Body {
    pub fn clear(&mut self) {
        self.locals.clear();
        self.exprs.clear();
        self.expr_lists.clear();
        self.stmts.clear();
        self.unset_words.clear();
        (self.labels, self.local_words) = (0, 0);
    }
}

pub struct Local {
    /// `None` for the compiler's own.
    pub name: Option<Symbol>,
    pub ty: TypeId,
    /// Its first word among the function's locals.
    pub offset: u32,
    /// Whether it is reached through a pointer or a computed index.
    pub is_indirect: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Label(pub u32);

#[derive(Clone, Copy)]
pub enum Stmt {
    Eval(ExprId),
    Label(Label),
    Jump(Label, Span),
    /// Jump if the condition's truth equals `when`.
    Branch {
        condition: ExprId,
        when: bool,
        target: Label,
    },
    Return(Option<ExprId>, Span),
    State {
        frame: ExprId,
        next: ExprId,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Variable {
    Global(GlobalId),
    Local(LocalId),
    /// The globals in which the argument with this number travels.
    Slot(u32),
}

bitflags::bitflags! {
    /// What evaluating an expression may disturb.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Effects: u8 {
        /// The parameter and return globals.
        const CALL_SLOTS = 1;
        const GLOBALS = 1 << 1;
        const LOCALS = 1 << 2;
        /// Anything else that forbids skipping it: it writes an entity, or may stop the program.
        const OTHER = 1 << 3;
    }
}

#[derive(Clone, Copy)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: TypeId,
    pub span: Span,
    pub effects: Effects,
}

#[derive(Clone, Copy)]
pub enum ExprKind {
    Constant(Constant),

    // These six are places, which can be assigned to.
    /// The words of a variable from an offset on.
    Variable(Variable, u32),
    /// `entity.field`. The type is that of the value.
    Field {
        entity: ExprId,
        field: ExprId,
    },
    /// The element of an array at a computed index.
    Element {
        array: ExprId,
        index: ExprId,
        stride: u32,
        length: u32,
    },
    Dereference(ExprId),
    /// A byte of a string, as a number of the index's type.
    Byte {
        text: ExprId,
        index: ExprId,
    },
    /// The words of another expression from an offset on, whatever their type was.
    Part(ExprId, u32),

    AddressOf(ExprId),
    /// A computing opcode and its one or two operands.
    Operation(Opcode, ExprId, Option<ExprId>),
    Vector([ExprId; 3]),
    Call(ExprId, List<ExprId>),
    Choice {
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
    },
    Sequence(ExprId, ExprId),
    Assign {
        place: ExprId,
        value: ExprId,
    },
    /// Reads a place as `old`, then assigns `value` to it, locating it only once.
    Update {
        place: ExprId,
        old: ExprId,
        value: ExprId,
        yields_old: bool,
    },
    /// Evaluates `value` once, for `body` to use as `name` any number of times.
    Let {
        name: ExprId,
        value: ExprId,
        body: ExprId,
    },
    /// The `name` of a `Let`, or the `old` of an `Update`.
    Bound,
}
