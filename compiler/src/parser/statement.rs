//! Statements and blocks.

use smallvec::SmallVec;

use super::declaration::Level;
use super::{Parsed, Parser};
use crate::Code;
use crate::lexer::{Kind, Punct};
use crate::names::{Symbol, word};
use crate::source::Span;
use crate::syntax::{Arm, ExprId, Modifiers, Stmt, StmtId, StmtKind, Value};

impl Parser<'_, '_> {
    pub(super) fn block(&mut self) -> Parsed<StmtId> {
        let open = self.expect(Punct::OpenBrace)?;
        let (first, braces) = (self.pending_stmts.len(), self.open_braces);
        while !self.eat(Punct::CloseBrace) {
            if self.current.kind == Kind::End {
                self.end_unclosed_block(first, open);
                break;
            }
            match self.statement() {
                Ok(statement) => self.pending_stmts.push(statement),
                Err(_) => self.skip_past_error(braces),
            }
        }
        Ok(self.add_block(first, open))
    }

    /// A missing `}` makes the rest of the project look like part of one function. So the
    /// declarations from the first inner function on are taken for globals.
    fn end_unclosed_block(&mut self, first_pending: usize, open: Span) {
        let inner_function = |(index, &id): (usize, &StmtId)| {
            let StmtKind::Declaration(declaration) = &self.tree.stmts[id].kind else { return None };
            let declarator = declaration.declarators.first()?;
            let is_inner = matches!(declarator.value, Some(Value::Body(_)))
                && !declaration.modifiers.contains(Modifiers::STATIC);
            is_inner.then_some((index, declarator.name.span))
        };
        let found =
            self.pending_stmts.iter().enumerate().skip(first_pending).find_map(inner_function);
        let report = &mut self.tokens.session.report;
        let Some((index, name)) = found else {
            return report
                .add(Code::Syntax, open, "this `{` is never closed")
                .help("add the `}` that is missing below");
        };
        report
            .add(Code::Syntax, name, "this function is defined inside another, which never ends")
            .help("add the `}` that is missing from the function above");
        report.fall_silent();
        for id in self.pending_stmts.drain(index..) {
            let kind = std::mem::replace(&mut self.tree.stmts[id].kind, StmtKind::Break);
            if let StmtKind::Declaration(declaration) = kind {
                self.tree.declarations.push(*declaration);
            }
        }
    }

    fn add_block(&mut self, first_pending: usize, span: Span) -> StmtId {
        let kind =
            StmtKind::Block(self.tree.stmt_lists.add(self.pending_stmts.drain(first_pending..)));
        self.tree.stmts.add(Stmt { kind, span })
    }

    fn statement(&mut self) -> Parsed<StmtId> {
        self.nested(|parser| {
            let span = parser.current.span;
            let first = parser.current.kind;
            let kind = match first {
                Kind::Punct(Punct::OpenBrace) => return parser.block(),
                Kind::Name(name) if parser.is_keyword(name) => {
                    parser.advance();
                    parser.keyword_statement(name)?
                }
                Kind::Name(label) if parser.followed_by(Punct::Colon) => {
                    parser.advance();
                    parser.advance();
                    StmtKind::Label(label)
                }
                // frikqcc puts the colon first.
                Kind::Punct(Punct::Colon) if parser.followed_by_name() => {
                    parser.advance();
                    StmtKind::Label(parser.name()?.symbol)
                }
                _ => return parser.simple_statement(),
            };
            Ok(parser.tree.stmts.add(Stmt { kind, span }))
        })
    }

    /// A declaration, an expression or nothing, with its `;`.
    fn simple_statement(&mut self) -> Parsed<StmtId> {
        let span = self.current.span;
        if self.eat(Punct::Semicolon) {
            return Ok(self.add_block(self.pending_stmts.len(), span));
        }
        let kind = if self.at_local_declaration() {
            let declaration = self.declaration(Level::Local)?;
            if declaration.ends_in_body() {
                self.eat(Punct::Semicolon);
            } else if !self.at(Punct::Semicolon) && self.starts_line() {
                self.forgive_semicolon();
            } else {
                self.semicolon()?;
            }
            StmtKind::Declaration(Box::new(declaration))
        } else {
            let value = self.comma_expression()?;
            self.semicolon()?;
            StmtKind::Expr(value)
        };
        Ok(self.tree.stmts.add(Stmt { kind, span }))
    }

    /// In a function, `Class::name` starts an expression.
    fn at_local_declaration(&self) -> bool {
        self.at_declaration() && !self.followed_by(Punct::Scope)
    }

    /// A `;` that is missing at the end of a line is reported there, and parsing goes on.
    fn semicolon(&mut self) -> Parsed<()> {
        if !self.eat(Punct::Semicolon) {
            if !self.starts_line() && !self.at(Punct::CloseBrace) {
                return self.expected("`;`");
            }
            self.tokens
                .session
                .report
                .add(Code::Syntax, self.previous.after(), "expected `;`")
                .help("end the statement with `;`");
        }
        Ok(())
    }

    fn is_keyword(&mut self, name: Symbol) -> bool {
        match name {
            word::IF | word::WHILE | word::DO | word::RETURN | word::ELSE => true,
            word::FOR | word::SWITCH | word::CASE => !self.taken_words.contains(&name),
            // id's definitions declare a builtin called `break`.
            word::BREAK | word::CONTINUE => !matches!(
                self.following(),
                Kind::Punct(Punct::OpenParen | Punct::Assign | Punct::Dot)
            ),
            word::DEFAULT => self.followed_by(Punct::Colon),
            word::GOTO => self.followed_by_name(),
            word::USING => true,
            word::STATE | word::STATE_RESERVED => {
                self.followed_by(Punct::OpenBracket) && self.at_state(1)
            }
            _ => false,
        }
    }

    fn keyword_statement(&mut self, keyword: Symbol) -> Parsed<StmtKind> {
        let kind = match keyword {
            word::IF => return self.if_chain(),
            word::FOR => return self.for_loop(),
            word::CASE => return self.case(),
            word::USING => return self.using(),
            word::DEFAULT => return self.expect(Punct::Colon).map(|_| StmtKind::Default),
            word::SWITCH => {
                return Ok(StmtKind::Switch {
                    value: self.parenthesised()?,
                    body: self.statement()?,
                });
            }
            word::WHILE => {
                let condition = Some(self.parenthesised()?);
                return Ok(StmtKind::Loop {
                    setup: self.tree.stmt_lists.add(None),
                    condition,
                    step: None,
                    body: self.statement()?,
                });
            }
            word::DO => {
                let body = self.statement()?;
                if !self.eat_word(word::WHILE) {
                    return self.expected("`while`");
                }
                StmtKind::DoWhile { body, condition: self.parenthesised()? }
            }
            word::STATE | word::STATE_RESERVED => {
                let state = self.state()?;
                self.eat(Punct::Semicolon);
                return Ok(StmtKind::State(state));
            }
            word::RETURN if self.eat(Punct::Assign) => {
                StmtKind::SetResult(self.comma_expression()?)
            }
            word::RETURN => StmtKind::Return(self.expression_before(Punct::Semicolon)?),
            word::GOTO => StmtKind::Goto(self.name()?),
            word::BREAK => StmtKind::Break,
            word::CONTINUE => StmtKind::Continue,
            _ => return self.fail(Code::Syntax, self.previous, "this `else` has no `if`".into()),
        };
        self.semicolon()?;
        Ok(kind)
    }

    fn expression_before(&mut self, closer: Punct) -> Parsed<Option<ExprId>> {
        if self.at(closer) { Ok(None) } else { self.comma_expression().map(Some) }
    }

    /// `__using names;` or `__using (names) statement` only quiets fteqcc about deprecated names.
    fn using(&mut self) -> Parsed<StmtKind> {
        let has_statement = self.eat(Punct::OpenParen);
        self.list(if has_statement { Punct::CloseParen } else { Punct::Semicolon }, Self::primary)?;
        let statement = has_statement.then(|| self.statement()).transpose()?;
        Ok(StmtKind::Block(self.tree.stmt_lists.add(statement)))
    }

    fn if_chain(&mut self) -> Parsed<StmtKind> {
        let mut arms = SmallVec::<[Arm; 4]>::new();
        let otherwise = loop {
            let is_negated = self.eat_word(word::NOT) || self.eat(Punct::Not);
            arms.push(Arm {
                is_negated,
                condition: self.parenthesised()?,
                body: self.statement()?,
            });
            if !self.eat_word(word::ELSE) {
                break None;
            }
            if !self.eat_word(word::IF) {
                break Some(self.statement()?);
            }
        };
        Ok(StmtKind::If { arms: self.tree.arms.add(arms), otherwise })
    }

    fn for_loop(&mut self) -> Parsed<StmtKind> {
        self.expect(Punct::OpenParen)?;
        let mut setup = SmallVec::<[StmtId; 2]>::new();
        while !self.at(Punct::Semicolon) {
            let span = self.current.span;
            let kind = if self.at_local_declaration() {
                StmtKind::Declaration(Box::new(self.declaration(Level::Loop)?))
            } else {
                StmtKind::Expr(self.expression()?)
            };
            setup.push(self.tree.stmts.add(Stmt { kind, span }));
            if !self.eat(Punct::Comma) {
                break;
            }
        }
        self.expect(Punct::Semicolon)?;
        let setup = self.tree.stmt_lists.add(setup);
        let condition = self.expression_before(Punct::Semicolon)?;
        self.expect(Punct::Semicolon)?;
        let step = self.expression_before(Punct::CloseParen)?;
        self.expect(Punct::CloseParen)?;
        Ok(StmtKind::Loop { setup, condition, step, body: self.statement()? })
    }

    fn case(&mut self) -> Parsed<StmtKind> {
        let first = self.expression()?;
        let last = (self.eat(Punct::Range) || self.eat(Punct::Ellipsis))
            .then(|| self.expression())
            .transpose()?;
        self.expect(Punct::Colon)?;
        Ok(StmtKind::Case { first, last })
    }
}
