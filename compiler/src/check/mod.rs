//! Looks up names and types, and turns the syntax tree into a [`Program`] and its [`Body`]s.
//!
//! All globals are declared before any body is checked, so a function needs no prototype.
//! Whatever has been reported gets the type [`UNKNOWN`](crate::types::UNKNOWN), and checking goes on.

mod call;
mod convert;
mod expression;
mod flow;
mod globals;
mod initialiser;
mod node;
mod notes;
mod operator;
mod place;
mod resolve;
mod scope;
mod statement;

use hashbrown::HashMap;
use multiprogs_dat::RESERVED_GLOBALS;

use crate::arena::Arena;
use crate::names::{Symbol, SymbolMap, word};
use crate::preprocess::Pragmas;
use crate::program::{Body, Constant, FunctionId, GlobalId, Program};
use crate::source::Span;
use crate::syntax::{self, Tree};
use crate::types::{self, TypeId, Types};
use crate::{Code, Session, Target};

/// A function whose body is still to be checked.
#[derive(Clone, Copy)]
pub struct Definition {
    pub function: FunctionId,
    body: syntax::BodyId,
    /// The function that it wraps.
    prior: Option<FunctionId>,
}

pub struct Checker<'a> {
    pub session: &'a mut Session,
    pub program: Program,
    /// The body that was checked last.
    pub body: Body,
    tree: &'a Tree,
    target: Target,
    short_circuit: bool,
    scopes: scope::Scopes,
    type_names: SymbolMap<TypeId>,
    /// The structs and enums that have been declared.
    declared_types: HashMap<syntax::TypeId, TypeId>,
    definitions: Vec<Definition>,
    /// Initialisers that may name functions and fields further down.
    late_initialisers: Vec<(GlobalId, syntax::ExprId)>,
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
            target: pragmas.target,
            short_circuit: pragmas.short_circuit,
            scopes: scope::Scopes::default(),
            type_names: resolve::primitive_types(),
            declared_types: HashMap::new(),
            definitions: Vec::new(),
            late_initialisers: Vec::new(),
            wants_constant: false,
            function: None,
            jumps: statement::Jumps::default(),
        }
    }

    /// Declares everything outside the bodies, and returns the functions that have one.
    pub fn declare_globals(&mut self) -> Vec<Definition> {
        for declaration in &self.tree.declarations {
            self.global_declaration(declaration);
            self.body.clear();
        }
        for (global, value) in std::mem::take(&mut self.late_initialisers) {
            self.initialise_global(global, value);
            self.body.clear();
        }
        std::mem::take(&mut self.definitions)
    }

    /// Checks one function into [`Checker::body`].
    pub fn check_body(&mut self, definition: Definition) {
        self.body.clear();
        let body = self.tree.bodies[definition.body];
        self.body.end = body.end;
        self.function = Some(definition.function);
        let errors = self.session.report.errors();
        let Some(signature) =
            self.program.types.signature(self.program.functions[definition.function].ty)
        else {
            return;
        };
        self.declare_parameters(&signature);
        if let Some(prior) = definition.prior {
            let item =
                scope::Item::Constant(Constant::Function(prior), self.program.functions[prior].ty);
            self.scopes.bind(scope::Scope::Function, word::PRIOR, item);
        }
        let parameter_words = self.body.local_words;
        self.function_body(body);
        self.scopes.leave_function();
        self.note_function_end(body.end);
        if body.is_damaged || self.session.report.errors() > errors {
            return;
        }
        if self.follow_flow(parameter_words) && signature.result != types::VOID {
            let message =
                format!("`{}` can reach its end without returning a value", self.function_name());
            self.report(Code::Return, body.end, message);
        }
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

    /// `file:line`, for pointing at a second place.
    fn show_position(&self, span: Span) -> String {
        let file = self.session.sources.file_at(span.start);
        format!("{}:{}", file.path.display(), file.line_number(span.start))
    }
}
