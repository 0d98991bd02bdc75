//! Evaluates expressions, from left to right.
//!
//! As with id's compiler, a variable that is an operator's operand is read by that operator, so
//! `a + f()` sees what `f` did to `a`. Arguments and the place of an assignment are fixed at once.

use multiprogs_dat::{self as dat, Opcode};

use super::Builder;
use super::location::Location;
use super::object::{Area, Operand};
use crate::Target;
use crate::program::{Constant, Effects, Expr, ExprId, ExprKind, Variable};
use crate::types::TypeId;

impl Builder<'_> {
    pub(super) fn expr(&self, id: ExprId) -> Expr {
        self.body.exprs[id]
    }

    pub(super) fn value(&mut self, id: ExprId) -> Operand {
        self.compute(id, None)
    }

    /// Evaluates into `destination`, which nothing writes before the value is complete.
    pub(super) fn value_into(&mut self, id: ExprId, destination: Operand) {
        let value = self.compute(id, Some(destination).filter(|_| self.optimises));
        self.blame(id);
        self.copy(self.expr(id).ty, value, destination);
    }

    /// The left operand of an operator whose right operand is `later`.
    pub(super) fn value_before(&mut self, id: ExprId, later: ExprId) -> Operand {
        self.kept_value(id, self.expr(later).effects & Effects::CALL_SLOTS)
    }

    /// A value that `later` effects cannot change.
    pub(super) fn kept_value(&mut self, id: ExprId, later: Effects) -> Operand {
        let value = self.value(id);
        self.keep(value, self.expr(id).ty, later)
    }

    fn keep(&mut self, value: Operand, ty: TypeId, later: Effects) -> Operand {
        if !later.intersects(threat_to(value)) {
            return value;
        }
        let copy = self.result(ty, None);
        self.copy(ty, value, copy);
        copy
    }

    pub(super) fn copy(&mut self, ty: TypeId, from: Operand, to: Operand) {
        let types = &self.program.types;
        if types.is_aggregate(ty) {
            self.out.store_words(types.words(ty), from, to);
        } else {
            self.out.store(types.def_type(ty), from, to);
        }
    }

    /// Where an instruction should put its result.
    pub(super) fn result(&mut self, ty: TypeId, preferred: Option<Operand>) -> Operand {
        preferred.unwrap_or_else(|| self.out.temporary(self.program.types.words(ty)))
    }

    /// Evaluates for the effects alone.
    pub(super) fn discard(&mut self, id: ExprId) {
        match self.expr(id).kind {
            ExprKind::Update { place, old, value, .. } => _ = self.update(place, old, value, false),
            ExprKind::Sequence(first, second) => {
                [first, second].into_iter().for_each(|part| self.discard(part))
            }
            _ => _ = self.value(id),
        }
    }

    /// Evaluates, into `preferred` if that saves a copy, and returns where the value is.
    fn compute(&mut self, id: ExprId, preferred: Option<Operand>) -> Operand {
        let Expr { kind, ty, effects, .. } = self.expr(id);
        match kind {
            ExprKind::Constant(constant) => self.literal(constant, ty),
            ExprKind::Variable(variable, offset) => self.variable(variable).plus(offset),
            ExprKind::Field { .. }
            | ExprKind::Element { .. }
            | ExprKind::Dereference(_)
            | ExprKind::Byte { .. }
            | ExprKind::Part(..) => {
                let location = self.locate(id, Effects::empty());
                self.blame(id);
                self.load(&location, ty, preferred)
            }
            ExprKind::AddressOf(place) => {
                let location = self.locate(place, Effects::empty());
                self.blame(id);
                self.address(&location)
            }
            ExprKind::Operation(opcode, a, b) => self.operation(id, opcode, a, b, preferred),
            ExprKind::Vector(parts) => {
                // The parts may read any other destination, or call over it.
                let vector = self.result(
                    ty,
                    preferred.filter(|to| to.is_slot() && !effects.contains(Effects::CALL_SLOTS)),
                );
                (0..).zip(parts).for_each(|(axis, part)| self.value_into(part, vector.plus(axis)));
                vector
            }
            ExprKind::Call(callee, arguments) => {
                self.call(id, callee, &self.body.expr_lists[arguments])
            }
            ExprKind::Choice { condition, then, otherwise } => {
                let result = self.result(ty, preferred);
                self.choice(condition, [then, otherwise], result);
                result
            }
            ExprKind::Sequence(first, second) => {
                self.discard(first);
                self.compute(second, preferred)
            }
            ExprKind::Assign { place, value } => {
                let location = self.locate_for_store(place, self.expr(value).effects);
                self.put(&location, place, value)
            }
            ExprKind::Update { place, old, value, yields_old } => {
                self.update(place, old, value, yields_old)
            }
            ExprKind::Let { name, value, body } => {
                let value = self.kept_value(value, self.expr(body).effects);
                self.with_bound(name, value, |builder| builder.compute(body, preferred))
            }
            ExprKind::Bound => {
                self.bound
                    .iter()
                    .rfind(|(name, _)| *name == id)
                    .expect("a name is used inside what binds it")
                    .1
            }
        }
    }

    fn with_bound<T>(
        &mut self,
        name: ExprId,
        value: Operand,
        generate: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.bound.push((name, value));
        let result = generate(self);
        self.bound.pop();
        result
    }

    fn literal(&mut self, constant: Constant, ty: TypeId) -> Operand {
        let def_type = match (constant, self.program.types.def_type(ty)) {
            (Constant::String(_), _) => dat::Type::String,
            (Constant::Address(_), _) => dat::Type::Pointer,
            (Constant::Function(_) | Constant::Helper(_), _) => dat::Type::Function,
            (Constant::Field(_), _) => dat::Type::Field,
            (_, wide) if wide.width() > 1 => wide,
            (_, dat::Type::Int) if self.target == Target::Fte => dat::Type::Int,
            _ => dat::Type::Float,
        };
        self.object.literals.add(constant.words().map_or(constant, Constant::Bits), def_type)
    }

    fn variable(&mut self, variable: Variable) -> Operand {
        match variable {
            Variable::Slot(index) => self.argument_slot(index as usize),
            Variable::Local(id) => self.frame.plus(self.body.locals[id].offset),
            Variable::Global(id) => {
                let global = &self.program.globals[id];
                let area = if global.is_constant() && !global.is_assigned {
                    Area::Constant
                } else {
                    Area::Variable
                };
                area.at(global.address)
            }
        }
    }

    fn operation(
        &mut self,
        id: ExprId,
        opcode: Opcode,
        a: ExprId,
        b: Option<ExprId>,
        preferred: Option<Operand>,
    ) -> Operand {
        let (a, b) = match b {
            Some(b) => (self.value_before(a, b), self.value(b)),
            None => (self.value(a), Operand::NONE),
        };
        // id's VM reads the scalar again for each component, so it must not be one of them.
        let scalar = match opcode {
            Opcode::MUL_VF | Opcode::DIV_VF => b,
            Opcode::MUL_FV => a,
            _ => Operand::NONE,
        };
        let result = self.result(
            self.expr(id).ty,
            preferred.filter(|to| (0..3).all(|axis| to.plus(axis) != scalar)),
        );
        self.emit_for(id, opcode, [a, b, result]);
        result
    }

    fn choice(&mut self, condition: ExprId, [then, otherwise]: [ExprId; 2], result: Operand) {
        let (second, end) = (self.out.label(), self.out.label());
        self.branch(condition, false, second);
        self.value_into(then, result);
        self.out.jump(end);
        self.out.place(second);
        self.value_into(otherwise, result);
        self.out.place(end);
    }

    /// Evaluates a value into a location, and returns where the assignment's own value is.
    fn put(&mut self, location: &Location, place: ExprId, value: ExprId) -> Operand {
        if let Location::Direct(variable) = *location {
            self.value_into(value, variable);
            return variable;
        }
        let stored = self.kept_value(value, location.effects());
        self.blame(place);
        self.store(location, self.expr(value).ty, stored);
        stored
    }

    fn update(&mut self, place: ExprId, old: ExprId, value: ExprId, yields_old: bool) -> Operand {
        let (ty, later) = (self.expr(place).ty, self.expr(value).effects);
        let location = self.locate(place, later);
        self.blame(place);
        let loaded = self.load(&location, ty, None);
        let before = self.keep(
            loaded,
            ty,
            if yields_old { Effects::all() } else { later & Effects::CALL_SLOTS },
        );
        let after = self.with_bound(old, before, |builder| builder.put(&location, place, value));
        if yields_old { before } else { after }
    }
}

/// The effects that could change what an operand holds.
pub fn threat_to(operand: Operand) -> Effects {
    match operand.area() {
        Area::Slot | Area::ExtraSlot => Effects::CALL_SLOTS,
        Area::Variable => Effects::GLOBALS,
        Area::Local => Effects::LOCALS,
        Area::PrivateLocal => Effects::LOCALS | Effects::GLOBALS,
        _ => Effects::empty(),
    }
}
