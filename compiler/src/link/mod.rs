//! Puts a program and its code together as a [`Progs`]. The same source gives the same bytes.

mod defs;
mod layout;
mod limits;

use hashbrown::HashMap;
use multiprogs_dat::{self as dat, Format, Progs, Statement};

use self::layout::Layout;
use crate::arena::Key;
use crate::codegen::object::{Area, Object, Routine};
use crate::names::{Symbol, SymbolMap, word};
use crate::preprocess::Pragmas;
use crate::program::{Global, Program};
use crate::source::{FileId, Span};
use crate::syntax::Modifiers;
use crate::types::Type;
use crate::{Optimisation, Session};

struct Linker<'a> {
    session: &'a Session,
    program: &'a Program,
    object: &'a Object,
    layout: Layout,
    progs: Progs,
    strings: SymbolMap<u32>,
    file_names: HashMap<FileId, u32>,
}

pub fn link(
    session: &mut Session,
    program: &Program,
    object: &Object,
    pragmas: &Pragmas,
    optimisation: Optimisation,
) -> Option<Progs> {
    let mut layout = Layout::new(program, object, optimisation == Optimisation::Size);
    // Running on every engine matters more than the names of locals.
    if layout.words > limits::PORTABLE_GLOBALS && pragmas.target == crate::Target::Standard {
        layout = Layout::new(program, object, true);
    }
    let format = limits::choose_format(object, &layout, pragmas.target, &mut session.report)?;
    let progs = Progs {
        format,
        globals: vec![0; layout.words as usize],
        entity_words: program.entity_words,
        lines: std::iter::once(0)
            .chain(
                object
                    .code
                    .iter()
                    .map(|instruction| instruction.position)
                    .map(session.sources.line_finder()),
            )
            .collect(),
        ..Progs::default()
    };
    let mut linker = Linker {
        session,
        program,
        object,
        layout,
        progs,
        strings: SymbolMap::default(),
        file_names: HashMap::new(),
    };
    linker.progs.crc = pragmas.crc.or_else(|| linker.system_crc()).unwrap_or(0);
    program.globals.values().for_each(|global| linker.write_global(global));
    linker.write_extra_slots();
    linker.write_literals();
    linker.write_functions();
    linker.progs.statements.reserve(object.code.len());
    object.routines.iter().for_each(|routine| linker.write_routine(routine));
    if format != Format::V6 {
        linker.write_imports();
    }
    Some(linker.progs)
}

impl Linker<'_> {
    /// The offset of a name or string in the file. Even the empty one is not at 0, which is null.
    fn string(&mut self, text: Symbol) -> u32 {
        self.strings.get(text).unwrap_or_else(|| {
            let offset = self.progs.add_string(self.session.names.bytes(text));
            self.strings.set(text, Some(offset));
            offset
        })
    }

    fn file_name(&mut self, span: Span) -> u32 {
        let file = self.session.sources.file_id(span.start);
        *self
            .file_names
            .entry(file)
            .or_insert_with(|| self.progs.add_string(self.session.name_in_project(span.start)))
    }

    /// `None` for a program without the two markers that end the system defs.
    fn system_crc(&self) -> Option<u32> {
        let (types, globals) = (&self.program.types, &self.program.globals);
        let before = |marker| {
            let count = globals.values().position(|global| global.name.symbol == marker)?;
            Some(globals.values().take(count))
        };
        let member = |global: &Global, ty| {
            (types.def_type(ty), self.session.names.bytes(global.name.symbol))
        };
        let fields = before(word::END_SYS_FIELDS)?.filter_map(|global| match types[global.ty] {
            Type::Field(value) => Some(member(global, value)),
            _ => None,
        });
        Some(dat::header_crc(
            before(word::END_SYS_GLOBALS)?.map(|global| member(global, global.ty)),
            fields,
        ))
    }

    fn write_functions(&mut self) {
        for function in self.program.functions.values() {
            let mut entry = self.function_entry(function.name.span, function.builtin);
            entry.name = self.string(function.name.symbol);
            if let Some(signature) =
                self.program.types.signature(function.ty).filter(|_| function.builtin.is_some())
            {
                let count = signature.parameters.len().min(dat::MAX_PARAMETERS) as i32;
                entry.parameter_count = if signature.is_variadic { -1 - count } else { count };
                for (size, parameter) in entry.parameter_sizes.iter_mut().zip(&signature.parameters)
                {
                    *size = self.program.types.words(parameter.ty).min(3) as u8;
                }
            }
            self.progs.functions.push(entry);
        }
        for helper in &self.object.helpers {
            let entry = dat::Function {
                name: self.progs.add_string(&helper.name),
                ..self.function_entry(helper.span, helper.builtin)
            };
            self.progs.functions.push(entry);
        }
    }

    fn function_entry(&mut self, span: Span, builtin: Option<u32>) -> dat::Function {
        dat::Function {
            first_statement: -(builtin.unwrap_or(0) as i32),
            file: self.file_name(span),
            ..dat::Function::default()
        }
    }

    fn write_routine(&mut self, routine: &Routine) {
        let frame = self.layout.address(routine.frame);
        let entry = &mut self.progs.functions[routine.function.index() + 1];
        entry.first_statement = self.progs.statements.len() as i32;
        (entry.first_local, entry.local_words) = (frame, routine.frame_words);
        entry.parameter_count = routine.parameter_sizes.len() as i32;
        entry.parameter_sizes[..routine.parameter_sizes.len()]
            .copy_from_slice(&routine.parameter_sizes);
        for (index, instruction) in (0..).zip(&self.object.code[routine.code.clone()]) {
            let operands = instruction.operands.map(|operand| match operand.area() {
                Area::Label => operand.offset().wrapping_sub(index),
                _ => self.layout.address(operand),
            });
            self.progs.statements.push(Statement { op: instruction.opcode, operands });
        }
        if routine.frame.area() == Area::PrivateLocal || !self.layout.overlays_locals {
            routine.named_locals.iter().for_each(|local| self.write_local(local, frame));
        }
        self.layout.pass(routine);
    }

    fn write_imports(&mut self) {
        let is_import = |global: &&Global| {
            let kind = global.modifiers & (Modifiers::EXTERN | Modifiers::VAR | Modifiers::SHARED);
            kind == Modifiers::EXTERN
                && !global.has_initialiser
                && global.first_use.is_some()
                && self.program.types.signature(global.ty).is_some()
        };
        let imports = self.program.globals.values().filter(is_import);
        self.progs.imports =
            imports.map(|global| self.session.names.bytes(global.name.symbol).into()).collect();
    }
}
