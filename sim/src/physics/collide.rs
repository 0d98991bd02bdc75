//! Sweeps a box through the world and the entities in it.

use glam::Vec3;
use multiprogs_vm::Entity;

use super::{Edict, Flags, MoveType, Solid};
use crate::Bounds;
use crate::bsp::{BoxHull, Bsp, Contents, Hull, HullTrace, Model};

/// The size that missiles have for monsters, which makes those easier to hit.
const MISSILE: Bounds = Bounds::new([-15.0; 3], [15.0; 3]);

/// What a trace can hit, beside the world.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Obstacles {
    All,
    /// Only brush models.
    Brushes,
    /// Everything, and monsters from further off.
    ForMissile,
}

/// The outcome of a trace.
#[derive(Clone, Copy)]
pub struct Hit {
    pub path: HullTrace,
    /// What stopped the box or held it from the start.
    pub entity: Option<Entity>,
}

impl Hit {
    pub fn is_clear(&self) -> bool {
        self.path.fraction == 1.0
    }

    pub fn normal(&self) -> Vec3 {
        self.path.plane.normal
    }

    pub fn entity_or_world(&self) -> Entity {
        self.entity.unwrap_or(Entity::WORLD)
    }
}

impl Edict<'_> {
    /// Traces a box on this entity's behalf: it, its owner and what it owns are passed through.
    pub fn trace(self, start: Vec3, end: Vec3, shape: Bounds, obstacles: Obstacles) -> Hit {
        let space = &self.physics.space;
        let path = through_model(&space.map, space.map.world(), Vec3::ZERO, shape, [start, end]);
        let is_hit = path.fraction < 1.0 || path.start_solid;
        let mut best = Hit { path, entity: is_hit.then_some(Entity::WORLD) };
        if path.all_solid() {
            return best;
        }

        let for_monsters = if obstacles == Obstacles::ForMissile { MISSILE } else { shape };
        let area = Bounds::between(start, end).swept_by(for_monsters).grown(Vec3::ONE);
        let widest = for_monsters.union(shape).union(space.map.hull_shape(shape)).grown(Vec3::ONE);
        let nearby = space.solids.borrow().along(start, path.end, widest, area);
        for other in nearby.into_iter().map(|index| self.numbered(index)) {
            if !self.is_stopped_by(other, obstacles) {
                continue;
            }
            let shape = if other.is(Flags::MONSTER) { for_monsters } else { shape };
            let path = other.clip(shape, [start, end]);
            let start_solid = best.path.start_solid || path.start_solid;
            if path.all_solid() || path.fraction < best.path.fraction {
                best = Hit { path, entity: Some(other.id) };
            } else if path.start_solid && best.is_clear() && !self.in_quakeworld() {
                // NetQuake's mods count on hitting what a shot starts inside.
                best.entity = Some(other.id);
            }
            best.path.start_solid = start_solid;
            if path.all_solid() {
                break;
            }
        }
        best
    }

    /// Traces the entity's own box from where it is.
    pub(super) fn trace_to(self, end: Vec3, obstacles: Obstacles) -> Hit {
        self.trace(self.origin(), end, self.shape(), obstacles)
    }

    /// What gets in this entity's way when it is moved.
    pub(super) fn obstacles(self) -> Obstacles {
        match self.solid() {
            _ if self.move_type() == MoveType::FlyMissile => Obstacles::ForMissile,
            Solid::Not | Solid::Trigger => Obstacles::Brushes,
            Solid::Box | Solid::Bsp => Obstacles::All,
        }
    }

    /// Whether the entity would be clear of everything at `origin`.
    pub(super) fn fits_at(self, origin: Vec3) -> bool {
        let is_solid = matches!(self.solid(), Solid::Box | Solid::Bsp);
        let obstacles = if is_solid { Obstacles::All } else { Obstacles::Brushes };
        !self.trace(origin, origin, self.shape(), obstacles).path.start_solid
    }

    pub(super) fn contents_at(self, point: Vec3) -> Contents {
        self.physics.space.map.contents(point)
    }

    fn is_stopped_by(self, other: Self, obstacles: Obstacles) -> bool {
        let is_obstacle = match other.solid() {
            Solid::Not | Solid::Trigger => false,
            Solid::Box => obstacles != Obstacles::Brushes,
            Solid::Bsp => true,
        };
        is_obstacle
            && other.id != self.id
            && other.owner() != self.id
            && self.owner() != other.id
            // A box never runs into a point, such as a missile; the point runs into the box.
            && (self.size().x == 0.0 || other.size().x != 0.0)
    }

    /// Traces against this entity alone. If its brush model is missing, its box stands in.
    fn clip(self, shape: Bounds, line: [Vec3; 2]) -> HullTrace {
        let origin = self.origin();
        let as_brush = |bsp: &Bsp, model: &Model| through_model(bsp, model, origin, shape, line);
        let brush = (self.solid() == Solid::Bsp)
            .then(|| self.physics.space.with_model(self.modelindex(), as_brush));
        brush.flatten().unwrap_or_else(|| {
            through_hull(BoxHull::new(self.shape().as_obstacle_to(shape)).hull(), origin, line)
        })
    }
}

fn through_model(bsp: &Bsp, model: &Model, at: Vec3, shape: Bounds, line: [Vec3; 2]) -> HullTrace {
    let (hull, offset) = bsp.hull(model, shape);
    through_hull(hull, offset + at, line)
}

fn through_hull(hull: Hull<'_>, at: Vec3, [start, end]: [Vec3; 2]) -> HullTrace {
    let mut path = hull.trace(start - at, end - at);
    path.end += at;
    path
}
