//! What each name means, and the declaration of locals.
//!
//! As in id's compiler, a local lasts until the end of its function, not of its block.

use hashbrown::{HashMap, HashSet};

use super::Checker;
use crate::index::{Key, Role};
use crate::names::{Symbol, SymbolMap, word};
use crate::program::{Constant, ExprId, ExprKind, GlobalId, Local, LocalId, MAX_WORDS, Variable};
use crate::source::{FileId, Span};
use crate::syntax::{Declaration, Declarator, Modifiers, Name, Value};
use crate::types::{FLOAT, FLOAT_FIELD, Type, TypeId, VARIANT, VECTOR};
use crate::{Code, Dialect};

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
    /// The function that the current one is written in.
    Enclosing,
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
    /// How many of those belong to the blocks around the current one.
    outer_locals: usize,
    /// What an inner function can see of the function around it.
    pub enclosing: HashMap<Symbol, Item>,
    /// How many top-level declarations there are up to the current one.
    pub position: u32,
    /// The earlier meanings of names that an enum has taken over, each with the position of that enum.
    superseded: HashMap<Symbol, Vec<(u32, Item)>>,
    is_superseded: SymbolMap<()>,
    /// Names that have been reported as unknown.
    unknown: HashSet<Symbol>,
}

impl Scopes {
    pub fn get(&self, scope: Scope, name: Symbol) -> Option<Item> {
        match scope {
            Scope::Function => self.locals.get(name).map(|(item, _)| item),
            Scope::File(_) | Scope::Unit(_) => self.statics.get(&(scope, name)).copied(),
            Scope::Enclosing => self.enclosing.get(&name).copied(),
            Scope::Program if self.is_superseded.get(name).is_some() => {
                let earlier =
                    self.superseded[&name].iter().find(|&&(until, _)| self.position < until);
                earlier.map(|&(_, item)| item).or(self.globals.get(name))
            }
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
            Scope::Enclosing => _ = self.enclosing.insert(name, item),
            Scope::Program => _ = self.globals.set(name, Some(item)),
        }
    }

    /// Returns what [`Scopes::leave_block`] needs.
    pub fn enter_block(&mut self) -> usize {
        std::mem::replace(&mut self.outer_locals, self.open.len())
    }

    fn is_in_this_block(&self, name: Symbol) -> bool {
        self.open[self.outer_locals..].iter().any(|&(own, _)| own == name)
    }

    /// The names in the current function that an inner one can use: all but its variables.
    pub fn lasting_locals(&self) -> Vec<(Symbol, Item)> {
        let own = self
            .local_names
            .iter()
            .filter_map(|&name| Some((name, self.get(Scope::Function, name)?)));
        let own = own.filter(|(_, item)| !matches!(item, Item::Variable(Variable::Local(_))));
        self.enclosing.iter().map(|(&name, &item)| (name, item)).chain(own).collect()
    }

    pub fn leave_block(&mut self, outer_locals: usize, dialect: Dialect) {
        let entered = std::mem::replace(&mut self.outer_locals, outer_locals);
        let lingers = !dialect.contains(Dialect::SUBSCOPE);
        for (name, hidden) in self.open.drain(entered..).rev() {
            let closed = self.locals.get(name).filter(|_| lingers).map(|(item, _)| (item, false));
            self.locals.set(name, hidden.map(|item| (item, true)).or(closed));
        }
    }

    pub fn leave_function(&mut self) {
        self.open.clear();
        self.enclosing.clear();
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
            Item::Variable(Variable::Slot(_)) => VARIANT,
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

    pub(super) fn global_value(&mut self, id: GlobalId, span: Span) -> ExprId {
        self.item_value(Item::Variable(Variable::Global(id)), span)
    }

    /// The scopes that a name at `span` can come from, innermost first.
    pub(super) fn scopes_at(&self, span: Span) -> impl Iterator<Item = Scope> + use<> {
        let statics = (!self.scopes.statics.is_empty()).then(|| self.static_scopes(span));
        let (file, unit) = statics.unzip();
        let enclosing = (!self.scopes.enclosing.is_empty()).then_some(Scope::Enclosing);
        [Some(Scope::Function), enclosing, file, Some(Scope::Program), unit].into_iter().flatten()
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
        match self.program.types[self.program.types.underlying(self.item_type(item))] {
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
            word::NULL | word::NIL => self.literal(Constant::NULL, VARIANT, span),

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
        if scope == Scope::Program
            && let Some(earlier) = self.scopes.get(scope, name.symbol)
        {
            if self.item_constant(earlier) == self.item_constant(item) {
                return self.note_use(name.symbol, earlier, name.span);
            }
            let message = format!(
                "`{}` is already declared, and has this value from here on",
                self.show(name.symbol)
            );
            self.report_with_help(Code::Duplicate, name.span, message, "rename one of the two");
            self.scopes
                .superseded
                .entry(name.symbol)
                .or_default()
                .push((self.scopes.position, earlier));
            self.scopes.is_superseded.set(name.symbol, Some(()));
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

    pub(super) fn report_duplicate(&mut self, name: Name) {
        let message = format!(
            "`{}` is declared twice, and both are the same variable",
            self.show(name.symbol)
        );
        self.report(Code::Duplicate, name.span, message);
    }

    pub(super) fn bind_local(&mut self, name: Name, item: Item) {
        self.warn_if_member_hides(name);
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
            } else if let Some(value @ (Value::Body(_) | Value::Builtin { .. })) = declarator.value
            {
                self.local_function(declaration.modifiers, declarator, value);
            } else if declaration.modifiers.contains(Modifiers::EXTERN) {
                self.name_value(declarator.name.symbol, declarator.name.span);
            } else if declaration.modifiers.contains(Modifiers::STATIC) {
                self.static_local(declaration.modifiers, declarator);
            } else {
                self.local(declaration.modifiers, declarator);
            }
        }
    }

    /// It is a variable like any other local, unless it is `static` or `const`.
    fn local_function(&mut self, modifiers: Modifiers, declarator: &Declarator, value: Value) {
        let (name, ty) = (declarator.name, self.declared_type(declarator));
        let function = self.inner_function(Some(name.symbol), ty, value, name.span);
        match self.known(function) {
            Some(constant) if modifiers.intersects(Modifiers::STATIC | Modifiers::CONST) => {
                self.bind_local(name, Item::Constant(constant, ty))
            }
            _ => {
                self.declare_variable(name, ty);
                let variable = self.name_value(name.symbol, name.span);
                self.fill(variable, vec![(0, function)]);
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
        // A variable's initialiser can name it, as in `sizeof(*pointer)`.
        let is_const = modifiers.contains(Modifiers::CONST);
        if !is_const {
            self.declare_variable(name, ty);
        }
        let values = match declarator.value {
            Some(Value::Expr(value)) => self.initial_values(value, ty),
            _ => Vec::new(),
        };
        if is_const
            && !self.program.types.is_aggregate(ty)
            && let Some(constant) = values.first().and_then(|&(_, value)| self.known(value))
        {
            return self.bind_local(name, Item::Constant(constant, ty));
        }
        if is_const {
            self.declare_variable(name, ty);
        }
        if !values.is_empty() {
            let variable = self.name_value(name.symbol, name.span);
            self.fill(variable, values);
        }
    }

    fn fill(&mut self, variable: ExprId, values: Vec<(u32, ExprId)>) {
        for (offset, value) in values {
            let assignment = self.initialise_part(variable, offset, value);
            self.run(assignment);
        }
    }

    fn declare_variable(&mut self, name: Name, ty: TypeId) {
        let is_component =
            self.component_in(Scope::Function, name.symbol).is_some_and(|(.., part)| part == ty);
        let may_hide = self.dialect.contains(Dialect::SUBSCOPE);
        let earlier = self.scopes.locals.get(name.symbol);
        match earlier.filter(|_| !may_hide || self.scopes.is_in_this_block(name.symbol)) {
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
            None if is_component && !may_hide => self.report_duplicate(name),
            _ => {
                let local = self.add_local(Some(name.symbol), ty, name.span);
                self.bind_local(name, Item::Variable(Variable::Local(local)));
            }
        }
    }
}
