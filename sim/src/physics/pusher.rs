//! Doors, lifts and trains: brushes that move on a clock of their own and carry or crush others.

use glam::Vec3;
use multiprogs_game::{Flags, MoveType, Solid};
use multiprogs_vm::Fault;

use super::Edict;
use crate::Bounds;
use crate::grid::Nearby;

/// A small entity collides as the next larger hull, so it can ride with its own box this far off.
const RIDER_MARGIN: Vec3 = Vec3::splat(96.0);
/// A think that moves its pusher further than this pushes as well.
const SNAP_DISTANCE: f32 = 1.0 / 64.0;

/// What became of an entity in a pusher's way.
enum Shoved {
    Along,
    NotNeeded,
    Blocking,
}

impl Edict<'_> {
    /// `ltime` stands still while the pusher is blocked, and `nextthink` goes by it.
    pub(super) fn run_pusher(self) -> Result<(), Fault> {
        let (began, due) = (self.ltime(), self.nextthink());
        let ends_early = f64::from(due) < f64::from(began) + self.physics.step.get();
        let seconds = if ends_early { (due - began).max(0.0) } else { self.step() };
        if seconds == 0.0 {
            return Ok(());
        }
        let velocity = self.velocity();
        if velocity == Vec3::ZERO || self.push(velocity * seconds)? {
            self.set_ltime(self.ltime() + seconds);
        }
        if !(began < due && due <= self.ltime() && self.is_live()) {
            return Ok(());
        }
        let before = self.origin();
        self.set_nextthink(0.0);
        self.physics.publish_time(self.game);
        self.game.think(self.id)?;
        let snap = self.origin() - before;
        if self.in_quakeworld() && self.is_live() && snap.length() > SNAP_DISTANCE {
            self.set_origin(before);
            self.push(snap)?;
        }
        Ok(())
    }

    /// Moves the pusher and all that it carries, or nothing at all.
    fn push(self, offset: Vec3) -> Result<bool, Fault> {
        let (start, target) = (self.origin(), self.reach().at(offset));
        let nearby = self.movables_near(self.reach().union(target).grown(RIDER_MARGIN));
        self.place(start + offset);
        let mut carried = Vec::new();
        for other in nearby.into_iter().map(|index| self.numbered(index)) {
            if !self.must_move(other, target) {
                continue;
            }
            let from = other.origin();
            match other.give_way(offset) {
                Shoved::Along => carried.push((other, from)),
                Shoved::NotNeeded => {}
                Shoved::Blocking => {
                    carried.push((other, from));
                    self.place(start);
                    self.physics.publish_time(self.game);
                    self.game.blocked(self.id, other.id)?;
                    carried.into_iter().for_each(|(other, from)| other.place(from));
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// Their numbers, in ascending order.
    fn movables_near(self, area: Bounds) -> Vec<u32> {
        let (space, mut found) = (&self.physics.space, Nearby::default());
        for grid in [&space.boxes, &space.triggers, &space.ghosts] {
            grid.borrow().touching(area, &mut found);
        }
        let mut nearby: Vec<_> = found.in_any_order().collect();
        let fixed = [MoveType::None, MoveType::Push, MoveType::NoClip, MoveType::Follow];
        nearby.retain(|&index| !fixed.contains(&self.numbered(index).move_type()));
        nearby.sort_unstable();
        nearby
    }

    /// Whether `other` rides on the pusher or is now inside it, and is not stuck in anything else.
    fn must_move(self, other: Self, target: Bounds) -> bool {
        let rides = other.is(Flags::ON_GROUND) && other.groundentity() == self.id;
        if !rides && (!other.reach().overlaps(target) || other.fits_at(other.origin())) {
            return false;
        }
        let solid = self.game.fields.solid;
        let own_solid = self.get(solid);
        self.set(solid, Solid::Not.number());
        let is_otherwise_free = other.fits_at(other.origin());
        self.set(solid, own_solid);
        is_otherwise_free
    }

    fn give_way(self, offset: Vec3) -> Shoved {
        if self.move_type() != MoveType::Walk {
            self.mark(Flags::ON_GROUND, false);
        }
        let origin = self.origin();
        if self.fits_at(origin + offset) {
            self.place(origin + offset);
            return Shoved::Along;
        }
        if self.fits_at(origin) {
            return Shoved::NotNeeded;
        }
        if self.mins().x != self.maxs().x {
            if matches!(self.solid(), Solid::Box | Solid::Bsp) {
                return Shoved::Blocking;
            }
            // A corpse is squashed to a point.
            let point = self.mins() * Vec3::Z;
            self.set_mins(point);
            self.set_maxs(point);
        }
        self.link();
        Shoved::Along
    }

    fn place(self, origin: Vec3) {
        self.set_origin(origin);
        self.link();
    }
}
