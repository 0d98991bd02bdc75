//! Which statements call a function, write a field or a global, or use a string.

use std::ops::Range;

use anyhow::{Result, bail, ensure};
use bstr::ByteSlice;
use multiprogs_dat::analysis::{Defs, Use, stem};
use multiprogs_dat::{Form, Quoted, Role, Statement, Type, escaped, nearest};
use serde::Serialize;

use crate::listing::Names;

/// How far after taking a field's address the store through it is looked for.
const REACH: usize = 200;

/// A statement that was searched for.
#[derive(Serialize)]
pub struct Usage {
    pub function: String,
    pub kind: Kind,
    pub statement: u32,
    pub file: Option<String>,
    pub line: Option<u32>,
    /// The whole of the string that it uses, as QuakeC would write it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub string: Option<String>,
}

#[derive(Serialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Call,
    Write,
    /// It is stored, passed or compared: `self.think = f`.
    Reference,
}

impl Usage {
    fn new(names: &Names, statement: u32, kind: Kind) -> Option<Usage> {
        let function = names.outline.owner(statement)?;
        Some(Usage {
            function: names.outline.name(function).into_owned(),
            kind,
            statement,
            file: names.outline.file(function).map(|file| escaped(file).into_owned()),
            line: names.dat.line(statement),
            string: None,
        })
    }
}

/// The statements that `kind_of` has a kind for.
fn search(names: &Names, kind_of: impl Fn(u32, &Statement) -> Option<Kind>) -> Vec<Usage> {
    let statements = (0..).zip(&names.dat.statements);
    statements.filter_map(|(at, it)| Usage::new(names, at, kind_of(at, it)?)).collect()
}

/// The globals that a statement reads.
fn reads(statement: &Statement) -> impl Iterator<Item = u32> + use<> {
    let read = statement.roles().filter(|(role, _)| matches!(role, Role::Read(_) | Role::ReadAny));
    read.map(|(_, word)| word)
}

/// The function that each such use in the whole progs is of.
pub fn functions(names: &Names) -> impl Iterator<Item = u32> {
    names.dat.statements.iter().flat_map(reads).filter_map(|word| names.function_in(word))
}

/// The uses of a function, which may be one that an addon only imports.
pub fn callers(names: &Names, wanted: &str) -> Result<Vec<Usage>> {
    let functions = names.outline.find(wanted);
    let holds_it = |word| {
        let is_named = || {
            !names.is_local(word) && names.globals.name(word, false).is_some_and(|it| it == wanted)
        };
        names.function_in(word).is_some_and(|held| functions.contains(&held))
            || names.type_of(word) == Some(Type::Function) && is_named()
    };
    let holders: Vec<bool> = (0..names.dat.globals.len() as u32).map(holds_it).collect();
    ensure!(!functions.is_empty() || holders.contains(&true), names.outline.no_such(wanted));
    Ok(search(names, |_, statement| match statement.op.form() {
        Form::Call { .. } if holders[statement.operands[0] as usize] => Some(Kind::Call),
        _ => reads(statement).any(|word| holders[word as usize]).then_some(Kind::Reference),
    }))
}

/// The writes to a field, or to a global if no field has the name. A dot before it means a field.
pub fn writers(names: &Names, wanted: &str) -> Result<Vec<Usage>> {
    let bare = wanted.trim_start_matches('.');
    let is_global = |word| !wanted.starts_with('.') && !names.is_local(word);
    if let Some(words) = words_named(&names.fields, bare, |_| true) {
        return Ok(search(names, |at, statement| field_use(names, at, statement, &words)));
    }
    let Some(words) = words_named(&names.globals, bare, is_global) else {
        let globals = names.globals.named().into_iter().filter(|it| is_global(it.offset));
        let known = names.fields.named().into_iter().chain(globals).filter_map(|it| it.name);
        let near = nearest(bare, known).first().map(|near| format!("; did you mean {near}?"));
        bail!("there is no field or global {wanted}{}", near.unwrap_or_default());
    };
    Ok(search(names, |_, statement| {
        statement.roles().find_map(|(role, word)| match (role, statement.op.form()) {
            (Role::Write(width) | Role::Update(width), _) => {
                overlaps(&words, word, width).then_some(Kind::Write)
            }
            (Role::Base, Form::GlobalAddress) => words.contains(&word).then_some(Kind::Reference),
            _ => None,
        })
    }))
}

/// The words of a variable, of a whole array or struct, or of a vector's component.
fn words_named(defs: &Defs, name: &str, keep: impl Fn(u32) -> bool) -> Option<Range<u32>> {
    let mut named = defs.named();
    named.retain(|entry| keep(entry.offset));
    let is_it = |own: &[u8]| [own, stem(own)].contains(&name.as_bytes());
    let parts = named.iter().filter(|entry| entry.name.is_some_and(is_it));
    let whole = parts.map(|entry| entry.offset..entry.offset + entry.ty.width());
    whole.reduce(|first, last| first.start..last.end).or_else(|| {
        let mut words = named.iter().flat_map(|it| it.offset..it.offset + it.ty.width());
        let word = words.find(|&word| defs.name(word, false).is_some_and(|own| own == name))?;
        Some(word..word + 1)
    })
}

fn overlaps(words: &Range<u32>, first: u32, width: u8) -> bool {
    first < words.end && words.start < first.saturating_add(width.into())
}

/// Whether a statement writes these words of an entity, or hands their field on.
fn field_use(names: &Names, at: u32, statement: &Statement, words: &Range<u32>) -> Option<Kind> {
    let names_it = |word: u32, width| {
        let is_field = names.uses[word as usize].contains(Use::FIELD)
            || names.type_of(word) == Some(Type::Field);
        is_field && !names.is_written(word) && overlaps(words, names.dat.initial(word)[0], width)
    };
    let any_of = |fields: [&str; 3]| {
        let is_one = |word| names.fields.name(word, false).is_some_and(|it| fields.contains(&&*it));
        words.clone().any(is_one)
    };
    let [_, field, pointer] = statement.operands;
    let writes = match statement.op.form() {
        Form::StoreField(width) => names_it(field, width),
        Form::FieldAddress => names_it(field, 3) && names_it(field, stored(names, at, pointer)),
        Form::State | Form::CycleState { weapon: false } => any_of(["frame", "think", "nextthink"]),
        Form::CycleState { weapon: true } => any_of(["weaponframe", "think", "nextthink"]),
        Form::ThinkTime => any_of(["nextthink"; 3]),
        Form::Move(_) | Form::Call { .. } if reads(statement).any(|word| names_it(word, 1)) => {
            return Some(Kind::Reference);
        }
        _ => false,
    };
    writes.then_some(Kind::Write)
}

/// How many words go through the pointer that a statement makes. Only that tells a vector from its
/// first component.
fn stored(names: &Names, at: u32, pointer: u32) -> u8 {
    let after = names.dat.statements[at as usize..].iter().take(REACH);
    let mut stores = after.filter(|statement| statement.operands[1] == pointer);
    let width = stores.find_map(|statement| match statement.op.form() {
        Form::StorePointer(width, _) => Some(width),
        Form::UpdatePointer { op, .. } => Some(op.widths()[0]),
        _ => None,
    });
    width.unwrap_or(1)
}

/// The uses of every string constant that has a text in it, in any letter case.
pub fn string_users(names: &Names, text: &str) -> Vec<Usage> {
    let (dat, wanted) = (names.dat, text.to_ascii_lowercase());
    // Many globals may point into one long string, so the text is searched for only once.
    let strings = dat.strings.to_ascii_lowercase();
    let hits: Vec<usize> = strings.find_iter(&wanted).collect();
    let ends: Vec<usize> = strings.find_iter(b"\0").collect();
    let next = |all: &[usize], from| all.get(all.partition_point(|&at| at < from)).copied();
    let has_it = |word: u32| {
        let start = dat.initial(word)[0] as usize;
        let is_string = match names.type_of(word) {
            Some(ty) => ty == Type::String,
            None => !names.is_written(word) && strings.get(start.wrapping_sub(1)) == Some(&0),
        };
        let ends_later = |hit| next(&ends, start).is_none_or(|end| hit < end);
        is_string && start != 0 && next(&hits, start).is_some_and(ends_later)
    };
    let statements = (0..).zip(&dat.statements);
    let uses = statements.flat_map(|(at, it)| reads(it).map(move |word| (at, word)));
    let usage = |(at, word)| {
        let string = Some(Quoted(dat.name(dat.initial(word)[0])).to_string());
        Some(Usage { string, ..Usage::new(names, at, Kind::Reference)? })
    };
    uses.filter(|&(_, word)| has_it(word)).filter_map(usage).collect()
}
