//! Tells the [index](crate::index) about macros, frames and included files. Without an index, each
//! of these methods returns at once.

use bstr::ByteSlice;

use super::Preprocessor;
use crate::index::{Definition, Key, Kind, Role};
use crate::lexer::{self, Token};
use crate::names::{Symbol, word};
use crate::source::Span;

/// The rest of a longer macro is left out of its one line.
const MAX_BODY_BYTES: usize = 200;

impl Preprocessor<'_> {
    pub(super) fn note_use(&mut self, key: Key, span: Span) {
        if let Some(index) = &mut self.session.index {
            index.mention(key, span, Role::Use);
        }
    }

    pub(super) fn note_macro(
        &mut self,
        (symbol, span): (Symbol, Span),
        parameters: Option<&[Symbol]>,
        body: &[Token],
    ) {
        let Some(index) = &mut self.session.index else { return };
        let names = &self.session.names;
        let name = names.show(symbol);
        let (mut detail, mut ranges) = (format!("#define {name}"), Vec::new());
        if let Some(parameters) = parameters {
            detail += "(";
            for &parameter in parameters {
                let shown =
                    if parameter == word::VA_ARGS { "...".into() } else { names.show(parameter) };
                detail += if ranges.is_empty() { "" } else { ", " };
                ranges.push(detail.len()..detail.len() + shown.len());
                detail += &shown;
            }
            detail += ")";
        }
        if let (Some(first), Some(last)) = (body.first(), body.last()) {
            let text = self.session.sources.text(first.span.to(last.span));
            let (shown, rest) = text.split_at(text.len().min(MAX_BODY_BYTES));
            for word in shown.to_str_lossy().split_whitespace().filter(|word| *word != "\\") {
                detail.extend([" ", word]);
            }
            detail += if rest.is_empty() { "" } else { " …" };
        }
        let parameters = parameters.map(|_| ranges);
        let definition = Definition { parameters, ..Definition::new(&name, Kind::Macro, detail) };
        index.declare(Key::Macro(symbol), span, Role::Definition, definition);
    }

    pub(super) fn note_frame(&mut self, symbol: Symbol, span: Span, number: f32) {
        let Some(index) = &mut self.session.index else { return };
        let name = self.session.names.show(symbol);
        let definition = Definition::new(&name, Kind::Frame, format!("${name} = {number}"));
        index.declare(Key::Frame(symbol), span, Role::Definition, definition);
    }

    /// Notes where a name is written, before it is blamed on the use of its macro.
    #[inline]
    pub(super) fn note_origin(&mut self, token: Token) {
        use lexer::Kind::{Frame, Name, Spent};
        if let (Some(index), Name(_) | Spent(_) | Frame(_)) = (&mut self.session.index, token.kind)
        {
            index.expansion(self.macros.visible_span(token.span), token.span);
        }
    }

    /// Notes that `name` stands for the file that was just opened.
    pub(super) fn note_include(&mut self, name: Option<Span>) {
        if let (Some(index), Some(name), Some(file)) =
            (&mut self.session.index, name, self.open.last())
        {
            index.include(name, self.session.sources.file(file.id).start);
        }
    }
}
