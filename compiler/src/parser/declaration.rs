//! Declarations of variables, fields, functions and types, with their initialisers.

use smallvec::SmallVec;

use super::{Failed, Parsed, Parser};
use crate::Code;
use crate::lexer::{Kind, Literal, Punct};
use crate::names::{Symbol, word};
use crate::syntax::{
    Body, Declaration, Declarator, ExprId, ExprKind, Modifiers, Name, TypeId, TypeKind, Value,
};

/// Where a declaration stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Global,
    Local,
    Member,
}

fn modifier(name: Symbol) -> Option<Modifiers> {
    use word::*;
    Some(match name {
        VAR => Modifiers::VAR,
        CONST => Modifiers::CONST,
        SHARED => Modifiers::SHARED,
        EXTERN => Modifiers::EXTERN,
        STATIC => Modifiers::STATIC,
        NOSAVE => Modifiers::NOSAVE,
        TYPEDEF => Modifiers::TYPEDEF,
        WRAP => Modifiers::WRAP,
        // No global is ever dropped and no call expanded, or an addon could not hook it.
        LOCAL | NONSTATIC | NOREF | USED | UNUSED | DEPRECATED | INLINE | INLINE_RESERVED => {
            Modifiers::empty()
        }
        _ => return None,
    })
}

impl Parser<'_, '_> {
    pub(super) fn top_level(&mut self) -> Parsed<()> {
        if self.eat(Punct::Semicolon) {
            return Ok(());
        }
        let declaration = self.declaration(Level::Global)?;
        let ends_in_brace = declaration
            .declarators
            .last()
            .is_none_or(|last| matches!(last.value, Some(Value::Body(_))));
        self.tree.declarations.push(declaration);
        if !self.eat(Punct::Semicolon) && !ends_in_brace {
            if self.current.kind != Kind::End && !self.at_declaration() {
                return self.expected("`;`");
            }
            self.forgive_semicolon();
        }
        Ok(())
    }

    pub(super) fn forgive_semicolon(&mut self) {
        self.tokens.session.report.add(
            Code::MissingSemicolon,
            self.previous.after(),
            "a `;` is missing here",
        );
    }

    pub(super) fn at_declaration(&self) -> bool {
        match self.current.kind {
            Kind::Name(name) if modifier(name).is_some() || self.is_type_word(name) => {
                self.followed_by_name() || !self.taken_words.contains(&name)
            }
            Kind::Name(word::CLASS | word::ACCESSOR) => self.followed_by_name(),
            kind => kind == Kind::Punct(Punct::Dot),
        }
    }

    fn modifiers(&mut self) -> Parsed<Modifiers> {
        let mut modifiers = Modifiers::empty();
        while let Kind::Name(name) = self.current.kind
            && let Some(next) = modifier(name)
        {
            modifiers |= next;
            self.advance();
            if name == word::DEPRECATED && self.at(Punct::OpenParen) {
                self.parenthesised()?;
            }
        }
        Ok(modifiers)
    }

    pub(super) fn member_declaration(&mut self) -> Parsed<Declaration> {
        self.declaration(Level::Member)
    }

    /// A declaration up to its `;`.
    pub(super) fn declaration(&mut self, level: Level) -> Parsed<Declaration> {
        let modifiers = self.modifiers()?;
        let base = self.ty()?;
        let mut declaration = Declaration { modifiers, base, declarators: SmallVec::new() };
        if self.stands_alone(base) && (self.at(Punct::Semicolon) || self.at_declaration()) {
            return Ok(declaration);
        }
        loop {
            let (Some(name), ty) = self.declarator(base)? else { return self.expected("a name") };
            if modifiers.contains(Modifiers::TYPEDEF) {
                self.name_type(name.symbol, ty);
            } else if level != Level::Member
                && !matches!(self.tree.types[base].kind, TypeKind::Field(_))
            {
                self.take_word(name.symbol);
            }
            let value = match level {
                Level::Global if self.is_function(ty) => self.function_value(ty)?,
                Level::Local if self.is_function(ty) && self.at_body() => {
                    return self.inner_function(declaration, name, ty);
                }
                Level::Global | Level::Local if self.eat(Punct::Assign) => {
                    Some(Value::Expr(self.initialiser()?))
                }
                _ => None,
            };
            declaration.declarators.push(Declarator { name, ty, value });
            if !self.eat(Punct::Comma) {
                return Ok(declaration);
            }
        }
    }

    fn at_body(&self) -> bool {
        let opener = if self.at(Punct::Assign) { self.following() } else { self.current.kind };
        matches!(opener, Kind::Punct(Punct::OpenBrace | Punct::OpenBracket | Punct::Hash))
    }

    /// Ends the blocks that are open, and reads the function as a global.
    fn inner_function<T>(&mut self, mut inner: Declaration, name: Name, ty: TypeId) -> Parsed<T> {
        let report = &mut self.tokens.session.report;
        report
            .add(Code::Syntax, name.span, "this function is defined inside another")
            .help("add the `}` that is missing from the function above");
        report.fall_silent();
        self.open_braces = 0;
        let value = self.function_value(ty)?;
        inner.declarators.push(Declarator { name, ty, value });
        self.tree.declarations.push(inner);
        Err(Failed)
    }

    /// Whether a type declares something with no name after it.
    fn stands_alone(&self, ty: TypeId) -> bool {
        match self.tree.types[ty].kind {
            TypeKind::Record { .. } | TypeKind::Enum { .. } => true,
            TypeKind::Field(value) => self.stands_alone(value),
            _ => false,
        }
    }

    fn initialiser(&mut self) -> Parsed<ExprId> {
        let start = self.current.span;
        if !self.eat(Punct::OpenBrace) {
            return self.expression();
        }
        let values = self.nested(|parser| parser.list(Punct::CloseBrace, Self::initialiser))?;
        self.add_expr(ExprKind::List(values), start)
    }

    fn function_value(&mut self, ty: TypeId) -> Parsed<Option<Value>> {
        let has_equals = self.eat(Punct::Assign);
        // In `= #NUMBER`, the preprocessor has taken the `#` as part of the macro.
        let is_number =
            matches!(self.current.kind, Kind::Literal(Literal::Float(number)) if number != 0.0);
        Ok(Some(if self.eat(Punct::Hash) || (has_equals && is_number) {
            self.builtin()?
        } else if self.at(Punct::OpenBrace) || self.at(Punct::OpenBracket) {
            let body = self.body(ty)?;
            Value::Body(self.tree.bodies.add(body))
        } else if has_equals {
            Value::Expr(self.expression()?)
        } else {
            return Ok(None);
        }))
    }

    fn builtin(&mut self) -> Parsed<Value> {
        let number = self.primary()?;
        let name = match self.eat(Punct::Colon).then_some(self.current.kind) {
            None => None,
            Some(Kind::Literal(Literal::String(name))) => {
                self.advance();
                Some(name)
            }
            Some(_) => Some(self.name()?.symbol),
        };
        Ok(Value::Builtin { number, name })
    }

    fn body(&mut self, ty: TypeId) -> Parsed<Body> {
        let (errors, taken_outside) = (self.tokens.session.report.errors(), self.taken_words.len());
        if let TypeKind::Function { parameters, .. } = &self.tree.types[ty].kind {
            let names: SmallVec<[_; 8]> =
                parameters.iter().filter_map(|parameter| parameter.name).collect();
            names.iter().for_each(|name| self.take_word(name.symbol));
        }
        let state = self.eat(Punct::OpenBracket).then(|| self.state()).transpose();
        let parts = state.and_then(|state| Ok((state, self.block()?)));
        self.taken_words.truncate(taken_outside);
        let (state, block) = parts?;
        Ok(Body {
            state,
            block,
            end: self.previous,
            is_damaged: self.tokens.session.report.errors() > errors,
        })
    }

    fn state(&mut self) -> Parsed<(ExprId, ExprId)> {
        let frame = self.expression()?;
        self.expect(Punct::Comma)?;
        let next = self.expression()?;
        self.expect(Punct::CloseBracket)?;
        Ok((frame, next))
    }
}
