//! The order in which Quake's servers go through the entities that are linked into a map. It
//! decides who is touched first, who is hit in a tie and, on mvdsv, the chain of `findradius`.

use glam::Vec3;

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
    u64::from(is_trigger) << 63 | visited_before << 56 | serial
}
