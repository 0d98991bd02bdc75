//! The calls and operators that fteqcc gives a meaning of its own, where the source has given none.

use multiprogs_dat::Opcode;
use smallvec::smallvec;

use super::Checker;
use super::scope::Scope;
use super::steps::Steps;

use crate::lexer::Literal;
use crate::names::{Symbol, word};
use crate::program::{Constant, ExprId, ExprKind};
use crate::source::Span;
use crate::syntax::{self, Binary, Derived, ExprKind as Syntax, Modifiers, Name};
use crate::types::{FLOAT, STRING, Type, UINT, VECTOR};

impl Checker<'_> {
    pub(super) fn intrinsic(
        &mut self,
        callee: syntax::ExprId,
        given: &[syntax::ExprId],
        span: Span,
    ) -> Option<ExprId> {
        let (Syntax::Name(name) | Syntax::Outside(name)) = self.tree.exprs[callee].kind else {
            return None;
        };
        if !name.is_predefined() {
            return None;
        }
        let declared = self.scopes_at(span).find_map(|scope| self.scopes.get(scope, name));
        let signature = declared.map(|item| self.program.types.signature(self.item_type(item)));
        if signature.is_some_and(|signature| signature.is_none_or(|it| !it.parameters.is_empty())) {
            return None;
        }
        let kind = |index: usize| given.get(index).map(|&argument| self.tree.exprs[argument].kind);
        let class = |index: usize| self.type_argument(*given.get(index)?);
        Some(match (name, kind(0), kind(1), given) {
            (
                word::AUTOCVAR,
                Some(Syntax::Name(symbol)),
                _,
                &[cvar, default] | &[cvar, default, _],
            ) => self.autocvar(Name { symbol, span: self.tree.exprs[cvar].span }, default),
            (word::RANDOM, .., []) if declared.is_none() => self.random_fraction(span),
            (word::RANDOM, .., [_] | [_, _]) => self.random_between(given, false, span),
            (word::RANDOMV, .., [] | [_] | [_, _]) if declared.is_none() || !given.is_empty() => {
                self.random_between(given, true, span)
            }
            (word::SPAWN, ..) if let Some(class) = class(0) => {
                let entity = self.call(callee, &[], span);
                self.spawn_object(entity, class, &given[1..], span)
            }
            (word::SPAWN, ..) if let Some(class) = class(1) => {
                let entity = self.expression(given[0]);
                self.spawn_object(entity, class, &given[2..], span)
            }
            (word::VA_ARG, _, Some(Syntax::Type(ty)), &[index, _]) => {
                let (index, ty) = (self.expression(index), self.resolve(ty));
                self.extra_argument(index, ty, span)
            }
            (word::TRANSLATE, Some(Syntax::Literal(Literal::String(text))), None, _) => {
                self.translatable(text, span)
            }
            (word::USED_MODEL | word::USED_SOUND, .., &[path]) => self.expression(path),
            _ => return None,
        })
    }

    /// The name of the type that an argument is, even if the parser had not met that type yet.
    fn type_argument(&self, argument: syntax::ExprId) -> Option<Name> {
        let syntax::Expr { kind, span, .. } = self.tree.exprs[argument];
        let symbol = match kind {
            Syntax::Type(ty) if let syntax::TypeKind::Named(symbol) = self.tree.types[ty].kind => {
                symbol
            }
            Syntax::Name(symbol)
                if self.scopes_at(span).all(|scope| self.scopes.get(scope, symbol).is_none()) =>
            {
                symbol
            }
            _ => return None,
        };
        self.type_names.get(symbol).map(|_| Name { symbol, span })
    }

    /// `autocvar(name, default)` is the global `autocvar_name`, which engines tie to the cvar.
    fn autocvar(&mut self, cvar: Name, default: syntax::ExprId) -> ExprId {
        let symbol = self.session.names.prefixed("autocvar_", cvar.symbol);
        if self.scopes.get(Scope::Program, symbol).is_none() {
            let value = self.expression(default);
            let modifiers = Modifiers::VAR | Modifiers::NOSAVE;
            let id = self.own_global(Name { symbol, ..cvar }, self.type_of(value), modifiers);
            self.initialise_global(id, default);
        }
        self.name_value(symbol, cvar.span)
    }

    /// `_("text")` is a global called `dotranslate_N`, which engines replace by a translation.
    fn translatable(&mut self, text: Symbol, span: Span) -> ExprId {
        let id = self.translations.get(&text).copied().unwrap_or_else(|| {
            let name = format!("dotranslate_{}", self.translations.len() + 1);
            let name = Name { symbol: self.session.names.intern(name.as_bytes()), span };
            let id = self.add_global(name, STRING, Modifiers::NOSAVE, None);
            let global = &mut self.program.globals[id];
            (global.values, global.has_initialiser) =
                (smallvec![(0, Constant::String(text))], true);
            self.translations.insert(text, id);
            id
        });
        self.global_value(id, span)
    }

    /// `random(high)` and `random(low, high)`, or the same for each component of a vector, from
    /// the builtin that takes no arguments.
    fn random_between(&mut self, bounds: &[syntax::ExprId], is_vector: bool, span: Span) -> ExprId {
        let (ty, mut steps) = (if is_vector { VECTOR } else { FLOAT }, Steps::default());
        let mut range = [Constant::NULL, Constant::Bits([1.0_f32.to_bits(); 3])]
            .map(|it| self.literal(it, ty, span));
        for (end, &bound) in range[2 - bounds.len()..].iter_mut().zip(bounds) {
            let bound = self.expression_as(bound, ty);
            *end = self.hold(&mut steps, bound);
        }
        let mut component = |axis| {
            let [low, high] = range.map(|end| self.part(end, axis, FLOAT, span));
            let (range, fraction) =
                (self.binary(Binary::Subtract, high, low, span), self.random_fraction(span));
            let offset = self.binary(Binary::Multiply, range, fraction, span);
            self.binary(Binary::Add, low, offset, span)
        };
        let result = if is_vector {
            let parts = [0, 1, 2].map(component);
            self.node(ExprKind::Vector(parts), VECTOR, span)
        } else {
            component(0)
        };
        self.after(steps, result)
    }

    /// A call of `random`, or FTE's opcode for it if the source has no such builtin.
    fn random_fraction(&mut self, span: Span) -> ExprId {
        if self.target == crate::Target::Fte
            && self.scopes.get(Scope::Program, word::RANDOM).is_none()
        {
            let unused = self.number(0.0, FLOAT, span);
            return self.operation(Opcode::RAND0, unused, None, FLOAT, span);
        }
        let random = self.name_value(word::RANDOM, span);
        self.call_with(random, &[], span)
    }

    /// The bytes in a type or a value, which is not evaluated.
    pub(super) fn size_of(&mut self, operand: syntax::ExprId, span: Span) -> ExprId {
        let ty = match self.tree.exprs[operand].kind {
            Syntax::Literal(Literal::String(text)) => {
                let bytes = self.session.names.bytes(text).len() + 1;
                return self.literal(Constant::int(bytes as i32), UINT, span);
            }
            Syntax::Type(ty) => self.resolve(ty),
            _ => {
                let value = self.place_or_value(operand);
                self.type_of(value)
            }
        };
        let ty = if let Type::Field(value) = self.program.types[ty] { value } else { ty };
        self.literal(Constant::int(4 * self.program.types.words(ty) as i32), UINT, span)
    }

    pub(super) fn derived(
        &mut self,
        operator: Derived,
        a: ExprId,
        b: ExprId,
        span: Span,
    ) -> ExprId {
        let mut steps = Steps::default();
        let result = match operator {
            Derived::Power => self.call_named(word::POW, [a, b], span),
            Derived::Order if self.type_of(a) == STRING => {
                self.call_named(word::STRCMP, [a, b], span)
            }
            Derived::Order => {
                let [a, b] = [a, b].map(|operand| self.hold(&mut steps, operand));
                let [above, below] =
                    [Binary::Greater, Binary::Less].map(|test| self.binary(test, a, b, span));
                self.binary(Binary::Subtract, above, below, span)
            }
            Derived::Cross => {
                let [a, b] = [a, b].map(|operand| {
                    let vector = self.convert(operand, VECTOR);
                    self.hold(&mut steps, vector)
                });
                let parts = [[1, 2], [2, 0], [0, 1]].map(|[i, j]| {
                    let [first, second] = [(i, j), (j, i)].map(|(i, j)| {
                        let (a, b) = (self.part(a, i, FLOAT, span), self.part(b, j, FLOAT, span));
                        self.binary(Binary::Multiply, a, b, span)
                    });
                    self.binary(Binary::Subtract, first, second, span)
                });
                self.vector_of(parts, span)
            }
        };
        self.after(steps, result)
    }

    fn call_named(&mut self, name: Symbol, arguments: [ExprId; 2], span: Span) -> ExprId {
        if self.scopes.get(Scope::Program, name).is_none() {
            return self.unknown_name(name, span, "this operator needs a function called");
        }
        let function = self.name_value(name, span);
        self.call_with(function, &arguments, span)
    }
}
