//! Collects diagnostics during a build, and decides which of them the caller sees.

use std::path::Path;

use super::{Code, Diagnostic, Location, Severity};
use crate::Warnings;
use crate::source::{Sources, Span};

const MAX_ERRORS: usize = 100;
/// How many bytes of a long line are shown before the caret, and how many after.
const EXCERPT_REACH: usize = 120;

pub struct Entry {
    code: Code,
    span: Option<Span>,
    message: String,
    help: Option<String>,
}

impl Entry {
    /// Replaces the code's usual remedy.
    pub fn help(&mut self, help: impl Into<String>) {
        self.help = Some(help.into());
    }
}

/// A `#pragma warning`, which holds from its position on.
struct Switch {
    position: u32,
    code: Code,
    severity: Option<Severity>,
}

#[derive(Default)]
pub struct Report {
    entries: Vec<Entry>,
    switches: Vec<Switch>,
    errors: usize,
    /// How many entries there were when the rest became noise.
    silent_from: Option<usize>,
    is_abandoned: bool,
    /// Whether the build goes on after it has fallen silent.
    pub reads_on: bool,
}

impl Report {
    /// Adds a diagnostic at a span, or with `None` about the project as a whole.
    pub fn add(
        &mut self,
        code: Code,
        span: impl Into<Option<Span>>,
        message: impl Into<String>,
    ) -> &mut Entry {
        self.entries.truncate(self.silent_from.unwrap_or(usize::MAX));
        if !code.is_warning() {
            self.errors += 1;
            if self.errors == MAX_ERRORS + 1 && !self.is_silent() {
                let message = format!("stopped after {MAX_ERRORS} errors");
                self.entries.push(Entry {
                    code: Code::TooManyErrors,
                    span: None,
                    message,
                    help: None,
                });
                self.fall_silent();
            }
        }
        self.entries.push_mut(Entry {
            code,
            span: span.into(),
            message: message.into(),
            help: None,
        })
    }

    /// Drops whatever follows, as it would be noise. An ordinary build ends here.
    pub fn fall_silent(&mut self) {
        self.silent_from.get_or_insert(self.entries.len());
        self.is_abandoned |= !self.reads_on;
    }

    pub fn is_silent(&self) -> bool {
        self.silent_from.is_some()
    }

    /// Gives up the build, because it cannot go on.
    pub fn abandon(&mut self) {
        self.fall_silent();
        self.is_abandoned = true;
    }

    pub fn is_abandoned(&self) -> bool {
        self.is_abandoned
    }

    pub fn errors(&self) -> usize {
        self.errors
    }

    pub fn switch(&mut self, position: u32, code: Code, severity: Option<Severity>) {
        self.switches.push(Switch { position, code, severity });
    }

    /// The diagnostics in source order, less the warnings that are switched off.
    pub fn finish(
        &mut self,
        sources: &Sources,
        project: &Path,
        warnings: &Warnings,
    ) -> Vec<Diagnostic> {
        let mut entries = std::mem::take(&mut self.entries);
        entries.truncate(self.silent_from.unwrap_or(usize::MAX));
        entries.sort_by_key(|entry| entry.span.map_or(u32::MAX, |span| span.start));
        entries.dedup_by(|a, b| (a.code, a.span, &a.message) == (b.code, b.span, &b.message));
        self.switches.sort_by_key(|switch| (switch.code.id(), switch.position));
        let finish = |entry: Entry| {
            let severity = self.severity(&entry, warnings)?;
            let file = entry.span.map_or(project, |span| &sources.file_at(span.start).path);
            Some(Diagnostic {
                severity,
                code: entry.code,
                message: printable(&entry.message),
                help: entry.help.unwrap_or_else(|| entry.code.help().to_owned()),
                file: file.to_owned(),
                location: entry.span.map(|span| locate(sources, span)),
            })
        };
        entries.into_iter().filter_map(finish).collect()
    }

    fn severity(&self, entry: &Entry, warnings: &Warnings) -> Option<Severity> {
        if !entry.code.is_warning() {
            return Some(Severity::Error);
        }
        let key = (entry.code.id(), entry.span.map_or(u32::MAX, |span| span.start));
        let earlier =
            self.switches.partition_point(|switch| (switch.code.id(), switch.position) <= key);
        match self.switches[..earlier].last().filter(|switch| switch.code == entry.code) {
            Some(switch) if switch.severity != Some(Severity::Warning) => switch.severity,
            _ => warnings.severity(entry.code),
        }
    }
}

fn locate(sources: &Sources, span: Span) -> Location {
    let file = sources.file_at(span.start);
    let (line, column) = file.line(span.start);
    let show = |from: usize, to: usize| {
        let bytes = &line[from..to.min(line.len())];
        let length =
            bytes.iter().rposition(|byte| !b"\r\n".contains(byte)).map_or(0, |last| last + 1);
        printable(&String::from_utf8_lossy(&bytes[..length]))
    };
    let (first, last) = (column.saturating_sub(EXCERPT_REACH), column + EXCERPT_REACH);
    let width = |to: usize| show(first, to.min(last)).chars().count();
    let start = (span.start - file.start) as usize;
    Location {
        line: file.line_number(span.start),
        column: column as u32 + 1,
        bytes: start..start + sources.text(span).len(),
        excerpt: show(first, last),
        marked: width(column)..width(column + (span.end - span.start) as usize),
    }
}

/// Keeps a source's control bytes from acting on the terminal.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\t', "\u{FFFD}")
}
