//! The functions, globals and fields of a progs.

use multiprogs_dat::analysis::Entry;
use multiprogs_dat::{Body, escaped};
use serde::Serialize;

use crate::listing::{Names, signature};

#[derive(Serialize)]
pub struct Function {
    pub number: u32,
    pub name: String,
    pub signature: String,
    pub builtin: Option<u32>,
    pub statements: usize,
    pub file: Option<String>,
    pub line: Option<u32>,
}

/// A global or a field.
#[derive(Serialize)]
pub struct Variable {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: String,
    pub offset: u32,
    /// What a global starts with, as QuakeC would write it, unless that is zero.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub shared: bool,
}

pub fn functions(names: &Names) -> Vec<Function> {
    let (dat, outline) = (names.dat, &names.outline);
    let listed = outline.functions().map(|(number, function)| Function {
        number,
        name: outline.name(number).into_owned(),
        signature: signature(names, number),
        builtin: if let Body::Builtin(builtin) = function.body() { Some(builtin) } else { None },
        statements: outline.code(number).len(),
        file: outline.file(number).map(|file| escaped(file).into_owned()),
        line: outline.code(number).next().and_then(|first| dat.line(first)),
    });
    listed.collect()
}

/// Variables and constants. Locals, functions and fields have their own lists.
pub fn globals(names: &Names) -> Vec<Variable> {
    let global = |entry: Entry| {
        let value = names.dat.initial(entry.offset);
        let is_set = value.iter().take(entry.ty.width() as usize).any(|&word| word != 0);
        let value = is_set.then(|| names.literal(Some(entry.ty), value).into_owned());
        Variable { value, ..variable(entry) }
    };
    let is_listed = |entry: &Entry| !names.is_local(entry.offset) && !names.is_declaration(entry);
    names.globals.named().into_iter().filter(is_listed).map(global).collect()
}

pub fn fields(names: &Names) -> Vec<Variable> {
    names.fields.named().into_iter().map(variable).collect()
}

fn variable(Entry { name, ty, offset, is_shared, .. }: Entry) -> Variable {
    let name = escaped(name.unwrap_or_default()).into_owned();
    Variable { name, ty: ty.to_string(), offset, value: None, shared: is_shared }
}
