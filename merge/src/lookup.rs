//! Finds a global by name, as the machine would at the moment when the merged program asks.
//!
//! The answer can depend on which addons have been loaded by then, so it is a list of candidates,
//! each with the tests that choose it.

use bstr::ByteSlice;
use multiprogs_dat::{Opcode, RETURN, Type, parameter};

use crate::Merger;
use crate::assembler::{Arm, Code, Test, copy};
use crate::engines::optional_entry_points;
use crate::linked::{Home, MOD};

/// Which progs a name is looked for in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Part(usize),
    /// The progs that has this number when the program asks.
    Numbered(i32),
    Upwards,
    Downwards,
}

impl Scope {
    /// What a progs number means in a call that `caller` makes.
    pub fn new(number: i32, caller: usize) -> Scope {
        match number {
            0 => Scope::Part(MOD),
            -1 => Scope::Part(caller),
            -2 => Scope::Upwards,
            -3 => Scope::Downwards,
            number => Scope::Numbered(number),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    /// Any global, or an optional entry point that the mod lacks.
    Global,
    /// A function that is not null.
    Function,
}

#[derive(Clone)]
pub struct Candidate {
    pub tests: Vec<Test>,
    pub word: u32,
    pub ty: Type,
}

impl Merger<'_> {
    /// The first candidate whose tests hold is the answer. `caller` is the part that asks.
    pub fn lookup(
        &mut self,
        scope: Scope,
        name: &[u8],
        wanted: Wanted,
        caller: usize,
    ) -> Vec<Candidate> {
        let (mut candidates, seats) = (Vec::new(), self.seats_in(scope, caller));
        for (part, mut tests) in seats.clone() {
            let Some((ty, word)) = self.global_in(part, name) else { continue };
            if wanted == Wanted::Function && ty != Type::Function {
                continue;
            }
            if wanted == Wanted::Function && self.out.program.globals[word as usize] == 0 {
                tests.push(self.out.is_not_function(word, 0));
            }
            let is_certain = tests.is_empty();
            candidates.push(Candidate { tests, word, ty });
            if is_certain {
                return candidates;
            }
        }
        if wanted == Wanted::Global && seats.iter().any(|&(part, _)| part == MOD) {
            let stand_in = self.stand_in(name);
            candidates.extend(stand_in.map(|word| Candidate {
                tests: vec![],
                word,
                ty: Type::Function,
            }));
        }
        candidates
    }

    /// Does something with the first candidate that holds, or else runs `otherwise`.
    pub fn choose(
        &mut self,
        candidates: Vec<Candidate>,
        mut act: impl FnMut(&mut Self, &Candidate) -> Code,
        otherwise: Code,
    ) -> Code {
        let mut arms: Vec<Arm> = Vec::new();
        for candidate in candidates {
            let code = act(self, &candidate);
            arms.push((candidate.tests, code));
        }
        arms.extend((!otherwise.is_empty()).then_some((vec![], otherwise)));
        self.out.first_of(arms)
    }

    /// The parts that a scope can cover, in the order of the search, and when each is covered.
    pub fn seats_in(&mut self, scope: Scope, caller: usize) -> Vec<(usize, Vec<Test>)> {
        let count = self.linked.parts.len();
        let numbers: Vec<usize> = match scope {
            Scope::Part(part) => return vec![(part, vec![])],
            Scope::Numbered(number) => (0..count).filter(|&it| it as i32 == number).collect(),
            Scope::Upwards => (0..count).collect(),
            Scope::Downwards => (0..count).rev().collect(),
        };
        let mut seats = Vec::new();
        for number in numbers {
            if number == 0 || (self.roll.is_fixed && number <= caller) {
                seats.push((number, vec![]));
                continue;
            }
            for part in (1..count).filter(|&part| part == number || !self.roll.is_fixed) {
                let number = self.out.number(number as f32);
                seats.push((part, vec![Test(Opcode::EQ_F, self.roll.numbers[part], number)]));
            }
        }
        seats
    }

    pub fn global_in(&mut self, part: usize, name: &[u8]) -> Option<(Type, u32)> {
        let (ty, home) = self.linked.global(part, name)?;
        let word = match home {
            Home::Word(word) => word,
            Home::Spare(function) => {
                let owner = self.linked.part_of(function.0, |start| start.function)?;
                self.added_global(owner, name, |_| function.0)
            }
        };
        Some((ty, word))
    }

    fn added_global(&mut self, part: usize, name: &[u8], value: impl Fn(&mut Self) -> u32) -> u32 {
        let key = (part, name.into());
        if let Some(&word) = self.added_globals.get(&key) {
            return word;
        }
        let value = value(self);
        let word = self.out.variable(&format!("{part}*{}", name.as_bstr()), Type::Function, value);
        self.added_globals.insert(key, word);
        word
    }

    /// The global for an optional entry point that the mod lacks. Its first value does what a
    /// server does without the entry point.
    fn stand_in(&mut self, name: &[u8]) -> Option<u32> {
        let name = optional_entry_points().find(|known| known.as_bytes() == name)?;
        Some(self.added_global(MOD, name.as_bytes(), |this| {
            let code = match name {
                "GE_ShouldPause" => vec![this.out.set_number(RETURN, 1.0)],
                "SV_ParseClientCommand" => {
                    let client_command = this.out.builtin(440, "clientcommand");
                    vec![
                        copy(Type::String, parameter(0), parameter(1)),
                        copy(Type::Entity, this.system_global("self"), parameter(0)),
                        this.out.call_function(client_command, 2),
                    ]
                }
                _ => vec![this.out.clear_result()],
            };
            this.out.function(&format!("no*{name}"), code)
        }))
    }

    pub fn system_global(&self, name: &str) -> u32 {
        let def = self.linked.family.globals().find(|def| def.name == name);
        def.expect("both games have it").offset
    }
}
