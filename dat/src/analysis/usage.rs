//! How the statements and defs of one progs use each of its globals.

use std::ops::Range;

use crate::{Body, Form, Opcode, Progs, Role, Type};

bitflags::bitflags! {
    /// The ways in which a file uses one global.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Use: u8 {
        /// Read as a value, rather than as a function to call or a field to access.
        const READ = 1;
        /// Written by a statement, or by a call as a parameter.
        const WRITTEN = 2;
        /// Called as a function.
        const CALLED = 4;
        /// Used as the offset of a field.
        const FIELD = 8;
        /// Its address is taken, or it starts an array.
        const BASE = 16;
        /// A local or a parameter of some function.
        const FRAMED = 32;
        /// Some def covers it.
        const DEFINED = 64;
        /// It has a def of function type.
        const FUNCTION = 128;
    }
}

/// A wide operand may overhang the last global by this much.
pub const PADDING: usize = 2;

/// The uses of each global, and of the [`PADDING`] after them.
pub fn survey(dat: &Progs) -> Vec<Use> {
    let mut uses = vec![Use::empty(); dat.globals.len() + PADDING];
    let by_opcode: Vec<_> = Opcode::all().map(operand_uses).collect();
    for statement in &dat.statements {
        let Some(operands) = by_opcode.get(statement.op.0 as usize) else { continue };
        for (&(width, flag), word) in operands.iter().zip(statement.operands) {
            match width {
                // This also takes the unused ones, which have no flag, to save a branch.
                ..2 => _ = uses.get_mut(word as usize).map(|uses| *uses |= flag),
                _ => mark(&mut uses, word..word + u32::from(width), flag),
            }
        }
    }
    for def in dat.global_defs.iter().filter(|def| def.ty != Type::Void) {
        let function = if def.ty == Type::Function { Use::FUNCTION } else { Use::empty() };
        mark(&mut uses, def.words(), Use::DEFINED | function);
    }
    let code = || dat.functions.iter().filter(|f| matches!(f.body(), Body::Code(_)));
    for function in code() {
        let words: u32 = function.parameters().iter().copied().map(u32::from).sum();
        mark(
            &mut uses,
            function.first_local..function.first_local.saturating_add(words),
            Use::WRITTEN,
        );
    }
    for frame in union(code().map(|function| function.frame())) {
        mark(&mut uses, frame, Use::FRAMED);
    }
    uses
}

fn mark(uses: &mut [Use], words: Range<u32>, flag: Use) {
    // Only the dummy function can lie outside, as no check looks at it.
    let words = uses.get_mut(words.start as usize..words.end as usize).unwrap_or_default();
    words.iter_mut().for_each(|word| *word |= flag);
}

/// How many words each operand has, and how they are used.
fn operand_uses(opcode: Opcode) -> [(u8, Use); 3] {
    std::array::from_fn(|position| match (opcode.roles()[position], opcode.form(), position) {
        (_, Form::Call { .. }, 0) => (1, Use::CALLED),
        (_, Form::LoadField(_) | Form::StoreField(_) | Form::FieldAddress, 1) => (1, Use::FIELD),
        (Role::Read(width), ..) => (width, Use::READ),
        (Role::ReadAny, ..) => (1, Use::READ),
        (Role::Write(width), ..) => (width, Use::WRITTEN),
        (Role::Update(width), ..) => (width, Use::READ | Use::WRITTEN),
        (Role::Base, ..) => (1, Use::BASE),
        (Role::Unused | Role::Jump | Role::Literal, ..) => (0, Use::empty()),
    })
}

/// The same words as `ranges`, each once. All functions of an optimised file may share theirs.
pub fn union(ranges: impl Iterator<Item = Range<u32>>) -> Vec<Range<u32>> {
    let mut ranges: Vec<_> = ranges.filter(|range| !range.is_empty()).collect();
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let joins = next.start <= kept.end;
        kept.end = if joins { kept.end.max(next.end) } else { kept.end };
        joins
    });
    ranges
}
