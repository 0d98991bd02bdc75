//! Turns the defs and functions of a compiled progs into QuakeC declarations.

use std::collections::{HashMap, HashSet};

use bstr::ByteSlice;
use multiprogs_dat::analysis::{Analysis, Entry};
use multiprogs_dat::{Body, Family, Function, Progs, Quoted, Type};

/// What a declaration declares, in the order that a header lists them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Constant,
    Field,
    Global,
    Builtin,
    Function,
}

pub struct Declaration {
    pub kind: Kind,
    pub name: String,
    pub text: String,
}

/// Everything in a progs that has a name. Of two things with one name, the first is kept.
pub fn declarations(progs: &Progs) -> Vec<Declaration> {
    let reader = Reader(Analysis::new(progs));
    let fields = group(reader.0.fields.named()).into_iter().filter_map(|named| {
        let text = format!(".{} {};", type_name(named.def.ty)?, named.declarator());
        Some(Declaration { kind: Kind::Field, name: named.name.to_owned(), text })
    });
    let defs = reader.0.globals.named().into_iter().filter(|def| !reader.0.is_local(def.offset));
    let globals = group(defs).into_iter().filter_map(|named| reader.global(&named));
    let functions = progs.functions.iter().filter_map(|function| {
        Some(reader.function(identifier(progs.string(function.name))?, function))
    });
    // These have fixed places, and so can be bound even if their names were stripped.
    let system = progs.family().into_iter().flat_map(Family::globals);
    let entry_points = system.filter(|def| def.ty == Type::Function).map(|def| Declaration {
        kind: Kind::Function,
        name: def.name.to_owned(),
        text: format!("shared var void() {};", def.name),
    });
    let mut seen = HashSet::new();
    let all = entry_points.chain(fields).chain(globals).chain(functions);
    all.filter(|new| seen.insert(new.name.clone())).collect()
}

/// A variable or an array of them.
struct Named<'a> {
    name: &'a str,
    def: Entry<'a>,
    length: Option<u32>,
}

impl Named<'_> {
    fn declarator(&self) -> String {
        self.length.map_or(self.name.to_owned(), |length| format!("{}[{length}]", self.name))
    }
}

/// Joins the elements of arrays, and leaves out the members of structs.
fn group<'a>(defs: impl IntoIterator<Item = Entry<'a>>) -> Vec<Named<'a>> {
    let mut all: Vec<Named> = Vec::new();
    let mut places = HashMap::new();
    for def in defs {
        let Some((name, index)) = def.name.and_then(split_index) else { continue };
        let place = *places.entry(name).or_insert(all.len());
        if place == all.len() {
            all.push(Named { name, def, length: None });
        }
        all[place].length = all[place].length.max(index.map(|last| last.saturating_add(1)));
    }
    all
}

fn split_index(name: &[u8]) -> Option<(&str, Option<u32>)> {
    match name.strip_suffix(b"]").and_then(|name| name.split_once_str("[")) {
        Some((name, index)) => Some((identifier(name)?, Some(index.to_str().ok()?.parse().ok()?))),
        None => Some((identifier(name)?, None)),
    }
}

fn identifier(name: &[u8]) -> Option<&str> {
    let is_word = name.iter().all(|&c| c.is_ascii_alphanumeric() || c == b'_');
    let is_name = is_word && !name.first()?.is_ascii_digit();
    name.to_str().ok().filter(|_| is_name)
}

fn type_name(ty: Type) -> Option<&'static str> {
    match ty {
        Type::Float => Some("float"),
        Type::Vector => Some("vector"),
        Type::String => Some("string"),
        Type::Entity => Some("entity"),
        Type::Function => Some("void(...)"),
        Type::Int => Some("__int"),
        Type::Void | Type::Field | Type::Pointer | Type::Other(_) => None,
    }
}

struct Reader<'a>(Analysis<'a>);

impl Reader<'_> {
    fn global(&self, named: &Named) -> Option<Declaration> {
        let (name, def) = (named.name.to_owned(), &named.def);
        let (ty, value) = (type_name(def.ty)?, self.0.dat.globals[def.offset as usize]);
        let is_fixed = named.length.is_none() && !self.0.is_written(def.offset);
        if def.ty == Type::Function && is_fixed && value != 0 {
            return Some(self.function(&name, self.0.dat.functions.get(value as usize)?));
        }
        // A file does not say what is a constant, but authors do, with capitals.
        let is_constant = is_fixed && !def.is_set_outside && !name.contains(char::is_lowercase);
        Some(match self.literal(def).filter(|_| is_constant) {
            Some(literal) => {
                let text = format!("const {ty} {name} = {literal};");
                Declaration { kind: Kind::Constant, name, text }
            }
            None => {
                let var = if def.ty == Type::Function { "var " } else { "" };
                let text = format!("shared {var}{ty} {};", named.declarator());
                Declaration { kind: Kind::Global, name, text }
            }
        })
    }

    fn literal(&self, def: &Entry) -> Option<String> {
        let words = self.0.dat.initial(def.offset);
        let float = |index: usize| Some(f32::from_bits(words[index])).filter(|x| x.is_finite());
        match def.ty {
            Type::Float => Some(float(0)?.to_string()),
            Type::Vector => Some(format!("'{} {} {}'", float(0)?, float(1)?, float(2)?)),
            Type::String => Some(Quoted(self.0.dat.string(words[0])).to_string()),
            _ => None,
        }
    }

    fn function(&self, name: &str, function: &Function) -> Declaration {
        let any = |ty: Option<Type>| ty.and_then(type_name).unwrap_or("__variant");
        let (kind, text) = match function.body() {
            Body::Builtin(number) => (Kind::Builtin, format!("__variant(...) {name} = #{number};")),
            Body::Code(_) => {
                let result = match self.0.result(function) {
                    Some(Type::Void) => "void",
                    Some(Type::Function) => "__variant",
                    other => any(other),
                };
                let parameters: Vec<_> =
                    self.0.parameters(function).into_iter().map(|it| any(it.ty)).collect();
                let parameters = parameters.join(", ");
                (Kind::Function, format!("shared var {result}({parameters}) {name};"))
            }
        };
        Declaration { kind, name: name.to_owned(), text }
    }
}
