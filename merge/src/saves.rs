//! Keeps hooks in saved games, which hold no global that is a function.
//!
//! Loading a game starts its map afresh first, so hooks that are set at the start need nothing.
//! If any can be set later, each such global gets a float that names its value. `StartFrame`
//! notices that a game has been loaded, and sets the globals from the floats.

use std::collections::BTreeSet;

use multiprogs_dat::analysis::Use;
use multiprogs_dat::{Opcode, Role, Statement, Type};

use crate::Merger;
use crate::assembler::{Arm, Code, Test, call, copy};
use crate::flow::{Flow, written_by};
use crate::linked::with_globals;
use crate::names::{Entries, Entry};
use crate::startup::Phases;

impl Merger<'_> {
    pub fn keep_hooks_in_saves(&mut self, phases: &Phases, entries: &mut Entries) {
        let program = self.out.program.clone();
        let (flow, after_mod) = (Flow::new(&program, self.linked.family), self.linked.after_mod());
        let is_variable = |&word: &u32| {
            flow.uses[word as usize] & (Use::FUNCTION | Use::WRITTEN | Use::FRAMED)
                == Use::FUNCTION | Use::WRITTEN
                && !phases.fitted.contains(&word)
        };
        let variables = (after_mod.global..program.globals.len() as u32).filter(is_variable);
        let variables: BTreeSet<u32> = variables.chain(self.hooked.keys().copied()).collect();

        let fetched = self.reached.iter().map(|&word| program.globals[word as usize]);
        let fetched: Vec<u32> =
            fetched.filter(|&it| (it as usize) < program.functions.len()).collect();
        let in_match = flow.called_from((1..after_mod.function).chain(flow.escaping.clone()));
        let writers = || variables.iter().flat_map(|&word| flow.writers_of(word));
        if !writers().any(|it| flow.extents.owner(it).is_some_and(|it| in_match.contains(&it))) {
            return;
        }

        let mut values: BTreeSet<u32> = fetched.into_iter().chain([0]).collect();
        values.extend(variables.iter().map(|&word| program.globals[word as usize]));
        let added = program.functions[after_mod.function as usize..].iter();
        for statement in added.flat_map(|it| flow.extents.of(it)).flatten() {
            let statement = &program.statements[statement as usize];
            if let (Role::Read(1), from) = (statement.op.roles()[0], statement.operands[0])
                && !written_by(statement).is_empty()
                && flow.uses[from as usize].contains(Use::FUNCTION)
            {
                values.insert(program.globals[from as usize]);
            }
        }
        let codec = self.codec(&values);
        let mut restore = Code::new();
        for (number, &word) in variables.iter().enumerate() {
            // A save from another merge has other names, so it is not misread.
            let shadow = self.out.saved_float(&format!("{}*{number}", program.statements.len()));
            let take = copy(Type::Function, word, codec.function);
            for writer in flow.writers_of(word) {
                let note = [take, codec.encode, copy(Type::Float, codec.number, shadow)];
                self.out
                    .patch(writer, [&[program.statements[writer as usize]], &note[..]].concat());
            }
            restore.extend([take, copy(Type::Float, shadow, codec.number), codec.decode]);
            restore.push(copy(Type::Function, codec.function, word));
        }
        self.out.apply_patches();
        let function = self.before_each_frame(restore);
        entries.insert("StartFrame".into(), Entry { function, hides_global: false });
    }

    fn codec(&mut self, values: &BTreeSet<u32>) -> Codec {
        let (function, number) = (self.out.words(1), self.out.words(1));
        let (mut encode, mut decode): (Vec<Arm>, Vec<Arm>) = Default::default();
        for (code, &value) in (1..).map(|code| code as f32).zip(values) {
            let out = &mut self.out;
            encode
                .push((vec![out.is_function(function, value)], vec![out.set_number(number, code)]));
            decode
                .push((vec![out.is_number(number, code)], vec![out.set_function(function, value)]));
        }
        encode.push((vec![], vec![self.out.set_number(number, 0.0)]));
        let [encode, decode] = [("encode", encode), ("decode", decode)].map(|(name, arms)| {
            let function = self.out.function(name, self.out.first_of(arms));
            self.out.call_function(function, 0)
        });
        Codec { function, number, encode, decode }
    }

    /// Puts a function in the place of `StartFrame`, outside all hooks, that runs `restore` in the
    /// first frame after a load. It tells by two counts of frames, of which only one is saved.
    fn before_each_frame(&mut self, mut restore: Code) -> u32 {
        let (saved, own) = (self.out.saved_float("frames"), self.out.words(1));
        restore.push(copy(Type::Float, saved, own));
        let mut code = self.out.when([Test(Opcode::NE_F, saved, own)], restore);
        code.extend([saved, own].map(|count| self.out.increment(count)));
        let entry_point = self.system_global("StartFrame");
        let is_set = self.out.is_not_function(entry_point, 0);
        code.extend(self.out.when([is_set], vec![call(entry_point, 0)]));
        let function = self.out.function("StartFrame", code);

        let first =
            std::mem::replace(&mut self.out.program.globals[entry_point as usize], function);
        let moved = self.out.variable("StartFrame", Type::Function, first);
        for statement in &mut self.out.program.statements {
            *statement = with_globals(statement, |it| if it == entry_point { moved } else { it });
        }
        function
    }
}

/// Two calls that convert between a function and a number, in these two globals. They leave the
/// arguments and the result of other calls alone. The number 0 leaves the function as it is.
struct Codec {
    function: u32,
    number: u32,
    encode: Statement,
    decode: Statement,
}
