//! Splits one file's bytes into tokens. It knows nothing of macros, and reports nothing itself.

mod literal;
mod token;

use std::rc::Rc;

pub use literal::{string_value, vector_value, wide_value};
pub use token::{Flaw, Kind, Literal, Punct, Token};

use crate::names::Names;
use crate::source::{SourceFile, Span};

/// What web pages and word processors make of quotes. Other bytes above 127 count as spaces.
macro_rules! curly_quote {
    () => {
        [0xE2, 0x80, 0x98 | 0x99 | 0x9C | 0x9D, ..]
    };
}

pub fn is_name_byte(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0;
        while byte < 128 {
            table[byte] = (byte as u8).is_ascii_alphanumeric() || byte as u8 == b'_';
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

/// To id's compiler, every control byte and every byte with the top bit set is a space.
fn is_space(byte: u8) -> bool {
    byte <= b' ' || byte >= 0x7F
}

/// How far a read may go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    File,
    /// To the end of the line, which a backslash continues.
    Line,
}

#[derive(Clone)]
pub struct Lexer {
    text: Rc<Vec<u8>>,
    start: u32,
    at: usize,
}

impl Lexer {
    pub fn new(file: &SourceFile) -> Lexer {
        Lexer { text: Rc::clone(&file.text), start: file.start, at: 0 }
    }

    /// What has not been read yet.
    pub fn rest(&self) -> &[u8] {
        &self.text[self.at..]
    }

    /// Goes back, so that `token` is read again.
    pub fn rewind_to(&mut self, token: Token) {
        self.at = (token.span.start - self.start) as usize;
    }

    pub fn skip_to_end(&mut self) {
        self.at = self.text.len();
    }

    fn take(&mut self, length: usize) -> Span {
        let start = self.start + self.at as u32;
        self.at += length;
        Span { start, end: start + length as u32 }
    }

    /// Moves past spaces and comments, and returns the byte that follows within `reach`.
    #[inline(always)]
    pub fn skip_space(&mut self, reach: Reach) -> Option<u8> {
        let mut rest = &self.text[self.at..];
        let next = loop {
            rest = match rest {
                [] => break None,
                [b'\n', ..] if reach == Reach::Line => break None,
                curly_quote!() => break rest.first().copied(),
                [byte, rest @ ..] if is_space(*byte) => rest,
                [b'/', b'/', ..] => {
                    let (before, end) =
                        (&self.text[..self.text.len() - rest.len()], memchr::memchr(b'\n', rest));
                    let goes_on = |&end: &usize| {
                        reach == Reach::Line && comment_continues(before, &rest[..end])
                    };
                    &rest[end.filter(goes_on).map(|end| end + 1).or(end).unwrap_or(rest.len())..]
                }
                [b'/', b'*', inside @ ..] => match comment_length(inside) {
                    Some(length) => &inside[length..],
                    None => break Some(b'/'),
                },
                [b'\\', after @ ..] => match continuation_length(after) {
                    Some(length) => &after[length..],
                    None => break Some(b'\\'),
                },
                [byte, ..] => break Some(*byte),
            };
        };
        self.at = self.text.len() - rest.len();
        next
    }

    #[inline(always)]
    pub fn next(&mut self, names: &mut Names, reach: Reach) -> Token {
        if self.skip_space(reach).is_none() {
            return Token { kind: Kind::End, span: self.take(0) };
        }
        let text = self.rest();
        let (kind, length) = match text {
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
                let length = name_length(text);
                if text.get(length) == Some(&b'"')
                    && let Some(string) = literal::prefixed_string(text, length, names)
                {
                    string
                } else {
                    (Kind::Name(names.intern(&text[..length])), length)
                }
            }
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => literal::number(text, names),
            [b'"', ..] => literal::string(text, names),
            [b'\'', ..] => literal::quoted(text, names),
            [b'$', name @ ..] => {
                let length = frame_name_length(name);
                (Kind::Frame(names.intern(&name[..length])), length + 1)
            }
            [b'/', b'*', ..] => (Kind::Invalid(Flaw::OpenComment), text.len()),
            curly_quote!() => (Kind::Invalid(Flaw::CurlyQuote), 3),
            _ => match Punct::at_start_of(text) {
                Some((punct, length)) => (Kind::Punct(punct), length),
                None => (Kind::Invalid(Flaw::Character), 1),
            },
        };
        Token { kind, span: self.take(length) }
    }

    /// Reads a path or another bare word, which ends at a space or a comment unless it is quoted.
    pub fn word(&mut self, reach: Reach) -> Option<Span> {
        let closer = match self.skip_space(reach)? {
            b'"' => b'"',
            b'<' => b'>',
            _ => {
                let text = self.rest();
                let ends =
                    |&at: &usize| text[at] <= b' ' || matches!(text[at..], [b'/', b'/' | b'*', ..]);
                return Some(self.take((1..text.len()).find(ends).unwrap_or(text.len())));
            }
        };
        self.at += 1;
        let length = memchr::memchr2(closer, b'\n', self.rest()).unwrap_or(self.rest().len());
        let word = self.take(length);
        self.at += usize::from(self.rest().first() == Some(&closer));
        Some(word)
    }

    /// Skips the rest of the line, and returns it without its outer spaces and comments.
    pub fn rest_of_line(&mut self, names: &mut Names) -> Span {
        let mut span = self.next(names, Reach::Line).span;
        while self.skip_space(Reach::Line).is_some() {
            span = span.to(self.next(names, Reach::Line).span);
        }
        span
    }
}

pub fn name_length(text: &[u8]) -> usize {
    text.iter().position(|&byte| !is_name_byte(byte)).unwrap_or(text.len())
}

/// Frames are often named after files, as in `$run1.asc`.
fn frame_name_length(text: &[u8]) -> usize {
    let mut length = name_length(text);
    while let [b'.', next, ..] = text[length..]
        && is_name_byte(next)
    {
        length += 1 + name_length(&text[length + 1..]);
    }
    length
}

/// The length of a block comment after its `/*`. Comments do not nest.
fn comment_length(inside: &[u8]) -> Option<usize> {
    memchr::memchr_iter(b'/', inside).find(|&at| inside[..at].ends_with(b"*")).map(|at| at + 1)
}

/// Many a `//` comment ends in a backslash that means nothing. It continues a directive only if
/// the line above did so too.
fn comment_continues(before: &[u8], comment: &[u8]) -> bool {
    let is_continued = |text: &[u8]| text.trim_ascii_end().ends_with(b"\\");
    is_continued(comment)
        && memchr::memrchr(b'\n', before).is_some_and(|end| {
            before[..end].rsplit(|&byte| byte == b'\n').next().is_some_and(is_continued)
        })
}

/// The length up to the next line, if only blanks follow a backslash.
fn continuation_length(after: &[u8]) -> Option<usize> {
    let blanks = after.iter().position(|byte| !b" \t\r".contains(byte))?;
    (after[blanks] == b'\n').then_some(blanks + 1)
}
