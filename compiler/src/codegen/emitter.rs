//! Writes one function's instructions, and finds homes for its temporaries and labels.
//!
//! A temporary lives within one source statement. If a call comes between its first and last use
//! it becomes a local, which the VM saves; otherwise it is scratch, which costs nothing.

use multiprogs_dat::{self as dat, Opcode};

use super::MAX_STATEMENTS;
use super::object::{Area, Instruction, Operand};

struct Temporary {
    start: u32,
    words: u32,
    /// How many calls had been emitted when it was first written.
    calls_before: Option<u32>,
    outlives_call: bool,
    home: Operand,
}

#[derive(Default)]
pub struct Emitter {
    pub code: Vec<Instruction>,
    /// Where each label stands in `code`.
    labels: Vec<usize>,
    /// The source position of the next instructions.
    pub position: u32,
    temporaries: Vec<Temporary>,
    statement_start: usize,
    calls: u32,
    /// The most words that one statement has needed of each kind.
    pub saved_words: u32,
    pub scratch_words: u32,
    /// How many instructions the whole program has needed.
    emitted: usize,
}

impl Emitter {
    /// Starts a function whose first `labels` labels are already in use.
    pub fn begin_function(&mut self, labels: u32) {
        self.code.clear();
        self.labels.clear();
        self.labels.resize(labels as usize, 0);
        (self.statement_start, self.saved_words) = (0, 0);
    }

    /// Whether the program has grown too large to finish. Nothing more is then written.
    pub fn is_full(&self) -> bool {
        self.emitted >= MAX_STATEMENTS
    }

    pub fn emit(&mut self, opcode: Opcode, a: Operand, b: Operand, c: Operand) {
        if self.is_full() {
            return;
        }
        let operands = [a, b, c];
        for operand in operands.into_iter().filter(|operand| operand.area() == Area::Temporary) {
            let calls = self.calls;
            let temporary = self.temporary_at(operand.offset());
            temporary.outlives_call |= *temporary.calls_before.get_or_insert(calls) != calls;
        }
        self.emitted += 1;
        self.code.push(Instruction { opcode, operands, position: self.position });
    }

    /// Calls a function whose arguments are in their slots.
    pub fn call(&mut self, function: Operand, arguments: usize) {
        let opcode = Opcode(Opcode::CALL0.0 + arguments.min(dat::MAX_PARAMETERS) as u32);
        self.emit(opcode, function, Operand::NONE, Operand::NONE);
        self.calls += 1;
    }

    pub fn leave(&mut self, result: Operand) {
        self.emit(Opcode::RETURN, result, Operand::NONE, Operand::NONE);
    }

    pub fn temporary(&mut self, words: u32) -> Operand {
        let start = self.temporaries.last().map_or(0, |last| last.start.saturating_add(last.words));
        self.temporaries.push(Temporary {
            start,
            words,
            calls_before: None,
            outlives_call: false,
            home: Operand::NONE,
        });
        Area::Temporary.at(start)
    }

    fn temporary_at(&mut self, offset: u32) -> &mut Temporary {
        let index = self.temporaries.partition_point(|temporary| temporary.start <= offset) - 1;
        &mut self.temporaries[index]
    }

    /// Places the statement's temporaries. Those that outlive a call go from `first_saved` on.
    pub fn end_statement(&mut self, first_saved: Operand) {
        let first = std::mem::replace(&mut self.statement_start, self.code.len());
        if self.temporaries.is_empty() {
            return;
        }
        let (mut saved, mut scratch) = (first_saved, Area::Scratch.at(0));
        for temporary in &mut self.temporaries {
            let next = if temporary.outlives_call { &mut saved } else { &mut scratch };
            temporary.home = std::mem::replace(next, next.plus(temporary.words));
        }
        self.saved_words = self.saved_words.max(saved.offset() - first_saved.offset());
        self.scratch_words = self.scratch_words.max(scratch.offset());
        for index in first..self.code.len() {
            self.code[index].operands =
                self.code[index].operands.map(|operand| match operand.area() {
                    Area::Temporary => {
                        let temporary = self.temporary_at(operand.offset());
                        temporary.home.plus(operand.offset() - temporary.start)
                    }
                    _ => operand,
                });
        }
        self.temporaries.clear();
    }

    pub fn label(&mut self) -> Operand {
        self.labels.push(0);
        Area::Label.at(self.labels.len() as u32 - 1)
    }

    pub fn place(&mut self, label: Operand) {
        self.labels[label.offset() as usize] = self.code.len();
    }

    pub fn jump(&mut self, label: Operand) {
        self.emit(Opcode::GOTO, label, Operand::NONE, Operand::NONE);
    }

    /// Ends the function. Each jump's operand becomes the index of its target in `code`.
    pub fn end_function(&mut self) {
        self.code.push(Instruction {
            opcode: Opcode::DONE,
            operands: [Operand::NONE; 3],
            position: self.position,
        });
        if !self.labels.is_empty() {
            self.code
                .iter_mut()
                .for_each(|instruction| instruction.retarget(|label| self.labels[label]));
        }
    }

    /// Copies a value of one type from global to global.
    pub fn store(&mut self, ty: dat::Type, from: Operand, to: Operand) {
        if from != to {
            self.emit(STORE.of(ty), from, to, Operand::NONE);
        }
    }

    /// Copies words, whatever they hold.
    pub fn store_words(&mut self, words: u32, from: Operand, to: Operand) {
        let mut offset = 0;
        while offset < words && !self.is_full() {
            let ty = if words - offset >= 3 { dat::Type::Vector } else { dat::Type::Float };
            self.store(ty, from.plus(offset), to.plus(offset));
            offset += ty.width();
        }
    }
}

/// Opcodes that do the same for each type: six neighbours by the one for floats, and the one for
/// values of two words.
#[derive(Clone, Copy)]
pub struct Family(Opcode, Opcode);

pub const STORE: Family = Family(Opcode::STORE_F, Opcode::STORE_I64);
pub const STORE_POINTER: Family = Family(Opcode::STOREP_F, Opcode::STOREP_I64);
pub const LOAD_FIELD: Family = Family(Opcode::LOAD_F, Opcode::LOAD_I64);
pub const LOAD_ARRAY: Family = Family(Opcode::LOADA_F, Opcode::LOADA_I64);
pub const LOAD_POINTER: Family = Family(Opcode::LOADP_F, Opcode::LOADP_I64);

impl Family {
    pub fn of(self, ty: dat::Type) -> Opcode {
        let position = match ty {
            dat::Type::INT64 | dat::Type::UINT64 | dat::Type::DOUBLE => return self.1,
            dat::Type::Vector => 1,
            dat::Type::String => 2,
            dat::Type::Entity => 3,
            dat::Type::Field => 4,
            dat::Type::Function => 5,
            // Every engine moves a float as raw bits, so ints and pointers need nothing else.
            _ => 0,
        };
        Opcode(self.0.0 + position)
    }
}
