//! What names mean in one frame, and the expressions that are made of them.
//!
//! ```text
//! expression = [PROGS ":"] (name | "$" word) step*  |  "#" entity step*
//! step       = "." field  |  "." member  |  ".x"  |  "[" index "]"
//! ```

use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result, bail};
use multiprogs_dat::analysis::Entry;
use multiprogs_dat::{Form, Type, escaped, parameter};
use multiprogs_vm::{Loaded, Place, Vm};

use super::stack::Stack;
use super::value::{Home, Variable, gather, read};
use crate::listing::{Local, Names};

pub struct Scope<'a> {
    pub vm: &'a Vm,
    pub stack: &'a Stack,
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
        let Some((progs, function, _)) = self.stack.call(self.depth).and_then(|call| call.code())
        else {
            return self.arguments().unwrap_or_default();
        };
        let local = |Local { name, ty, word }: Local| {
            let width = ty.map_or(1, Type::width);
            let word = |next| self.stack.word(self.vm, self.depth, progs, word + next);
            Variable::new(name, ty, [0, 1, 2].map(|next| if next < width { word(next) } else { 0 }))
        };
        gather(Names::new(progs.dat(), self.vm).locals(function).into_iter().map(local))
    }

    fn arguments(&self) -> Option<Vec<Variable>> {
        let (builtin, caller) =
            (self.stack.call(0)?, self.stack.call(1).filter(|_| self.depth == 0)?);
        let statement = caller.code()?.0.dat().statements.get(caller.statement? as usize)?;
        let Form::Call { count, .. } = statement.op.form() else { return None };
        let (progs, index) = builtin.declared.as_ref()?;
        let sizes = progs.dat().functions[*index as usize].parameter_sizes;
        let argument = |index: usize| {
            let words = read(self.vm, Place::Global(parameter(index)), 3);
            Variable::new(
                format!("$arg{index}"),
                (sizes[index] == 3).then_some(Type::Vector),
                words,
            )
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
        self.globals_where(progs, &names, can_change)
    }

    fn globals_where(
        &self,
        progs: &Loaded,
        names: &Names,
        keep: impl Fn(&Entry) -> bool,
    ) -> Vec<Variable> {
        let entries =
            names.globals.named().into_iter().filter(|entry| !names.is_local(entry.offset));
        gather(entries.filter(keep).map(|Entry { name, ty, offset, .. }| {
            self.global(progs, &escaped(name.unwrap_or_default()), Some(ty), offset)
        }))
    }

    fn global(&self, progs: &Loaded, name: &str, ty: Option<Type>, word: u32) -> Variable {
        let (place, path) =
            (Place::Global(progs.address(word)), format!("{}:{name}", progs.name()));
        Variable::at(self.vm, name, ty, Home { place, path })
    }

    pub fn evaluate(&self, expression: &str) -> Result<Variable> {
        let expression = expression.trim();
        let (progs, path) = expression
            .rsplit_once(':')
            .map_or((None, expression), |(progs, path)| (Some(progs), path));
        let (root, mut steps) = path.split_at(path.find(['.', '[']).unwrap_or(path.len()));
        let mut value = self.root(progs, root)?;
        while !steps.is_empty() {
            let so_far = &expression[..expression.len() - steps.len()];
            let (step, rest) =
                steps.split_at(steps[1..].find(['.', '[']).map_or(steps.len(), |at| at + 1));
            value = self.step(&value, step).with_context(|| format!("{so_far} has no {step}"))?;
            steps = rest;
        }
        Ok(Variable { name: expression.to_owned(), ..value })
    }

    fn root(&self, progs: Option<&str>, name: &str) -> Result<Variable> {
        if let Ok(number) = name.trim_start_matches('#').parse::<u32>() {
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
        with_components(name, find).with_context(|| format!("there is no {name} here"))
    }

    fn global_named(&self, progs: &Loaded, name: &str) -> Option<Variable> {
        let names = Names::new(progs.dat(), self.vm);
        if let Some(digits) = name.strip_prefix('$') {
            let word =
                digits.parse().ok().filter(|&word| (word as usize) < progs.dat().globals.len())?;
            return Some(self.global(progs, name, names.type_of(word), word));
        }
        let is_it = |entry: &Entry| {
            let rest = entry.name.and_then(|own| own.strip_prefix(name.as_bytes()));
            matches!(rest, Some([] | [b'[' | b'.', ..]))
        };
        self.globals_where(progs, &names, is_it).into_iter().next()
    }

    /// These are there whether or not any progs declares them.
    fn system_global(&self, name: &str) -> Option<Variable> {
        let def =
            self.vm.family().globals().find(|def| def.name == name && def.ty != Type::Function)?;
        let home = Home { place: Place::Global(def.offset), path: name.to_owned() };
        Some(Variable::at(self.vm, name, Some(def.ty), home))
    }

    fn step(&self, from: &Variable, step: &str) -> Option<Variable> {
        if !from.parts.is_empty() {
            return part(from, step).or_else(|| self.unlisted_element(from, step));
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
        let (Place::Global(start), Place::Global(end)) =
            (first.home.as_ref()?.place, last.home.as_ref()?.place)
        else {
            return None;
        };
        let offset =
            index(step)?.checked_sub(index(&first.name)?)?.checked_mul(first.ty?.width())?;
        let place = Place::Global(start.checked_add(offset).filter(|&address| address < end)?);
        let path = format!("{}{step}", first.home.as_ref()?.path.strip_suffix(&first.name)?);
        Some(Variable::at(self.vm, step, first.ty, Home { place, path }))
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
