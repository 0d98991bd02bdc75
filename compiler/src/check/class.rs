//! Classes. An object is an entity, a member is a field, and a method is a function that finds its
//! object in `self`. A virtual method is also a field, which `spawnfunc_CLASS` fills in.

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use smallvec::smallvec;

use super::definition::Piece;
use super::scope::{Item, Scope};
use super::steps::Steps;
use super::{Checker, Pending};
use crate::index::{Key, Role};
use crate::names::{Symbol, SymbolMap, word};
use crate::program::{Constant, ExprId, ExprKind, GlobalId, Variable};
use crate::source::Span;
use crate::syntax::{self, Declaration, Declarator, Modifiers, Name};
use crate::types::{ACTION, ENTITY, FLOAT_FIELD, STRING, Type, TypeId, UNKNOWN, VECTOR, View};
use crate::{Code, Dialect};

#[derive(Default)]
pub struct Classes {
    /// The classes whose members have been declared, in order.
    defined: Vec<(TypeId, Name)>,
    /// Each member's field, and the type of that as the class sees it.
    fields: HashMap<(TypeId, Symbol), (GlobalId, TypeId)>,
    /// The methods and the static members.
    globals: HashMap<(TypeId, Symbol), GlobalId>,
    /// Each defined class's own virtual methods: the field, and the function for it.
    virtuals: HashMap<TypeId, Vec<(GlobalId, GlobalId)>>,
    /// The names that any class has a member of. Most names need no further search.
    names: SymbolMap<()>,
}

impl Checker<'_> {
    /// Makes every class known from the start, as fteqcc's `autoproto` does.
    pub(super) fn announce_classes(&mut self) {
        for declaration in &self.tree.declarations {
            if let syntax::TypeKind::Class { name, .. } = self.tree.types[declaration.base].kind {
                self.class(name, None, None, &[]);
            }
        }
    }
    pub(super) fn class(
        &mut self,
        name: Name,
        parent: Option<syntax::TypeId>,
        members: Option<&[Declaration]>,
        properties: &[syntax::Property],
    ) -> TypeId {
        let class = match self.type_names.get(name.symbol) {
            Some(earlier) if self.program.types.is_class(earlier) => earlier,
            _ => self.program.types.add(Type::View(View {
                name: name.symbol,
                base: ENTITY,
                is_class: true,
            })),
        };
        let Some(members) = members else {
            self.mention_type(name, class);
            return class;
        };
        self.name_type(name, class);
        let parent = parent.map_or(ENTITY, |parent| self.parent_class(parent));
        if self.classes.virtuals.contains_key(&class) {
            if self.program.types.ancestry(class).nth(1) != Some(parent) {
                self.report(Code::Redefined, name.span, "this class already has another parent");
            }
        } else {
            self.program.types.set_base(class, parent);
            self.classes.virtuals.insert(class, Vec::new());
            self.classes.defined.push((class, name));
            self.note_inherited(class, parent);
        }
        for member in members {
            for declarator in &member.declarators {
                self.class_member(class, name, member.modifiers, declarator);
            }
        }
        self.properties(class, name, properties);
        self.within_limits(class, name.span)
    }

    fn parent_class(&mut self, written: syntax::TypeId) -> TypeId {
        let parent = self.resolve(written);
        if self.classes.virtuals.contains_key(&parent) {
            return parent;
        }
        if parent != ENTITY && parent != UNKNOWN {
            let message = format!("`{}` is not a class with members yet", self.show_type(parent));
            let help = "a parent is `entity`, or a class that is defined further up";
            self.report_with_help(Code::Type, self.tree.types[written].span, message, help);
        }
        ENTITY
    }

    fn class_member(
        &mut self,
        class: TypeId,
        owner: Name,
        modifiers: Modifiers,
        member: &Declarator,
    ) {
        if modifiers.contains(Modifiers::STRIP) {
            return;
        }
        let (ty, name) = (self.declared_type(member), member.name);
        let is_function = self.program.types.signature(ty).is_some();
        let is_global = is_function || modifiers.intersects(Modifiers::STATIC | Modifiers::CONST);
        if is_function && modifiers.contains(Modifiers::VIRTUAL) {
            let field = self.member_field(class, owner, name, ty);
            let is_new = !self.classes.globals.contains_key(&(class, name.symbol));
            if is_new && self.scopes.fields.get(name.symbol) != Some(field) {
                self.note_override(field);
            }
            let function = self.member_global(class, owner, modifiers, member, ty);
            self.classes.virtuals.entry(class).or_default().extend(function.map(|it| (field, it)));
        } else if is_global {
            self.member_global(class, owner, modifiers, member, ty);
        } else if member.value.is_some() {
            let help = "set it in the constructor, or make it `static`";
            self.report_with_help(Code::Syntax, name.span, "a member has no initial value", help);
        } else {
            self.member_field(class, owner, name, ty);
        }
    }

    /// Declares or defines `owner::member`, a global that belongs to a class or a struct.
    pub(super) fn member_global(
        &mut self,
        class: TypeId,
        owner: Name,
        modifiers: Modifiers,
        member: &Declarator,
        ty: TypeId,
    ) -> Option<GlobalId> {
        let symbol = self.session.names.scoped(owner.symbol, member.name.symbol);
        let mut modifiers = modifiers - Modifiers::STATIC;
        if self.program.types.signature(ty).is_none() && !modifiers.contains(Modifiers::CONST) {
            modifiers |= Modifiers::VAR;
        }
        let name = Name { symbol, ..member.name };
        let id = self.declare_global(name, ty, modifiers)?;
        if self.classes.globals.insert((class, member.name.symbol), id).is_none() {
            self.classes.names.set(member.name.symbol, Some(()));
            self.note_class_member(class, id);
        }
        let outer = self.context.class.replace(class);
        member.value.inspect(|&value| self.define_global(id, name, ty, modifiers, value));
        self.context.class = outer;
        Some(id)
    }

    /// A member that a parent or every entity already has is that same field.
    fn member_field(&mut self, class: TypeId, owner: Name, name: Name, value: TypeId) -> GlobalId {
        let ty = self.program.types.add(Type::Field(value));
        let inherited = self.field_of(class, name.symbol).map(|(id, _)| id);
        let types = &self.program.types;
        let fits = |id: &GlobalId| match types[self.program.globals[*id].ty] {
            Type::Field(old) => types.same_storage(old, value),
            _ => false,
        };
        let id = match inherited.or(self.scopes.fields.get(name.symbol)).filter(fits) {
            Some(id) => {
                self.note(Key::Global(id), name.span, Role::Declaration);
                id
            }
            None => {
                let symbol = self.session.names.scoped(owner.symbol, name.symbol);
                let id = self.add_field(Name { symbol, ..name }, ty, self.program.entity_words);
                self.note_class_member(class, id);
                id
            }
        };
        self.classes.fields.insert((class, name.symbol), (id, ty));
        self.classes.names.set(name.symbol, Some(()));
        id
    }

    fn field_of(&self, class: TypeId, name: Symbol) -> Option<(GlobalId, TypeId)> {
        self.classes.names.get(name)?;
        let mut ancestry = self.program.types.ancestry(class);
        ancestry.find_map(|class| self.classes.fields.get(&(class, name)).copied())
    }

    /// The field of a member, or of a component of one, as a value.
    fn member_reference(&mut self, class: TypeId, name: Symbol, span: Span) -> Option<ExprId> {
        let (id, ty, offset) = match self.field_of(class, name) {
            Some((id, ty)) => (id, ty, 0),
            None => {
                let (vector, axis) = self.session.names.component(name)?;
                let (id, ty) = self.field_of(class, vector)?;
                matches!(self.program.types[ty], Type::Field(VECTOR)).then_some((
                    id,
                    FLOAT_FIELD,
                    axis,
                ))?
            }
        };
        self.note(Key::Global(id), span, Role::Use);
        Some(self.node(ExprKind::Variable(Variable::Global(id), offset), ty, span))
    }

    /// A method's own function, or a static member.
    pub(super) fn static_member(
        &mut self,
        class: TypeId,
        name: Symbol,
        span: Span,
    ) -> Option<ExprId> {
        self.classes.names.get(name)?;
        let own = |class| self.classes.globals.get(&(class, name)).copied();
        let id = self.program.types.ancestry(class).find_map(own)?;
        self.note(Key::Global(id), span, Role::Use);
        Some(self.global_value(id, span))
    }

    /// `object.name`, if the object's class has such a member.
    pub(super) fn object_member(
        &mut self,
        object: ExprId,
        name: Name,
        span: Span,
    ) -> Option<ExprId> {
        let class = self.type_of(object);
        let member = match self.member_reference(class, name.symbol, name.span) {
            Some(field) => self.field(object, field, span),
            None => self.static_member(class, name.symbol, name.span)?,
        };
        Some(self.bound_to(object, member))
    }

    /// Notes that a call of `member`, if it is a function, is for `object`.
    pub(super) fn bound_to(&mut self, object: ExprId, member: ExprId) -> ExprId {
        if let Type::Function(_) = self.program.types[self.type_of(member)] {
            self.context.pending.insert(member, Pending::Method { object });
        }
        member
    }

    /// The current method's object.
    fn this(&mut self, ty: TypeId, span: Span) -> ExprId {
        let is_declared = self.scopes.get(Scope::Function, word::THIS).is_some();
        let object = self.name_value(if is_declared { word::THIS } else { word::SELF }, span);
        self.relabel(object, ty)
    }

    /// A bare name in a method. As in fteqcc, a member hides even a local, and any field means
    /// that field of `this`.
    pub(super) fn name_in_class(&mut self, class: TypeId, name: Symbol, span: Span) -> ExprId {
        let is_class = self.program.types.is_class(class) && self.function.is_some();
        match name {
            word::THIS if is_class => return self.this(class, span),
            word::SELF if is_class => {
                let object = self.name_value(name, span);
                return self.relabel(object, class);
            }
            word::SUPER if is_class => return self.this(self.parent_of(class), span),
            _ => {}
        }
        let value = self.member_reference(class, name, span);
        let is_member = value.is_some();
        let value = value.or_else(|| self.static_member(class, name, span));
        let value = value.unwrap_or_else(|| self.name_value(name, span));
        if !is_class || !matches!(self.program.types[self.type_of(value)], Type::Field(_)) {
            return value;
        }
        let object = self.this(class, span);
        let member = self.field(object, value, span);
        if is_member { self.bound_to(object, member) } else { member }
    }

    pub(super) fn warn_if_member_hides(&mut self, local: Name) {
        if self.context.class.is_some_and(|class| self.field_of(class, local.symbol).is_some()) {
            let message =
                format!("`{}` means the class's member, not this local", self.show(local.symbol));
            self.report_with_help(Code::Shadow, local.span, message, "rename the local");
        }
    }

    fn parent_of(&self, class: TypeId) -> TypeId {
        self.program.types.ancestry(class).nth(1).unwrap_or(class)
    }

    /// `scope::name`: a method as that class has it, a static member, or a member's field.
    pub(super) fn scoped_value(&mut self, scope: Symbol, name: Symbol, span: Span) -> ExprId {
        if let Some(value) = self.enum_value(scope, name, span) {
            return value;
        }
        let class = match (scope, self.context.class) {
            (word::SUPER, Some(class)) => self.parent_of(class),
            (word::THIS, Some(class)) => class,
            _ => self.type_names.get(scope).unwrap_or_else(|| {
                let variable = self.name_value(scope, span);
                self.type_of(variable)
            }),
        };
        let member = self.static_member(class, name, span);
        member.or_else(|| self.member_reference(class, name, span)).unwrap_or_else(|| {
            if class == UNKNOWN { self.unknown(span) } else { self.no_member(class, name, span) }
        })
    }

    /// Gives each class the function that turns `self` into one, unless the source has its own.
    /// As in fteqcc, these are made under the flags that hold at the end.
    pub(super) fn declare_spawn_functions(&mut self) {
        for (class, name) in std::mem::take(&mut self.classes.defined) {
            self.own_global(Name { symbol: word::SELF, ..name }, ENTITY, Modifiers::empty());
            let name =
                Name { symbol: self.session.names.prefixed("spawnfunc_", name.symbol), ..name };
            let Some(id) = self.declare_global(name, ACTION, Modifiers::empty()) else { continue };
            if !self.program.globals[id].has_initialiser {
                let function = self.give_function(id, name, None);
                let pieces = smallvec![Piece::Construct(class, self.dialect)];
                self.definitions.push_back(self.definition(function, pieces));
            }
        }
    }

    /// Names `self`, gives it the class's virtual methods, and runs the constructors.
    pub(super) fn construct(&mut self, class: TypeId, span: Span) {
        let mut ancestry: Vec<_> = self.program.types.ancestry(class).collect();
        let object = self.name_value(word::SELF, span);
        let view_name =
            |checker: &Self, class| checker.program.types.view(class).map(|view| view.name);
        if let (Some(field), Some(name)) =
            (self.scopes.fields.get(word::CLASSNAME), view_name(self, class))
        {
            let name = self.literal(Constant::String(name), STRING, span);
            self.set_field(object, field, name);
        }
        let (mut methods, mut places) = (Vec::new(), HashMap::new());
        for class in ancestry.iter().rev() {
            for &(field, function) in self.classes.virtuals.get(class).into_iter().flatten() {
                match places.entry(field) {
                    Entry::Occupied(place) => methods[*place.get()] = (field, function),
                    Entry::Vacant(place) => {
                        place.insert(methods.len());
                        methods.push((field, function));
                    }
                }
            }
        }
        for (field, function) in methods {
            let function = self.global_value(function, span);
            self.set_field(object, field, function);
        }
        if self.dialect.contains(Dialect::ROOT_CONSTRUCTOR) {
            ancestry.reverse();
        }
        for class in ancestry {
            let constructor =
                view_name(self, class).and_then(|name| self.classes.globals.get(&(class, name)));
            if let Some(&constructor) = constructor {
                let constructor = self.global_value(constructor, span);
                let call = self.call_with(constructor, &[], span);
                self.run(call);
            }
        }
    }

    fn set_field(&mut self, entity: ExprId, field: GlobalId, value: ExprId) {
        let (ty, span) = (self.type_of(value), self.span_of(value));
        let field = self.item_value(Item::Variable(Variable::Global(field)), span);
        let place = self.node(ExprKind::Field { entity, field }, ty, span);
        let assignment = self.node(ExprKind::Assign { place, value }, ty, span);
        self.run(assignment);
    }

    /// `spawn(class, field: value, ...)`, or with an entity to use before the class. The fields
    /// are set before the constructors run.
    pub(super) fn spawn_object(
        &mut self,
        entity: ExprId,
        class: Name,
        fields: &[syntax::ExprId],
        span: Span,
    ) -> ExprId {
        let class = self.named_type(class);
        let Some(View { name, is_class: true, .. }) = self.program.types.view(class) else {
            return self.reject(
                Code::Type,
                span,
                format!("`{}` is not a class", self.show_type(class)),
            );
        };
        let (entity, mut steps) = (self.convert(entity, ENTITY), Steps::default());
        let object = self.relabel(entity, class);
        let object = self.hold(&mut steps, object);
        for &field in fields {
            let syntax::Expr { kind, span, .. } = self.tree.exprs[field];
            let (syntax::ExprKind::Labelled(field, value)
            | syntax::ExprKind::Assign(None, field, value)) = kind
            else {
                return self.reject(Code::Syntax, span, "expected `field: value`");
            };
            let (place, value) = (self.member_of(object, field, span), self.expression(value));
            let assignment = self.assign(place, value, span);
            steps.then(assignment);
        }
        let function = self.session.names.prefixed("spawnfunc_", name);
        let function = self.name_value(function, span);
        let function = self.bound_to(object, function);
        let call = self.call_with(function, &[], span);
        steps.then(call);
        self.after(steps, object)
    }
}
