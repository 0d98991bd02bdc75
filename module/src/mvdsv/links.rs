//! When each entity was last linked into the map, which decides the chain of `findradius`.
//!
//! No trap tells. The links that QuakeC makes are noted, and so is each player's, after a move.
//! The engine's other links are inferred from a box that has changed or an entity that is in flight,
//! and count as made in the entity's last turn.

use std::cell::Cell;
use std::num::NonZero;

use multiprogs_dat::truncate;
use multiprogs_game::{Flags, Game, MoveType, Solid, link_rank};
use multiprogs_vm::{Entity, EntityRef, Vector};

use super::server::{CLIENT_SLOTS, MAX_ENTITIES, index};

/// A moment is a frame, then the entity whose turn it is, then a count of links, in 56 bits.
const TURN: u64 = 1 << 12;
const FRAME: u64 = TURN * 2 * MAX_ENTITIES as u64;
/// Players move between the turns of the last entity and the next frame.
const PLAYERS_TURN: u32 = MAX_ENTITIES;

/// An entity as it was when it was linked.
#[derive(Clone, Copy, Default)]
struct Link {
    moment: u64,
    /// Worked out when it is first needed, and the `absmax` that it was for.
    rank: Option<(NonZero<u64>, Vector)>,
    absmin: Vector,
    solid: f32,
    /// Whether it was then `newmis`, which has its turn at once and no other in that frame.
    is_launch: bool,
}

pub struct Links {
    /// By entity index.
    all: Box<[Cell<Link>]>,
    now: Cell<u64>,
    /// The low and the high corner of the map.
    pub map: Cell<[Vector; 2]>,
}

impl Default for Links {
    fn default() -> Links {
        let all = vec![Cell::default(); MAX_ENTITIES as usize].into();
        Links { all, now: Cell::new(FRAME), map: Cell::default() }
    }
}

impl Links {
    pub fn begin_frame(&self) {
        self.now.update(|now| (now / FRAME + 1) * FRAME);
    }

    /// Call this when an entity thinks. The engine gives entities their turns in order.
    #[inline]
    pub fn begin_turn(&self, entity: u32) {
        self.now.update(|now| now.max(self.turn_of(entity)));
    }

    #[inline]
    pub fn begin_players_turn(&self) {
        self.begin_turn(PLAYERS_TURN);
    }

    /// Call this when an entity has been linked.
    #[inline]
    pub fn note(&self, game: &Game, entity: u32, fields: EntityRef) {
        self.now.update(|now| now + 1);
        self.note_at(game, entity, fields, self.now.get());
    }

    /// Call this when the engine is about to move `newmis`.
    pub fn note_launch(&self, entity: u32) {
        self.now.update(|now| now + 1);
        self.all[entity as usize].update(|it| Link {
            moment: self.now.get(),
            rank: None,
            is_launch: true,
            ..it
        });
    }

    /// Call this when an entity is made. Nothing has linked it yet.
    #[inline]
    pub fn forget(&self, entity: u32) {
        self.all[entity as usize].set(Link { moment: self.now.get(), ..Link::default() });
    }

    /// Call this after `StartFrame`. While `force_retouch` is set, the engine links everything.
    pub fn note_retouch(&self, game: &Game) {
        if game.vm().get(game.globals.force_retouch) != 0.0 {
            for (entity, fields) in game.vm().entities_after(Entity::WORLD) {
                let entity = index(game, entity);
                self.note_at(game, entity, fields, self.turn_of(entity));
            }
        }
    }

    #[inline(always)]
    pub fn rank(&self, game: &Game, entity: Entity) -> Option<u64> {
        let (fields, entity) = (game.vm().fields_of(entity)?, index(game, entity));
        let known = self.all[entity as usize].get();
        let has_moved = known.absmin != fields.get(game.fields.absmin);
        let is_unchanged = |absmax| !has_moved & (absmax == fields.get(game.fields.absmax));
        match known.rank {
            Some((rank, absmax)) if is_unchanged(absmax) && !is_in_flight(game, fields) => {
                Some(rank.get())
            }
            _ => self.rank_again(game, entity, fields),
        }
    }

    #[inline(never)]
    fn rank_again(&self, game: &Game, entity: u32, fields: EntityRef) -> Option<u64> {
        let reach = [fields.get(game.fields.absmin), fields.get(game.fields.absmax)];
        let last_turn = match self.turn_of(entity) {
            _ if entity <= CLIENT_SLOTS => self.now.get(),
            turn if turn <= self.now.get() => turn,
            turn => turn - FRAME,
        };
        let link = &self.all[entity as usize];
        let known = link.get();
        let had_its_turn = known.is_launch && known.moment / FRAME == last_turn / FRAME;
        let last_turn = if had_its_turn { known.moment } else { last_turn.max(known.moment) };
        let is_relinked =
            entity > CLIENT_SLOTS && last_turn > known.moment && is_in_flight(game, fields);
        if is_relinked || known.absmin != reach[0] {
            self.note_at(game, entity, fields, last_turn);
        }
        let Link { moment, solid, .. } = link.get();
        let corners = |[low, high]: [Vector; 2]| [low.into(), high.into()];
        let (map, is_trigger) = (corners(self.map.get()), solid == Solid::Trigger.number());
        let rank = (solid != Solid::Not.number())
            .then(|| link_rank(map, corners(reach), is_trigger, moment))?;
        link.update(|link| Link { rank: NonZero::new(rank).zip(Some(reach[1])), ..link });
        Some(rank)
    }

    #[inline]
    fn turn_of(&self, entity: u32) -> u64 {
        self.now.get() / FRAME * FRAME + u64::from(entity) * TURN
    }

    #[inline(always)]
    fn note_at(&self, game: &Game, entity: u32, fields: EntityRef, moment: u64) {
        let (absmin, solid) = (fields.get(game.fields.absmin), fields.get(game.fields.solid));
        let link = &self.all[entity as usize];
        let is_launch = link.get().is_launch & (link.get().moment == moment);
        link.set(Link { moment, rank: None, absmin, solid, is_launch });
    }
}

/// The engine links such an entity in every turn, even if a wall keeps it where it is.
#[inline(always)]
fn is_in_flight(game: &Game, fields: EntityRef) -> bool {
    let movetype = MoveType::numbered(truncate(fields.get(game.fields.movetype)));
    matches!(
        movetype,
        Some(MoveType::Fly | MoveType::Toss | MoveType::FlyMissile | MoveType::Bounce)
    ) && !Flags::from(fields.get(game.fields.flags)).contains(Flags::ON_GROUND)
}
