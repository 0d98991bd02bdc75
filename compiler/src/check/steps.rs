//! Builds an expression out of steps that run in order. Most of the newer features come down to that.

use smallvec::SmallVec;

use super::{Checker, Pending};
use crate::Code;
use crate::program::{ExprId, ExprKind};

/// Each step is a level of the tree, which later stages walk by recursion.
const MAX_STEPS: usize = 1000;

/// Expressions to evaluate, each with the name by which later steps use its value, if they do.
#[derive(Default)]
pub struct Steps(SmallVec<[(Option<ExprId>, ExprId); 8]>);

impl Steps {
    /// Adds a step that is there for its effect.
    pub fn then(&mut self, effect: ExprId) {
        self.0.push((None, effect));
    }
}

impl Checker<'_> {
    /// Adds a step that evaluates `value`, and returns what stands for that value from then on.
    pub(super) fn hold(&mut self, steps: &mut Steps, value: ExprId) -> ExprId {
        if self.known(value).is_some() {
            return value;
        }
        let name = self.node(ExprKind::Bound, self.type_of(value), self.span_of(value));
        steps.0.push((Some(name), value));
        name
    }

    /// Holds whatever says where a place is, so that it can be read and written many times.
    pub(super) fn hold_place(&mut self, steps: &mut Steps, place: ExprId) -> ExprId {
        if let Some(Pending::Property(property)) = self.context.pending.get(&place) {
            return self.hold_property(steps, *property, self.span_of(place));
        }
        let kind = match self.body.exprs[place].kind {
            ExprKind::Field { entity, field } => ExprKind::Field {
                entity: self.hold(steps, entity),
                field: self.hold_place(steps, field),
            },
            ExprKind::Element { array, index, stride, length } => {
                let (array, index) = (self.hold_place(steps, array), self.hold(steps, index));
                ExprKind::Element { array, index, stride, length }
            }
            ExprKind::Dereference(pointer) => ExprKind::Dereference(self.hold(steps, pointer)),
            ExprKind::Part(whole, offset) => ExprKind::Part(self.hold_place(steps, whole), offset),
            ExprKind::Byte { text, index } => {
                ExprKind::Byte { text: self.hold(steps, text), index: self.hold(steps, index) }
            }
            ExprKind::Variable(..) => return place,
            _ => return self.hold(steps, place),
        };
        self.node(kind, self.type_of(place), self.span_of(place))
    }

    /// Any number of effects as one, in a tree of little depth.
    pub(super) fn in_order(&mut self, effects: &[ExprId]) -> Option<ExprId> {
        if effects.len() < 2 {
            return effects.first().copied();
        }
        let (front, back) = effects.split_at(effects.len() / 2);
        let (front, back) = (self.in_order(front)?, self.in_order(back)?);
        Some(self.node(ExprKind::Sequence(front, back), self.type_of(back), self.span_of(back)))
    }

    /// The expression that runs the steps and then gives `result`.
    pub(super) fn after(&mut self, steps: Steps, result: ExprId) -> ExprId {
        let (ty, span) = (self.type_of(result), self.span_of(result));
        if steps.0.len() > MAX_STEPS {
            return self.reject(
                Code::TooDeep,
                span,
                format!("this takes more than {MAX_STEPS} steps"),
            );
        }
        steps.0.into_iter().rfold(result, |body, (name, value)| {
            let kind = name.map_or(ExprKind::Sequence(value, body), |name| ExprKind::Let {
                name,
                value,
                body,
            });
            self.node(kind, ty, span)
        })
    }

    /// Lets `body` use a value several times while it is evaluated only once.
    pub(super) fn with_value(
        &mut self,
        value: ExprId,
        body: impl FnOnce(&mut Self, ExprId) -> ExprId,
    ) -> ExprId {
        let mut steps = Steps::default();
        let value = self.hold(&mut steps, value);
        let result = body(self, value);
        self.after(steps, result)
    }
}
