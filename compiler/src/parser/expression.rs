//! Expressions, with id's precedence, which is not C's: see [`Level`].

use super::{Parsed, Parser};
use crate::Code;
use crate::arena::List;
use crate::lexer::{Kind, Literal, Punct};
use crate::names::Symbol;
use crate::source::Span;
use crate::syntax::{Binary, Expr, ExprId, ExprKind, Unary};

/// How long a chain of operators may be.
const MAX_HEIGHT: u16 = 20_000;

/// How loosely an operator binds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Operand,
    /// Also the bit operators, so `a - a & b` clears bits.
    Product,
    Sum,
    /// Also the reach of `!`, so `!a & b` is `!(a & b)`.
    Comparison,
    /// Also `?:`. These group to the right.
    Assignment,
    /// `&&` and `||` alike, so `r = a && b` is `(r = a) && b`.
    Logic,
}

enum Infix {
    Plain(Binary),
    Assign(Option<Binary>),
    Choice,
}

/// An operator's meaning, its level, and the level of its right operand.
fn infix(punct: Punct) -> Option<(Infix, Level, Level)> {
    let product = |operator| (Infix::Plain(operator), Level::Product, Level::Operand);
    let sum = |operator| (Infix::Plain(operator), Level::Sum, Level::Product);
    let comparison = |operator| (Infix::Plain(operator), Level::Comparison, Level::Sum);
    let logic = |operator| (Infix::Plain(operator), Level::Logic, Level::Assignment);
    let update = |operator| (Infix::Assign(Some(operator)), Level::Assignment, Level::Assignment);
    Some(match punct {
        Punct::Star => product(Binary::Multiply),
        Punct::Slash => product(Binary::Divide),
        Punct::Percent => product(Binary::Remainder),
        Punct::ShiftLeft => product(Binary::ShiftLeft),
        Punct::ShiftRight => product(Binary::ShiftRight),
        Punct::And => product(Binary::BitAnd),
        Punct::Or => product(Binary::BitOr),
        Punct::Caret => product(Binary::BitXor),
        Punct::Plus => sum(Binary::Add),
        Punct::Minus => sum(Binary::Subtract),
        Punct::Less => comparison(Binary::Less),
        Punct::LessEqual => comparison(Binary::LessEqual),
        Punct::Greater => comparison(Binary::Greater),
        Punct::GreaterEqual => comparison(Binary::GreaterEqual),
        Punct::Equal => comparison(Binary::Equal),
        Punct::NotEqual | Punct::NotEqualTypo => comparison(Binary::NotEqual),
        Punct::Assign => (Infix::Assign(None), Level::Assignment, Level::Assignment),
        Punct::StarAssign => update(Binary::Multiply),
        Punct::SlashAssign => update(Binary::Divide),
        Punct::PercentAssign => update(Binary::Remainder),
        Punct::PlusAssign => update(Binary::Add),
        Punct::MinusAssign => update(Binary::Subtract),
        Punct::ShiftLeftAssign => update(Binary::ShiftLeft),
        Punct::ShiftRightAssign => update(Binary::ShiftRight),
        Punct::AndAssign => update(Binary::BitAnd),
        Punct::OrAssign | Punct::SetBits => update(Binary::BitOr),
        Punct::CaretAssign => update(Binary::BitXor),
        Punct::AndNotAssign | Punct::ClearBits => update(Binary::BitClear),
        Punct::Question => (Infix::Choice, Level::Assignment, Level::Logic),
        Punct::AndAnd => logic(Binary::And),
        Punct::OrOr => logic(Binary::Or),
        _ => return None,
    })
}

impl Parser<'_, '_> {
    pub(super) fn add_expr(&mut self, kind: ExprKind, start: Span) -> Parsed<ExprId> {
        let tree = &self.tree;
        let height = |id: ExprId| tree.exprs[id].height;
        let tallest = |list: List<ExprId>| {
            tree.expr_lists[list].iter().map(|&id| height(id)).max().unwrap_or(0)
        };
        let below = match kind {
            ExprKind::Literal(_) | ExprKind::Name(_) => 0,
            ExprKind::Unary(_, a) | ExprKind::Cast(_, a) | ExprKind::Step { place: a, .. } => {
                height(a)
            }
            ExprKind::Binary(_, a, b)
            | ExprKind::Assign(_, a, b)
            | ExprKind::Comma(a, b)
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
        self.operators(Level::Logic)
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
                    infix(punct).filter(|&(_, level, _)| level <= loosest)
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
        let Kind::Punct(punct) = self.current.kind else { return self.postfix() };
        let mut operand = |reach| {
            self.advance();
            self.operators(reach)
        };
        let step = |operator, place| ExprKind::Step { operator, place, yields_old: false };
        let kind = match punct {
            Punct::Plus => return operand(Level::Operand),
            Punct::Not => ExprKind::Unary(Unary::Not, operand(Level::Comparison)?),
            Punct::Minus => ExprKind::Unary(Unary::Negate, operand(Level::Operand)?),
            Punct::Tilde => ExprKind::Unary(Unary::Complement, operand(Level::Operand)?),
            Punct::And => ExprKind::Unary(Unary::AddressOf, operand(Level::Operand)?),
            Punct::Star => ExprKind::Unary(Unary::Dereference, operand(Level::Operand)?),
            Punct::Percent => ExprKind::Unary(Unary::Bits, operand(Level::Operand)?),
            Punct::Increment => step(Binary::Add, operand(Level::Operand)?),
            Punct::Decrement => step(Binary::Subtract, operand(Level::Operand)?),
            Punct::OpenParen if self.at_cast() => {
                self.advance();
                let ty = self.ty()?;
                self.expect(Punct::CloseParen)?;
                ExprKind::Cast(ty, self.operators(Level::Operand)?)
            }
            _ => return self.postfix(),
        };
        self.add_expr(kind, start)
    }

    fn at_cast(&self) -> bool {
        match self.following() {
            Kind::Name(name) => {
                let is_enum_value =
                    self.ahead[self.following + 1].kind == Kind::Punct(Punct::Scope);
                self.is_type_word(name) && !self.taken_words.contains(&name) && !is_enum_value
            }
            kind => kind == Kind::Punct(Punct::Dot),
        }
    }

    fn postfix(&mut self) -> Parsed<ExprId> {
        let start = self.current.span;
        let mut value = self.primary()?;
        while let Kind::Punct(punct) = self.current.kind {
            let kind = match punct {
                Punct::Dot | Punct::Arrow => {
                    self.advance();
                    ExprKind::Member(value, self.member_name()?)
                }
                Punct::OpenParen => {
                    self.advance();
                    ExprKind::Call(value, self.list(Punct::CloseParen, Self::expression)?)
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
            Kind::Name(_) | Kind::Punct(Punct::OpenParen) => self.primary(),
            _ => self.expected("the name of a field"),
        }
    }

    pub(super) fn primary(&mut self) -> Parsed<ExprId> {
        let start = self.current.span;
        let kind = match self.current.kind {
            Kind::Name(name) => {
                self.advance();
                ExprKind::Name(if self.eat(Punct::Scope) { self.enum_value(name)? } else { name })
            }
            Kind::Literal(Literal::String(first)) => {
                ExprKind::Literal(Literal::String(self.joined_strings(first)))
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

    /// Neighbouring string literals are one.
    fn joined_strings(&mut self, first: Symbol) -> Symbol {
        if !matches!(self.following(), Kind::Literal(Literal::String(_))) {
            self.advance();
            return first;
        }
        let mut text = Vec::new();
        while let Kind::Literal(Literal::String(part)) = self.current.kind {
            text.extend(self.tokens.session.names.bytes(part));
            self.advance();
        }
        self.tokens.session.names.intern(&text)
    }
}
