//! QuakeC's types after name look-up, and how they are laid out in words.

use std::rc::Rc;

use multiprogs_dat as dat;

use crate::arena::{Arena, Key, keys};
use crate::names::{Names, Symbol};
use crate::program::Constant;
use crate::syntax::{Direction, Name};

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
pub const UINT: TypeId = TypeId::at(10);
pub const INT64: TypeId = TypeId::at(11);
pub const UINT64: TypeId = TypeId::at(12);
pub const DOUBLE: TypeId = TypeId::at(13);

impl TypeId {
    pub fn is_number(self) -> bool {
        matches!(self, FLOAT | DOUBLE) || self.is_whole()
    }

    pub fn is_whole(self) -> bool {
        matches!(self, INT | UINT | INT64 | UINT64)
    }

    /// Whether it is a number of two words.
    pub fn is_wide(self) -> bool {
        matches!(self, INT64 | UINT64 | DOUBLE)
    }
}

#[derive(Clone)]
pub enum Type {
    Unknown,
    Void,
    Float,
    Vector,
    String,
    Entity,
    Int,
    Uint,
    Int64,
    Uint64,
    Double,
    /// Three words that may be read as anything.
    Variant,
    /// Where in an entity a value lies. For an array or struct there is one such word for each of
    /// its own, because linking may scatter them.
    Field(TypeId),
    Pointer(TypeId),
    Function(Rc<Signature>),
    Array(TypeId, u32),
    Record(Rc<Record>),
    View(View),
}

/// A class or an accessor: the values of another type, with members of its own.
#[derive(Clone, Copy)]
pub struct View {
    pub name: Symbol,
    /// A class's parent, or what an accessor is for.
    pub base: TypeId,
    pub is_class: bool,
}

#[derive(Clone)]
pub struct Signature {
    pub result: TypeId,
    pub parameters: Vec<Parameter>,
    pub is_variadic: bool,
    /// The name in `...count`.
    pub count: Option<Name>,
}

#[derive(Clone)]
pub struct Parameter {
    pub name: Option<Name>,
    pub ty: TypeId,
    pub default: Option<Constant>,
    pub is_optional: bool,
    pub direction: Direction,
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
            count: None,
        }));
        let mut types = Types { types: Arena::default(), extents: Vec::new() };
        let first =
            [Unknown, Void, Float, Vector, String, Entity, Int, Variant, Field(FLOAT), action];
        for ty in first.into_iter().chain([Uint, Int64, Uint64, Double]) {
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

    /// Gives a class its parent.
    pub fn set_base(&mut self, class: TypeId, parent: TypeId) {
        if let Type::View(view) = &mut self.types[class] {
            view.base = parent;
        }
        self.extents[class.index()] = self.measure(&self.types[class]);
    }

    pub fn view(&self, ty: TypeId) -> Option<View> {
        if let Type::View(view) = self[ty] { Some(view) } else { None }
    }

    pub fn is_class(&self, ty: TypeId) -> bool {
        self.view(ty).is_some_and(|view| view.is_class)
    }

    /// A type, and then each that it is a view of.
    pub fn ancestry(&self, ty: TypeId) -> impl Iterator<Item = TypeId> {
        std::iter::successors(Some(ty), |&ty| Some(self.view(ty)?.base))
    }

    /// What the values of a type really are: entities, for a class.
    #[inline]
    pub fn underlying(&self, mut ty: TypeId) -> TypeId {
        while let Some(view) = self.view(ty) {
            ty = view.base;
        }
        ty
    }

    /// Whether one variable can serve for both types.
    pub fn same_storage(&self, a: TypeId, b: TypeId) -> bool {
        match (&self[self.underlying(a)], &self[self.underlying(b)]) {
            (Type::Function(_), Type::Function(_)) => true,
            (&Type::Field(a), &Type::Field(b)) => self.same_storage(a, b),
            _ => self.same(self.underlying(a), self.underlying(b)),
        }
    }

    /// Whether two structs have members of the same names and types in the same places.
    pub fn same_members(&self, a: TypeId, b: TypeId) -> bool {
        let (Type::Record(a), Type::Record(b)) = (&self[a], &self[b]) else { return false };
        let same = |(a, b): (&Member, &Member)| {
            (a.name.symbol, a.offset) == (b.name.symbol, b.offset) && self.same(a.ty, b.ty)
        };
        a.members.len() == b.members.len() && a.members.iter().zip(&b.members).all(same)
    }

    /// How many slots of three words an argument or a result takes.
    pub fn slots(&self, ty: TypeId) -> usize {
        self.words(ty).div_ceil(3) as usize
    }

    fn measure(&self, ty: &Type) -> Extent {
        let single =
            |words, below: Option<u32>| Extent { words, leaves: 1, depth: below.unwrap_or(0) + 1 };
        let depth = |ty: TypeId| self.extent(ty).depth;
        match ty {
            Type::Vector | Type::Variant => single(3, None),
            Type::Int64 | Type::Uint64 | Type::Double => single(2, None),
            Type::View(view) => single(self.words(view.base), Some(depth(view.base))),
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
            Type::Uint => dat::Type::UINT,
            Type::Int64 => dat::Type::INT64,
            Type::Uint64 => dat::Type::UINT64,
            Type::Double => dat::Type::DOUBLE,
            Type::View(view) => self.def_type(view.base),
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
                    (a.is_variadic, a.count.is_some(), a.parameters.len())
                        == (b.is_variadic, b.count.is_some(), b.parameters.len())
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
            Type::Field(value) if self.is_aggregate(value) => (0..self.words(value))
                .for_each(|word| descend(Step::Index(word), word, FLOAT_FIELD)),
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
            Type::View(view) => names.show(view.name).into_owned(),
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
