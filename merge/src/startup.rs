//! The phases in which addons are loaded and started, as functions of the merged program.

use std::collections::BTreeSet;

use multiprogs_dat::{Body, RETURN, Type, parameter};

use crate::Merger;
use crate::assembler::{Assembler, Code, call, copy};
use crate::linked::{Linked, MOD};
use crate::lookup::{Scope, Wanted};
use crate::requests::{Request, Service};

/// Called with an addon's name when it has joined. The mod's is called instead of loading it.
pub const JOINED: &str = "AddAddonProgs";

pub const CHECKEXTENSION: u32 = 99;
/// Builtins that an addon can do without: number and extension, and whether `dprint` stands in.
pub const DISPENSABLE: [(u32, &str, bool); 2] =
    [(93, "DP_REGISTERCVAR", false), (339, "DP_SV_PRINT", true)];

/// Which addons have been loaded so far. All their code is there from the start.
pub struct Roll {
    /// Whether addons are loaded only as they are listed, so that each one's number is its place.
    pub is_fixed: bool,
    /// For each part, the global that holds its number. That of an addon is 0 until it is loaded.
    pub numbers: Vec<u32>,
    highest: u32,
}

impl Roll {
    pub fn new(linked: &Linked, requests: &[Request], out: &mut Assembler) -> Roll {
        let is_fixed = linked.global(MOD, JOINED.as_bytes()).is_none()
            && requests.iter().all(|request| request.service != Service::AddProgs);
        let mut variable = |name: &str| match is_fixed {
            true => out.variable(name, Type::Float, 0),
            false => out.saved_float(name),
        };
        let numbers = (0..linked.parts.len()).map(|part| variable(&format!("number*{part}")));
        Roll { is_fixed, numbers: numbers.collect(), highest: variable("highest") }
    }
}

/// Each function does its work once, however often it is called.
pub struct Phases {
    pub init: u32,
    pub initents: u32,
    /// The globals that `init` sets to suit the engine.
    pub fitted: BTreeSet<u32>,
}

impl Merger<'_> {
    pub fn phases(&mut self, listed: &[usize]) -> Phases {
        let mut fitted = BTreeSet::new();
        let mut init = self.fit_engine(&mut fitted);
        init.push(self.out.set_number(parameter(0), 0.0));
        init.extend(self.call_own(MOD, "init", 1));
        let previous = self.out.variable("previous", Type::Float, 0);
        for &part in listed.iter().filter(|&&part| part != MOD) {
            let name = self.out.string(self.linked.parts[part].name());
            let tell = |this: &mut Self, other| match this.call_own(other, JOINED, 1) {
                code if code.is_empty() => code,
                code => [vec![copy(Type::String, name, parameter(0))], code].concat(),
            };
            let mut welcome = tell(self, MOD);
            if welcome.is_empty() {
                welcome = self.load(part);
                welcome.push(copy(Type::Float, previous, parameter(0)));
                welcome.push(copy(Type::Float, self.roll.numbers[part], previous));
                welcome.extend(self.call_own(part, "init", 1));
                welcome.extend(self.for_each_loaded(|this, other| match other == part {
                    true => vec![],
                    false => tell(this, other),
                }));
            }
            let is_absent = self.out.is_number(self.roll.numbers[part], 0.0);
            init.extend(self.out.when([is_absent], welcome));
        }
        let initents = self.for_each_loaded(|this, part| this.call_own(part, "initents", 0));
        Phases { init: self.once("init", init), initents: self.once("initents", initents), fitted }
    }

    fn once(&mut self, name: &str, code: Code) -> u32 {
        let has_run = self.out.variable(&format!("has_run*{name}"), Type::Float, 0);
        let (is_first, note) =
            (self.out.is_number(has_run, 0.0), self.out.set_number(has_run, 1.0));
        self.out.function(name, self.out.when([is_first], [vec![note], code].concat()))
    }

    /// Runs some code for each progs that is loaded, in the order of their numbers.
    fn for_each_loaded(&mut self, code_for: impl Fn(&mut Self, usize) -> Code) -> Code {
        let mut code = Code::new();
        for (part, tests) in self.seats_in(Scope::Upwards, MOD) {
            let body = code_for(self, part);
            if !body.is_empty() {
                code.extend(self.out.when(tests, body));
            }
        }
        code
    }

    /// Calls a function that a part has itself, and does not only share with the mod.
    fn call_own(&mut self, part: usize, name: &str, count: usize) -> Code {
        let mut found = self.lookup(Scope::Part(part), name.as_bytes(), Wanted::Function, part);
        found.retain(|it| part == MOD || it.word >= self.linked.after_mod().global);
        self.choose(found, |_, function| vec![call(function.word, count)], vec![])
    }

    fn load(&mut self, part: usize) -> Code {
        let highest = self.roll.highest;
        let mut code =
            vec![self.out.increment(highest), copy(Type::Float, highest, self.roll.numbers[part])];
        if !self.roll.is_fixed
            && let Some((Type::Float, word)) = self.global_in(part, b"thisprogs")
        {
            code.push(copy(Type::Float, highest, word));
        }
        code
    }

    /// What `addprogs` does with a name.
    pub fn add_progs(&mut self, name: &str) -> Code {
        let Some(part) = self.linked.vm.progs_named(name).map(|it| usize::from(it.id().0)) else {
            return vec![self.out.set_number(RETURN, -1.0)];
        };
        let (number, mut code) = (self.roll.numbers[part], Code::new());
        if part != MOD {
            let (is_absent, load) = (self.out.is_number(number, 0.0), self.load(part));
            code = self.out.when([is_absent], load);
        }
        code.push(copy(Type::Float, number, RETURN));
        code
    }

    /// Points the addons' `checkextension`, `registercvar` and `print` at something harmless on an
    /// engine that lacks them.
    fn fit_engine(&mut self, fitted: &mut BTreeSet<u32>) -> Code {
        let clear = self.out.clear_result();
        let (nothing, mut code) = (self.out.function("nothing", vec![clear]), Code::new());
        let (ask, builtin) = (
            self.out.variable("checkextension", Type::Function, nothing),
            self.out.builtin(CHECKEXTENSION, "checkextension"),
        );
        fitted.insert(ask);
        code.extend(self.out.call_with_text(45, "cvar", "pr_checkextension"));
        let (is_no, use_builtin) =
            (self.out.is_number(RETURN, 0.0), self.out.set_function(ask, builtin));
        let without = self.replace_builtin(CHECKEXTENSION, nothing, fitted);
        code.extend(self.out.first_of([(vec![is_no], without), (vec![], vec![use_builtin])]));
        for (number, extension, prints) in DISPENSABLE {
            let stand_in = if prints { self.out.builtin(25, "dprint") } else { nothing };
            let without = self.replace_builtin(number, stand_in, fitted);
            if !without.is_empty() {
                code.extend([
                    copy(Type::String, self.out.string(extension), parameter(0)),
                    call(ask, 1),
                ]);
                code.extend(self.out.when([is_no], without));
            }
        }
        code
    }

    fn replace_builtin(&mut self, number: u32, by: u32, fitted: &mut BTreeSet<u32>) -> Code {
        let (program, after_mod) = (&self.linked.program, self.linked.after_mod());
        let functions = (0..).zip(&program.functions).skip(after_mod.function as usize);
        let declarations = functions.filter(|(_, it)| it.body() == Body::Builtin(number));
        let calls = declarations.flat_map(|(index, _)| self.flow.calls_of(index));
        let words: BTreeSet<u32> =
            calls.map(|call| program.statements[call as usize].operands[0]).collect();
        fitted.extend(&words);
        words.into_iter().map(|word| self.out.set_function(word, by)).collect()
    }
}
