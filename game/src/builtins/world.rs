//! Collision and movement, which the engine carries out.

use multiprogs_vm::{Cause, Entity, Family, Fault, Vector};

use super::aim::aim;
use super::entities::set_origin;
use super::radius::overlaps;
use super::table::{Int, Optional, Table};
use crate::{Game, Solid, Sweep};

pub fn define(table: &Table) {
    table.in_world(16, "traceline", |game: &Game, start, end, Int(kind), ignore| {
        let point = [0.0; 3];
        trace(game, &Sweep { start, end, mins: point, maxs: point, kind, ignore, is_line: true })
    });
    table.in_world(90, "tracebox", |game: &Game, start, mins, maxs, end, Int(kind), ignore| {
        trace(game, &Sweep { start, end, mins, maxs, kind, ignore, is_line: false })
    });
    table.in_world(240, "checkpvs", |game: &Game, eye: Vector, entity: Entity| {
        game.vm.is_live(entity) && game.engine.may_be_seen(game, eye, entity)
    });
    table.in_world(279, "touchtriggers", touch_triggers);
    table.in_world(41, "pointcontents", |game: &Game, point: Vector| {
        game.engine.point_contents(point) as f32
    });
    table.in_world(17, "checkclient", |game: &Game| game.engine.check_client(game, own(game)?));
    table.in_world(40, "checkbottom", |game: &Game, entity: Entity| {
        if game.vm.is_live(entity) { game.engine.check_bottom(game, entity) } else { Ok(false) }
    });
    table.in_world(32, "walkmove", |game: &Game, yaw: f32, step: f32| {
        moving(game, |entity| game.engine.walk_move(game, entity, yaw, step))
    });
    table.in_world(34, "droptofloor", |game: &Game| {
        moving(game, |entity| game.engine.drop_to_floor(game, entity))
    });
    table.in_world(67, "movetogoal", |game: &Game, step: f32| {
        moving(game, |entity| game.engine.move_to_goal(game, entity, step))
    });
    table.in_world(49, "ChangeYaw", |game: &Game| own(game).map(|e| game.change_yaw(e)));
    table.in_world(44, "aim", aim);
}

#[inline]
fn trace(game: &Game, sweep: &Sweep) {
    game.engine.trace(game, sweep);
    // mvdsv ends a trace that is solid all the way at its start. id's NetQuake ends it at its
    // end, and mods that step through walls count on that.
    if game.family() == Family::NetQuake && game.vm.get(game.globals.trace_fraction) == 1.0 {
        game.vm.set(game.globals.trace_endpos, sweep.end);
    }
}

/// Links `self` or another entity, perhaps at a new origin, and sets off the triggers that it is in.
fn touch_triggers(
    game: &Game,
    entity: Optional<Entity>,
    origin: Optional<Vector>,
) -> Result<(), Fault> {
    let (vm, f) = (&game.vm, &game.fields);
    let entity = entity.0.map_or_else(|| own(game), Ok)?;
    set_origin(game, entity, origin.0.unwrap_or_else(|| vm.load(entity, f.origin)));
    let reach = [f.absmin, f.absmax].map(|corner| vm.load(entity, corner).into());
    let is_touched = |other: Entity| {
        vm.load(other, f.solid) == Solid::Trigger.number()
            && other != entity
            && vm.fields_of(other).is_some_and(|other| overlaps(game, other, reach))
    };
    let all = vm.entities_after(Entity::WORLD).map(|(other, _)| (0, other));
    let mut triggers = all.filter(|&(_, other)| is_touched(other)).collect();
    game.engine.sort_as_linked(game, &mut triggers);
    // One touch may remove either of the next two.
    let is_solid = || entity != Entity::WORLD && vm.load(entity, f.solid) != Solid::Not.number();
    let mut remaining = triggers.into_iter().filter(|&(_, it)| is_solid() && is_touched(it));
    remaining.try_for_each(|(_, trigger)| game.touch(trigger, entity))
}

/// `self`, into which a progs can put anything.
#[inline]
pub fn own(game: &Game) -> Result<Entity, Fault> {
    let entity = game.vm.get(game.globals.self_);
    game.vm.index_of(entity).map(|_| entity).ok_or_else(|| Cause::BadEntity(entity.0).into())
}

/// Moves `self`, unless it is the world or has been removed.
#[inline]
fn moving<T: Default>(
    game: &Game,
    work: impl FnOnce(Entity) -> Result<T, Fault>,
) -> Result<T, Fault> {
    let entity = own(game)?;
    if entity == Entity::WORLD || !game.vm.is_live(entity) {
        return Ok(T::default());
    }
    game.keeping_self(|| work(entity))
}
