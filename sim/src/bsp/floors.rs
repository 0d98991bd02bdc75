//! The faces that show when a map is seen from above.
//!
//! A server needs no faces, so they are not checked at load: a broken one is left out.

use byteorder::{ByteOrder, LE};
use glam::Vec3;

use super::format::{Lump, vector};
use super::{Bsp, Contents, Model};

/// Far above what map compilers make.
const MAX_CORNERS: usize = 256;

/// A face that points upwards.
#[derive(Clone, Debug)]
pub struct Floor {
    /// Its outline.
    pub corners: Vec<Vec3>,
    /// What lies just under it: solid, or the liquid whose surface it is.
    pub beneath: Contents,
}

impl Bsp {
    /// The floors of one of this map's models, lowest first.
    pub fn floors(&self, model: &Model) -> Vec<Floor> {
        let faces = self.lumps.records(Lump::Faces).take(model.faces.end).skip(model.faces.start);
        let mut floors: Vec<_> = faces.filter_map(|face| self.floor(face)).collect();
        floors.sort_by(|a, b| a.corners[0].z.total_cmp(&b.corners[0].z));
        floors
    }

    fn floor(&self, face: &[u8]) -> Option<Floor> {
        let layout = self.lumps.layout;
        let normal = vector(self.lumps.record(Lump::Planes, layout.index(face, 0))?);
        let rise = if layout.index(face, 1) == 0 { normal.z } else { -normal.z };
        let edges = &face[2 * layout.index_size..];
        let (first, count) = (LE::read_u32(edges) as usize, layout.index(&edges[4..], 0));
        if rise < 0.5 || !(3..=MAX_CORNERS).contains(&count) {
            return None;
        }
        let corners: Vec<_> =
            (first..first + count).map(|n| self.corner(n)).collect::<Option<_>>()?;
        let centre = corners.iter().sum::<Vec3>() / count as f32;
        let [beneath, above] = [-Vec3::Z, Vec3::Z].map(|side| self.contents(centre + side));
        // Some compilers keep faces on both sides of the sky, and they would cover all below.
        (beneath != Contents::SKY && above != Contents::SKY).then_some(Floor { corners, beneath })
    }

    /// Where an edge of a face starts. A negative edge runs backwards.
    fn corner(&self, face_edge: usize) -> Option<Vec3> {
        let number = LE::read_i32(self.lumps.record(Lump::FaceEdges, face_edge)?);
        let edge = self.lumps.record(Lump::Edges, number.unsigned_abs() as usize)?;
        let vertex = self.lumps.layout.index(edge, usize::from(number < 0));
        self.lumps.record(Lump::Vertices, vertex).map(vector)
    }
}
