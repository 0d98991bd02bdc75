//! The lexer on its own, for text that the parser may never see.

use std::ops::Range;
use std::path::PathBuf;

use crate::lexer::{Flaw, Kind, Lexer, Literal, Reach};
use crate::names::Names;
use crate::source::Sources;

/// A word or symbol of QuakeC.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    /// What it is.
    pub kind: TokenKind,
    /// Its bytes.
    pub range: Range<usize>,
}

/// The kinds of [`Token`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A name or a keyword.
    Name,
    /// `$name`
    Frame,
    /// Text in double quotes, of which the second may be missing.
    String,
    /// A comment that never ends.
    OpenComment,
    /// Punctuation, a number, or anything else.
    Other,
}

/// Splits a text into tokens, without obeying its directives. Spaces and comments are left out.
pub fn tokens(text: &[u8]) -> impl Iterator<Item = Token> + use<> {
    let (mut sources, mut names) = (Sources::default(), Names::new());
    let file = sources.add(PathBuf::new(), text.to_vec(), None);
    let byte_order_mark = text.len() - sources.file(file).text.len();
    let mut lexer = Lexer::new(sources.file(file));
    std::iter::from_fn(move || {
        let token = lexer.next(&mut names, Reach::File);
        let kind = match token.kind {
            Kind::End => return None,
            Kind::Name(_) => TokenKind::Name,
            Kind::Frame(_) => TokenKind::Frame,
            Kind::Literal(Literal::String(_)) | Kind::Invalid(Flaw::OpenString | Flaw::Escape) => {
                TokenKind::String
            }
            Kind::Invalid(Flaw::OpenComment) => TokenKind::OpenComment,
            _ => TokenKind::Other,
        };
        let [start, end] =
            [token.span.start, token.span.end].map(|at| at as usize + byte_order_mark);
        Some(Token { kind, range: start..end })
    })
}
