//! `#pragma` lines. Those that are meant for other compilers are ignored.

use std::path::PathBuf;

use super::{Mode, Preprocessor};
use crate::files::path_from_source;
use crate::source::{FileId, Span};
use crate::{Code, Dialect, Severity, Target};

/// What the source says about its own build.
#[derive(Default)]
pub struct Pragmas {
    /// Where the progs should go, relative to the project's folder.
    pub output: Option<PathBuf>,
    pub target: Target,
    pub short_circuit: bool,
    pub crc: Option<u32>,
    /// The seconds from one state function to the next, if not the engine's tenth.
    pub frame_time: Option<f32>,
    /// The files that have `#pragma library`.
    pub libraries: Vec<FileId>,
    /// The other projects to build.
    pub subprojects: Vec<PathBuf>,
    /// The flags at the start.
    first_dialect: Dialect,
    /// Each change of the flags, after how many tokens.
    dialects: Vec<(usize, Dialect)>,
}

impl Pragmas {
    pub fn new(options: &crate::Options) -> Pragmas {
        let &crate::Options { target, short_circuit, dialect, .. } = options;
        Pragmas { target, short_circuit, first_dialect: dialect, ..Pragmas::default() }
    }

    /// The flags that hold for the token that has `position` others before it.
    pub fn dialect_at(&self, position: usize) -> Dialect {
        let earlier = &self.dialects[..self.dialects.partition_point(|&(at, _)| at <= position)];
        earlier.last().map_or(self.first_dialect, |&(_, dialect)| dialect)
    }
}

impl Preprocessor<'_> {
    pub(super) fn pragma(&mut self, directive: Span) {
        let name = self.next_in_line().span;
        let span = directive.to(name);
        match self.text(name).to_ascii_lowercase().as_str() {
            "progs_dat" => self.set_output(span),
            "target" => self.set_target(span),
            "warning" => self.switch_warnings(),
            "flag" => self.set_flags(),
            "defaultstatic" => self.set_default(Dialect::DEFAULT_STATIC),
            "nosave" => self.set_default(Dialect::DEFAULT_NOSAVE),
            "noref" => self.set_default(Dialect::DEFAULT_NOREF),
            "forcecrc" => self.force_crc(span),
            "framerate" => {
                let rate = self.number_in_line(span).filter(|&rate| rate > 0.0);
                self.pragmas.frame_time = rate.map(f32::recip);
            }
            "includedir" => {
                let folder = self.path_in_project(span);
                self.include_folders.extend(folder);
            }
            "sourcefile" => {
                let project = self.path_in_project(span);
                self.pragmas.subprojects.extend(project);
            }
            "library" => {
                let file = self.file().id;
                self.pragmas.libraries.push(file);
            }
            "once" => self.include_only_once(),
            "dont_compile_this_file" => self.file().mode = Mode::Directives,
            _ => {}
        }
        self.rest_of_line();
    }

    fn path_argument(&mut self, directive: Span) -> Option<PathBuf> {
        self.last_word(directive).map(|word| path_from_source(self.session.sources.text(word)))
    }

    fn path_in_project(&mut self, directive: Span) -> Option<PathBuf> {
        self.path_argument(directive).map(|path| self.project_folder.join(path))
    }

    pub(super) fn set_output(&mut self, directive: Span) {
        self.pragmas.output = self.path_argument(directive).or(self.pragmas.output.take());
    }

    pub(super) fn force_crc(&mut self, directive: Span) {
        self.pragmas.crc = self.number_in_line(directive).map(|crc| crc as u32);
    }

    fn set_target(&mut self, directive: Span) {
        let Some(word) = self.last_word(directive) else { return };
        if let Some(target) = Target::parse(&self.text(word)) {
            self.pragmas.target = target;
        } else {
            let message = format!("the target `{}` is not supported", self.text(word));
            self.session
                .report
                .add(Code::Unsupported, word, message)
                .help("choose `standard`, `fte` or `dp`");
        }
    }

    fn change_dialect(&mut self, flag: Dialect, enables: bool) {
        let mut dialect = self.pragmas.dialect_at(self.tokens_read);
        dialect.set(flag, enables);
        self.pragmas.dialects.push((self.tokens_read, dialect));
    }

    /// `#pragma defaultstatic 1`
    fn set_default(&mut self, flag: Dialect) {
        let enables = self.word_in_line().is_none_or(|word| self.text(word) != "0");
        self.change_dialect(flag, enables);
    }

    /// `#pragma flag enable lo subscope`
    fn set_flags(&mut self) {
        let Some(action) = self.word_in_line() else { return };
        let enables = matches!(&*self.text(action), "enable" | "on");
        while let Some(word) = self.word_in_line() {
            match &*self.text(word) {
                "lo" => self.pragmas.short_circuit = enables,
                name if let Some(flag) = Dialect::parse(name) => self.change_dialect(flag, enables),
                _ => {}
            }
        }
    }

    /// `#pragma warning disable W202 shadow`. Codes of other compilers are ignored.
    fn switch_warnings(&mut self) {
        let Some(action) = self.word_in_line() else { return };
        let severity = match &*self.text(action) {
            "disable" | "off" | "ignore" => None,
            "error" => Some(Severity::Error),
            _ => Some(Severity::Warning),
        };
        while let Some(word) = self.word_in_line() {
            if let Some(code) = Code::parse(&self.text(word)) {
                self.session.report.switch(word.start, code, severity);
            }
        }
    }
}
