//! QuakeC's types after name look-up, and how they are laid out in words.

use std::rc::Rc;

use multiprogs_dat as dat;

use crate::arena::{Arena, Key, keys};
use crate::names::{Names, Symbol};
use crate::program::Constant;
use crate::syntax::Name;

keys!(TypeId);

/// The type of whatever could not be checked. It fits anywhere, so one mistake gives one error.
pub const UNKNOWN: TypeId = TypeId::at(0);
pub const VOID: TypeId = TypeId::at(1);
pub const FLOAT: TypeId = TypeId::at(2);
pub const VECTOR: TypeId = TypeId::at(3);
pub const STRING: TypeId = TypeId::at(4);
pub const ENTITY: TypeId = TypeId::at(5);
pub const INT: TypeId = TypeId::at(6);
pub const VARIANT: TypeId = TypeId::at(7);
/// `.float`
pub const FLOAT_FIELD: TypeId = TypeId::at(8);
/// `void()`
pub const ACTION: TypeId = TypeId::at(9);

#[derive(Clone)]
pub enum Type {
    Unknown,
    Void,
    Float,
    Vector,
    String,
    Entity,
    Int,
    /// Three words that may be read as anything.
    Variant,
    /// Where in an entity a value lies. For an array or struct there is one such word for each of
    /// its own, because linking may scatter them.
    Field(TypeId),
    Pointer(TypeId),
    Function(Rc<Signature>),
    Array(TypeId, u32),
    Record(Rc<Record>),
}

pub struct Signature {
    pub result: TypeId,
    pub parameters: Vec<Parameter>,
    pub is_variadic: bool,
}

pub struct Parameter {
    pub name: Option<Name>,
    pub ty: TypeId,
    pub default: Option<Constant>,
    pub is_optional: bool,
    pub is_output: bool,
}

/// A struct or union. The members of nameless ones inside it count as its own.
#[derive(Default)]
pub struct Record {
    pub name: Option<Symbol>,
    pub members: Vec<Member>,
}

#[derive(Clone, Copy)]
pub struct Member {
    pub name: Name,
    pub ty: TypeId,
    pub offset: u32,
}

/// A part of a value that one statement can move: anything but an array or a struct.
#[derive(Clone, Copy)]
pub struct Leaf {
    pub offset: u32,
    pub ty: TypeId,
}

/// One step from a value towards one of its leaves.
#[derive(Clone, Copy)]
pub enum Step {
    Index(u32),
    Member(Symbol),
}

/// What it costs to hold or to walk a type.
#[derive(Clone, Copy)]
pub struct Extent {
    pub words: u32,
    /// More than `words` only in unions.
    pub leaves: u32,
    pub depth: u32,
}

pub struct Types {
    types: Arena<TypeId, Type>,
    extents: Vec<Extent>,
}

impl std::ops::Index<TypeId> for Types {
    type Output = Type;
    fn index(&self, id: TypeId) -> &Type {
        &self.types[id]
    }
}

impl Types {
    pub fn new() -> Types {
        use Type::*;
        let action = Function(Rc::new(Signature {
            result: VOID,
            parameters: Vec::new(),
            is_variadic: false,
        }));
        let mut types = Types { types: Arena::default(), extents: Vec::new() };
        for ty in [Unknown, Void, Float, Vector, String, Entity, Int, Variant, Field(FLOAT), action]
        {
            types.add(ty);
        }
        types
    }

    pub fn add(&mut self, ty: Type) -> TypeId {
        self.extents.push(self.measure(&ty));
        self.types.add(ty)
    }

    /// Fills in a struct that was added empty so that its members could point to it.
    pub fn complete(&mut self, id: TypeId, record: Record) {
        self.types[id] = Type::Record(Rc::new(record));
        self.extents[id.index()] = self.measure(&self.types[id]);
    }

    fn measure(&self, ty: &Type) -> Extent {
        let single =
            |words, below: Option<u32>| Extent { words, leaves: 1, depth: below.unwrap_or(0) + 1 };
        let depth = |ty: TypeId| self.extent(ty).depth;
        match ty {
            Type::Vector | Type::Variant => single(3, None),
            &Type::Field(value) if self.is_aggregate(value) => {
                Extent { depth: depth(value) + 1, ..self.extent(value) }
            }
            &Type::Field(inner) | &Type::Pointer(inner) => single(1, Some(depth(inner))),
            Type::Function(signature) => {
                let parameters = signature.parameters.iter().map(|parameter| parameter.ty);
                single(1, parameters.chain([signature.result]).map(depth).max())
            }
            &Type::Array(element, length) => {
                let Extent { words, leaves, depth } = self.extent(element);
                Extent {
                    words: words.saturating_mul(length),
                    leaves: leaves.saturating_mul(length),
                    depth: depth + 1,
                }
            }
            Type::Record(record) => record.members.iter().fold(
                Extent { words: 0, leaves: 0, depth: 1 },
                |all, member| {
                    let Extent { words, leaves, depth } = self.extent(member.ty);
                    Extent {
                        words: all.words.max(member.offset.saturating_add(words)),
                        leaves: all.leaves.saturating_add(leaves),
                        depth: all.depth.max(depth + 1),
                    }
                },
            ),
            _ => single(1, None),
        }
    }

    pub fn extent(&self, ty: TypeId) -> Extent {
        self.extents[ty.index()]
    }

    pub fn words(&self, ty: TypeId) -> u32 {
        self.extent(ty).words
    }

    pub fn is_aggregate(&self, ty: TypeId) -> bool {
        match self[ty] {
            Type::Array(..) | Type::Record(_) => true,
            Type::Field(value) => self.is_aggregate(value),
            _ => false,
        }
    }

    pub fn signature(&self, ty: TypeId) -> Option<Rc<Signature>> {
        if let Type::Function(signature) = &self[ty] { Some(Rc::clone(signature)) } else { None }
    }

    /// The type as a def records it.
    pub fn def_type(&self, ty: TypeId) -> dat::Type {
        match self[ty] {
            Type::Unknown | Type::Void | Type::Array(..) | Type::Record(_) => dat::Type::Void,
            Type::Float => dat::Type::Float,
            Type::Vector | Type::Variant => dat::Type::Vector,
            Type::String => dat::Type::String,
            Type::Entity => dat::Type::Entity,
            Type::Int => dat::Type::Int,
            Type::Field(_) => dat::Type::Field,
            Type::Pointer(_) => dat::Type::Pointer,
            Type::Function(_) => dat::Type::Function,
        }
    }

    /// Whether two types are the same but for the names and defaults of parameters.
    pub fn same(&self, a: TypeId, b: TypeId) -> bool {
        a == b
            || match (&self[a], &self[b]) {
                (Type::Unknown, _) | (_, Type::Unknown) => true,
                (&Type::Field(a), &Type::Field(b)) | (&Type::Pointer(a), &Type::Pointer(b)) => {
                    self.same(a, b)
                }
                (&Type::Array(a, a_length), &Type::Array(b, b_length)) => {
                    a_length == b_length && self.same(a, b)
                }
                (Type::Function(a), Type::Function(b)) => {
                    (a.is_variadic, a.parameters.len()) == (b.is_variadic, b.parameters.len())
                        && self.same(a.result, b.result)
                        && a.parameters
                            .iter()
                            .zip(&b.parameters)
                            .all(|(a, b)| self.same(a.ty, b.ty))
                }
                _ => false,
            }
    }

    /// Visits the leaves of `ty` in order, each with the steps that lead to it.
    pub fn walk(&self, ty: TypeId, visit: &mut impl FnMut(Leaf, &[Step])) {
        self.walk_from(Leaf { offset: 0, ty }, &mut Vec::new(), visit);
    }

    fn walk_from(&self, whole: Leaf, path: &mut Vec<Step>, visit: &mut impl FnMut(Leaf, &[Step])) {
        let mut descend = |step, offset, ty| {
            path.push(step);
            self.walk_from(Leaf { offset: whole.offset + offset, ty }, path, visit);
            path.pop();
        };
        match self[whole.ty] {
            Type::Array(element, length) => (0..length).for_each(|index| {
                descend(Step::Index(index), index * self.words(element), element)
            }),
            Type::Record(ref record) => record.members.iter().for_each(|member| {
                descend(Step::Member(member.name.symbol), member.offset, member.ty)
            }),
            _ => visit(whole, path),
        }
    }

    pub fn leaves(&self, ty: TypeId) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        self.walk(ty, &mut |leaf, _| leaves.push(leaf));
        leaves
    }

    /// The type as a message spells it.
    pub fn show(&self, ty: TypeId, names: &Names) -> String {
        self.show_within(ty, names, 4)
    }

    fn show_within(&self, ty: TypeId, names: &Names, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return "…".into() };
        let show = |ty| self.show_within(ty, names, depth);
        match &self[ty] {
            Type::Unknown => "?".into(),
            Type::Variant => "__variant".into(),
            Type::Field(value) => format!(".{}", show(*value)),
            Type::Pointer(target) => format!("{} *", show(*target)),
            Type::Array(element, length) => format!("{}[{length}]", show(*element)),
            Type::Record(record) => {
                record.name.map_or("struct".into(), |name| names.show(name).into_owned())
            }
            Type::Function(signature) => {
                let parameters = signature.parameters.iter().map(|parameter| show(parameter.ty));
                let parameters: Vec<_> =
                    parameters.chain(signature.is_variadic.then(|| "...".into())).collect();
                format!("{}({})", show(signature.result), parameters.join(", "))
            }
            _ => self.def_type(ty).to_string(),
        }
    }
}
