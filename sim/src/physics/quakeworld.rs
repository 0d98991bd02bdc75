//! QuakeWorld's player movement, with mvdsv's default settings. The engine does the jumping, and
//! no QuakeC runs until the move is over.

use glam::{Vec3, Vec3Swizzles};
use multiprogs_game::{Flags, MoveType, Solid};
use multiprogs_vm::{Entity, Fault};
use smallvec::SmallVec;

use super::player::{Wish, relative_to};
use super::slide::deflect;
use super::{Edict, FLOOR_NORMAL, Legs, Obstacles, STEP_HEIGHT};
use crate::bsp::Contents;

const JUMP_SPEED: f32 = 270.0;
/// Whoever rises faster than this has left the ground.
const TAKE_OFF_SPEED: f32 = 180.0;
/// Whoever reaches the ground faster than this is stopped at once, so as to land only once.
const HARD_LANDING_SPEED: f32 = 300.0;
const EYE_HEIGHT: f32 = 22.0;
const FLYING_FRICTION: f32 = 4.0;
/// The longest that a jump out of water takes the controls away, in seconds.
const WATER_JUMP_TIME: f32 = 2.0;

/// One player's move.
struct Move<'a> {
    player: Edict<'a>,
    /// The normal of the ground that it stands on.
    ground: Option<Vec3>,
    touched: SmallVec<[Entity; 4]>,
}

impl Edict<'_> {
    /// Thinks, moves and touches.
    pub(super) fn move_in_quakeworld(
        self,
        movement: Vec3,
        jump: bool,
        legs: &mut Legs,
    ) -> Result<(), Fault> {
        self.think()?;
        let mut this = Move { player: self, ground: None, touched: SmallVec::new() };
        match self.move_type() {
            MoveType::None => this.find_footing(),
            MoveType::NoClip => {
                self.set_velocity(relative_to(self.v_angle(), movement));
                self.set_origin(self.origin() + self.velocity() * self.step());
            }
            _ => this.run(movement, jump, legs)?,
        }
        self.link_and_touch()?;
        if self.solid() == Solid::Not {
            return Ok(());
        }
        this.touched.into_iter().try_for_each(|other| self.other(other).touched_by(self))
    }
}

impl Move<'_> {
    fn run(&mut self, movement: Vec3, jump: bool, legs: &mut Legs) -> Result<(), Fault> {
        let player = self.player;
        if !player.fits_at(player.origin())
            && let Some(place) = player.room_nearby(0.125)
        {
            player.set_origin(place);
        }
        self.find_footing();
        if player.move_type() != MoveType::Fly {
            self.climb_out_of_water(legs);
            self.jump(jump, legs);
        }
        let has_control = player.teleport_time() == 0.0;
        if has_control {
            self.apply_friction();
        }
        self.advance(movement, has_control && player.health() > 0.0)?;
        self.find_footing();
        if player.velocity().z < -HARD_LANDING_SPEED {
            self.stop_sinking_into_ground();
        }
        Ok(())
    }

    /// Finds the ground and the water, and settles onto the ground.
    fn find_footing(&mut self) {
        let player = self.player;
        player.measure_depth(EYE_HEIGHT);
        self.ground = None;
        player.mark(Flags::ON_GROUND, false);
        if player.velocity().z > TAKE_OFF_SPEED {
            return;
        }
        let hit = player.trace_to(player.origin() - Vec3::Z, Obstacles::All);
        self.note_touch(hit.entity_or_world());
        if hit.normal().z >= FLOOR_NORMAL && !hit.path.start_solid {
            self.ground = Some(hit.normal());
            player.land_on(hit.entity_or_world());
            player.set_teleport_time(0.0);
            if player.waterlevel() < 2.0 && player.move_type() != MoveType::Fly {
                player.set_origin(hit.path.end);
            }
        }
    }

    /// A swimmer who faces a low bank is thrown onto it. `teleport_time` counts that down.
    fn climb_out_of_water(&self, legs: &mut Legs) {
        let player = self.player;
        let is_afloat = player.waterlevel() == 2.0 && player.velocity().z >= -TAKE_OFF_SPEED;
        if is_afloat && player.teleport_time() == 0.0 {
            let forward = Wish::running(player.v_angle().y, Vec3::X, 1.0).direction;
            let ahead = |z: f32| player.contents_at(player.origin() + (24.0 * forward).with_z(z));
            if ahead(8.0) == Contents::SOLID && ahead(32.0) == Contents::EMPTY {
                player.set_velocity((50.0 * forward).with_z(310.0));
                player.set_teleport_time(WATER_JUMP_TIME);
                legs.jump_held = true;
            }
        }
        let is_over = player.velocity().z < 0.0 || player.health() <= 0.0;
        let left = if is_over { 0.0 } else { player.teleport_time() - player.step() };
        player.set_teleport_time(left.max(0.0));
    }

    fn jump(&mut self, pressed: bool, legs: &mut Legs) {
        let player = self.player;
        if player.health() <= 0.0 || !pressed {
            // The press that brings a player back to life is no jump.
            legs.jump_held = player.health() <= 0.0;
            return;
        }
        let rise = match Contents(player.watertype() as i32) {
            _ if player.teleport_time() != 0.0 => return,
            Contents::WATER if player.waterlevel() >= 2.0 => 100.0,
            Contents::SLIME if player.waterlevel() >= 2.0 => 80.0,
            _ if player.waterlevel() >= 2.0 => 50.0,
            _ if self.ground.is_none() || legs.jump_held => return,
            _ => {
                legs.jump_held = true;
                self.stop_sinking_into_ground();
                JUMP_SPEED + player.velocity().z.max(0.0)
            }
        };
        self.ground = None;
        player.set_velocity(player.velocity().with_z(rise));
    }

    fn stop_sinking_into_ground(&self) {
        let velocity = self.player.velocity();
        if let Some(normal) = self.ground.filter(|&up| velocity.z < 0.0 && velocity.dot(up) < -0.1)
        {
            self.player.set_velocity(deflect(velocity, normal, 1.0));
        }
    }

    fn apply_friction(&self) {
        let player = self.player;
        let speed = player.velocity().length();
        if speed < 1.0 {
            player.set_velocity(player.velocity() * Vec3::Z);
        } else if player.waterlevel() >= 2.0 {
            player.brake(player.tuning().water_friction * player.waterlevel());
        } else if player.move_type() == MoveType::Fly {
            player.brake(FLYING_FRICTION);
        } else if self.ground.is_some() {
            player.brake_on_ground(speed, player.shape());
        }
    }

    fn advance(&mut self, movement: Vec3, has_control: bool) -> Result<(), Fault> {
        let (player, tuning) = (self.player, self.player.tuning());
        let (view, max_speed) =
            (player.v_angle(), if has_control { player.maxspeed() } else { 0.0 });
        if player.waterlevel() >= 2.0 || player.move_type() == MoveType::Fly {
            let (wish, rate) = match player.waterlevel() >= 2.0 {
                true => (Wish::swimming(view, movement, max_speed), tuning.water_accelerate),
                false => (Wish::new(relative_to(view, movement), max_speed), tuning.accelerate),
            };
            player.accelerate(wish, wish.speed, rate);
            return self.slide_or_climb();
        }
        player.run_towards(Wish::running(view.y, movement, max_speed), self.ground.is_some());
        if self.ground.is_none() {
            player.fall_at(player.gravity());
            return self.slide().map(drop);
        }
        player.set_velocity(player.velocity().with_z(0.0));
        if player.velocity() == Vec3::ZERO { Ok(()) } else { self.slide_or_climb() }
    }

    /// If a slide is blocked, tries it from a step higher and keeps whichever gets further.
    fn slide_or_climb(&mut self) -> Result<(), Fault> {
        let player = self.player;
        let (start, velocity) = (player.origin(), player.velocity());
        if !self.slide()? {
            return Ok(());
        }
        let (low_end, low_velocity) = (player.origin(), player.velocity());
        let shift = |from: Vec3, rise: f32| {
            let hit = player.trace(from, from + rise * Vec3::Z, player.shape(), Obstacles::All);
            player.set_origin(if hit.path.start_solid { from } else { hit.path.end });
            hit
        };
        shift(start, STEP_HEIGHT);
        player.set_velocity(velocity);
        self.slide()?;
        let landing = shift(player.origin(), -STEP_HEIGHT);

        let progress = |end: Vec3| (end - start).xy().length_squared();
        let is_sound = landing.is_clear() || landing.normal().z >= FLOOR_NORMAL;
        let high_end = player.origin();
        if is_sound && high_end.z >= start.z && progress(high_end) > progress(low_end) {
            player.set_velocity(player.velocity().with_z(low_velocity.z));
        } else {
            player.set_origin(low_end);
            player.set_velocity(low_velocity);
        }
        Ok(())
    }

    /// Says whether anything was in the way.
    fn slide(&mut self) -> Result<bool, Fault> {
        let (player, velocity) = (self.player, self.player.velocity());
        let blocked = player.slide(player.step(), Obstacles::All, |hit| {
            self.note_touch(hit.entity_or_world());
            Ok(())
        })?;
        if player.teleport_time() != 0.0 {
            // A jump out of water keeps pressing against the bank until it is over it.
            player.set_velocity(velocity);
        }
        Ok(blocked.at_all)
    }

    fn note_touch(&mut self, other: Entity) {
        if other != Entity::WORLD && !self.touched.contains(&other) {
            self.touched.push(other);
        }
    }
}
