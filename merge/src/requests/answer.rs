//! The statements that take the place of each call of a multiprogs builtin.

use std::ops::Range;

use bstr::{BString, ByteSlice};
use hashbrown::HashSet;
use multiprogs_dat::{Family, Opcode, RETURN, Type, parameter};
use multiprogs_vm::Func;

use super::{Request, Service};
use crate::assembler::{Arm, Code, Test, call, copy};
use crate::linked::MOD;
use crate::lookup::{Candidate, Scope, Wanted};
use crate::{Error, Merger};

/// Looking for the nearest names is slow.
const MAX_WARNINGS: usize = 50;

/// Calls a function with some of the arguments that are in place.
fn forward(function: u32, arguments: Range<usize>) -> Code {
    let moves = arguments.clone().enumerate().filter(|(to, from)| to != from);
    let moves = moves.map(|(to, from)| copy(Type::Vector, parameter(from), parameter(to)));
    moves.chain([call(function, arguments.len())]).collect()
}

/// What the answers have come across.
#[derive(Default)]
struct Findings {
    assigned: HashSet<u32>,
    /// The names that some progs asks about, and so is ready to do without.
    probed: HashSet<BString>,
    missing: Vec<(u32, Service, BString)>,
}

impl Merger<'_> {
    pub fn answer(&mut self, requests: &[Request]) -> Result<(), Error> {
        let mut findings = Findings::default();
        for request in requests {
            let mut arms: Vec<Arm> = Vec::new();
            for (index, pieces) in request.names.iter().enumerate() {
                let mut tests = Vec::new();
                if index + 1 < request.names.len() || request.is_open {
                    for (argument, piece) in (request.first_piece..).zip(pieces) {
                        tests.push(Test(Opcode::EQ_S, parameter(argument), self.out.string(piece)));
                    }
                }
                arms.push((tests, self.answer_for(request, &pieces.concat(), &mut findings)));
            }
            arms.push((vec![], vec![self.out.set_number(RETURN, -1.0)]));
            self.out.patch(request.statement, self.out.first_of(arms));
        }
        findings.missing.retain(|(.., name)| !findings.probed.contains(name) && !name.is_empty());
        for (statement, service, name) in findings.missing.into_iter().take(MAX_WARNINGS) {
            let (place, why) = (self.linked.place(statement), self.linked.vm.no_such_name(name));
            self.warnings.insert(format!("{place}: {}: {why}", service.name()));
        }
        let is_reached = |function: &u32| {
            self.reached.iter().any(|&word| self.out.program.globals[word as usize] == *function)
        };
        let is_upset = |request: &&Request| {
            !request.trusted_globals.is_disjoint(&findings.assigned)
                || request.trusted_functions.iter().any(is_reached)
        };
        requests.iter().find(is_upset).map_or(Ok(()), |request| {
            let place = self.linked.place(request.statement);
            Err(Error::Refused { place, reason: request.computed_name() })
        })
    }

    fn answer_for(&mut self, request: &Request, name: &[u8], findings: &mut Findings) -> Code {
        if matches!(request.service, Service::IsFunction | Service::CanHook) {
            findings.probed.insert(name.into());
        }
        match request.service {
            Service::IsQuakeWorld => {
                vec![self.out.set_number(RETURN, (self.linked.family == Family::QuakeWorld).into())]
            }
            Service::ArgCount => vec![self.argument_count()],
            Service::AddProgs => self.add_progs(&name.to_str_lossy()),
            Service::CanHook => self.can_hook(request, name),
            Service::ExternRefCall => {
                let callee = self.out.words(1);
                let keep = copy(Type::Function, parameter(1), callee);
                [vec![keep], forward(callee, 2..request.count)].concat()
            }
            Service::HookBuiltin => {
                let numbers = request.numbers.iter().flatten().filter(|&&number| number > 0);
                let mut arms: Vec<Arm> = Vec::new();
                for &number in numbers {
                    let test = self.out.is_number(parameter(0), number as f32);
                    arms.push((vec![test], self.hook_builtin(number as u32, &request.hooks)));
                }
                arms.push((vec![], vec![self.out.clear_result()]));
                self.out.first_of(arms)
            }
            Service::HookFunction => {
                let mut arms = self.refuse_misfits(request, name, findings);
                arms.push((vec![], self.in_scope(request, Scope::Part(MOD), name, findings)));
                self.out.first_of(arms)
            }
            Service::IsFunction | Service::CallFunction => {
                self.in_scope(request, Scope::Upwards, name, findings)
            }
            Service::ExternCall | Service::ExternValue | Service::ExternSet => {
                self.in_numbered_progs(request, name, findings)
            }
        }
    }

    /// The first argument is the progs, unless the name has a prefix such as `1:`.
    fn in_numbered_progs(&mut self, request: &Request, name: &[u8], found: &mut Findings) -> Code {
        let prefixed = (name.split_once_str(":"))
            .and_then(|(number, rest)| Some((number.to_str().ok()?.parse().ok()?, rest)));
        if let Some((number, name)) = prefixed {
            return self.in_scope(request, Scope::new(number, request.caller), name, found);
        }
        // `thisprogs` is a constant only where addons are numbered as they are listed.
        let is_sure = |numbers: &&Vec<i32>| self.roll.is_fixed || numbers.iter().all(|&it| it <= 0);
        let known = request.numbers.as_ref().filter(is_sure);
        if let Some(&[number]) = known.map(Vec::as_slice) {
            return self.in_scope(request, Scope::new(number, request.caller), name, found);
        }
        let (mut arms, already_missing) = (Vec::new(), found.missing.len());
        let all = || (-3..self.linked.parts.len() as i32).collect();
        for number in known.cloned().unwrap_or_else(all) {
            let test = self.out.is_number(parameter(0), number as f32);
            let scope = Scope::new(number, request.caller);
            arms.push((vec![test], self.in_scope(request, scope, name, found)));
        }
        if found.missing.len() - already_missing < arms.len() {
            found.missing.truncate(already_missing);
        }
        arms.push((vec![], self.if_missing(request, None, name)));
        self.out.first_of(arms)
    }

    fn in_scope(
        &mut self,
        request: &Request,
        scope: Scope,
        name: &[u8],
        findings: &mut Findings,
    ) -> Code {
        let Request { service, count, caller, .. } = *request;
        let wanted = match service {
            Service::ExternValue | Service::ExternSet | Service::HookFunction => Wanted::Global,
            _ => Wanted::Function,
        };
        let mut candidates = self.lookup(scope, name, wanted, caller);
        candidates.retain(|it| it.ty == Type::Function || service != Service::HookFunction);
        if candidates.is_empty() && service != Service::CallFunction {
            findings.missing.push((request.statement, service, name.into()));
        }
        let is_certain = candidates.last().is_some_and(|last| last.tests.is_empty());
        let otherwise =
            if is_certain { vec![] } else { self.if_missing(request, Some(scope), name) };
        let act = |this: &mut Self, &Candidate { word, ty, .. }: &Candidate| {
            if ty == Type::Function && service != Service::IsFunction {
                this.reached.insert(word);
            }
            match service {
                Service::IsFunction => vec![this.out.set_number(RETURN, 1.0)],
                Service::ExternCall => forward(word, 2..count),
                Service::CallFunction => forward(word, 0..count - 1),
                Service::ExternValue => vec![this.out.clear_result(), copy(ty, word, RETURN)],
                _ => {
                    findings.assigned.insert(word);
                    match ty {
                        Type::Function => this.hook_function(word, name, &request.hooks),
                        _ => vec![copy(ty, parameter(1), word)],
                    }
                }
            }
        };
        self.choose(candidates, act, otherwise)
    }

    fn if_missing(&mut self, request: &Request, scope: Option<Scope>, name: &[u8]) -> Code {
        if request.service != Service::ExternCall {
            return vec![self.out.clear_result()];
        }
        let lookup = |scope| self.lookup(scope, b"MissingFunc", Wanted::Function, request.caller);
        let fallbacks = scope.map(lookup).unwrap_or_default();
        let failure = self.out.fail([b"externcall: there is no ", name].concat());
        self.choose(fallbacks, |_, fallback| forward(fallback.word, 1..request.count), failure)
    }

    /// The functions that a request can be given which fit the mod's function of this name, and
    /// those which do not. Both are empty if the mod has none.
    fn sort_by_fit(&self, request: &Request, name: &[u8]) -> (Vec<u32>, Vec<u32>) {
        let vm = self.linked.vm;
        let Some(target) = vm.function_in(&vm.main(), name) else { return Default::default() };
        request.hooks.iter().partition(|&&hook| vm.fits(Func(hook), target))
    }

    fn can_hook(&mut self, request: &Request, name: &[u8]) -> Code {
        let mut arms: Vec<Arm> = Vec::new();
        for hook in self.sort_by_fit(request, name).0 {
            let test = self.out.is_function(parameter(1), hook);
            arms.push((vec![test], vec![self.out.set_number(RETURN, 1.0)]));
        }
        arms.push((vec![], vec![self.out.clear_result()]));
        self.out.first_of(arms)
    }

    /// `hookfunction` gives null for a hook that does not fit, and changes nothing.
    fn refuse_misfits(&mut self, request: &Request, name: &[u8], findings: &Findings) -> Vec<Arm> {
        let (fitting, misfits) = self.sort_by_fit(request, name);
        if fitting.is_empty() && !misfits.is_empty() && !findings.probed.contains(name.as_bstr()) {
            self.warnings.insert(format!(
                "{}: the hook does not fit the parameters of {}, so it is not installed",
                self.linked.place(request.statement),
                name.as_bstr()
            ));
        }
        let out = &mut self.out;
        let refuse = |hook| (vec![out.is_function(parameter(1), hook)], vec![out.clear_result()]);
        misfits.into_iter().map(refuse).collect()
    }
}
