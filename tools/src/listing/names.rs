//! What to call each operand. A name that begins with `$` is ours, for a word that has none.

use std::borrow::Cow;
use std::ops::Deref;

use multiprogs_dat::analysis::{Analysis, Entry, Parameter, stem};
use multiprogs_dat::{
    Form, PARAMETERS, Progs, Quoted, RESERVED_GLOBALS, RETURN, Role, Statement, Type, Words,
    escaped, looks_like_float, number_text,
};
use multiprogs_vm::Vm;

use super::outline::Outline;

/// The analysis of a file, and what to call the things in it.
pub struct Names<'a> {
    analysis: Analysis<'a>,
    pub outline: Outline<'a>,
}

impl<'a> Deref for Names<'a> {
    type Target = Analysis<'a>;

    fn deref(&self) -> &Analysis<'a> {
        &self.analysis
    }
}

/// A global as an operand. A literal has only a value, and a variable only a name.
pub struct Operand<'a> {
    pub name: Option<Cow<'a, str>>,
    pub value: Option<Cow<'a, str>>,
}

/// A parameter, a local or another variable among the globals.
#[derive(Clone)]
pub struct Local {
    pub name: String,
    /// `None` if nothing in the file tells.
    pub ty: Option<Type>,
    pub word: u32,
}

impl<'a> Names<'a> {
    /// `vm` knows the names of builtins that the file has lost.
    pub fn new(dat: &'a Progs, vm: &Vm) -> Self {
        Names { analysis: Analysis::new(dat), outline: Outline::new(dat, vm) }
    }

    /// An operand of a statement of a function. Its role must be that of a global.
    pub fn operand(&self, function: u32, statement: &Statement, position: usize) -> Operand<'a> {
        let (role, word) = (statement.op.roles()[position], statement.operands[position]);
        let wide = matches!(role, Role::Read(3) | Role::Write(3) | Role::Update(3) | Role::ReadAny);
        if word < RESERVED_GLOBALS {
            return Operand { name: Some(reserved(word)), value: None };
        }
        let (entry, name) = (self.globals.get(word, wide), self.globals.name(word, wide));
        if !self.is_constant(word) {
            let name = name.unwrap_or_else(|| self.stand_in(function, word));
            return Operand { name: Some(name), value: None };
        }
        let moves_anything = role == Role::ReadAny
            || matches!(statement.op.form(), Form::Move(_))
                && statement.operands[1] < RESERVED_GLOBALS;
        let is_vector = wide && (!moves_anything || self.looks_like_vector(word));
        let ty = entry.map(|entry| entry.ty).or(is_vector.then_some(Type::Vector));
        let (ty, value) = (ty.or(self.used_as(word)), self.dat.initial(word));
        match (ty, name) {
            (Some(Type::Field), Some(name)) => Operand::named(format!(".{name}").into()),
            (Some(Type::Field), None) => Operand::named(self.field(value[0], is_wide(statement))),
            (Some(Type::Function), None) if value[0] != 0 => {
                Operand::named(self.outline.name(value[0]))
            }
            (Some(Type::Function | Type::Entity), Some(name)) => Operand::named(name),
            (_, Some(name)) if value == [0; 3] && self.is_local(word) => Operand::named(name),
            (ty, name) => Operand { name, value: Some(self.literal(ty, value)) },
        }
    }

    /// A value of this file, as QuakeC would write it. A guess at its type ends in `?`.
    pub fn literal(&self, ty: Option<Type>, value: Words) -> Cow<'a, str> {
        let [first, ..] = value;
        let before = (first as usize).checked_sub(1).and_then(|at| self.dat.strings.get(at));
        match ty {
            Some(Type::String | Type::Function) if first == 0 => "__NULL__".into(),
            Some(Type::Entity) if first == 0 => "world".into(),
            Some(Type::String) => Quoted(self.dat.string(first)).to_string().into(),
            Some(Type::Function) => self.outline.name(first),
            Some(Type::Field) => self.field(first, true),
            None if !looks_like_float(first) && before == Some(&0) => {
                format!("{}?", Quoted(self.dat.string(first))).into()
            }
            _ => number_text(ty, value).into(),
        }
    }

    fn field(&self, offset: u32, wide: bool) -> Cow<'a, str> {
        match self.fields.name(offset, wide) {
            Some(name) => format!(".{name}").into(),
            None => format!(".${offset}").into(),
        }
    }

    fn stand_in(&self, function: u32, word: u32) -> Cow<'a, str> {
        let frame = self.dat.functions[function as usize].frame();
        match frame.contains(&word) {
            true => format!("$local{}", word - frame.start).into(),
            false => format!("${word}").into(),
        }
    }

    /// The parameters of a function that has code.
    pub fn parameters(&self, function: u32) -> impl Iterator<Item = Local> {
        let declared = &self.dat.functions[function as usize];
        let parameters = self.analysis.parameters(declared).into_iter().filter(|it| it.size > 0);
        parameters.map(move |Parameter { word, size, ty }| Local {
            ty,
            ..self.local(function, word, size == 3)
        })
    }

    /// Its parameters and then its locals: those that have names, or else those that it writes.
    pub fn locals(&self, function: u32) -> Vec<Local> {
        let declared = &self.dat.functions[function as usize];
        let mut named = self.globals.named();
        named.retain(|entry| declared.frame().contains(&entry.offset));
        // Of several defs for a word the first counts, but FTE's compiler gives a whole array or
        // struct one before that of its first leaf.
        named.dedup_by(|next, kept| {
            if next.offset == kept.offset && next.name.map(stem) == kept.name {
                *kept = *next;
            }
            next.offset == kept.offset
        });
        // Defs tell more than the function table, which has a struct as a row of vectors.
        if !named.is_empty() {
            return named.into_iter().map(Local::from).collect();
        }
        let mut locals: Vec<_> = self.parameters(function).collect();
        let first = locals.last().map_or(0, |last| last.word + last.ty.map_or(1, Type::width));
        let written = declared.frame().filter(|&word| word >= first && !self.is_constant(word));
        locals.extend(written.map(|word| self.local(function, word, false)));
        locals
    }

    /// Only a def gives the type, as other functions may use the same word for something else.
    fn local(&self, function: u32, word: u32, is_vector: bool) -> Local {
        let declared = self.globals.get(word, false).map(|entry| entry.ty);
        let name = self.globals.name(word, is_vector);
        Local {
            name: name.unwrap_or_else(|| self.stand_in(function, word)).into_owned(),
            ty: if is_vector { Some(Type::Vector) } else { declared },
            word,
        }
    }
}

impl From<Entry<'_>> for Local {
    fn from(Entry { name, ty, offset, .. }: Entry) -> Local {
        Local { name: escaped(name.unwrap_or_default()).into_owned(), ty: Some(ty), word: offset }
    }
}

impl<'a> Operand<'a> {
    fn named(name: Cow<'a, str>) -> Self {
        Operand { name: Some(name), value: None }
    }
}

/// Whether a statement may mean a whole vector by a field, rather than its first component.
fn is_wide(statement: &Statement) -> bool {
    !matches!(statement.op.form(), Form::LoadField(1) | Form::StoreField(1))
}

/// The null word, the result and the arguments.
fn reserved(word: u32) -> Cow<'static, str> {
    let axis = |first: u32| ["", "_y", "_z"][(word - first) as usize % 3];
    match word {
        0 => "$null".into(),
        RETURN..PARAMETERS => format!("$result{}", axis(RETURN)).into(),
        _ => format!("$arg{}{}", (word - PARAMETERS) / 3, axis(PARAMETERS)).into(),
    }
}
