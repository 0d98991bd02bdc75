//! Gives globals their values and functions their bodies, and decides what a second definition
//! does: `__weak`, `__wrap` and `__accumulate`.

use smallvec::{SmallVec, smallvec};

use super::Checker;
use super::scope::{Item, Scope};
use crate::names::Symbol;
use crate::program::{Constant, ExprId, ExprKind, Function, FunctionId, Global, GlobalId, Stmt};
use crate::source::Span;
use crate::syntax::{self, BodyId, Modifiers, Name, StmtKind, Value};
use crate::types::{STRING, Signature, Type, TypeId, VECTOR, VOID};
use crate::{Code, Dialect};

/// A function whose code is still to be checked.
#[derive(Clone)]
pub struct Definition {
    pub function: FunctionId,
    /// What it does, in order.
    pub pieces: SmallVec<[Piece; 1]>,
    /// The function that it wraps.
    pub prior: Option<FunctionId>,
    /// The class that it is a method of.
    pub class: Option<TypeId>,
    /// For a function inside another: the constants, static locals and functions that it can see.
    pub enclosing: Vec<(Symbol, Item)>,
    /// How many top-level declarations there are up to its own.
    pub position: u32,
}

#[derive(Clone, Copy)]
pub enum Piece {
    /// Code, with the type that names its parameters.
    Body(BodyId, TypeId),
    /// A call of the wrapped function with the same arguments.
    Prior,
    /// What turns `self` into an object of a class.
    Construct(TypeId, Dialect),
}

impl Checker<'_> {
    pub(super) fn definition(
        &self,
        function: FunctionId,
        pieces: SmallVec<[Piece; 1]>,
    ) -> Definition {
        let (class, position) = (self.context.class, self.scopes.position);
        Definition { function, pieces, prior: None, class, enclosing: Vec::new(), position }
    }
    pub(super) fn define_global(
        &mut self,
        id: GlobalId,
        name: Name,
        ty: TypeId,
        modifiers: Modifiers,
        value: Value,
    ) {
        if self.function.is_some() {
            let message = "a member cannot be defined inside a function";
            return self.report_with_help(
                Code::Unsupported,
                name.span,
                message,
                "move its type outside",
            );
        }
        let is_defined = self.program.globals[id].has_initialiser;
        let (is_weak, wraps) =
            (modifiers.contains(Modifiers::WEAK), modifiers.contains(Modifiers::WRAP));
        // A weak wrapper is for a function that may or may not be there.
        if modifiers.contains(Modifiers::STRIP) || (is_weak && is_defined != wraps) {
            return;
        }
        let was_weak = self.weak.remove(&id);
        let accumulates = self.program.globals[id].modifiers.contains(Modifiers::ACCUMULATE);
        let (mut pieces, mut prior) = (SmallVec::new(), None);
        match value {
            _ if !is_defined => {}
            Value::Body(_) if wraps => prior = self.retire(id, "*prior"),
            Value::Body(body) if accumulates => {
                if let Some(&index) = self.accumulating.get(&id) {
                    return self.definitions[index].pieces.push(Piece::Body(body, ty));
                }
                prior = self.retire(id, "*prior");
                pieces.extend(prior.map(|_| Piece::Prior));
            }
            _ if was_weak => {
                self.retire(id, "*weak");
                self.late_initialisers.retain(|late| late.global != id);
            }
            _ if self.second_initialiser(id, name, value) => {}
            _ => return,
        }
        if is_weak && !wraps {
            self.weak.insert(id);
        }
        self.program.globals[id].has_initialiser = true;
        self.program.globals[id].ty = ty;
        self.note_value(id, name, value);
        match value {
            Value::Expr(value) if matches!(ty, VECTOR | STRING) || ty.is_number() => {
                self.initialise_global(id, value)
            }
            Value::Expr(value) => self.initialise_later(id, value),
            Value::Builtin { number, name: alias } => {
                let builtin = self.builtin_number(number);
                self.give_function(
                    id,
                    Name { symbol: alias.unwrap_or(name.symbol), ..name },
                    builtin.or(Some(0)),
                );
            }
            Value::Body(body) => {
                pieces.push(Piece::Body(body, ty));
                if accumulates {
                    self.accumulating.insert(id, self.definitions.len());
                }
                let returns_any_pointer = |signature: std::rc::Rc<Signature>| {
                    matches!(self.program.types[signature.result], Type::Pointer(VOID))
                };
                if modifiers.contains(Modifiers::INLINE)
                    && self.program.types.signature(ty).is_some_and(returns_any_pointer)
                {
                    self.inline_pointers.push((id, self.definitions.len()));
                }
                let function = self.give_function(id, name, None);
                self.definitions
                    .push_back(Definition { prior, ..self.definition(function, pieces) });
            }
            Value::Alias(_) => {
                self.report(Code::Syntax, name.span, "only a global can be an alias")
            }
        }
    }

    fn builtin_number(&mut self, number: syntax::ExprId) -> Option<u32> {
        self.whole_constant(number, 0..=i32::MAX as u32)
    }

    /// Makes a new function the value of a global.
    pub(super) fn give_function(
        &mut self,
        id: GlobalId,
        name: Name,
        builtin: Option<u32>,
    ) -> FunctionId {
        let global = &mut self.program.globals[id];
        let function = self.program.functions.add(Function { name, ty: global.ty, builtin });
        (global.values, global.has_initialiser) =
            (smallvec![(0, Constant::Function(function))], true);
        function
    }

    /// The function that a global is about to lose. It is renamed, as engines find functions by name.
    fn retire(&mut self, id: GlobalId, suffix: &str) -> Option<FunctionId> {
        let [(_, Constant::Function(old))] = self.program.globals[id].values[..] else {
            return None;
        };
        if let Function { name, builtin: None, .. } = &mut self.program.functions[old] {
            let names = &mut self.session.names;
            name.symbol = names.intern(&[names.bytes(name.symbol), suffix.as_bytes()].concat());
        }
        Some(old)
    }

    /// Says whether a value replaces the earlier one. Repeating a constant or a builtin exactly is
    /// harmless, and an engine's header marks its own `noref` so that they give way.
    fn second_initialiser(&mut self, id: GlobalId, name: Name, value: Value) -> bool {
        let gives_way = self.program.globals[id].modifiers.contains(Modifiers::NOREF)
            && !matches!(value, Value::Body(_));
        let Global { ty, name: earlier, ref values, .. } = self.program.globals[id];
        let is_repeat = match (values.first().map(|&(_, constant)| constant), value) {
            (Some(Constant::Function(function)), Value::Builtin { number, .. }) => {
                self.builtin_number(number) == self.program.functions[function].builtin
            }
            (Some(constant), Value::Expr(value)) => self.constant(value, ty) == Some(constant),
            _ => false,
        };
        let message = format!(
            "`{}` is already defined at {}",
            self.show(name.symbol),
            self.show_position(earlier.span)
        );
        self.report(
            if is_repeat || gives_way { Code::Duplicate } else { Code::Redefined },
            name.span,
            message,
        );
        gives_way && !is_repeat
    }

    /// fteqcc expands an `inline` function in place, so its callers see the type of the pointer that
    /// it returns and not its `void *`. This does the same for those that are one `return`.
    pub(super) fn reveal_inline_pointers(&mut self) {
        for (id, index) in std::mem::take(&mut self.inline_pointers) {
            let (definition, tree) = (self.definitions[index].clone(), self.tree);
            if let [Piece::Body(body, ty)] = definition.pieces[..]
                && let StmtKind::Block(statements) = tree.stmts[tree.bodies[body].block].kind
                && let [only] = tree.stmt_lists[statements]
                && let StmtKind::Return(Some(_)) = tree.stmts[only].kind
                && let Some(signature) = self.program.types.signature(ty)
            {
                self.check_body(&definition);
                if let [Stmt::Return(Some(value), _)] = self.body.stmts[..]
                    && let ExprKind::Part(pointer, 0) = self.body.exprs[value].kind
                    && let Type::Pointer(_) = self.program.types[self.type_of(pointer)]
                {
                    let revealed =
                        Signature { result: self.type_of(pointer), ..Signature::clone(&signature) };
                    self.program.globals[id].ty =
                        self.program.types.add(Type::Function(revealed.into()));
                }
            }
        }
    }

    /// A function that is written inside another, or in an initialiser. It is called `outer*name`.
    pub(super) fn inner_function(
        &mut self,
        name: Option<Symbol>,
        ty: TypeId,
        value: Value,
        span: Span,
    ) -> ExprId {
        let (symbol, builtin) = match value {
            Value::Builtin { number, name: alias } if let Some(name) = alias.or(name) => {
                (name, self.builtin_number(number).or(Some(0)))
            }
            _ => {
                let own = name.map_or("anonymous".into(), |name| self.show(name));
                let qualified = format!("{}*{own}", self.function_name());
                (self.session.names.intern(qualified.as_bytes()), None)
            }
        };
        let function =
            self.program.functions.add(Function { name: Name { symbol, span }, ty, builtin });
        let constant = Constant::Function(function);
        if let Value::Body(body) = value {
            let mut enclosing = self.scopes.lasting_locals();
            enclosing.extend(name.map(|name| (name, Item::Constant(constant, ty))));
            let definition = self.definition(function, smallvec![Piece::Body(body, ty)]);
            self.definitions.push_back(Definition { enclosing, ..definition });
        }
        self.literal(constant, ty, span)
    }

    /// `[[alias(original)]] float name;`
    pub(super) fn declare_alias(&mut self, name: Name, original: Name) {
        match self.scopes.get(Scope::Program, original.symbol) {
            Some(item) => {
                self.note_use(original.symbol, item, original.span);
                self.scopes.bind(Scope::Program, name.symbol, item);
            }
            None => _ = self.unknown_name(original.symbol, original.span, "nothing is called"),
        }
    }
}
