//! Writes the defs and the initial values of the globals.
//!
//! Every named global keeps its def and its own words at every level of optimisation, and every
//! string, function and field value has a def of its type. Hooks and relocation depend on both.

use std::io::Write;

use multiprogs_dat::{self as dat, Def};

use super::Linker;
use crate::arena::Key;
use crate::codegen::object::{Area, NamedLocal};
use crate::names::Symbol;
use crate::program::{Constant, Global};
use crate::syntax::Modifiers;
use crate::types::{Step, Type, TypeId};

/// A `nosave` array or struct with more leaves than this has no defs for the numbers between its
/// first leaf and its last, which are enough to tell its extent.
const MAX_LISTED_LEAVES: u32 = 1024;

impl Linker<'_> {
    /// The name of a leaf: `table[2].cost`.
    fn leaf_name(&mut self, name: Symbol, path: &[Step], suffix: &str) -> u32 {
        if path.is_empty() && suffix.is_empty() {
            return self.string(name);
        }
        let (names, strings) = (&self.session.names, &mut self.progs.strings);
        let offset = strings.len() as u32;
        strings.extend(names.bytes(name));
        for step in path {
            match *step {
                Step::Index(index) => {
                    write!(strings, "[{index}]").expect("a Vec accepts every write")
                }
                Step::Member(member) => strings.extend(b".".iter().chain(names.bytes(member))),
            }
        }
        strings.extend(suffix.bytes().chain([0]));
        offset
    }

    fn set_value(&mut self, address: u32, constant: Constant, words: u32) {
        let value = match constant {
            Constant::String(text) => [self.string(text), 0, 0],
            Constant::Function(function) => [function.index() as u32 + 1, 0, 0],
            Constant::Helper(number) => [self.program.functions.len() as u32 + number + 1, 0, 0],
            Constant::Field(offset) => [offset, 0, 0],
            Constant::Address(word) => [dat::RELATIVE_POINTER + 4 * word, 0, 0],
            Constant::Bits(_) | Constant::Wide(_) => constant.words().unwrap_or_default(),
        };
        self.progs.globals[address as usize..][..words as usize]
            .copy_from_slice(&value[..words as usize]);
    }

    pub(super) fn write_global(&mut self, global: &Global) {
        if let (Some(offset), &Type::Field(value)) = (global.field, &self.program.types[global.ty])
        {
            return self.write_field(global, value, offset);
        }
        // A scalar's other two words are zeros, which the values after it overwrite.
        let words = self.program.types.words(global.ty);
        for &(offset, constant) in &global.values {
            self.set_value(global.address + offset, constant, (words - offset).min(3));
        }
        let shared = global.modifiers.contains(Modifiers::SHARED);
        let is_unsaved = global.modifiers.contains(Modifiers::NOSAVE);
        let is_definition =
            global.has_initialiser || self.program.types.signature(global.ty).is_some();
        let saved = !is_unsaved
            && (!is_definition || global.is_assigned || global.modifiers.contains(Modifiers::VAR));
        self.write_defs(
            global.name.symbol,
            global.ty,
            Def { offset: global.address, saved, shared, ..Def::default() },
            is_unsaved && !shared,
        );
    }

    pub(super) fn write_local(&mut self, local: &NamedLocal, frame: u32) {
        self.write_defs(
            local.name,
            local.ty,
            Def { offset: frame + local.offset, ..Def::default() },
            true,
        );
    }

    /// A def like `whole` for each leaf of a variable.
    fn write_defs(&mut self, name: Symbol, ty: TypeId, whole: Def, may_abridge: bool) {
        let types = &self.program.types;
        let extent = types.extent(ty);
        let abridges = may_abridge && extent.leaves > MAX_LISTED_LEAVES;
        types.walk(ty, &mut |leaf, path| {
            let ty = types.def_type(leaf.ty);
            let is_inner = leaf.offset > 0 && leaf.offset + ty.width() < extent.words;
            let is_relocated = matches!(
                ty,
                dat::Type::String | dat::Type::Function | dat::Type::Field | dat::Type::Pointer
            );
            if is_relocated || !(abridges && is_inner) {
                let saved = whole.saved
                    && !matches!(ty, dat::Type::Void | dat::Type::Field | dat::Type::Pointer);
                let name = self.leaf_name(name, path, "");
                self.progs.global_defs.push(Def {
                    ty,
                    offset: whole.offset + leaf.offset,
                    name,
                    saved,
                    ..whole
                });
            }
        });
    }

    /// Each leaf of a field has a field def, and a global that holds its offset.
    fn write_field(&mut self, global: &Global, value: TypeId, start: u32) {
        let types = &self.program.types;
        types.walk(value, &mut |leaf, path| {
            let ty = types.def_type(leaf.ty);
            let components = (0..).zip(["_x", "_y", "_z"]).filter(|_| ty == dat::Type::Vector);
            let parts =
                components.map(|(axis, suffix)| (dat::Type::Float, leaf.offset + axis, suffix));
            for (ty, offset, suffix) in [(ty, leaf.offset, "")].into_iter().chain(parts) {
                let def = Def {
                    name: self.leaf_name(global.name.symbol, path, suffix),
                    ..Def::default()
                };
                self.progs.field_defs.push(Def { ty, offset: start + offset, ..def });
                self.progs.global_defs.push(Def {
                    ty: dat::Type::Field,
                    offset: global.address + offset,
                    ..def
                });
                self.set_value(global.address + offset, Constant::Field(start + offset), 1);
            }
        });
    }

    pub(super) fn write_literals(&mut self) {
        let name = self.progs.add_string("IMMEDIATE");
        let mut offset = self.layout.address(Area::Literal.at(0));
        for &(constant, ty) in &self.object.literals.in_order {
            self.set_value(offset, constant, ty.width());
            self.progs.global_defs.push(Def { ty, offset, name, ..Def::default() });
            offset += ty.width();
        }
    }

    pub(super) fn write_extra_slots(&mut self) {
        for index in 0..self.object.extra_slots {
            let name = self.progs.add_string(dat::later_argument(index as usize));
            let offset = self.layout.address(Area::ExtraSlot.at(3 * index));
            self.progs.global_defs.push(Def {
                ty: dat::Type::Vector,
                offset,
                name,
                saved: false,
                shared: true,
            });
        }
    }
}
