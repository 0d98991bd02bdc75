//! Functions: their parameters, their bodies, their state headers, and builtins.

use smallvec::SmallVec;

use super::{Parsed, Parser};
use crate::lexer::{Kind, Literal, Punct};
use crate::names::{Symbol, word};
use crate::syntax::{
    Body, BodyId, Declarator, Direction, ExprId, Parameter, State, TypeId, TypeKind, Value,
};

/// How many tokens the parser looks through to learn what a `[` starts.
const MAX_LOOKAHEAD: usize = 256;

impl Parser<'_, '_> {
    /// The parameters in parentheses after a result's type.
    pub(super) fn function_type(&mut self, result: TypeId) -> Parsed<TypeId> {
        self.advance();
        if self.followed_by(Punct::CloseParen) {
            self.eat_word(word::VOID);
        }
        let (mut parameters, mut is_variadic, mut count) = (Vec::new(), false, None);
        while !self.at(Punct::CloseParen) {
            let parameter = if self.at(Punct::Ellipsis) { None } else { Some(self.parameter()?) };
            // In gmqcc's `string...`, the type is only that of the extra arguments.
            is_variadic = self.eat(Punct::Ellipsis);
            if is_variadic {
                count = self.optional_name();
                break;
            }
            parameters.extend(parameter);
            if !self.eat(Punct::Comma) {
                break;
            }
        }
        self.expect(Punct::CloseParen)?;
        let kind = TypeKind::Function { result, parameters: parameters.into(), is_variadic, count };
        Ok(self.add_type(kind, self.tree.types[result].span))
    }

    fn parameter(&mut self) -> Parsed<Parameter> {
        let (mut is_optional, mut direction) = (false, Direction::In);
        loop {
            match self.current.kind {
                Kind::Name(word::OPTIONAL) => is_optional = true,
                Kind::Name(word::OUT | word::OUT_PLAIN) => direction = Direction::Out,
                Kind::Name(word::INOUT | word::INOUT_PLAIN) => direction = Direction::InOut,
                Kind::Name(word::IN | word::CONST | word::VAR | word::LOCAL) => {}
                _ => break,
            }
            self.advance();
        }
        let base = self.ty()?;
        if self.eat(Punct::And) {
            direction = Direction::InOut;
        }
        let (declarator, mut ty) = self.declarator(base)?;
        if let TypeKind::Array(element, None) = self.tree.types[ty].kind {
            ty = self.add_type(TypeKind::Pointer(element), self.tree.types[ty].span);
        }
        let default = if self.eat(Punct::Assign) { Some(self.expression()?) } else { None };
        Ok(Parameter { name: declarator.map(|it| it.name), ty, default, is_optional, direction })
    }

    /// What follows the declarator of a function, in which `__FUNC__` is its name.
    pub(super) fn named_function(&mut self, declarator: &Declarator) -> Parsed<Option<Value>> {
        let outer = self.function.replace((declarator.owner, declarator.name));
        let value = self.function_value(declarator.ty);
        self.function = outer;
        value
    }

    /// Whether the `{` in a list starts statements, and not more values.
    pub(super) fn at_code(&mut self) -> bool {
        if let Kind::Name(
            word::IF
            | word::FOR
            | word::WHILE
            | word::DO
            | word::SWITCH
            | word::RETURN
            | word::LOCAL,
        ) = self.following()
        {
            return true;
        }
        let second = self.peek(1);
        if self.followed_by_name() && matches!(second, Kind::Name(name) if name != word::FUNC) {
            return true;
        }
        let mut depth = 0;
        for at in 0..MAX_LOOKAHEAD {
            match self.peek(at) {
                Kind::Punct(Punct::Semicolon) => return true,
                Kind::Punct(Punct::Comma | Punct::OpenBrace | Punct::CloseBrace) if depth == 0 => {
                    break;
                }
                Kind::Punct(Punct::OpenParen | Punct::OpenBracket) => depth += 1,
                Kind::Punct(Punct::CloseParen | Punct::CloseBracket) => depth -= 1,
                _ => {}
            }
        }
        false
    }

    pub(super) fn function_value(&mut self, ty: TypeId) -> Parsed<Option<Value>> {
        let has_equals = self.eat(Punct::Assign);
        // In `= #NUMBER`, the preprocessor has taken the `#` as part of the macro.
        let is_number = self.current.kind.float().is_some_and(|number| number != 0.0);
        Ok(Some(if self.eat(Punct::Hash) || self.eat(Punct::Colon) || (has_equals && is_number) {
            let (number, name) = self.builtin()?;
            Value::Builtin { number, name }
        } else if self.at(Punct::OpenBrace) || self.at(Punct::OpenBracket) {
            Value::Body(self.body(Some(ty))?)
        } else if has_equals {
            Value::Expr(self.expression()?)
        } else {
            return Ok(None);
        }))
    }

    /// A builtin's number, and the name that it is found by if not its own.
    pub(super) fn builtin(&mut self) -> Parsed<(ExprId, Option<Symbol>)> {
        let number = self.primary()?;
        let name = match self.eat(Punct::Colon).then_some(self.current.kind) {
            None => None,
            Some(Kind::Literal(Literal::String(name))) => {
                self.advance();
                Some(name)
            }
            Some(_) => Some(self.name()?.symbol),
        };
        Ok((number, name))
    }

    pub(super) fn body(&mut self, ty: Option<TypeId>) -> Parsed<BodyId> {
        let (errors, taken_outside) = (self.tokens.session.report.errors(), self.taken_words.len());
        if let Some(TypeKind::Function { parameters, count, .. }) =
            ty.map(|ty| &self.tree.types[ty].kind)
        {
            let names: SmallVec<[_; 8]> =
                parameters.iter().filter_map(|parameter| parameter.name).chain(*count).collect();
            names.iter().for_each(|name| self.take_word(name.symbol));
        }
        let state = self.at(Punct::OpenBracket).then(|| self.state()).transpose();
        let parts = state.and_then(|state| Ok((state, self.nested(Self::block)?)));
        self.taken_words.truncate(taken_outside);
        let (state, block) = parts?;
        let is_damaged = self.tokens.session.report.errors() > errors;
        let body = Body { state, dialect: self.dialect, block, end: self.previous, is_damaged };
        Ok(self.tree.bodies.add(body))
    }

    /// Whether the `[` that is `distance` tokens on starts a state, and not a length or an index.
    pub(super) fn at_state(&mut self, distance: usize) -> bool {
        let mut depth = 0;
        for at in distance..distance + MAX_LOOKAHEAD {
            match self.peek(at) {
                Kind::Punct(Punct::Comma | Punct::Range) if depth == 0 => return true,
                Kind::Punct(Punct::OpenParen | Punct::OpenBracket) => depth += 1,
                Kind::Punct(Punct::CloseBracket) if depth == 0 => {
                    return self.peek(at + 1) == Kind::Punct(Punct::OpenBrace);
                }
                Kind::Punct(Punct::CloseParen | Punct::CloseBracket) => depth -= 1,
                _ => {}
            }
        }
        false
    }

    /// The token after the `]` that closes the current `[`.
    pub(super) fn after_brackets(&mut self) -> Kind {
        let mut depth = 1;
        for at in 0..MAX_LOOKAHEAD {
            match self.peek(at) {
                Kind::Punct(Punct::OpenBracket) => depth += 1,
                Kind::Punct(Punct::CloseBracket) if depth == 1 => return self.peek(at + 1),
                Kind::Punct(Punct::CloseBracket) => depth -= 1,
                _ => {}
            }
        }
        Kind::End
    }

    pub(super) fn state(&mut self) -> Parsed<State> {
        self.advance();
        // The order of the two frames gives the direction, whichever sign is written.
        let state = if self.eat(Punct::Increment) || self.eat(Punct::Decrement) {
            let is_weapon = matches!(self.following(), Kind::Name(word::W | word::CAPITAL_W))
                && self.eat(Punct::OpenParen);
            if is_weapon {
                self.advance();
                self.expect(Punct::CloseParen)?;
            }
            let first = self.expression()?;
            self.expect(Punct::Range)?;
            State::Cycle { first, last: self.expression()?, is_weapon }
        } else {
            let frame = self.expression()?;
            self.eat(Punct::Comma);
            State::Next { frame, next: self.expression()? }
        };
        self.expect(Punct::CloseBracket).map(|_| state)
    }
}
