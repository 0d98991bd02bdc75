//! Tells the [index](crate::index) what the checker declares and finds. Without an index, each of
//! these methods returns at once.

use super::Checker;
use super::scope::Item;
use crate::index::{Definition, Key, Kind, Members, Role};
use crate::names::Symbol;
use crate::program::{GlobalId, Variable};
use crate::source::Span;
use crate::syntax::{Name, Value};
use crate::types::{INT, Type, TypeId};

/// A longer initialiser is left out of a declaration's one line.
const MAX_VALUE_BYTES: usize = 80;

fn item_key(name: Symbol, item: Item) -> Key {
    match item {
        Item::Variable(Variable::Global(id)) => Key::Global(id),
        Item::Variable(Variable::Local(id)) => Key::Local(id),
        Item::Variable(Variable::Slot(index)) => Key::Declared(name, index),
        Item::Constant(constant, _) => Key::Constant(name, constant),
    }
}

fn declared_key(name: Name) -> Key {
    Key::Declared(name.symbol, name.span.start)
}

impl Checker<'_> {
    #[inline]
    pub(super) fn note(&mut self, key: Key, span: Span, role: Role) {
        if let Some(index) = &mut self.session.index {
            index.mention(key, span, role);
        }
    }

    #[inline]
    pub(super) fn note_use(&mut self, name: Symbol, item: Item, span: Span) {
        self.note(item_key(name, item), span, Role::Use);
    }

    /// Has the next global count as `field`, so that a virtual method and its overrides are one name.
    pub(super) fn note_override(&mut self, field: GlobalId) -> Option<()> {
        let next = GlobalId::at(self.program.globals.len());
        self.session.index.as_mut()?.alias(Key::Global(next), Key::Global(field));
        Some(())
    }

    pub(super) fn note_global(&mut self, id: GlobalId) -> Option<()> {
        if self.session.index.as_ref()?.find(Key::Global(id)).is_some() {
            return None;
        }
        let global = &self.program.globals[id];
        let kind = match self.program.types[global.ty] {
            _ if global.field.is_some() => Kind::Field,
            Type::Function(_) => Kind::Function,
            _ => Kind::Variable,
        };
        let name = global.name;
        let definition = self.describe(name.symbol, kind, global.ty)?;
        self.session.index.as_mut()?.declare(
            Key::Global(id),
            name.span,
            Role::Declaration,
            definition,
        );
        Some(())
    }

    /// Notes the declaration that gives a global its value or its body.
    pub(super) fn note_value(&mut self, id: GlobalId, name: Name, value: Value) -> Option<()> {
        let global = &self.program.globals[id];
        let kind = match self.program.types[global.ty] {
            Type::Function(_) => Kind::Function,
            _ if global.is_constant() => Kind::Constant,
            _ => Kind::Variable,
        };
        let mut definition = self.describe(name.symbol, kind, global.ty)?;
        let shown = match value {
            Value::Expr(value) => Some(("", value)),
            Value::Builtin { number, .. } => Some(("#", number)),
            _ => None,
        };
        if let Some((mark, value)) = shown
            && let text = self.session.sources.text(self.tree.exprs[value].span)
            && text.len() <= MAX_VALUE_BYTES
            && !text.contains(&b'\n')
        {
            definition.detail += &format!(" = {mark}{}", String::from_utf8_lossy(text));
        }
        self.session.index.as_mut()?.define(Key::Global(id), name.span, definition);
        Some(())
    }

    /// Notes a local, a parameter of the current function, or an enum's value.
    pub(super) fn note_item(&mut self, name: Name, item: Item) -> Option<()> {
        let (key, index) = (item_key(name.symbol, item), self.session.index.as_mut()?);
        let earlier = if let Key::Global(_) = key { key } else { declared_key(name) };
        if let Some(id) = index.find(earlier) {
            index.adopt(key, id);
            return Some(());
        }
        let mut definition = self.describe(name.symbol, Kind::Variable, self.item_type(item))?;
        definition.is_local = self.function.is_some();
        if let Item::Constant(constant, ty) = item {
            definition.kind = Kind::Constant;
            match (constant.words(), &self.program.types[ty]) {
                (Some([bits, ..]), _) if ty == INT => {
                    definition.detail += &format!(" = {}", bits as i32)
                }
                (Some([bits, ..]), Type::Float) => {
                    definition.detail += &format!(" = {}", f32::from_bits(bits));
                }
                _ => {}
            }
        }
        self.session.index.as_mut()?.declare(key, name.span, Role::Declaration, definition);
        Some(())
    }

    /// Notes a parameter or a member. Its type may be resolved once for each of several declarators.
    pub(super) fn note_part(&mut self, name: Option<Name>, kind: Kind, ty: TypeId) -> Option<()> {
        let (name, key) = (name?, declared_key(name?));
        if self.session.index.as_ref()?.find(key).is_none() {
            let definition = self.describe(name.symbol, kind, ty)?;
            self.session.index.as_mut()?.declare(key, name.span, Role::Declaration, definition);
        }
        Some(())
    }

    pub(super) fn note_members(&mut self, ty: TypeId) -> Option<()> {
        self.session.index.as_ref()?;
        let Type::Record(record) = self.program.types[ty].clone() else { return None };
        for member in &record.members {
            self.note_part(Some(member.name), Kind::Member, member.ty);
            self.session.index.as_mut()?.add_member(ty, declared_key(member.name));
        }
        Some(())
    }

    /// Notes `name` after a `.`, if what comes before is a struct or a field that holds one.
    pub(super) fn note_member_use(&mut self, ty: TypeId, name: Symbol, span: Span) -> Option<()> {
        let index = self.session.index.as_mut()?;
        let ty = if let Type::Field(value) = self.program.types[ty] { value } else { ty };
        let Type::Record(record) = &self.program.types[ty] else { return None };
        let find = |name| record.members.iter().find(|member| member.name.symbol == name);
        let member = find(name).or_else(|| find(self.session.names.component(name)?.0))?;
        index.mention(declared_key(member.name), span, Role::Use);
        Some(())
    }

    /// Lists a method, a static member or a member's field under its class.
    pub(super) fn note_class_member(&mut self, class: TypeId, member: GlobalId) -> Option<()> {
        self.session.index.as_mut()?.add_member(class, Key::Global(member));
        Some(())
    }

    pub(super) fn note_inherited(&mut self, class: TypeId, parent: TypeId) -> Option<()> {
        self.session.index.as_mut()?.inherit_members(class, parent);
        Some(())
    }

    /// Notes a getter or a setter. The first of the two declares the property.
    pub(super) fn note_property(
        &mut self,
        owner: TypeId,
        first: Name,
        name: Name,
        ty: TypeId,
    ) -> Option<()> {
        if name.symbol == crate::names::word::EMPTY {
            return None;
        }
        if first.span == name.span {
            self.note_part(Some(name), Kind::Member, ty);
            self.session.index.as_mut()?.add_member(owner, declared_key(name));
        }
        self.note(declared_key(first), name.span, Role::Declaration);
        Some(())
    }

    pub(super) fn note_property_use(&mut self, property: Name, span: Span) {
        self.note(declared_key(property), span, Role::Use);
    }

    pub(super) fn note_type(&mut self, name: Name, ty: TypeId) -> Option<()> {
        let mut definition = self.describe(name.symbol, Kind::Type, ty)?;
        definition.parameters = None;
        definition.detail = match &self.program.types[ty] {
            Type::Record(record) if record.name == Some(name.symbol) => {
                format!("struct {}", definition.name)
            }
            Type::View(view) if view.name == name.symbol => {
                format!("{} {}", if view.is_class { "class" } else { "accessor" }, definition.name)
            }
            _ => format!("typedef {}", definition.detail),
        };
        let key = Key::Type(name.symbol);
        self.session.index.as_mut()?.declare(key, name.span, Role::Definition, definition);
        Some(())
    }

    /// A `goto` may come before its label, so either declares it.
    pub(super) fn note_label(&mut self, name: Symbol, span: Span, role: Role) -> Option<()> {
        let (key, index) = (Key::Label(name), self.session.index.as_mut()?);
        if index.find(key).is_none() {
            let name = self.session.names.show(name);
            let label = Definition::new(&name, Kind::Label, format!("{name}:"));
            index.declare(key, span, Role::Declaration, Definition { is_local: true, ..label });
        }
        index.mention(key, span, role);
        Some(())
    }

    pub(super) fn note_function_end(&mut self, end: Span) -> Option<()> {
        let name = self.program.functions[self.function?].name;
        self.session.index.as_mut()?.end_function(name.span.to(end));
        Some(())
    }

    fn describe(&mut self, name: Symbol, kind: Kind, ty: TypeId) -> Option<Definition> {
        self.session.index.as_ref()?;
        let members = self.members_of(ty)?;
        // The compiler qualifies some names, as in `function*static` and `class::member`.
        let name = self.session.names.show(name);
        let kind = if name.contains("::") && !name.contains('*') { Kind::Member } else { kind };
        let name = name.rsplit(['*', ':']).next()?;
        let (dot, value) = match self.program.types[ty] {
            Type::Field(value) => (".", value),
            _ => ("", ty),
        };
        let Some(signature) = self.program.types.signature(value) else {
            let detail = format!("{} {name}", self.show_type(ty));
            return Some(Definition { members, ..Definition::new(name, kind, detail) });
        };
        let declared = signature.parameters.iter().map(|parameter| {
            let is_optional = parameter.is_optional || parameter.default.is_some();
            let optional = if is_optional { "optional " } else { "" };
            let name = parameter.name.map(|name| format!(" {}", self.show(name.symbol)));
            format!("{optional}{}{}", self.show_type(parameter.ty), name.unwrap_or_default())
        });
        let mut detail = format!("{dot}{}(", self.show_type(signature.result));
        let mut parameters = Vec::new();
        for parameter in declared.chain(signature.is_variadic.then(|| "...".into())) {
            detail += if parameters.is_empty() { "" } else { ", " };
            parameters.push(detail.len()..detail.len() + parameter.len());
            detail += &parameter;
        }
        let definition = Definition::new(name, kind, format!("{detail}) {name}"));
        Some(Definition { members, parameters: Some(parameters), ..definition })
    }

    fn members_of(&mut self, ty: TypeId) -> Option<Members> {
        Some(match self.program.types[ty] {
            Type::Entity | Type::Variant => Members::Fields,
            Type::Vector => Members::Axes,
            Type::Record(_) | Type::View(_) => {
                Members::Record(self.session.index.as_mut()?.record_number(ty))
            }
            Type::Field(inner) | Type::Pointer(inner) | Type::Array(inner, _) => {
                self.members_of(inner)?
            }
            Type::Function(ref signature) => self.members_of(signature.result)?,
            _ => Members::None,
        })
    }
}
