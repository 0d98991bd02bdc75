//! NetQuake's player movement. The mod does the jumping, between steering and moving.

use glam::{Vec3, Vec3Swizzles};
use multiprogs_game::{Flags, MoveType};
use multiprogs_vm::Fault;

use super::player::{Wish, relative_to};
use super::{Edict, FLOOR_NORMAL, Obstacles, STEP_HEIGHT};
use crate::Bounds;

/// Degrees a second by which a weapon's kick wears off.
const KICK_RECOVERY: f32 = 10.0;

impl Edict<'_> {
    /// Changes the velocity as the player asks.
    pub(super) fn steer_in_netquake(self, mut movement: Vec3) {
        if self.move_type() == MoveType::None {
            return;
        }
        let kick = self.punchangle().move_towards(Vec3::ZERO, KICK_RECOVERY * self.step());
        self.set_punchangle(kick);
        if self.health() <= 0.0 {
            return;
        }
        let has_just_teleported = self.physics.time.get() < self.teleport_time().into();
        if self.is(Flags::WATER_JUMP) {
            if !has_just_teleported || self.waterlevel() == 0.0 {
                self.mark(Flags::WATER_JUMP, false);
                self.set_teleport_time(0.0);
            }
            return self.set_velocity(self.movedir().with_z(self.velocity().z));
        }
        if self.waterlevel() >= 2.0 && self.move_type() != MoveType::NoClip {
            return self.swim(movement);
        }
        if has_just_teleported {
            movement.x = movement.x.max(0.0);
        }
        self.run_or_fly(movement);
    }

    fn swim(self, movement: Vec3) {
        let tuning = self.tuning();
        let wish = Wish::swimming(self.v_angle(), movement, tuning.max_speed);
        self.brake(tuning.friction);
        let missing = (wish.speed - self.velocity().length()).max(0.0);
        let gain = missing.min(tuning.accelerate * wish.speed * self.step());
        self.set_velocity(self.velocity() + gain * wish.direction);
    }

    fn run_or_fly(self, movement: Vec3) {
        let rise = if self.move_type() == MoveType::Walk { 0.0 } else { movement.z };
        let wanted = relative_to(self.angles(), movement).with_z(rise);
        let wish = Wish::new(wanted, self.tuning().max_speed);
        if self.move_type() == MoveType::NoClip {
            return self.set_velocity(wish.direction * wish.speed);
        }
        let on_ground = self.is(Flags::ON_GROUND);
        if on_ground {
            self.brake_on_ground(self.velocity().xy().length(), Bounds::POINT);
        }
        self.run_towards(wish, on_ground);
    }

    /// Thinks, moves and touches.
    pub(super) fn move_in_netquake(self) -> Result<(), Fault> {
        self.limit_velocity();
        match self.move_type() {
            MoveType::Walk => {
                self.think()?;
                self.measure_depth(self.view_ofs().z);
                if self.waterlevel() < 2.0 && !self.is(Flags::WATER_JUMP) {
                    self.fall();
                }
                self.get_unstuck();
                self.walk_and_climb()?;
            }
            MoveType::Fly => {
                self.think()?;
                self.slide_and_touch(self.step(), Obstacles::All)?;
            }
            MoveType::Step => self.run()?,
            _ => self.think_and_drift()?,
        }
        self.link_and_touch()
    }

    /// `oldorigin` keeps the last place where the player was free.
    fn get_unstuck(self) {
        if self.fits_at(self.origin()) {
            return self.set_oldorigin(self.origin());
        }
        let last_free = Some(self.oldorigin()).filter(|&place| self.fits_at(place));
        if let Some(place) = last_free.or_else(|| self.room_nearby(1.0)) {
            self.set_origin(place);
        }
    }

    /// Slides; and if a wall stops that, tries again from a step higher.
    fn walk_and_climb(self) -> Result<(), Fault> {
        let (start, velocity) = (self.origin(), self.velocity());
        let has_foothold = self.is(Flags::ON_GROUND) || self.waterlevel() != 0.0;
        self.mark(Flags::ON_GROUND, false);
        let met_wall = self.slide_and_touch(self.step(), Obstacles::All)?.wall.is_some();
        let can_climb = self.move_type() == MoveType::Walk && !self.is(Flags::WATER_JUMP);
        if !(met_wall && has_foothold && can_climb) {
            return Ok(());
        }

        let (low_end, low_velocity) = (self.origin(), self.velocity());
        self.set_origin(start);
        self.shove(STEP_HEIGHT * Vec3::Z)?;
        self.set_velocity(velocity.with_z(0.0));
        if let Some(wall) = self.slide_and_touch(self.step(), Obstacles::All)?.wall {
            self.rub_against(wall);
        }
        let landing = self.shove((velocity.z * self.step() - STEP_HEIGHT) * Vec3::Z)?;
        if landing.normal().z <= FLOOR_NORMAL {
            self.set_origin(low_end);
            self.set_velocity(low_velocity);
        }
        Ok(())
    }

    /// The more squarely a player faces a wall, the more it slows a slide along it.
    fn rub_against(self, wall: Vec3) {
        let kept = 1.5 + wall.dot(relative_to(self.v_angle(), Vec3::X));
        if kept < 1.0 {
            let velocity = self.velocity();
            self.set_velocity((velocity.reject_from_normalized(wall) * kept).with_z(velocity.z));
        }
    }
}
