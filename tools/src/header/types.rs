//! Recovers what a compiled file does not record: the types of parameters, results and fields.

use std::collections::HashMap;

use multiprogs_dat::{Extents, Form, Function, Op, Opcode, Progs, RETURN, Role, Statement, Type};

/// How far a `return f()` is followed from function to function.
const MAX_DEPTH: u32 = 8;

/// The types that the defs and the code of one progs give away.
pub struct Types<'a> {
    progs: &'a Progs,
    /// By global. A vector wins over its own first component.
    declared: HashMap<u32, Type>,
    extents: Extents,
}

impl<'a> Types<'a> {
    pub fn new(progs: &'a Progs) -> Self {
        let typed = progs.global_defs.iter().filter(|def| def.ty != Type::Void);
        let declared = typed.rev().map(|def| (def.offset, def.ty)).collect();
        Types { progs, declared, extents: Extents::new(progs) }
    }

    /// The type of each parameter, where it is known.
    pub fn parameters(&self, function: &Function) -> Vec<Option<Type>> {
        let mut next = function.first_local;
        let parameter = |&size: &u8| {
            let offset = next;
            next = next.saturating_add(size.into());
            // Compilers overlap the locals of different functions, and then drop their defs.
            let declared = self.declared.get(&offset).filter(|ty| ty.width() == 1).copied();
            if size == 3 { Some(Type::Vector) } else { declared }
        };
        function.parameters().iter().map(parameter).collect()
    }

    /// What a function returns, if that is known; `Void` for nothing.
    pub fn result(&self, function: &Function) -> Option<Type> {
        self.result_within(function, MAX_DEPTH)
    }

    fn result_within(&self, function: &Function, depth: u32) -> Option<Type> {
        let code = self.code(function)?;
        let returns_value =
            |&at: &usize| code[at].op == Opcode::RETURN && code[at].operands[0] != 0;
        let mut returns = (0..code.len()).filter(returns_value).peekable();
        if returns.peek().is_none() {
            return Some(Type::Void);
        }
        let returns: Vec<usize> = returns.collect();
        let value = |&at: &usize| self.value(&code[..at], code[at].operands[0]);
        returns.iter().find_map(value).or_else(|| {
            let callee = self.last_callee(&code[..returns[0]])?;
            self.result_within(callee, depth.checked_sub(1)?).filter(|&ty| ty != Type::Void)
        })
    }

    fn code(&self, function: &Function) -> Option<&'a [Statement]> {
        let extent = self.extents.of(function)?;
        self.progs.statements.get(extent.start as usize..extent.end as usize)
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
        written.or_else(|| self.declared.get(&global).copied())
    }

    fn last_callee(&self, code: &[Statement]) -> Option<&'a Function> {
        let call = code.last().filter(|last| matches!(last.op.form(), Form::Call { .. }))?;
        let number = *self.progs.globals.get(call.operands[0] as usize)?;
        self.progs.functions.get(number as usize)
    }
}

/// The type that an opcode writes. id's compiler saves any one-word value with `STORE_F`.
fn produced(opcode: Opcode) -> Option<Type> {
    match (opcode, opcode.form()) {
        (Opcode::LOAD_F, _) => Some(Type::Float),
        (Opcode::LOAD_S | Opcode::STORE_S, _) => Some(Type::String),
        (Opcode::LOAD_ENT | Opcode::STORE_ENT, _) => Some(Type::Entity),
        (Opcode::LOAD_V, _) => Some(Type::Vector),
        (_, Form::Compute(step)) if opcode.is_original() => Some(of_width(step.op)),
        _ => None,
    }
}

fn of_width(op: Op) -> Type {
    if op.widths()[2] == 3 { Type::Vector } else { Type::Float }
}
