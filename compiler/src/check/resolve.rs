//! From the types in the source to [`Type`]s, which also declares structs, enums and typedefs.

use std::rc::Rc;

use hashbrown::HashSet;

use super::Checker;
use super::scope::Item;
use crate::Code;
use crate::index::{Key, Kind, Role};
use crate::names::{SymbolMap, word};
use crate::program::{Constant, MAX_WORDS};
use crate::source::Span;
use crate::syntax::{self, Declaration, Declarator, ExprKind, Name, TypeKind, Value};
use crate::types::{FLOAT, INT, Member, Parameter, Record, Signature, Type, TypeId, UNKNOWN};

const MAX_TYPE_DEPTH: u32 = 64;

pub fn primitive_types() -> SymbolMap<TypeId> {
    use crate::types::{ENTITY, STRING, VARIANT, VECTOR, VOID};
    let mut names = SymbolMap::default();
    let ints = [word::INT, word::INTEGER, word::INT_RESERVED].map(|name| (name, INT));
    let others = [
        (word::VOID, VOID),
        (word::FLOAT, FLOAT),
        (word::VECTOR, VECTOR),
        (word::STRING, STRING),
        (word::ENTITY, ENTITY),
        (word::VARIANT, VARIANT),
    ];
    for (name, ty) in others.into_iter().chain(ints) {
        names.set(name, Some(ty));
    }
    names
}

impl Checker<'_> {
    pub(super) fn resolve(&mut self, id: syntax::TypeId) -> TypeId {
        let syntax::Type { kind, span } = &self.tree.types[id];
        let ty = match *kind {
            TypeKind::Named(name) => {
                self.note(Key::Type(name), *span, Role::Use);
                return self.type_names.get(name).unwrap_or_else(|| {
                    self.report(
                        Code::UnknownName,
                        *span,
                        format!("there is no type called `{}`", self.show(name)),
                    );
                    UNKNOWN
                });
            }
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
            TypeKind::Function { result, ref parameters, is_variadic } => {
                let parameters =
                    parameters.iter().map(|parameter| self.parameter(parameter)).collect();
                Type::Function(Rc::new(Signature {
                    result: self.resolve(result),
                    parameters,
                    is_variadic,
                }))
            }
            TypeKind::Record { .. } | TypeKind::Enum { .. } => return self.declare_once(id),
        };
        let ty = self.program.types.add(ty);
        self.within_limits(ty, *span)
    }

    /// A declarator's type. An array without a length takes that of its list.
    pub(super) fn declared_type(&mut self, declarator: &Declarator) -> TypeId {
        if let TypeKind::Array(element, None) = self.tree.types[declarator.ty].kind
            && let Some(Value::Expr(value)) = declarator.value
            && let ExprKind::List(values) = self.tree.exprs[value].kind
            && let length @ 1.. = self.tree.expr_lists[values].len()
        {
            let array = Type::Array(self.resolve_complete(element), length as u32);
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

    fn within_limits(&mut self, ty: TypeId, span: Span) -> TypeId {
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
        let &syntax::Parameter { name, is_optional, is_output, .. } = parameter;
        let ty = self.resolve_complete(parameter.ty);
        self.note_part(name, Kind::Parameter, ty);
        let default = parameter.default.and_then(|value| self.constant(value, ty));
        Parameter { name, ty, default, is_optional, is_output }
    }

    /// Several declarators can share one struct or enum.
    fn declare_once(&mut self, id: syntax::TypeId) -> TypeId {
        if let Some(&ty) = self.declared_types.get(&id) {
            return ty;
        }
        let syntax::Type { kind, span } = &self.tree.types[id];
        let ty = match *kind {
            TypeKind::Record { name, is_union, ref members } => {
                self.record(name, is_union, members, *span)
            }
            TypeKind::Enum { name, base, is_flags, ref values } => {
                let ty = base.map_or(FLOAT, |base| self.resolve(base));
                self.enumeration(ty, is_flags, values);
                name.inspect(|&name| self.name_type(name, ty));
                ty
            }
            _ => self.resolve(id),
        };
        self.declared_types.insert(id, ty);
        ty
    }

    pub(super) fn typedef(&mut self, declarator: &Declarator) {
        let ty = self.resolve(declarator.ty);
        if let Type::Record(record) = &self.program.types[ty]
            && record.name.is_none()
        {
            let named =
                Record { name: Some(declarator.name.symbol), members: record.members.clone() };
            self.program.types.complete(ty, named);
        }
        self.name_type(declarator.name, ty);
    }

    fn name_type(&mut self, name: Name, ty: TypeId) {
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
        declarations: &[Declaration],
        span: Span,
    ) -> TypeId {
        let mut record = Record { name: name.map(|name| name.symbol), members: Vec::new() };
        let ty =
            self.program.types.add(Type::Record(Rc::new(Record { members: Vec::new(), ..record })));
        name.inspect(|&name| self.name_type(name, ty));
        let mut next: u32 = 0;
        let mut place = |words: u32| {
            let start = next;
            next = if is_union { 0 } else { start.saturating_add(words) };
            start
        };
        for declaration in declarations {
            for declarator in &declaration.declarators {
                let ty = self.declared_type(declarator);
                record.members.push(Member {
                    name: declarator.name,
                    ty,
                    offset: place(self.program.types.words(ty)),
                });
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

    fn enumeration(
        &mut self,
        ty: TypeId,
        is_flags: bool,
        values: &[(Name, Option<syntax::ExprId>)],
    ) {
        let mut next = f64::from(is_flags);
        for &(name, value) in values {
            if ty != FLOAT && ty != INT {
                return self.report(
                    Code::Type,
                    name.span,
                    "an enum's values must be floats or ints",
                );
            }
            if let Some([bits, ..]) = value.and_then(|value| self.constant(value, ty)?.words()) {
                next = if ty == INT { (bits as i32).into() } else { f32::from_bits(bits).into() };
            }
            let constant = if ty == INT {
                Constant::int(next as i64 as i32)
            } else {
                Constant::float(next as f32)
            };
            self.declare_item(name, Item::Constant(constant, ty));
            next = if is_flags { (next * 2.0).max(1.0) } else { next + 1.0 };
        }
    }
}
