//! Conditional jumps.
//!
//! IF tests a float's bits while `!`, `&&` and `||` test its value, and the two disagree about
//! negative zero. So logic becomes jumps only for operands that cannot be negative zero.

use multiprogs_dat::Opcode;

use super::Builder;
use super::object::Operand;
use crate::Target;
use crate::program::{ExprId, ExprKind};
use crate::types::{FLOAT, VOID};

impl Builder<'_> {
    /// Jumps to `target` if the condition's truth equals `when`.
    pub(super) fn branch(&mut self, condition: ExprId, when: bool, target: Operand) {
        if self.optimises
            && let ExprKind::Operation(opcode, a, b) = self.expr(condition).kind
        {
            match (opcode, b) {
                (Opcode::NOT_F | Opcode::NOT_ENT | Opcode::NOT_FNC | Opcode::NOT_I, _)
                    if self.jump_tests_value(a) =>
                {
                    return self.branch(a, !when, target);
                }
                (Opcode::AND | Opcode::AND_I | Opcode::OR | Opcode::OR_I, Some(b))
                    if self.can_short_circuit(a, b) =>
                {
                    return self.short_circuit(
                        [a, b],
                        matches!(opcode, Opcode::OR | Opcode::OR_I),
                        when,
                        target,
                    );
                }
                _ => {}
            }
        }
        let opcodes = match self.target {
            Target::Fte if self.may_be_negative_zero(condition) => [Opcode::IFNOT_F, Opcode::IF_F],
            _ => [Opcode::IFNOT, Opcode::IF],
        };
        let value = self.value(condition);
        self.emit_for(condition, opcodes[usize::from(when)], [value, target, Operand::NONE]);
    }

    /// `decisive` is the truth of the first operand that settles the answer.
    fn short_circuit(
        &mut self,
        [first, second]: [ExprId; 2],
        decisive: bool,
        when: bool,
        target: Operand,
    ) {
        let fall_through = self.out.label();
        self.branch(first, decisive, if decisive == when { target } else { fall_through });
        self.branch(second, when, target);
        self.out.place(fall_through);
    }

    /// Both sides are always evaluated, so the second is skipped only if nobody could tell.
    fn can_short_circuit(&self, first: ExprId, second: ExprId) -> bool {
        self.expr(second).effects.is_empty()
            && self.jump_tests_value(first)
            && self.jump_tests_value(second)
    }

    fn jump_tests_value(&self, expr: ExprId) -> bool {
        self.target == Target::Fte || !self.may_be_negative_zero(expr)
    }

    fn may_be_negative_zero(&self, expr: ExprId) -> bool {
        let expr = self.expr(expr);
        match expr.kind {
            ExprKind::Operation(opcode, ..) => matches!(
                opcode,
                Opcode::ADD_F | Opcode::SUB_F | Opcode::MUL_F | Opcode::DIV_F | Opcode::MUL_V
            ),
            _ => expr.ty == FLOAT || expr.ty == VOID,
        }
    }
}
