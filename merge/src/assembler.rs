//! Adds globals, functions and statements to a program. It knows nothing of addons.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use multiprogs_dat::{Def, Function, Opcode, Progs, RETURN, Statement, Type, parameter};

/// Statements whose jumps all stay among them, or lead to just after them.
pub type Code = Vec<Statement>;
/// The tests that must all hold for some code to run.
pub type Arm = (Vec<Test>, Code);

/// A comparison of two globals.
#[derive(Clone, Copy)]
pub struct Test(pub Opcode, pub u32, pub u32);

/// What the names of generated things start with. No identifier has a `*`.
const GENERATED: &str = "merge*";

pub struct Assembler {
    pub program: Progs,
    constants: HashMap<(Type, u32), u32>,
    strings: HashMap<Vec<u8>, u32>,
    builtins: HashMap<u32, u32>,
    patches: BTreeMap<u32, Code>,
    /// Holds the result of a [`Test`].
    verdict: u32,
    file_name: u32,
}

pub fn copy(ty: Type, from: u32, to: u32) -> Statement {
    let op = match ty {
        Type::Vector => Opcode::STORE_V,
        Type::String => Opcode::STORE_S,
        Type::Entity => Opcode::STORE_ENT,
        Type::Field => Opcode::STORE_FLD,
        Type::Function => Opcode::STORE_FNC,
        _ => Opcode::STORE_F,
    };
    Statement::new(op, from, to, 0)
}

/// Calls the function in a global, with the arguments that are in place.
pub fn call(global: u32, count: usize) -> Statement {
    Statement::new(Opcode(Opcode::CALL0.0 + count as u32), global, 0, 0)
}

impl Assembler {
    pub fn new(mut program: Progs) -> Self {
        let (verdict, file_name) = (program.globals.len() as u32, program.add_string("merge"));
        program.globals.push(0);
        let (constants, strings, builtins, patches) = Default::default();
        Assembler { program, constants, strings, builtins, patches, verdict, file_name }
    }

    /// New globals that are zero, and have no def.
    pub fn words(&mut self, count: u32) -> u32 {
        let first = self.program.globals.len() as u32;
        self.program.globals.resize((first + count) as usize, 0);
        first
    }

    fn define(&mut self, name: &str, ty: Type, value: u32, saved: bool) -> u32 {
        let (offset, name) = (self.words(ty.width()), self.program.add_string(name));
        self.program.globals[offset as usize] = value;
        self.program.global_defs.push(Def { ty, offset, name, saved, shared: false });
        offset
    }

    /// A new global that saved games leave out.
    pub fn variable(&mut self, name: &str, ty: Type, value: u32) -> u32 {
        self.define(&format!("{GENERATED}{name}"), ty, value, false)
    }

    /// A new float that saved games keep.
    pub fn saved_float(&mut self, name: &str) -> u32 {
        self.define(&format!("{GENERATED}{name}"), Type::Float, 0, true)
    }

    /// A global that always holds this value. The other words of a vector are zero.
    pub fn constant(&mut self, ty: Type, value: u32) -> u32 {
        if let Some(&word) = self.constants.get(&(ty, value)) {
            return word;
        }
        let word = self.define("IMMEDIATE", ty, value, false);
        self.constants.insert((ty, value), word);
        word
    }

    pub fn number(&mut self, value: f32) -> u32 {
        self.constant(Type::Float, value.to_bits())
    }

    pub fn string(&mut self, text: impl AsRef<[u8]>) -> u32 {
        let entry = self.strings.entry(text.as_ref().into());
        let offset = *entry.or_insert_with(|| self.program.add_string(text));
        self.constant(Type::String, offset)
    }

    pub fn is_number(&mut self, global: u32, value: f32) -> Test {
        Test(Opcode::EQ_F, global, self.number(value))
    }

    pub fn is_function(&mut self, global: u32, function: u32) -> Test {
        Test(Opcode::EQ_FNC, global, self.constant(Type::Function, function))
    }

    pub fn is_not_function(&mut self, global: u32, function: u32) -> Test {
        Test(Opcode::NE_FNC, global, self.constant(Type::Function, function))
    }

    pub fn set_number(&mut self, global: u32, value: f32) -> Statement {
        copy(Type::Float, self.number(value), global)
    }

    pub fn set_function(&mut self, global: u32, function: u32) -> Statement {
        copy(Type::Function, self.constant(Type::Function, function), global)
    }

    pub fn increment(&mut self, global: u32) -> Statement {
        Statement::new(Opcode::ADD_F, global, self.number(1.0), global)
    }

    /// Makes the result of a call zero, whatever its type.
    pub fn clear_result(&mut self) -> Statement {
        copy(Type::Vector, self.constant(Type::Vector, 0), RETURN)
    }

    pub fn call_function(&mut self, function: u32, count: usize) -> Statement {
        call(self.constant(Type::Function, function), count)
    }

    /// The function for the engine's builtin of this number, which no hook reaches.
    pub fn builtin(&mut self, number: u32, name: impl AsRef<[u8]>) -> u32 {
        *self.builtins.entry(number).or_insert_with(|| {
            let name = self.program.add_string([GENERATED.as_bytes(), name.as_ref()].concat());
            let (first_statement, file) = (-(number as i32), self.file_name);
            let function = Function { first_statement, name, file, ..Function::default() };
            self.program.functions.push(function);
            self.program.functions.len() as u32 - 1
        })
    }

    /// Calls a builtin with one string.
    pub fn call_with_text(&mut self, number: u32, name: &str, text: impl AsRef<[u8]>) -> Code {
        let builtin = self.builtin(number, name);
        vec![copy(Type::String, self.string(text), parameter(0)), self.call_function(builtin, 1)]
    }

    /// Stops the game with a message.
    pub fn fail(&mut self, message: impl AsRef<[u8]>) -> Code {
        self.call_with_text(10, "error", message)
    }

    /// A new function that declares no parameters, and so leaves its arguments in place for those
    /// that it calls. It returns the result of its last call.
    pub fn function(&mut self, name: &str, code: Code) -> u32 {
        let program = &mut self.program;
        let first_statement = program.statements.len() as i32;
        program.statements.extend(code);
        program.statements.push(Statement::new(Opcode::RETURN, RETURN, 0, 0));
        program.statements.push(Statement::default());
        program.lines.resize(program.statements.len(), 0);
        let (name, file) = (program.add_string(format!("{GENERATED}{name}")), self.file_name);
        program.functions.push(Function { first_statement, name, file, ..Function::default() });
        program.functions.len() as u32 - 1
    }

    /// Runs the first arm whose tests hold, if any.
    pub fn first_of(&self, arms: impl IntoIterator<Item = Arm>) -> Code {
        let (mut code, mut exits) = (Code::new(), Vec::new());
        let mut arms = arms.into_iter().peekable();
        while let Some((tests, body)) = arms.next() {
            let has_next = !tests.is_empty() && arms.peek().is_some();
            let end = code.len() + 2 * tests.len() + body.len() + usize::from(has_next);
            for Test(op, a, b) in tests {
                code.push(Statement::new(op, a, b, self.verdict));
                code.push(Statement::new(
                    Opcode::IFNOT,
                    self.verdict,
                    (end - code.len()) as u32,
                    0,
                ));
            }
            code.extend(body);
            if !has_next {
                break;
            }
            exits.push(code.len());
            code.push(Statement::default());
        }
        for exit in exits {
            code[exit] = Statement::new(Opcode::GOTO, (code.len() - exit) as u32, 0, 0);
        }
        code
    }

    pub fn when(&self, tests: impl Into<Vec<Test>>, body: Code) -> Code {
        self.first_of([(tests.into(), body)])
    }

    /// Notes that some code is to take the place of a statement that is no jump.
    pub fn patch(&mut self, statement: u32, code: Code) {
        self.patches.insert(statement, code);
    }

    /// Puts the patches in, which moves the statements after them.
    pub fn apply_patches(&mut self) {
        let mut patches = std::mem::take(&mut self.patches);
        let Progs { statements, lines, functions, .. } = &mut self.program;
        let mut lengths = vec![1; statements.len()];
        patches.iter().for_each(|(&index, code)| lengths[index as usize] = code.len() as u32);
        let starts: Vec<u32> = (lengths.iter())
            .scan(0, |next, length| Some(std::mem::replace(next, *next + length)))
            .collect();
        let old = std::mem::take(statements).into_iter().zip(std::mem::take(lines));
        for (index, (mut statement, line)) in (0..).zip(old) {
            if let Some((operand, target)) =
                statement.op.jump_operand().zip(statement.target(index))
            {
                statement.operands[operand] =
                    starts[target as usize].wrapping_sub(starts[index as usize]);
            }
            match patches.remove(&index) {
                Some(code) => statements.extend(code),
                None => statements.push(statement),
            }
            lines.resize(statements.len(), line);
        }
        for function in &mut functions[1..] {
            if let Some(first) = function.code() {
                function.first_statement = starts[first as usize] as i32;
            }
        }
    }
}
