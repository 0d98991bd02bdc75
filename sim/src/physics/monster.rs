//! Monsters' steps: up and down stairs, never off a ledge, and around what is in the way.

use glam::{Vec3, vec3};
use multiprogs_game::{Flags, angle_mod};
use multiprogs_vm::{Entity, Fault};

use super::{Edict, Obstacles, STEP_HEIGHT};
use crate::Bounds;
use crate::bsp::Contents;

const DROP_DISTANCE: f32 = 256.0;
/// A goal this close along an axis gives no reason to move along it.
const NEAR_ENOUGH: f32 = 10.0;
const MOBILE: Flags = Flags::ON_GROUND.union(Flags::FLY).union(Flags::SWIM);

impl Edict<'_> {
    /// The builtin `droptofloor`.
    pub fn drop_to_floor(self) -> bool {
        let hit = self.trace_to(self.origin() - DROP_DISTANCE * Vec3::Z, Obstacles::All);
        if hit.is_clear() {
            return false;
        }
        self.set_origin(hit.path.end);
        self.link();
        self.land_on(hit.entity_or_world());
        true
    }

    /// The builtin `checkbottom`: no corner hangs more than a step above the ground.
    pub fn has_footing(self) -> bool {
        let Bounds { min, max } = self.shape().at(self.origin());
        let corners = [min, min.with_y(max.y), min.with_x(max.x), max.with_z(min.z)];
        if corners.iter().all(|&corner| self.contents_at(corner - Vec3::Z) == Contents::SOLID) {
            return true;
        }
        let ground_under = |point: Vec3| {
            let below = point - 2.0 * STEP_HEIGHT * Vec3::Z;
            let hit = self.trace(point, below, Bounds::POINT, Obstacles::Brushes);
            (!hit.is_clear()).then_some(hit.path.end.z)
        };
        let Some(middle) = ground_under(((min + max) * 0.5).with_z(min.z)) else { return false };
        corners.into_iter().all(|at| ground_under(at).is_some_and(|z| middle - z <= STEP_HEIGHT))
    }

    /// The builtin `walkmove`.
    pub fn walk(self, yaw: f32, distance: f32) -> Result<bool, Fault> {
        let moved = self.is(MOBILE) && self.take_step(yaw, distance);
        if moved {
            self.link_and_touch()?;
        }
        Ok(moved)
    }

    /// The builtin `movetogoal`.
    pub fn chase(self, distance: f32) -> Result<(), Fault> {
        let goal = self.other(self.goalentity());
        let has_arrived = self.reach().grown(Vec3::splat(distance)).touches(goal.reach());
        if !self.is(MOBILE) || has_arrived && self.enemy() != Entity::WORLD {
            return Ok(());
        }
        let is_restless = self.physics.dice.borrow_mut().u8(..4) == 0;
        if !is_restless && self.turn_and_step(self.ideal_yaw(), distance)? {
            return Ok(());
        }
        let heading = angle_mod((self.ideal_yaw() / 45.0).trunc() * 45.0);
        for yaw in self.ways_towards(goal, heading) {
            if self.turn_and_step(yaw, distance)? {
                return Ok(());
            }
        }
        self.set_ideal_yaw(heading);
        // The floor may have been pulled from under it.
        if !self.has_footing() {
            self.mark(Flags::PARTIAL_GROUND, true);
        }
        Ok(())
    }

    /// The directions to try, best first: at the goal, straight on, any other, and last of all back.
    fn ways_towards(self, goal: Self, heading: f32) -> impl Iterator<Item = f32> + use<> {
        let offset = goal.origin() - self.origin();
        let along = |offset: f32, ahead: f32, behind: f32| {
            (offset.abs() > NEAR_ENOUGH).then_some(if offset > 0.0 { ahead } else { behind })
        };
        let mut axes = [along(offset.x, 0.0, 180.0), along(offset.y, 90.0, 270.0)];
        // 215 is Quake's own figure, where 225 was meant.
        let diagonal = axes[0].and(axes[1]).map(|_| match (offset.x > 0.0, offset.y > 0.0) {
            (true, true) => 45.0,
            (true, false) => 315.0,
            (false, true) => 135.0,
            (false, false) => 215.0,
        });
        let mut compass = [0.0, 45.0, 90.0, 135.0, 180.0, 225.0, 270.0, 315.0];
        let mut dice = self.physics.dice.borrow_mut();
        if dice.bool() || offset.y.abs() > offset.x.abs() {
            axes.reverse();
        }
        if dice.bool() {
            compass.reverse();
        }
        let back = angle_mod(heading - 180.0);
        let direct = [diagonal, axes[0], axes[1]].into_iter().flatten();
        direct.chain([heading]).chain(compass).filter(move |&yaw| yaw != back).chain([back])
    }

    /// Turns towards `yaw`, and steps that way once it is nearly facing it.
    fn turn_and_step(self, yaw: f32, distance: f32) -> Result<bool, Fault> {
        self.set_ideal_yaw(yaw);
        self.game.change_yaw(self.id);
        let start = self.origin();
        let is_open = self.take_step(yaw, distance);
        let still_to_turn = self.angles().y - yaw;
        if still_to_turn > 45.0 && still_to_turn < 315.0 {
            self.set_origin(start);
        }
        self.link_and_touch()?;
        Ok(is_open)
    }

    /// Changes the origin if the step is possible, without linking.
    fn take_step(self, yaw: f32, distance: f32) -> bool {
        let (sin, cos) = libm::sincos(f64::from(f64::from(yaw).to_radians() as f32));
        let [x, y] = [cos, sin].map(|share| (share * f64::from(distance)) as f32);
        let target = self.origin() + vec3(x, y, 0.0);
        if self.is(Flags::FLY | Flags::SWIM) {
            self.glide_to(target)
        } else {
            self.stride_to(target)
        }
    }

    /// What flies or swims tries to stay a little above its enemy.
    fn glide_to(self, target: Vec3) -> bool {
        let climb = (self.enemy() != Entity::WORLD).then(|| {
            match self.origin().z - self.other(self.enemy()).origin().z {
                above if above > 40.0 => -8.0,
                above if above < 30.0 => 8.0,
                _ => 0.0,
            }
        });
        let attempts = climb.into_iter().chain([0.0]);
        let mut hits =
            attempts.map(|climb| self.trace_to(target + climb * Vec3::Z, Obstacles::All));
        let Some(end) = hits.find(|hit| hit.is_clear()).map(|hit| hit.path.end) else {
            return false;
        };
        let is_beached = self.is(Flags::SWIM) && self.contents_at(end) == Contents::EMPTY;
        if !is_beached {
            self.set_origin(end);
        }
        !is_beached
    }

    /// What walks is lowered onto the target from a step above it.
    fn stride_to(self, target: Vec3) -> bool {
        let above = target + STEP_HEIGHT * Vec3::Z;
        let below = above - 2.0 * STEP_HEIGHT * Vec3::Z;
        let lower_from = |start| self.trace(start, below, self.shape(), Obstacles::All);
        let mut hit = lower_from(above);
        if hit.path.start_solid && !hit.path.all_solid() {
            hit = lower_from(above - STEP_HEIGHT * Vec3::Z);
        }
        if hit.path.start_solid {
            return false;
        }
        // One that has already lost its footing may go anywhere to regain it.
        let is_teetering = self.is(Flags::PARTIAL_GROUND);
        if hit.is_clear() {
            if is_teetering {
                self.set_origin(target);
                self.mark(Flags::ON_GROUND, false);
            }
            return is_teetering;
        }
        let start = self.origin();
        self.set_origin(hit.path.end);
        if self.has_footing() {
            self.mark(Flags::PARTIAL_GROUND, false);
            self.set_groundentity(hit.entity_or_world());
            return true;
        }
        if !is_teetering {
            self.set_origin(start);
        }
        is_teetering
    }
}
