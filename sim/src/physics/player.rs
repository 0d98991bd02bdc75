//! A player's turn, and the parts of movement that both families share.

use glam::{Vec3, vec3};
use multiprogs_game::{BotCommand, angle_vectors};
use multiprogs_vm::Fault;

use super::{Edict, Obstacles};
use crate::Bounds;
use crate::bsp::Contents;

/// How fast one can push sideways in the air.
const AIR_CONTROL: f32 = 30.0;
/// Swimming is this much slower than running.
const SWIMMING_PACE: f32 = 0.7;
/// How fast an idle swimmer tries to sink.
const SINKING_SPEED: f32 = 60.0;

/// What movement remembers about a player from one frame to the next.
#[derive(Clone, Copy, Default)]
pub struct Legs {
    /// The button must be let go between jumps.
    pub(super) jump_held: bool,
}

/// Where a player wants to go, and how fast.
#[derive(Clone, Copy)]
pub(super) struct Wish {
    pub direction: Vec3,
    pub speed: f32,
}

impl Wish {
    pub fn new(velocity: Vec3, max_speed: f32) -> Self {
        Self { direction: velocity.normalize_or_zero(), speed: velocity.length().min(max_speed) }
    }

    /// Along the ground, whatever the pitch.
    pub fn running(yaw: f32, movement: Vec3, max_speed: f32) -> Self {
        Self::new(relative_to(vec3(0.0, yaw, 0.0), movement.with_z(0.0)), max_speed)
    }

    pub fn swimming(view: Vec3, movement: Vec3, max_speed: f32) -> Self {
        let movement = if movement == Vec3::ZERO { Vec3::NEG_Z * SINKING_SPEED } else { movement };
        let wish = Self::new(relative_to(view, movement), max_speed);
        Self { speed: wish.speed * SWIMMING_PACE, ..wish }
    }
}

/// Turns forward, right and up into the world's axes. Up stays up.
pub(super) fn relative_to(view: Vec3, movement: Vec3) -> Vec3 {
    let [forward, right, _] = angle_vectors(view.into()).map(Vec3::from);
    forward * movement.x + right * movement.y + Vec3::Z * movement.z
}

impl Edict<'_> {
    /// The first half of a player's turn, which ends with `PlayerPreThink`.
    pub fn begin_turn(self, command: &BotCommand) -> Result<(), Fault> {
        if self.fixangle() == 0.0 && self.health() > 0.0 {
            let view = self.v_angle();
            self.set_angles(vec3(-view.x / 3.0, view.y, 0.0));
        }
        if !self.in_quakeworld() {
            self.steer_in_netquake(command.movement.into());
        }
        self.physics.publish_time(self.game);
        self.game.pre_think(self.id)
    }

    /// The second half: the move, and `PlayerPostThink`.
    pub fn finish_turn(self, command: &BotCommand, legs: &mut Legs) -> Result<(), Fault> {
        if self.in_quakeworld() {
            self.move_in_quakeworld(command.movement.into(), command.jump, legs)?;
        } else {
            self.move_in_netquake()?;
        }
        self.physics.publish_time(self.game);
        self.game.post_think(self.id)?;
        self.physics.launch_missile(self.game)
    }

    /// Does what sending an update to the client would: turns its view where the game has asked
    /// for that, and forgets the damage and the flash that it has now been told of.
    pub fn acknowledge(self) {
        if self.fixangle() != 0.0 {
            self.set_v_angle(self.angles());
            self.set_fixangle(0.0);
        }
        for damage in [self.game.fields.dmg_take, self.game.fields.dmg_save] {
            self.set(damage, 0.0);
        }
        self.end_muzzle_flash();
    }

    /// Speeds up along the wish, until the speed in that direction is `limit`.
    pub(super) fn accelerate(self, wish: Wish, limit: f32, rate: f32) {
        let velocity = self.velocity();
        let missing = limit - velocity.dot(wish.direction);
        if missing > 0.0 {
            let gain = missing.min(rate * self.step() * wish.speed);
            self.set_velocity(velocity + gain * wish.direction);
        }
    }

    /// Runs on the ground, or steers a little in the air.
    pub(super) fn run_towards(self, wish: Wish, on_ground: bool) {
        let limit = if on_ground { wish.speed } else { wish.speed.min(AIR_CONTROL) };
        self.accelerate(wish, limit, self.tuning().accelerate);
    }

    /// Ground friction. It is stronger where `probe` finds a drop just ahead.
    pub(super) fn brake_on_ground(self, speed: f32, probe: Bounds) {
        if speed == 0.0 {
            return;
        }
        let tuning = self.tuning();
        let ahead = self.origin() + (self.velocity() / speed * 16.0).with_z(self.mins().z);
        let hit = self.trace(ahead, ahead - 34.0 * Vec3::Z, probe, Obstacles::Brushes);
        let is_at_edge = hit.is_clear() && !hit.path.start_solid;
        let friction = tuning.friction * if is_at_edge { tuning.edge_friction } else { 1.0 };
        self.brake(speed.max(tuning.stop_speed) / speed * friction);
    }

    /// Takes off this share of the speed for each second.
    pub(super) fn brake(self, rate: f32) {
        self.set_velocity(self.velocity() * (1.0 - rate * self.step()).max(0.0));
    }

    /// Sets `waterlevel`, from 0 to 3 for the feet, the waist and the eyes, and `watertype`.
    pub(super) fn measure_depth(self, eye_height: f32) {
        let (origin, Bounds { min, max }) = (self.origin(), self.shape());
        let heights = [min.z + 1.0, (min.z + max.z) * 0.5, eye_height];
        let contents = heights.into_iter().map(|z| self.contents_at(origin + z * Vec3::Z));
        let mut liquids = contents.take_while(|contents| contents.is_liquid()).peekable();
        self.set_watertype(liquids.peek().unwrap_or(&Contents::EMPTY).0 as f32);
        self.set_waterlevel(liquids.count() as f32);
    }

    /// Looks for room `grain` units to any side, and up to a step higher.
    pub(super) fn room_nearby(self, grain: f32) -> Option<Vec3> {
        let sideways = [0.0, -grain, grain];
        let heights = [0.0, -grain, grain].into_iter().chain((1..=18).map(|z| z as f32));
        let layer = |z| sideways.into_iter().flat_map(move |y| sideways.map(|x| vec3(x, y, z)));
        heights.flat_map(layer).map(|offset| self.origin() + offset).find(|&at| self.fits_at(at))
    }
}
