//! What the statements of a progs give away about its globals, for when the defs are gone.

use std::ops::Range;

use multiprogs_dat::{Body, Form, Progs, Role, Statement, Type};

#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// A statement or a call may change it.
    pub is_written: bool,
    /// Some operand starts here.
    pub is_operand: bool,
    /// It is among the locals of a function.
    pub is_local: bool,
    /// The one-word type that an opcode takes it for.
    pub ty: Option<Type>,
}

/// The usage of every global, and of the two words that a vector may overhang them by.
pub fn survey(dat: &Progs) -> Vec<Usage> {
    let mut usage = vec![Usage::default(); dat.globals.len() + 2];
    for statement in &dat.statements {
        for (position, (role, word)) in statement.roles().enumerate() {
            let written = match role {
                Role::Write(width) | Role::Update(width) => width,
                Role::Base => 1,
                Role::Read(_) | Role::ReadAny => 0,
                Role::Unused | Role::Jump | Role::Literal => continue,
            };
            let words = &mut usage[word as usize..];
            words[..written.into()].iter_mut().for_each(|word| word.is_written = true);
            words[0].is_operand = true;
            // FTE's compiler uses the int opcodes on anything, so any other type says more.
            if matches!(words[0].ty, None | Some(Type::Int)) {
                words[0].ty = expected(statement, position).or(words[0].ty);
            }
        }
    }
    let code = dat.functions.iter().skip(1).filter(|f| matches!(f.body(), Body::Code(_)));
    let mut code: Vec<_> = code.collect();
    code.sort_unstable_by_key(|function| function.first_local);
    let mut marked = 0;
    for function in code {
        let (frame, parameters) = (function.frame(), function.parameters().iter().sum::<u8>());
        frame.clone().take(parameters.into()).for_each(|at| usage[at as usize].is_written = true);
        (marked.max(frame.start)..frame.end).for_each(|at| usage[at as usize].is_local = true);
        marked = marked.max(frame.end);
    }
    usage
}

/// The type that some statements first take a global for, before they write it.
pub fn first_use(dat: &Progs, code: Range<u32>, global: u32) -> Option<Type> {
    /// Any number of functions may share the same statements.
    const REACH: usize = 500;
    let statements = code.take(REACH).map(|at| &dat.statements[at as usize]);
    let operands = statements.flat_map(|s| s.roles().enumerate().map(move |operand| (s, operand)));
    operands
        .filter(|(_, (_, (role, word)))| role.is_global() && *word == global)
        .take_while(|(_, (_, (role, _)))| !matches!(role, Role::Write(_)))
        .find_map(|(statement, (position, _))| expected(statement, position))
}

/// The type of an operand, where the opcode settles it. The float opcodes move anything.
fn expected(statement: &Statement, position: usize) -> Option<Type> {
    use Form::*;
    Some(match (statement.op.form(), position) {
        (Call { .. }, 0) | (State, 1) => Type::Function,
        (LoadField(_) | StoreField(_) | FieldAddress | ThinkTime, 0) => Type::Entity,
        (LoadField(_) | StoreField(_) | FieldAddress, 1) => Type::Field,
        (GlobalAddress | LoadPointer(..) | LoadArray(_), 1) | (StorePointer(..), 2) => Type::Int,
        (LoadPointer(..), 0) | (StorePointer(..) | UpdatePointer { .. }, 1) => Type::Pointer,
        (Compute(_), 2) => return None,
        _ => match (statement.op.name()?.rsplit_once('_')?.1, position) {
            ("S", _) => Type::String,
            ("E" | "ENT", _) => Type::Entity,
            ("FLD", _) => Type::Field,
            ("FNC", _) => Type::Function,
            ("I", _) | ("IF" | "ITOF", 0) | ("FI", 1) => Type::Int,
            _ => return None,
        },
    })
}
