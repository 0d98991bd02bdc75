//! Finds where a place is, and loads and stores there.

use multiprogs_dat::Opcode;

use super::Builder;
use super::arrays::{Dimension, Indexed};
use super::emitter::{LOAD_ARRAY, LOAD_FIELD, LOAD_POINTER, STORE_POINTER};
use super::object::{Area, Operand};
use super::value::threat_to;
use crate::Target;
use crate::program::{Effects, ExprId, ExprKind};
use crate::types::{FLOAT, Leaf, TypeId};

/// A place whose operands have been evaluated.
#[derive(Clone)]
pub enum Location {
    Direct(Operand),
    Field {
        entity: Operand,
        field: Operand,
    },
    /// Words after a pointer.
    Pointer(Operand, u32),
    /// A computed number of words after a global. Only FTE's opcodes reach it.
    Offset {
        base: Operand,
        words: Operand,
    },
    /// An element that version 6 reaches through an accessor function.
    Indexed(Box<Indexed>),
    /// A byte of a string. Its value is a float or an int, as its index is.
    Byte {
        text: Operand,
        index: Operand,
    },
    /// Words within a field that can only be loaded and stored whole.
    Within {
        whole: Box<Location>,
        ty: TypeId,
        offset: u32,
    },
}

impl Location {
    /// What loading or storing here disturbs.
    pub fn effects(&self) -> Effects {
        if let Location::Indexed(_) = self { Effects::CALL_SLOTS } else { Effects::empty() }
    }

    /// The same location, some words further on.
    fn plus(mut self, offset: u32) -> Location {
        match &mut self {
            Location::Direct(start)
            | Location::Field { field: start, .. }
            | Location::Offset { base: start, .. } => *start = start.plus(offset),
            Location::Indexed(element) => element.base = element.base.plus(offset),
            Location::Pointer(_, start) | Location::Within { offset: start, .. } => {
                *start += offset
            }
            Location::Byte { .. } => {}
        }
        self
    }
}

impl Builder<'_> {
    /// Evaluates the operands of a place, so that `later` effects cannot move it.
    /// An expression that is no place is located where its value ends up.
    pub(super) fn locate(&mut self, place: ExprId, later: Effects) -> Location {
        match self.expr(place).kind {
            ExprKind::Field { entity, field } => {
                let entity = self.kept_value(entity, later | self.expr(field).effects);
                Location::Field { entity, field: self.kept_value(field, later) }
            }
            ExprKind::Byte { text, index } => {
                let text = self.kept_value(text, later | self.expr(index).effects);
                Location::Byte { text, index: self.kept_value(index, later) }
            }
            ExprKind::Dereference(pointer) => Location::Pointer(self.kept_value(pointer, later), 0),
            ExprKind::Part(whole, offset) => match self.locate(whole, later) {
                field @ (Location::Field { .. } | Location::Byte { .. }) => {
                    Location::Within { whole: Box::new(field), ty: self.expr(whole).ty, offset }
                }
                other => other.plus(offset),
            },
            ExprKind::Element { array, index, stride, length } => {
                let start = self.locate(array, later | self.expr(index).effects);
                let index = self
                    .kept_value(index, later | (self.expr(place).effects & Effects::CALL_SLOTS));
                self.blame(place);
                self.index(start, array, index, Dimension { stride, length })
            }
            _ => Location::Direct(self.value(place)),
        }
    }

    /// Takes a field's address before the value is computed if that could change the entity.
    pub(super) fn locate_for_store(&mut self, place: ExprId, later: Effects) -> Location {
        let target = self.expr(place);
        if !matches!(target.kind, ExprKind::Field { .. })
            || self.program.types.is_aggregate(target.ty)
        {
            return self.locate(place, later);
        }
        match self.locate(place, Effects::empty()) {
            location @ Location::Field { entity, field }
                if later.intersects(threat_to(entity) | threat_to(field)) =>
            {
                self.blame(place);
                Location::Pointer(self.address(&location), 0)
            }
            location => location,
        }
    }

    fn index(
        &mut self,
        start: Location,
        array: ExprId,
        index: Operand,
        dimension: Dimension,
    ) -> Location {
        if self.target == Target::Fte {
            self.out.emit(
                Opcode::BOUNDCHECK,
                index,
                Area::Number.at(dimension.length),
                Operand::NONE,
            );
        }
        match (start, self.target) {
            (Location::Direct(base), Target::Standard | Target::DarkPlaces) => {
                Location::Indexed(Box::new(Indexed {
                    array,
                    base,
                    indices: vec![(index, dimension)],
                }))
            }
            (Location::Indexed(mut element), _) => {
                element.indices.push((index, dimension));
                Location::Indexed(element)
            }
            (Location::Direct(base), Target::Fte) => {
                Location::Offset { base, words: self.scale(index, dimension.stride) }
            }
            (Location::Offset { base, words }, _) => {
                let more = self.scale(index, dimension.stride);
                Location::Offset { base, words: self.word_result(Opcode::ADD_I, words, more) }
            }
            (other, _) => {
                let (pointer, words) = (self.address(&other), self.scale(index, dimension.stride));
                Location::Pointer(self.word_result(Opcode::ADD_PIW, pointer, words), 0)
            }
        }
    }

    fn scale(&mut self, index: Operand, stride: u32) -> Operand {
        if stride == 1 {
            return index;
        }
        let stride = self.object.literals.int(stride);
        self.word_result(Opcode::MUL_I, index, stride)
    }

    /// Emits an instruction that yields one word, and returns where.
    fn word_result(&mut self, opcode: Opcode, a: Operand, b: Operand) -> Operand {
        let result = self.out.temporary(1);
        self.out.emit(opcode, a, b, result);
        result
    }

    /// An int operand. Global 0 always holds zero, and is all that version 6 may put here.
    fn word_count(&mut self, words: u32) -> Operand {
        if words == 0 { Operand::NONE } else { self.object.literals.int(words) }
    }

    pub(super) fn address(&mut self, location: &Location) -> Operand {
        match *location {
            Location::Direct(base) => self.word_result(Opcode::GLOBALADDRESS, base, Operand::NONE),
            Location::Offset { base, words } => {
                self.word_result(Opcode::GLOBALADDRESS, base, words)
            }
            Location::Field { entity, field } => self.word_result(Opcode::ADDRESS, entity, field),
            Location::Pointer(pointer, 0) => pointer,
            Location::Pointer(pointer, words) => {
                let words = self.word_count(words);
                self.word_result(Opcode::ADD_PIW, pointer, words)
            }
            Location::Within { ref whole, offset, .. } => {
                let start = self.address(whole);
                self.address(&Location::Pointer(start, offset))
            }
            Location::Indexed(_) | Location::Byte { .. } => {
                unreachable!("the checker refuses these addresses")
            }
        }
    }

    pub(super) fn load(
        &mut self,
        location: &Location,
        ty: TypeId,
        preferred: Option<Operand>,
    ) -> Operand {
        let types = &self.program.types;
        let (family, a, b) = match *location {
            Location::Direct(value) => return value,
            Location::Within { ref whole, ty, offset } => {
                return self.load(whole, ty, None).plus(offset);
            }
            Location::Byte { text, index } if ty == FLOAT => {
                return self.word_result(Opcode::LOADP_C, text, index);
            }
            Location::Byte { text, index } => {
                let index = self.word_result(Opcode::CONV_ITOF, index, Operand::NONE);
                let byte = self.word_result(Opcode::LOADP_C, text, index);
                return self.word_result(Opcode::CONV_FTOI, byte, Operand::NONE);
            }
            _ if types.is_aggregate(ty) => return self.load_leaves(location, ty),
            Location::Indexed(ref element) => return self.call_accessor(element, None),
            Location::Field { entity, field } => (LOAD_FIELD, entity, field),
            Location::Offset { base, words } => (LOAD_ARRAY, base, words),
            Location::Pointer(pointer, words) => (LOAD_POINTER, pointer, self.word_count(words)),
        };
        let result = self.result(ty, preferred);
        self.out.emit(family.of(types.def_type(ty)), a, b, result);
        result
    }

    /// None are worth visiting once the program has overflowed.
    fn leaves(&self, ty: TypeId) -> Vec<Leaf> {
        if self.out.is_full() { Vec::new() } else { self.program.types.leaves(ty) }
    }

    fn load_leaves(&mut self, location: &Location, ty: TypeId) -> Operand {
        let whole = self.result(ty, None);
        for Leaf { offset, ty } in self.leaves(ty) {
            let leaf = self.load(&location.clone().plus(offset), ty, Some(whole.plus(offset)));
            self.copy(ty, leaf, whole.plus(offset));
        }
        whole
    }

    pub(super) fn store(&mut self, location: &Location, ty: TypeId, value: Operand) {
        let def_type = self.program.types.def_type(ty);
        match *location {
            Location::Direct(variable) => self.copy(ty, value, variable),
            Location::Within { ref whole, ty: whole_type, offset } => {
                let copy = self.load(whole, whole_type, None);
                self.copy(ty, value, copy.plus(offset));
                self.store(whole, whole_type, copy);
            }
            Location::Byte { text, index } if ty == FLOAT => {
                let index = self.word_result(Opcode::CONV_FTOI, index, Operand::NONE);
                self.out.emit(Opcode::STOREP_C, value, text, index);
            }
            Location::Byte { text, index } => self.out.emit(Opcode::STOREP_I8, value, text, index),
            _ if self.program.types.is_aggregate(ty) => {
                for Leaf { offset, ty } in self.leaves(ty) {
                    self.store(&location.clone().plus(offset), ty, value.plus(offset));
                }
            }
            Location::Indexed(ref element) => {
                _ = self.call_accessor(element, Some((value, def_type)))
            }
            Location::Pointer(pointer, words) => {
                let words = self.word_count(words);
                self.out.emit(STORE_POINTER.of(def_type), value, pointer, words);
            }
            Location::Field { .. } | Location::Offset { .. } => {
                let pointer = self.address(location);
                self.out.emit(STORE_POINTER.of(def_type), value, pointer, Operand::NONE);
            }
        }
    }
}
