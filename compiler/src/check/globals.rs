//! Declares globals, fields and functions.

use smallvec::SmallVec;

use super::Checker;
use super::scope::{Item, Scope};
use crate::index::{Key, Role};
use crate::program::{Global, GlobalId, MAX_WORDS, Variable};
use crate::syntax::{Declaration, Declarator, Modifiers, Name, Value};
use crate::types::{Type, TypeId, UNKNOWN};
use crate::{Code, Target};

impl Checker<'_> {
    pub(super) fn global_declaration(&mut self, declaration: &Declaration) {
        if declaration.declarators.is_empty() {
            let ty = self.resolve(declaration.base);
            self.nameless_fields(ty);
        }
        for declarator in &declaration.declarators {
            if declaration.modifiers.contains(Modifiers::TYPEDEF) {
                self.typedef(declarator);
            } else {
                self.global_declarator(declaration.modifiers, declarator);
            }
        }
    }

    fn global_declarator(&mut self, modifiers: Modifiers, declarator: &Declarator) {
        let (name, ty) = (declarator.name, self.declared_type(declarator));
        if let Some(owner) = declarator.owner {
            let class = self.named_type(owner);
            if class != UNKNOWN {
                self.member_global(class, owner, modifiers, declarator, ty);
            }
            return;
        }
        if let Some(Value::Alias(original)) = declarator.value {
            return self.declare_alias(name, original);
        }
        // With `var` or an initialiser, it only holds a reference to some other field.
        if declarator.value.is_none()
            && !modifiers.contains(Modifiers::VAR)
            && let Some(value) = self.field_value_type(ty)
        {
            return self.declare_field(name, value, self.program.entity_words);
        }
        if let (Some(earlier @ Item::Constant(..)), Some(Value::Expr(value))) =
            (self.scopes.get(Scope::Program, name.symbol), declarator.value)
            && self.constant(value, ty) == self.item_constant(earlier)
        {
            return self.note_use(name.symbol, earlier, name.span);
        }
        if let (Some(id), Some(value)) =
            (self.declare_global(name, ty, modifiers), declarator.value)
        {
            self.define_global(id, name, ty, modifiers, value);
        }
    }

    /// A global that the compiler needs, which the source may have declared too.
    pub(super) fn own_global(&mut self, name: Name, ty: TypeId, modifiers: Modifiers) -> GlobalId {
        if let Some(Item::Variable(Variable::Global(id))) =
            self.scopes.get(Scope::Program, name.symbol)
        {
            return id;
        }
        let id = self.add_global(name, ty, modifiers, None);
        self.scopes.bind(Scope::Program, name.symbol, Item::Variable(Variable::Global(id)));
        id
    }

    /// The global for a declaration: a new one, or that of an earlier declaration of the name.
    pub(super) fn declare_global(
        &mut self,
        name: Name,
        ty: TypeId,
        modifiers: Modifiers,
    ) -> Option<GlobalId> {
        let (file, unit) = self.static_scopes(name.span);
        let is_prototype = self.program.types.signature(ty).is_some() && self.is_prototype(name);
        let is_static = (modifiers.contains(Modifiers::STATIC) && !is_prototype)
            || self.scopes.get(file, name.symbol).is_some();
        let scope = if is_static { file } else { Scope::Program };
        match self.scopes.get(scope, name.symbol) {
            Some(Item::Variable(Variable::Global(id)))
                if self.program.globals[id].field.is_none() =>
            {
                self.redeclare(id, name, ty, modifiers)
            }
            Some(Item::Constant(..)) => {
                self.report(
                    Code::Redefined,
                    name.span,
                    format!("`{}` is already an enum's value", self.show(name.symbol)),
                );
                None
            }
            None if self.component_in(scope, name.symbol).is_some_and(|(.., part)| part == ty) => {
                self.report_duplicate(name);
                None
            }
            _ => {
                let id = self.add_global(name, ty, modifiers, None);
                for scope in [scope].into_iter().chain(is_static.then_some(unit)) {
                    self.scopes.bind(scope, name.symbol, Item::Variable(Variable::Global(id)));
                }
                Some(id)
            }
        }
    }

    /// Whether the whole program knows `name`, and still waits for its value.
    fn is_prototype(&self, name: Name) -> bool {
        matches!(self.scopes.get(Scope::Program, name.symbol), Some(Item::Variable(Variable::Global(id))) if !self.program.globals[id].has_initialiser)
    }

    fn redeclare(
        &mut self,
        id: GlobalId,
        name: Name,
        ty: TypeId,
        modifiers: Modifiers,
    ) -> Option<GlobalId> {
        self.note(Key::Global(id), name.span, Role::Declaration);
        let earlier = self.program.globals[id].ty;
        let fits = self.program.types.same_storage(earlier, ty);
        if !self.program.types.same(earlier, ty) {
            self.report_other_type(if fits { Code::Signature } else { Code::Redefined }, id, name);
            if !fits {
                return None;
            }
        }
        self.program.globals[id].modifiers |= modifiers;
        Some(id)
    }

    fn report_other_type(&mut self, code: Code, earlier: GlobalId, name: Name) {
        let Global { ty, name: Name { span, .. }, .. } = self.program.globals[earlier];
        let message = format!(
            "`{}` is declared as `{}` at {}",
            self.show(name.symbol),
            self.show_type(ty),
            self.show_position(span)
        );
        self.report(code, name.span, message);
    }

    pub(super) fn add_global(
        &mut self,
        name: Name,
        ty: TypeId,
        modifiers: Modifiers,
        field: Option<u32>,
    ) -> GlobalId {
        let words = match self.program.types[ty] {
            Type::Field(value) if field.is_some() => self.program.types.words(value),
            _ => self.program.types.words(ty),
        };
        let address = self.program.global_words;
        self.program.global_words += words;
        if self.program.global_words > MAX_WORDS {
            self.report_with_help(
                Code::Overflow,
                name.span,
                format!("the globals take more than {MAX_WORDS} words"),
                "make the arrays smaller",
            );
            self.session.report.abandon();
            self.program.global_words = address;
        }
        let values = SmallVec::new();
        let id = self.program.globals.add(Global {
            name,
            ty,
            modifiers,
            address,
            values,
            field,
            has_initialiser: false,
            is_assigned: false,
            first_use: None,
        });
        self.note_global(id);
        id
    }

    /// What an entity would hold for a declaration of this type: `float[3]` for `.float slots[3]`.
    fn field_value_type(&mut self, ty: TypeId) -> Option<TypeId> {
        match self.program.types[ty] {
            Type::Field(value) => Some(value),
            Type::Array(element, length) => {
                let value = self.field_value_type(element)?;
                Some(self.program.types.add(Type::Array(value, length)))
            }
            _ => None,
        }
    }

    /// `.union { ... };` makes a field of each member.
    fn nameless_fields(&mut self, ty: TypeId) {
        if let Type::Field(value) = self.program.types[ty]
            && let Type::Record(record) = self.program.types[value].clone()
        {
            let start = self.program.entity_words;
            for member in &record.members {
                self.declare_field(member.name, member.ty, start + member.offset);
            }
        }
    }

    fn declare_field(&mut self, name: Name, value: TypeId, offset: u32) {
        let ty = self.program.types.add(Type::Field(value));
        if let Some(earlier) = self.scopes.fields.get(name.symbol) {
            self.note(Key::Global(earlier), name.span, Role::Declaration);
            let (types, old) = (&self.program.types, self.program.globals[earlier].ty);
            if !types.same(old, ty) {
                let code =
                    if types.same_storage(old, ty) { Code::Signature } else { Code::Redefined };
                self.report_other_type(code, earlier, name);
            }
            return;
        }
        if self
            .component_in(Scope::Program, name.symbol)
            .is_some_and(|(.., part)| self.program.types.same(part, ty))
        {
            return self.report_duplicate(name);
        }
        let id = self.add_field(name, ty, offset);
        self.scopes.fields.set(name.symbol, Some(id));
        if self.scopes.get(Scope::Program, name.symbol).is_none() {
            self.scopes.bind(Scope::Program, name.symbol, Item::Variable(Variable::Global(id)));
        }
    }

    /// Gives entities a field, without giving its name a meaning.
    pub(super) fn add_field(&mut self, name: Name, ty: TypeId, offset: u32) -> GlobalId {
        let start = self.program.global_words;
        let id = self.add_global(name, ty, Modifiers::empty(), Some(offset));
        let end = offset + (self.program.global_words - start);
        self.program.entity_words = self.program.entity_words.max(end).min(MAX_WORDS);
        id
    }

    /// Reports the functions that are used but that nothing would ever fill in.
    pub fn check_missing_bodies(&mut self) {
        let mut complaints = Vec::new();
        for global in self.program.globals.values() {
            let is_filled = global.has_initialiser
                || global.is_assigned
                || global.modifiers.intersects(Modifiers::VAR | Modifiers::SHARED);
            let (Some(span), Type::Function(_), false) =
                (global.first_use, &self.program.types[global.ty], is_filled)
            else {
                continue;
            };
            let name = self.show(global.name.symbol);
            if !global.modifiers.contains(Modifiers::EXTERN) {
                let message = format!(
                    "`{name}` is declared at {} but never defined",
                    self.show_position(global.name.span)
                );
                complaints.push((Code::NoBody, span, message));
            } else if self.target == Target::Standard {
                complaints.push((
                    Code::NeverSet,
                    span,
                    format!("version 6 cannot import `{name}`, so it stays null"),
                ));
            }
        }
        for (code, span, message) in complaints {
            self.report(code, span, message);
        }
    }
}
