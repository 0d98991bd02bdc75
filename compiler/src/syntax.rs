//! The syntax tree: what the source says, before any name or type is looked up.

use smallvec::SmallVec;

use crate::arena::{Arena, List, Lists, keys};
use crate::lexer::Literal;
use crate::names::Symbol;
use crate::source::Span;

keys!(BodyId, ExprId, StmtId, TypeId);

/// A whole project.
#[derive(Default)]
pub struct Tree {
    pub declarations: Vec<Declaration>,
    pub bodies: Arena<BodyId, Body>,
    pub types: Arena<TypeId, Type>,
    pub exprs: Arena<ExprId, Expr>,
    pub expr_lists: Lists<ExprId>,
    pub stmts: Arena<StmtId, Stmt>,
    pub stmt_lists: Lists<StmtId>,
    pub arms: Lists<Arm>,
}

#[derive(Clone, Copy, Debug)]
pub struct Name {
    pub symbol: Symbol,
    pub span: Span,
}

bitflags::bitflags! {
    /// The words before a declaration's type. Those that change nothing are not recorded.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Modifiers: u8 {
        const VAR = 1;
        const CONST = 1 << 1;
        const SHARED = 1 << 2;
        const EXTERN = 1 << 3;
        const STATIC = 1 << 4;
        const NOSAVE = 1 << 5;
        const TYPEDEF = 1 << 6;
        /// `__wrap`: a new body for a function, which calls the old one as `prior`.
        const WRAP = 1 << 7;
    }
}

/// `float a, b[4];`
pub struct Declaration {
    pub modifiers: Modifiers,
    /// The type that every declarator starts from.
    pub base: TypeId,
    pub declarators: SmallVec<[Declarator; 1]>,
}

pub struct Declarator {
    pub name: Name,
    pub ty: TypeId,
    pub value: Option<Value>,
}

/// What follows a declarator.
#[derive(Clone, Copy)]
pub enum Value {
    Expr(ExprId),
    /// `#14`, or `#0:name` to be found by a name other than its own.
    Builtin {
        number: ExprId,
        name: Option<Symbol>,
    },
    Body(BodyId),
}

#[derive(Clone, Copy)]
pub struct Body {
    /// The frame and the next function of `[$run1, run2]`.
    pub state: Option<(ExprId, ExprId)>,
    pub block: StmtId,
    /// The closing brace.
    pub end: Span,
    /// Whether the parser had to skip some of it.
    pub is_damaged: bool,
}

pub struct Type {
    pub kind: TypeKind,
    pub span: Span,
}

pub enum TypeKind {
    Named(Symbol),
    Field(TypeId),
    Pointer(TypeId),
    /// The length may be left to the initialiser.
    Array(TypeId, Option<ExprId>),
    Function {
        result: TypeId,
        parameters: Box<[Parameter]>,
        is_variadic: bool,
    },
    Record {
        name: Option<Name>,
        is_union: bool,
        members: Box<[Declaration]>,
    },
    Enum {
        name: Option<Name>,
        base: Option<TypeId>,
        is_flags: bool,
        values: Box<[(Name, Option<ExprId>)]>,
    },
}

pub struct Parameter {
    pub name: Option<Name>,
    pub ty: TypeId,
    pub default: Option<ExprId>,
    pub is_optional: bool,
    /// `__out` or `__inout`.
    pub is_output: bool,
}

pub struct Stmt {
    pub kind: StmtKind,
    /// Its first token.
    pub span: Span,
}

pub enum StmtKind {
    Block(List<StmtId>),
    Declaration(Box<Declaration>),
    Expr(ExprId),
    /// An `if` and all its `else if`s side by side, so that long chains do not nest.
    If {
        arms: List<Arm>,
        otherwise: Option<StmtId>,
    },
    /// `while` or `for`.
    Loop {
        setup: Option<StmtId>,
        condition: Option<ExprId>,
        step: Option<ExprId>,
        body: StmtId,
    },
    DoWhile {
        body: StmtId,
        condition: ExprId,
    },
    Switch {
        value: ExprId,
        body: StmtId,
    },
    /// `case first:` or `case first .. last:`
    Case {
        first: ExprId,
        last: Option<ExprId>,
    },
    Default,
    Label(Symbol),
    Goto(Name),
    Break,
    Continue,
    Return(Option<ExprId>),
}

#[derive(Clone, Copy)]
pub struct Arm {
    pub condition: ExprId,
    /// `if not (condition)`.
    pub is_negated: bool,
    pub body: StmtId,
}

#[derive(Clone, Copy)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    /// The longest way down to a leaf, which bounds every later pass's recursion.
    pub height: u16,
    pub is_parenthesised: bool,
}

#[derive(Clone, Copy)]
pub enum ExprKind {
    Literal(Literal),
    Name(Symbol),
    Unary(Unary, ExprId),
    Binary(Binary, ExprId, ExprId),
    /// `=`, or with an operator `+=` and its family.
    Assign(Option<Binary>, ExprId, ExprId),
    /// `++` and `--`.
    Step {
        operator: Binary,
        place: ExprId,
        yields_old: bool,
    },
    /// `condition ? then : otherwise`
    Choice(ExprId, ExprId, ExprId),
    Comma(ExprId, ExprId),
    /// `object.name`, or `object.(field)` when the second is parenthesised.
    Member(ExprId, ExprId),
    Index(ExprId, ExprId),
    Call(ExprId, List<ExprId>),
    Cast(TypeId, ExprId),
    /// `[x, y, z]`
    Vector(List<ExprId>),
    /// `{a, b}`, in an initialiser.
    List(List<ExprId>),
}

/// An operator with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "they are QuakeC's operators")]
pub enum Unary {
    Not,
    Negate,
    Complement,
    AddressOf,
    Dereference,
    /// qccx's `%1`: the float that has a whole number's bits.
    Bits,
}

/// An operator with two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "they are QuakeC's operators")]
pub enum Binary {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    BitClear,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
    And,
    Or,
}
