//! Declarations of variables, fields, functions and types, with their initialisers.

use smallvec::SmallVec;

use super::modifiers::modifier;
use super::{Parsed, Parser};
use crate::lexer::{Kind, Punct};
use crate::names::word;
use crate::syntax::{Declaration, ExprId, ExprKind, Modifiers, TypeId, TypeKind, Value};
use crate::{Code, Dialect};

/// Where a declaration stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Global,
    Local,
    /// The start of a `for`, where another type may follow a comma.
    Loop,
    Member,
}

impl Parser<'_, '_> {
    pub(super) fn top_level(&mut self) -> Parsed<()> {
        if self.eat(Punct::Semicolon) {
            return Ok(());
        }
        self.dialect = self.tokens.pragmas.dialect_at(self.passed + self.following - 1);
        let mut declaration = self.declaration(Level::Global)?;
        declaration.modifiers |= self.default_modifiers(declaration.modifiers);
        let ends_in_brace = declaration.declarators.is_empty() || declaration.ends_in_body();
        self.tree.declarations.push(declaration);
        if !self.eat(Punct::Semicolon) && !ends_in_brace {
            if self.current.kind != Kind::End && !self.at_declaration() {
                return self.expected("`;`");
            }
            self.forgive_semicolon();
        }
        Ok(())
    }

    /// What the pragmas add to a global's own modifiers.
    fn default_modifiers(&self, own: Modifiers) -> Modifiers {
        let defaults = [
            (Dialect::DEFAULT_STATIC, Modifiers::STATIC, Modifiers::NONSTATIC),
            (Dialect::DEFAULT_NOSAVE, Modifiers::NOSAVE, Modifiers::empty()),
            (Dialect::DEFAULT_NOREF, Modifiers::NOREF, Modifiers::empty()),
            (Dialect::ASSUME_VAR, Modifiers::VAR, Modifiers::CONST),
        ];
        defaults
            .into_iter()
            .filter(|&(flag, _, opposite)| self.dialect.contains(flag) && !own.intersects(opposite))
            .map(|(_, modifier, _)| modifier)
            .collect()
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
            // Nothing else starts with two names, even if the first is not known as a type yet.
            Kind::Name(_) => self.followed_by_name() && !self.at_line_end(),
            kind => matches!(kind, Kind::Punct(Punct::Dot | Punct::Range)),
        }
    }

    /// A declaration up to its `;`.
    pub(super) fn declaration(&mut self, level: Level) -> Parsed<Declaration> {
        let (modifiers, alias) = self.modifiers()?;
        // A constructor, as in `Lamp::Lamp()`, needs no result.
        let base = if self.followed_by(Punct::Scope) {
            self.add_type(TypeKind::Named(word::VOID), self.current.span)
        } else {
            self.ty()?
        };
        let mut declaration =
            Declaration { modifiers, dialect: self.dialect, base, declarators: SmallVec::new() };
        if self.stands_alone(base) && (self.at(Punct::Semicolon) || self.at_next_declaration()) {
            return Ok(declaration);
        }
        loop {
            let (Some(mut declarator), ty) = self.declarator(base)? else {
                return self.expected("a name");
            };
            if modifiers.contains(Modifiers::TYPEDEF) {
                self.name_type(declarator.name.symbol, ty);
            } else if level != Level::Member
                && declarator.owner.is_none()
                && !matches!(self.tree.types[base].kind, TypeKind::Field(_))
            {
                self.take_word(declarator.name.symbol);
            }
            declarator.value = match alias {
                Some(original) => Some(Value::Alias(original)),
                None if self.is_function(ty) => self.named_function(&declarator)?,
                None if self.eat(Punct::Assign) => Some(Value::Expr(self.initialiser()?)),
                None => None,
            };
            declaration.declarators.push(declarator);
            let second = self.peek(1);
            let type_follows = level == Level::Loop && self.starts_type(self.following(), second);
            if type_follows || !self.eat(Punct::Comma) || self.at(Punct::Semicolon) {
                return Ok(declaration);
            }
        }
    }

    /// Whether what follows a type's `}` is no name for it, as a `typedef` may repeat its own.
    fn at_next_declaration(&self) -> bool {
        self.at_declaration() && !self.followed_by(Punct::Semicolon)
    }

    /// Whether a type declares something with no name after it.
    fn stands_alone(&self, ty: TypeId) -> bool {
        match self.tree.types[ty].kind {
            TypeKind::Record { .. }
            | TypeKind::Enum { .. }
            | TypeKind::Class { .. }
            | TypeKind::Accessor { .. } => true,
            TypeKind::Field(value) => self.stands_alone(value),
            _ => false,
        }
    }

    pub(super) fn initialiser(&mut self) -> Parsed<ExprId> {
        let start = self.current.span;
        if !self.eat(Punct::OpenBrace) {
            return self.expression();
        }
        let values = self.nested(|parser| parser.list(Punct::CloseBrace, Self::listed_value))?;
        self.add_expr(ExprKind::List(values), start)
    }

    fn unlabelled_value(&mut self) -> Parsed<ExprId> {
        let start = self.current.span;
        let kind = if self.eat(Punct::Hash) {
            let (number, name) = self.builtin()?;
            ExprKind::Builtin(number, name)
        } else if self.at(Punct::OpenBrace) && self.at_code() {
            ExprKind::Code(self.body(None)?)
        } else {
            return self.initialiser();
        };
        self.add_expr(kind, start)
    }

    /// A value in a list, which may say where it goes: `.name = value` or `[index] = value`.
    fn listed_value(&mut self) -> Parsed<ExprId> {
        let start = self.current.span;
        let (kind, key): (fn(ExprId, ExprId) -> ExprKind, _) = if self.eat(Punct::Dot) {
            (ExprKind::Labelled, self.primary()?)
        } else if self.at(Punct::OpenBracket) && self.after_brackets() == Kind::Punct(Punct::Assign)
        {
            self.advance();
            let index = self.expression()?;
            self.expect(Punct::CloseBracket)?;
            (ExprKind::Numbered, index)
        } else {
            return self.unlabelled_value();
        };
        self.expect(Punct::Assign)?;
        let value = self.unlabelled_value()?;
        self.add_expr(kind(key, value), start)
    }
}
