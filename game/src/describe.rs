//! Entities as text, with the fields of every progs.

use std::fmt::Write;

use multiprogs_dat::{Escaped, Quoted};
use multiprogs_vm::{Entity, EntityRef, FieldInfo, Type, Value, Variant, Vector};

use crate::{Game, MoveType, Solid};

impl Game {
    /// An entity's number, and each of its fields that is not zero.
    pub fn describe_entity(&self, entity: Entity) -> String {
        self.describe_fields(entity, &self.vm.fields())
    }

    pub(crate) fn describe_entities(&self) -> String {
        let (count, fields) = (self.vm.entity_count(), self.vm.fields());
        let all = (0..count).map(|index| self.describe_fields(self.vm.entity(index), &fields));
        [format!("{count} entities\n")].into_iter().chain(all).collect()
    }

    fn describe_fields(&self, entity: Entity, fields: &[FieldInfo]) -> String {
        let mut text = format!("EDICT {}:\n", self.vm.index_of(entity).unwrap_or(0));
        if !self.vm.is_live(entity) {
            return text + "FREE\n";
        }
        for field in fields.iter().filter(|field| !field.is_alias) {
            let value = self.load_value(entity, field.ty, field.offset);
            if value != Variant::default() {
                let name = Escaped(&field.name).to_string();
                let _ = writeln!(text, "{name:<15} {}", self.describe_value(field.ty, value));
            }
        }
        text
    }

    /// A value as a person would write it. Unprintable bytes are escaped.
    pub fn describe_value(&self, ty: Type, value: Variant) -> String {
        match ty {
            Type::Float => value.get::<f32>().to_string(),
            Type::Int => value.get::<i32>().to_string(),
            Type::Vector => {
                let [x, y, z] = Vector::from_words(value.0);
                format!("'{x} {y} {z}'")
            }
            Type::String => Quoted(&self.vm.text(value.get())).to_string(),
            Type::Function => self.describe_function(value.get()),
            Type::Entity => match self.vm.index_of(value.get()) {
                Some(index) => format!("entity {index}"),
                None => format!("bad entity {:#x}", value.0[0]),
            },
            _ => format!("{ty} {:#x}", value.0[0]),
        }
    }

    /// The figures of id's `edictcount`, under its labels.
    pub(crate) fn count_entities(&self) -> String {
        let (vm, fields) = (&self.vm, &self.fields);
        let count = |test: &dyn Fn(EntityRef) -> bool| {
            let others = vm.entities_after(Entity::WORLD).map(|(_, entity)| entity);
            vm.fields_of(Entity::WORLD).into_iter().chain(others).filter(|&e| test(e)).count()
        };
        let figures = [
            ("num_edicts", vm.entity_count() as usize),
            ("active", count(&|_| true)),
            ("view", count(&|entity| vm.identity(entity.get(fields.model)) != 0)),
            ("touch", count(&|entity| entity.get(fields.solid) != Solid::Not.number())),
            ("step", count(&|entity| entity.get(fields.movetype) == MoveType::Step.number())),
        ];
        figures.iter().map(|(label, figure)| format!("{label:<10}:{figure:>3}\n")).collect()
    }
}
