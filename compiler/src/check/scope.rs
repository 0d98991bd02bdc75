//! What each name means, and the declaration of locals.
//!
//! As in id's compiler, a local lasts until the end of its function, not of its block.

use hashbrown::{HashMap, HashSet};

use super::Checker;
use crate::Code;
use crate::index::{Key, Role};
use crate::names::{Symbol, SymbolMap, word};
use crate::program::{
    Constant, ExprId, ExprKind, GlobalId, Local, LocalId, MAX_WORDS, Stmt, Variable,
};
use crate::source::{FileId, Span};
use crate::syntax::{Declaration, Declarator, Modifiers, Name, Value};
use crate::types::{FLOAT, FLOAT_FIELD, STRING, Signature, Type, TypeId, VARIANT, VECTOR};

/// Larger locals are left out of the search for unset words, and read as zero by other means.
const MAX_TRACKED_WORDS: u32 = 64;

#[derive(Clone, Copy)]
pub enum Item {
    Variable(Variable),
    Constant(Constant, TypeId),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Scope {
    Function,
    /// What a file declared `static`.
    File(FileId),
    Program,
    /// The `static` names of a listed file and of all that it includes, as a last resort.
    Unit(FileId),
}

#[derive(Default)]
pub struct Scopes {
    globals: SymbolMap<Item>,
    statics: HashMap<(Scope, Symbol), Item>,
    /// A field may have the name of a global too; after a `.` it comes first.
    pub fields: SymbolMap<GlobalId>,
    /// Each local, and whether its block is still open.
    locals: SymbolMap<(Item, bool)>,
    local_names: Vec<Symbol>,
    /// The locals of the open blocks, with the locals of outer blocks that they hide.
    open: Vec<(Symbol, Option<Item>)>,
    /// Names that have been reported as unknown.
    unknown: HashSet<Symbol>,
}

impl Scopes {
    pub fn get(&self, scope: Scope, name: Symbol) -> Option<Item> {
        match scope {
            Scope::Function => self.locals.get(name).map(|(item, _)| item),
            Scope::File(_) | Scope::Unit(_) => self.statics.get(&(scope, name)).copied(),
            Scope::Program => self.globals.get(name),
        }
    }

    pub fn bind(&mut self, scope: Scope, name: Symbol, item: Item) {
        match scope {
            Scope::Function => {
                let hidden =
                    self.locals.set(name, Some((item, true))).filter(|&(_, is_open)| is_open);
                self.open.push((name, hidden.map(|(item, _)| item)));
                self.local_names.push(name);
            }
            Scope::File(_) | Scope::Unit(_) => _ = self.statics.insert((scope, name), item),
            Scope::Program => _ = self.globals.set(name, Some(item)),
        }
    }

    pub fn enter_block(&self) -> usize {
        self.open.len()
    }

    pub fn leave_block(&mut self, entered: usize) {
        for (name, hidden) in self.open.drain(entered..).rev() {
            let closed = self.locals.get(name).map(|(item, _)| (item, false));
            self.locals.set(name, hidden.map(|item| (item, true)).or(closed));
        }
    }

    pub fn leave_function(&mut self) {
        self.open.clear();
        for name in self.local_names.drain(..) {
            self.locals.set(name, None);
        }
    }
}

impl Checker<'_> {
    pub(super) fn item_type(&self, item: Item) -> TypeId {
        match item {
            Item::Variable(Variable::Global(id)) => self.program.globals[id].ty,
            Item::Variable(Variable::Local(id)) => self.body.locals[id].ty,
            Item::Constant(_, ty) => ty,
        }
    }

    pub(super) fn item_value(&mut self, item: Item, span: Span) -> ExprId {
        let kind = match item {
            Item::Variable(variable) => ExprKind::Variable(variable, 0),
            Item::Constant(constant, _) => ExprKind::Constant(constant),
        };
        if let Item::Variable(Variable::Global(id)) = item {
            self.program.globals[id].first_use.get_or_insert(span);
        }
        self.node(kind, self.item_type(item), span)
    }

    /// The scopes that a name at `span` can come from, innermost first.
    pub(super) fn scopes_at(&self, span: Span) -> impl Iterator<Item = Scope> + use<> {
        let statics = (!self.scopes.statics.is_empty()).then(|| self.static_scopes(span));
        let (file, unit) = statics.unzip();
        [Some(Scope::Function), file, Some(Scope::Program), unit].into_iter().flatten()
    }

    pub(super) fn static_scopes(&self, span: Span) -> (Scope, Scope) {
        let file = self.session.sources.file_id(span.start);
        (Scope::File(file), Scope::Unit(self.session.sources.file(file).unit))
    }

    /// For `v_y`: the vector or vector field `v` of a scope, the axis, and the component's type.
    pub(super) fn component_in(&self, scope: Scope, name: Symbol) -> Option<(Item, u32, TypeId)> {
        let (vector, axis) = self.session.names.component(name)?;
        let item = self.scopes.get(scope, vector)?;
        let is_field = matches!(item, Item::Variable(Variable::Global(id)) if self.program.globals[id].field.is_some());
        match self.program.types[self.item_type(item)] {
            Type::Vector => Some((item, axis, FLOAT)),
            Type::Field(VECTOR) if is_field => Some((item, axis, FLOAT_FIELD)),
            _ => None,
        }
    }

    pub(super) fn name_value(&mut self, name: Symbol, span: Span) -> ExprId {
        for scope in self.scopes_at(span) {
            if let Some(item) = self.scopes.get(scope, name) {
                self.note_use(name, item, span);
                return self.item_value(item, span);
            }
            if let Some((vector, axis, ty)) = self.component_in(scope, name) {
                self.note_use(
                    self.session.names.component(name).map_or(name, |it| it.0),
                    vector,
                    span,
                );
                let vector = self.item_value(vector, span);
                return self.part(vector, axis, ty, span);
            }
        }
        match name {
            word::NULL => self.literal(Constant::NULL, VARIANT, span),
            word::FUNC => {
                let name = self
                    .function
                    .map_or(word::EMPTY, |function| self.program.functions[function].name.symbol);
                self.literal(Constant::String(name), STRING, span)
            }
            _ => self.unknown_name(name, span, "nothing is called"),
        }
    }

    /// Reports a name, the first time only, with the likeliest spelling.
    #[cold]
    pub(super) fn unknown_name(&mut self, name: Symbol, span: Span, complaint: &str) -> ExprId {
        if !self.session.report.is_silent() && self.scopes.unknown.insert(name) {
            let wanted = self.show(name);
            let known = self.scopes.locals.keys().chain(self.scopes.globals.keys());
            let known = known.map(|known| self.session.names.bytes(known));
            let near = multiprogs_dat::nearest(&wanted, known);
            let help = near.first().map(|known| format!("did you mean `{known}`?"));
            let help = help.unwrap_or_else(|| Code::UnknownName.help().into());
            self.report_with_help(Code::UnknownName, span, format!("{complaint} `{wanted}`"), help);
        }
        self.unknown(span)
    }

    /// Declares an enum's value, in the function if there is one.
    pub(super) fn declare_item(&mut self, name: Name, item: Item) {
        let scope = if self.function.is_some() { Scope::Function } else { Scope::Program };
        if scope == Scope::Program && self.scopes.get(scope, name.symbol).is_some() {
            self.report(
                Code::Redefined,
                name.span,
                format!("`{}` is already declared", self.show(name.symbol)),
            );
        }
        self.scopes.bind(scope, name.symbol, item);
        self.note_item(name, item);
    }

    pub(super) fn add_local(&mut self, name: Option<Symbol>, ty: TypeId, span: Span) -> LocalId {
        let (offset, words) = (self.body.local_words, self.program.types.words(ty));
        if offset + words > MAX_WORDS {
            self.report_with_help(
                Code::Overflow,
                span,
                format!("the locals take more than {MAX_WORDS} words"),
                "make them smaller",
            );
        } else {
            self.body.local_words += words;
        }
        self.body.locals.add(Local { name, ty, offset, is_indirect: words > MAX_TRACKED_WORDS })
    }

    pub(super) fn declare_parameters(&mut self, signature: &Signature) {
        let span = self
            .function
            .map(|function| self.program.functions[function].name.span)
            .unwrap_or_default();
        for parameter in &signature.parameters {
            if parameter.is_output {
                let help = "return the value, or leave it in a global";
                self.report_with_help(
                    Code::Unsupported,
                    span,
                    "`__out` parameters are not supported",
                    help,
                );
            }
            let local = self.add_local(parameter.name.map(|name| name.symbol), parameter.ty, span);
            match parameter.name {
                Some(name) if self.scopes.get(Scope::Function, name.symbol).is_some() => {
                    self.report_duplicate(name)
                }
                Some(name) => self.bind_local(name, Item::Variable(Variable::Local(local))),
                None => {}
            }
        }
    }

    pub(super) fn report_duplicate(&mut self, name: Name) {
        let message = format!(
            "`{}` is declared twice, and both are the same variable",
            self.show(name.symbol)
        );
        self.report(Code::Duplicate, name.span, message);
    }

    fn bind_local(&mut self, name: Name, item: Item) {
        if let Some(Item::Variable(Variable::Global(id))) =
            self.scopes.get(Scope::Program, name.symbol)
            && let global = &self.program.globals[id]
            && global.name.span.start < name.span.start
            && !global.is_constant()
        {
            let message = format!(
                "`{}` hides the global declared at {}",
                self.show(name.symbol),
                self.show_position(global.name.span)
            );
            self.report(Code::Shadow, name.span, message);
        }
        self.note_item(name, item);
        self.scopes.bind(Scope::Function, name.symbol, item);
    }

    pub(super) fn local_declaration(&mut self, declaration: &Declaration) {
        if declaration.declarators.is_empty() {
            self.resolve(declaration.base);
        }
        for declarator in &declaration.declarators {
            if declaration.modifiers.contains(Modifiers::TYPEDEF) {
                self.typedef(declarator);
            } else if declaration.modifiers.contains(Modifiers::STATIC) {
                self.static_local(declaration.modifiers, declarator);
            } else {
                self.local(declaration.modifiers, declarator);
            }
        }
    }

    /// A global that only this function can name. Its def is `function*name`.
    fn static_local(&mut self, modifiers: Modifiers, declarator: &Declarator) {
        let (name, ty) = (declarator.name, self.declared_type(declarator));
        let qualified = format!("{}*{}", self.function_name(), self.show(name.symbol));
        let symbol = self.session.names.intern(qualified.as_bytes());
        let modifiers = if modifiers.contains(Modifiers::CONST) {
            modifiers
        } else {
            modifiers | Modifiers::VAR
        };
        let global = self.add_global(Name { symbol, ..name }, ty, modifiers, None);
        self.bind_local(name, Item::Variable(Variable::Global(global)));
        if let Some(Value::Expr(value)) = declarator.value {
            self.initialise_global(global, value);
        }
    }

    fn local(&mut self, modifiers: Modifiers, declarator: &Declarator) {
        let (name, ty) = (declarator.name, self.declared_type(declarator));
        let values = match declarator.value {
            Some(Value::Expr(value)) => self.initial_values(value, ty),
            _ => Vec::new(),
        };
        if modifiers.contains(Modifiers::CONST)
            && !self.program.types.is_aggregate(ty)
            && let Some(constant) = values.first().and_then(|&(_, value)| self.known(value))
        {
            return self.bind_local(name, Item::Constant(constant, ty));
        }
        self.declare_variable(name, ty);
        for (offset, value) in values {
            let variable = self.name_value(name.symbol, name.span);
            let part_type =
                if self.program.types.is_aggregate(ty) { self.type_of(value) } else { ty };
            let place = self.part(variable, offset, part_type, name.span);
            let assignment = self.node(ExprKind::Assign { place, value }, part_type, name.span);
            self.body.stmts.push(Stmt::Eval(assignment));
        }
    }

    fn declare_variable(&mut self, name: Name, ty: TypeId) {
        let is_component =
            self.component_in(Scope::Function, name.symbol).is_some_and(|(.., part)| part == ty);
        match self.scopes.locals.get(name.symbol) {
            Some((item @ Item::Variable(Variable::Local(local)), is_open))
                if self.program.types.same(self.item_type(item), ty) =>
            {
                self.note(Key::Local(local), name.span, Role::Declaration);
                if is_open {
                    self.report_duplicate(name);
                } else {
                    self.scopes.bind(Scope::Function, name.symbol, item);
                }
            }
            None if is_component => self.report_duplicate(name),
            _ => {
                let local = self.add_local(Some(name.symbol), ty, name.span);
                self.bind_local(name, Item::Variable(Variable::Local(local)));
            }
        }
    }
}
