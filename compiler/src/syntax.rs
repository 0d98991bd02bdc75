//! The syntax tree: what the source says, before any name or type is looked up.

use smallvec::SmallVec;

use crate::Dialect;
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
    pub struct Modifiers: u16 {
        const VAR = 1;
        const CONST = 1 << 1;
        const SHARED = 1 << 2;
        const EXTERN = 1 << 3;
        const STATIC = 1 << 4;
        const NOSAVE = 1 << 5;
        const TYPEDEF = 1 << 6;
        /// `__wrap`: a new body for a function, which calls the old one as `prior`.
        const WRAP = 1 << 7;
/// `__weak`: a definition that gives way to any other.
const WEAK = 1 << 8;
/// `__accumulate`: a function whose bodies run one after another.
const ACCUMULATE = 1 << 9;
/// `__strip`: a definition whose value is ignored.
const STRIP = 1 << 10;
const NONSTATIC = 1 << 11;
const VIRTUAL = 1 << 12;
const NONVIRTUAL = 1 << 13;
const INLINE = 1 << 14;
const NOREF = 1 << 15;
    }
}

/// `float a, b[4];`
pub struct Declaration {
    pub modifiers: Modifiers,
    pub dialect: Dialect,
    /// The type that every declarator starts from.
    pub base: TypeId,
    pub declarators: SmallVec<[Declarator; 1]>,
}

impl Declaration {
    /// Whether it ends in a function's `}`, and so needs no `;`.
    pub fn ends_in_body(&self) -> bool {
        self.declarators.last().is_some_and(|last| matches!(last.value, Some(Value::Body(_))))
    }
}

pub struct Declarator {
    pub name: Name,
    /// The class in `class::name`.
    pub owner: Option<Name>,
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
    /// `[[alias(name)]]`: another name for a global.
    Alias(Name),
}

#[derive(Clone, Copy)]
pub struct Body {
    pub state: Option<State>,
    pub dialect: Dialect,
    pub block: StmtId,
    /// The closing brace.
    pub end: Span,
    /// Whether the parser had to skip some of it.
    pub is_damaged: bool,
}

/// What a function does to `self` in order to animate it.
#[derive(Clone, Copy)]
pub enum State {
    /// `[$run1, run2]`
    Next { frame: ExprId, next: ExprId },
    /// `[++ $run1 .. $run6]`, or with `(w)` after the `++` for the weapon's frame.
    Cycle { first: ExprId, last: ExprId, is_weapon: bool },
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
        /// The name in `...count`.
        count: Option<Name>,
    },
    Record {
        name: Option<Name>,
        is_union: bool,
        /// The struct whose members come first.
        parent: Option<TypeId>,
        /// `None` if it is only named.
        members: Option<Box<[Declaration]>>,
    },
    Class {
        name: Name,
        parent: Option<TypeId>,
        /// `None` if it is only named.
        members: Option<Box<[Declaration]>>,
        properties: Box<[Property]>,
    },
    Accessor {
        name: Name,
        base: Option<TypeId>,
        properties: Box<[Property]>,
    },
    Enum {
        name: Option<Name>,
        base: Option<TypeId>,
        is_flags: bool,
        /// `enum class`, whose values are known only as `name::value`.
        is_scoped: bool,
        values: Box<[(Name, Option<ExprId>)]>,
    },
}

pub struct Parameter {
    pub name: Option<Name>,
    pub ty: TypeId,
    pub default: Option<ExprId>,
    pub is_optional: bool,
    pub direction: Direction,
}

/// Which way an argument is copied.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    In,
    Out,
    InOut,
}

/// `get float name[float index] = { ... }`, or the same with `set`.
pub struct Property {
    /// Empty for one that is reached by an index alone.
    pub name: Name,
    pub is_setter: bool,
    /// The type of its function, whose parameters are `this`, any index, and a setter's `value`.
    pub ty: TypeId,
    pub function: PropertyFunction,
}

#[derive(Clone, Copy)]
pub enum PropertyFunction {
    Named(Name),
    Body(BodyId),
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
        setup: List<StmtId>,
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
    /// `return = value;`
    SetResult(ExprId),
    State(State),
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
    /// `::name`, which is no member of the current class.
    Outside(Symbol),
    /// `class::name`
    Scoped(Symbol, Symbol),
    Unary(Unary, ExprId),
    Derived(Derived, ExprId, ExprId),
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
    /// `value ?: otherwise`
    Fallback(ExprId, ExprId),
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
    /// `.name = value` in a list, or `name: value` among the arguments of `spawn`.
    Labelled(ExprId, ExprId),
    /// `[index] = value` in a list.
    Numbered(ExprId, ExprId),
    /// The argument that `f(a, , c)` leaves to its default.
    Omitted,
    /// A type as an argument of `sizeof`, `spawn` or `va_arg`.
    Type(TypeId),
    SizeOf(ExprId),
    /// A function's body in a list or after a cast, which give it its type.
    Code(BodyId),
    /// `#14` or `#0:name`, in a list.
    Builtin(ExprId, Option<Symbol>),
}

impl ExprKind {
    /// The function that this defines, if it does.
    pub fn code(self) -> Option<Value> {
        match self {
            ExprKind::Code(body) => Some(Value::Body(body)),
            ExprKind::Builtin(number, name) => Some(Value::Builtin { number, name }),
            _ => None,
        }
    }
}

/// The operators that are built from others, or from a call.
#[derive(Clone, Copy)]
pub enum Derived {
    /// `a >< b`
    Cross,
    /// `a *^ b`
    Power,
    /// `a <=> b`
    Order,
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
