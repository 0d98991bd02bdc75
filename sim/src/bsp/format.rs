//! The container: the header, the lumps, and how the formats differ.

use std::ops::Range;
use std::slice::ChunksExact;

use byteorder::{ByteOrder, LE};

use crate::Bounds;

/// The parts of a map, in the order of the header.
#[derive(Clone, Copy, Debug)]
pub enum Lump {
    Entities,
    Planes,
    Textures,
    Vertices,
    Visibility,
    Nodes,
    TextureInfo,
    Faces,
    Lighting,
    ClipNodes,
    Leaves,
    LeafFaces,
    Edges,
    FaceEdges,
    Models,
}

impl Lump {
    pub const ALL: [Self; 15] = {
        use Lump::*;
        [
            Entities,
            Planes,
            Textures,
            Vertices,
            Visibility,
            Nodes,
            TextureInfo,
            Faces,
            Lighting,
            ClipNodes,
            Leaves,
            LeafFaces,
            Edges,
            FaceEdges,
            Models,
        ]
    };
}

pub const HEADER_SIZE: usize = 4 + 8 * Lump::ALL.len();

/// What tells one format from another.
#[derive(Clone, Copy)]
pub struct Layout {
    pub magic: [u8; 4],
    /// The bytes in a reference to a node, a face or a vertex.
    pub index_size: usize,
    /// The bytes in a node's or a leaf's bounding box.
    box_size: usize,
    /// The boxes that the hulls were compiled for.
    pub hulls: [Bounds; 3],
}

pub const BSP29: Layout = Layout {
    magic: [29, 0, 0, 0],
    index_size: 2,
    box_size: 12,
    hulls: [
        Bounds::POINT,
        Bounds::new([-16.0, -16.0, -24.0], [16.0, 16.0, 32.0]),
        Bounds::new([-32.0, -32.0, -24.0], [32.0, 32.0, 64.0]),
    ],
};

const HALF_LIFE_HULLS: [Bounds; 3] = [
    Bounds::POINT,
    Bounds::new([-16.0, -16.0, -36.0], [16.0, 16.0, 36.0]),
    Bounds::new([-32.0, -32.0, -36.0], [32.0, 32.0, 36.0]),
];

const LAYOUTS: [Layout; 4] = [
    BSP29,
    Layout { magic: *b"BSP2", index_size: 4, box_size: 24, ..BSP29 },
    Layout { magic: *b"2PSB", index_size: 4, ..BSP29 },
    Layout { magic: [30, 0, 0, 0], hulls: HALF_LIFE_HULLS, ..BSP29 },
];

impl Layout {
    pub fn record_size(&self, lump: Lump) -> usize {
        let index = self.index_size;
        match lump {
            Lump::Entities | Lump::Textures | Lump::Visibility | Lump::Lighting => 1,
            Lump::Planes => 20,
            Lump::Vertices => 12,
            Lump::Nodes => 4 + 4 * index + self.box_size,
            Lump::TextureInfo => 40,
            Lump::Faces => 12 + 4 * index,
            Lump::ClipNodes => 4 + 2 * index,
            Lump::Leaves => 12 + 2 * index + self.box_size,
            Lump::LeafFaces => index,
            Lump::Edges => 2 * index,
            Lump::FaceEdges => 4,
            Lump::Models => 64,
        }
    }

    /// The `nth` of the references that start `bytes`.
    pub fn index(&self, bytes: &[u8], nth: usize) -> usize {
        LE::read_uint(&bytes[nth * self.index_size..], self.index_size) as usize
    }
}

/// A map's bytes, with every lump known to lie inside them and to hold whole records.
pub struct Lumps {
    pub layout: Layout,
    bytes: Vec<u8>,
    spans: Vec<Range<usize>>,
}

impl Lumps {
    pub fn new(bytes: Vec<u8>) -> Result<Self, String> {
        let size = bytes.len();
        if size < HEADER_SIZE {
            return Err(format!("truncated map: {size} bytes are too few for the header"));
        }
        let layout =
            *LAYOUTS.iter().find(|layout| bytes.starts_with(&layout.magic)).ok_or_else(|| {
                let magic = bytes[..4].escape_ascii();
                format!("not a Quake map: it starts with \"{magic}\", not BSP version 29, 30 or 2")
            })?;
        let span = |(lump, entry): (Lump, &[u8])| {
            let [start, length] = [0, 4].map(|at| LE::read_u32(&entry[at..]) as usize);
            let end = start.saturating_add(length);
            match length {
                0 => Ok(0..0),
                _ if end > size => {
                    Err(format!("truncated map: the {lump:?} lump ends at byte {end} of {size}"))
                }
                _ if length % layout.record_size(lump) != 0 => {
                    Err(format!("broken map: the {lump:?} lump ends in the middle of a record"))
                }
                _ => Ok(start..end),
            }
        };
        let entries = Lump::ALL.into_iter().zip(bytes[4..].chunks_exact(8));
        let spans = entries.map(span).collect::<Result<_, _>>()?;
        Ok(Self { layout, bytes, spans })
    }

    pub fn file_size(&self) -> usize {
        self.bytes.len()
    }

    pub fn bytes(&self, lump: Lump) -> &[u8] {
        &self.bytes[self.spans[lump as usize].clone()]
    }

    pub fn records(&self, lump: Lump) -> ChunksExact<'_, u8> {
        self.bytes(lump).chunks_exact(self.layout.record_size(lump))
    }

    pub fn record(&self, lump: Lump, number: usize) -> Option<&[u8]> {
        self.records(lump).nth(number)
    }
}

/// The three floats that start `bytes`.
pub fn vector(bytes: &[u8]) -> glam::Vec3 {
    [0, 4, 8].map(|at| LE::read_f32(&bytes[at..])).into()
}
