//! Setting hooks, and passing on the arguments that a hook does not declare.
//!
//! A hook on a function is a store to the function's global. A builtin that may be hooked gets a
//! global of its own, and its calls go through that and say how many arguments they have.
//!
//! A hook that may get more arguments than it declares is put inside a wrapper whose parameters
//! are all eight. Engines save and restore those around a call as they do any locals, so they
//! always hold the arguments of the innermost hook. Where the hook calls what it replaced, they are
//! put back.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use hashbrown::HashSet;
use multiprogs_dat::{Body, Function, MAX_PARAMETERS, Opcode, RETURN, Statement, Type, parameter};

use crate::Merger;
use crate::assembler::{Arm, Assembler, Code, Test, call, copy};
use crate::flow::called_by;
use crate::linked::MOD;

/// The locals that all wrappers share: the arguments, and then these two.
const FRAME_HOOK: u32 = 3 * MAX_PARAMETERS as u32;
const FRAME_COUNT: u32 = FRAME_HOOK + 1;
const FRAME_WORDS: u32 = FRAME_COUNT + 1;

pub struct Passing {
    frame: u32,
    /// How many arguments the call of a hooked builtin has, until a wrapper takes that over.
    count: u32,
    /// For each builtin that may be hooked, the global that holds the top of its chain.
    chains: BTreeMap<u32, u32>,
    /// By hook and the global that it may be set on.
    links: BTreeMap<(u32, u32), Link>,
}

#[derive(Clone, Copy)]
struct Link {
    /// The global that holds what the hook replaced.
    wrapped: u32,
    /// How many parameters the target has, unless it is a builtin.
    parameters: Option<usize>,
}

impl Passing {
    pub fn new(out: &mut Assembler) -> Self {
        let (frame, count) = (out.words(FRAME_WORDS), out.variable("count", Type::Float, 0));
        Passing { frame, count, chains: BTreeMap::new(), links: BTreeMap::new() }
    }
}

impl Merger<'_> {
    pub fn argument_count(&self) -> Statement {
        copy(Type::Float, self.passing.frame + FRAME_COUNT, RETURN)
    }

    /// Makes the second argument the value of `target`, and the old value the result.
    pub fn hook_function(&mut self, target: u32, name: &[u8], hooks: &[u32]) -> Code {
        self.hooked.insert(target, name.into());
        let parameters = self.parameter_count(self.out.program.globals[target as usize]);
        let is_short =
            |&hook: &u32| self.parameter_count(hook).is_some_and(|it| Some(it) < parameters);
        let short: Vec<_> = hooks.iter().copied().filter(is_short).collect();
        self.set_hook(target, &short, parameters)
    }

    pub fn hook_builtin(&mut self, number: u32, hooks: &[u32]) -> Code {
        let chain = *self.passing.chains.entry(number).or_insert_with(|| {
            let builtin = self.out.builtin(number, format!("builtin*{number}"));
            self.out.variable(&format!("hooks*{number}"), Type::Function, builtin)
        });
        let mut hooks = hooks.to_vec();
        hooks.retain(|&hook| self.parameter_count(hook).is_some());
        self.set_hook(chain, &hooks, None)
    }

    fn parameter_count(&self, function: u32) -> Option<usize> {
        let function = self.out.program.functions.get(function as usize)?;
        function.code().map(|_| function.parameters().len())
    }

    fn set_hook(&mut self, target: u32, passing_on: &[u32], parameters: Option<usize>) -> Code {
        let mut arms: Vec<Arm> = Vec::new();
        for &hook in passing_on {
            let name = format!("wrapped*{}", self.passing.links.len());
            let link = self.passing.links.entry((hook, target)).or_insert_with(|| Link {
                wrapped: self.out.variable(&name, Type::Function, 0),
                parameters,
            });
            let is_new =
                [self.out.is_function(parameter(1), hook), self.out.is_not_function(target, hook)];
            arms.push((is_new.into(), vec![copy(Type::Function, target, link.wrapped)]));
        }
        let swap = [(target, RETURN), (parameter(1), target)];
        [self.out.first_of(arms), swap.map(|(from, to)| copy(Type::Function, from, to)).into()]
            .concat()
    }

    /// An addon can also replace a function of the mod by assigning to it, if it is `shared`.
    pub fn note_assigned_functions(&mut self) {
        let linked = self.linked;
        for variable in linked.parts.iter().flat_map(|part| part.variables()) {
            let word = linked.word_at(variable.addresses.start);
            let Some(word) = word.filter(|_| variable.ty == Type::Function && variable.bound)
            else {
                continue;
            };
            if self.flow.writers_of(word).any(|writer| linked.part_at(writer) != MOD) {
                self.hooked.insert(word, variable.name.into());
            }
        }
    }

    /// To be done once every request has been answered.
    pub fn pass_arguments_on(&mut self) {
        self.reroute_builtins();
        self.watch_indirect_calls();
        let mut hooks: Vec<u32> = self.passing.links.keys().map(|&(hook, _)| hook).collect();
        hooks.dedup();
        hooks.into_iter().for_each(|hook| self.wrap(hook));
    }

    fn is_constant_call(&self, statement: u32) -> bool {
        let word = self.linked.program.statements[statement as usize].operands[0];
        self.flow.callee(statement).is_some() && !self.hooked.contains_key(&word)
    }

    fn call_counted(&mut self, global: u32, count: usize) -> Code {
        vec![self.out.set_number(self.passing.count, count as f32), call(global, count)]
    }

    fn reroute_builtins(&mut self) {
        let program = &self.linked.program;
        for (number, chain) in self.passing.chains.clone() {
            let numbered = program.functions.iter().filter(|it| it.body() == Body::Builtin(number));
            let names: HashSet<_> = numbered.map(|it| program.name(it.name)).collect();
            let declares_it = |function: &Function| match function.body() {
                Body::Builtin(0) => names.contains(program.name(function.name)),
                body => body == Body::Builtin(number),
            };
            let declarations = (0..).zip(&program.functions).skip(1);
            for (index, declaration) in declarations.filter(|(_, it)| declares_it(it)) {
                let (flow, globals) = (self.flow, &program.globals);
                let calls = flow.calls_of(index).filter(|&call| self.is_constant_call(call));
                for statement in calls.collect::<Vec<_>>() {
                    let call = called_by(&program.statements[statement as usize]);
                    let code = self.call_counted(chain, call.map_or(0, |(_, count)| count));
                    self.out.patch(statement, code);
                }
                let holds_it = |&word: &u32| globals.get(word as usize) == Some(&index);
                if flow.escaping.contains(&index) || self.reached.iter().any(holds_it) {
                    // A negative count is one less than minus the number of fixed parameters.
                    let count = declaration.parameter_count.max(!declaration.parameter_count);
                    let code = self.call_counted(chain, (count as usize).min(MAX_PARAMETERS));
                    let stub = self.out.function(&format!("hooked*{index}"), code);
                    self.exchange(index, stub);
                }
            }
        }
    }

    /// Makes two functions change places, so that every value of the first now means the second.
    fn exchange(&mut self, first: u32, second: u32) {
        let (first, second) = (first as usize, second as usize);
        let functions = &mut self.out.program.functions;
        functions.swap(first, second);
        (functions[first].name, functions[second].name) =
            (functions[second].name, functions[first].name);
    }

    /// Any call through a variable, in a part that has wrapped hooks, may be one that passes on.
    fn watch_indirect_calls(&mut self) {
        let linked = self.linked;
        let mut links = Vec::new();
        for ((hook, _), link) in self.passing.links.clone() {
            let declared = self.parameter_count(hook).unwrap_or(0);
            let part = linked.part_of(hook, |start| start.function);
            links.push((part, hook, link, declared, self.pass_on(link, declared, links.len())));
        }
        for (index, statement) in (0..).zip(&linked.program.statements) {
            let Some((callee, count)) = called_by(statement) else { continue };
            if self.is_constant_call(index) {
                continue;
            }
            let (mut arms, mut plain) = (Vec::new(), vec![*statement]);
            let own = links.iter().filter(|link| link.0 == Some(linked.part_at(index)));
            for &(_, hook, link, declared, pass_on) in own {
                if link.parameters.is_none() {
                    plain = self.call_counted(callee, count);
                }
                if declared == count {
                    let is_running = self.out.is_function(self.passing.frame + FRAME_HOOK, hook);
                    let tests = vec![Test(Opcode::EQ_FNC, callee, link.wrapped), is_running];
                    arms.push((tests, vec![self.out.call_function(pass_on, count)]));
                }
            }
            if !arms.is_empty() || plain.len() > 1 {
                arms.push((vec![], plain));
                self.out.patch(index, self.out.first_of(arms));
            }
        }
    }

    /// The function that calls what a hook replaced, with the arguments after those it declares.
    fn pass_on(&mut self, link: Link, declared: usize, number: usize) -> u32 {
        let frame = self.passing.frame;
        let mut call_with = |count: usize| {
            let restore = |index| copy(Type::Vector, frame + 3 * index as u32, parameter(index));
            [(declared..count).map(restore).collect(), self.call_counted(link.wrapped, count)]
                .concat()
        };
        let code = match link.parameters {
            Some(count) => call_with(count),
            None => {
                // The usual count comes first.
                let counts = (declared..=MAX_PARAMETERS).chain(0..declared);
                let calls: Vec<_> = counts.map(|count| (count, call_with(count))).collect();
                let has = |(count, code)| {
                    (vec![self.out.is_number(frame + FRAME_COUNT, count as f32)], code)
                };
                let arms: Vec<Arm> = calls.into_iter().map(has).collect();
                self.out.first_of(arms)
            }
        };
        self.out.function(&format!("pass_on*{number}"), code)
    }

    fn wrap(&mut self, hook: u32) {
        let (frame, program) = (self.passing.frame, &self.out.program);
        let name = program.name(program.functions[hook as usize].name).to_str_lossy().into_owned();
        // The hook's own code is about to get the number of the function that is made here.
        let (body, declared) = (program.functions.len() as u32, self.parameter_count(hook));
        let code = vec![
            self.out.set_function(frame + FRAME_HOOK, hook),
            copy(Type::Float, self.passing.count, frame + FRAME_COUNT),
            self.out.call_function(body, declared.unwrap_or(0)),
        ];
        self.out.function(&name, code);
        let wrapper = &mut self.out.program.functions[body as usize];
        (wrapper.first_local, wrapper.local_words) = (frame, FRAME_WORDS);
        wrapper.parameter_count = MAX_PARAMETERS as i32;
        wrapper.parameter_sizes = [3; MAX_PARAMETERS];
        self.exchange(hook, body);
    }
}
