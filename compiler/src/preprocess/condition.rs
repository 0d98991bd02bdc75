//! The expression of an `#if`. Unlike QuakeC's own, it has C's precedence.

use super::Preprocessor;
use crate::Code;
use crate::lexer::{Kind, Literal, Punct, Token};
use crate::names::word;
use crate::source::Span;

const MAX_DEPTH: u32 = 256;

impl Preprocessor<'_> {
    /// Reads and evaluates the rest of the line.
    pub(super) fn condition(&mut self, directive: Span) -> bool {
        let line = self.line_tokens();
        self.macros.begin_use(directive);
        let tokens = self.expand_all(self.resolve_defined(&line));
        let mut expression = Expression { tokens: &tokens, depth: 0 };
        // A macro with no text counts as zero.
        let is_blank = tokens.is_empty() && !line.is_empty();
        let value = expression
            .binary(0)
            .filter(|_| expression.tokens.is_empty())
            .or(is_blank.then_some(0.0));
        if value.is_none() {
            let help = "use numbers, macros, defined(NAME) and C's operators";
            self.session
                .report
                .add(Code::Directive, directive, "cannot evaluate this condition")
                .help(help);
        }
        value.is_some_and(|value| value != 0.0)
    }

    /// Replaces `defined NAME` and `defined(NAME)`, before `NAME` can be expanded.
    fn resolve_defined(&self, mut line: &[Token]) -> Vec<Token> {
        let mut tokens = Vec::new();
        while let [first, ..] = line {
            let kind = |index: usize| line.get(index).map_or(Kind::End, |token| token.kind);
            let test = |name| Kind::Literal(Literal::Int(self.macros.is_defined(name).into()));
            let (kind, length) = match [0, 1, 2, 3].map(kind) {
                [Kind::Name(word::DEFINED), Kind::Name(name), ..] => (test(name), 2),
                [
                    Kind::Name(word::DEFINED),
                    Kind::Punct(Punct::OpenParen),
                    Kind::Name(name),
                    Kind::Punct(Punct::CloseParen),
                ] => (test(name), 4),
                [other, ..] => (other, 1),
            };
            tokens.push(Token { kind, span: first.span });
            line = &line[length..];
        }
        tokens
    }
}

struct Expression<'a> {
    tokens: &'a [Token],
    depth: u32,
}

type Operation = fn(f64, f64) -> f64;

/// How tightly an operator binds, and what it does.
fn operator(punct: Punct) -> Option<(u8, Operation)> {
    Some(match punct {
        Punct::OrOr => (1, |a, b| (a != 0.0 || b != 0.0).into()),
        Punct::AndAnd => (2, |a, b| (a != 0.0 && b != 0.0).into()),
        Punct::Or => (3, |a, b| (a as i64 | b as i64) as f64),
        Punct::Caret => (4, |a, b| (a as i64 ^ b as i64) as f64),
        Punct::And => (5, |a, b| (a as i64 & b as i64) as f64),
        Punct::Equal => (6, |a, b| (a == b).into()),
        Punct::NotEqual => (6, |a, b| (a != b).into()),
        Punct::Less => (7, |a, b| (a < b).into()),
        Punct::LessEqual => (7, |a, b| (a <= b).into()),
        Punct::Greater => (7, |a, b| (a > b).into()),
        Punct::GreaterEqual => (7, |a, b| (a >= b).into()),
        Punct::ShiftLeft => (8, |a, b| (a as i64).wrapping_shl(b as u32) as f64),
        Punct::ShiftRight => (8, |a, b| (a as i64).wrapping_shr(b as u32) as f64),
        Punct::Plus => (9, |a, b| a + b),
        Punct::Minus => (9, |a, b| a - b),
        Punct::Star => (10, |a, b| a * b),
        Punct::Slash => (10, |a, b| (a / b).trunc()),
        Punct::Percent => (10, |a, b| a % b),
        _ => return None,
    })
}

impl Expression<'_> {
    fn binary(&mut self, above: u8) -> Option<f64> {
        let mut value = self.unary()?;
        while let [Token { kind: Kind::Punct(punct), .. }, rest @ ..] = self.tokens
            && let Some((level, apply)) = operator(*punct).filter(|&(level, _)| level > above)
        {
            self.tokens = rest;
            value = apply(value, self.binary(level)?);
        }
        Some(value)
    }

    fn unary(&mut self) -> Option<f64> {
        self.depth = Some(self.depth + 1).filter(|&depth| depth < MAX_DEPTH)?;
        let value = match self.tokens.split_off_first()?.kind {
            Kind::Literal(Literal::Float(value)) => value.into(),
            Kind::Literal(Literal::Whole(value) | Literal::Uint(value)) => value.into(),
            Kind::Literal(Literal::Int(value)) => value.into(),
            Kind::Name(_) => 0.0,
            Kind::Punct(Punct::Not) => (self.unary()? == 0.0).into(),
            Kind::Punct(Punct::Minus) => -self.unary()?,
            Kind::Punct(Punct::Tilde) => -1.0 - self.unary()?,
            Kind::Punct(Punct::OpenParen) => {
                let value = self.binary(0)?;
                (self.tokens.split_off_first()?.kind == Kind::Punct(Punct::CloseParen))
                    .then_some(value)?
            }
            _ => return None,
        };
        self.depth -= 1;
        Some(value)
    }
}
