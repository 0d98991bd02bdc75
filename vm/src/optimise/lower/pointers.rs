//! The statements that reach memory through a pointer or an array's index.

use multiprogs_dat::{Form, Op, Statement};

use super::{Lowering, Scope};
use crate::image::StateSlots;
use crate::optimise::{Calc, Kind, Operand, Slot};

impl Lowering<'_> {
    pub(super) fn pointer_statement(
        &mut self,
        scope: &mut Scope,
        statement: Statement,
    ) -> Option<()> {
        let [a, b, c] = statement.operands;
        let array = |scope: &Scope| Operand::word(scope.routine.progs.address(a) * 4);
        match statement.op.form() {
            Form::GlobalAddress => {
                let args = [array(scope), self.source(scope, b, 1)?];
                self.assign(scope, Kind::Calc(Calc::Op(Op::Offset)), c, &args)
            }
            Form::LoadArray(width) => {
                let args = [array(scope), self.source(scope, b, 1)?];
                self.assign(scope, Kind::LoadPointer(width), c, &args)
            }
            Form::FetchArray(width) => {
                let args = [array(scope), self.checked_index(scope, a, b, width)?];
                self.assign(scope, Kind::LoadPointer(width), c, &args)
            }
            Form::LoadPointer(width, None) => {
                self.simple(scope, Kind::LoadPointer(width), Some(c), &[a, b])
            }
            Form::LoadPointer(width, Some(op)) => {
                let args = [self.source(scope, a, 1)?, self.source(scope, b, 1)?];
                let loaded = self.fresh(Kind::LoadPointer(width), &args);
                self.assign(scope, Kind::Calc(Calc::Op(op)), c, &[loaded])
            }
            Form::StorePointer(width, op) => {
                let (pointer, index) = (self.source(scope, b, 1)?, self.source(scope, c, 1)?);
                let value = self.source(scope, a, width)?;
                let value = op.map_or(value, |op| self.calc(op, &[value]));
                self.emit(Kind::StorePointer(width), Operand::None, &[pointer, index, value]);
                Some(())
            }
            Form::UpdatePointer { op, yields } => {
                let [width, operand, _] = op.widths();
                let (pointer, by) = (self.source(scope, b, 1)?, self.source(scope, a, operand)?);
                let old = self.fresh(Kind::LoadPointer(width), &[pointer, Operand::word(0)]);
                let new = self.calc(op, &[old, by]);
                self.emit(
                    Kind::StorePointer(width),
                    Operand::None,
                    &[pointer, Operand::word(0), new],
                );
                if yields && c != 0 {
                    self.assign(scope, Kind::Move(width), c, &[new])
                } else {
                    Some(())
                }
            }
            _ => None,
        }
    }

    /// An addon's store of a function value, which is undone when the addon goes.
    pub(super) fn function_store(&mut self, scope: &mut Scope, at: u32) -> Option<()> {
        let (statement, image) = (scope.statement(at), self.image);
        let [a, b, c] = statement.operands;
        let args = match statement.op.form() {
            Form::Move(1) => {
                [Operand::word(scope.routine.progs.address(b) * 4), self.source(scope, a, 1)?]
            }
            Form::StoreField(1) => {
                let field = [self.source(scope, a, 1)?, self.source(scope, b, 1)?];
                [self.fresh(Kind::FieldAddress, &field), self.source(scope, c, 1)?]
            }
            Form::StorePointer(1, None) => {
                let (pointer, index) = (self.source(scope, b, 1)?, self.source(scope, c, 1)?);
                (index == Operand::word(0)).then_some([pointer, self.source(scope, a, 1)?])?
            }
            // The state is entered with the `think` that there is, which is then replaced.
            Form::State => {
                let (entity, think) =
                    (Operand::Slot(Slot::global(StateSlots::SELF)), image.state.think);
                let old = self.fresh(Kind::LoadField(1), &[entity, Operand::word(think)]);
                self.state(scope, a, old)?;
                let in_world = Operand::word((image.memory.entities.base + think) * 4);
                [self.calc(Op::AddI, &[entity, in_world]), self.source(scope, b, 1)?]
            }
            _ => return None,
        };
        self.emit(Kind::StoreFunction, Operand::None, &args);
        Some(())
    }

    /// A float index as a number of words. The word before the array is its last index.
    fn checked_index(
        &mut self,
        scope: &mut Scope,
        array: u32,
        index: u32,
        width: u8,
    ) -> Option<Operand> {
        let last = array.checked_sub(1).filter(|&last| scope.register(last).is_none())?;
        let last = Operand::Slot(Slot::global(scope.routine.progs.address(last)));
        let index = self.source(scope, index, 1)?;
        let (index, end) =
            (self.calc(Op::FloatToInt, &[index]), self.calc(Op::AddI, &[last, Operand::word(1)]));
        self.emit(Kind::BoundCheck, Operand::None, &[index, Operand::word(0), end]);
        Some(if width == 1 {
            index
        } else {
            self.calc(Op::MulI, &[index, Operand::word(width.into())])
        })
    }
}
