//! Refuses only what cannot be run. Real files are full of oddities that do no harm.

use crate::error::{Flaw, require};
use crate::{Body, Error, Part, Progs, Role};

/// Far above Arcane Dimensions, whose entities have 1,129 words.
const MAX_ENTITY_WORDS: u32 = 1 << 16;

impl Progs {
    /// Checks that every operand in use, jump, function and def lies inside its block.
    ///
    /// A wide operand may overhang the globals by two words, which whoever runs it must pad.
    /// Unknown opcodes pass, as they are an error only when reached. `name` is for errors.
    pub fn check(&self, name: &str) -> Result<(), Error> {
        let checks = [Self::check_statements, Self::check_functions, Self::check_defs];
        checks.iter().try_for_each(|check| check(self)).map_err(|flaw| flaw.in_file(name))
    }

    fn check_statements(&self) -> Result<(), Flaw> {
        let (statements, globals) = (self.statements.len() as u32, self.globals.len() as u32);
        for (index, statement) in (0u32..).zip(&self.statements) {
            let op = statement.op;
            for (role, operand) in statement.roles() {
                require!(
                    operand < globals || !role.is_global(),
                    Part::Statements,
                    "statement {index} ({op}) uses global {operand}, but there are only {globals}"
                );
                require!(
                    role != Role::Jump || index.wrapping_add(operand) < statements,
                    Part::Statements,
                    "statement {index} ({op}) jumps by {}, out of the {statements} statements",
                    operand as i32
                );
            }
        }
        Ok(())
    }

    fn check_functions(&self) -> Result<(), Flaw> {
        let (statements, globals) = (self.statements.len() as u32, self.globals.len() as u32);
        require!(!self.functions.is_empty(), Part::Functions, "there are none");
        for (index, function) in self.functions.iter().enumerate().skip(1) {
            let Body::Code(first) = function.body() else { continue };
            let what = || format!("function {index} ({:?})", self.string(function.name));
            require!(
                first < statements,
                Part::Functions,
                "{} starts at statement {first}, but there are only {statements}",
                what()
            );
            require!(
                function.parameters().iter().all(|&size| size <= 3),
                Part::Functions,
                "{} has a parameter of more than three words",
                what()
            );
            let frame = function.frame();
            require!(
                function.has_no_words() || frame.end <= globals,
                Part::Functions,
                "{} has locals up to global {}, but there are only {globals}",
                what(),
                frame.end
            );
        }
        Ok(())
    }

    fn check_defs(&self) -> Result<(), Flaw> {
        let words = self.entity_words;
        require!(
            words <= MAX_ENTITY_WORDS,
            Part::Header,
            "an entity has {words} words; the limit is {MAX_ENTITY_WORDS}"
        );
        let tables = [
            (Part::GlobalDefs, &self.global_defs, self.globals.len() as u32),
            (Part::FieldDefs, &self.field_defs, words),
        ];
        for (part, defs, size) in tables {
            // A void def, such as `end_sys_fields`, marks a place and may stand at the very end.
            let real = defs.iter().enumerate().filter(|(_, def)| def.ty != crate::Type::Void);
            for (index, def) in real {
                require!(
                    def.offset < size,
                    part,
                    "def {index} ({:?}) is at word {}, but there are only {size}",
                    self.string(def.name),
                    def.offset
                );
            }
        }
        Ok(())
    }
}
