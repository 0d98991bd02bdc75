//! Errors and warnings as the caller receives them, and their two text forms.

mod codes;
mod report;

use std::fmt::{self, Display};
use std::ops::Range;
use std::path::PathBuf;

pub use codes::Code;
pub(crate) use report::Report;

/// Whether a diagnostic fails the build.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// No progs is made.
    Error,
    /// The progs is made all the same.
    Warning,
}

/// A place in a source file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The line, counted from 1.
    pub line: u32,
    /// The byte within the line, counted from 1.
    pub column: u32,
    /// The bytes of the file that are meant, counted from after any byte order mark.
    pub bytes: Range<usize>,
    /// The line's text, cut down if it is very long.
    pub excerpt: String,
    /// The characters of `excerpt` that are meant.
    pub marked: Range<usize>,
}

/// One error or warning.
///
/// It displays as the one line that editors parse; [`Diagnostic::in_full`] adds the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Whether it fails the build.
    pub severity: Severity,
    /// Its kind.
    pub code: Code,
    /// What is wrong.
    pub message: String,
    /// What to do.
    pub help: String,
    /// The file that it is about.
    pub file: PathBuf,
    /// Where in the file, unless it is about the whole.
    pub location: Option<Location>,
}

impl Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        if let Some(Location { line, column, .. }) = &self.location {
            write!(f, ":{line}:{column}")?;
        }
        let severity = match self.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
        };
        write!(f, ": {severity}: {} [{}]", self.message, self.code.id())
    }
}

impl Diagnostic {
    /// The one-line form, then the source line with a caret, then what to do.
    pub fn in_full(&self) -> impl Display {
        fmt::from_fn(move |f| {
            writeln!(f, "{self}")?;
            if let Some(Location { line, excerpt, marked, .. }) = &self.location {
                // Tabs are repeated so that the caret lines up whatever their width.
                let before = excerpt.chars().take(marked.start);
                let indent: String = before.map(|c| if c == '\t' { c } else { ' ' }).collect();
                writeln!(f, "{line:>6} | {excerpt}")?;
                writeln!(f, "       | {indent}{}", "^".repeat(marked.len().max(1)))?;
            }
            write!(f, "       = help: {}", self.help)
        })
    }
}
