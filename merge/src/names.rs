//! What engines find by name: spawn functions, entry points, and all that a saved game holds.
//!
//! An engine takes the first function of a name and ignores its global. So where a hook or an
//! addon has a say in what a name means, the name goes to a new function that makes the choice.
//! Every other name that would occur twice gets its file's name in front.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use bstr::{BString, ByteSlice};
use hashbrown::{HashMap, HashSet};
use multiprogs_dat::analysis::{Use, stem};
use multiprogs_dat::{Def, MAX_PARAMETERS, Type, parameter};
use multiprogs_vm::SpawnOrder;

use crate::Merger;
use crate::assembler::{call, copy};
use crate::engines::optional_entry_points;
use crate::linked::MOD;
use crate::lookup::{Scope, Wanted};
use crate::startup::{JOINED, Phases};

const SPAWN_PREFIX: &[u8] = b"spawnfunc_";
/// Besides entry points, what some engine calls in a main progs, but none in an addon.
const HOST_CALLS: [&str; 8] = [
    "init",
    "initents",
    "shutdown",
    JOINED,
    "RemoveAddonProgs",
    "RestoreGame",
    "GameCommand",
    "CheckSpawn",
];

/// A new function that is to have a name.
pub struct Entry {
    pub function: u32,
    /// Whether it does more than call the global of that name, which must then give way too.
    pub hides_global: bool,
}

pub type Entries = BTreeMap<BString, Entry>;

impl Merger<'_> {
    fn is_entry_point(&self, name: &[u8]) -> bool {
        let system = self.linked.family.globals().filter(|def| def.ty == Type::Function);
        system.map(|def| def.name).chain(optional_entry_points()).any(|it| it.as_bytes() == name)
    }

    /// Whether an engine would call an addon's function of this name by mistake.
    fn is_reserved(&self, name: &[u8]) -> bool {
        self.is_entry_point(name)
            || name.starts_with(b"SV_")
            || HOST_CALLS.iter().any(|it| it.as_bytes() == name)
    }

    pub fn entries(&mut self, phases: &Phases) -> Entries {
        let mut entries = Entries::new();
        let mut classes = BTreeSet::from([BString::from("worldspawn")]);
        for (word, name) in self.hooked.clone() {
            let first = self.out.program.globals[word as usize];
            let function = self.linked.program.functions.get(first as usize);
            if self.is_entry_point(&name) {
                self.add_entry_point(name, &mut entries);
            } else if function.is_some_and(|it| it.code().is_some() && it.parameter_count == 0) {
                classes.insert(name);
            }
        }
        let program = &self.linked.program;
        let is_plain =
            self.roll.is_fixed && self.linked.vm.config().spawn_order == SpawnOrder::First;
        let functions = &program.functions[self.linked.after_mod().function as usize..];
        for function in functions.iter().filter(|it| it.code().is_some() && it.parameter_count == 0)
        {
            let name = program.name(function.name);
            if !name.is_empty() && (!is_plain || name.starts_with(SPAWN_PREFIX)) {
                classes.insert(name.into());
            }
        }
        for name in classes.iter().filter(|name| !self.is_reserved(name)).collect::<Vec<_>>() {
            self.add_class(name.strip_prefix(SPAWN_PREFIX).unwrap_or(name), phases, &mut entries);
        }
        // multiprogs and FTE call these in their own time, before worldspawn would.
        for (name, function) in [("init", phases.init), ("initents", phases.initents)] {
            let is_variable = |(ty, _)| ty != Type::Function;
            if !self.linked.global(MOD, name.as_bytes()).is_some_and(is_variable) {
                entries.insert(name.into(), Entry { function, hides_global: true });
            }
        }
        entries
    }

    fn add_entry_point(&mut self, name: BString, entries: &mut Entries) {
        for found in self.lookup(Scope::Part(MOD), &name, Wanted::Global, MOD) {
            if self.hooked.contains_key(&found.word) {
                let is_set = self.out.is_not_function(found.word, 0);
                let code = self.out.when([is_set], vec![call(found.word, MAX_PARAMETERS)]);
                let function = self.out.function(&name.to_str_lossy(), code);
                entries.insert(name.clone(), Entry { function, hides_global: false });
            }
        }
    }

    fn add_class(&mut self, class: &[u8], phases: &Phases, entries: &mut Entries) {
        let scope = match self.linked.vm.config().spawn_order {
            SpawnOrder::First => Scope::Upwards,
            SpawnOrder::Last => Scope::Downwards,
        };
        let (own, is_world) = (self.system_global("self"), class == b"worldspawn");
        let prefixed = [SPAWN_PREFIX, class].concat();
        let mut candidates = self.lookup(scope, &prefixed, Wanted::Function, MOD);
        let names = if candidates.is_empty() { &[class][..] } else { &[class, &prefixed] };
        candidates.extend(self.lookup(scope, class, Wanted::Function, MOD));
        let hides_global = is_world || candidates.first().is_none_or(|it| !it.tests.is_empty());

        let (mut code, mut otherwise) = (Vec::new(), Vec::new());
        if is_world {
            let spawning = self.out.words(1);
            code.push(copy(Type::Entity, own, spawning));
            code.extend([phases.init, phases.initents].map(|it| self.out.call_function(it, 0)));
            code.push(copy(Type::Entity, spawning, own));
        } else {
            let remove = self.out.builtin(15, "remove");
            otherwise =
                vec![copy(Type::Entity, own, parameter(0)), self.out.call_function(remove, 1)];
        }
        code.extend(self.choose(candidates, |_, found| vec![call(found.word, 0)], otherwise));
        for &name in names {
            let function = self.out.function(&name.to_str_lossy(), code.clone());
            entries.insert(name.into(), Entry { function, hides_global });
        }
    }

    pub fn give_names(&mut self, entries: Entries) {
        self.name_functions(&entries);
        self.name_globals(&entries);
        self.name_fields();
    }

    /// Puts a part's name in front of `name` until nothing else has the result.
    fn qualified(&self, part: Option<usize>, name: &[u8], taken: &HashSet<BString>) -> BString {
        let file = part.map_or("merge", |part| self.linked.parts[part].name());
        let file = Path::new(file).file_stem().unwrap_or_default().as_encoded_bytes();
        let prefix: Vec<u8> = file.iter().copied().filter(u8::is_ascii_alphanumeric).collect();
        let numbered = (1..).map(|number| match number {
            1 => [&prefix, &b"*"[..], name].concat(),
            _ => [&prefix, format!("*{}*", taken.len() + number).as_bytes(), name].concat(),
        });
        numbered.map(BString::from).find(|it| !taken.contains(it)).expect("the numbers never end")
    }

    fn name_functions(&mut self, entries: &Entries) {
        let mut taken: HashSet<BString> = entries.keys().cloned().collect();
        let new: HashMap<_, _> = entries.iter().map(|(name, it)| (it.function, name)).collect();
        for index in 1..self.out.program.functions.len() as u32 {
            let function = self.out.program.functions[index as usize];
            let old = BString::from(self.out.program.name(function.name));
            let part = self.linked.part_of(index, |start| start.function);
            // A builtin's name can be what an engine finds it by.
            let must_change = match part {
                _ if function.code().is_none() => false,
                Some(MOD) => entries.contains_key(&old),
                _ => old.is_empty() || taken.contains(&old) || self.is_reserved(&old),
            };
            let name = match new.get(&index) {
                Some(&name) => name.clone(),
                None if must_change => self.qualified(part, &old, &taken),
                None => old.clone(),
            };
            if name != old {
                self.out.program.functions[index as usize].name =
                    self.out.program.add_string(&name);
            }
            taken.insert(name);
        }
    }

    fn name_globals(&mut self, entries: &Entries) {
        // A host that loads the merged progs would set an addon's `thisprogs` to 0.
        let mut taken: HashSet<BString> = HashSet::from(["thisprogs".into()]);
        let (mut kept, mut locals) = (Vec::new(), Vec::new());
        // The parts of one array or struct keep one stem.
        let mut stems: HashMap<(Option<usize>, BString), BString> = HashMap::new();
        for (index, mut def) in (0..).zip(std::mem::take(&mut self.out.program.global_defs)) {
            let part = self.linked.part_of(index, |start| start.global_def);
            let uses = self.flow.uses.get(def.offset as usize).filter(|_| part.is_some());
            let is_local = uses.is_some_and(|flags| flags.contains(Use::FRAMED));
            let Some(name) = self.out.program.def_name(&def).map(BString::from) else {
                kept.push(def);
                continue;
            };
            // An engine that looks for a global takes a local of the name, if that comes first.
            if is_local && part != Some(MOD) {
                locals.push(Def { saved: false, ..def });
                continue;
            }
            let old = BString::from(stem(&name));
            let is_function = def.ty == Type::Function;
            let entry = entries.get(&old).filter(|_| is_function);
            let must_change = match part {
                Some(MOD) => entry.is_some_and(|it| it.hides_global),
                _ => {
                    taken.contains(&old)
                        || entry.is_some()
                        || (is_function && self.is_reserved(&old))
                }
            };
            let new = stems.entry((part, old.clone())).or_insert_with(|| match must_change {
                true => self.qualified(part, &old, &taken),
                false => old.clone(),
            });
            taken.insert(new.clone());
            let name = [new.as_slice(), &name[old.len()..]].concat();
            if *new != old {
                def.name = self.out.program.add_string(&name);
            }
            kept.push(def);
            // Engines save a vector only through floats that name its components.
            if part != Some(MOD) && def.ty == Type::Vector && def.saved {
                for (offset, axis) in def.words().zip(["*x", "*y", "*z"]) {
                    let name = self.out.program.add_string([&name, axis.as_bytes()].concat());
                    kept.push(Def { ty: Type::Float, offset, name, ..def });
                }
            }
        }
        self.out.program.global_defs = [kept, locals].concat();
    }

    fn name_fields(&mut self) {
        let mut taken: HashSet<BString> = HashSet::new();
        for index in 0..self.out.program.field_defs.len() {
            let mut name =
                BString::from(self.out.program.name(self.out.program.field_defs[index].name));
            let part = self.linked.part_of(index as u32, |start| start.field_def);
            if part != Some(MOD) && taken.contains(&name) {
                name = self.qualified(part, &name, &taken);
                self.out.program.field_defs[index].name = self.out.program.add_string(&name);
            }
            taken.insert(name);
        }
    }
}
