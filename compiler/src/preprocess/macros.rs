//! Defining and expanding macros, as in C: a macro is not expanded inside itself.

use std::rc::Rc;

use super::Preprocessor;
use crate::arena::{Arena, keys};
use crate::index::Key;
use crate::lexer::{Kind, Lexer, Literal, Punct, Reach, Token, name_length, string_value};
use crate::names::{Symbol, SymbolMap, word};
use crate::source::Span;
use crate::{Code, Session};

const MAX_DEPTH: usize = 256;
/// How much one use of a macro in the source may produce, counting tokens and bytes of new text.
const MAX_OUTPUT_OF_ONE_USE: usize = 1 << 20;
/// How much all uses may produce: a fixed amount, and more for each byte of source.
const MAX_OUTPUT: usize = 1 << 24;
const OUTPUT_PER_SOURCE_BYTE: usize = 8;
/// A pasted token is a small file of its own, and costs as much as this many others.
const PASTE_COST: usize = 64;

/// The name of a file of text that a macro has made.
pub const EXPANSION: &str = "<macro>";

keys!(MacroId);

struct Macro {
    /// `None` if it is used without parentheses.
    parameters: Option<Rc<[Symbol]>>,
    body: Rc<[Token]>,
    is_expanding: bool,
    /// Whether only `#NAME` uses it, because the bare name means something else.
    needs_mark: bool,
}

/// Tokens to read before going back to the files.
struct Expansion {
    tokens: Rc<[Token]>,
    next: usize,
    source: Option<MacroId>,
}

#[derive(Default)]
pub struct Macros {
    definitions: Arena<MacroId, Macro>,
    by_name: SymbolMap<MacroId>,
    expansions: Vec<Expansion>,
    /// The use in the source that the current expansions all come from.
    outermost_use: Span,
    /// How much has been read from files.
    pub source_bytes: usize,
    output: usize,
    output_before_use: usize,
}

impl Macros {
    pub fn is_defined(&self, name: Symbol) -> bool {
        self.by_name.get(name).is_some()
    }

    /// Whether the next token comes from the files.
    pub fn is_idle(&self) -> bool {
        self.expansions.is_empty()
    }

    pub fn undefine(&mut self, name: Symbol) {
        self.by_name.set(name, None);
    }

    /// Notes where in the source the expansions that follow come from.
    pub fn begin_use(&mut self, span: Span) {
        self.outermost_use = span;
        self.output_before_use = self.output;
    }

    /// Tokens from a macro's body are blamed on the place that uses it.
    #[inline]
    pub fn visible_span(&self, span: Span) -> Span {
        if self.expansions.is_empty() || self.outermost_use.contains(span) {
            span
        } else {
            self.outermost_use
        }
    }

    #[inline]
    fn next(&mut self) -> Option<Token> {
        loop {
            let expansion = self.expansions.last_mut()?;
            if let Some(&token) = expansion.tokens.get(expansion.next) {
                // The end of a closed list of tokens stays in place, however often it is read.
                expansion.next += usize::from(token.kind != Kind::End);
                return Some(token);
            }
            self.pop();
        }
    }

    fn push(&mut self, tokens: Rc<[Token]>, source: Option<MacroId>) {
        if let Some(id) = source {
            self.definitions[id].is_expanding = true;
        }
        self.output += tokens.len();
        self.expansions.push(Expansion { tokens, next: 0, source });
    }

    fn pop(&mut self) {
        if let Some(id) = self.expansions.pop().and_then(|expansion| expansion.source) {
            self.definitions[id].is_expanding = false;
        }
    }

    fn has_run_away(&self) -> bool {
        let allowance = MAX_OUTPUT + OUTPUT_PER_SOURCE_BYTE * self.source_bytes;
        self.expansions.len() > MAX_DEPTH
            || self.output > allowance.min(self.output_before_use + MAX_OUTPUT_OF_ONE_USE)
    }
}

/// Whether a name stands for the file or the line that it is in.
pub fn is_position(name: Symbol) -> bool {
    matches!(name, word::LINE | word::LINE_TEXT | word::FILE)
}

/// A `#` before a name that is no parameter only marks the use of a macro, as preqcc required.
fn without_macro_marks(body: &[Token], parameters: &[Symbol]) -> Rc<[Token]> {
    let is_mark = |rest: &[Token]| matches!(rest, [Token { kind: Kind::Punct(Punct::Hash), .. }, Token { kind: Kind::Name(name), .. }, ..] if !parameters.contains(name));
    (0..body.len()).filter(|&at| !is_mark(&body[at..])).map(|at| body[at]).collect()
}

impl Preprocessor<'_> {
    /// Obeys `#define`, or `#append`, which adds to what the macro already has.
    pub(super) fn define(&mut self, appends: bool) {
        let Some((name, span)) = self.macro_name() else {
            self.rest_of_line();
            return;
        };
        let takes_arguments = self.file().lexer.rest().starts_with(b"(");
        let parameters = takes_arguments.then(|| self.macro_parameters());
        let line: Vec<_> =
            self.line_tokens().into_iter().map(|token| self.with_macros_in_string(token)).collect();
        let mut body = without_macro_marks(&line, parameters.as_deref().unwrap_or_default());
        if let Some(old) = self.macros.by_name.get(name).filter(|_| appends) {
            let earlier = std::mem::take(&mut self.macros.definitions[old].body);
            body = earlier.iter().chain(&*body).copied().collect();
            self.macros.undefine(name);
        }
        self.note_macro((name, span), parameters.as_deref(), &line);
        let differs = |old: &Macro| {
            !old.body.iter().map(|token| token.kind).eq(body.iter().map(|token| token.kind))
        };
        if self.macros.by_name.get(name).is_some_and(|old| differs(&self.macros.definitions[old])) {
            let message = format!("the macro `{}` is given a new meaning", self.text(span));
            self.session.report.add(Code::MacroRedefined, span, message);
        }
        let needs_mark = self.preqcc_names.as_ref().is_some_and(|used| used.get(name).is_some());
        let id = self.macros.definitions.add(Macro {
            parameters,
            body,
            is_expanding: false,
            needs_mark,
        });
        self.macros.by_name.set(name, Some(id));
    }

    /// For a message about a token that a macro gave: which macro, and where its text is.
    pub fn macro_origin(&self, token: Span) -> Option<String> {
        let Session { names, sources, .. } = &*self.session;
        let name = names.find(sources.text(token))?;
        let body = self.macros.definitions[self.macros.by_name.get(name)?].body.first()?.span;
        Some(format!(" in the macro `{}` of {}", names.show(name), sources.show_position(body)))
    }

    fn macro_parameters(&mut self) -> Rc<[Symbol]> {
        let mut parameters = Vec::new();
        self.next_in_line();
        loop {
            let token = self.next_in_line();
            match token.kind {
                Kind::Name(name) => parameters.push(name),
                Kind::Punct(Punct::Ellipsis) => parameters.push(word::VA_ARGS),
                Kind::Punct(Punct::Comma) => {}
                Kind::Punct(Punct::CloseParen) => break,
                _ => {
                    self.session.report.add(
                        Code::Directive,
                        token.span,
                        "expected a parameter's name or `)`",
                    );
                    break;
                }
            }
        }
        parameters.into()
    }

    #[inline]
    fn next_unexpanded(&mut self) -> Token {
        self.macros.next().unwrap_or_else(|| self.next_from_files())
    }

    #[inline]
    pub(super) fn next_expanded(&mut self) -> Token {
        loop {
            let token = self.next_unexpanded();
            let Kind::Name(name) = token.kind else { return token };
            match self.macros.by_name.get(name) {
                Some(id) if self.macros.definitions[id].is_expanding => {
                    return Token { kind: Kind::Spent(name), ..token };
                }
                Some(id) if self.expand(id, token.span) => {
                    self.note_use(Key::Macro(name), token.span)
                }
                None if is_position(name) => {
                    return self.position_macro(name, token.span);
                }
                _ => return token,
            }
        }
    }

    fn position_macro(&mut self, name: Symbol, span: Span) -> Token {
        let position = self.macros.visible_span(span).start;
        let file = self.session.sources.file_at(position);
        let (line, names) = (file.line_number(position), &mut self.session.names);
        let literal = match name {
            word::LINE => Literal::Whole(line),
            word::LINE_TEXT => Literal::String(names.intern(line.to_string().as_bytes())),
            _ => {
                let file = self.session.name_in_project(position);
                Literal::String(self.session.names.intern(file.as_bytes()))
            }
        };
        Token { kind: Kind::Literal(literal), span }
    }

    /// Expands a closed list of tokens, which cannot take arguments from what follows it.
    pub(super) fn expand_all(&mut self, mut tokens: Vec<Token>) -> Vec<Token> {
        let depth = self.macros.expansions.len();
        tokens.push(Token { kind: Kind::End, span: Span::default() });
        self.macros.push(tokens.into(), None);
        let expanded = std::iter::from_fn(|| {
            Some(self.next_expanded()).filter(|token| token.kind != Kind::End)
        })
        .collect();
        while self.macros.expansions.len() > depth {
            self.macros.pop();
        }
        expanded
    }

    /// The text that a word in a list of files stands for, if it is a macro.
    pub(super) fn expand_word(&mut self, word: Span) -> Option<Vec<u8>> {
        let name = self.session.names.find(self.session.sources.text(word))?;
        if !self.macros.is_defined(name) || self.file().mode == super::Mode::Expansion {
            return None;
        }
        self.macros.begin_use(word);
        let tokens = self.expand_all(vec![Token { kind: Kind::Name(name), span: word }]);
        Some(self.spell(&tokens))
    }

    /// Replaces a use of a macro by its body. Returns false if the name is not a use after all.
    fn expand(&mut self, id: MacroId, name: Span) -> bool {
        let definition = &self.macros.definitions[id];
        let is_marked = || {
            !self.macros.expansions.is_empty()
                || self.session.sources.text(Span { start: name.start - 1, end: name.start })
                    == b"#"
        };
        if (definition.needs_mark && !is_marked()) || self.session.report.is_abandoned() {
            return false;
        }
        let (parameters, body) = (definition.parameters.clone(), Rc::clone(&definition.body));
        if self.macros.expansions.is_empty() {
            self.macros.begin_use(name);
        }
        let tokens = match parameters {
            None if !body.iter().any(|token| token.kind == Kind::Punct(Punct::Paste)) => body,
            None => self.substitute(&body, &[], &[]),
            Some(_) if !self.take_open_paren() => return false,
            Some(parameters) => {
                let Some(arguments) = self.macro_arguments(&parameters, name) else { return true };
                self.substitute(&body, &parameters, &arguments)
            }
        };
        self.macros.push(tokens, Some(id));
        self.within_limits();
        true
    }

    fn within_limits(&mut self) -> bool {
        if self.macros.has_run_away() && !self.session.report.is_abandoned() {
            self.give_up(
                Code::Runaway,
                self.macros.outermost_use,
                "this macro expands too far".into(),
            );
        }
        !self.session.report.is_abandoned()
    }

    fn take_open_paren(&mut self) -> bool {
        let mut pending =
            self.macros.expansions.iter().rev().filter_map(|list| list.tokens.get(list.next));
        let is_next = match pending.next() {
            Some(token) => token.kind == Kind::Punct(Punct::OpenParen),
            None => self
                .open
                .last_mut()
                .is_some_and(|file| file.lexer.skip_space(Reach::File) == Some(b'(')),
        };
        is_next && self.next_unexpanded().kind == Kind::Punct(Punct::OpenParen)
    }

    fn macro_arguments(&mut self, parameters: &[Symbol], name: Span) -> Option<Vec<Vec<Token>>> {
        let is_variadic = parameters.last() == Some(&word::VA_ARGS);
        let (mut arguments, mut argument, mut depth) = (Vec::new(), Vec::new(), 0_usize);
        let blame = self.macros.visible_span(name);
        loop {
            let token = self.next_unexpanded();
            if self.macros.expansions.is_empty() {
                self.macros.outermost_use = self.macros.outermost_use.to(token.span);
            }
            match token.kind {
                Kind::End => {
                    self.session
                        .report
                        .add(Code::MacroCall, blame, "the macro's arguments never end")
                        .help("add the `)`");
                    return None;
                }
                Kind::Punct(Punct::CloseParen) if depth == 0 => break,
                Kind::Punct(Punct::Comma)
                    if depth == 0 && !(is_variadic && arguments.len() + 1 == parameters.len()) =>
                {
                    arguments.push(std::mem::take(&mut argument));
                    continue;
                }
                Kind::Punct(Punct::OpenParen | Punct::OpenBracket | Punct::OpenBrace) => depth += 1,
                Kind::Punct(Punct::CloseParen | Punct::CloseBracket | Punct::CloseBrace) => {
                    depth = depth.saturating_sub(1)
                }
                _ => {}
            }
            argument.push(token);
        }
        if !(parameters.is_empty() && arguments.is_empty() && argument.is_empty()) {
            arguments.push(argument);
        }
        if is_variadic && arguments.len() + 1 == parameters.len() {
            arguments.push(Vec::new());
        }
        if arguments.len() != parameters.len() {
            let message =
                format!("this macro takes {} arguments, not {}", parameters.len(), arguments.len());
            let code =
                if arguments.len() > parameters.len() { Code::MacroExtra } else { Code::MacroCall };
            self.session.report.add(code, blame, message);
            arguments.resize(parameters.len(), Vec::new());
        }
        Some(arguments)
    }

    /// A macro's body with its arguments put in, and `#` and `##` applied.
    fn substitute(
        &mut self,
        mut body: &[Token],
        parameters: &[Symbol],
        arguments: &[Vec<Token>],
    ) -> Rc<[Token]> {
        let argument = |token: Option<&Token>| {
            let index = parameters
                .iter()
                .position(|&name| token.is_some_and(|token| token.kind == Kind::Name(name)));
            index.map(|index| &arguments[index])
        };
        let is_paste = |token: Option<&Token>| {
            token.is_some_and(|token| token.kind == Kind::Punct(Punct::Paste))
        };
        let mut tokens = Vec::new();
        // Where the operand on the left of a `##` starts; it may be empty.
        let (mut operand, mut pasting) = (0, false);
        while let Some(token) = body.split_off_first().filter(|_| self.within_limits()) {
            let start = tokens.len();
            match (token.kind, argument(Some(token)), argument(body.first())) {
                (Kind::Punct(Punct::Paste), ..) => {
                    pasting = true;
                    continue;
                }
                (Kind::Punct(Punct::Hash), _, Some(argument)) => {
                    body = &body[1..];
                    tokens.push(self.stringify(argument, token.span));
                }

                (_, Some(argument), _) if pasting || is_paste(body.first()) => {
                    tokens.extend(argument)
                }
                (_, Some(argument), _) => tokens.extend(self.expand_all(argument.clone())),
                _ => tokens.push(*token),
            }
            self.macros.output += tokens.len() - start;
            if !std::mem::take(&mut pasting) {
                operand = start;
            } else if operand < start && start < tokens.len() {
                let pasted = self.paste(tokens[start - 1], tokens[start]);
                tokens.splice(start - 1..=start, pasted);
            }
        }
        tokens.into()
    }

    /// The text of some tokens, with one space wherever the source has a gap.
    fn spell(&mut self, tokens: &[Token]) -> Vec<u8> {
        let mut text = Vec::new();
        for (index, token) in tokens.iter().enumerate() {
            if index > 0 && tokens[index - 1].span.end != token.span.start {
                text.push(b' ');
            }
            text.extend(self.session.sources.text(token.span));
        }
        self.macros.output += text.len();
        text
    }

    fn stringify(&mut self, argument: &[Token], span: Span) -> Token {
        let text = self.spell(argument);
        Token { kind: Kind::Literal(Literal::String(self.session.names.intern(&text))), span }
    }

    fn paste(&mut self, left: Token, right: Token) -> Vec<Token> {
        let text = [self.spell(&[left]), self.spell(&[right])].concat();
        self.macros.output += PASTE_COST;
        let file = self.session.sources.add(EXPANSION.into(), text, None);
        let mut lexer = Lexer::new(self.session.sources.file(file));
        let mut next = || Some(lexer.next(&mut self.session.names, Reach::File));
        std::iter::from_fn(|| next().filter(|token| token.kind != Kind::End)).collect()
    }

    /// Replaces `#NAME` inside a string literal by the macro's text, as preqcc and fteqcc do.
    #[inline]
    pub(super) fn with_macros_in_string(&mut self, token: Token) -> Token {
        match token.kind {
            Kind::Literal(Literal::String(text))
                if self.session.names.bytes(text).contains(&b'#')
                    && self.session.sources.text(token.span).starts_with(b"\"") =>
            {
                Token { kind: self.expand_string(token.span), ..token }
            }
            _ => token,
        }
    }

    fn expand_string(&mut self, span: Span) -> Kind {
        let raw =
            self.session.sources.text(Span { start: span.start + 1, end: span.end - 1 }).to_vec();
        self.macros.output_before_use = self.macros.output;
        if self.macros.is_idle() {
            self.macros.outermost_use = span;
        }
        let mut pieces = raw.split(|&byte| byte == b'#');
        let mut text = pieces.next().unwrap_or_default().to_vec();
        for piece in pieces {
            let (name, rest) = piece.split_at(name_length(piece));
            let id = self.session.names.find(name).and_then(|name| self.macros.by_name.get(name));
            match id.filter(|_| !text.ends_with(b"\\") && self.within_limits()) {
                Some(id) => {
                    let value = self.spell(&Rc::clone(&self.macros.definitions[id].body));
                    text.extend(match &value[..] {
                        [b'"', inside @ .., b'"'] => inside,
                        bare => bare,
                    });
                }
                None => text.extend([b"#", name].concat()),
            }
            text.extend(rest);
        }
        string_value(&text, &mut self.session.names)
    }
}
