//! Making, placing and finding entities.

use bstr::ByteSlice;
use multiprogs_dat::truncate;
use multiprogs_vm::{
    Entity, EntityRef, Family, Fault, Field, Intrinsic, Str, Text, Variant, Vector, Vm,
};

use super::table::{Int, Optional, Table};
use super::world::own;
use crate::game::Phase;
use crate::{Asset, Game};

pub fn define(table: &Table) {
    // Nearly every `find` is for one of these, and they seldom change.
    table.vm.index_texts(table.fields().classname);
    table.vm.index_texts(table.fields().targetname);
    table.in_world(2, "setorigin", set_origin);
    table.in_world(3, "setmodel", set_model);
    table.in_world(4, "setsize", set_size);
    table.in_world(14, "spawn", Game::spawn);
    table.in_world(15, "remove", Game::remove);
    // id's func_illusionary leaves the argument out, and finds `self` still in its place.
    table.in_world(69, "makestatic", |game: &Game, entity: Optional<Entity>| {
        game.make_static(entity.0.map_or_else(|| own(game), Ok)?)
    });
    table.in_world(400, "copyentity", copy);
    table.in_world(443, "setattachment", attach);
    table.in_world(402, "findchain", |game: &Game, field: Field<Str>, wanted: Str, link| {
        let wanted = game.vm.identity(wanted);
        chain(game, link, |entity| game.vm.identity(entity.get(field)) == wanted)
    });
    table.in_world(403, "findchainfloat", |game: &Game, field: Field<f32>, wanted: f32, link| {
        chain(game, link, |entity| is_same(entity.get(field), wanted))
    });
    table.in_world(450, "findchainflags", |game: &Game, field: Field<f32>, flags: Int, link| {
        chain(game, link, |entity| truncate(entity.get(field)) & flags.0 != 0)
    });
}

pub fn define_plain(vm: &Vm) {
    vm.define(18, "find", Vm::find);
    vm.define_intrinsic(47, "nextent", Intrinsic::NextEntity);
    vm.define(98, "findfloat", |vm: &Vm, after: Entity, field: Field<f32>, wanted: f32| {
        vm.find_by(after, |entity| is_same(entity.get(field), wanted))
    });
    vm.define(449, "findflags", |vm: &Vm, after: Entity, field: Field<f32>, Int(flags): Int| {
        vm.find_by(after, |entity| truncate(entity.get(field)) & flags != 0)
    });
    vm.define(353, "wasfreed", |vm: &Vm, entity: Entity| !vm.is_live(entity));
    vm.define(459, "edict_num", |vm: &Vm, Int(index): Int| {
        let exists = (0..vm.entity_count() as i32).contains(&index);
        if exists { vm.entity(index as u32) } else { Entity::WORLD }
    });
    vm.define(512, "num_for_edict", |vm: &Vm, e: Entity| vm.index_of(e).unwrap_or(0) as f32);
}

/// Whether QuakeC may set an entity's place and shape. The world's are fixed once it has spawned.
#[inline]
pub fn may_change(game: &Game, entity: Entity) -> bool {
    let is_fixed = entity == Entity::WORLD && game.phase.get() == Phase::Playing;
    if is_fixed {
        game.warn("the world cannot be moved or reshaped");
    }
    !is_fixed
}

#[inline]
fn is_linkable(game: &Game, entity: Entity) -> bool {
    entity != Entity::WORLD && game.vm.is_live(entity)
}

pub fn set_origin(game: &Game, entity: Entity, origin: Vector) {
    if may_change(game, entity) {
        game.vm.store(entity, game.fields.origin, origin);
    }
    if is_linkable(game, entity) {
        game.engine.set_origin(game, entity);
    }
}

fn set_size(game: &Game, entity: Entity, mins: Vector, maxs: Vector) {
    if may_change(game, entity) {
        game.vm.store(entity, game.fields.mins, mins);
        game.vm.store(entity, game.fields.maxs, maxs);
        game.vm.store(entity, game.fields.size, std::array::from_fn(|i| maxs[i] - mins[i]));
    }
    if is_linkable(game, entity) {
        game.engine.set_size(game, entity);
    }
}

/// What `setmodel` has learnt of a name.
#[derive(Clone, Copy, Default)]
pub struct Model {
    index: f32,
    /// In QuakeWorld only a part of the map gives an entity its size.
    gives_size: bool,
}

fn set_model(game: &Game, entity: Entity, name: Str) -> Result<(), Fault> {
    if entity == Entity::WORLD {
        return Ok(());
    }
    let model = game.builtins.models.recall(&game.vm, name, 0, || look_up_model(game, name))?;
    game.vm.store(entity, game.fields.model, name);
    game.vm.store(entity, game.fields.modelindex, model.index);
    if !model.gives_size || !game.vm.is_live(entity) {
        return Ok(());
    }
    let result = game.engine.set_model(game, entity, &game.vm.text(name));
    game.vm.mark_changed(entity);
    result
}

#[inline(never)]
fn look_up_model(game: &Game, name: Str) -> Result<Model, Fault> {
    let name = game.vm.text(name);
    let index = match game.precached(Asset::Model, &name) {
        Some(index) => index,
        None if name.is_empty() => 0,
        None => precache_in_passing(game, &name)?,
    };
    let gives_size = game.family() == Family::NetQuake || name.starts_with(b"*");
    Ok(Model { index: index as f32, gives_size })
}

fn precache_in_passing(game: &Game, name: &Text) -> Result<u32, Fault> {
    if !game.is_part_of_map(name) {
        let complaint = format!("setmodel: {} was not precached", name.as_bstr());
        if !game.can_precache() {
            return Err(Fault::host(complaint));
        }
        game.warn(complaint);
    }
    game.precache(Asset::Model, name)
}

/// Without a second argument it makes a new entity. It gives the copy.
fn copy(game: &Game, from: Entity, to: Optional<Entity>) -> Result<Entity, Fault> {
    let to = to.0.map_or_else(|| game.spawn(), Ok)?;
    if may_change(game, to) {
        game.vm.copy_entity(from, to);
    }
    if is_linkable(game, to) {
        game.engine.set_origin(game, to);
    }
    Ok(to)
}

/// Notes what an entity hangs on, for a mod that has the field. No client here draws it there.
fn attach(game: &Game, entity: Entity, parent: Entity) {
    if let Some(field) = game.vm.field("tag_entity").filter(|_| may_change(game, entity)) {
        game.vm.store(entity, field, parent);
    }
}

/// These searches also serve entity fields, whose values are not floats.
fn is_same(a: f32, b: f32) -> bool {
    a == b || Variant::new(a) == Variant::new(b)
}

/// Links the entities that pass a test through `.chain` or another field, the last one first.
#[inline]
fn chain(game: &Game, link: Optional<Field<Entity>>, test: impl Fn(EntityRef) -> bool) -> Entity {
    let passing = game.vm.entities_after(Entity::WORLD).filter(|&(_, fields)| test(fields));
    link_up(game, link.0.unwrap_or(game.fields.chain), passing.map(|(entity, _)| entity))
}

#[inline]
pub fn link_up(game: &Game, link: Field<Entity>, all: impl Iterator<Item = Entity>) -> Entity {
    all.fold(Entity::WORLD, |rest, entity| {
        game.vm.store(entity, link, rest);
        entity
    })
}
