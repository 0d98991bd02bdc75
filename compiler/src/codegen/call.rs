//! The calling convention.
//!
//! Values travel in slots of three words, and a large struct takes several. Slots beyond the VM's
//! own are `shared` globals, so they reach other progs too.

use multiprogs_dat::{self as dat, MAX_PARAMETERS};
use smallvec::SmallVec;

use super::Builder;
use super::object::{Area, Operand};
use crate::program::{Effects, ExprId, FunctionId};
use crate::source::Span;
use crate::types::TypeId;

/// The offset and length of each slot's share of a value.
fn pieces(words: u32) -> impl Iterator<Item = (u32, u32)> {
    (0..words).step_by(3).map(move |offset| (offset, (words - offset).min(3)))
}

impl Builder<'_> {
    fn extra_slot(&mut self, index: usize) -> Operand {
        self.object.extra_slots = self.object.extra_slots.max(index as u32 + 1);
        Area::ExtraSlot.at(3 * index as u32)
    }

    pub(super) fn argument_slot(&mut self, index: usize) -> Operand {
        index
            .checked_sub(MAX_PARAMETERS)
            .map_or(Area::Slot.at(dat::parameter(index)), |extra| self.extra_slot(extra))
    }

    fn result_slot(&mut self, index: usize) -> Operand {
        index.checked_sub(1).map_or(Operand::RETURN, |extra| self.extra_slot(extra))
    }

    /// Fetches the arguments that the VM does not, and returns the sizes of those that it does.
    pub(super) fn receive_parameters(
        &mut self,
        function: FunctionId,
    ) -> SmallVec<[u8; MAX_PARAMETERS]> {
        let types = &self.program.types;
        let signature = types.signature(self.program.functions[function].ty);
        let parameters = signature.iter().flat_map(|signature| &signature.parameters);
        let (mut sizes, mut local) = (SmallVec::new(), self.frame);
        for (index, (_, words)) in
            parameters.flat_map(|parameter| pieces(types.words(parameter.ty))).enumerate()
        {
            if index < MAX_PARAMETERS {
                sizes.push(words as u8);
            } else {
                let slot = self.argument_slot(index);
                self.out.store_words(words, slot, local);
            }
            local = local.plus(words);
        }
        sizes
    }

    /// Arguments are evaluated in order, and no slot is filled while a call could overwrite it.
    pub(super) fn call(&mut self, id: ExprId, callee: ExprId, arguments: &[ExprId]) -> Operand {
        let mut later: SmallVec<[Effects; 16]> =
            SmallVec::from_elem(Effects::empty(), arguments.len() + 1);
        for (index, &argument) in arguments.iter().enumerate().rev() {
            later[index] = later[index + 1] | self.expr(argument).effects;
        }
        let function = self.kept_value(callee, later[0]);
        let mut waiting: SmallVec<[(Operand, TypeId, usize); MAX_PARAMETERS]> = SmallVec::new();
        let mut slots = 0;
        for (&argument, &later) in arguments.iter().zip(&later[1..]) {
            let ty = self.expr(argument).ty;
            let words = self.program.types.words(ty);
            if later.contains(Effects::CALL_SLOTS) {
                waiting.push((self.kept_value(argument, later), ty, slots));
            } else if words > 3 {
                let value = self.value(argument);
                self.pass(value, ty, slots);
            } else {
                let slot = self.argument_slot(slots);
                self.value_into(argument, slot);
            }
            slots += words.div_ceil(3) as usize;
        }
        self.blame(id);
        waiting.into_iter().for_each(|(value, ty, slot)| self.pass(value, ty, slot));
        self.out.call(function, slots);
        self.receive_result(self.expr(id).ty)
    }

    fn pass(&mut self, value: Operand, ty: TypeId, first_slot: usize) {
        for (index, (offset, words)) in (first_slot..).zip(pieces(self.program.types.words(ty))) {
            let slot = self.argument_slot(index);
            if self.program.types.is_aggregate(ty) {
                self.out.store_words(words, value.plus(offset), slot);
            } else {
                self.copy(ty, value, slot);
            }
        }
    }

    fn receive_result(&mut self, ty: TypeId) -> Operand {
        let words = self.program.types.words(ty);
        if words <= 3 {
            return Operand::RETURN;
        }
        let result = self.out.temporary(words);
        for (index, (offset, words)) in pieces(words).enumerate() {
            let slot = self.result_slot(index);
            self.out.store_words(words, slot, result.plus(offset));
        }
        result
    }

    pub(super) fn leave(&mut self, value: Option<ExprId>, span: Span) {
        let result = value.map_or(Operand::NONE, |value| self.value(value));
        self.out.position = span.start;
        let words = value.map_or(0, |value| self.program.types.words(self.expr(value).ty));
        for (index, (offset, words)) in pieces(words).enumerate().skip(1) {
            let slot = self.result_slot(index);
            self.out.store_words(words, result.plus(offset), slot);
        }
        self.out.leave(result);
    }
}
