//! Types: names, fields, functions, arrays, structs and enums.

use super::{Parsed, Parser};
use crate::Code;
use crate::lexer::{Kind, Punct};
use crate::names::{Symbol, word};
use crate::source::Span;
use crate::syntax::{Name, Parameter, Type, TypeId, TypeKind};

/// How many `*`, `[]` or `()` one type may have in a row.
const MAX_SUFFIXES: usize = 32;

impl Parser<'_, '_> {
    pub(super) fn is_type_word(&self, name: Symbol) -> bool {
        use word::*;
        matches!(
            name,
            VOID | FLOAT | VECTOR | STRING | ENTITY | INT | INTEGER | INT_RESERVED | VARIANT
        ) || matches!(name, STRUCT | UNION | ENUM | ENUMFLAGS)
            || self.type_names.get(name).is_some()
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

    fn add_type(&mut self, kind: TypeKind, start: Span) -> TypeId {
        self.tree.types.add(Type { kind, span: start.to(self.previous) })
    }

    pub(super) fn ty(&mut self) -> Parsed<TypeId> {
        self.nested(|parser| {
            let start = parser.current.span;
            if parser.eat(Punct::Dot) {
                let value = parser.ty()?;
                return Ok(parser.add_type(TypeKind::Field(value), start));
            }
            let base = parser.base_type()?;
            parser.type_suffixes(base)
        })
    }

    fn base_type(&mut self) -> Parsed<TypeId> {
        match self.current.kind {
            Kind::Name(name @ (word::STRUCT | word::UNION)) => self.record(name == word::UNION),
            Kind::Name(name @ (word::ENUM | word::ENUMFLAGS)) => {
                self.enumeration(name == word::ENUMFLAGS)
            }
            Kind::Name(name) if self.is_type_word(name) => {
                let span = self.advance();
                Ok(self.add_type(TypeKind::Named(name), span))
            }
            Kind::Name(word::CLASS) => {
                self.fail(Code::Unsupported, self.current.span, "classes are not supported".into())
            }
            Kind::Name(word::ACCESSOR) => self.fail(
                Code::Unsupported,
                self.current.span,
                "accessors are not supported".into(),
            ),
            _ => self.expected("a type"),
        }
    }

    fn type_suffixes(&mut self, mut ty: TypeId) -> Parsed<TypeId> {
        let start = self.tree.types[ty].span;
        for _ in 0..MAX_SUFFIXES {
            ty = if self.at(Punct::OpenParen) {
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

    /// A name with what C writes around it: `*name`, `name[4]`, `name(float x)`.
    pub(super) fn declarator(&mut self, mut ty: TypeId) -> Parsed<(Option<Name>, TypeId)> {
        if self.eat(Punct::Star) {
            ty = self.add_type(TypeKind::Pointer(ty), self.tree.types[ty].span);
        }
        let name = self.optional_name();
        if name.is_some() && self.at(Punct::OpenParen) {
            ty = self.function_type(ty)?;
        }
        Ok((name, self.array_type(ty)?))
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

    fn function_type(&mut self, result: TypeId) -> Parsed<TypeId> {
        self.advance();
        if self.followed_by(Punct::CloseParen) {
            self.eat_word(word::VOID);
        }
        let (mut parameters, mut is_variadic) = (Vec::new(), false);
        while !self.at(Punct::CloseParen) {
            is_variadic = self.eat(Punct::Ellipsis);
            if !is_variadic {
                parameters.push(self.parameter()?);
            }
            if is_variadic || !self.eat(Punct::Comma) {
                break;
            }
        }
        self.expect(Punct::CloseParen)?;
        let kind = TypeKind::Function { result, parameters: parameters.into(), is_variadic };
        Ok(self.add_type(kind, self.tree.types[result].span))
    }

    fn parameter(&mut self) -> Parsed<Parameter> {
        let (mut is_optional, mut is_output) = (false, false);
        loop {
            match self.current.kind {
                Kind::Name(word::OPTIONAL) => is_optional = true,
                Kind::Name(word::OUT | word::INOUT) => is_output = true,
                Kind::Name(word::IN | word::CONST | word::VAR | word::LOCAL) => {}
                _ => break,
            }
            self.advance();
        }
        let base = self.ty()?;
        let (name, ty) = self.declarator(base)?;
        let default = if self.eat(Punct::Assign) { Some(self.expression()?) } else { None };
        Ok(Parameter { name, ty, default, is_optional, is_output })
    }

    fn record(&mut self, is_union: bool) -> Parsed<TypeId> {
        let start = self.advance();
        let name = self.optional_name();
        if let Some(name) = name {
            // The name is known inside the braces, for pointers to the struct itself.
            let reference = self.add_type(TypeKind::Named(name.symbol), name.span);
            self.type_names.set(name.symbol, Some(reference));
            if !self.at(Punct::OpenBrace) {
                return Ok(reference);
            }
        }
        self.expect(Punct::OpenBrace)?;
        let mut members = Vec::new();
        while !self.eat(Punct::CloseBrace) {
            members.push(self.member_declaration()?);
            self.expect(Punct::Semicolon)?;
        }
        Ok(self.add_type(TypeKind::Record { name, is_union, members: members.into() }, start))
    }

    /// The one name under which a value of an `enum class` is declared.
    fn scoped_name(&mut self, scope: Symbol, value: Symbol) -> Symbol {
        let names = &mut self.tokens.session.names;
        names.intern(&[names.bytes(scope), names.bytes(value)].join(&b"::"[..]))
    }

    /// What `scope::` and the name after it refer to.
    pub(super) fn enum_value(&mut self, scope: Symbol) -> Parsed<Symbol> {
        let value = self.name()?.symbol;
        let scoped = self.scoped_name(scope, value);
        let declares_plainly = |ty| matches!(&self.tree.types[ty].kind, TypeKind::Enum { values, .. } if values.iter().any(|(name, _)| name.symbol == value));
        Ok(if self.type_names.get(scope).is_some_and(declares_plainly) { value } else { scoped })
    }

    /// `enum name : int { A, B = 5 }`. fteqcc also takes the base type in place of the name.
    fn enumeration(&mut self, is_flags: bool) -> Parsed<TypeId> {
        let start = self.advance();
        let is_scoped = self.eat_word(word::CLASS);
        let starts_with_base =
            matches!(self.current.kind, Kind::Name(name) if name.is_predefined());
        let name = if starts_with_base { None } else { self.optional_name() };
        if let Some(name) = name.filter(|_| !self.at(Punct::OpenBrace) && !self.at(Punct::Colon)) {
            return Ok(self.add_type(TypeKind::Named(name.symbol), name.span));
        }
        let base = if starts_with_base || self.eat(Punct::Colon) { Some(self.ty()?) } else { None };
        self.expect(Punct::OpenBrace)?;
        let mut values = Vec::new();
        while !self.at(Punct::CloseBrace) {
            let mut value = self.name()?;
            if let Some(scope) = name.filter(|_| is_scoped) {
                value.symbol = self.scoped_name(scope.symbol, value.symbol);
            }
            values.push((
                value,
                if self.eat(Punct::Assign) { Some(self.expression()?) } else { None },
            ));
            if !self.eat(Punct::Comma) {
                break;
            }
        }
        self.expect(Punct::CloseBrace)?;
        let ty =
            self.add_type(TypeKind::Enum { name, base, is_flags, values: values.into() }, start);
        if let Some(name) = name {
            self.name_type(name.symbol, ty);
        }
        Ok(ty)
    }
}
