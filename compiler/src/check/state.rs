//! State headers and statements, which animate `self`. Every kind comes down to id's STATE opcode.

use super::Checker;
use super::scope::Scope;
use crate::names::{Symbol, word};
use crate::program::{Constant, ExprId, Stmt};
use crate::source::Span;
use crate::syntax::{Binary, Name, State};
use crate::types::{ACTION, FLOAT};

impl Checker<'_> {
    pub(super) fn state(&mut self, state: State, span: Span) {
        let (frame, next) = match state {
            State::Next { frame, next } => {
                (self.expression_as(frame, FLOAT), self.expression_as(next, ACTION))
            }
            State::Cycle { first, last, is_weapon } => {
                let (first, last) =
                    (self.expression_as(first, FLOAT), self.expression_as(last, FLOAT));
                self.cycle(
                    if is_weapon { word::WEAPONFRAME } else { word::FRAME },
                    first,
                    last,
                    span,
                );
                let own = self.function.map_or(Constant::NULL, Constant::Function);
                (self.field_of_self(word::FRAME, span), self.literal(own, ACTION, span))
            }
        };
        self.body.stmts.push(Stmt::State { frame, next });
        if let Some(seconds) = self.frame_time {
            let (now, seconds) =
                (self.name_value(word::TIME, span), self.number(seconds, FLOAT, span));
            let (place, then) = (
                self.field_of_self(word::NEXTTHINK, span),
                self.binary(Binary::Add, now, seconds, span),
            );
            self.store(place, then, span);
        }
    }

    fn field_of_self(&mut self, symbol: Symbol, span: Span) -> ExprId {
        let entity = self.name_value(word::SELF, span);
        self.member(entity, Name { symbol, span }, span)
    }

    fn store(&mut self, place: ExprId, value: ExprId, span: Span) {
        let assignment = self.assign(place, value, span);
        self.run(assignment);
    }

    /// Moves a frame one step from `first` towards `last`. It starts again from `first` after
    /// `last`, which sets `cycle_wrapped`, or when it is outside the range.
    fn cycle(&mut self, field: Symbol, first: ExprId, last: ExprId, span: Span) {
        let [first, last] = [first, last].map(|frame| {
            if self.known(frame).is_some() {
                return frame;
            }
            let copy = self.hidden_copy(frame);
            self.run(copy.assignment);
            copy.place
        });
        let frame = self.field_of_self(field, span);
        if self.scopes.get(Scope::Program, word::CYCLE_WRAPPED).is_some() {
            let place = self.name_value(word::CYCLE_WRAPPED, span);
            let wraps = self.binary(Binary::Equal, frame, last, span);
            self.store(place, wraps, span);
        }
        let [forwards, backwards] = [
            [Binary::GreaterEqual, Binary::Less, Binary::Add],
            [Binary::LessEqual, Binary::Greater, Binary::Subtract],
        ]
        .map(|[has_started, is_short, step]| {
            let (has_started, is_short) = (
                self.binary(has_started, frame, first, span),
                self.binary(is_short, frame, last, span),
            );
            let (goes_on, one) = (
                self.binary(Binary::And, has_started, is_short, span),
                self.number(1.0, FLOAT, span),
            );
            let stepped = self.binary(step, frame, one, span);
            self.choose(goes_on, stepped, first, span)
        });
        let rises = self.binary(Binary::LessEqual, first, last, span);
        let next = self.choose(rises, forwards, backwards, span);
        self.store(frame, next, span);
    }
}
