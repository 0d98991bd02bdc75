//! What names mean in one frame.

use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result, bail};
use multiprogs_dat::analysis::Entry;
use multiprogs_dat::{Form, Type, parameter};
use multiprogs_vm::{Loaded, Place, Vm};

use super::lookup::{self, Lookup};
use super::query::qualified;
use super::stack::Stack;
use super::value::{AXES, Variable, gather, read};
use crate::listing::{Local, Names};

pub struct Scope<'a> {
    pub vm: &'a Vm,
    pub stack: &'a Stack,
    pub lookup: &'a Lookup,
    /// The frame. If there is none that deep, only globals are in sight.
    pub depth: usize,
}

/// Whether a user means this progs, by its name with or without folder and extension.
pub fn is_progs(name: &str, wanted: &str) -> bool {
    let path = Path::new(name);
    let spellings = [Some(path.as_os_str()), path.file_name(), path.file_stem()];
    spellings.into_iter().flatten().any(|spelling| spelling.eq_ignore_ascii_case(wanted))
}

impl Scope<'_> {
    /// The progs of the frame, or of the caller of its builtin, or else the mod.
    pub fn progs(&self) -> Rc<Loaded> {
        let code = self.stack.calls().skip(self.depth).find_map(|call| call.code());
        code.map_or_else(|| self.vm.main(), |(progs, ..)| progs.clone())
    }

    /// The parameters and locals of a function, or the arguments of a builtin about to run.
    pub fn locals(&self) -> Vec<Variable> {
        let call = self.stack.call(self.depth);
        let Some((call, (progs, function, _))) = call.and_then(|call| Some((call, call.code()?)))
        else {
            return self.arguments().unwrap_or_default();
        };
        let frame = self.lookup.frame(self.vm, progs, function);
        let local = |&Local { ref name, ty, word }: &Local| {
            // A parameter after the eighth is elsewhere until the function has fetched it.
            let later = frame.later.get(&word).filter(|(at, _)| call.statement <= Some(*at));
            let word = later.map_or(word, |&(_, from)| from);
            let now = Variable::at(self.vm, name, ty, Place::Global(progs.address(word)));
            let aside = |next| self.stack.put_aside(self.depth, progs, word + next);
            (0..ty.map_or(1, Type::width)).fold(now, |mut value, next| {
                if let Some(saved) = aside(next) {
                    (value.words[next as usize], value.place) = (saved, None);
                }
                value
            })
        };
        gather(frame.locals.iter().map(local))
    }

    fn arguments(&self) -> Option<Vec<Variable>> {
        let (builtin, caller) =
            (self.stack.call(0)?, self.stack.call(1).filter(|_| self.depth == 0)?);
        let statement = caller.code()?.0.dat().statements.get(caller.statement? as usize)?;
        let Form::Call { count, .. } = statement.op.form() else { return None };
        let (progs, index) = builtin.declared.as_ref()?;
        let sizes = progs.dat().functions[*index as usize].parameter_sizes;
        let argument = |index: usize| {
            let ty = (sizes[index] == 3).then_some(Type::Vector);
            Variable::at(self.vm, format!("$arg{index}"), ty, Place::Global(parameter(index)))
        };
        Some((0..count.into()).map(argument).collect())
    }

    /// The globals of a progs that can change.
    pub fn globals(&self, progs: &Loaded) -> Vec<Variable> {
        let names = Names::new(progs.dat(), self.vm);
        let can_change = |entry: &Entry| {
            let is_set = || {
                read(self.vm, Place::Global(progs.address(entry.offset)), 1)[0]
                    != names.dat.initial(entry.offset)[0]
            };
            !names.is_declaration(entry)
                && (!names.is_constant(entry.offset) || entry.ty != Type::String && is_set())
        };
        self.globals_at(progs, &lookup::globals(&names, can_change))
    }

    fn globals_at(&self, progs: &Loaded, leaves: &[Local]) -> Vec<Variable> {
        gather(leaves.iter().map(|Local { name, ty, word }| {
            let value = Variable::at(self.vm, name, *ty, Place::Global(progs.address(*word)));
            Variable { path: Some(qualified(progs.name(), name)), ..value }
        }))
    }

    /// What a name or `#3` means here, or in one progs.
    pub fn root(&self, progs: Option<&str>, name: &str) -> Result<Variable> {
        if let Some(Ok(number)) = name.strip_prefix('#').map(str::parse::<u32>) {
            let exists =
                number == 0 || self.vm.entities_exist() && number < self.vm.entity_capacity();
            return exists
                .then(|| Variable::entity(self.vm, self.vm.entity(number)))
                .with_context(|| format!("there is no entity #{number}"));
        }
        let searched: Vec<_> = match progs {
            None => [self.progs()].into_iter().chain(self.vm.progs()).collect(),
            Some(wanted) => {
                self.vm.progs().into_iter().filter(|progs| is_progs(progs.name(), wanted)).collect()
            }
        };
        if let (Some(wanted), []) = (progs, &searched[..]) {
            bail!("{wanted} is not loaded");
        }
        let locals = if progs.is_none() { self.locals() } else { Vec::new() };
        let find = |name: &str| {
            let local = locals.iter().find(|local| local.name == name).cloned();
            let global = || searched.iter().find_map(|progs| self.global_named(progs, name));
            local.or_else(global).or_else(|| self.system_global(name))
        };
        let found = with_components(name, find).with_context(|| format!("there is no {name} here"));
        Ok(Variable { name: name.to_owned(), ..found? })
    }

    fn global_named(&self, progs: &Rc<Loaded>, name: &str) -> Option<Variable> {
        self.globals_at(progs, &self.lookup.global(self.vm, progs, name)).into_iter().next()
    }

    /// These are there whether or not any progs declares them.
    fn system_global(&self, name: &str) -> Option<Variable> {
        let def =
            self.vm.family().globals().find(|def| def.name == name && def.ty != Type::Function)?;
        let value = Variable::at(self.vm, name, Some(def.ty), Place::Global(def.offset));
        Some(Variable { path: Some(name.to_owned()), ..value })
    }

    /// What `.field`, `.member`, `.x` or `[2]` leads to from a value.
    pub fn step(&self, from: &Variable, step: &str) -> Result<Variable> {
        let found = self.inside(from, step).with_context(|| format!("{} has no {step}", from.name));
        Ok(Variable { name: format!("{}{step}", from.name), ..found? })
    }

    fn inside(&self, from: &Variable, step: &str) -> Option<Variable> {
        if !from.parts.is_empty() {
            return part(from, step).or_else(|| self.unlisted_element(from, step));
        }
        if let Some(axis) = ["[0]", "[1]", "[2]"].iter().position(|index| *index == step) {
            return from.component(AXES[axis]);
        }
        let name = step.strip_prefix('.')?;
        let Some(entity) = from.as_entity(self.vm) else { return from.component(name) };
        let fields = self.vm.fields();
        with_components(name, |name| {
            let starts = fields.iter().filter(|field| field.name.starts_with(name.as_bytes()));
            let values = gather(starts.map(|field| Variable::field(self.vm, entity, field)));
            values.into_iter().find(|value| value.name == name)
        })
    }

    /// A file may list only the ends of a long array of numbers.
    fn unlisted_element(&self, array: &Variable, step: &str) -> Option<Variable> {
        let index = |name: &str| name.strip_prefix('[')?.strip_suffix(']')?.parse::<u32>().ok();
        let [first, last] = &array.parts[..] else { return None };
        let (Place::Global(start), Place::Global(end)) = (first.place?, last.place?) else {
            return None;
        };
        let offset =
            index(step)?.checked_sub(index(&first.name)?)?.checked_mul(first.ty?.width())?;
        let place = Place::Global(start.checked_add(offset).filter(|&address| address < end)?);
        let whole = first.path.as_ref().and_then(|path| path.strip_suffix(&first.name));
        let path = whole.map(|whole| format!("{whole}{step}"));
        Some(Variable { path, ..Variable::at(self.vm, step, first.ty, place) })
    }
}

/// One leaf of an array or struct, or all that lie within one element or member.
fn part(whole: &Variable, step: &str) -> Option<Variable> {
    let within = whole.parts.iter().filter_map(|part| {
        let rest = part
            .name
            .strip_prefix(step)
            .filter(|rest| rest.is_empty() || rest.starts_with(['.', '[']))?;
        Some(Variable { name: rest.to_owned(), ..part.clone() })
    });
    let parts: Vec<_> = within.collect();
    match parts.first()? {
        leaf if leaf.name.is_empty() => Some(leaf.clone()),
        _ => Some(Variable { parts, ..Variable::default() }),
    }
}

/// Lets `find` know `origin_x` as well as `origin`.
fn with_components(name: &str, find: impl Fn(&str) -> Option<Variable>) -> Option<Variable> {
    find(name).or_else(|| {
        let (vector, axis) = name.rsplit_once('_')?;
        find(vector)?.component(axis)
    })
}
