//! The functions of a progs: what each is called, and which statements are its own.

use std::borrow::Cow;
use std::ops::Range;

use multiprogs_dat::{Body, Escaped, Extents, Family, Function, Progs, Type, escaped, nearest};
use multiprogs_vm::Vm;

pub struct Outline<'a> {
    dat: &'a Progs,
    /// By function, and escaped. Empty if there is no trace of one.
    names: Vec<Cow<'a, str>>,
    extents: Extents,
}

impl<'a> Outline<'a> {
    /// `vm` knows the names of builtins that the file has lost.
    pub fn new(dat: &'a Progs, vm: &Vm) -> Self {
        let own_name = |function: &Function| match (dat.name(function.name), function.body()) {
            ([], Body::Builtin(number)) => vm.builtin_name(number, "").unwrap_or_default().into(),
            (name, _) => escaped(name),
        };
        let mut names: Vec<_> = dat.functions.iter().map(own_name).collect();
        // A function whose own name is stripped may still be in a global that has one.
        let system = dat.system_defs().into_iter().flat_map(Family::globals);
        let system = system.map(|def| (def.ty, def.offset, Some(def.name.as_bytes())));
        let own = dat.global_defs.iter().map(|def| (def.ty, def.offset, dat.def_name(def)));
        for (_, word, name) in own.chain(system).filter(|(ty, ..)| *ty == Type::Function) {
            let held = dat.globals.get(word as usize).filter(|&&index| index != 0);
            let slot = held.and_then(|&index| names.get_mut(index as usize));
            if let Some(slot) = slot.filter(|slot| slot.is_empty()) {
                *slot = escaped(name.unwrap_or_default());
            }
        }
        Outline { dat, names, extents: Extents::new(dat) }
    }

    /// Every function with its number.
    pub fn functions(&self) -> impl Iterator<Item = (u32, &'a Function)> + use<'a> {
        (0..).zip(&self.dat.functions).skip(1)
    }

    /// Whether the file gives a function any name.
    pub fn is_named(&self, index: u32) -> bool {
        self.names.get(index as usize).is_some_and(|name| !name.is_empty())
    }

    /// A function's name, escaped. Without one it is `builtin#23`, or `function#512`.
    pub fn name(&self, index: u32) -> Cow<'a, str> {
        let body = self.dat.functions.get(index as usize).map(Function::body);
        match body {
            _ if self.is_named(index) => self.names[index as usize].clone(),
            Some(Body::Builtin(number @ 1..)) => format!("builtin#{number}").into(),
            _ => format!("function#{index}").into(),
        }
    }

    /// The functions that a user means by a name as [`name`](Self::name) gives it, or by `#512`.
    pub fn find(&self, wanted: &str) -> Vec<u32> {
        let number = wanted.trim_start_matches("function").strip_prefix('#');
        let number = number.and_then(|digits| digits.parse().ok());
        let indexes = self.functions().map(|(index, _)| index);
        indexes.filter(|&index| number == Some(index) || self.name(index) == wanted).collect()
    }

    /// Says that there is no such function, and which has the nearest name.
    pub fn no_such(&self, wanted: &str) -> String {
        match nearest(wanted, self.names.iter().map(|name| name.as_bytes())).first() {
            Some(near) => format!("there is no function {wanted}; did you mean {near}?"),
            None => format!("there is no function {wanted}"),
        }
    }

    /// A function's statements. A builtin has none.
    pub fn code(&self, index: u32) -> Range<u32> {
        self.extents.of(&self.dat.functions[index as usize]).unwrap_or_default()
    }

    /// The function that a statement belongs to.
    pub fn owner(&self, statement: u32) -> Option<u32> {
        self.extents.owner(statement)
    }

    /// The name of a function's source file, as the compiler recorded it.
    pub fn file(&self, index: u32) -> Option<&'a [u8]> {
        Some(self.dat.name(self.dat.functions[index as usize].file)).filter(|name| !name.is_empty())
    }

    /// Where a statement of a function came from, as far as that is known: `combat.qc:112`.
    pub fn position(&self, index: u32, statement: u32) -> Option<String> {
        match (self.file(index).map(Escaped), self.dat.line(statement)) {
            (Some(file), Some(line)) => Some(format!("{file}:{line}")),
            (Some(file), None) => Some(file.to_string()),
            (None, line) => line.map(|line| format!("line {line}")),
        }
    }
}
