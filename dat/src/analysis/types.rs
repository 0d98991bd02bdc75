//! Recovers what a compiled file does not record: the types of globals, parameters and results.

use super::{Analysis, Entry, PADDING};
use crate::{
    Cast, Form, Function, MAX_PARAMETERS, Op, Opcode, Operation, Progs, RESERVED_GLOBALS, RETURN,
    Role, Statement, Type,
};

/// How far a `return f()` is followed from function to function.
const MAX_DEPTH: u32 = 8;
/// How many statements are searched for a parameter's first use. Any number of functions may share
/// the same statements, so without a limit the search could take quadratic time.
const REACH: usize = 500;

/// What one argument slot brings to a function. A struct fills several slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// The global that receives its first word.
    pub word: u32,
    /// How many words it has.
    pub size: u8,
    /// `None` if nothing in the file tells.
    pub ty: Option<Type>,
}

/// What the statements say of one global.
#[derive(Clone, Copy, Default)]
pub(super) struct Operand {
    pub starts_here: bool,
    ty: Option<Type>,
}

pub(super) fn operands(dat: &Progs) -> Vec<Operand> {
    let mut operands = vec![Operand::default(); dat.globals.len() + PADDING];
    for statement in &dat.statements {
        for (position, (_, word)) in statement.roles().enumerate().filter(|it| it.1.0.is_global()) {
            let operand = &mut operands[word as usize];
            operand.starts_here = true;
            // FTE's compiler uses the int opcodes on anything, so any other type says more.
            if matches!(operand.ty, None | Some(Type::Int)) {
                operand.ty = operand_type(statement.op, position).or(operand.ty);
            }
        }
    }
    operands
}

impl Analysis<'_> {
    /// The type of a global, by its def or else by its use. A vector wins over its first component.
    pub fn type_of(&self, word: u32) -> Option<Type> {
        self.globals.get(word, true).map(|entry| entry.ty).or(self.used_as(word))
    }

    /// The one-word type that opcodes take a global for.
    pub fn used_as(&self, word: u32) -> Option<Type> {
        self.operands.get(word as usize)?.ty
    }

    /// The type of the one word that a statement writes.
    pub fn written_by(&self, statement: u32) -> Option<Type> {
        let Statement { op, operands: [source, ..] } = self.dat.statements[statement as usize];
        let moved = || self.globals.get(source, false).filter(|_| op.form() == Form::Move(1));
        produced(op).or_else(|| Some(moved()?.ty))
    }

    /// The parameters of a function that has code, with those after the eighth.
    pub fn parameters(&self, function: &Function) -> Vec<Parameter> {
        let later = self.later_parameters(function).into_iter().map(|(_, size)| size);
        let sizes = function.parameters().iter().copied().chain(later);
        let parameters = sizes.scan(function.first_local, |next, size| {
            let word = std::mem::replace(next, next.saturating_add(size.into()));
            // Functions may share their locals, so another function's use of the word says nothing.
            let declared = self.globals.get(word, false).map(|entry| entry.ty);
            let scalar = || declared.or_else(|| first_use(self.code(function), word));
            Some(Parameter {
                word,
                size,
                ty: if size == 3 { Some(Type::Vector) } else { scalar() },
            })
        });
        parameters.collect()
    }

    /// The global that each argument after the eighth arrives in, and its size.
    ///
    /// The function table has no room for them. Compilers pass them in globals that no source can
    /// name, and start the function by copying each to the next of its locals.
    pub fn later_parameters(&self, function: &Function) -> Vec<(u32, u8)> {
        let is_slot = |word: u32| {
            let name = self.globals.get(word, true).and_then(|entry: Entry| entry.name);
            let is_unspeakable = name.is_none_or(|name| name.iter().any(|c| b"* ".contains(c)));
            word >= RESERVED_GLOBALS
                && is_unspeakable
                && !self.is_local(word)
                && !self.is_constant(word)
        };
        let sizes = function.parameters();
        let first = function.first_local.saturating_add(sizes.iter().sum::<u8>().into());
        let code = if sizes.len() == MAX_PARAMETERS { self.code(function) } else { &[] };
        let copies = code.iter().take(REACH).scan(first, |next, statement| {
            let (Form::Move(size), [from, to, _]) = (statement.op.form(), statement.operands)
            else {
                return None;
            };
            let is_next = to == std::mem::replace(next, to + u32::from(size));
            (is_next && is_slot(from)).then_some((from, size))
        });
        copies.collect()
    }

    /// What a function returns, if that is known; `Void` for nothing.
    pub fn result(&self, function: &Function) -> Option<Type> {
        self.result_within(function, MAX_DEPTH)
    }

    fn result_within(&self, function: &Function, depth: u32) -> Option<Type> {
        let code = function.code().map(|_| self.code(function))?;
        let returns_value =
            |&at: &usize| code[at].op == Opcode::RETURN && code[at].operands[0] != 0;
        let returns: Vec<usize> = (0..code.len()).filter(returns_value).collect();
        let Some(&first) = returns.first() else { return Some(Type::Void) };
        let value = |&at: &usize| self.value(&code[..at], code[at].operands[0]);
        returns.iter().find_map(value).or_else(|| {
            let call =
                code[..first].last().filter(|it| matches!(it.op.form(), Form::Call { .. }))?;
            let callee = &self.dat.functions[self.function_in(call.operands[0])? as usize];
            self.result_within(callee, depth.checked_sub(1)?).filter(|&ty| ty != Type::Void)
        })
    }

    fn code(&self, function: &Function) -> &[Statement] {
        let extent = self.extents.of(function).unwrap_or_default();
        self.dat.statements.get(extent.start as usize..extent.end as usize).unwrap_or_default()
    }

    /// The type of what `global` holds after `code`.
    fn value(&self, code: &[Statement], global: u32) -> Option<Type> {
        if global == RETURN {
            return None;
        }
        let writes = |statement: &&Statement| {
            statement.roles().any(|(role, at)| matches!(role, Role::Write(_)) && at == global)
        };
        let written = code.iter().rev().find(writes).and_then(|statement| produced(statement.op));
        written.or_else(|| Some(self.globals.get(global, true)?.ty))
    }
}

/// The type that some statements first take a global for, before they write it.
fn first_use(code: &[Statement], global: u32) -> Option<Type> {
    let statements = code.iter().take(REACH);
    let operands = statements.flat_map(|s| s.roles().enumerate().map(move |operand| (s, operand)));
    operands
        .filter(|(_, (_, (role, word)))| role.is_global() && *word == global)
        .take_while(|(_, (_, (role, _)))| !matches!(role, Role::Write(_)))
        .find_map(|(statement, (position, _))| operand_type(statement.op, position))
}

/// The type of an operand, where the opcode settles it. The float opcodes move anything.
fn operand_type(opcode: Opcode, position: usize) -> Option<Type> {
    use Form::*;
    Some(match (opcode.form(), position) {
        (Call { .. }, 0) | (State, 1) => Type::Function,
        (LoadField(_) | StoreField(_) | FieldAddress | ThinkTime, 0) => Type::Entity,
        (LoadField(_) | StoreField(_) | FieldAddress, 1) => Type::Field,
        (GlobalAddress | LoadPointer(..) | LoadArray(_), 1) | (StorePointer(..), 2) => Type::Int,
        (LoadPointer(..), 0) | (StorePointer(..) | UpdatePointer { .. }, 1) => Type::Pointer,
        (Convert(Op::IntToFloat) | StorePointer(_, Some(Op::IntToFloat)), 0) => Type::Int,
        (Convert(Op::FloatToInt), 1) => Type::Int,
        (Compute(_), 2) | (FetchArray(_), 1) => return None,
        (Compute(operation), _) if takes_int(operation, position) => Type::Int,
        _ => return subject(opcode),
    })
}

fn takes_int(Operation { op, casts }: Operation, position: usize) -> bool {
    use Op::*;
    let is_for_ints = matches!(op, AddI | SubI | MulI | DivI | IntToFloat | AndI | OrI | NotI)
        || matches!(op, BitAndI | BitOrI | BitXorI | ShiftLeftI | ShiftRightI)
        || matches!(op, EqI | NeI | LtI | LeI | GtI | GeI);
    casts[position] == if is_for_ints { Cast::Keep } else { Cast::Float }
}

/// The type that an opcode moves or compares, where it shares its form with those for other types.
fn subject(opcode: Opcode) -> Option<Type> {
    use Opcode as O;
    Some(match opcode {
        O::LOAD_S | O::STORE_S | O::STOREP_S | O::LOADA_S | O::LOADP_S | O::FETCH_GBL_S => {
            Type::String
        }
        O::EQ_S | O::NE_S | O::NOT_S | O::SWITCH_S | O::IF_S | O::IFNOT_S | O::STOREF_S => {
            Type::String
        }
        O::LOAD_ENT | O::STORE_ENT | O::STOREP_ENT | O::LOADA_ENT | O::LOADP_ENT => Type::Entity,
        O::EQ_E | O::NE_E | O::NOT_ENT | O::SWITCH_E | O::FETCH_GBL_E => Type::Entity,
        O::LOAD_FNC | O::STORE_FNC | O::STOREP_FNC | O::LOADA_FNC | O::LOADP_FNC => Type::Function,
        O::EQ_FNC | O::NE_FNC | O::NOT_FNC | O::SWITCH_FNC | O::FETCH_GBL_FNC => Type::Function,
        O::LOAD_FLD | O::STORE_FLD | O::STOREP_FLD | O::LOADA_FLD | O::LOADP_FLD => Type::Field,
        O::LOAD_I | O::STORE_I | O::STOREP_I | O::LOADA_I | O::LOADP_I => Type::Int,
        O::SWITCH_I | O::STOREF_I => Type::Int,
        _ => return None,
    })
}

/// The type that one of id's opcodes writes. id's compiler saves any one-word value with `STORE_F`.
fn produced(opcode: Opcode) -> Option<Type> {
    let of_width = |width| Some(if width == 3 { Type::Vector } else { Type::Float });
    match opcode.form() {
        _ if !opcode.is_original() => None,
        Form::Compute(step) => of_width(step.op.widths()[2]),
        Form::LoadField(width) => subject(opcode).or(of_width(width)),
        _ => subject(opcode),
    }
}
