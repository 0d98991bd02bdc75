//! Which parts of a map may be seen from where.

use glam::Vec3;

use super::{Bsp, Lump};
use crate::Bounds;

/// The leaves that may be visible from one place.
#[derive(Default)]
pub struct VisibleSet {
    /// A bit for each leaf but the first, which is all of solid space. `None` hides nothing.
    bits: Option<Vec<u8>>,
}

impl VisibleSet {
    fn has(&self, leaf: usize) -> bool {
        let Some(bit) = leaf.checked_sub(1) else { return false };
        self.bits.as_ref().is_none_or(|bits| bits[bit / 8] & (1 << (bit % 8)) != 0)
    }
}

impl Bsp {
    /// What may be seen from `eye`.
    pub fn visible_from(&self, eye: Vec3) -> VisibleSet {
        let leaf = self.leaf_at(eye);
        let row = self.leaf_rows[leaf].filter(|_| leaf != 0);
        let packed = row.and_then(|row| self.lumps.bytes(Lump::Visibility).get(row..));
        let packed = packed.filter(|packed| !packed.is_empty());
        VisibleSet { bits: packed.map(|packed| unpack(packed, self.leaf_rows.len().div_ceil(8))) }
    }

    /// Whether `point` lies in one of those leaves.
    pub fn is_visible(&self, set: &VisibleSet, point: Vec3) -> bool {
        set.has(self.leaf_at(point))
    }

    /// Whether any part of a box does.
    pub fn is_partly_visible(&self, set: &VisibleSet, bounds: Bounds) -> bool {
        let (centre, half) = (bounds.min.midpoint(bounds.max), bounds.size() * 0.5);
        // A broken map can lead to one node by very many ways.
        let (mut waiting, mut visits) = (vec![0], 0..=2 * self.leaf_tree.len());
        while let Some(at) = visits.next().and(waiting.pop()) {
            match self.leaf_tree.get(at as usize) {
                None if set.has(!at as usize) => return true,
                None => {}
                Some(node) => {
                    let height = node.plane.normal.dot(centre) - node.plane.distance;
                    let reach = node.plane.normal.abs().dot(half);
                    waiting.extend((height + reach > 0.0).then_some(node.children[0]));
                    waiting.extend((height - reach <= 0.0).then_some(node.children[1]));
                }
            }
        }
        false
    }

    /// Unlike in a hull, a point on a plane counts as behind it.
    fn leaf_at(&self, point: Vec3) -> usize {
        let mut at = 0;
        while let Some(node) = self.leaf_tree.get(at as usize) {
            at = node.children[usize::from(node.plane.normal.dot(point) <= node.plane.distance)];
        }
        !at as usize
    }
}

/// A zero byte is followed by the number of zeros that it stands for.
fn unpack(packed: &[u8], size: usize) -> Vec<u8> {
    let (mut bits, mut packed) = (Vec::with_capacity(size), packed.iter().copied());
    while let Some(byte) = packed.next().filter(|_| bits.len() < size) {
        let count = if byte == 0 { packed.next().unwrap_or(0) } else { 1 };
        bits.extend(std::iter::repeat_n(byte, count.into()));
    }
    bits.resize(size, 0);
    bits
}

#[cfg(test)]
mod tests {
    #[test]
    fn runs_of_zeros_unpack_to_the_size_asked_for() {
        assert_eq!(super::unpack(&[5, 0, 2, 9, 7], 4), [5, 0, 0, 9]);
        assert_eq!(super::unpack(&[5, 0], 3), [5, 0, 0]);
    }
}
