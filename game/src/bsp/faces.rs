//! A map's faces. A server needs none, so they are not checked at load: a broken one is left out.

use std::ops::Range;

use bstr::ByteSlice;
use byteorder::{ByteOrder, LE};
use glam::Vec3;

use super::{Lump, Lumps, vector};

/// Far above what map compilers make.
const MAX_CORNERS: usize = 256;
/// Where a model's record gives its first face, and then their number.
const FACES_AT: usize = 56;
/// Where a record of texture information gives the number of its texture.
const TEXTURE_AT: usize = 32;
const TEXTURE_NAME_SIZE: usize = 16;

/// A flat, convex piece of a wall.
#[derive(Clone, Debug)]
pub struct Face {
    /// Its outline, of three corners or more.
    pub corners: Vec<Vec3>,
    /// The way that it faces.
    pub normal: Vec3,
    texture_info: usize,
}

impl Lumps {
    /// The numbers of a model's faces. The world is model 0.
    pub fn faces_of(&self, model: usize) -> Option<Range<usize>> {
        let record = &self.record(Lump::Models, model)?[FACES_AT..];
        let [first, count] = [0, 4].map(|at| LE::read_i32(&record[at..]).max(0) as usize);
        Some(first..(first + count).min(self.records(Lump::Faces).len()))
    }

    /// The face of this number.
    pub fn face(&self, number: usize) -> Option<Face> {
        let (layout, face) = (self.layout, self.record(Lump::Faces, number)?);
        let normal = vector(self.record(Lump::Planes, layout.index(face, 0))?);
        let edges = &face[2 * layout.index_size..];
        let (first, count) = (LE::read_u32(edges) as usize, layout.index(&edges[4..], 0));
        let edge_numbers = (3..=MAX_CORNERS).contains(&count).then_some(first..first + count)?;
        Some(Face {
            corners: edge_numbers.map(|edge| self.corner(edge)).collect::<Option<_>>()?,
            normal: if layout.index(face, 1) == 0 { normal } else { Vec3::ZERO - normal },
            texture_info: layout.index(&edges[4..], 1),
        })
    }

    /// The name of a face's texture.
    pub fn texture_name(&self, face: &Face) -> Option<&[u8]> {
        let number =
            LE::read_u32(&self.record(Lump::TextureInfo, face.texture_info)?[TEXTURE_AT..]);
        let textures = self.bytes(Lump::Textures);
        // The lump starts with a count, and then says where each texture is.
        let start = LE::read_u32(textures.chunks_exact(4).skip(1).nth(number as usize)?);
        textures.get(start as usize..)?.get(..TEXTURE_NAME_SIZE)?.split_str("\0").next()
    }

    /// Where an edge of a face starts. A negative edge runs backwards.
    fn corner(&self, face_edge: usize) -> Option<Vec3> {
        let number = LE::read_i32(self.record(Lump::FaceEdges, face_edge)?);
        let edge = self.record(Lump::Edges, number.unsigned_abs() as usize)?;
        let vertex = self.layout.index(edge, usize::from(number < 0));
        self.record(Lump::Vertices, vertex).map(vector)
    }
}
