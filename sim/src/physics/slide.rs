//! Moves a box for a while, sliding along whatever it meets.

use glam::Vec3;
use multiprogs_game::Solid;
use multiprogs_vm::Fault;
use smallvec::SmallVec;

use super::collide::Hit;
use super::{Edict, FLOOR_NORMAL, Obstacles};

/// How many surfaces one move may meet.
const MAX_BUMPS: usize = 4;
/// A slower component of a deflected velocity counts as rest.
const REST_SPEED: f32 = 0.1;

/// What a slide ran into.
#[derive(Clone, Copy, Default)]
pub(super) struct Blocked {
    pub at_all: bool,
    /// The normal of an upright surface, which may be a step. It is zero if the box was trapped.
    pub wall: Option<Vec3>,
}

const TRAPPED: Blocked = Blocked { at_all: true, wall: Some(Vec3::ZERO) };

/// Takes out the part of `velocity` that goes into a surface. Over 1, `bounce` sends some back.
pub(super) fn deflect(velocity: Vec3, normal: Vec3, bounce: f32) -> Vec3 {
    let along = velocity - normal * (velocity.dot(normal) * bounce);
    along.map(|speed| if speed.abs() < REST_SPEED { 0.0 } else { speed })
}

impl Edict<'_> {
    /// Slides, lands on brushes, and runs the touch functions of both sides at each bump.
    pub(super) fn slide_and_touch(self, seconds: f32, among: Obstacles) -> Result<Blocked, Fault> {
        self.slide(seconds, among, |hit| {
            let other = self.other(hit.entity_or_world());
            if hit.normal().z > FLOOR_NORMAL && other.solid() == Solid::Bsp {
                self.land_on(other.id);
            }
            self.impact(other)
        })
    }

    /// Changes `origin` and `velocity`, without linking.
    pub(super) fn slide(
        self,
        mut seconds: f32,
        obstacles: Obstacles,
        mut on_bump: impl FnMut(&Hit) -> Result<(), Fault>,
    ) -> Result<Blocked, Fault> {
        let mut blocked = Blocked::default();
        let initial = self.velocity();
        // The surfaces met since the box last made any headway, and its velocity then.
        let (mut surfaces, mut incoming) = (SmallVec::<[Vec3; MAX_BUMPS]>::new(), initial);
        for _ in 0..MAX_BUMPS {
            let hit = self.trace_to(self.origin() + seconds * self.velocity(), obstacles);
            if hit.path.all_solid() {
                self.set_velocity(Vec3::ZERO);
                return Ok(TRAPPED);
            }
            if hit.path.fraction > 0.0 {
                self.set_origin(hit.path.end);
                incoming = self.velocity();
                surfaces.clear();
            }
            if hit.is_clear() {
                break;
            }
            blocked.at_all = true;
            if hit.normal().z == 0.0 {
                blocked.wall = Some(hit.normal());
            }
            on_bump(&hit)?;
            if !self.is_live() {
                break;
            }
            seconds -= seconds * hit.path.fraction;
            surfaces.push(hit.normal());
            let Some(onward) = way_past(&surfaces, incoming, self.velocity()) else {
                self.set_velocity(Vec3::ZERO);
                return Ok(Blocked { wall: blocked.wall.or(TRAPPED.wall), ..blocked });
            };
            // Turning back would only shake in a sloping corner.
            if onward.dot(initial) <= 0.0 {
                self.set_velocity(Vec3::ZERO);
                break;
            }
            self.set_velocity(onward);
        }
        Ok(blocked)
    }
}

/// A velocity along one surface that clears the others, or along the crease between two.
fn way_past(surfaces: &[Vec3], incoming: Vec3, current: Vec3) -> Option<Vec3> {
    let along_one = surfaces.iter().enumerate().find_map(|(chosen, &normal)| {
        let onward = deflect(incoming, normal, 1.0);
        let mut others = surfaces.iter().enumerate().filter(|&(other, _)| other != chosen);
        others.all(|(_, &other)| onward.dot(other) >= 0.0).then_some(onward)
    });
    along_one.or_else(|| match *surfaces {
        [a, b] => Some(a.cross(b) * a.cross(b).dot(current)),
        _ => None,
    })
}
