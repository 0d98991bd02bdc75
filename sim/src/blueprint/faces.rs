//! The visible surfaces: wherever leaves with different contents meet.

use glam::Vec3;

use super::textures::Texture;
use super::tree::{Brush, Cut, Tree};
use crate::Bounds;
use crate::bsp::Contents;

/// Clients refuse a face that spans more than 256 texels.
const MAX_FACE_SIZE: f32 = 224.0;

pub struct Face {
    /// Flat along the cut's axis.
    pub rectangle: Bounds,
    pub cut: Cut,
    /// Whether it is seen from behind the cut.
    pub from_behind: bool,
    pub texture: Texture,
    /// The leaf that it is seen from.
    pub leaf: Bounds,
}

impl Face {
    /// Clockwise as it is seen.
    pub fn corners(&self) -> [Vec3; 4] {
        let Bounds { min, max } = self.rectangle;
        let mut corners = [min, min, max, max];
        let [_, second] = across(self.cut.axis);
        (corners[1][second], corners[3][second]) = (max[second], min[second]);
        if self.from_behind {
            corners.reverse();
        }
        corners
    }
}

/// The faces on one cut.
pub fn on_cut(cut: Cut, [front, back]: &[Tree; 2]) -> Vec<Face> {
    let (mut faces, behind) = (Vec::new(), back.leaves());
    for a in front.leaves() {
        for &b in behind.iter().filter(|b| b.contents != a.contents && b.bounds.touches(a.bounds)) {
            for rectangle in tiles(a.bounds.intersection(b.bounds), cut.axis) {
                let face = |viewer: Brush, other: Brush, from_behind| {
                    let texture = texture(viewer.contents, other.contents, cut);
                    let face = Face { rectangle, cut, from_behind, texture, leaf: viewer.bounds };
                    (viewer.contents != Contents::SOLID).then_some(face)
                };
                faces.extend(face(a, b, false).into_iter().chain(face(b, a, true)));
            }
        }
    }
    faces
}

fn texture(viewer: Contents, other: Contents, cut: Cut) -> Texture {
    match (viewer, other) {
        (_, Contents::SOLID) if cut.axis == 2 => Texture::Floor,
        (_, Contents::SOLID) => Texture::Wall,
        (Contents::LAVA, _) | (_, Contents::LAVA) => Texture::Lava,
        _ => Texture::Water,
    }
}

/// Cuts a rectangle into pieces that are small enough. One with no area gives none.
fn tiles(rectangle: Bounds, axis: usize) -> Vec<Bounds> {
    let strips = |whole: Bounds, along: usize| {
        let starts = (0..).map(move |n| whole.min[along] + n as f32 * MAX_FACE_SIZE);
        starts.take_while(move |&start| start < whole.max[along]).map(move |start| {
            let mut strip = whole;
            (strip.min[along], strip.max[along]) =
                (start, whole.max[along].min(start + MAX_FACE_SIZE));
            strip
        })
    };
    let [first, second] = across(axis);
    strips(rectangle, first).flat_map(|strip| strips(strip, second)).collect()
}

/// The other two axes, in right-handed order.
pub fn across(axis: usize) -> [usize; 2] {
    [(axis + 1) % 3, (axis + 2) % 3]
}
