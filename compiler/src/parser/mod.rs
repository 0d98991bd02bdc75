//! Builds the syntax tree. After an error it skips to the next statement or declaration, so it
//! always yields a tree.
//!
//! Words that id's compiler did not reserve (`switch`, `var`, `default`) are keywords only where
//! the source has not declared them as names.

mod class;
mod declaration;
mod expression;
mod function;
mod modifiers;
mod precedence;
mod statement;
mod types;

use crate::lexer::{Kind, Punct, Token};
use crate::names::{Symbol, SymbolMap};
use crate::preprocess::Preprocessor;
use crate::source::Span;
use crate::syntax::{ExprId, Name, StmtId, Tree, TypeId};
use crate::{Code, Dialect};

/// How deeply brackets, statements and types may nest.
const MAX_NESTING: u32 = 1000;

/// A syntax error that has been reported.
struct Failed;
type Parsed<T> = Result<T, Failed>;

struct Parser<'a, 'b> {
    tokens: &'a mut Preprocessor<'b>,
    current: Token,
    /// Tokens that have been read ahead, and the index of the one after `current`.
    ahead: Vec<Token>,
    following: usize,
    /// How many tokens came before those in `ahead`.
    passed: usize,
    /// The flags at the start of the current top-level declaration.
    dialect: Dialect,
    /// The function that is being read, and its class if that is named with it.
    function: Option<(Option<Name>, Name)>,
    previous: Span,
    tree: Tree,
    nesting: u32,
    /// How many `{` have been read and not closed.
    open_braces: usize,
    /// The types that the source has named.
    type_names: SymbolMap<TypeId>,
    /// Keywords and type names that are now the names of variables.
    taken_words: Vec<Symbol>,
    /// The members of all the lists that are still being read.
    pending_exprs: Vec<ExprId>,
    pending_stmts: Vec<StmtId>,
}

fn start<'a, 'b>(tokens: &'a mut Preprocessor<'b>) -> Parser<'a, 'b> {
    let mut ahead = Vec::new();
    tokens.read(&mut ahead);
    let current = ahead[0];
    let mut parser = Parser {
        tokens,
        current,
        ahead,
        following: 0,
        passed: 0,
        function: None,
        dialect: Dialect::empty(),
        previous: current.span,
        tree: Tree::default(),
        nesting: 0,
        open_braces: 0,
        type_names: SymbolMap::default(),
        taken_words: Vec::new(),
        pending_exprs: Vec::new(),
        pending_stmts: Vec::new(),
    };
    parser.load_token();
    parser
}

/// One expression that is all of the source. If it is not, that has been reported.
pub fn parse_expression(tokens: &mut Preprocessor) -> Option<(Tree, ExprId)> {
    let mut parser = start(tokens);
    let root = parser.expression().ok()?;
    if parser.current.kind != Kind::End {
        return parser.expected("an operator").ok();
    }
    Some((parser.tree, root))
}

pub fn parse(tokens: &mut Preprocessor) -> Tree {
    let mut parser = start(tokens);
    while parser.current.kind != Kind::End {
        if parser.top_level().is_err() {
            parser.skip_past_error(0);
            parser.eat(Punct::CloseBrace);
        }
    }
    parser.tree
}

impl Parser<'_, '_> {
    fn advance(&mut self) -> Span {
        match self.current.kind {
            Kind::Punct(Punct::OpenBrace) => self.open_braces += 1,
            Kind::Punct(Punct::CloseBrace) => self.open_braces = self.open_braces.saturating_sub(1),
            _ => {}
        }
        self.previous = self.current.span;
        self.load_token();
        self.previous
    }

    fn load_token(&mut self) {
        self.current = self.ahead[self.following];
        self.following += 1;
        // The parser looks up to two tokens ahead.
        while self.following + 2 > self.ahead.len() {
            self.ahead.drain(..self.following);
            self.passed += self.following;
            self.following = 0;
            self.tokens.read(&mut self.ahead);
        }
    }

    fn following(&self) -> Kind {
        self.ahead[self.following].kind
    }

    /// The token that is `distance` after the following one.
    fn peek(&mut self, distance: usize) -> Kind {
        while self.following + distance >= self.ahead.len() {
            self.tokens.read(&mut self.ahead);
        }
        self.ahead[self.following + distance].kind
    }

    /// Whether the parser is at `word`, and the source has not made that a name.
    fn at_word(&self, word: Symbol) -> bool {
        self.current.kind == Kind::Name(word) && !self.taken_words.contains(&word)
    }

    fn at(&self, punct: Punct) -> bool {
        matches!(self.current.kind, Kind::Punct(current) if current == punct)
    }

    fn followed_by(&self, punct: Punct) -> bool {
        matches!(self.following(), Kind::Punct(following) if following == punct)
    }

    fn followed_by_name(&self) -> bool {
        matches!(self.following(), Kind::Name(_))
    }

    fn eat(&mut self, punct: Punct) -> bool {
        let found = self.at(punct);
        if found {
            self.advance();
        }
        found
    }

    fn eat_word(&mut self, word: Symbol) -> bool {
        let found = self.current.kind == Kind::Name(word);
        if found {
            self.advance();
        }
        found
    }

    fn expect(&mut self, punct: Punct) -> Parsed<Span> {
        if self.at(punct) {
            Ok(self.advance())
        } else {
            self.expected(&format!("`{}`", punct.text()))
        }
    }

    fn optional_name(&mut self) -> Option<Name> {
        let Kind::Name(symbol) = self.current.kind else { return None };
        Some(Name { symbol, span: self.advance() })
    }

    fn name(&mut self) -> Parsed<Name> {
        self.optional_name().map_or_else(|| self.expected("a name"), Ok)
    }

    #[cold]
    fn expected<T>(&mut self, what: &str) -> Parsed<T> {
        let session = &self.tokens.session;
        let found = match self.current.kind {
            Kind::End => "the end of the file".into(),
            Kind::Name(name) => format!("`{}`", session.names.show(name)),
            Kind::Punct(punct) => format!("`{}`", punct.text()),
            _ => "a literal".into(),
        };
        let origin = self.tokens.macro_origin(self.current.span).unwrap_or_default();
        let message = format!("expected {what}, found {found}{origin}");
        self.fail(Code::Syntax, self.current.span, message)
    }

    fn fail<T>(&mut self, code: Code, span: Span, message: String) -> Parsed<T> {
        self.tokens.session.report.add(code, span, message);
        Err(Failed)
    }

    fn starts_line(&self) -> bool {
        let line = |span: Span| self.tokens.session.sources.line_number(span.start);
        self.current.kind == Kind::End || line(self.previous) != line(self.current.span)
    }

    #[cold]
    fn at_line_end(&self) -> bool {
        let line = |span: Span| self.tokens.session.sources.line_number(span.start);
        line(self.current.span) != line(self.ahead[self.following].span)
    }

    /// Runs a part of the grammar that can contain itself.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == MAX_NESTING {
            return self.too_deep(format!("this is nested more than {MAX_NESTING} levels deep"));
        }
        self.nesting += 1;
        let result = parse(self);
        self.nesting -= 1;
        result
    }

    fn too_deep<T>(&mut self, message: String) -> Parsed<T> {
        let failure = self.fail(Code::TooDeep, self.current.span, message);
        self.tokens.session.report.abandon();
        failure
    }

    /// Skips past the next `;` or block at a depth of `braces`, or up to the `}` that leaves it.
    fn skip_past_error(&mut self, braces: usize) {
        while self.current.kind != Kind::End
            && !(self.at(Punct::CloseBrace) && self.open_braces <= braces)
        {
            let ends = self.at(Punct::Semicolon) || self.at(Punct::CloseBrace);
            self.advance();
            if ends && self.open_braces <= braces && !self.eat_word(crate::names::word::ELSE) {
                return;
            }
        }
    }

    /// Notes a declared name, which from now on is not a keyword or a type.
    fn take_word(&mut self, name: Symbol) {
        if (name.is_predefined() || self.type_names.get(name).is_some())
            && !self.taken_words.contains(&name)
        {
            self.taken_words.push(name);
        }
    }
}
