//! Turns the defs and functions of a compiled progs into QuakeC declarations.

use std::collections::{HashMap, HashSet};

use bstr::ByteSlice;
use multiprogs_dat::{Body, Def, Family, Function, Progs, Quoted, Role, Type};

use super::types::Types;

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
    let reader = Reader::new(progs);
    let fields = group(progs, progs.field_defs.iter()).into_iter().filter_map(|named| {
        let text = format!(".{} {};", type_name(named.def.ty)?, named.declarator());
        Some(Declaration { kind: Kind::Field, name: named.name.to_owned(), text })
    });
    let defs = progs.global_defs.iter().filter(|def| !reader.framed[def.offset as usize]);
    let globals = group(progs, defs).into_iter().filter_map(|named| reader.global(&named));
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
    def: &'a Def,
    length: Option<u32>,
}

impl Named<'_> {
    fn declarator(&self) -> String {
        self.length.map_or(self.name.to_owned(), |length| format!("{}[{length}]", self.name))
    }
}

/// Joins the elements of arrays, and leaves out the components of vectors and members of structs.
fn group<'a>(progs: &'a Progs, defs: impl Iterator<Item = &'a Def>) -> Vec<Named<'a>> {
    let mut all: Vec<Named> = Vec::new();
    let mut places = HashMap::new();
    for def in defs {
        let Some((name, index)) = split_index(progs.string(def.name)) else { continue };
        let place = *places.entry(name).or_insert(all.len());
        if place == all.len() {
            all.push(Named { name, def, length: None });
        }
        all[place].length = all[place].length.max(index.map(|last| last.saturating_add(1)));
    }
    let is_vector = |named: &&Named| named.def.ty == Type::Vector;
    let components = all
        .iter()
        .filter(is_vector)
        .flat_map(|vector| ['x', 'y', 'z'].map(|axis| format!("{}_{axis}", vector.name)));
    let components: HashSet<String> = components.collect();
    all.retain(|named| !components.contains(named.name));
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
    let is_name = is_word && !name.first()?.is_ascii_digit() && name != b"IMMEDIATE";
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

struct Reader<'a> {
    progs: &'a Progs,
    types: Types<'a>,
    /// By global: whether it is a function's own.
    framed: Vec<bool>,
    written: HashSet<u32>,
}

impl<'a> Reader<'a> {
    fn new(progs: &'a Progs) -> Self {
        let mut framed = vec![false; progs.globals.len()];
        for function in progs.functions.iter().filter(|f| matches!(f.body(), Body::Code(_))) {
            let frame = function.frame();
            framed.iter_mut().skip(frame.start as usize).take(frame.len()).for_each(|f| *f = true);
        }
        let operands = progs.statements.iter().flat_map(|statement| statement.roles());
        let writes = operands.filter(|(role, _)| matches!(role, Role::Write(_) | Role::Update(_)));
        let written = writes.map(|(_, global)| global).collect();
        Reader { progs, types: Types::new(progs), framed, written }
    }

    fn global(&self, named: &Named) -> Option<Declaration> {
        let (name, def) = (named.name.to_owned(), named.def);
        let (ty, value) = (type_name(def.ty)?, self.progs.globals[def.offset as usize]);
        let is_fixed = named.length.is_none() && !self.written.contains(&def.offset);
        if def.ty == Type::Function && is_fixed && value != 0 {
            return Some(self.function(&name, self.progs.functions.get(value as usize)?));
        }
        // A file does not say what is a constant, but authors do, with capitals.
        let is_constant = is_fixed && !def.saved && !name.contains(char::is_lowercase);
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

    fn literal(&self, def: &Def) -> Option<String> {
        let word = |index: u32| self.progs.globals.get((def.offset + index) as usize).copied();
        let float = |index| word(index).map(f32::from_bits).filter(|x| x.is_finite());
        match def.ty {
            Type::Float => Some(float(0)?.to_string()),
            Type::Vector => Some(format!("'{} {} {}'", float(0)?, float(1)?, float(2)?)),
            Type::String => Some(Quoted(self.progs.string(word(0)?)).to_string()),
            _ => None,
        }
    }

    fn function(&self, name: &str, function: &Function) -> Declaration {
        let any = |ty: Option<Type>| ty.and_then(type_name).unwrap_or("__variant");
        let (kind, text) = match function.body() {
            Body::Builtin(number) => (Kind::Builtin, format!("__variant(...) {name} = #{number};")),
            Body::Code(_) => {
                let result = match self.types.result(function) {
                    Some(Type::Void) => "void",
                    Some(Type::Function) => "__variant",
                    other => any(other),
                };
                let parameters: Vec<_> =
                    self.types.parameters(function).into_iter().map(any).collect();
                let parameters = parameters.join(", ");
                (Kind::Function, format!("shared var {result}({parameters}) {name};"))
            }
        };
        Declaration { kind, name: name.to_owned(), text }
    }
}
