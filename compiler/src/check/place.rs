//! Fields, members, elements and pointers, and assigning to them.

use multiprogs_dat::{MAX_PARAMETERS, Opcode};

use super::Checker;
use super::scope::{Item, Scope};
use crate::names::{Symbol, word};
use crate::program::{Constant, ExprId, ExprKind, Variable};
use crate::source::Span;
use crate::syntax::{Binary, Modifiers, Name};
use crate::types::{ENTITY, FLOAT, INT, STRING, Type, TypeId, UNKNOWN, VARIANT, VECTOR};
use crate::{Code, Target};

impl Checker<'_> {
    /// The value of type `ty` that starts `offset` words into another.
    pub(super) fn part(&mut self, whole: ExprId, offset: u32, ty: TypeId, span: Span) -> ExprId {
        let kind = match self.body.exprs[whole].kind {
            _ if ty == self.type_of(whole) => return whole,
            ExprKind::Variable(variable, start) => ExprKind::Variable(variable, start + offset),
            ExprKind::Constant(Constant::Bits(words))
                if offset < 3 && self.program.types.words(ty) == 1 =>
            {
                ExprKind::Constant(Constant::Bits([words[offset as usize], 0, 0]))
            }
            ExprKind::Field { entity, field } if self.is_spread(field) => {
                let field_type = self.program.types.add(Type::Field(ty));
                ExprKind::Field { entity, field: self.part(field, offset, field_type, span) }
            }
            _ => ExprKind::Part(whole, offset),
        };
        self.node(kind, ty, span)
    }

    /// Whether a field reference is followed by those of the field's other words. A variable that
    /// merely refers to a vector field is not.
    fn is_spread(&self, field: ExprId) -> bool {
        self.program.types.is_aggregate(self.type_of(field))
            || matches!(self.root(field), ExprKind::Variable(Variable::Global(id), _) if self.program.globals[id].field.is_some())
    }

    /// `object.name`
    pub(super) fn member(&mut self, object: ExprId, member: Name, span: Span) -> ExprId {
        let (ty, Name { symbol: name, span: name_span }) = (self.type_of(object), member);
        self.note_member_use(ty, name, name_span);
        let part = match (&self.program.types[ty], name) {
            (Type::Unknown, _) => return object,
            (Type::View(_), _) => {
                let own = self.named_property(object, member, span);
                return own.or_else(|| self.object_member(object, member, span)).unwrap_or_else(
                    || {
                        let plain = self.plain(object);
                        self.member(plain, member, span)
                    },
                );
            }
            (Type::String, word::LENGTH)
                if let Some(Constant::String(text)) = self.known(object) =>
            {
                return self.number(self.session.names.bytes(text).len() as f32, FLOAT, span);
            }
            (Type::Entity | Type::Variant, _) => {
                return self.named_field(object, name, name_span, span);
            }
            (Type::Pointer(_), _) => {
                let target = self.dereference(object, span);
                return self.member(target, member, span);
            }
            (&Type::Array(_, length), word::LENGTH) => {
                return self.number(length as f32, FLOAT, span);
            }
            (&Type::Field(value), _) if self.is_spread(object) => {
                match (&self.program.types[value], name) {
                    (&Type::Array(_, length), word::LENGTH) => {
                        return self.number(length as f32, FLOAT, span);
                    }
                    _ => self
                        .find_member(value, name)
                        .map(|(offset, ty)| (offset, self.program.types.add(Type::Field(ty)))),
                }
            }
            _ => self.find_member(ty, name),
        };
        match part {
            Some((offset, ty)) => self.part(object, offset, ty, span),
            None => self
                .static_member(ty, name, name_span)
                .unwrap_or_else(|| self.no_member(ty, name, name_span)),
        }
    }

    pub(super) fn no_member(&mut self, ty: TypeId, name: Symbol, span: Span) -> ExprId {
        self.reject(
            Code::Type,
            span,
            format!("`{}` has no member `{}`", self.show_type(ty), self.show(name)),
        )
    }

    fn find_member(&self, ty: TypeId, name: Symbol) -> Option<(u32, TypeId)> {
        match &self.program.types[ty] {
            Type::Vector => (0..)
                .zip([[word::X, word::R], [word::Y, word::G], [word::Z, word::B]])
                .find(|(_, names)| names.contains(&name))
                .map(|(offset, _)| (offset, FLOAT)),
            Type::Record(record) => {
                let find = |name| record.members.iter().find(|member| member.name.symbol == name);
                find(name).map(|member| (member.offset, member.ty)).or_else(|| {
                    let (vector, axis) = self.session.names.component(name)?;
                    find(vector)
                        .filter(|member| member.ty == VECTOR)
                        .map(|member| (member.offset + axis, FLOAT))
                })
            }
            _ => None,
        }
    }

    /// What a name means after a `.`, where variables that are not fields hide nothing.
    fn field_item(&self, name: Symbol, span: Span) -> Option<Item> {
        let holds_fields = |item: &Item| match self.program.types[self.item_type(*item)] {
            Type::Array(element, _) => matches!(self.program.types[element], Type::Field(_)),
            ref ty => matches!(ty, Type::Field(_) | Type::Unknown),
        };
        let variable = |scope| self.scopes.get(scope, name).filter(holds_fields);
        let declared =
            || self.scopes.fields.get(name).map(|id| Item::Variable(Variable::Global(id)));
        variable(Scope::Function)
            .or_else(declared)
            .or_else(|| self.scopes_at(span).find_map(variable))
    }

    fn named_field(&mut self, entity: ExprId, name: Symbol, name_span: Span, span: Span) -> ExprId {
        if let Some(item) = self.field_item(name, name_span) {
            self.note_use(name, item, name_span);
            let field = self.item_value(item, name_span);
            return self.field(entity, field, span);
        }
        if let Some((vector, axis)) = self.session.names.component(name)
            && let Some(item) = self.field_item(vector, name_span)
            && matches!(self.program.types[self.item_type(item)], Type::Field(VECTOR))
        {
            let whole = self.named_field(entity, vector, name_span, span);
            return self.part(whole, axis, FLOAT, span);
        }
        self.unknown_name(name, name_span, "no field is called")
    }

    /// `entity.(field)`
    pub(super) fn field(&mut self, entity: ExprId, field: ExprId, span: Span) -> ExprId {
        let entity = self.convert(entity, ENTITY);
        let ty = match self.program.types[self.type_of(field)] {
            Type::Unknown => UNKNOWN,
            Type::Variant => VARIANT,
            Type::Field(value) => value,
            Type::Array(element, length)
                if let Type::Field(value) = self.program.types[element]
                    && self.program.types.words(value) == 1 =>
            {
                self.program.types.add(Type::Array(value, length))
            }
            _ => {
                return self.reject(
                    Code::Type,
                    self.span_of(field),
                    format!("expected a field, found `{}`", self.show_type(self.type_of(field))),
                );
            }
        };
        self.node(ExprKind::Field { entity, field }, ty, span)
    }

    /// `array[index]`
    pub(super) fn element(&mut self, array: ExprId, index: ExprId, span: Span) -> ExprId {
        if let Some(property) = self.nameless_property(array, Some(index), span) {
            return property;
        }
        let array = self.plain(array);
        let ty = self.type_of(array);
        if ty == STRING {
            self.require_fte("indexing a string", span);
            let ty = if self.type_of(index) == FLOAT { FLOAT } else { INT };
            let index = self.convert(index, ty);
            return self.node(ExprKind::Byte { text: array, index }, ty, span);
        }
        if let Type::Pointer(_) = self.program.types[ty] {
            let pointer = self.binary(Binary::Add, array, index, span);
            return self.dereference(pointer, span);
        }
        if let ExprKind::Field { entity, field } = self.body.exprs[array].kind
            && self.is_spread(field)
        {
            let field = self.element(field, index, span);
            return self.field(entity, field, span);
        }
        let Some((element, stride, length)) = self.array_shape(array) else {
            return if ty == UNKNOWN {
                array
            } else {
                self.reject(Code::Type, span, format!("`{}` has no elements", self.show_type(ty)))
            };
        };
        let is_constant = self.known(index).is_some();
        let index = self
            .convert(index, if is_constant || self.target == Target::Fte { INT } else { FLOAT });
        match self.known(index).and_then(Constant::words) {
            Some([position, ..]) if position < length => {
                self.part(array, position * stride, element, span)
            }
            Some([position, ..]) => self.reject(
                Code::Range,
                self.span_of(index),
                format!("index {} is outside an array of {length}", position as i32),
            ),
            None => self.computed_element(
                array,
                |array| ExprKind::Element { array, index, stride, length },
                element,
                span,
            ),
        }
    }

    /// The type of an element, the words from one to the next, and how many there are.
    fn array_shape(&mut self, array: ExprId) -> Option<(TypeId, u32, u32)> {
        let shape = |ty| match self.program.types[ty] {
            Type::Array(element, length) => {
                Some((element, self.program.types.words(element), length))
            }
            Type::Vector => Some((FLOAT, 1, 3)),
            _ => None,
        };
        match self.program.types[self.type_of(array)] {
            Type::Field(value) if self.is_spread(array) => {
                let (element, stride, length) = shape(value)?;
                Some((self.program.types.add(Type::Field(element)), stride, length))
            }
            _ => shape(self.type_of(array)),
        }
    }

    fn computed_element(
        &mut self,
        array: ExprId,
        element: impl Fn(ExprId) -> ExprKind,
        ty: TypeId,
        span: Span,
    ) -> ExprId {
        if self.computed_indices(array) + 1 >= MAX_PARAMETERS {
            return self.reject(
                Code::TooDeep,
                span,
                format!("this has more than {} computed indices", MAX_PARAMETERS - 1),
            );
        }
        if let ExprKind::Variable(..) | ExprKind::Dereference(_) = self.root(array) {
            self.mark_indirect(array);
            return self.node(element(array), ty, span);
        }
        // Only a variable can be indexed, so any other value is first copied to one.
        let copy = self.hidden_copy(array);
        let value = self.computed_element(copy.place, element, ty, span);
        self.node(ExprKind::Sequence(copy.assignment, value), ty, span)
    }

    fn computed_indices(&self, expr: ExprId) -> usize {
        match self.body.exprs[expr].kind {
            ExprKind::Element { array, .. } => 1 + self.computed_indices(array),
            ExprKind::Part(whole, _) => self.computed_indices(whole),
            _ => 0,
        }
    }

    pub(super) fn hidden_copy(&mut self, value: ExprId) -> HiddenCopy {
        let (ty, span) = (self.type_of(value), self.span_of(value));
        let local = self.add_local(None, ty, span);
        let place = self.node(ExprKind::Variable(Variable::Local(local), 0), ty, span);
        HiddenCopy { place, assignment: self.node(ExprKind::Assign { place, value }, ty, span) }
    }

    fn mark_indirect(&mut self, place: ExprId) {
        if let ExprKind::Variable(Variable::Local(id), _) = self.root(place) {
            self.body.locals[id].is_indirect = true;
        }
    }

    pub(super) fn dereference(&mut self, pointer: ExprId, span: Span) -> ExprId {
        match self.program.types[self.type_of(pointer)] {
            Type::Pointer(target) => self.node(ExprKind::Dereference(pointer), target, span),
            Type::Unknown => pointer,
            _ => self.reject(
                Code::Type,
                span,
                format!("expected a pointer, found `{}`", self.show_type(self.type_of(pointer))),
            ),
        }
    }

    pub(super) fn address_of(&mut self, place: ExprId, span: Span) -> ExprId {
        let ty = self.type_of(place);
        match (self.body.exprs[place].kind, self.root(place)) {
            _ if ty == UNKNOWN => return place,
            (ExprKind::Field { .. }, _) => {}
            // In qccx, `&e` is the entity's bits as a float.
            _ if ty == ENTITY && self.target == Target::Standard => {
                return self.retype(place, FLOAT);
            }
            (_, ExprKind::Variable(variable, _)) => {
                self.require_fte("the address of a variable", span);
                self.mark_indirect(place);
                if let Variable::Global(id) = variable {
                    self.program.globals[id].is_assigned = true;
                }
            }
            (_, ExprKind::Dereference(_) | ExprKind::Field { .. }) => {
                self.require_fte("this address", span)
            }
            _ => return self.reject(Code::NotAssignable, span, "this has no address"),
        }
        let pointer = self.program.types.add(Type::Pointer(ty));
        self.node(ExprKind::AddressOf(place), pointer, span)
    }

    /// Checks that a place may be written, and says whether it can be.
    fn prepare_store(&mut self, place: ExprId) -> bool {
        let span = self.span_of(place);
        match self.root(place) {
            ExprKind::Variable(Variable::Global(id), _) => {
                let global = &mut self.program.globals[id];
                global.is_assigned = true;
                let (name, modifiers) = (global.name.symbol, global.modifiers);
                if modifiers.contains(Modifiers::CONST) {
                    let message = format!("`{}` is const", self.show(name));
                    self.report_with_help(
                        Code::NotAssignable,
                        span,
                        message,
                        "declare it with `var` instead",
                    );
                } else if global.is_constant() && !self.program.types.is_aggregate(global.ty) {
                    self.report(
                        Code::AssignConstant,
                        span,
                        format!("`{}` was declared as a constant", self.show(name)),
                    );
                }
            }
            ExprKind::Variable(..)
            | ExprKind::Field { .. }
            | ExprKind::Dereference(_)
            | ExprKind::Byte { .. } => {}
            _ if self.type_of(place) == UNKNOWN => return false,
            _ => {
                self.report(Code::NotAssignable, span, "this cannot be assigned to");
                return false;
            }
        }
        true
    }

    pub(super) fn assign(&mut self, place: ExprId, value: ExprId, span: Span) -> ExprId {
        if self.access(place).is_some() {
            return self.set_property(place, value, span);
        }
        if !self.prepare_store(place) {
            return self.unknown(span);
        }
        let value = self.convert(value, self.type_of(place));
        let ty =
            if self.type_of(place) == VARIANT { self.type_of(value) } else { self.type_of(place) };
        self.node(ExprKind::Assign { place, value }, ty, span)
    }

    /// `place op= operand`, `++` and `--`.
    pub(super) fn update(
        &mut self,
        place: ExprId,
        operator: Binary,
        operand: ExprId,
        yields_old: bool,
        span: Span,
    ) -> ExprId {
        if self.access(place).is_some() {
            return self.update_property(place, operator, operand, yields_old, span);
        }
        self.check_readable(place);
        if !self.prepare_store(place) {
            return self.unknown(span);
        }
        let ty = self.type_of(place);
        let old = self.node(ExprKind::Bound, ty, self.span_of(place));
        let value = self.updated(old, operator, operand, span);
        self.node(ExprKind::Update { place, old, value, yields_old }, ty, span)
    }

    /// `old op operand`, in the type of `old`.
    pub(super) fn updated(
        &mut self,
        old: ExprId,
        operator: Binary,
        mut operand: ExprId,
        span: Span,
    ) -> ExprId {
        let ty = self.type_of(old);
        let plain = self.program.types.underlying(ty);
        if plain.is_whole() && self.whole_float(operand).is_some() {
            operand = self.convert(operand, plain);
        }
        let value = self.binary(operator, old, operand, span);
        self.convert(value, ty)
    }

    /// A pointer moved by a number of its targets.
    pub(super) fn offset_pointer(
        &mut self,
        pointer: ExprId,
        count: ExprId,
        stride: i32,
        span: Span,
    ) -> ExprId {
        let mut words = self.convert(count, INT);
        if stride != 1 {
            let stride = self.literal(Constant::int(stride), INT, span);
            words = self.operation(Opcode::MUL_I, words, stride, INT, span);
        }
        self.operation(Opcode::ADD_PIW, pointer, words, self.type_of(pointer), span)
    }
}

/// A nameless local, and the assignment that fills it.
pub struct HiddenCopy {
    pub place: ExprId,
    pub assignment: ExprId,
}
