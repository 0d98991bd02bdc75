//! Makes the nodes of a checked body: works out their effects, and folds operations on constants.

use multiprogs_dat::{Cast, Form, Opcode};

use super::Checker;
use super::number::{is_in_darkplaces, whole_as};
use crate::program::{Constant, Effects, Expr, ExprId, ExprKind, Variable};
use crate::source::Span;
use crate::types::{FLOAT, TypeId, UNKNOWN};
use crate::{Code, Target};

impl Checker<'_> {
    pub(super) fn type_of(&self, expr: ExprId) -> TypeId {
        self.body.exprs[expr].ty
    }

    pub(super) fn span_of(&self, expr: ExprId) -> Span {
        self.body.exprs[expr].span
    }

    pub(super) fn node(&mut self, kind: ExprKind, ty: TypeId, span: Span) -> ExprId {
        if ty.is_wide() && self.function.is_some() && !matches!(kind, ExprKind::Constant(_)) {
            self.require_fte("a 64-bit number", span);
        }
        let effects = self.effects(kind);
        self.body.exprs.add(Expr { kind, ty, span, effects })
    }

    fn effects(&self, kind: ExprKind) -> Effects {
        let of = |expr: ExprId| self.body.exprs[expr].effects;
        match kind {
            ExprKind::Constant(_) | ExprKind::Variable(..) | ExprKind::Bound => Effects::empty(),
            ExprKind::Operation(Opcode::RAND0, ..) => Effects::OTHER,
            ExprKind::Byte { text, index }
            | ExprKind::Operation(Opcode::ADD_SF, text, Some(index)) => {
                of(text) | of(index) | Effects::OTHER
            }
            ExprKind::Part(a, _) | ExprKind::AddressOf(a) | ExprKind::Operation(_, a, None) => {
                of(a)
            }
            ExprKind::Field { entity: a, field: b }
            | ExprKind::Operation(_, a, Some(b))
            | ExprKind::Sequence(a, b)
            | ExprKind::Let { value: a, body: b, .. } => of(a) | of(b),
            ExprKind::Vector([a, b, c])
            | ExprKind::Choice { condition: a, then: b, otherwise: c } => of(a) | of(b) | of(c),
            ExprKind::Dereference(pointer) => of(pointer) | Effects::OTHER,
            // Version 6 reaches an element by calling a function.
            ExprKind::Element { array, index, .. } if self.target == Target::Standard => {
                of(array) | of(index) | Effects::OTHER | Effects::CALL_SLOTS
            }
            ExprKind::Element { array, index, .. } => of(array) | of(index) | Effects::OTHER,
            ExprKind::Call(callee, arguments) => {
                let own = Effects::CALL_SLOTS | Effects::GLOBALS | Effects::OTHER;
                self.body.expr_lists[arguments]
                    .iter()
                    .fold(own | of(callee), |all, &argument| all | of(argument))
            }
            ExprKind::Assign { place, value } | ExprKind::Update { place, value, .. } => {
                let own = match self.root(place) {
                    ExprKind::Variable(Variable::Global(_), _) => Effects::GLOBALS,
                    ExprKind::Variable(Variable::Local(_), _) => Effects::LOCALS,
                    ExprKind::Variable(Variable::Slot(_), _) => Effects::CALL_SLOTS,
                    ExprKind::Field { .. } => Effects::OTHER,
                    _ => Effects::GLOBALS | Effects::LOCALS,
                };
                own | of(place) | of(value)
            }
        }
    }

    /// What an expression is a part or an element of.
    pub(super) fn root_id(&self, mut expr: ExprId) -> ExprId {
        while let ExprKind::Part(whole, _) | ExprKind::Element { array: whole, .. } =
            self.body.exprs[expr].kind
        {
            expr = whole;
        }
        expr
    }

    pub(super) fn root(&self, expr: ExprId) -> ExprKind {
        self.body.exprs[self.root_id(expr)].kind
    }

    pub(super) fn literal(&mut self, constant: Constant, ty: TypeId, span: Span) -> ExprId {
        self.node(ExprKind::Constant(constant), ty, span)
    }

    /// A constant of `ty` if that is a whole type, and otherwise a float.
    pub(super) fn number(&mut self, value: f32, ty: TypeId, span: Span) -> ExprId {
        if ty.is_whole() {
            self.literal(whole_as(value as i64, ty), ty, span)
        } else {
            self.literal(Constant::float(value), FLOAT, span)
        }
    }

    /// Stands in for an expression that has been reported.
    pub(super) fn unknown(&mut self, span: Span) -> ExprId {
        self.literal(Constant::NULL, UNKNOWN, span)
    }

    pub(super) fn reject(&mut self, code: Code, span: Span, message: impl Into<String>) -> ExprId {
        self.report(code, span, message);
        self.unknown(span)
    }

    /// Reports a feature that id's opcodes cannot express, unless the target has FTE's.
    pub(super) fn require_fte(&mut self, feature: &str, span: Span) {
        if self.target != Target::Fte {
            self.report(Code::NeedsFte, span, format!("{feature} needs FTE's opcodes"));
        }
    }

    /// An opcode applied to operands. Constants are folded with the VM's own arithmetic.
    pub(super) fn operation(
        &mut self,
        opcode: Opcode,
        a: ExprId,
        b: impl Into<Option<ExprId>>,
        ty: TypeId,
        span: Span,
    ) -> ExprId {
        let b = b.into();
        let words = |expr| self.known(expr).and_then(Constant::words);
        if let Some(x) = words(a)
            && let Some(y) = words(b.unwrap_or(a))
        {
            let folded = match opcode.form() {
                Form::Compute(operation) if !operation.casts.contains(&Cast::Text) => {
                    Some(operation.eval(x, y, |text| text))
                }
                Form::ComputeWide(op) => Some(op.eval(x, y)),
                _ => None,
            };
            if let Some(words) = folded {
                return self.literal(Constant::Bits(words), ty, span);
            }
        }
        let is_available = opcode.is_original()
            || self.target == Target::Fte
            || (self.has_ints && is_in_darkplaces(opcode));
        if !is_available {
            let operands: Vec<_> = [a].into_iter().chain(b).collect();
            if let Some(call) = self.emulated(opcode, &operands, ty, span) {
                return call;
            }
            self.require_fte("computing with ints or pointers", span);
        }
        self.node(ExprKind::Operation(opcode, a, b), ty, span)
    }
}
