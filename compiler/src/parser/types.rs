//! Types: names, fields, functions, arrays, structs and enums.

use super::declaration::Level;
use super::{Parsed, Parser};

use crate::lexer::{Kind, Punct};
use crate::names::{Symbol, word};
use crate::source::Span;
use crate::syntax::{Declarator, ExprKind, Modifiers, Name, Type, TypeId, TypeKind};

/// How many `*`, `[]` or `()` one type may have in a row.
const MAX_SUFFIXES: usize = 32;

/// The words for types that fteqcc does not reserve, so that mods also use them as names.
fn is_c_type_word(name: Symbol) -> bool {
    use word::*;
    matches!(name, SIGNED | UNSIGNED | LONG | DOUBLE | VARIANT_PLAIN)
}

impl Parser<'_, '_> {
    pub(super) fn is_type_word(&self, name: Symbol) -> bool {
        use word::*;
        matches!(name, VOID | FLOAT | VECTOR | STRING | ENTITY | INT | INTEGER | VARIANT)
            || matches!(name, STRING_RESERVED | VECTOR_RESERVED | ENTITY_RESERVED | INT_RESERVED)
            || matches!(name, INT32 | UINT | UINT32 | INT64 | UINT64 | DOUBLE_RESERVED)
            || matches!(name, STRUCT | UNION | ENUM | ENUMFLAGS)
            || self.type_names.get(name).is_some()
    }

    /// Whether a type starts with these two tokens, where a value could too.
    pub(super) fn starts_type(&self, first: Kind, second: Kind) -> bool {
        match first {
            Kind::Name(name) if self.is_type_word(name) || is_c_type_word(name) => {
                !self.taken_words.contains(&name) && second != Kind::Punct(Punct::Scope)
            }
            Kind::Name(word::CONST | word::CLASS) => matches!(second, Kind::Name(_)),
            kind => matches!(kind, Kind::Punct(Punct::Dot | Punct::Range)),
        }
    }

    /// Whether a body, and not a value, can follow a declarator of this type.
    pub(super) fn is_function(&self, mut ty: TypeId) -> bool {
        if let TypeKind::Named(name) = self.tree.types[ty].kind {
            ty = self.type_names.get(name).unwrap_or(ty);
        }
        matches!(self.tree.types[ty].kind, TypeKind::Function { .. })
    }

    pub(super) fn name_type(&mut self, name: Symbol, ty: TypeId) {
        let meaning = match self.tree.types[ty].kind {
            TypeKind::Named(alias) => self.type_names.get(alias).unwrap_or(ty),
            _ => ty,
        };
        self.type_names.set(name, Some(meaning));
    }

    pub(super) fn add_type(&mut self, kind: TypeKind, start: Span) -> TypeId {
        self.tree.types.add(Type { kind, span: start.to(self.previous) })
    }

    pub(super) fn ty(&mut self) -> Parsed<TypeId> {
        self.nested(|parser| {
            let start = parser.current.span;
            let dots = match parser.current.kind {
                Kind::Punct(dots @ (Punct::Dot | Punct::Range | Punct::Ellipsis)) => {
                    dots.text().len()
                }
                _ => {
                    let base = parser.base_type()?;
                    return parser.type_suffixes(base);
                }
            };
            parser.advance();
            let value = parser.ty()?;
            let value = parser.pointers_to(value)?;
            Ok((0..dots).fold(value, |value, _| parser.add_type(TypeKind::Field(value), start)))
        })
    }

    pub(super) fn base_type(&mut self) -> Parsed<TypeId> {
        self.eat_word(word::CONST);
        match self.current.kind {
            Kind::Name(name @ (word::STRUCT | word::UNION)) => self.record(name == word::UNION),
            Kind::Name(name @ (word::ENUM | word::ENUMFLAGS)) => {
                self.enumeration(name == word::ENUMFLAGS)
            }
            Kind::Name(name) if self.is_type_word(name) => {
                let span = self.advance();
                Ok(self.add_type(TypeKind::Named(name), span))
            }
            Kind::Name(name) if is_c_type_word(name) => Ok(self.c_type()),
            Kind::Name(word::CLASS) => self.class(),
            Kind::Name(word::ACCESSOR) => self.accessor(),
            // It may be a class that is declared further down.
            Kind::Name(name) => {
                let span = self.advance();
                Ok(self.add_type(TypeKind::Named(name), span))
            }
            _ => self.expected("a type"),
        }
    }

    /// A type in C's words, such as `unsigned long int`.
    fn c_type(&mut self) -> TypeId {
        let start = self.current.span;
        let is_unsigned = self.eat_word(word::UNSIGNED);
        self.eat_word(word::SIGNED);
        let is_long = self.eat_word(word::LONG);
        self.eat_word(word::LONG);
        let name = if self.eat_word(word::DOUBLE) {
            word::DOUBLE_RESERVED
        } else if self.eat_word(word::VARIANT_PLAIN) {
            word::VARIANT
        } else {
            self.eat_word(word::INT);
            [[word::INT32, word::UINT32], [word::INT64, word::UINT64]][usize::from(is_long)]
                [usize::from(is_unsigned)]
        };
        self.add_type(TypeKind::Named(name), start)
    }

    /// Any number of `*` after a type.
    pub(super) fn pointers_to(&mut self, target: TypeId) -> Parsed<TypeId> {
        if !self.eat(Punct::Star) {
            return Ok(target);
        }
        self.eat_word(word::CONST);
        let pointer = self.add_type(TypeKind::Pointer(target), self.tree.types[target].span);
        self.nested(|parser| parser.pointers_to(pointer))
    }

    fn type_suffixes(&mut self, mut ty: TypeId) -> Parsed<TypeId> {
        let start = self.tree.types[ty].span;
        for _ in 0..MAX_SUFFIXES {
            ty = if self.at(Punct::OpenParen) && !self.followed_by(Punct::Star) {
                self.function_type(ty)?
            } else if self.at(Punct::OpenBracket) {
                self.array_type(ty)?
            } else if !self.followed_by_name() && self.eat(Punct::Star) {
                self.add_type(TypeKind::Pointer(ty), start)
            } else {
                return Ok(ty);
            };
        }
        self.too_deep("this type has too many parts".into())
    }

    /// A name with what C writes around it: `*name`, `name[4]`, `name(float x)`, `(*name)(float x)`.
    pub(super) fn declarator(&mut self, base: TypeId) -> Parsed<(Option<Declarator>, TypeId)> {
        let mut ty = self.pointers_to(base)?;
        let is_wrapped = self.followed_by(Punct::Star) && self.eat(Punct::OpenParen);
        if is_wrapped {
            self.advance();
        }
        let (mut owner, mut name) = (None, self.optional_name());
        if name.is_some() && self.eat(Punct::Scope) {
            (owner, name) = (name, Some(self.name()?));
        }
        if is_wrapped {
            self.expect(Punct::CloseParen)?;
        }
        if name.is_some() && self.at(Punct::OpenParen) {
            ty = self.function_type(ty)?;
        }
        if self.at(Punct::OpenBracket) && !self.at_state(0) {
            ty = self.array_type(ty)?;
        }
        Ok((name.map(|name| Declarator { name, owner, ty, value: None }), ty))
    }

    /// Any number of `[length]`, of which the first is the outermost.
    fn array_type(&mut self, element: TypeId) -> Parsed<TypeId> {
        if !self.eat(Punct::OpenBracket) {
            return Ok(element);
        }
        let length = if self.at(Punct::CloseBracket) { None } else { Some(self.expression()?) };
        self.expect(Punct::CloseBracket)?;
        let inner = self.nested(|parser| parser.array_type(element))?;
        Ok(self.add_type(TypeKind::Array(inner, length), self.tree.types[element].span))
    }

    fn record(&mut self, is_union: bool) -> Parsed<TypeId> {
        let start = self.advance();
        // The name is known inside the braces, for pointers to the struct itself.
        let name = self.optional_name().inspect(|&name| _ = self.announce_type(name));
        let parent = self.eat(Punct::Colon).then(|| self.base_type()).transpose()?;
        let members = if name.is_some() && !self.at(Punct::OpenBrace) {
            None
        } else {
            let mut members = Vec::new();
            self.members(|parser| {
                if parser.followed_by(Punct::Colon) {
                    return parser.section(Modifiers::empty()).map(drop);
                }
                parser.declaration(Level::Member).map(|member| members.push(member))
            })?;
            Some(members.into())
        };
        Ok(self.add_type(TypeKind::Record { name, is_union, parent, members }, start))
    }

    /// Makes a word the name of a type, and returns a reference to that type.
    pub(super) fn announce_type(&mut self, name: Name) -> TypeId {
        let reference =
            self.tree.types.add(Type { kind: TypeKind::Named(name.symbol), span: name.span });
        self.type_names.set(name.symbol, Some(reference));
        reference
    }

    /// Braces around members. One that cannot be read does not spoil the others.
    pub(super) fn members(
        &mut self,
        mut member: impl FnMut(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        self.expect(Punct::OpenBrace)?;
        let braces = self.open_braces;
        while !self.at(Punct::CloseBrace) && self.current.kind != Kind::End {
            if !self.eat(Punct::Semicolon) && member(self).is_err() {
                self.skip_past_error(braces);
            }
        }
        self.expect(Punct::CloseBrace).map(drop)
    }

    /// What `scope::` and the name after it refer to.
    pub(super) fn scoped_name(&mut self, scope: Symbol) -> Parsed<ExprKind> {
        let name = self.name()?.symbol;
        Ok(match self.type_names.get(scope).map(|ty| &self.tree.types[ty].kind) {
            Some(TypeKind::Enum { name: own, .. }) => {
                own.map_or(ExprKind::Name(name), |own| ExprKind::Scoped(own.symbol, name))
            }
            _ => ExprKind::Scoped(scope, name),
        })
    }

    /// `enum name : int { A, B = 5 }`. fteqcc also takes the base type in place of the name.
    fn enumeration(&mut self, is_flags: bool) -> Parsed<TypeId> {
        let start = self.advance();
        let is_scoped = self.eat_word(word::CLASS);
        let starts_with_base = matches!(self.current.kind, Kind::Name(name) if name.is_predefined() && self.is_type_word(name));
        let name = if starts_with_base { None } else { self.optional_name() };
        if let Some(name) = name.filter(|_| !self.at(Punct::OpenBrace) && !self.at(Punct::Colon)) {
            return Ok(self.add_type(TypeKind::Named(name.symbol), name.span));
        }
        let base = if starts_with_base || self.eat(Punct::Colon) { Some(self.ty()?) } else { None };
        self.expect(Punct::OpenBrace)?;
        let mut values = Vec::new();
        while !self.at(Punct::CloseBrace) {
            values.push((
                self.name()?,
                if self.eat(Punct::Assign) { Some(self.expression()?) } else { None },
            ));
            if !self.eat(Punct::Comma) {
                break;
            }
        }
        self.expect(Punct::CloseBrace)?;
        let ty = self.add_type(
            TypeKind::Enum { name, base, is_flags, is_scoped, values: values.into() },
            start,
        );
        if let Some(name) = name {
            self.name_type(name.symbol, ty);
        }
        Ok(ty)
    }
}
