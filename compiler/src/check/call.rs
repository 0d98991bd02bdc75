//! Calls and their arguments.

use multiprogs_dat::MAX_PARAMETERS;
use smallvec::SmallVec;

use super::Checker;
use super::scope::Scope;
use crate::Code;
use crate::names::word;
use crate::program::{Constant, ExprId, ExprKind, Variable};
use crate::source::Span;
use crate::syntax::{self, Binary};
use crate::types::{FLOAT, Signature, TypeId, UNKNOWN, VARIANT, VECTOR};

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
        let ty = self.type_of(callee);
        let signature = self.program.types.signature(ty);
        let mut arguments = Arguments::new();
        for (index, &argument) in given.iter().enumerate() {
            let wanted = signature.as_ref().map_or(UNKNOWN, |signature| {
                signature.parameters.get(index).map_or(VARIANT, |parameter| parameter.ty)
            });
            arguments.push(self.argument(argument, wanted));
        }
        let Some(signature) = signature else {
            return if ty == UNKNOWN {
                callee
            } else {
                self.reject(
                    Code::Type,
                    self.span_of(callee),
                    format!("expected a function, found `{}`", self.show_type(ty)),
                )
            };
        };
        if signature.parameters.iter().any(|parameter| parameter.is_output) {
            self.report_with_help(
                Code::Unsupported,
                span,
                "`__out` parameters are not supported",
                "call a function that returns the value",
            );
        }
        self.add_omitted(callee, &signature, &mut arguments, span);
        self.check_count(callee, &signature, arguments.len(), span);
        let arguments = self.body.expr_lists.add(arguments);
        self.node(ExprKind::Call(callee, arguments), signature.result, span)
    }

    /// The calls that fteqcc gives a meaning of its own, where the source has given none.
    fn intrinsic(
        &mut self,
        callee: syntax::ExprId,
        given: &[syntax::ExprId],
        span: Span,
    ) -> Option<ExprId> {
        let syntax::ExprKind::Name(name @ (word::AUTOCVAR | word::RANDOM)) =
            self.tree.exprs[callee].kind
        else {
            return None;
        };
        let declared = self.scopes.get(Scope::Program, name).map(|item| self.item_type(item));
        match (name, declared, given) {
            (word::AUTOCVAR, None, &[cvar, default] | &[cvar, default, _]) => {
                let syntax::Expr { kind: syntax::ExprKind::Name(symbol), span, .. } =
                    self.tree.exprs[cvar]
                else {
                    return None;
                };
                Some(self.autocvar(syntax::Name { symbol, span }, default))
            }
            (word::RANDOM, Some(ty), [low @ .., high])
                if low.len() < 2 && self.program.types.signature(ty)?.parameters.is_empty() =>
            {
                Some(self.random_between(callee, low.first().copied(), *high, span))
            }
            _ => None,
        }
    }

    /// `random(high)` and `random(low, high)`, from the builtin that takes no arguments.
    fn random_between(
        &mut self,
        random: syntax::ExprId,
        low: Option<syntax::ExprId>,
        high: syntax::ExprId,
        span: Span,
    ) -> ExprId {
        let low = match low {
            Some(low) => self.expression_as(low, FLOAT),
            None => self.number(0.0, FLOAT, span),
        };
        self.with_value(low, |checker, low| {
            let (high, fraction) =
                (checker.expression_as(high, FLOAT), checker.call(random, &[], span));
            let range = checker.binary(Binary::Subtract, high, low, span);
            let offset = checker.binary(Binary::Multiply, range, fraction, span);
            checker.binary(Binary::Add, low, offset, span)
        })
    }

    fn argument(&mut self, argument: syntax::ExprId, wanted: TypeId) -> ExprId {
        let value = self.expression(argument);
        if (self.type_of(value), wanted) != (FLOAT, VECTOR) || self.is_null(value) {
            return self.convert(value, wanted);
        }
        // fteqcc lets a float stand for a vector of three of it.
        self.report_conversion(Code::Conversion, value, wanted);
        self.with_value(value, |checker, part| {
            checker.node(ExprKind::Vector([part; 3]), VECTOR, checker.span_of(value))
        })
    }

    /// Whether the callee is known to be a builtin, or to be QuakeC.
    fn is_builtin(&self, callee: ExprId) -> Option<bool> {
        let ExprKind::Variable(Variable::Global(id), 0) = self.body.exprs[callee].kind else {
            return None;
        };
        let &(_, Constant::Function(function)) = self.program.globals[id].values.first()? else {
            return None;
        };
        Some(self.program.functions[function].builtin.is_some())
    }

    /// Passes defaults. An `optional` parameter gets null, unless a builtin would count it.
    fn add_omitted(
        &mut self,
        callee: ExprId,
        signature: &Signature,
        arguments: &mut Arguments,
        span: Span,
    ) {
        for parameter in signature.parameters.iter().skip(arguments.len()) {
            let wants_null = parameter.is_optional
                && self.is_builtin(callee) != Some(true)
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
        if count > MAX_PARAMETERS && (count > declared || self.is_builtin(callee) == Some(true)) {
            let message = format!(
                "arguments after the first {MAX_PARAMETERS} need declared parameters, in a function that is no builtin"
            );
            self.report(Code::Arguments, span, message);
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
