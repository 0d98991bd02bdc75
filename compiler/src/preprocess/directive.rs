//! Lines that start with `#`: conditionals, and which of the other directives each is.

use super::{Mode, Preprocessor};
use crate::Code;
use crate::lexer::{Kind, Punct, Reach, name_length};
use crate::names::Symbol;
use crate::source::Span;

/// An `#if` whose `#endif` has not come yet.
pub struct Conditional {
    pub span: Span,
    /// Whether one of its branches has been compiled.
    taken: bool,
    /// Whether the search for its next branch ran into the end of the file.
    pub hides_the_rest: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Directive {
    If,
    IfDefined(bool),
    ElseIf,
    Else,
    EndIf,
    Define,
    Append,
    Undefine,
    ForceCrc,
    EndOfFile,
    Include,
    List(Mode),
    Output,
    Pragma,
    Report(Code),
    Ignored,
}

impl Directive {
    fn parse(name: &[u8]) -> Option<Directive> {
        Some(match name {
            b"if" => Directive::If,
            b"ifdef" => Directive::IfDefined(true),
            b"ifndef" => Directive::IfDefined(false),
            b"elif" | b"elseif" => Directive::ElseIf,
            b"else" => Directive::Else,
            b"endif" => Directive::EndIf,
            b"define" => Directive::Define,
            b"append" => Directive::Append,
            b"forcecrc" => Directive::ForceCrc,
            b"eof" => Directive::EndOfFile,
            b"merge" => Directive::Report(Code::Unsupported),
            b"undef" => Directive::Undefine,
            b"include" => Directive::Include,
            b"includelist" => Directive::List(Mode::List),
            b"endlist" => Directive::List(Mode::Code),
            b"output" => Directive::Output,
            b"pragma" => Directive::Pragma,
            b"error" => Directive::Report(Code::Requested),
            b"warning" => Directive::Report(Code::Message),
            b"message" | b"copyright" | b"pack" | b"package" | b"datafile" => Directive::Ignored,
            _ => return None,
        })
    }
}

impl Preprocessor<'_> {
    /// Deals with a `#`, and returns false if it is for the parser, as in `= #14`.
    pub(super) fn hash(&mut self, hash: Span) -> bool {
        if let Some((directive, span)) = self.directive_name() {
            self.obey(directive, hash.to(span));
            return true;
        }
        let (line, column) = self.session.sources.file_at(hash.start).line(hash.start);
        let starts_line = line[..column].iter().rev().all(u8::is_ascii_whitespace);
        let name = &line[column + 1..][..name_length(&line[column + 1..])];
        // Mods written for the preqcc preprocessor use a macro as `#NAME`.
        if self.session.names.find(name).is_some_and(|name| self.macros.is_defined(name)) {
            return true;
        }
        let is_unknown = starts_line && name.first().is_some_and(|byte| !byte.is_ascii_digit());
        if !is_unknown && matches!(self.file().mode, Mode::Code | Mode::Directives) {
            return false;
        }
        let word = hash.to(self.next_in_line().span);
        let message = format!("`{}` is neither a directive nor a macro", self.text(word));
        self.session.report.add(Code::Directive, word, message).help("check its spelling");
        self.rest_of_line();
        true
    }

    /// Reads the word after a `#`, if it names a directive.
    fn directive_name(&mut self) -> Option<(Directive, Span)> {
        let lexer = &mut self.file().lexer;
        lexer.skip_space(Reach::Line)?;
        let directive = Directive::parse(&lexer.rest()[..name_length(lexer.rest())])?;
        Some((directive, self.next_in_line().span))
    }

    fn obey(&mut self, directive: Directive, span: Span) {
        match directive {
            Directive::If | Directive::IfDefined(_) => {
                let taken = self.test(directive, span);
                self.conditionals.push(Conditional { span, taken, hides_the_rest: false });
                if !taken {
                    self.skip_branches();
                }
            }
            Directive::ElseIf | Directive::Else | Directive::EndIf => {
                if self.conditionals.len() == self.file().outer_conditionals {
                    let message = format!("this {} has no #if", self.text(span));
                    self.session
                        .report
                        .add(Code::Directive, span, message)
                        .help("remove it, or add the #if");
                    self.rest_of_line();
                } else if !self.next_branch(directive, span) {
                    self.skip_branches();
                }
            }
            Directive::Define => self.define(false),
            Directive::Append => self.define(true),
            Directive::ForceCrc => self.force_crc(span),
            Directive::EndOfFile => self.file().lexer.skip_to_end(),
            Directive::Undefine => {
                if let Some((name, _)) = self.macro_name() {
                    self.macros.undefine(name);
                }
                self.rest_of_line();
            }
            Directive::Include => {
                if let Some(name) = self.last_word(span) {
                    self.include(name);
                }
            }
            Directive::List(mode) => self.file().mode = mode,
            Directive::Output => self.set_output(span),
            Directive::Pragma => self.pragma(span),
            Directive::Report(code) => {
                let text = self.rest_of_line();
                let message = self.text(span.to(text)).into_owned();
                self.session.report.add(code, span, message);
            }
            Directive::Ignored => _ = self.rest_of_line(),
        }
    }

    pub(super) fn macro_name(&mut self) -> Option<(Symbol, Span)> {
        let token = self.next_in_line();
        if let Kind::Name(name) = token.kind {
            return Some((name, token.span));
        }
        self.session.report.add(Code::Directive, token.span, "expected the name of a macro");
        None
    }

    /// Reads a directive's one argument, and skips the rest of its line.
    pub(super) fn last_word(&mut self, directive: Span) -> Option<Span> {
        let word = self.word_in_line();
        if word.is_none() {
            let message = format!("`{}` needs a name after it", self.text(directive));
            self.session.report.add(Code::Directive, directive, message);
        }
        self.rest_of_line();
        word
    }

    /// Reads the number that a directive needs.
    pub(super) fn number_in_line(&mut self, directive: Span) -> Option<f32> {
        let number = self.next_in_line().kind.float();
        if number.is_none() {
            let message = format!("`{}` needs a number", self.text(directive));
            self.session.report.add(Code::Directive, directive, message);
        }
        number
    }

    /// Reads a conditional's test, and says whether its branch applies.
    fn test(&mut self, directive: Directive, span: Span) -> bool {
        let holds = match directive {
            Directive::If | Directive::ElseIf => self.condition(span),
            // `#ifdef 0` is a common way to switch code off.
            Directive::IfDefined(wanted) => {
                wanted
                    == matches!(self.next_in_line().kind, Kind::Name(name) if self.macros.is_defined(name))
            }
            _ => true,
        };
        self.skip_remark();
        holds
    }

    /// Skips the rest of a conditional's line if it is a remark, as in `#endif QUAKEWORLD`, and
    /// not code, as in `#ifdef A f(); #endif`.
    fn skip_remark(&mut self) {
        let start = self.file().lexer.clone();
        loop {
            match self.next_in_line().kind {
                Kind::End => return,
                Kind::Punct(
                    Punct::Semicolon | Punct::OpenBrace | Punct::CloseBrace | Punct::Hash,
                ) => return self.file().lexer = start,
                _ => {}
            }
        }
    }

    /// Obeys an `#elif`, `#else` or `#endif`, and says whether the code after it is compiled.
    fn next_branch(&mut self, directive: Directive, span: Span) -> bool {
        let Some(mut conditional) = self.conditionals.pop() else { return true };
        if directive == Directive::EndIf {
            self.skip_remark();
            return true;
        }
        let applies = !conditional.taken && self.test(directive, span);
        conditional.taken |= applies;
        self.conditionals.push(conditional);
        applies
    }

    /// Skips to the branch of the innermost conditional that applies, or past its end.
    fn skip_branches(&mut self) {
        let mut depth = 0_usize;
        while self.file().lexer.skip_space(Reach::File).is_some() {
            let token = self.next_in_line();
            if token.kind != Kind::Punct(Punct::Hash) {
                continue;
            }
            match self.directive_name() {
                Some((Directive::If | Directive::IfDefined(_), _)) => depth += 1,
                Some((Directive::EndIf, _)) if depth > 0 => depth -= 1,
                Some((
                    directive @ (Directive::ElseIf | Directive::Else | Directive::EndIf),
                    span,
                )) if depth == 0 && self.next_branch(directive, token.span.to(span)) => return,
                _ => {}
            }
        }
        if let Some(conditional) = self.conditionals.last_mut() {
            conditional.hides_the_rest = true;
        }
    }
}
