//! Calls and their arguments.

use multiprogs_dat::MAX_PARAMETERS;
use smallvec::SmallVec;

use super::function::MAX_EXTRA_ARGUMENTS;
use super::scope::{Item, Scope};
use super::steps::Steps;
use super::{Checker, Pending};
use crate::Code;
use crate::names::word;
use crate::program::{Constant, ExprId, ExprKind, Variable};
use crate::source::Span;
use crate::syntax::{self, Direction};
use crate::types::{FLOAT, Parameter, Signature, TypeId, UNKNOWN, VARIANT};

type Arguments = SmallVec<[ExprId; MAX_PARAMETERS]>;

impl Checker<'_> {
    pub(super) fn call(
        &mut self,
        callee: syntax::ExprId,
        given: &[syntax::ExprId],
        span: Span,
    ) -> ExprId {
        if let Some(value) = self.intrinsic(callee, given, span) {
            return value;
        }
        let callee = self.expression(callee);
        let signature = self.program.types.signature(self.type_of(callee));
        let mut arguments = Arguments::new();
        for (index, &argument) in given.iter().enumerate() {
            let parameter =
                signature.as_ref().and_then(|signature| signature.parameters.get(index));
            arguments.push(match (self.tree.exprs[argument].kind, parameter) {
                (syntax::ExprKind::Omitted, Some(&Parameter { default: Some(value), ty, .. })) => {
                    self.literal(value, ty, span)
                }
                (_, Some(Parameter { direction: Direction::Out | Direction::InOut, .. })) => {
                    self.place_or_value(argument)
                }
                _ => self.expression(argument),
            });
        }
        self.call_with(callee, &arguments, span)
    }

    /// Calls a function with arguments that have not been converted yet.
    pub(super) fn call_with(&mut self, callee: ExprId, given: &[ExprId], span: Span) -> ExprId {
        let ty = self.type_of(callee);
        let signature = match self.program.types.signature(self.program.types.underlying(ty)) {
            Some(signature) => signature,
            None if ty == UNKNOWN => return callee,
            None if ty == VARIANT => {
                return self.plain_call(
                    callee,
                    &given[..given.len().min(MAX_PARAMETERS)],
                    VARIANT,
                    span,
                );
            }
            None => {
                let message = format!("expected a function, found `{}`", self.show_type(ty));
                return self.reject(Code::Type, self.span_of(callee), message);
            }
        };
        let mut arguments = Arguments::new();
        for (index, &argument) in given.iter().enumerate() {
            arguments.push(match signature.parameters.get(index) {
                Some(Parameter { direction: Direction::Out | Direction::InOut, .. }) => argument,
                parameter => self.convert(argument, parameter.map_or(VARIANT, |it| it.ty)),
            });
        }
        if self.wants_constant
            && let Some(value) = self.folded_call(callee, &arguments, span)
        {
            return value;
        }
        self.add_omitted(callee, &signature, &mut arguments, span);
        self.check_count(callee, &signature, arguments.len(), span);
        let object = match self.context.pending.get(&callee) {
            Some(&Pending::Method { object }) if !self.is_self(object) => Some(object),
            _ => None,
        };
        let has_outputs = signature.parameters.iter().any(|it| it.direction != Direction::In);
        if object.is_some() || has_outputs || signature.count.is_some() {
            self.staged_call(callee, object, &signature, arguments, span)
        } else {
            self.plain_call(callee, &arguments, signature.result, span)
        }
    }

    pub(super) fn plain_call(
        &mut self,
        callee: ExprId,
        arguments: &[ExprId],
        result: TypeId,
        span: Span,
    ) -> ExprId {
        if arguments.iter().any(|&argument| self.type_of(argument).is_wide()) {
            self.require_fte("a 64-bit number", span);
        }
        let arguments = self.body.expr_lists.add(arguments.iter().copied());
        self.node(ExprKind::Call(callee, arguments), result, span)
    }

    fn is_self(&self, expr: ExprId) -> bool {
        matches!(
            (self.body.exprs[expr].kind, self.scopes.get(Scope::Program, word::SELF)),
            (ExprKind::Variable(variable, 0), Some(Item::Variable(own))) if variable == own
        )
    }

    /// A call with more to do once its arguments are known. A method's object is `self` for as
    /// long as it runs, a `...count` function is told the count, and `__out` arguments are copied
    /// back from their slots.
    fn staged_call(
        &mut self,
        mut callee: ExprId,
        object: Option<ExprId>,
        signature: &Signature,
        mut arguments: Arguments,
        span: Span,
    ) -> ExprId {
        let mut steps = Steps::default();
        let held = object.map(|object| self.hold(&mut steps, object));
        if let (Some(entity), ExprKind::Field { field, .. }) = (held, self.body.exprs[callee].kind)
        {
            callee = self.node(ExprKind::Field { entity, field }, self.type_of(callee), span);
        }
        if !matches!(self.body.exprs[callee].kind, ExprKind::Variable(Variable::Global(_), _)) {
            callee = self.hold(&mut steps, callee);
        }
        let mut outputs = Vec::new();
        for (index, argument) in arguments.iter_mut().enumerate() {
            if let Some(parameter) =
                signature.parameters.get(index).filter(|it| it.direction != Direction::In)
            {
                let place = self.hold_place(&mut steps, *argument);
                let is_omitted = self.span_of(*argument) == span && self.known(place).is_some();
                outputs.extend(
                    (!is_omitted || self.access(place).is_some()).then_some((index, place)),
                );
                *argument = self.incoming(place, parameter);
            }
            *argument = self.hold(&mut steps, *argument);
        }
        if signature.count.is_some() {
            let count = self.argument_count(span);
            let (place, count) =
                (self.global_value(count, span), self.number(arguments.len() as f32, FLOAT, span));
            steps.then(self.assign(place, count, span));
        }
        let restore = held.map(|object| self.lend_self(&mut steps, object, span));
        let call = self.plain_call(callee, &arguments, signature.result, span);
        let result = self.hold(&mut steps, call);
        restore.inspect(|&restore| steps.then(restore));
        self.copy_back(&mut steps, signature, outputs, span);
        self.after(steps, result)
    }

    /// Sets `self`, and returns what sets it back.
    fn lend_self(&mut self, steps: &mut Steps, object: ExprId, span: Span) -> ExprId {
        let own = match self.scopes.get(Scope::Program, word::SELF) {
            Some(own) => self.item_value(own, span),
            None => self.unknown_name(word::SELF, span, "methods need a global called"),
        };
        let before = self.hold(steps, own);
        steps.then(self.assign(own, object, span));
        self.assign(own, before, span)
    }

    /// What an `__out` or `__inout` parameter starts as.
    fn incoming(&mut self, place: ExprId, parameter: &Parameter) -> ExprId {
        let span = self.span_of(place);
        if parameter.direction == Direction::InOut {
            let value = self.read(place);
            return self.convert(value, parameter.ty);
        }
        // A local that nothing sets reads as zero, whatever its type.
        let zero = self.add_local(None, parameter.ty, span);
        self.item_value(Item::Variable(Variable::Local(zero)), span)
    }

    /// Every slot is read before any place is written, as writing one may be a call.
    fn copy_back(
        &mut self,
        steps: &mut Steps,
        signature: &Signature,
        outputs: Vec<(usize, ExprId)>,
        span: Span,
    ) {
        if outputs.is_empty() {
            return;
        }
        let slots = self.parameter_slots(signature);
        let mut copies = Vec::new();
        for (index, place) in outputs {
            let slot = self.slot(slots[index], signature.parameters[index].ty, self.span_of(place));
            copies.push((place, self.hold(steps, slot)));
        }
        copies.into_iter().for_each(|(place, value)| steps.then(self.assign(place, value, span)));
    }

    /// Whether the callee is known to be a builtin.
    fn is_builtin(&self, callee: ExprId) -> bool {
        self.direct_function(callee)
            .is_some_and(|function| self.program.functions[function].builtin.is_some())
    }

    /// The function that an expression starts as, if it is a constant or a global.
    pub(super) fn direct_function(&self, expr: ExprId) -> Option<crate::program::FunctionId> {
        let constant = match self.body.exprs[expr].kind {
            ExprKind::Constant(constant) => constant,
            ExprKind::Variable(Variable::Global(id), 0) => {
                self.program.globals[id].values.first()?.1
            }
            _ => return None,
        };
        if let Constant::Function(function) = constant { Some(function) } else { None }
    }

    /// Passes defaults. An `optional` parameter gets null, unless the callee would count it.
    fn add_omitted(
        &mut self,
        callee: ExprId,
        signature: &Signature,
        arguments: &mut Arguments,
        span: Span,
    ) {
        for parameter in signature.parameters.iter().skip(arguments.len()) {
            let wants_null = parameter.is_optional
                && !self.is_builtin(callee)
                && !self.program.types.is_aggregate(parameter.ty);
            let Some(value) = parameter.default.or(wants_null.then_some(Constant::NULL)) else {
                return;
            };
            arguments.push(self.literal(value, parameter.ty, span));
        }
    }

    fn check_count(&mut self, callee: ExprId, signature: &Signature, count: usize, span: Span) {
        let declared = signature.parameters.len();
        let is_short = signature.parameters.get(count).is_some_and(|next| !next.is_optional);
        let most = if signature.is_variadic {
            declared + MAX_EXTRA_ARGUMENTS
        } else {
            declared.max(MAX_PARAMETERS)
        };
        if count > MAX_PARAMETERS && self.is_builtin(callee) {
            let message = format!("a builtin receives only the first {MAX_PARAMETERS} arguments");
            self.report_with_help(Code::ArgumentCount, span, message, "split the call in two");
        } else if count > most {
            self.report(
                Code::Arguments,
                span,
                format!("this function can receive at most {most} arguments"),
            );
        } else if is_short || (count > declared && !signature.is_variadic) {
            let plural = if declared == 1 { "" } else { "s" };
            self.report(
                Code::ArgumentCount,
                span,
                format!("this function takes {declared} argument{plural}, not {count}"),
            );
        }
    }
}
