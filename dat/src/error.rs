//! Why a file cannot be read, run or written.

use std::fmt;

/// A fault in a compiled file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}: {part}: {cause}")]
pub struct Error {
    /// The file's name.
    pub file: String,
    /// Where in it the fault lies.
    pub part: Part,
    /// What is wrong there.
    pub cause: String,
}

/// A part of a compiled file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "they are the file's blocks")]
pub enum Part {
    Header,
    Statements,
    GlobalDefs,
    FieldDefs,
    Functions,
    Strings,
    Globals,
    Imports,
    Lines,
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Part::Header => "header",
            Part::Statements => "statements",
            Part::GlobalDefs => "global defs",
            Part::FieldDefs => "field defs",
            Part::Functions => "functions",
            Part::Strings => "strings",
            Part::Globals => "globals",
            Part::Imports => "imports",
            Part::Lines => "line numbers",
        })
    }
}

/// An [`Error`] before its file is named.
pub(crate) struct Flaw(pub Part, pub String);

impl Flaw {
    pub(crate) fn in_file(self, file: &str) -> Error {
        Error { file: file.to_owned(), part: self.0, cause: self.1 }
    }
}

/// Returns a [`Flaw`] in a part unless a condition holds.
macro_rules! require {
    ($condition:expr, $part:expr, $($cause:tt)+) => {
        if !$condition {
            return Err($crate::error::Flaw($part, format!($($cause)+)));
        }
    };
}
pub(crate) use require;
