//! Turns a project's files into one stream of tokens: file lists, directives, macros and frames.
//!
//! It knows nothing of the grammar, and the parser nothing of it.

mod condition;
mod directive;
mod frames;
mod include;
mod macros;
mod notes;
mod pragma;

use std::path::{Path, PathBuf};

use hashbrown::HashSet;

pub use self::pragma::Pragmas;
use crate::lexer::{Kind, Lexer, Literal, Punct, Reach, Token};
use crate::names::SymbolMap;
use crate::source::{FileId, Span};
use crate::{Code, Files, Options, Session};

const BATCH: usize = 256;
/// Each can come to a hundred bytes of trees and code. The largest mods have about a million.
const MAX_TOKENS: usize = 16_000_000;

/// How the text of a file is being read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Code,
    /// Everything but directives is ignored.
    Directives,
    /// A project that has had only directives so far, and may go on as code or as a list.
    Undecided,
    /// A classic `progs.src`, whose first word is the output.
    ListHeading,
    /// Each word names a file to compile.
    List,
    /// The same, for the words that a macro in a list stands for.
    Expansion,
}

struct OpenFile {
    id: FileId,
    lexer: Lexer,
    mode: Mode,
    /// Whether it came from [`Options::headers`].
    is_header: bool,
    /// How many conditionals were open when it began.
    outer_conditionals: usize,
    /// The number of the next `$frame` name.
    next_frame: f32,
}

pub struct Preprocessor<'a> {
    pub session: &'a mut Session,
    pub pragmas: Pragmas,
    pub paths_read: Vec<PathBuf>,
    files: &'a dyn Files,
    options: &'a Options<'a>,
    project_folder: &'a Path,
    include_folders: Vec<PathBuf>,
    /// The files that have said `#pragma once`.
    read_once: HashSet<PathBuf>,
    /// The file being read comes last.
    open: Vec<OpenFile>,
    conditionals: Vec<directive::Conditional>,
    macros: macros::Macros,
    /// The names that code has used so far, in a project for preqcc, where a macro and a variable
    /// can have one name.
    preqcc_names: Option<SymbolMap<()>>,
    frames: frames::Frames,
    tokens_read: usize,
    /// Where the last file ended.
    end: Span,
}

impl<'a> Preprocessor<'a> {
    pub fn new(
        session: &'a mut Session,
        project: &'a Path,
        files: &'a dyn Files,
        options: &'a Options,
    ) -> Self {
        let mut preprocessor = Preprocessor {
            session,
            pragmas: Pragmas::new(options),
            read_once: HashSet::new(),
            files,
            options,
            project_folder: project.parent().unwrap_or(project),
            include_folders: options.include_folders.clone(),
            open: Vec::new(),
            paths_read: Vec::new(),
            conditionals: Vec::new(),
            macros: macros::Macros::default(),
            preqcc_names: include::is_for_preqcc(project).then(SymbolMap::default),
            frames: frames::Frames::default(),
            tokens_read: 0,
            end: Span::default(),
        };
        preprocessor.open_project(project);
        preprocessor.open_predefined();
        preprocessor
    }

    /// Adds at least one token for the parser. None is spent, invalid or a frame name.
    pub fn read(&mut self, tokens: &mut Vec<Token>) {
        let before = tokens.len();
        self.read_plain(tokens);
        if tokens.len() == before {
            tokens.push(self.next());
        }
        self.tokens_read += tokens.len() - before;
        if self.tokens_read > MAX_TOKENS && !self.session.report.is_abandoned() {
            let message = format!("the program has more than {MAX_TOKENS} tokens");
            self.give_up(Code::Runaway, tokens[before].span, message);
        }
    }

    /// Most tokens need no preprocessing, and go straight from the lexer in batches.
    fn read_plain(&mut self, tokens: &mut Vec<Token>) {
        let is_idle = self.macros.is_idle()
            && self.preqcc_names.is_none()
            && !self.session.report.is_abandoned();
        let Some(file) = self.open.last_mut().filter(|file| is_idle && file.mode == Mode::Code)
        else {
            return;
        };
        let names = &mut self.session.names;
        for _ in 0..BATCH {
            let token = file.lexer.next(names, Reach::File);
            let is_plain = match token.kind {
                Kind::Name(name) => !self.macros.is_defined(name) && !macros::is_position(name),
                Kind::Punct(punct) => punct != Punct::Hash,
                Kind::Literal(Literal::String(text)) => !names.bytes(text).contains(&b'#'),
                Kind::Literal(_) => true,
                Kind::Spent(_) | Kind::Frame(_) | Kind::Invalid(_) | Kind::End => false,
            };
            if !is_plain {
                return file.lexer.rewind_to(token);
            }
            tokens.push(token);
        }
    }

    fn next(&mut self) -> Token {
        loop {
            let mut token = self.next_expanded();
            self.note_origin(token);
            token.span = self.macros.visible_span(token.span);
            match token.kind {
                Kind::Name(name) if let Some(used) = &mut self.preqcc_names => {
                    _ = used.set(name, Some(()))
                }
                Kind::Spent(name) => token.kind = Kind::Name(name),
                Kind::Frame(name) => {
                    token.kind = Kind::Literal(Literal::Float(self.frame_number(name, token.span)))
                }
                Kind::Invalid(flaw) => {
                    let (message, help) = flaw.describe();
                    self.session.report.add(Code::Token, token.span, message).help(help);
                    // A stand-in for a broken literal spares the parser an error of its own.
                    let Some(kind) = flaw.stand_in(&mut self.session.names) else { continue };
                    token.kind = kind;
                }
                _ => {}
            }
            return token;
        }
    }

    /// The next token of the files themselves, with directives obeyed and macros left alone.
    #[inline]
    fn next_from_files(&mut self) -> Token {
        loop {
            let Some(file) = self.open.last_mut().filter(|_| !self.session.report.is_abandoned())
            else {
                return Token { kind: Kind::End, span: self.end };
            };
            if matches!(
                file.mode,
                Mode::Undecided | Mode::ListHeading | Mode::List | Mode::Expansion
            ) && !matches!(file.lexer.skip_space(Reach::File), None | Some(b'#'))
            {
                self.list_entry();
                continue;
            }
            let (mode, token) = (file.mode, file.lexer.next(&mut self.session.names, Reach::File));
            match token.kind {
                Kind::End => self.close_file(token.span),
                Kind::Punct(Punct::Hash) if self.hash(token.span) => {}
                _ if mode == Mode::Directives => {}
                Kind::Frame(name) if self.frame_command(name, token.span) => {}
                _ => return self.with_macros_in_string(token),
            }
        }
    }

    fn file(&mut self) -> &mut OpenFile {
        self.open.last_mut().expect("directives come from an open file")
    }

    fn next_in_line(&mut self) -> Token {
        let file = self.open.last_mut().expect("directives come from an open file");
        file.lexer.next(&mut self.session.names, Reach::Line)
    }

    fn line_tokens(&mut self) -> Vec<Token> {
        std::iter::from_fn(|| Some(self.next_in_line()).filter(|token| token.kind != Kind::End))
            .collect()
    }

    fn word_in_line(&mut self) -> Option<Span> {
        self.file().lexer.word(Reach::Line)
    }

    /// Skips what is left of the line, and returns it.
    fn rest_of_line(&mut self) -> Span {
        let file = self.open.last_mut().expect("directives come from an open file");
        file.lexer.rest_of_line(&mut self.session.names)
    }

    fn text(&self, span: Span) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(self.session.sources.text(span))
    }

    /// Reports an error after which nothing more can usefully be read.
    fn give_up(&mut self, code: Code, span: impl Into<Option<Span>>, message: String) {
        self.session.report.add(code, span, message);
        self.session.report.abandon();
    }
}
