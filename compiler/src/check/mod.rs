//! Looks up names and types, and turns the syntax tree into a [`Program`] and its [`Body`]s.
//!
//! All globals are declared before any body is checked, so a function needs no prototype.
//! Whatever has been reported gets the type [`UNKNOWN`](crate::types::UNKNOWN), and checking goes on.

mod call;
mod class;
mod convert;
mod definition;
mod expression;
mod flow;
mod fold;
mod function;
mod globals;
mod initialiser;
mod intrinsic;
mod node;
mod notes;
mod number;
mod operator;
mod place;
mod property;
mod recursion;
mod resolve;
mod scope;
mod state;
mod statement;
mod steps;

use std::collections::VecDeque;

use hashbrown::{HashMap, HashSet};
use multiprogs_dat::RESERVED_GLOBALS;

use self::definition::Definition;
use crate::arena::Arena;
use crate::names::{Symbol, SymbolMap};
use crate::preprocess::Pragmas;
use crate::program::{Body, ExprId, FunctionId, GlobalId, LocalId, Program, Stmt};
use crate::source::Span;
use crate::syntax::{self, Tree};
use crate::types::{TypeId, Types};
use crate::{Code, Dialect, Session, Target};

/// What the checker knows about the code that it is in.
#[derive(Default)]
struct Context {
    /// The class or struct that the code belongs to.
    class: Option<TypeId>,
    /// The expressions whose meaning depends on how they are used.
    pending: HashMap<ExprId, Pending>,
    /// The `__out` parameters, each with its slot.
    outputs: Vec<(usize, LocalId)>,
    /// The local that `return = value` sets.
    result: Option<ExprId>,
    /// The local of `...count`.
    count: Option<LocalId>,
    /// The array that `va_arg` reads.
    extra_arguments: Option<ExprId>,
    /// What must run before anything can disturb the arguments.
    prologue: Vec<Stmt>,
}

enum Pending {
    /// A function that, if it is called, has `object` for `self`.
    Method {
        object: ExprId,
    },
    Property(property::Access),
}

/// An initialiser that may name functions and fields further down.
struct LateInitialiser {
    global: GlobalId,
    value: syntax::ExprId,
    class: Option<TypeId>,
    dialect: Dialect,
    position: u32,
}

pub struct Checker<'a> {
    pub session: &'a mut Session,
    pub program: Program,
    /// The body that was checked last.
    pub body: Body,
    tree: &'a Tree,
    /// The target whose ways with arrays and pointers apply.
    target: Target,
    /// Whether a target that is otherwise version 6 has DarkPlaces' opcodes for ints.
    has_ints: bool,
    short_circuit: bool,
    frame_time: Option<f32>,
    /// The flags of the current declaration.
    dialect: Dialect,
    context: Context,
    classes: class::Classes,
    properties: property::Properties,
    calls: recursion::Calls,
    /// The globals whose present value is `__weak`.
    weak: HashSet<GlobalId>,
    /// Where in `definitions` each `__accumulate` function is.
    accumulating: HashMap<GlobalId, usize>,
    /// The `inline` functions that return `void *`, with their places in `definitions`.
    inline_pointers: Vec<(GlobalId, usize)>,
    /// The global for each text in `_("text")`.
    translations: HashMap<Symbol, GlobalId>,
    scopes: scope::Scopes,
    type_names: SymbolMap<TypeId>,
    /// The values of the enums that have names, by the enum's and their own.
    enum_values: HashMap<(Symbol, Symbol), scope::Item>,
    /// The structs and enums that have been declared.
    declared_types: HashMap<syntax::TypeId, TypeId>,
    definitions: VecDeque<Definition>,
    late_initialisers: Vec<LateInitialiser>,
    /// Whether a constant is required, so that any initialised global counts as its value.
    wants_constant: bool,
    function: Option<FunctionId>,
    jumps: statement::Jumps,
}

impl<'a> Checker<'a> {
    pub fn new(tree: &'a Tree, session: &'a mut Session, pragmas: &Pragmas) -> Self {
        let program = Program {
            types: Types::new(),
            globals: Arena::default(),
            functions: Arena::default(),
            global_words: RESERVED_GLOBALS,
            entity_words: 0,
        };
        Checker {
            session,
            program,
            body: Body::default(),
            tree,
            target: pragmas.target.basis(),
            has_ints: pragmas.target != Target::Standard,
            short_circuit: pragmas.short_circuit,
            scopes: scope::Scopes::default(),
            type_names: resolve::primitive_types(),
            declared_types: HashMap::new(),
            enum_values: HashMap::new(),
            definitions: VecDeque::new(),
            frame_time: pragmas.frame_time,
            dialect: Dialect::empty(),
            context: Context::default(),
            classes: class::Classes::default(),
            properties: HashMap::new(),
            calls: recursion::Calls::default(),
            weak: HashSet::new(),
            accumulating: HashMap::new(),
            translations: HashMap::new(),
            inline_pointers: Vec::new(),
            late_initialisers: Vec::new(),
            wants_constant: false,
            function: None,
            jumps: statement::Jumps::default(),
        }
    }

    /// Declares everything outside the bodies.
    pub fn declare_globals(&mut self) {
        self.announce_classes();
        for declaration in &self.tree.declarations {
            self.dialect = declaration.dialect;
            self.scopes.position += 1;
            self.global_declaration(declaration);
            self.forget_body();
        }
        self.declare_spawn_functions();
        for late in std::mem::take(&mut self.late_initialisers) {
            (self.context.class, self.dialect) = (late.class, late.dialect);
            self.scopes.position = late.position;
            self.initialise_global(late.global, late.value);
            self.forget_body();
        }
        self.reveal_inline_pointers();
    }

    fn initialise_later(&mut self, global: GlobalId, value: syntax::ExprId) {
        let (class, dialect, position) = (self.context.class, self.dialect, self.scopes.position);
        self.late_initialisers.push(LateInitialiser { global, value, class, dialect, position });
    }

    /// A function that is still to be checked. Checking one may add those inside it.
    pub fn next_definition(&mut self) -> Option<Definition> {
        self.definitions.pop_front()
    }

    fn function_name(&self) -> String {
        self.function
            .map(|function| self.show(self.program.functions[function].name.symbol))
            .unwrap_or_default()
    }

    fn report(&mut self, code: Code, span: Span, message: impl Into<String>) {
        self.session.report.add(code, span, message);
    }

    fn report_with_help(
        &mut self,
        code: Code,
        span: Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) {
        self.session.report.add(code, span, message).help(help);
    }

    fn show(&self, name: Symbol) -> String {
        self.session.names.show(name).into_owned()
    }

    fn show_type(&self, ty: TypeId) -> String {
        self.program.types.show(ty, &self.session.names)
    }

    fn show_position(&self, span: Span) -> String {
        self.session.sources.show_position(span)
    }
}
