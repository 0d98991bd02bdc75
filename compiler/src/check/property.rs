//! Accessors, and the properties of accessors and classes. Reading one calls its `get` function,
//! and assigning to it calls its `set` function.

use hashbrown::HashMap;

use super::steps::Steps;
use super::{Checker, Pending};
use crate::Code;
use crate::names::{Symbol, word};
use crate::program::{Constant, ExprId};
use crate::source::Span;
use crate::syntax::{self, Binary, Direction, Modifiers, Name, PropertyFunction, Value};
use crate::types::{STRING, Type, TypeId, UNKNOWN, View};

pub type Properties = HashMap<(TypeId, Symbol), Property>;

#[derive(Clone, Copy)]
pub struct Property {
    name: Name,
    ty: TypeId,
    index: Option<TypeId>,
    /// The getter and the setter, each by its name and with the type that it is called as.
    functions: [Option<(Name, TypeId)>; 2],
}

/// A property of one object, before it is known whether it is read or written.
#[derive(Clone, Copy)]
pub struct Access {
    property: Property,
    object: ExprId,
    index: Option<ExprId>,
}

impl Checker<'_> {
    pub(super) fn accessor(
        &mut self,
        name: Name,
        base: Option<syntax::TypeId>,
        properties: &[syntax::Property],
    ) -> TypeId {
        let earlier = self.type_names.get(name.symbol);
        let base = base.map(|base| self.resolve(base));
        let accessor = match (earlier.and_then(|ty| Some((ty, self.program.types.view(ty)?))), base)
        {
            (Some((ty, view)), _)
                if base.is_none_or(|base| self.program.types.same(base, view.base)) =>
            {
                ty
            }
            (_, Some(base)) if !self.program.types.is_aggregate(base) => self
                .program
                .types
                .add(Type::View(View { name: name.symbol, base, is_class: false })),
            _ => {
                let help = "follow its name with `:` and a type that is no struct or array";
                self.report_with_help(
                    Code::Type,
                    name.span,
                    "this accessor has no usable base",
                    help,
                );
                return UNKNOWN;
            }
        };
        self.name_type(name, accessor);
        self.properties(accessor, name, properties);
        self.within_limits(accessor, name.span)
    }

    pub(super) fn properties(
        &mut self,
        owner: TypeId,
        owner_name: Name,
        properties: &[syntax::Property],
    ) {
        for &syntax::Property { name, is_setter, ty, function } in properties {
            let function_type = self.resolve(ty);
            let Some(signature) = self.program.types.signature(function_type) else { continue };
            let function = match function {
                PropertyFunction::Named(function) => function,
                PropertyFunction::Body(body) => {
                    let names = &mut self.session.names;
                    let member =
                        names.prefixed(if is_setter { "set_" } else { "get_" }, name.symbol);
                    let name = Name { symbol: names.scoped(owner_name.symbol, member), ..name };
                    // The index has the property, and not the functions that nobody names.
                    let index = self.session.index.take();
                    if let Some(id) = self.declare_global(name, function_type, Modifiers::empty()) {
                        let class = Some(owner).filter(|&owner| self.program.types.is_class(owner));
                        let outer = std::mem::replace(&mut self.context.class, class);
                        self.define_global(
                            id,
                            name,
                            function_type,
                            Modifiers::empty(),
                            Value::Body(body),
                        );
                        self.context.class = outer;
                    }
                    self.session.index = index;
                    name
                }
            };
            let mut parameters = signature.parameters.iter().skip(1).map(|parameter| parameter.ty);
            let ty = if is_setter {
                parameters.next_back().unwrap_or(UNKNOWN)
            } else {
                signature.result
            };
            let new = Property { name, ty, index: parameters.next(), functions: [None; 2] };
            let property = self.properties.entry((owner, name.symbol)).or_insert(new);
            property.functions[usize::from(is_setter)] = Some((function, function_type));
            let first = property.name;
            self.note_property(owner, first, name, ty);
        }
    }

    fn property_of(&self, object: ExprId, name: Symbol) -> Option<Access> {
        let mut ancestry = self.program.types.ancestry(self.type_of(object));
        let &property = ancestry.find_map(|ty| self.properties.get(&(ty, name)))?;
        Some(Access { property, object, index: None })
    }

    /// What stands for a property until it is read or written.
    fn pending_property(&mut self, access: Access, span: Span) -> ExprId {
        let stand_in = self.literal(Constant::NULL, access.property.ty, span);
        self.context.pending.insert(stand_in, Pending::Property(access));
        stand_in
    }

    /// `object.name`, if that is a property, or a key for the nameless one.
    pub(super) fn named_property(
        &mut self,
        object: ExprId,
        name: Name,
        span: Span,
    ) -> Option<ExprId> {
        if let Some(access) = self.property_of(object, name.symbol) {
            self.note_property_use(access.property.name, name.span);
            return Some(self.pending_property(access, span));
        }
        let access =
            self.property_of(object, word::EMPTY).filter(|it| it.property.index == Some(STRING))?;
        let index = Some(self.literal(Constant::String(name.symbol), STRING, name.span));
        Some(self.pending_property(Access { index, ..access }, span))
    }

    /// `object[index]`, or with no index `*object`, if the object has a nameless property.
    pub(super) fn nameless_property(
        &mut self,
        object: ExprId,
        index: Option<ExprId>,
        span: Span,
    ) -> Option<ExprId> {
        self.program.types.view(self.type_of(object))?;
        let access = self.property_of(object, word::EMPTY)?;
        Some(self.pending_property(Access { index, ..access }, span))
    }

    /// Gives `place` its index, if it is a property that waits for one.
    pub(super) fn index_property(
        &mut self,
        place: ExprId,
        index: impl FnOnce(&mut Self) -> ExprId,
        span: Span,
    ) -> Option<ExprId> {
        let access =
            self.access(place).filter(|it| it.property.index.is_some() && it.index.is_none())?;
        let index = Some(index(self));
        Some(self.pending_property(Access { index, ..access }, span))
    }

    /// The property that `place` stands for, if it does.
    #[inline]
    pub(super) fn access(&self, place: ExprId) -> Option<Access> {
        match self.context.pending.get(&place)? {
            Pending::Property(access) => Some(*access),
            Pending::Method { .. } => None,
        }
    }

    /// Calls the getter, or with a value the setter.
    pub(super) fn call_property(
        &mut self,
        access: Access,
        value: Option<ExprId>,
        span: Span,
    ) -> ExprId {
        let Access { property, mut object, index } = access;
        let Some((function, ty)) = property.functions[usize::from(value.is_some())] else {
            let missing = if value.is_some() { "set" } else { "get" };
            return self.reject(
                Code::NotAssignable,
                span,
                format!("this property has no `{missing}`"),
            );
        };
        if property.index.is_some() != index.is_some() {
            let needs = if index.is_some() { "takes no" } else { "needs an" };
            return self.reject(Code::Type, span, format!("this property {needs} index"));
        }
        let this = self.program.types.signature(ty).map(|signature| signature.parameters[0].ty);
        if this.is_some_and(|this| matches!(self.program.types[this], Type::Pointer(_))) {
            object = self.address_of(object, span);
        }
        let function = self.name_value(function.symbol, function.span);
        if self.type_of(function) == UNKNOWN {
            return function;
        }
        let function = self.relabel(function, ty);
        let arguments: Vec<_> = [Some(object), index, value].into_iter().flatten().collect();
        self.call_with(function, &arguments, span)
    }

    pub(super) fn hold_property(
        &mut self,
        steps: &mut Steps,
        access: Access,
        span: Span,
    ) -> ExprId {
        let mut functions = access.property.functions.iter().flatten();
        let needs_place = functions.any(|&(_, ty)| {
            self.program.types.signature(ty).is_some_and(|signature| {
                let this = &signature.parameters[0];
                this.direction != Direction::In
                    || matches!(self.program.types[this.ty], Type::Pointer(_))
            })
        });
        let object = if needs_place {
            self.hold_place(steps, access.object)
        } else {
            self.hold(steps, access.object)
        };
        let index = access.index.map(|index| self.hold(steps, index));
        self.pending_property(Access { object, index, ..access }, span)
    }

    pub(super) fn set_property(&mut self, place: ExprId, value: ExprId, span: Span) -> ExprId {
        let mut steps = Steps::default();
        let place = self.hold_place(&mut steps, place);
        let value = self.convert(value, self.type_of(place));
        let value = self.hold(&mut steps, value);
        if let Some(access) = self.access(place) {
            let call = self.call_property(access, Some(value), span);
            if self.type_of(call) == UNKNOWN {
                return call;
            }
            steps.then(call);
        }
        self.after(steps, value)
    }

    /// `property op= operand`, `++` and `--`.
    pub(super) fn update_property(
        &mut self,
        place: ExprId,
        operator: Binary,
        operand: ExprId,
        yields_old: bool,
        span: Span,
    ) -> ExprId {
        let mut steps = Steps::default();
        let place = self.hold_place(&mut steps, place);
        let old = self.read(place);
        let old = self.hold(&mut steps, old);
        let value = self.updated(old, operator, operand, span);
        let mut result = self.set_property(place, value, span);
        if yields_old {
            steps.then(std::mem::replace(&mut result, old));
        }
        self.after(steps, result)
    }
}
