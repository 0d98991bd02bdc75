//! The direction of a player's shot. NetQuake bends it up or down towards a target.

use glam::Vec3;
use multiprogs_vm::{Entity, Family, Vector};

use crate::{Game, Sweep};

/// The `takedamage` of those that shots are bent towards.
const DAMAGE_AIM: f32 = 2.0;
const RANGE: f32 = 2048.0;
const MUZZLE_HEIGHT: f32 = 20.0;

pub fn aim(game: &Game, shooter: Entity) -> Vector {
    let forward = game.vm.get(game.globals.v_forward);
    if game.family() == Family::QuakeWorld {
        return forward;
    }
    // The cosine of the widest angle that is helped.
    let limit = game.engine.cvar(b"sv_aim");
    if limit <= 0.0 || limit >= 1.0 {
        return forward;
    }
    let before = game.last_trace();
    let target = best_target(game, shooter, forward.into(), limit);
    game.set_trace(&before);
    let Some(target) = target else { return forward };
    let origin = |entity| Vec3::from(game.vm.load(entity, game.fields.origin));
    let (apart, forward) = (origin(target) - origin(shooter), Vec3::from(forward));
    (forward * apart.dot(forward)).with_z(apart.z).normalize_or_zero().into()
}

/// The visible enemy that is nearest to straight ahead, unless one is straight ahead already.
fn best_target(game: &Game, shooter: Entity, forward: Vec3, mut limit: f32) -> Option<Entity> {
    let (vm, fields) = (&game.vm, &game.fields);
    let team = vm.load(shooter, fields.team);
    let has_allies = team > 0.0 && game.engine.cvar(b"teamplay") != 0.0;
    let is_enemy = |entity: Entity| {
        vm.load(entity, fields.takedamage) == DAMAGE_AIM
            && entity != shooter
            && !(has_allies && vm.load(entity, fields.team) == team)
    };
    let muzzle = Vec3::from(vm.load(shooter, fields.origin)) + Vec3::Z * MUZZLE_HEIGHT;
    let hit_towards = |end: Vec3| {
        let (start, end, point) = (muzzle.into(), end.into(), [0.0; 3]);
        let shot =
            Sweep { start, end, mins: point, maxs: point, kind: 0, ignore: shooter, is_line: true };
        game.engine.trace(game, &shot);
        vm.get(game.globals.trace_ent)
    };
    if is_enemy(hit_towards(muzzle + forward * RANGE)) {
        return None;
    }
    let mut best = None;
    for (entity, body) in vm.entities_after(Entity::WORLD).filter(|&(e, _)| is_enemy(e)) {
        let middle = Vec3::from(body.get(fields.mins)).midpoint(body.get(fields.maxs).into());
        let centre = Vec3::from(body.get(fields.origin)) + middle;
        let nearness = (centre - muzzle).normalize_or_zero().dot(forward);
        if nearness >= limit && hit_towards(centre) == entity {
            (best, limit) = (Some(entity), nearness);
        }
    }
    best
}
