//! Collision and movement, which the engine carries out.

use multiprogs_vm::{Cause, Entity, Family, Fault, Vector};

use super::aim::aim;
use super::table::{Int, Table};
use crate::{Game, Sweep};

pub fn define(table: &Table) {
    table.in_world(16, "traceline", |game: &Game, start, end, kind, ignore| {
        trace_box(game, start, [0.0; 3], [0.0; 3], end, kind, ignore)
    });
    table.in_world(90, "tracebox", trace_box);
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

fn trace_box(
    game: &Game,
    start: Vector,
    mins: Vector,
    maxs: Vector,
    end: Vector,
    Int(kind): Int,
    ignore: Entity,
) -> Result<(), Fault> {
    let mut trace = game.engine.trace(game, &Sweep { start, end, mins, maxs, kind, ignore })?;
    // mvdsv ends a trace that is solid all the way at its start. id's NetQuake ends it at its
    // end, and mods that step through walls count on that.
    if game.family() == Family::NetQuake && trace.fraction == 1.0 {
        trace.end = end;
    }
    game.set_trace(&trace);
    Ok(())
}

/// `self`, into which a progs can put anything.
pub fn own(game: &Game) -> Result<Entity, Fault> {
    let entity = game.vm.get(game.globals.self_);
    game.vm.index_of(entity).map(|_| entity).ok_or_else(|| Cause::BadEntity(entity.0).into())
}

/// Moves `self`, unless it is the world or has been removed.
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
