//! The container: the header, the lumps, and how the formats differ.

use std::ops::Range;
use std::slice::ChunksExact;

use byteorder::{ByteOrder, LE};
use glam::Vec3;

/// The parts of a map, in the order of the header.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the names say it")]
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
    /// All of them, in order.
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

    /// Its start and its length, according to a whole header.
    pub fn place(self, header: &[u8]) -> [usize; 2] {
        [4, 8].map(|at| LE::read_u32(&header[8 * self as usize + at..]) as usize)
    }
}

/// The magic, and then the start and the length of each lump.
pub const HEADER_SIZE: usize = 4 + 8 * Lump::ALL.len();

/// What tells one format from another.
#[derive(Clone, Copy)]
pub struct Layout {
    /// The first bytes of the file.
    pub magic: [u8; 4],
    /// The bytes in a reference to a node, a face or a vertex.
    pub index_size: usize,
    /// The bytes in a node's or a leaf's bounding box.
    box_size: usize,
}

/// Quake's own.
pub const BSP29: Layout = Layout { magic: [29, 0, 0, 0], index_size: 2, box_size: 12 };

/// The last two are Half-Life's and Quake 64's, which differ in what a server does not read.
const LAYOUTS: [Layout; 5] = [
    BSP29,
    Layout { magic: *b"BSP2", index_size: 4, box_size: 24 },
    Layout { magic: *b"2PSB", index_size: 4, ..BSP29 },
    Layout { magic: [30, 0, 0, 0], ..BSP29 },
    Layout { magic: *b" 46Q", ..BSP29 },
];

impl Layout {
    /// The bytes in one record of a lump.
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
    /// Its format.
    pub layout: Layout,
    bytes: Vec<u8>,
    spans: Vec<Range<usize>>,
}

impl Lumps {
    /// Checks a file, or says what is wrong with it.
    pub fn new(bytes: Vec<u8>) -> Result<Self, String> {
        let size = bytes.len();
        if size < HEADER_SIZE {
            return Err(format!("truncated map: {size} bytes are too few for the header"));
        }
        let layout =
            *LAYOUTS.iter().find(|layout| bytes.starts_with(&layout.magic)).ok_or_else(|| {
                let magic = bytes[..4].escape_ascii();
                format!(
                    "not a Quake map: it starts with \"{magic}\", not BSP version 29, 30, 2 or Q64"
                )
            })?;
        let span = |lump: Lump| {
            let [start, length] = lump.place(&bytes);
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
        let spans = Lump::ALL.into_iter().map(span).collect::<Result<_, _>>()?;
        Ok(Self { layout, bytes, spans })
    }

    /// The bytes in the file.
    pub fn file_size(&self) -> usize {
        self.bytes.len()
    }

    /// A whole lump.
    pub fn bytes(&self, lump: Lump) -> &[u8] {
        &self.bytes[self.spans[lump as usize].clone()]
    }

    /// The records of a lump.
    pub fn records(&self, lump: Lump) -> ChunksExact<'_, u8> {
        self.bytes(lump).chunks_exact(self.layout.record_size(lump))
    }

    /// One of them, if it exists.
    pub fn record(&self, lump: Lump, number: usize) -> Option<&[u8]> {
        self.records(lump).nth(number)
    }
}

/// The three floats that start `bytes`.
pub fn vector(bytes: &[u8]) -> Vec3 {
    [0, 4, 8].map(|at| LE::read_f32(&bytes[at..])).into()
}

/// The low and the high corner in a model's record, with the margin of one unit that Quake adds.
pub fn model_bounds(record: &[u8]) -> [Vec3; 2] {
    [vector(record) - 1.0, vector(&record[12..]) + 1.0]
}
