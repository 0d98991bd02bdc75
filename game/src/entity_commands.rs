//! The owner's commands `place` and `field`, and the names by which they find an entity.

use bstr::ByteSlice;
use multiprogs_dat::{Escaped, nearest};
use multiprogs_vm::{Entity, Fault, Field, Type, Variant, Vector};

use crate::{Flags, Game, Report, Sweep};

/// The kind of [`Sweep`] that only brush models stop.
const BRUSHES_ONLY: i32 = 1;

/// Why a command did nothing, or a fault that ends the map.
enum Failure {
    Refused(String),
    Fault(Fault),
}

impl<T: Into<String>> From<T> for Failure {
    fn from(why: T) -> Self {
        Failure::Refused(why.into())
    }
}

impl Game {
    /// The client with this name, the entity with this number, `world`, or the first of a class.
    pub fn find_entity(&self, who: &[u8]) -> Option<Entity> {
        let (vm, fields) = (&self.vm, &self.fields);
        let slots = (1..=self.client_slots()).map(|index| vm.entity(index));
        let has = |entity, field| vm.text(vm.load(entity, field)).eq_ignore_ascii_case(who);
        let numbered = || {
            let index = who.to_str().ok()?.parse().ok().filter(|&n| n < vm.entity_count())?;
            Some(vm.entity(index)).filter(|&entity| vm.is_live(entity))
        };
        let mut all = vm.entities_after(Entity::WORLD).map(|(entity, _)| entity);
        match who {
            b"" => None,
            _ => slots
                .into_iter()
                .find(|&client| has(client, fields.netname))
                .or_else(numbered)
                .or((who == b"world").then_some(Entity::WORLD))
                .or_else(|| all.find(|&entity| has(entity, fields.classname))),
        }
    }

    /// The type and the value of an entity's field, or else words that say there is no such field.
    pub fn read_field(&self, entity: Entity, name: &[u8]) -> Result<(Type, Variant), String> {
        self.field_named(name).map(|(ty, offset)| (ty, self.load_value(entity, ty, offset)))
    }

    pub(crate) fn load_value(&self, entity: Entity, ty: Type, offset: u32) -> Variant {
        match ty {
            Type::Vector => Variant::new(self.vm.load::<Vector>(entity, Field::at(offset))),
            _ => Variant::new(self.vm.load::<i32>(entity, Field::at(offset))),
        }
    }

    pub(crate) fn store_value(&self, entity: Entity, ty: Type, offset: u32, value: Variant) {
        match ty {
            Type::Vector => self.vm.store::<Vector>(entity, Field::at(offset), value.get()),
            _ => self.vm.store::<i32>(entity, Field::at(offset), value.get()),
        }
    }

    pub(crate) fn field_named(&self, name: &[u8]) -> Result<(Type, u32), String> {
        self.vm.fields_named(name).next().ok_or_else(|| {
            let fields = self.vm.fields();
            let near = nearest(&name.to_str_lossy(), fields.iter().map(|field| &field.name[..]));
            let advice = near.first().map(|near| format!("; did you mean {near}?"));
            format!("there is no field {}{}", Escaped(name), advice.unwrap_or_default())
        })
    }

    /// Runs `place` or `field`. A refusal is a warning, so that a test does not pass over it.
    pub(crate) fn entity_command(&self, words: &[&[u8]]) -> Result<String, Fault> {
        let outcome = match *words {
            [b"place", who, x, y, z] => self.place(who, &[x, y, z].join(&b' ')),
            [b"field", who, name] => self.show_field(who, name),
            [b"field", who, name, ref value @ ..] => self.set_field(who, name, &value.join(&b' ')),
            _ => Err("usage: place WHO X Y Z, or field WHO NAME [VALUE]".into()),
        };
        outcome.or_else(|failure| match failure {
            Failure::Fault(fault) => Err(fault),
            Failure::Refused(why) => {
                self.engine.report(&Report::Warning(format!("{}: {why}", Escaped(words[0]))));
                Ok(String::new())
            }
        })
    }

    fn entity_called(&self, who: &[u8]) -> Result<Entity, Failure> {
        self.find_entity(who).ok_or_else(|| format!("nothing is called {}", Escaped(who)).into())
    }

    fn place(&self, who: &[u8], point: &[u8]) -> Result<String, Failure> {
        let (vm, fields) = (&self.vm, &self.fields);
        let (entity, origin) = (self.entity_called(who)?, numbers(point)?);
        if entity == Entity::WORLD {
            return Err("the world cannot be moved".into());
        }
        let [mins, maxs] = [fields.mins, fields.maxs].map(|field| vm.load(entity, field));
        let sweep = Sweep {
            start: origin,
            end: origin,
            mins,
            maxs,
            kind: BRUSHES_ONLY,
            ignore: entity,
            is_line: false,
        };
        self.engine.trace(self, &sweep);
        if self.last_trace().start_solid {
            let (who, point) = (Escaped(who), Escaped(point));
            return Err(format!("{who} would be in a wall or the floor at {point}").into());
        }
        vm.store(entity, fields.origin, origin);
        vm.store(entity, fields.oldorigin, origin);
        vm.store(entity, fields.velocity, [0.0; 3]);
        let flags = Flags::from(vm.load(entity, fields.flags));
        vm.store(entity, fields.flags, (flags - Flags::ON_GROUND).into());
        self.engine.set_origin(self, entity);
        Ok(String::new())
    }

    fn show_field(&self, who: &[u8], name: &[u8]) -> Result<String, Failure> {
        let (ty, value) = self.read_field(self.entity_called(who)?, name)?;
        Ok(format!("{}.{} = {}\n", Escaped(who), Escaped(name), self.describe_value(ty, value)))
    }

    fn set_field(&self, who: &[u8], name: &[u8], text: &[u8]) -> Result<String, Failure> {
        let (entity, (ty, offset)) = (self.entity_called(who)?, self.field_named(name)?);
        let no_function = || format!("there is no function {}", Escaped(text));
        let value = match ty {
            Type::Float => Variant::new(numbers::<1>(text)?[0]),
            Type::Int => {
                let whole = text.to_str().ok().and_then(|text| text.parse::<i32>().ok());
                Variant::new(whole.ok_or_else(|| format!("{} is no int", Escaped(text)))?)
            }
            Type::Vector => Variant::new(numbers::<3>(text)?),
            Type::String => Variant::new(self.vm.string(text).map_err(Failure::Fault)?),
            Type::Entity => Variant::new(self.entity_called(text)?),
            Type::Function => Variant::new(self.vm.function(text).ok_or_else(no_function)?),
            _ => return Err(format!("a field of type {ty} cannot be set").into()),
        };
        self.store_value(entity, ty, offset, value);
        self.vm.mark_changed(entity);
        if entity != Entity::WORLD {
            // The field may be one that says where the entity is, or whether it is solid.
            self.engine.set_origin(self, entity);
        }
        Ok(String::new())
    }
}

/// Exactly `N` numbers, with or without the quotes of a vector.
fn numbers<const N: usize>(text: &[u8]) -> Result<[f32; N], String> {
    let number = |word: &[u8]| word.to_str().ok()?.parse().ok().filter(|x: &f32| x.is_finite());
    let all: Option<Vec<_>> =
        text.fields_with(|mark| matches!(mark, ' ' | '\'')).map(number).collect();
    let wanted = if N == 1 { "a number".to_owned() } else { format!("{N} numbers") };
    all.and_then(|all| all.try_into().ok())
        .ok_or_else(|| format!("\"{}\" is not {wanted}", Escaped(text)))
}
