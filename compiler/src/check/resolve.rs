//! From the types in the source to [`Type`]s, which also declares structs, enums and typedefs.

use std::rc::Rc;

use hashbrown::HashSet;

use super::Checker;
use super::scope::Item;
use crate::index::{Key, Kind, Role};
use crate::names::{Symbol, SymbolMap, word};
use crate::program::{Constant, ExprId, MAX_WORDS};
use crate::source::Span;
use crate::syntax::{
    self, Binary, Declaration, Declarator, ExprKind, Modifiers, Name, TypeKind, Value,
};
use crate::types::{FLOAT, INT, Member, Parameter, Record, Signature, Type, TypeId, UNKNOWN};
use crate::{Code, Dialect};

const MAX_TYPE_DEPTH: u32 = 64;

pub fn primitive_types() -> SymbolMap<TypeId> {
    use crate::types::{DOUBLE, ENTITY, INT64, STRING, UINT, UINT64, VARIANT, VECTOR, VOID};
    let spellings: [(_, &[_]); _] = [
        (VOID, &[word::VOID]),
        (FLOAT, &[word::FLOAT]),
        (VECTOR, &[word::VECTOR, word::VECTOR_RESERVED]),
        (STRING, &[word::STRING, word::STRING_RESERVED]),
        (ENTITY, &[word::ENTITY, word::ENTITY_RESERVED]),
        (VARIANT, &[word::VARIANT]),
        (INT, &[word::INT, word::INTEGER, word::INT_RESERVED, word::INT32]),
        (UINT, &[word::UINT, word::UINT32]),
        (INT64, &[word::INT64]),
        (UINT64, &[word::UINT64]),
        (DOUBLE, &[word::DOUBLE_RESERVED]),
    ];
    let mut names = SymbolMap::default();
    for (ty, words) in spellings {
        words.iter().for_each(|&name| _ = names.set(name, Some(ty)));
    }
    names
}

impl Checker<'_> {
    pub(super) fn resolve(&mut self, id: syntax::TypeId) -> TypeId {
        let syntax::Type { kind, span } = &self.tree.types[id];
        let ty = match *kind {
            TypeKind::Named(symbol) => return self.named_type(Name { symbol, span: *span }),
            TypeKind::Field(value) => Type::Field(self.resolve(value)),
            TypeKind::Pointer(target) => Type::Pointer(self.resolve(target)),
            TypeKind::Array(element, Some(length)) => {
                let Some(length) = self.whole_constant(length, 1..=MAX_WORDS) else {
                    return UNKNOWN;
                };
                Type::Array(self.resolve_complete(element), length)
            }
            TypeKind::Array(_, None) => {
                let help = "put it between the brackets, or give the array a list of values";
                self.report_with_help(Code::Type, *span, "this array has no length", help);
                return UNKNOWN;
            }
            TypeKind::Function { result, ref parameters, is_variadic, count } => {
                let parameters =
                    parameters.iter().map(|parameter| self.parameter(parameter)).collect();
                Type::Function(Rc::new(Signature {
                    result: self.resolve(result),
                    parameters,
                    is_variadic,
                    count,
                }))
            }
            TypeKind::Record { .. }
            | TypeKind::Enum { .. }
            | TypeKind::Class { .. }
            | TypeKind::Accessor { .. } => return self.declare_once(id),
        };
        let ty = self.program.types.add(ty);
        self.within_limits(ty, *span)
    }

    pub(super) fn named_type(&mut self, name: Name) -> TypeId {
        self.note(Key::Type(name.symbol), name.span, Role::Use);
        self.type_names.get(name.symbol).unwrap_or_else(|| {
            let message = format!("there is no type called `{}`", self.show(name.symbol));
            self.report(Code::UnknownName, name.span, message);
            UNKNOWN
        })
    }

    /// A declarator's type. An array without a length takes that of its list.
    pub(super) fn declared_type(&mut self, declarator: &Declarator) -> TypeId {
        if let TypeKind::Array(element, None) = self.tree.types[declarator.ty].kind
            && let Some(Value::Expr(value)) = declarator.value
            && let ExprKind::List(values) = self.tree.exprs[value].kind
            && let length @ 1.. = self.listed_length(&self.tree.expr_lists[values])
        {
            let array = Type::Array(self.resolve_complete(element), length);
            let ty = self.program.types.add(array);
            return self.within_limits(ty, declarator.name.span);
        }
        self.resolve_complete(declarator.ty)
    }

    /// A type that something is made of, which a struct cannot be inside its own braces.
    fn resolve_complete(&mut self, id: syntax::TypeId) -> TypeId {
        let ty = self.resolve(id);
        if self.program.types.words(ty) > 0 {
            return ty;
        }
        let message = format!("`{}` has no members here", self.show_type(ty));
        self.report_with_help(
            Code::Type,
            self.tree.types[id].span,
            message,
            "a struct needs members, and cannot contain itself",
        );
        UNKNOWN
    }

    pub(super) fn within_limits(&mut self, ty: TypeId, span: Span) -> TypeId {
        let extent = self.program.types.extent(ty);
        if extent.depth > MAX_TYPE_DEPTH {
            self.report(
                Code::TooDeep,
                span,
                format!("this type is nested more than {MAX_TYPE_DEPTH} levels deep"),
            );
        } else if extent.words.max(extent.leaves) > MAX_WORDS {
            self.report_with_help(
                Code::Overflow,
                span,
                format!("this type takes more than {MAX_WORDS} words"),
                "make it smaller",
            );
        } else {
            return ty;
        }
        UNKNOWN
    }

    fn parameter(&mut self, parameter: &syntax::Parameter) -> Parameter {
        let &syntax::Parameter { name, is_optional, direction, .. } = parameter;
        let ty = self.resolve_complete(parameter.ty);
        self.note_part(name, Kind::Parameter, ty);
        let default = parameter.default.and_then(|value| self.constant(value, ty));
        Parameter { name, ty, default, is_optional, direction }
    }

    /// Several declarators can share one struct or enum.
    fn declare_once(&mut self, id: syntax::TypeId) -> TypeId {
        if let Some(&ty) = self.declared_types.get(&id) {
            return ty;
        }
        let syntax::Type { kind, span } = &self.tree.types[id];
        let ty = match *kind {
            TypeKind::Record { name, is_union, parent, ref members } => {
                self.record(name, is_union, parent, members.as_deref(), *span)
            }
            TypeKind::Class { name, parent, ref members, ref properties } => {
                self.class(name, parent, members.as_deref(), properties)
            }
            TypeKind::Accessor { name, base, ref properties } => {
                self.accessor(name, base, properties)
            }
            TypeKind::Enum { name, base, is_flags, is_scoped, ref values } => {
                let plain = if self.dialect.contains(Dialect::ASSUME_INT) { INT } else { FLOAT };
                let ty = base.map_or(plain, |base| self.resolve(base));
                name.inspect(|&name| self.name_type(name, ty));
                self.enumeration(name, ty, is_flags, is_scoped, values);
                ty
            }
            _ => self.resolve(id),
        };
        self.declared_types.insert(id, ty);
        ty
    }

    pub(super) fn typedef(&mut self, declarator: &Declarator) {
        let mut ty = self.resolve(declarator.ty);
        // Two headers may each have a copy of one struct.
        let earlier = self.type_names.get(declarator.name.symbol);
        ty = earlier.filter(|&earlier| self.program.types.same_members(earlier, ty)).unwrap_or(ty);
        if let Type::Record(record) = &self.program.types[ty]
            && record.name.is_none()
        {
            let named =
                Record { name: Some(declarator.name.symbol), members: record.members.clone() };
            self.program.types.complete(ty, named);
        }
        self.name_type(declarator.name, ty);
    }

    /// For `struct name` or `class name` without braces, which declares the name if it is new.
    pub(super) fn mention_type(&mut self, name: Name, ty: TypeId) {
        if self.type_names.get(name.symbol) == Some(ty) {
            self.note(Key::Type(name.symbol), name.span, Role::Use);
        } else {
            self.name_type(name, ty);
        }
    }

    pub(super) fn name_type(&mut self, name: Name, ty: TypeId) {
        let earlier = self.type_names.set(name.symbol, Some(ty));
        self.note_type(name, ty);
        // Sources for compilers without ints declare their own.
        if !name.symbol.is_predefined()
            && earlier.is_some_and(|earlier| !self.program.types.same(earlier, ty))
        {
            self.report(
                Code::Redefined,
                name.span,
                format!("there is already a type called `{}`", self.show(name.symbol)),
            );
        }
    }

    fn record(
        &mut self,
        name: Option<Name>,
        is_union: bool,
        parent: Option<syntax::TypeId>,
        declarations: Option<&[Declaration]>,
        span: Span,
    ) -> TypeId {
        let mut record = Record { name: name.map(|name| name.symbol), members: Vec::new() };
        let earlier = record.name.and_then(|name| self.type_names.get(name)).filter(|&earlier| {
    matches!(&self.program.types[earlier], Type::Record(old) if old.members.is_empty() || declarations.is_none())
});
        let empty = Type::Record(Rc::new(Record { members: Vec::new(), ..record }));
        let ty = earlier.unwrap_or_else(|| self.program.types.add(empty));
        name.inspect(|&name| self.mention_type(name, ty));
        let Some(declarations) = declarations else { return ty };
        let mut next: u32 = 0;
        if let Some(written) = parent {
            let parent = self.resolve_complete(written);
            match &self.program.types[parent] {
                Type::Record(inherited) => {
                    record.members.clone_from(&inherited.members);
                    next = self.program.types.words(parent);
                }
                _ => self.report(
                    Code::Type,
                    self.tree.types[written].span,
                    "a struct's parent must be a struct",
                ),
            }
        }
        let mut place = |words: u32| {
            let start = next;
            next = if is_union { 0 } else { start.saturating_add(words) };
            start
        };
        for declaration in declarations {
            for declarator in &declaration.declarators {
                let member = self.declared_type(declarator);
                if let Some(owner) =
                    name.filter(|_| declaration.modifiers.contains(Modifiers::STATIC))
                {
                    self.member_global(ty, owner, declaration.modifiers, declarator, member);
                    continue;
                }
                if declarator.value.is_some() {
                    let (message, help) = (
                        "only a `static` member of a struct can have a value",
                        "give it in each variable's initialiser",
                    );
                    self.report_with_help(Code::Unsupported, declarator.name.span, message, help);
                }
                let offset = place(self.program.types.words(member));
                record.members.push(Member { name: declarator.name, ty: member, offset });
            }
            if declaration.declarators.is_empty() {
                let inner = self.resolve(declaration.base);
                if let Type::Record(nameless) = &self.program.types[inner] {
                    let start = place(self.program.types.words(inner));
                    record.members.extend(nameless.members.iter().map(|member| Member {
                        offset: start.saturating_add(member.offset),
                        ..*member
                    }));
                }
            }
        }
        let mut seen = HashSet::new();
        for Member { name, .. } in
            record.members.iter().filter(|member| !seen.insert(member.name.symbol))
        {
            self.report(
                Code::Redefined,
                name.span,
                format!("there is already a member called `{}`", self.show(name.symbol)),
            );
        }
        self.program.types.complete(ty, record);
        self.note_members(ty);
        let checked = self.within_limits(ty, span);
        if let Some(name) = name {
            self.type_names.set(name.symbol, Some(checked));
        }
        checked
    }

    /// `scope::name`, if that is a value of an enum.
    pub(super) fn enum_value(&mut self, scope: Symbol, name: Symbol, span: Span) -> Option<ExprId> {
        let &item = self.enum_values.get(&(scope, name))?;
        self.note_use(name, item, span);
        Some(self.item_value(item, span))
    }

    fn enumeration(
        &mut self,
        scope: Option<Name>,
        ty: TypeId,
        is_flags: bool,
        is_scoped: bool,
        values: &[(Name, Option<syntax::ExprId>)],
    ) {
        let mut previous = None;
        for &(name, value) in values {
            let given = value.and_then(|value| self.constant(value, ty));
            let constant = given.or_else(|| self.enum_successor(previous, ty, is_flags, name.span));
            if constant.is_none() && value.is_none() {
                self.report(Code::Type, name.span, "only an enum of numbers can leave out a value");
            }
            previous = constant;
            let item = Item::Constant(constant.unwrap_or(Constant::NULL), ty);
            self.enum_values.extend(scope.map(|scope| ((scope.symbol, name.symbol), item)));
            if is_scoped {
                self.note_item(name, item);
            } else {
                self.declare_item(name, item);
            }
        }
    }

    /// The value that follows another in an enum: one more, or for flags twice as much.
    fn enum_successor(
        &mut self,
        previous: Option<Constant>,
        ty: TypeId,
        is_flags: bool,
        span: Span,
    ) -> Option<Constant> {
        if !ty.is_number() {
            return None;
        }
        let Some(previous) = previous.filter(|&previous| !is_flags || previous != Constant::NULL)
        else {
            return Some(super::number::whole_as(is_flags.into(), ty));
        };
        let (previous, one) = (self.literal(previous, ty, span), self.number(1.0, ty, span));
        let next = self.binary(Binary::Add, previous, if is_flags { previous } else { one }, span);
        self.known(next)
    }
}
