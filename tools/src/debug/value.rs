//! Values as the debugger shows them, and the values inside them.

use multiprogs_dat::{Quoted, Type, Words, escaped, number_text};
use multiprogs_game::Game;
use multiprogs_vm::{Entity, Field, FieldInfo, Global, Place, Str, Variant, Vm};

pub const AXES: [&str; 3] = ["x", "y", "z"];

/// A value with a name.
#[derive(Clone, Default)]
pub struct Variable {
    pub name: String,
    /// `None` where the file does not tell.
    pub ty: Option<Type>,
    pub words: Words,
    /// Where it is now, if it is a variable.
    pub place: Option<Place>,
    /// An expression that means the same place in any frame and on the next map. Locals have none.
    pub path: Option<String>,
    /// The elements or members of an array or struct, named `[3]` or `.cost`.
    pub parts: Vec<Variable>,
}

/// The words at a place.
pub fn read(vm: &Vm, place: Place, width: u32) -> Words {
    let word = |next| match place {
        Place::Global(address) => vm.get(Global::<i32>::at(address + next)),
        Place::Field(entity, offset) => vm.load(entity, Field::at(offset + next)),
    };
    [0, 1, 2].map(|next| if next < width { word(next) as u32 } else { 0 })
}

/// Changes the words at a place.
pub fn write(vm: &Vm, place: Place, width: u32, words: Words) {
    for (next, word) in (0..width).zip(words) {
        match place {
            Place::Global(address) => vm.set(Global::at(address + next), word as i32),
            Place::Field(entity, offset) => vm.store(entity, Field::at(offset + next), word as i32),
        }
    }
}

/// Entities go by number, even those that were never in use.
pub fn entity_number(vm: &Vm, entity: Entity) -> u32 {
    entity.0.checked_div(vm.stride()).unwrap_or(0)
}

/// Those in use, the world first.
pub fn entities(vm: &Vm) -> impl Iterator<Item = Entity> {
    let world = vm.entities_exist().then_some(Entity::WORLD);
    world.into_iter().chain(vm.entities_after(Entity::WORLD).map(|(entity, _)| entity))
}

impl Variable {
    pub fn new(name: impl Into<String>, ty: Option<Type>, words: Words) -> Variable {
        Variable { name: name.into(), ty, words, ..Variable::default() }
    }

    pub fn entity(vm: &Vm, entity: Entity) -> Variable {
        Variable::new(
            format!("#{}", entity_number(vm, entity)),
            Some(Type::Entity),
            [entity.0, 0, 0],
        )
    }

    /// What is at a place now.
    pub fn at(vm: &Vm, name: impl Into<String>, ty: Option<Type>, place: Place) -> Variable {
        let words = read(vm, place, ty.map_or(1, Type::width));
        Variable { place: Some(place), ..Variable::new(name, ty, words) }
    }

    /// The same variable as it is now, since the user may have set it or a part of it.
    pub fn refreshed(&self, vm: &Vm) -> Variable {
        let width = self.ty.map_or(1, Type::width);
        let words = self.place.map_or(self.words, |place| read(vm, place, width));
        let parts = self.parts.iter().map(|part| part.refreshed(vm)).collect();
        Variable { words, parts, ..self.clone() }
    }

    /// The entity that it holds. Without a type, it may be one.
    pub fn as_entity(&self, vm: &Vm) -> Option<Entity> {
        let entity = Entity(self.words[0]);
        let fits = matches!(self.ty, Some(Type::Entity) | None) && self.parts.is_empty();
        (fits && vm.fields_of(entity).is_some()).then_some(entity)
    }

    pub fn field(vm: &Vm, entity: Entity, field: &FieldInfo) -> Variable {
        let name = escaped(&field.name);
        let path = format!("#{}.{name}", entity_number(vm, entity));
        let value = Variable::at(vm, name, Some(field.ty), Place::Field(entity, field.offset));
        Variable { path: Some(path), ..value }
    }

    /// A vector's `x`, `y` or `z`.
    pub fn component(&self, name: &str) -> Option<Variable> {
        let axis = AXES.iter().position(|&axis| axis == name && self.ty == Some(Type::Vector))?;
        let place = self.place.map(|place| match place {
            Place::Global(address) => Place::Global(address + axis as u32),
            Place::Field(entity, offset) => Place::Field(entity, offset + axis as u32),
        });
        let path = self.path.as_ref().map(|path| format!("{path}.{name}"));
        Some(Variable {
            place,
            path,
            ..Variable::new(name, Some(Type::Float), [self.words[axis], 0, 0])
        })
    }

    pub fn has_children(&self, vm: &Vm) -> bool {
        let is_entity = self.ty == Some(Type::Entity) && self.as_entity(vm).is_some();
        is_entity || self.ty == Some(Type::Vector) || !self.parts.is_empty()
    }

    /// Its parts, its components, or the fields of its entity that are not zero.
    pub fn children(&self, vm: &Vm) -> Vec<Variable> {
        if let Some(entity) = self.as_entity(vm) {
            let fields = vm.fields().into_iter().filter(|field| !field.is_alias);
            let values = fields.map(|field| Variable::field(vm, entity, &field));
            return values.filter(|value| value.words != [0; 3]).collect();
        }
        let components = AXES.iter().filter_map(|axis| self.component(axis));
        self.parts.iter().cloned().chain(components).collect()
    }

    /// The value on one line. A guess at its type ends in `?`.
    pub fn show(&self, game: &Game) -> String {
        /// How many elements of an array fit on a line.
        const PREVIEW: usize = 8;
        let (vm, word) = (game.vm(), self.words[0]);
        match self.ty {
            _ if !self.parts.is_empty() => {
                let is_struct = self.parts[0].name.starts_with('.');
                let count = if is_struct { self.parts.len() } else { PREVIEW };
                let first =
                    self.parts.iter().take(count).map(|part| match part.name.contains('.') {
                        true => format!("{} = {}", part.name, part.show(game)),
                        false => part.show(game),
                    });
                let more = (self.parts.len() > count).then(|| "...".to_owned());
                format!("{{{}}}", first.chain(more).collect::<Vec<_>>().join(", "))
            }
            Some(Type::Entity) => show_entity(game, Entity(word)),
            Some(Type::Function) if word == 0 => "__NULL__".to_owned(),
            Some(ty @ (Type::String | Type::Function)) => {
                game.describe_value(ty, Variant(self.words))
            }
            Some(Type::Field) => match vm.fields().iter().find(|field| field.offset == word) {
                Some(field) => format!(".{}", escaped(&field.name)),
                None => format!(".${word}"),
            },
            None if f32::from_bits(word).is_subnormal() => guess(game, word),
            ty => number_text(ty, self.words),
        }
    }
}

/// `#3 "player"`.
fn show_entity(game: &Game, entity: Entity) -> String {
    let vm = game.vm();
    let class = vm.text(vm.load(entity, game.fields.classname));
    let number = entity_number(vm, entity);
    match vm.fields_of(entity) {
        None => format!("{:#x}, which is no entity", entity.0),
        Some(_) if entity == Entity::WORLD => "#0 (the world)".to_owned(),
        Some(_) if !vm.is_live(entity) => format!("#{number} (free)"),
        Some(_) if class.is_empty() => format!("#{number}"),
        Some(_) => format!("#{number} {}", Quoted(&class)),
    }
}

fn guess(game: &Game, word: u32) -> String {
    let text = game.vm().text(Str(word));
    match game.vm().index_of(Entity(word)) {
        Some(_) => format!("{word:#x} ({}?)", show_entity(game, Entity(word))),
        None if text.is_empty() => format!("{word:#x}"),
        None => format!("{word:#x} ({}?)", Quoted(&text)),
    }
}

/// Gathers the leaves of each array or struct, which a file lists in a row, into one variable.
pub fn gather(leaves: impl Iterator<Item = Variable>) -> Vec<Variable> {
    let mut wholes: Vec<Variable> = Vec::new();
    for mut leaf in leaves {
        let Some(end) = leaf.name.find(['[', '.']).filter(|&end| end > 0) else {
            wholes.push(leaf);
            continue;
        };
        let stem: String = leaf.name.drain(..end).collect();
        match wholes.last_mut().filter(|whole| whole.name == stem) {
            Some(whole) => {
                // FTE's compiler gives the first leaf the bare name too.
                *whole = Variable {
                    name: stem,
                    parts: std::mem::take(&mut whole.parts),
                    ..Variable::default()
                };
                whole.parts.push(leaf);
            }
            None => wholes.push(Variable { name: stem, parts: vec![leaf], ..Variable::default() }),
        }
    }
    wholes
}
