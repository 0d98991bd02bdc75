//! What the machine has linked, copied into one program.
//!
//! The mod's globals, strings, functions and fields stay where its file has them, since a stripped
//! file does not say what its numbers mean. The addons' follow, with the values, the sharing and
//! the function numbers that the machine gave them.

use std::rc::Rc;

use bstr::ByteSlice;
use hashbrown::HashMap;
use multiprogs_dat::analysis::PADDING;
use multiprogs_dat::{Body, Def, Extents, Family, Form, Format, Function, Progs, Statement, Type};
use multiprogs_vm::{Entity, Field, Func, Global, Loaded, ProgsId, Str, Value, Vector, Vm};

use crate::Error;

/// The mod's place among the parts.
pub const MOD: usize = 0;

pub struct Linked<'a> {
    pub vm: &'a Vm,
    pub family: Family,
    /// The mod, and then the addons.
    pub parts: Vec<Rc<Loaded>>,
    pub program: Progs,
    /// Where each part's items begin in the program.
    starts: Vec<Start>,
    /// The program's global for each of the machine's addresses.
    words: HashMap<u32, u32>,
}

#[derive(Clone, Copy, Default)]
pub struct Start {
    pub statement: u32,
    pub function: u32,
    pub global_def: u32,
    pub field_def: u32,
    pub global: u32,
}

/// Where the machine keeps a named global.
pub enum Home {
    Word(u32),
    /// No file has a global for this function, so nothing calls it yet.
    Spare(Func),
}

impl<'a> Linked<'a> {
    pub fn new(vm: &'a Vm) -> Result<Self, Error> {
        let (main, parts) = (vm.main(), vm.progs());
        let family = main.dat().system_defs().ok_or_else(|| Error::Refused {
            place: main.name().into(),
            reason: "it lacks the system defs of NetQuake and QuakeWorld, so no engine runs it; \
                     name the mod first, and addons with --addon"
                .into(),
        })?;
        parts.iter().try_for_each(|part| check_is_plain(part))?;

        let mut program = Progs { format: Format::V6, ..main.dat().clone() };
        let words = (0..program.globals.len() as u32).map(|word| (main.address(word), word));
        let words = words.collect();
        program.globals.extend([0; PADDING]);
        program.strings.push(0);
        program.lines.resize(program.statements.len(), 0);
        // Other engines would take the flag for part of the type.
        program.global_defs.iter_mut().for_each(|def| def.shared = false);
        let starts = vec![Start::default()];
        let mut linked = Linked { vm, family, parts: parts.clone(), program, starts, words };
        parts[1..].iter().for_each(|addon| linked.append(addon));
        linked.starts.push(linked.end());
        Ok(linked)
    }

    fn end(&self) -> Start {
        let program = &self.program;
        Start {
            statement: program.statements.len() as u32,
            function: program.functions.len() as u32,
            global_def: program.global_defs.len() as u32,
            field_def: program.field_defs.len() as u32,
            global: program.globals.len() as u32,
        }
    }

    fn append(&mut self, addon: &Loaded) {
        let (start, dat) = (self.end(), addon.dat());
        self.starts.push(start);
        let words = self.append_globals(addon);
        let program = &mut self.program;
        for (index, statement) in (0..).zip(&dat.statements) {
            program.statements.push(with_globals(statement, |word| words[word as usize]));
            program.lines.push(dat.line(index).unwrap_or(0));
        }
        let mut files = HashMap::new();
        for (index, function) in (0..).zip(&dat.functions).skip(1) {
            let number = Func(program.functions.len() as u32);
            assert_eq!(addon.function(index), Some(number), "a new machine numbers them in order");
            let mut copy = Function {
                name: program.add_string(dat.name(function.name)),
                file: *(files.entry(function.file))
                    .or_insert_with(|| program.add_string(dat.name(function.file))),
                ..*function
            };
            if let Body::Code(first) = function.body() {
                copy.first_statement = (start.statement + first) as i32;
                copy.first_local = words.get(function.first_local as usize).copied().unwrap_or(0);
            }
            program.functions.push(copy);
        }
        for def in dat.global_defs.iter().filter(|def| def.ty != Type::Void) {
            let offset = words[def.offset as usize];
            if offset >= start.global {
                let name = program.add_string(dat.name(def.name));
                program.global_defs.push(Def { offset, name, shared: false, ..*def });
            }
        }
        for field in self.vm.fields().iter().filter(|field| field.origin == Some(addon.id())) {
            let (ty, offset, name) = (field.ty, field.offset, program.add_string(&field.name));
            program.field_defs.push(Def { ty, offset, name, ..Def::default() });
            program.entity_words = program.entity_words.max(offset + ty.width());
        }
        // A field that has lost its name shows only in the statements that use it.
        for statement in &program.statements[start.statement as usize..] {
            if matches!(statement.op.form(), Form::LoadField(_) | Form::FieldAddress) {
                let field = program.globals[statement.operands[1] as usize];
                if (program.entity_words..program.entity_words + dat.entity_words).contains(&field)
                {
                    program.entity_words = field + Type::Vector.width();
                }
            }
        }
    }

    /// Returns the program's global for each of the file's.
    fn append_globals(&mut self, addon: &Loaded) -> Vec<u32> {
        let (dat, globals) = (addon.dat(), &mut self.program.globals);
        let mut words = Vec::new();
        for address in (0..dat.globals.len() as u32).map(|word| addon.address(word)) {
            let word = *self.words.entry(address).or_insert_with(|| {
                globals.push(0);
                globals.len() as u32 - 1
            });
            // An addon may bring the first value of a global that it shares with the mod.
            globals[word as usize] = self.vm.get(Global::<i32>::at(address)) as u32;
            words.push(word);
        }
        globals.extend([0; PADDING]);
        for def in dat.global_defs.iter().filter(|def| def.ty == Type::String) {
            let string: Str = self.vm.get(Global::at(addon.address(def.offset)));
            if string != Str::NULL {
                let offset = self.program.add_string(self.vm.text(string));
                self.program.globals[words[def.offset as usize] as usize] = offset;
            }
        }
        words
    }

    /// Where the addons' items begin.
    pub fn after_mod(&self) -> Start {
        self.starts[1]
    }

    /// The part that an item belongs to, unless it was generated. `kind` picks from a [`Start`].
    pub fn part_of(&self, item: u32, kind: impl Fn(&Start) -> u32) -> Option<usize> {
        let part = self.starts.partition_point(|start| kind(start) <= item) - 1;
        (part < self.parts.len()).then_some(part)
    }

    /// The part that one of the linked statements belongs to.
    pub fn part_at(&self, statement: u32) -> usize {
        self.part_of(statement, |start| start.statement).expect("it comes from a file")
    }

    /// The global that the machine finds for a name in one part.
    pub fn global(&self, part: usize, name: &[u8]) -> Option<(Type, Home)> {
        fn of<T: Value>(vm: &Vm, id: ProgsId, name: &[u8]) -> Option<(Type, u32)> {
            Some((T::TYPE, vm.global_in::<T>(id, name)?.offset()))
        }
        let types =
            [of::<Func>, of::<f32>, of::<Vector>, of::<Str>, of::<Entity>, of::<Field<f32>>];
        let id = self.parts[part].id();
        let (ty, address) =
            types.iter().chain(&[of::<i32> as _]).find_map(|of| of(self.vm, id, name))?;
        let spare = || Home::Spare(self.vm.get(Global::at(address)));
        Some((ty, self.word_at(address).map_or_else(spare, Home::Word)))
    }

    /// The program's global for an address in the machine.
    pub fn word_at(&self, address: u32) -> Option<u32> {
        self.words.get(&address).copied()
    }

    /// The file, function and line of a statement, for a message.
    pub fn place(&self, statement: u32) -> String {
        let part = self.part_at(statement);
        place_in(&self.parts[part], statement - self.starts[part].statement)
    }
}

/// The statement with each operand that names a global replaced.
pub fn with_globals(statement: &Statement, mut replace: impl FnMut(u32) -> u32) -> Statement {
    let mut copy = *statement;
    for (operand, role) in copy.operands.iter_mut().zip(statement.op.roles()) {
        if role.is_global() {
            *operand = replace(*operand);
        }
    }
    copy
}

fn place_in(part: &Loaded, statement: u32) -> String {
    let dat = part.dat();
    let Some(function) = Extents::new(dat).owner(statement) else { return part.name().into() };
    let file = dat.name(dat.functions[function as usize].file).as_bstr();
    let line = dat.line(statement).map(|line| format!(" ({file}:{line})")).unwrap_or_default();
    format!("{}: {}{line}", part.name(), part.function_name(function))
}

fn check_is_plain(part: &Loaded) -> Result<(), Error> {
    const REMEDY: &str = "Its author can build it as version 6, without -Tfte or #pragma TARGET";
    const VERDICT: &str =
        "this addon cannot be merged, but `multiprogs run` and a server with the module load it";
    // The last is the likeliest to be the author's own, and not a header's.
    let mut statements = (0..part.dat().statements.len() as u32).zip(&part.dat().statements);
    if let Some((index, statement)) = statements.rfind(|(_, it)| !it.op.is_original()) {
        let reason =
            format!("{VERDICT}: the opcode {} is beyond version 6. {REMEDY}", statement.op);
        return Err(Error::Refused { place: place_in(part, index), reason });
    }
    let Some(import) = part.dat().imports.first() else { return Ok(()) };
    let reason = format!(
        "{VERDICT}: version 6 cannot import {import}. {REMEDY}, and declare it `shared var`"
    );
    Err(Error::Refused { place: part.name().into(), reason })
}
