//! Which statements call a function, or hand it on to be called later.

use anyhow::{Result, ensure};
use multiprogs_dat::{Form, Role, Statement, Type, escaped};
use serde::Serialize;

use crate::listing::Names;

#[derive(Serialize)]
pub struct Caller {
    pub function: String,
    pub kind: Kind,
    pub statement: u32,
    pub file: Option<String>,
    pub line: Option<u32>,
}

#[derive(Serialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Call,
    /// It is stored, passed or compared: `self.think = f`.
    Reference,
}

/// The globals that a statement reads.
fn reads(statement: &Statement) -> impl Iterator<Item = u32> {
    let read = statement.roles().filter(|(role, _)| matches!(role, Role::Read(_) | Role::ReadAny));
    read.map(|(_, word)| word)
}

/// The function that each such use in the whole progs is of.
pub fn functions(names: &Names) -> impl Iterator<Item = u32> {
    names.dat.statements.iter().flat_map(reads).filter_map(|word| names.function_in(word))
}

/// The uses of a function, which may be one that an addon only imports.
pub fn callers(names: &Names, wanted: &str) -> Result<Vec<Caller>> {
    let (dat, outline, globals) = (names.dat, &names.outline, &names.globals);
    let functions = outline.find(wanted);
    let holds_it = |word| {
        let is_named = || {
            !names.is_local(word) && globals.name(word, false).is_some_and(|name| name == wanted)
        };
        names.function_in(word).is_some_and(|held| functions.contains(&held))
            || names.type_of(word) == Some(Type::Function) && is_named()
    };
    let holders: Vec<bool> = (0..dat.globals.len() as u32).map(holds_it).collect();
    ensure!(!functions.is_empty() || holders.contains(&true), outline.no_such(wanted));

    let is_use =
        |(_, statement): &(u32, &Statement)| reads(statement).any(|word| holders[word as usize]);
    let caller = |(at, statement): (u32, &Statement)| {
        let function = outline.owner(at)?;
        let is_call = matches!(statement.op.form(), Form::Call { .. })
            && holders[statement.operands[0] as usize];
        Some(Caller {
            function: outline.name(function).into_owned(),
            kind: if is_call { Kind::Call } else { Kind::Reference },
            statement: at,
            file: outline.file(function).map(|file| escaped(file).into_owned()),
            line: dat.line(at),
        })
    };
    Ok((0..).zip(&dat.statements).filter(is_use).filter_map(caller).collect())
}
