//! The words and `[[attributes]]` before a declaration's type.

use super::{Parsed, Parser};
use crate::lexer::{Kind, Literal, Punct};
use crate::names::{Symbol, word};
use crate::syntax::{Modifiers, Name};

/// What a word adds to a declaration, if it is always meant as a modifier.
pub fn modifier(name: Symbol) -> Option<Modifiers> {
    use word::*;
    Some(match name {
        VAR => Modifiers::VAR,
        CONST => Modifiers::CONST,
        SHARED => Modifiers::SHARED,
        EXTERN => Modifiers::EXTERN,
        STATIC => Modifiers::STATIC,
        NONSTATIC => Modifiers::NONSTATIC,
        NOSAVE => Modifiers::NOSAVE,
        TYPEDEF => Modifiers::TYPEDEF,
        WRAP => Modifiers::WRAP,
        WEAK => Modifiers::WEAK,
        ACCUMULATE => Modifiers::ACCUMULATE,
        STRIP | IGNORE => Modifiers::STRIP,
        // No global is ever dropped and no call expanded, or an addon could not hook it.
        INLINE | INLINE_RESERVED => Modifiers::INLINE,
        NOREF | UNUSED => Modifiers::NOREF,
        LOCAL | USED | DEPRECATED => Modifiers::empty(),
        _ => return None,
    })
}

/// The same for the words that mods also use as names. They are modifiers only before a type.
pub fn plain_modifier(name: Symbol) -> Option<Modifiers> {
    use word::*;
    Some(match name {
        WRAP_PLAIN => Modifiers::WRAP,
        WEAK_PLAIN => Modifiers::WEAK,
        ACCUMULATE_PLAIN => Modifiers::ACCUMULATE,
        STRIP_PLAIN | IGNORE_PLAIN => Modifiers::STRIP,
        VIRTUAL => Modifiers::VIRTUAL,
        NONVIRTUAL => Modifiers::NONVIRTUAL,
        USED_PLAIN | UNUSED_PLAIN => Modifiers::empty(),
        _ => return None,
    })
}

impl Parser<'_, '_> {
    pub(super) fn at_attributes(&self) -> bool {
        self.at(Punct::OpenBracket) && self.followed_by(Punct::OpenBracket)
    }

    /// Returns also the global that the declaration is an alias of.
    pub(super) fn modifiers(&mut self) -> Parsed<(Modifiers, Option<Name>)> {
        let (mut modifiers, mut alias) = (Modifiers::empty(), None);
        loop {
            if self.at_attributes() {
                self.attributes(&mut modifiers, &mut alias)?;
                continue;
            }
            let Kind::Name(name) = self.current.kind else { break };
            let plain = || plain_modifier(name).filter(|_| self.type_names.get(name).is_none());
            let Some(next) = modifier(name).or_else(plain) else { break };
            modifiers |= next;
            self.advance();
            if name == word::DEPRECATED && self.at(Punct::OpenParen) {
                self.parenthesised()?;
            }
        }
        Ok((modifiers, alias))
    }

    /// `[[accumulate, alias("name")]]`. Other attributes change no result.
    fn attributes(&mut self, modifiers: &mut Modifiers, alias: &mut Option<Name>) -> Parsed<()> {
        self.advance();
        self.advance();
        while let Some(attribute) = self.optional_name() {
            *modifiers |= plain_modifier(attribute.symbol).unwrap_or_default();
            if self.eat(Punct::OpenParen) {
                let (Kind::Name(symbol) | Kind::Literal(Literal::String(symbol))) =
                    self.current.kind
                else {
                    return self.expected("a name or a string");
                };
                let span = self.advance();
                if attribute.symbol == word::ALIAS {
                    *alias = Some(Name { symbol, span });
                }
                self.expect(Punct::CloseParen)?;
            }
            self.eat(Punct::Comma);
        }
        self.expect(Punct::CloseBracket)?;
        self.expect(Punct::CloseBracket).map(drop)
    }
}
