//! The order in which Quake's servers go through the entities that are linked into a map. It
//! decides who is touched first, who is hit in a tie and, on mvdsv, the chain of `findradius`.

use glam::Vec3;
use multiprogs_vm::Entity;

/// Entities, each after its [`link_rank`].
pub type Ranked = Vec<(u64, Entity)>;

/// The lowest bit of a rank that says where in the map a link is.
const PART_SHIFT: u32 = 56;

/// Where an entity that is linked now stands in that order. Both boxes are a low and a high corner,
/// and `serial` counts the links made so far.
///
/// A server halves the map four times and files each entity under the smallest part that holds it.
/// It visits the parts depth first and the oldest link first: once for solids, then for triggers.
#[inline]
pub fn link_rank(map: [Vec3; 2], [low, high]: [Vec3; 2], is_trigger: bool, serial: u64) -> u64 {
    let ([mut part_low, mut part_high], mut visited_before) = (map, 0);
    for parts_in_lower_half in [15, 7, 3, 1] {
        let size = part_high - part_low;
        let axis = usize::from(size.x <= size.y);
        let middle = 0.5 * (part_low[axis] + part_high[axis]);
        if low[axis] > middle {
            part_low[axis] = middle;
            visited_before += 1 + parts_in_lower_half;
        } else if high[axis] < middle {
            part_high[axis] = middle;
            visited_before += 1;
        } else {
            break;
        }
    }
    (u64::from(is_trigger) << 5 | visited_before) << PART_SHIFT | serial
}

/// Within one part of the map, entities are mostly linked in the order of their numbers. So a long
/// list is first dealt out by part, which leaves little to sort.
#[inline]
pub fn sort_by_rank(entities: &mut Ranked) {
    const SHORT: usize = 20;
    match entities.len() {
        ..2 => {}
        2..=SHORT => entities.sort_unstable(),
        _ => sort_by_part(entities),
    }
}

fn sort_by_part(entities: &mut Ranked) {
    let part = |rank: u64| (rank >> PART_SHIFT) as usize % 64;
    let (count, mut places) = (entities.len(), [0; 64 + 1]);
    entities.iter().for_each(|&(rank, _)| places[part(rank) + 1] += 1);
    (1..places.len()).for_each(|part| places[part] += places[part - 1]);
    entities.extend_from_within(..);
    let (sorted, unsorted) = entities.split_at_mut(count);
    for &(rank, entity) in &*unsorted {
        sorted[places[part(rank)]] = (rank, entity);
        places[part(rank)] += 1;
    }
    entities.truncate(count);
    if !entities.is_sorted() {
        entities.chunk_by_mut(|a, b| part(a.0) == part(b.0)).for_each(<[_]>::sort_unstable);
    }
}

#[test]
fn lists_of_every_length_are_sorted() {
    let mut random = fastrand::Rng::with_seed(1);
    for count in 0..100 {
        let mut rank = || random.u64(..64) << PART_SHIFT | random.u64(..8);
        let mut entities: Ranked = (0..count).map(|number| (rank(), Entity(number))).collect();
        let mut expected = entities.clone();
        expected.sort();
        sort_by_rank(&mut entities);
        assert_eq!(entities, expected);
    }
}
