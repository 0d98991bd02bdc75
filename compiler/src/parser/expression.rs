//! Expressions.

use super::precedence::{Infix, Level, infix, reach_of_not};
use super::{Parsed, Parser};

use crate::arena::List;
use crate::lexer::{Kind, Literal, Punct};
use crate::names::{Symbol, word};
use crate::source::Span;
use crate::syntax::{Binary, Expr, ExprId, ExprKind, TypeId, Unary};
use crate::{Code, Dialect};

/// How long a chain of operators may be.
const MAX_HEIGHT: u16 = 20_000;

impl Parser<'_, '_> {
    pub(super) fn add_expr(&mut self, kind: ExprKind, start: Span) -> Parsed<ExprId> {
        let tree = &self.tree;
        let height = |id: ExprId| tree.exprs[id].height;
        let tallest = |list: List<ExprId>| {
            tree.expr_lists[list].iter().map(|&id| height(id)).max().unwrap_or(0)
        };
        let below = match kind {
            ExprKind::Literal(_)
            | ExprKind::Name(_)
            | ExprKind::Outside(_)
            | ExprKind::Scoped(..)
            | ExprKind::Omitted
            | ExprKind::Type(_)
            | ExprKind::Code(_)
            | ExprKind::Builtin(..) => 0,
            ExprKind::Unary(_, a)
            | ExprKind::SizeOf(a)
            | ExprKind::Cast(_, a)
            | ExprKind::Step { place: a, .. } => height(a),
            ExprKind::Binary(_, a, b)
            | ExprKind::Assign(_, a, b)
            | ExprKind::Comma(a, b)
            | ExprKind::Derived(_, a, b)
            | ExprKind::Fallback(a, b)
            | ExprKind::Labelled(a, b)
            | ExprKind::Numbered(a, b)
            | ExprKind::Member(a, b)
            | ExprKind::Index(a, b) => height(a).max(height(b)),
            ExprKind::Choice(a, b, c) => height(a).max(height(b)).max(height(c)),
            ExprKind::Call(callee, arguments) => height(callee).max(tallest(arguments)),
            ExprKind::Vector(list) | ExprKind::List(list) => tallest(list),
        };
        if below == MAX_HEIGHT {
            return self
                .too_deep(format!("this expression chains more than {MAX_HEIGHT} operators"));
        }
        Ok(self.tree.exprs.add(Expr {
            kind,
            span: start.to(self.previous),
            height: below + 1,
            is_parenthesised: false,
        }))
    }

    pub(super) fn expression(&mut self) -> Parsed<ExprId> {
        self.operators(Level::Loosest)
    }

    pub(super) fn comma_expression(&mut self) -> Parsed<ExprId> {
        let start = self.current.span;
        let mut first = self.expression()?;
        while self.eat(Punct::Comma) {
            let second = self.expression()?;
            first = self.add_expr(ExprKind::Comma(first, second), start)?;
        }
        Ok(first)
    }

    pub(super) fn parenthesised(&mut self) -> Parsed<ExprId> {
        self.expect(Punct::OpenParen)?;
        let inner = self.comma_expression()?;
        self.expect(Punct::CloseParen)?;
        self.tree.exprs[inner].is_parenthesised = true;
        Ok(inner)
    }

    /// Values between commas, and the bracket that closes them.
    pub(super) fn list(
        &mut self,
        closer: Punct,
        value: fn(&mut Self) -> Parsed<ExprId>,
    ) -> Parsed<List<ExprId>> {
        let first = self.pending_exprs.len();
        while !self.at(closer) {
            let id = value(self).inspect_err(|_| self.pending_exprs.truncate(first))?;
            self.pending_exprs.push(id);
            if !self.eat(Punct::Comma) {
                break;
            }
        }
        let values = self.tree.expr_lists.add(self.pending_exprs.drain(first..));
        self.expect(closer).map(|_| values)
    }

    /// An expression whose operators bind at least as tightly as `loosest`.
    fn operators(&mut self, loosest: Level) -> Parsed<ExprId> {
        self.nested(|parser| {
            let start = parser.current.span;
            let mut left = parser.operand()?;
            while let Kind::Punct(punct) = parser.current.kind
                && let Some((operator, _, reach)) =
                    infix(punct, parser.dialect).filter(|&(_, level, _)| level <= loosest)
            {
                let span = parser.advance();
                if punct == Punct::NotEqualTypo {
                    parser.tokens.session.report.add(
                        Code::Typo,
                        span,
                        "`!==` is taken to mean `!=`",
                    );
                }
                let kind = match operator {
                    Infix::Plain(operator) => {
                        ExprKind::Binary(operator, left, parser.operators(reach)?)
                    }
                    Infix::Assign(operator) => {
                        ExprKind::Assign(operator, left, parser.operators(reach)?)
                    }
                    Infix::Derived(operator) => {
                        ExprKind::Derived(operator, left, parser.operators(reach)?)
                    }
                    Infix::Choice if parser.eat(Punct::Colon) => {
                        ExprKind::Fallback(left, parser.operators(reach)?)
                    }
                    Infix::Choice => {
                        let then = parser.comma_expression()?;
                        parser.expect(Punct::Colon)?;
                        ExprKind::Choice(left, then, parser.operators(reach)?)
                    }
                };
                left = parser.add_expr(kind, start)?;
            }
            Ok(left)
        })
    }

    fn operand(&mut self) -> Parsed<ExprId> {
        let start = self.current.span;
        let Kind::Punct(punct) = self.current.kind else { return self.measure_or_postfix() };
        let dialect = self.dialect;
        let mut operand = |reach| {
            self.advance();
            self.operators(reach)
        };
        let step = |operator, place| ExprKind::Step { operator, place, yields_old: false };
        let kind = match punct {
            Punct::Plus => return operand(Level::Operand),
            Punct::Not => ExprKind::Unary(Unary::Not, operand(reach_of_not(dialect))?),
            Punct::Minus => ExprKind::Unary(Unary::Negate, operand(Level::Operand)?),
            Punct::Tilde => ExprKind::Unary(Unary::Complement, operand(Level::Operand)?),
            Punct::And => ExprKind::Unary(Unary::AddressOf, operand(Level::Operand)?),
            Punct::Star => {
                let pointer = operand(Level::Operand)?;
                self.dereference(pointer, start)?
            }
            Punct::Percent => ExprKind::Unary(Unary::Bits, operand(Level::Operand)?),
            Punct::Increment => step(Binary::Add, operand(Level::Operand)?),
            Punct::Decrement => step(Binary::Subtract, operand(Level::Operand)?),
            Punct::OpenParen if self.at_cast() => {
                self.advance();
                let ty = self.ty()?;
                self.expect(Punct::CloseParen)?;
                if !self.at(Punct::OpenBrace) {
                    ExprKind::Cast(ty, self.operators(Level::Operand)?)
                } else {
                    let kind = self.typed_braces(ty)?;
                    let value = self.add_expr(kind, start)?;
                    return self.suffixes(value, start);
                }
            }
            _ => return self.postfix(),
        };
        self.add_expr(kind, start)
    }

    /// A call's result cannot be stepped, so `*f()++` steps what it points to, as in fteqcc.
    fn dereference(&mut self, pointer: ExprId, start: Span) -> Parsed<ExprKind> {
        Ok(match self.tree.exprs[pointer].kind {
            ExprKind::Step { operator, place, yields_old: true }
                if matches!(self.tree.exprs[place].kind, ExprKind::Call(..)) =>
            {
                let place = self.add_expr(ExprKind::Unary(Unary::Dereference, place), start)?;
                ExprKind::Step { operator, place, yields_old: true }
            }
            _ => ExprKind::Unary(Unary::Dereference, pointer),
        })
    }

    /// A nameless function, or a list of values, after its type in parentheses.
    fn typed_braces(&mut self, ty: TypeId) -> Parsed<ExprKind> {
        let start = self.current.span;
        let value = if self.is_function(ty) {
            let body = self.body(Some(ty))?;
            self.add_expr(ExprKind::Code(body), start)?
        } else {
            self.initialiser()?
        };
        Ok(ExprKind::Cast(ty, value))
    }

    /// Besides a known type, any name in parentheses starts a cast if another name follows.
    fn at_cast(&mut self) -> bool {
        let (first, second) = (self.following(), self.peek(1));
        self.starts_type(first, second)
            || (matches!((first, second), (Kind::Name(_), Kind::Punct(Punct::CloseParen)))
                && matches!(self.peek(2), Kind::Name(_)))
    }

    /// `sizeof` and `_length` take an operand, with or without parentheses.
    fn measure_or_postfix(&mut self) -> Parsed<ExprId> {
        if !self.at_word(word::SIZEOF) && !self.at_word(word::LENGTH_OF) {
            return self.postfix();
        }
        let (is_size, start) = (self.at_word(word::SIZEOF), self.advance());
        let operand = if self.at(Punct::OpenParen) && self.at_cast() {
            self.advance();
            let ty = self.argument()?;
            self.expect(Punct::CloseParen)?;
            ty
        } else {
            self.operators(Level::Operand)?
        };
        let kind = if is_size {
            ExprKind::SizeOf(operand)
        } else {
            ExprKind::Member(operand, self.add_expr(ExprKind::Name(word::LENGTH), start)?)
        };
        self.add_expr(kind, start)
    }

    /// An argument of a call. Some of the compiler's own functions take types and labels.
    fn argument(&mut self) -> Parsed<ExprId> {
        let start = self.current.span;
        let kind = match self.current.kind {
            Kind::Punct(Punct::Comma) => ExprKind::Omitted,
            Kind::Name(_) if self.followed_by(Punct::Colon) => {
                let name = self.primary()?;
                self.advance();
                ExprKind::Labelled(name, self.expression()?)
            }
            kind if self.starts_type(kind, self.following()) => ExprKind::Type(self.ty()?),
            _ => return self.expression(),
        };
        self.add_expr(kind, start)
    }

    fn postfix(&mut self) -> Parsed<ExprId> {
        let start = self.current.span;
        let value = self.primary()?;
        self.suffixes(value, start)
    }

    #[inline]
    fn suffixes(&mut self, mut value: ExprId, start: Span) -> Parsed<ExprId> {
        while let Kind::Punct(punct) = self.current.kind {
            let kind = match punct {
                Punct::Dot | Punct::Arrow => {
                    self.advance();
                    ExprKind::Member(value, self.member_name()?)
                }
                Punct::OpenParen => {
                    self.advance();
                    ExprKind::Call(value, self.list(Punct::CloseParen, Self::argument)?)
                }
                Punct::OpenBracket => {
                    self.advance();
                    let index = self.comma_expression()?;
                    self.expect(Punct::CloseBracket)?;
                    ExprKind::Index(value, index)
                }
                Punct::Increment | Punct::Decrement => {
                    self.advance();
                    let operator =
                        if punct == Punct::Increment { Binary::Add } else { Binary::Subtract };
                    ExprKind::Step { operator, place: value, yields_old: true }
                }
                _ => break,
            };
            value = self.add_expr(kind, start)?;
        }
        Ok(value)
    }

    fn member_name(&mut self) -> Parsed<ExprId> {
        match self.current.kind {
            Kind::Name(_) | Kind::Punct(Punct::OpenParen | Punct::Scope) => self.primary(),
            _ => self.expected("the name of a field"),
        }
    }

    pub(super) fn primary(&mut self) -> Parsed<ExprId> {
        let start = self.current.span;
        let kind = match self.current.kind {
            Kind::Name(word::FUNC) | Kind::Literal(Literal::String(_)) => {
                ExprKind::Literal(Literal::String(self.joined_strings()))
            }
            Kind::Name(name) => {
                self.advance();
                if self.eat(Punct::Scope) { self.scoped_name(name)? } else { ExprKind::Name(name) }
            }
            Kind::Punct(Punct::Scope) => {
                self.advance();
                ExprKind::Outside(self.name()?.symbol)
            }
            // gmqcc spells `va_arg` with three dots.
            Kind::Punct(Punct::Ellipsis) if self.followed_by(Punct::OpenParen) => {
                self.advance();
                ExprKind::Name(word::VA_ARG)
            }
            Kind::Literal(Literal::Whole(whole)) if self.dialect.contains(Dialect::ASSUME_INT) => {
                self.advance();
                ExprKind::Literal(i32::try_from(whole).map_or(Literal::Uint(whole), Literal::Int))
            }

            Kind::Literal(literal) => {
                self.advance();
                ExprKind::Literal(literal)
            }
            Kind::Punct(Punct::OpenParen) => return self.parenthesised(),
            Kind::Punct(Punct::OpenBracket) => {
                self.advance();
                ExprKind::Vector(self.list(Punct::CloseBracket, Self::expression)?)
            }
            _ => return self.expected("a value"),
        };
        self.add_expr(kind, start)
    }

    /// Neighbouring string literals are one. `__FUNC__` counts as a literal.
    fn joined_strings(&mut self) -> Symbol {
        let mut parts = smallvec::SmallVec::<[Symbol; 4]>::new();
        loop {
            parts.push(match (self.current.kind, self.function) {
                (Kind::Literal(Literal::String(part)), _) => part,
                (Kind::Name(word::FUNC), Some((Some(class), name))) => {
                    self.tokens.session.names.scoped(class.symbol, name.symbol)
                }
                (Kind::Name(word::FUNC), function) => {
                    function.map_or(word::EMPTY, |(_, name)| name.symbol)
                }
                _ => break,
            });
            self.advance();
        }
        if let [only] = parts[..] {
            return only;
        }
        let names = &mut self.tokens.session.names;
        let text: Vec<u8> = parts.iter().flat_map(|&part| names.bytes(part)).copied().collect();
        names.intern(&text)
    }
}
