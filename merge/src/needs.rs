//! Finds what the addons ask of an engine: builtins, and entry points beyond id's.

use bstr::BString;
use hashbrown::HashSet;
use multiprogs_dat::{Body, Family, Form};

use crate::Merger;
use crate::engines::optional_entry_points;
use crate::linked::Linked;
use crate::requests::{Request, Service};
use crate::startup::{CHECKEXTENSION, DISPENSABLE};

pub enum Need {
    Builtin {
        number: u32,
        name: BString,
        /// The first call of it.
        place: String,
        /// Whether its addon uses `checkextension` somewhere, and so may do without it.
        may_ask_first: bool,
    },
    EntryPoint(&'static str),
}

impl Merger<'_> {
    pub fn needs(&self, requests: &[Request]) -> Vec<Need> {
        let game_tests = requests.iter().filter(|it| it.service == Service::IsQuakeWorld);
        let game_tests: HashSet<u32> = game_tests.map(|request| request.statement).collect();
        let can_run = |request: &Request| {
            let function = self.flow.extents.owner(request.statement).unwrap_or(0);
            self.statements_for_game(function, &game_tests).contains(&request.statement)
        };
        let is_hooked = |name: &&str| requests.iter().any(|it| it.may_hook(name) && can_run(it));
        let entry_points = optional_entry_points().filter(is_hooked).map(Need::EntryPoint);
        self.builtins_called(&game_tests).into_iter().chain(entry_points).collect()
    }

    /// The statements of a function, without those that `isquakeworld` keeps for the other game.
    fn statements_for_game(&self, function: u32, game_tests: &HashSet<u32>) -> Vec<u32> {
        let tests_game = self.flow.statements_of(function).any(|it| game_tests.contains(&it));
        let is_taken = |branch| tests_game.then(|| self.outcome(branch, game_tests)).flatten();
        self.flow.reachable(function, is_taken)
    }

    fn builtins_called(&self, game_tests: &HashSet<u32>) -> Vec<Need> {
        let (linked @ Linked { program, .. }, flow) = (self.linked, self.flow);
        let number_of = |call| match program.functions[flow.callee(call)? as usize].body() {
            Body::Builtin(number) => Some(number),
            Body::Code(_) => None,
        };
        let asks = |call: &u32| number_of(*call) == Some(CHECKEXTENSION);
        let statements = linked.after_mod().statement..program.statements.len() as u32;
        let asking: HashSet<usize> = statements.filter(asks).map(|it| linked.part_at(it)).collect();

        let (mut needs, mut seen) = (Vec::new(), HashSet::new());
        for function in linked.after_mod().function..program.functions.len() as u32 {
            // A function that asks is taken to heed the answer.
            if flow.statements_of(function).any(|it| asks(&it)) {
                continue;
            }
            for call in self.statements_for_game(function, game_tests) {
                let Some((builtin, number)) = flow.callee(call).zip(number_of(call)) else {
                    continue;
                };
                let is_supplied = DISPENSABLE.iter().any(|entry| entry.0 == number)
                    || Service::of(linked, builtin).is_some();
                if !is_supplied && seen.insert(builtin) {
                    needs.push(Need::Builtin {
                        number,
                        name: program.name(program.functions[builtin as usize].name).into(),
                        place: linked.place(call),
                        may_ask_first: asking.contains(&linked.part_at(call)),
                    });
                }
            }
        }
        needs
    }

    /// Whether a branch is taken, if it tests only the result of `isquakeworld`.
    fn outcome(&self, branch: u32, game_tests: &HashSet<u32>) -> Option<bool> {
        let statement = &self.linked.program.statements[branch as usize];
        let Form::Branch(_, jumps_if) = statement.op.form() else { return None };
        let origins = self.flow.origins(branch, statement.operands[0]);
        let is_known = !origins.is_computed
            && origins.constants.is_empty()
            && origins.builtin_calls.iter().all(|call| game_tests.contains(call));
        is_known.then_some(jumps_if == (self.linked.family == Family::QuakeWorld))
    }
}
