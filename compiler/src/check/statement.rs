//! Checks statements, and lowers them to labels and jumps.

use hashbrown::HashMap;

use super::Checker;
use crate::Code;
use crate::index::Role;
use crate::names::Symbol;
use crate::program::{ExprId, ExprKind, Label, Stmt};
use crate::source::Span;
use crate::syntax::{self, Arm, Binary, Name, StmtId, StmtKind};
use crate::types::{FLOAT, UNKNOWN, VOID};

/// Where the jumps of the current function can go.
#[derive(Default)]
pub struct Jumps {
    on_break: Option<Label>,
    on_continue: Option<Label>,
    switch: Option<Switch>,
    /// Each named label, and whether it has been placed.
    labels: HashMap<Symbol, (Label, bool)>,
    gotos: Vec<Name>,
}

struct Switch {
    value: ExprId,
    /// One branch for each case so far.
    dispatch: Vec<Stmt>,
    default: Option<Label>,
}

impl Checker<'_> {
    pub(super) fn function_body(&mut self, body: syntax::Body) {
        body.state.inspect(|&state| self.state(state, self.tree.stmts[body.block].span));
        self.statement(body.block);
        let Jumps { labels, gotos, .. } = std::mem::take(&mut self.jumps);
        for name in gotos.iter().filter(|name| !labels[&name.symbol].1 && !body.is_damaged) {
            let message = format!("this function has no label `{}`", self.show(name.symbol));
            self.report_with_help(Code::Jump, name.span, message, "add the label, followed by `:`");
        }
    }

    fn emit(&mut self, stmt: Stmt) {
        self.body.stmts.push(stmt);
    }

    /// Adds a statement that evaluates an expression for its effects.
    pub(super) fn run(&mut self, expr: ExprId) {
        self.emit(Stmt::Eval(expr));
    }

    fn new_label(&mut self) -> Label {
        self.body.labels += 1;
        Label(self.body.labels - 1)
    }

    fn branch(&mut self, condition: ExprId, when: bool, target: Label) {
        match self.known_truth(condition) {
            None => self.emit(Stmt::Branch { condition, when, target }),
            Some(holds) if holds == when => self.emit(Stmt::Jump(target, self.span_of(condition))),
            Some(_) => {}
        }
    }

    fn statement(&mut self, id: StmtId) {
        let syntax::Stmt { ref kind, span } = self.tree.stmts[id];
        match *kind {
            StmtKind::Block(statements) => {
                let block = self.scopes.enter_block();
                self.tree.stmt_lists[statements]
                    .iter()
                    .for_each(|&statement| self.statement(statement));
                self.scopes.leave_block(block, self.dialect);
            }
            StmtKind::Declaration(ref declaration) => self.local_declaration(declaration),
            StmtKind::Expr(expr) => self.evaluate(expr),
            StmtKind::If { arms, otherwise } => {
                self.if_chain(&self.tree.arms[arms], otherwise, span)
            }
            StmtKind::Loop { setup, condition, step, body } => {
                let block = self.scopes.enter_block();
                self.tree.stmt_lists[setup].iter().for_each(|&setup| self.statement(setup));
                self.tested_loop(condition, step, body, span);
                self.scopes.leave_block(block, self.dialect);
            }
            StmtKind::DoWhile { body, condition } => {
                let exit = self.new_label();
                let top = self.loop_body(body, exit);
                let condition = self.tested(condition);
                self.branch(condition, true, top);
                self.emit(Stmt::Label(exit));
            }
            StmtKind::Switch { value, body } => self.switch(value, body, span),
            StmtKind::Case { first, last } => self.case(Some((first, last)), span),
            StmtKind::Default => self.case(None, span),
            StmtKind::Label(name) => self.place_label(name, span),
            StmtKind::Goto(name) => {
                let label = self.named_label(name.symbol).0;
                self.jumps.gotos.push(name);
                self.note_label(name.symbol, name.span, Role::Use);
                self.emit(Stmt::Jump(label, span));
            }
            StmtKind::Break => {
                self.leave(self.jumps.on_break, "`break` is outside any loop or switch", span)
            }
            StmtKind::Continue => {
                self.leave(self.jumps.on_continue, "`continue` is outside any loop", span)
            }
            StmtKind::State(state) => self.state(state, span),
            StmtKind::SetResult(value) => {
                let value = self.expression(value);
                self.set_result(value, span);
            }
            StmtKind::Return(value) => self.return_statement(value, span),
        }
    }

    fn evaluate(&mut self, expr: syntax::ExprId) {
        let value = self.expression(expr);
        if self.body.exprs[value].effects.is_empty()
            && !matches!(self.type_of(value), UNKNOWN | VOID)
        {
            let is_assignment = matches!(self.tree.exprs[expr].kind, syntax::ExprKind::Assign(..));
            let code = if is_assignment { Code::NotAssignable } else { Code::NoEffect };
            self.report(code, self.span_of(value), "this statement does nothing");
        }
        self.emit(Stmt::Eval(value));
    }

    fn if_chain(&mut self, arms: &[Arm], otherwise: Option<StmtId>, span: Span) {
        let end = self.new_label();
        for (index, arm) in arms.iter().enumerate() {
            let is_last = index + 1 == arms.len() && otherwise.is_none();
            let next = if is_last { end } else { self.new_label() };
            let condition = self.tested(arm.condition);
            self.branch(condition, arm.is_negated, next);
            self.statement(arm.body);
            if !is_last {
                self.emit(Stmt::Jump(end, span));
                self.emit(Stmt::Label(next));
            }
        }
        otherwise.inspect(|&otherwise| self.statement(otherwise));
        self.emit(Stmt::Label(end));
    }

    /// The test is made before the loop and again at its foot, which saves a jump on every turn.
    fn tested_loop(
        &mut self,
        condition: Option<syntax::ExprId>,
        step: Option<syntax::ExprId>,
        body: StmtId,
        span: Span,
    ) {
        let condition = match condition {
            Some(condition) => self.tested(condition),
            None => self.number(1.0, FLOAT, span),
        };
        let exit = self.new_label();
        self.branch(condition, false, exit);
        let top = self.loop_body(body, exit);
        step.inspect(|&step| self.evaluate(step));
        self.branch(condition, true, top);
        self.emit(Stmt::Label(exit));
    }

    /// Returns the label at the top.
    fn loop_body(&mut self, body: StmtId, exit: Label) -> Label {
        let (top, foot) = (self.new_label(), self.new_label());
        let outer = (self.jumps.on_break.replace(exit), self.jumps.on_continue.replace(foot));
        self.emit(Stmt::Label(top));
        self.statement(body);
        self.emit(Stmt::Label(foot));
        (self.jumps.on_break, self.jumps.on_continue) = outer;
        top
    }

    fn leave(&mut self, target: Option<Label>, complaint: &str, span: Span) {
        match target {
            Some(label) => self.emit(Stmt::Jump(label, span)),
            None => self.report(Code::Jump, span, complaint),
        }
    }

    fn switch(&mut self, value: syntax::ExprId, body: StmtId, span: Span) {
        let mut value = self.expression(value);
        if !matches!(self.body.exprs[value].kind, ExprKind::Variable(..) | ExprKind::Constant(_)) {
            let copy = self.hidden_copy(value);
            self.emit(Stmt::Eval(copy.assignment));
            value = copy.place;
        }
        let (start, exit) = (self.body.stmts.len(), self.new_label());
        let outer_switch =
            self.jumps.switch.replace(Switch { value, dispatch: Vec::new(), default: None });
        let outer_break = self.jumps.on_break.replace(exit);
        self.statement(body);
        self.emit(Stmt::Label(exit));
        self.jumps.on_break = outer_break;
        if let Some(Switch { mut dispatch, default, .. }) =
            std::mem::replace(&mut self.jumps.switch, outer_switch)
        {
            dispatch.push(Stmt::Jump(default.unwrap_or(exit), span));
            self.body.stmts.splice(start..start, dispatch);
        }
    }

    /// A `case` with its value or range, or `default`.
    fn case(&mut self, values: Option<(syntax::ExprId, Option<syntax::ExprId>)>, span: Span) {
        let Some(mut switch) = self.jumps.switch.take() else {
            return self.report(Code::Jump, span, "this label is outside any switch");
        };
        let target = self.new_label();
        self.emit(Stmt::Label(target));
        let mut compare = |operator, bound| {
            let mut bound = self.expression(bound);
            if self.type_of(switch.value).is_whole() && self.whole_float(bound).is_some() {
                bound = self.convert(bound, self.type_of(switch.value));
            }
            self.binary(operator, switch.value, bound, self.span_of(bound))
        };
        let condition = match values {
            None => None,
            Some((only, None)) => Some(compare(Binary::Equal, only)),
            Some((first, Some(last))) => {
                let (above, below) =
                    (compare(Binary::GreaterEqual, first), compare(Binary::LessEqual, last));
                Some(self.binary(Binary::And, above, below, span))
            }
        };
        match condition {
            Some(condition) => switch.dispatch.push(Stmt::Branch { condition, when: true, target }),
            None if switch.default.replace(target).is_some() => {
                self.report(Code::Redefined, span, "this switch already has a `default`")
            }
            None => {}
        }
        self.jumps.switch = Some(switch);
    }

    fn named_label(&mut self, name: Symbol) -> &mut (Label, bool) {
        let unused = self.new_label();
        self.jumps.labels.entry(name).or_insert((unused, false))
    }

    fn place_label(&mut self, name: Symbol, span: Span) {
        self.note_label(name, span, Role::Definition);
        let (label, is_placed) = self.named_label(name);
        let label = *label;
        if std::mem::replace(is_placed, true) {
            self.report(
                Code::Redefined,
                span,
                format!("this function already has a label `{}`", self.show(name)),
            );
        }
        self.emit(Stmt::Label(label));
    }
}
