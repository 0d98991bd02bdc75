//! Classes and accessors, and the properties that both can have.

use smallvec::smallvec;

use super::declaration::Level;
use super::{Parsed, Parser};
use crate::lexer::{Kind, Punct};
use crate::names::word;
use crate::syntax::{
    Declaration, Declarator, Direction, Modifiers, Name, Parameter, Property, PropertyFunction,
    TypeId, TypeKind,
};

impl Parser<'_, '_> {
    /// `class name : parent { members }`
    pub(super) fn class(&mut self) -> Parsed<TypeId> {
        let (start, name) = (self.advance(), self.name()?);
        let this = self.announce_type(name);
        let parent = self.eat(Punct::Colon).then(|| self.base_type()).transpose()?;
        let (mut members, mut properties) = (None, Vec::new());
        if parent.is_some() || self.at(Punct::OpenBrace) {
            let (members, mut assumed) = (members.insert(Vec::new()), Modifiers::empty());
            self.members(|parser| {
                if parser.followed_by(Punct::Colon) {
                    assumed = parser.section(assumed)?;
                } else if parser.at_property() {
                    properties.push(parser.property(this)?);
                } else {
                    members.push(parser.class_member(name, assumed)?);
                }
                Ok(())
            })?;
        }
        let (members, properties) = (members.map(Into::into), properties.into());
        Ok(self.add_type(TypeKind::Class { name, parent, members, properties }, start))
    }

    /// A heading such as `virtual:`. Returns what the methods below it are, unless they say.
    pub(super) fn section(&mut self, assumed: Modifiers) -> Parsed<Modifiers> {
        let assumed = match self.current.kind {
            Kind::Name(word::VIRTUAL) => Modifiers::VIRTUAL,
            Kind::Name(word::NONVIRTUAL) => Modifiers::NONVIRTUAL,
            Kind::Name(word::PUBLIC | word::PRIVATE | word::PROTECTED) => assumed,
            _ => return self.expected("`virtual`, `nonvirtual`, `public` or `private`"),
        };
        self.advance();
        self.advance();
        Ok(assumed)
    }

    fn class_member(&mut self, class: Name, assumed: Modifiers) -> Parsed<Declaration> {
        if self.current.kind == Kind::Name(class.symbol) && self.followed_by(Punct::OpenParen) {
            let after = [1, 2].map(|distance| self.peek(distance));
            if after[0] == Kind::Punct(Punct::CloseParen) && !matches!(after[1], Kind::Name(_)) {
                return self.bare_constructor();
            }
        }
        let mut member = self.declaration(Level::Member)?;
        let own = Modifiers::VIRTUAL | Modifiers::NONVIRTUAL | Modifiers::STATIC;
        let is_constructor = member.declarators.iter().any(|it| it.name.symbol == class.symbol);
        if !member.modifiers.intersects(own) && !is_constructor {
            member.modifiers |= assumed;
        }
        Ok(member)
    }

    /// `Lamp();`, a constructor as C++ writes it.
    fn bare_constructor(&mut self) -> Parsed<Declaration> {
        let name = self.name()?;
        let base = self.add_type(TypeKind::Named(word::VOID), name.span);
        let ty = self.function_type(base)?;
        let declarators =
            smallvec![Declarator { name, owner: None, ty, value: self.function_value(ty)? }];
        Ok(Declaration { modifiers: Modifiers::empty(), dialect: self.dialect, base, declarators })
    }

    /// `accessor name : base { properties }`
    pub(super) fn accessor(&mut self) -> Parsed<TypeId> {
        let (start, name) = (self.advance(), self.name()?);
        let this = self.announce_type(name);
        let base = self.eat(Punct::Colon).then(|| self.ty()).transpose()?;
        let mut properties = Vec::new();
        if self.at(Punct::OpenBrace) {
            self.members(|parser| {
                properties.push(parser.property(this)?);
                parser.eat(Punct::Comma);
                Ok(())
            })?;
        }
        Ok(self.add_type(TypeKind::Accessor { name, base, properties: properties.into() }, start))
    }

    fn at_property(&self) -> bool {
        let is_inline = matches!(self.current.kind, Kind::Name(word::INLINE | word::NONVIRTUAL));
        let first = if is_inline { self.following() } else { self.current.kind };
        matches!(first, Kind::Name(word::GET | word::SET))
    }

    /// `set float name[float index] = { ... }`. A `&` or a `*` after the first word passes `this`
    /// by reference or by pointer.
    fn property(&mut self, owner: TypeId) -> Parsed<Property> {
        if !self.at_property() {
            return self.expected("`get` or `set`");
        }
        _ = self.eat_word(word::INLINE) || self.eat_word(word::NONVIRTUAL);
        let (is_setter, start) = (self.current.kind == Kind::Name(word::SET), self.advance());
        let parameter = |name, ty, direction| Parameter {
            name: Some(name),
            ty,
            default: None,
            is_optional: false,
            direction,
        };
        let implied = |symbol| Name { symbol, span: start };
        let direction = if self.eat(Punct::And) { Direction::InOut } else { Direction::In };
        let mut parameters =
            vec![parameter(implied(word::THIS), self.pointers_to(owner)?, direction)];
        let value = self.base_type()?;
        let value = self.pointers_to(value)?;
        let name = self.optional_name().unwrap_or(implied(word::EMPTY));
        if self.eat(Punct::OpenBracket) {
            let ty = self.base_type()?;
            let index = self.optional_name().unwrap_or(implied(word::INDEX));
            parameters.push(parameter(index, ty, Direction::In));
            self.expect(Punct::CloseBracket)?;
        }
        parameters.extend(is_setter.then(|| parameter(implied(word::VALUE), value, Direction::In)));
        let result =
            if is_setter { self.add_type(TypeKind::Named(word::VOID), start) } else { value };
        let parameters = parameters.into();
        let ty = self.add_type(
            TypeKind::Function { result, parameters, is_variadic: false, count: None },
            start,
        );
        self.expect(Punct::Assign)?;
        let function = match self.optional_name() {
            Some(function) => PropertyFunction::Named(function),
            None => PropertyFunction::Body(self.body(Some(ty))?),
        };
        Ok(Property { name, is_setter, ty, function })
    }
}
