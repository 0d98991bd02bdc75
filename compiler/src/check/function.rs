//! Checks one function: its parameters, its pieces of code, and the ways out of it.

use multiprogs_dat::MAX_PARAMETERS;

use super::definition::{Definition, Piece};
use super::scope::{Item, Scope};
use super::{Checker, Context};
use crate::Code;
use crate::arena::Key;
use crate::names::word;
use crate::program::{Constant, ExprId, ExprKind, GlobalId, LocalId, Stmt, Variable};
use crate::source::Span;
use crate::syntax::{self, Binary, Direction, Modifiers, Name};
use crate::types::{FLOAT, Signature, Type, TypeId, UNKNOWN, VARIANT, VECTOR, VOID};

/// How many extra arguments `va_arg` can reach, as in fteqcc.
pub const MAX_EXTRA_ARGUMENTS: usize = 24;

impl Checker<'_> {
    /// Checks one function into [`Checker::body`].
    pub fn check_body(&mut self, definition: &Definition) {
        self.forget_body();
        let function = &self.program.functions[definition.function];
        let (span, errors) = (function.name.span, self.session.report.errors());
        let Some(signature) = self.program.types.signature(function.ty) else { return };
        (self.function, self.body.end) = (Some(definition.function), span);
        (self.context.class, self.scopes.position) = (definition.class, definition.position);
        self.add_parameters(&signature, span);
        let parameter_words = self.body.local_words;
        let mut is_damaged = false;
        for &piece in &definition.pieces {
            is_damaged |= self.piece(definition, piece, span);
        }
        self.body.stmts.splice(..0, std::mem::take(&mut self.context.prologue));
        self.write_outputs();
        if let Some(result) = self.context.result {
            self.body.stmts.push(Stmt::Return(Some(result), self.body.end));
        }
        self.note_function_end(self.body.end);
        if is_damaged || self.session.report.errors() > errors {
            return;
        }
        self.record_calls(definition.function);
        if self.follow_flow(parameter_words) && signature.result != VOID {
            let message =
                format!("`{}` can reach its end without returning a value", self.function_name());
            self.report(Code::Return, self.body.end, message);
        }
    }

    pub(super) fn forget_body(&mut self) {
        self.body.clear();
        let mut pending = std::mem::take(&mut self.context.pending);
        pending.clear();
        self.context = Context { pending, ..Context::default() };
    }

    /// Returns whether the parser had to skip some of it.
    fn piece(&mut self, definition: &Definition, piece: Piece, span: Span) -> bool {
        let prior = definition.prior.map(|prior| {
            Item::Constant(Constant::Function(prior), self.program.functions[prior].ty)
        });
        match piece {
            Piece::Body(body, ty) => {
                let body = self.tree.bodies[body];
                (self.body.end, self.dialect) = (body.end, body.dialect);
                self.scopes.enclosing.extend(definition.enclosing.iter().copied());
                self.name_parameters(ty, span);
                prior.inspect(|&prior| self.scopes.bind(Scope::Function, word::PRIOR, prior));
                self.function_body(body);
                self.scopes.leave_function();
                return body.is_damaged;
            }
            Piece::Prior => _ = prior.map(|prior| self.call_prior(prior, span)),
            Piece::Construct(class, dialect) => {
                self.dialect = dialect;
                self.construct(class, span);
            }
        }
        false
    }

    fn call_prior(&mut self, prior: Item, span: Span) {
        let count = self.own_signature().map_or(0, |signature| signature.parameters.len());
        let arguments: Vec<_> =
            (0..count).map(|index| self.local_value(LocalId::new(index), span)).collect();
        let prior = self.item_value(prior, span);
        let call = self.call_with(prior, &arguments, span);
        if self.type_of(call) == VOID { self.run(call) } else { self.set_result(call, span) }
    }

    fn own_signature(&self) -> Option<std::rc::Rc<Signature>> {
        self.program.types.signature(self.program.functions[self.function?].ty)
    }

    fn local_value(&mut self, local: LocalId, span: Span) -> ExprId {
        self.item_value(Item::Variable(Variable::Local(local)), span)
    }

    /// The words from an argument's slot on, as a value.
    pub(super) fn slot(&mut self, index: usize, ty: TypeId, span: Span) -> ExprId {
        self.node(ExprKind::Variable(Variable::Slot(index as u32), 0), ty, span)
    }

    /// The first slot of each parameter, and then the first after them all.
    pub(super) fn parameter_slots(&self, signature: &Signature) -> Vec<usize> {
        let mut slots = vec![0];
        for parameter in &signature.parameters {
            slots.push(slots[slots.len() - 1] + self.program.types.slots(parameter.ty));
        }
        slots
    }

    fn add_parameters(&mut self, signature: &Signature, span: Span) {
        let mut next_slot = 0;
        for parameter in &signature.parameters {
            let slot = next_slot;
            next_slot += self.program.types.slots(parameter.ty);
            let local = self.add_local(parameter.name.map(|name| name.symbol), parameter.ty, span);
            if parameter.direction == Direction::In {
                continue;
            }
            // Slots after the VM's own lie elsewhere, and a large result uses them too.
            let is_large = |ty| self.program.types.slots(ty) > 1;
            if next_slot > MAX_PARAMETERS && (is_large(parameter.ty) || is_large(signature.result))
            {
                let message = "this `__out` parameter comes after too many others";
                let span = parameter.name.map_or(span, |name| name.span);
                self.report_with_help(Code::Unsupported, span, message, "move it to the front");
            }
            self.context.outputs.push((slot, local));
        }
    }

    /// Each piece of an accumulated function has its own names for the parameters.
    fn name_parameters(&mut self, ty: TypeId, span: Span) {
        let (Some(own), Some(signature)) = (self.own_signature(), self.program.types.signature(ty))
        else {
            return;
        };
        for (index, parameter) in signature.parameters.iter().take(own.parameters.len()).enumerate()
        {
            match parameter.name {
                Some(name) if self.scopes.get(Scope::Function, name.symbol).is_some() => {
                    self.report_duplicate(name)
                }
                Some(name) => {
                    self.bind_local(name, Item::Variable(Variable::Local(LocalId::new(index))))
                }
                None => {}
            }
        }
        if let Some(name) = signature.count {
            let count = self
                .context
                .count
                .unwrap_or_else(|| self.receive_count(name, own.parameters.len(), span));
            self.bind_local(name, Item::Variable(Variable::Local(count)));
        }
    }

    /// The global in which a caller says how many arguments it passes to a `...count` function.
    pub(super) fn argument_count(&mut self, span: Span) -> GlobalId {
        self.own_global(
            Name { symbol: word::VA_COUNT, span },
            FLOAT,
            Modifiers::SHARED | Modifiers::NOSAVE,
        )
    }

    fn receive_count(&mut self, name: Name, declared: usize, span: Span) -> LocalId {
        let (local, passed) =
            (self.add_local(Some(name.symbol), FLOAT, span), self.argument_count(span));
        let (passed, declared) =
            (self.global_value(passed, span), self.number(declared as f32, FLOAT, span));
        let (place, value) =
            (self.local_value(local, span), self.binary(Binary::Subtract, passed, declared, span));
        let assignment = self.assign(place, value, span);
        self.context.prologue.push(Stmt::Eval(assignment));
        *self.context.count.insert(local)
    }

    /// `va_arg(index, type)`. The function starts by copying its extra arguments into an array.
    pub(super) fn extra_argument(&mut self, index: ExprId, ty: TypeId, span: Span) -> ExprId {
        let Some(signature) = self.own_signature().filter(|signature| signature.is_variadic) else {
            return self.reject(
                Code::Arguments,
                span,
                "`va_arg` needs a function that is declared with `...`",
            );
        };
        let list = self.context.extra_arguments.unwrap_or_else(|| {
            let array = self.program.types.add(Type::Array(VECTOR, MAX_EXTRA_ARGUMENTS as u32));
            let list = self.add_local(None, array, span);
            let list = self.local_value(list, span);
            let first = self.parameter_slots(&signature)[signature.parameters.len()];
            for index in 0..MAX_EXTRA_ARGUMENTS {
                let (place, value) = (
                    self.part(list, 3 * index as u32, VECTOR, span),
                    self.slot(first + index, VECTOR, span),
                );
                let assignment = self.assign(place, value, span);
                self.context.prologue.push(Stmt::Eval(assignment));
            }
            *self.context.extra_arguments.insert(list)
        });
        let argument = self.element(list, index, span);
        let argument = self.retype(argument, VARIANT);
        self.convert(argument, ty)
    }

    /// Puts the `__out` parameters back in their slots, where the caller looks for them.
    fn write_outputs(&mut self) {
        for (slot, local) in self.context.outputs.clone() {
            let value = self.local_value(local, self.body.end);
            let place = self.slot(slot, self.type_of(value), self.body.end);
            let assignment = self.assign(place, value, self.body.end);
            self.run(assignment);
        }
    }

    /// `return = value`: the result of a later bare `return`, and of reaching the end.
    pub(super) fn set_result(&mut self, value: ExprId, span: Span) {
        let place = self.context.result.unwrap_or_else(|| {
            let ty = self.own_signature().map_or(UNKNOWN, |signature| signature.result);
            let local = self.add_local(None, ty, span);
            self.local_value(local, span)
        });
        self.context.result = Some(place);
        let assignment = self.assign(place, value, span);
        self.run(assignment);
    }

    pub(super) fn return_statement(&mut self, value: Option<syntax::ExprId>, span: Span) {
        let value = value.map(|value| self.expression(value)).or(self.context.result);
        let mut value = self.as_result(value, span);
        if !self.context.outputs.is_empty() {
            value = value.map(|value| {
                let copy = self.hidden_copy(value);
                self.run(copy.assignment);
                copy.place
            });
            self.write_outputs();
        }
        self.body.stmts.push(Stmt::Return(value, span));
    }

    /// id's compiler does not check what is returned, and mods rely on that.
    fn as_result(&mut self, value: Option<ExprId>, span: Span) -> Option<ExprId> {
        let result = self.own_signature().map_or(UNKNOWN, |signature| signature.result);
        let found = value.map_or(VOID, |value| self.type_of(value));
        match value {
            _ if self.program.types.same(found, result) => value,
            Some(value)
                if result != VOID && found != VOID && self.is_checked_return(value, result) =>
            {
                Some(self.convert(value, result))
            }
            _ => {
                let message = format!(
                    "`{}` is declared to return `{}`, but this returns `{}`",
                    self.function_name(),
                    self.show_type(result),
                    self.show_type(found)
                );
                self.report(Code::Return, span, message);
                value
            }
        }
    }

    /// Whether a returned value is converted like any other, which may be an error.
    fn is_checked_return(&self, value: ExprId, result: TypeId) -> bool {
        let types = &self.program.types;
        let (found, result) = (types.underlying(self.type_of(value)), types.underlying(result));
        let is_newer =
            |ty: TypeId| types.is_aggregate(ty) || ty == VARIANT || (ty.is_number() && ty != FLOAT);
        is_newer(found)
            || is_newer(result)
            || self.is_null(value)
            || types.def_type(found) == types.def_type(result)
    }
}
