//! Watchpoints, which tell who wrote a global or a field.
//!
//! The machine reports each write by a statement. Builtins and the server write unseen, so what
//! they did shows only as a difference from the last value seen.

use anyhow::{Context, Result, ensure};
use multiprogs_dat::{Type, Words};
use multiprogs_game::Game;
use multiprogs_vm::{Entity, Place, Vm};

use super::scope::Scope;
use super::value::{Variable, entity_number, read};

pub struct Watchpoint {
    pub number: u32,
    /// A [`Variable::path`], or `.field` for that field of every entity.
    pub path: String,
    /// An `Err` says why it watches nothing. A progs that loads later may change that.
    pub watched: Result<Watched, String>,
}

pub struct Watched {
    /// For a field of every entity, the world's.
    place: Place,
    ty: Option<Type>,
    in_every_entity: bool,
    /// The last values seen: one, or one for each entity.
    seen: Vec<Words>,
}

/// A write that a watchpoint saw.
pub struct Change {
    pub number: u32,
    pub old: Variable,
    pub new: Variable,
}

impl Change {
    pub fn describe(&self, game: &Game, writer: &str) -> String {
        let (name, old, new) = (&self.new.name, self.old.show(game), self.new.show(game));
        format!("{name}: {old} -> {new}, written by {writer}")
    }
}

/// What an expression in some frame is called in all of them.
pub fn path_of(scope: &Scope, expression: &str) -> Result<String> {
    match scope.evaluate(expression) {
        Ok(value) => Ok(home_of(value)?.1),
        // It is a field of every entity, or it may be there later.
        Err(_) => Ok(expression.to_owned()),
    }
}

/// The place and the path of a value that can be watched.
pub fn home_of(Variable { name, place, path, parts, .. }: Variable) -> Result<(Place, String)> {
    ensure!(parts.is_empty(), "{name} is an array or struct; watch one part of it");
    place.zip(path).with_context(|| format!("{name} is not a global or a field"))
}

impl Watched {
    pub fn new(scope: &Scope, path: &str) -> Result<Watched> {
        let in_every_entity = path.starts_with('.');
        let value = match in_every_entity {
            true => scope
                .evaluate(&format!("#0{path}"))
                .ok()
                .with_context(|| format!("there is no field {path}"))?,
            false => scope.evaluate(path)?,
        };
        let ty = value.ty;
        let mut watched =
            Watched { place: home_of(value)?.0, ty, in_every_entity, seen: Vec::new() };
        watched.seen =
            watched.places(scope.vm).map(|place| read(scope.vm, place, watched.width())).collect();
        Ok(watched)
    }

    fn width(&self) -> u32 {
        self.ty.map_or(1, Type::width)
    }

    /// The place of each value in `seen`.
    fn places<'a>(&self, vm: &'a Vm) -> impl Iterator<Item = Place> + use<'a> {
        let (place, in_every_entity) = (self.place, self.in_every_entity);
        (0..if in_every_entity { vm.entity_count() } else { 1 }).map(move |index| match place {
            Place::Field(_, offset) if in_every_entity => Place::Field(vm.entity(index), offset),
            _ => place,
        })
    }

    /// Which of its places a write of `width` words overlaps.
    fn overlapped(&self, vm: &Vm, written: Place, width: u8) -> Option<(usize, Place)> {
        let overlaps = |own: u32, at: u32| at < own + self.width() && own < at + u32::from(width);
        match (self.place, written) {
            (Place::Global(own), Place::Global(at)) if overlaps(own, at) => Some((0, self.place)),
            (Place::Field(watched, own), Place::Field(entity, at)) if overlaps(own, at) => {
                match self.in_every_entity {
                    true => Some((entity_number(vm, entity) as usize, Place::Field(entity, own))),
                    false => (entity == watched).then_some((0, self.place)),
                }
            }
            _ => None,
        }
    }

    /// Looks at one place, and gives what was there before and what is now.
    fn look(&mut self, vm: &Vm, index: usize, place: Place) -> [Words; 2] {
        self.seen.resize(self.seen.len().max(index + 1), [0; 3]);
        let now = read(vm, place, self.width());
        [std::mem::replace(&mut self.seen[index], now), now]
    }
}

impl Watchpoint {
    /// A statement has written somewhere. It counts even if the value is the same as before.
    pub fn on_write(&mut self, vm: &Vm, written: Place, width: u8) -> Option<Change> {
        let watched = self.watched.as_mut().ok()?;
        let (index, place) = watched.overlapped(vm, written, width)?;
        let (values, ty) = (watched.look(vm, index, place), watched.ty);
        Some(self.change(vm, place, ty, values))
    }

    /// What a builtin or the server has changed since QuakeC last ran.
    pub fn differences(&mut self, vm: &Vm) -> Vec<Change> {
        let Ok(watched) = &mut self.watched else { return Vec::new() };
        let (ty, mut changed) = (watched.ty, Vec::new());
        for (index, place) in watched.places(vm).enumerate() {
            let [old, new] = watched.look(vm, index, place);
            // Among all entities, the clearing of those that are removed or reused is only noise.
            if watched.in_every_entity && entity_of(place).is_some_and(|entity| !vm.is_live(entity))
            {
                watched.seen[index] = [0; 3];
            } else if old != new {
                changed.push((place, [old, new]));
            }
        }
        changed.into_iter().map(|(place, values)| self.change(vm, place, ty, values)).collect()
    }

    fn change(&self, vm: &Vm, place: Place, ty: Option<Type>, values: [Words; 2]) -> Change {
        let name = match entity_of(place).filter(|_| self.path.starts_with('.')) {
            Some(entity) => format!("#{}{}", entity_number(vm, entity), self.path),
            None => self.path.clone(),
        };
        let [old, new] = values.map(|words| Variable::new(&name, ty, words));
        Change { number: self.number, old, new }
    }
}

fn entity_of(place: Place) -> Option<Entity> {
    match place {
        Place::Field(entity, _) => Some(entity),
        Place::Global(_) => None,
    }
}
