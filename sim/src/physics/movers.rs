//! One entity's turn in a frame: thinking, and the movetypes that fall, fly and drift.

use glam::Vec3;
use multiprogs_game::{Flags, MoveType, Solid};
use multiprogs_vm::Fault;

use super::collide::Hit;
use super::slide::deflect;
use super::{Edict, FLOOR_NORMAL, Obstacles};
use crate::bsp::Contents;

/// A bouncing entity that would leave a floor more slowly than this stays on it.
const SETTLING_SPEED: f32 = 60.0;
/// The bit of `.effects` that NetQuake shows for one frame and then clears.
const MUZZLE_FLASH: i32 = 2;

impl Edict<'_> {
    /// Moves an entity that is not a client.
    pub(super) fn run(self) -> Result<(), Fault> {
        self.end_muzzle_flash();
        match self.move_type() {
            MoveType::Push => self.run_pusher(),
            MoveType::Walk | MoveType::Step => self.run_stepper(),
            _ => self.think_and_drift(),
        }
    }

    pub(super) fn end_muzzle_flash(self) {
        let effects = self.effects() as i32;
        if effects & MUZZLE_FLASH != 0 && !self.in_quakeworld() {
            self.set_effects((effects & !MUZZLE_FLASH) as f32);
        }
    }

    /// The movetype is the one from before the think, as in Quake.
    pub(super) fn think_and_drift(self) -> Result<(), Fault> {
        let move_type = self.move_type();
        self.think()?;
        match move_type {
            MoveType::None => Ok(()),
            _ if !self.is_live() => Ok(()),
            MoveType::NoClip => {
                self.spin();
                self.set_origin(self.origin() + self.travel(self.velocity()));
                self.link();
                Ok(())
            }
            MoveType::Follow => {
                let leader = self.other(self.aiment());
                self.set_origin(leader.origin() + self.view_ofs());
                self.set_angles(leader.angles() + self.v_angle());
                self.link_and_touch()
            }
            _ => self.toss(),
        }
    }

    /// Runs `think` if it falls due within this move. QuakeWorld repeats that while it does;
    /// we stop at a think that asks for no later moment, on which mvdsv would hang.
    pub(super) fn think(self) -> Result<(), Fault> {
        let now = self.physics.time.get();
        let mut last = 0.0;
        loop {
            let due = self.nextthink();
            if !(due > last && f64::from(due) <= now + self.physics.step.get()) {
                return Ok(());
            }
            last = due.max(now as f32);
            self.set_nextthink(0.0);
            self.game.vm().set(self.game.globals.time, last);
            self.game.think(self.id)?;
            if !self.in_quakeworld() || !self.is_live() {
                return Ok(());
            }
        }
    }

    fn toss(self) -> Result<(), Fault> {
        if self.is(Flags::ON_GROUND) {
            if self.velocity().z <= 0.0 {
                return Ok(());
            }
            self.mark(Flags::ON_GROUND, false);
        }
        self.limit_velocity();
        let flies = [MoveType::Fly, MoveType::FlyMissile, MoveType::BounceMissile];
        if !flies.contains(&self.move_type()) {
            self.fall();
        }
        self.spin();
        let hit = self.shove(self.travel(self.velocity()))?;
        if !hit.is_clear() && self.is_live() {
            self.rebound(&hit);
            self.note_liquid();
        }
        Ok(())
    }

    fn rebound(self, hit: &Hit) {
        let bounce = match self.move_type() {
            MoveType::Bounce => 1.5,
            MoveType::BounceMissile => 2.0,
            _ => 1.0,
        };
        let velocity = deflect(self.velocity(), hit.normal(), bounce);
        let settles = bounce == 1.0 || bounce == 1.5 && velocity.z < SETTLING_SPEED;
        if hit.normal().z > FLOOR_NORMAL && settles {
            self.land_on(hit.entity_or_world());
            self.set_velocity(Vec3::ZERO);
            self.set_avelocity(Vec3::ZERO);
        } else {
            self.set_velocity(velocity);
        }
    }

    /// Monsters move by steps of their own, and here only fall.
    fn run_stepper(self) -> Result<(), Fault> {
        if !self.is(Flags::ON_GROUND | Flags::FLY | Flags::SWIM) {
            self.fall();
            self.limit_velocity();
            let is_corpse = self.solid() == Solid::Not;
            let obstacles = if is_corpse { Obstacles::Brushes } else { Obstacles::All };
            self.slide_and_touch(self.step(), obstacles)?;
            self.link_and_touch()?;
        }
        self.think()?;
        self.note_liquid();
        Ok(())
    }

    /// Moves as far along `offset` as there is room, and touches what is in the way.
    pub(super) fn shove(self, offset: Vec3) -> Result<Hit, Fault> {
        let hit = self.trace_to(self.origin() + offset, self.obstacles());
        self.set_origin(hit.path.end);
        self.link_and_touch()?;
        if let Some(other) = hit.entity {
            self.impact(self.other(other))?;
        }
        Ok(hit)
    }

    /// In QuakeWorld, `.gravity` counts only for players.
    pub(super) fn fall(self) {
        let scale =
            if self.in_quakeworld() || self.gravity() == 0.0 { 1.0 } else { self.gravity() };
        self.fall_at(scale);
    }

    pub(super) fn fall_at(self, scale: f32) {
        let velocity = self.velocity();
        let pull = f64::from(scale * self.tuning().gravity) * self.physics.step.get();
        self.set_velocity(velocity.with_z((f64::from(velocity.z) - pull) as f32));
    }

    /// Also mends numbers that QuakeC has turned into NaN.
    pub(super) fn limit_velocity(self) {
        let mended = |vector: Vec3| Vec3::select(vector.is_nan_mask(), Vec3::ZERO, vector);
        let (velocity, limit) = (mended(self.velocity()), self.tuning().max_velocity);
        self.set_origin(mended(self.origin()));
        self.set_velocity(match velocity.length() {
            speed if speed <= limit => velocity,
            speed if self.in_quakeworld() => velocity * (limit / speed),
            _ => velocity.min(Vec3::splat(limit)).max(Vec3::splat(-limit)),
        });
    }

    fn spin(self) {
        self.set_angles(self.angles() + self.travel(self.avelocity()));
    }

    fn travel(self, rate: Vec3) -> Vec3 {
        (rate.as_dvec3() * self.physics.step.get()).as_vec3()
    }

    /// Out of water, `waterlevel` gets the contents' number. That is Quake's own slip.
    fn note_liquid(self) {
        let contents = self.physics.space.contents_around(self.index(), self.origin());
        let (kind, level) = match contents.is_liquid() || self.watertype() == 0.0 {
            true => (contents, 1),
            false => (Contents::EMPTY, contents.0),
        };
        self.set_watertype(kind.0 as f32);
        self.set_waterlevel(level as f32);
    }
}
