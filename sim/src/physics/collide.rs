//! Sweeps a box through the world and the entities in it.

use glam::Vec3;
use multiprogs_game::{Flags, MoveType, Solid};
use multiprogs_vm::Entity;

use super::Edict;
use crate::Bounds;
use crate::bsp::{BoxHull, Bsp, Contents, Hull, HullTrace, Model};
use crate::grid::Nearby;

/// The size that missiles have for monsters, which makes those easier to hit.
const MISSILE: Bounds = Bounds::new([-15.0; 3], [15.0; 3]);

/// Among more solid boxes than this, a long trace is likely to end early. It then searches a leg at
/// a time, each twice as long as the last.
const CROWD: usize = 64;
const FIRST_LEG: f32 = 192.0;
/// As a share of the trace, so that one of any length has few legs.
const SHORTEST_LEG: f32 = 1.0 / 64.0;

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

    /// Keeps the path past `other` if that is the shorter.
    fn consider(&mut self, other: Edict<'_>, path: HullTrace) {
        let start_solid = self.path.start_solid || path.start_solid;
        if path.all_solid() || path.fraction < self.path.fraction {
            *self = Self { path, entity: Some(other.id) };
        } else if path.start_solid && self.is_clear() && !other.in_quakeworld() {
            // NetQuake's mods count on hitting what a shot starts inside.
            self.entity = Some(other.id);
        }
        self.path.start_solid = start_solid;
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
        let (brushes, boxes) = (space.brushes.borrow(), space.boxes.borrow());
        let is_crowded = obstacles != Obstacles::Brushes && boxes.population() > CROWD;
        let mut leg = if is_crowded { FIRST_LEG / start.distance(end) } else { 1.0 };
        let mut searched = 0.0;
        loop {
            let reached = best.path.fraction.min(searched + leg.max(SHORTEST_LEG));
            let (line, mut nearby) =
                ([searched, reached].map(|at| start.lerp(end, at)), Nearby::default());
            brushes.along(line, widest, area, &mut nearby);
            if obstacles != Obstacles::Brushes {
                boxes.along(line, widest, area, &mut nearby);
            }
            for other in nearby.in_order().map(|index| self.numbered(index)) {
                if !best.path.all_solid() && self.is_stopped_by(other, obstacles) {
                    let shape = if other.is(Flags::MONSTER) { for_monsters } else { shape };
                    best.consider(other, other.clip(shape, [start, end]));
                }
            }
            if reached < best.path.fraction && !best.path.all_solid() {
                (searched, leg) = (reached, leg * 2.0);
            } else {
                return best;
            }
        }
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
