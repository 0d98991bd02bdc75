//! The calls of builtins that only multiprogs has, and what can be known of their arguments.

mod answer;

use std::collections::BTreeSet;

use bstr::{BString, ByteSlice};
use hashbrown::HashSet;
use multiprogs_dat::{Body, parameter, truncate};

use crate::Error;
use crate::engines::optional_entry_points;
use crate::flow::{Flow, Origins, called_by};
use crate::linked::{Linked, MOD};
use crate::startup::JOINED;

/// The most names that the pieces of one name may come to.
const MAX_NAMES: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Service {
    ExternCall,
    AddProgs,
    ExternValue,
    ExternSet,
    ExternRefCall,
    CallFunction,
    IsFunction,
    HookFunction,
    HookBuiltin,
    CanHook,
    ArgCount,
    IsQuakeWorld,
}

const SERVICES: [(Service, u32, &str); 12] = [
    (Service::ExternCall, 201, "externcall"),
    (Service::AddProgs, 202, "addprogs"),
    (Service::ExternValue, 203, "externvalue"),
    (Service::ExternSet, 204, "externset"),
    (Service::ExternRefCall, 205, "externrefcall"),
    (Service::CallFunction, 605, "callfunction"),
    (Service::IsFunction, 607, "isfunction"),
    (Service::HookFunction, 0, "hookfunction"),
    (Service::HookBuiltin, 0, "hookbuiltin"),
    (Service::CanHook, 0, "canhook"),
    (Service::ArgCount, 0, "argcount"),
    (Service::IsQuakeWorld, 0, "isquakeworld"),
];

impl Service {
    /// The one that a function declares, by its number or, for `= #0`, by its name.
    pub fn of(linked: &Linked, function: u32) -> Option<Service> {
        let function = &linked.program.functions[function as usize];
        let Body::Builtin(number) = function.body() else { return None };
        let name = linked.program.name(function.name);
        let is_meant = |entry: &&(_, u32, &str)| match number {
            0 => entry.2.as_bytes() == name,
            _ => entry.1 == number,
        };
        SERVICES.iter().find(is_meant).map(|entry| entry.0)
    }

    fn name(self) -> &'static str {
        SERVICES.iter().find(|entry| entry.0 == self).map_or("", |entry| entry.2)
    }

    /// Whether some other engines have it too.
    fn is_extension(self) -> bool {
        matches!(self, Service::CallFunction | Service::IsFunction)
    }
}

/// One call.
pub struct Request {
    pub service: Service,
    pub statement: u32,
    /// The part that makes it.
    caller: usize,
    /// The number of its arguments.
    count: usize,
    /// Each name that it can be given, in its pieces. The first is the argument `first_piece`.
    names: Vec<Vec<BString>>,
    first_piece: usize,
    /// Whether it can be given other names too, which then find nothing.
    is_open: bool,
    /// The progs or builtin numbers that it can be given, unless they are computed.
    numbers: Option<Vec<i32>>,
    /// The functions that it can be given as a hook.
    hooks: Vec<u32>,
    /// What the names and numbers rest on: see [`Origins`].
    trusted_globals: HashSet<u32>,
    trusted_functions: HashSet<u32>,
}

pub fn find(linked: &Linked, flow: &Flow) -> Result<Vec<Request>, Error> {
    let mut requests = Vec::new();
    for function in 1..linked.program.functions.len() as u32 {
        let Some(service) = Service::of(linked, function) else { continue };
        let owner = linked.part_of(function, |start| start.function).unwrap_or(MOD);
        // What a mod does with an engine's own builtin works as it did before.
        let may_stay = owner == MOD && service.is_extension();
        if flow.escaping.contains(&function) && !may_stay {
            let reason = format!("it uses {} as a value; only call it", service.name());
            return Err(Error::Refused { place: linked.parts[owner].name().into(), reason });
        }
        for statement in flow.calls_of(function) {
            match (Reader { linked, flow }).request(service, statement) {
                Ok(request) => requests.push(request),
                Err(_) if may_stay => {}
                Err(reason) => {
                    return Err(Error::Refused { place: linked.place(statement), reason });
                }
            }
        }
    }
    requests.sort_by_key(|request| request.statement);
    Ok(requests)
}

impl Request {
    /// The files that it can load.
    pub fn files(&self) -> impl Iterator<Item = String> {
        let names = self.names.iter().filter(|_| self.service == Service::AddProgs).flatten();
        names.filter(|name| !name.is_empty()).map(ToString::to_string)
    }

    /// Whether it can set a hook on a function of this name.
    pub fn may_hook(&self, name: &str) -> bool {
        matches!(self.service, Service::HookFunction | Service::ExternSet)
            && self.names.iter().any(|pieces| pieces.concat() == name.as_bytes())
    }

    fn computed_name(&self) -> String {
        format!(
            "the name that {} is given is computed, and a merged progs cannot look names up; \
             give it a literal, or choose among literals",
            self.service.name()
        )
    }
}

struct Reader<'a> {
    linked: &'a Linked<'a>,
    flow: &'a Flow<'a>,
}

impl Reader<'_> {
    fn request(&self, service: Service, statement: u32) -> Result<Request, String> {
        use Service::*;
        let call = called_by(&self.linked.program.statements[statement as usize]);
        let (caller, count) = (self.linked.part_at(statement), call.map_or(0, |call| call.1));
        let (pieces, least) = match service {
            ExternCall => (1..2, 2),
            ExternValue => (1..count, 2),
            ExternSet => (2..count, 3),
            CallFunction => (count.saturating_sub(1)..count, 1),
            AddProgs | IsFunction => (0..1, 1),
            HookFunction | CanHook => (0..1, 2),
            ExternRefCall | HookBuiltin => (0..0, 2),
            ArgCount | IsQuakeWorld => (0..0, 0),
        };
        if count < least {
            return Err(format!("{} needs {least} arguments; give it them all", service.name()));
        }
        let (names, first_piece, is_open) = (vec![vec![]], pieces.start, false);
        let (numbers, hooks, trusted_globals, trusted_functions) = Default::default();
        #[rustfmt::skip]
        let mut request = Request {
            service, statement, caller, count, names, first_piece, is_open, numbers, hooks,
            trusted_globals, trusted_functions,
        };
        for index in pieces {
            self.read_piece(&mut request, index)?;
        }
        if matches!(service, ExternCall | ExternValue | ExternSet | HookBuiltin) {
            let number = |&bits: &u32| truncate(f32::from_bits(bits));
            request.numbers =
                self.constants(&mut request, 0).map(|it| it.iter().map(number).collect());
        }
        if matches!(service, ExternSet | HookFunction | HookBuiltin | CanHook) {
            request.hooks = self.hooks(&request);
        }
        self.check(&request)?;
        Ok(request)
    }

    fn check(&self, request: &Request) -> Result<(), String> {
        let is_ours = |&number: &i32| SERVICES.iter().any(|entry| entry.1 as i32 == number);
        let wants_pointer = |name: &Vec<BString>| name.concat().contains(&b'&');
        let reason = match (request.service, &request.numbers) {
            (Service::HookBuiltin, None) => {
                "the number that hookbuiltin is given is computed; give it a literal"
            }
            (Service::HookBuiltin, Some(numbers)) if numbers.iter().any(is_ours) => {
                "a merged progs has no multiprogs builtins to hook; hook a function instead"
            }
            (Service::ExternValue, _) if request.names.iter().any(wants_pointer) => {
                "version 6 has no pointers to globals; declare the global `shared` instead"
            }
            _ => return Ok(()),
        };
        Err(reason.into())
    }

    fn read_piece(&self, request: &mut Request, index: usize) -> Result<(), String> {
        let Linked { program, parts, .. } = self.linked;
        let texts: BTreeSet<BString> = match self.constants(request, index) {
            Some(offsets) => offsets.iter().map(|&offset| program.string(offset).into()).collect(),
            // A progs that is told of each listed addon may pass the name on.
            None if request.service == Service::AddProgs
                && self.linked.global(request.caller, JOINED.as_bytes()).is_some() =>
            {
                request.is_open = true;
                parts.iter().map(|part| part.name().into()).collect()
            }
            None => return Err(request.computed_name()),
        };
        if request.names.len() * texts.len() > MAX_NAMES {
            return Err(format!("it can be given over {MAX_NAMES} names; split the call up"));
        }
        let longer = request.names.iter().flat_map(|start| {
            texts.iter().map(move |text| start.iter().chain([text]).cloned().collect())
        });
        request.names = longer.collect();
        Ok(())
    }

    /// The values that an argument can have, unless it is computed.
    fn constants(&self, request: &mut Request, index: usize) -> Option<BTreeSet<u32>> {
        let origins = self.origins(request, index)?;
        origins.builtin_calls.is_empty().then(|| {
            request.trusted_globals.extend(origins.globals);
            request.trusted_functions.extend(origins.functions);
            origins.constants
        })
    }

    fn origins(&self, request: &Request, index: usize) -> Option<Origins> {
        let program = &self.linked.program;
        let is_called_by_host = |&function: &u32| {
            let name = program.name(program.functions[function as usize].name);
            let mut known = optional_entry_points().chain(["init", JOINED, "MissingFunc"]);
            known.any(|known| known.as_bytes() == name.as_bytes())
        };
        let origins = self.flow.origins(request.statement, parameter(index));
        (!origins.is_computed && !origins.functions.iter().any(is_called_by_host))
            .then_some(origins)
    }

    /// What a builtin gave is no new hook, but one that is being put back.
    fn hooks(&self, request: &Request) -> Vec<u32> {
        let is_own = |&function: &u32| {
            self.linked.part_of(function, |start| start.function) == Some(request.caller)
        };
        let functions = 1..self.linked.program.functions.len() as u32;
        match self.origins(request, 1) {
            Some(origins) => {
                origins.constants.into_iter().filter(|it| functions.contains(it)).collect()
            }
            None => self.flow.escaping.iter().copied().filter(is_own).collect(),
        }
    }
}
