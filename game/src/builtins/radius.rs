//! `findradius`.
//!
//! An engine moves entities without a word, so no index of places would stay true. But solidity and
//! size seldom change. Knowing those, a search reads one word of each solid entity and rules out
//! most. Its tests make bit masks, because branches on them would be mispredicted.

use glam::{Vec3, Vec4};
use multiprogs_vm::{Entity, EntityRef, Family, Field, Vector};

use super::entities::link_up;
use super::table::{Optional, Table};
use crate::links::Ranked;
use crate::{Fields, Game, Solid};

/// The entities that are tested at once.
const LANES: usize = 4;
/// Those that a mask has bits for.
const BATCH: usize = u64::BITS as usize;
/// It is no entity, and sorts last.
const PADDING: Entity = Entity(u32::MAX);
const EVERYWHERE: [Vec3; 2] = [Vec3::NEG_INFINITY, Vec3::INFINITY];

pub struct Solids {
    /// In order, and then enough padding to fill the last lanes.
    entities: Vec<Entity>,
    /// For each, the distance along x from its origin to its centre.
    shifts: Vec<f32>,
    /// The bits of that distance by entity index, for those that are listed.
    known: Vec<Option<u32>>,
    /// The last search's result, kept for its memory.
    found: Ranked,
}

impl Default for Solids {
    fn default() -> Solids {
        let (entities, shifts) = (vec![PADDING; LANES - 1], vec![0.0; LANES - 1]);
        Solids { entities, shifts, known: Vec::new(), found: Vec::new() }
    }
}

pub fn define(table: &Table) {
    let fields = table.fields();
    for field in [fields.solid, x_of(fields.mins), x_of(fields.maxs)] {
        table.vm.track(field);
    }
    table.in_world(22, "findradius", find_in_radius);
}

fn x_of(vector: Field<Vector>) -> Field<f32> {
    Field::at(vector.offset())
}

impl Solids {
    fn update(&mut self, game: &Game, index: u32) {
        let (entity, Fields { solid, mins, maxs, .. }) = (game.vm.entity(index), &game.fields);
        let fields = game.vm.fields_of(entity).filter(|_| index != 0 && game.vm.is_live(entity));
        let fields = fields.filter(|fields| fields.get(*solid) != Solid::Not.number());
        let shift = fields.map(|it| (it.get(x_of(*mins)) + it.get(x_of(*maxs))) * 0.5);
        self.known.resize(self.known.len().max(index as usize + 1), None);
        let bits = shift.map(f32::to_bits);
        let before = std::mem::replace(&mut self.known[index as usize], bits);
        if before != bits {
            let place = self.entities.partition_point(|&other| other < entity);
            let old = place..place + usize::from(before.is_some());
            self.entities.splice(old.clone(), shift.map(|_| entity));
            self.shifts.splice(old, shift);
        }
    }
}

/// Links the solid entities and triggers whose centres lie within a ball, the last one found first.
fn find_in_radius(
    game: &Game,
    centre: Vector,
    radius: f32,
    link: Optional<Field<Entity>>,
) -> Entity {
    let solids = &mut *game.builtins.solids.borrow_mut();
    while let Some(index) = game.vm.take_changed() {
        solids.update(game, index);
    }
    let Solids { entities, shifts, found, .. } = solids;
    let (centre, is_netquake) = (Vec3::from(centre), game.family() == Family::NetQuake);
    // mvdsv looks only at what is linked around the ball, and in the order of its links.
    let ball = match is_netquake {
        true => Ball { centre, reach: radius * radius.abs(), around: EVERYWHERE },
        false => {
            let around = [centre - radius - 1.0, centre + radius + 1.0];
            Ball { centre, reach: radius * radius, around }
        }
    };
    found.clear();
    for (entities, shifts) in entities.chunks(BATCH).zip(shifts.chunks(BATCH)) {
        let mask = ball.holds(game, entities, ball.may_hold(game, entities, shifts));
        set_bits(mask).for_each(|bit| found.push((0, entities[bit])));
    }
    if !is_netquake && !found.is_empty() {
        game.engine.sort_as_linked(game, found);
    }
    link_up(game, link.0.unwrap_or(game.fields.chain), found.iter().map(|&(_, entity)| entity))
}

/// Whether an entity's box, as of its last link, meets the one between two corners.
#[inline(always)]
pub fn overlaps(game: &Game, entity: EntityRef, [low, high]: [Vec3; 2]) -> bool {
    let corner = |field| Vec3::from_array(entity.get(field));
    !(low.cmpgt(corner(game.fields.absmax)) | high.cmplt(corner(game.fields.absmin))).any()
}

struct Ball {
    centre: Vec3,
    /// The square of the radius.
    reach: f32,
    /// The box that an entity's own must meet.
    around: [Vec3; 2],
}

impl Ball {
    /// A bit for each entity that is near enough along x.
    #[inline]
    fn may_hold(&self, game: &Game, entities: &[Entity], shifts: &[f32]) -> u64 {
        let origin = game.vm.column(x_of(game.fields.origin));
        let (centre, reach) = (Vec4::splat(self.centre.x), Vec4::splat(self.reach));
        let is_near = |x: Vec4| ((centre - x) * (centre - x)).cmple(reach);
        let groups = entities.as_chunks::<LANES>().0.iter().zip(shifts.as_chunks::<LANES>().0);
        groups.rev().fold(0, |mask, (&[a, b, c, d], &shifts)| {
            let origins = Vec4::new(origin(a), origin(b), origin(c), origin(d));
            // A door that crushes a trigger shrinks it to a point above its origin, unannounced.
            let near = is_near(origins + Vec4::from(shifts)) | is_near(origins);
            mask << LANES | u64::from(near.bitmask())
        })
    }

    /// Those of the candidates that are within it.
    #[inline]
    fn holds(&self, game: &Game, entities: &[Entity], candidates: u64) -> u64 {
        let Fields { solid, origin, mins, maxs, .. } = game.fields;
        set_bits(candidates).fold(0, |mask, bit| {
            let Some(entity) = game.vm.fields_of(entities[bit]) else { return mask };
            let get = |field| Vec3::from_array(entity.get(field));
            let apart = self.centre - (get(origin) + (get(mins) + get(maxs)) * 0.5);
            // An engine may have cleared the entity itself.
            let holds =
                (apart.length_squared() <= self.reach) & (entity.get(solid) != Solid::Not.number());
            mask | u64::from(holds & overlaps(game, entity, self.around)) << bit
        })
    }
}

/// Lowest first.
#[inline]
fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then_some(mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(bit)
    })
}
