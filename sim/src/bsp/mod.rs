//! A map's geometry: collision hulls, visibility and floors. It knows nothing of entities.

mod floors;
mod hull;
mod read;
mod visibility;

use std::rc::Rc;

use glam::Vec3;
use multiprogs_game::MapFormat;
use multiprogs_game::bsp::{Lump, Lumps};

pub use floors::Floor;
use hull::Node;
pub use hull::{BoxHull, Contents, Hull, HullTrace, Plane};
pub use visibility::VisibleSet;

use crate::Bounds;
use crate::files::{FileError, GameFile};

pub(crate) const QUAKE_HULLS: [Bounds; 3] = [
    Bounds::POINT,
    Bounds::new([-16.0, -16.0, -24.0], [16.0, 16.0, 32.0]),
    Bounds::new([-32.0, -32.0, -24.0], [32.0, 32.0, 64.0]),
];

const HALF_LIFE_HULLS: [Bounds; 3] = [
    Bounds::POINT,
    Bounds::new([-16.0, -16.0, -36.0], [16.0, 16.0, 36.0]),
    Bounds::new([-32.0, -32.0, -36.0], [32.0, 32.0, 36.0]),
];

/// A map in the format BSP29, BSP2, 2PSB, Quake 64's or Half-Life's, checked so that no query can fail.
pub struct Bsp {
    lumps: Rc<Lumps>,
    /// The boxes that the hulls were compiled for.
    hulls: [Bounds; 3],
    /// The drawing tree. A negative child is the complement of a leaf's number.
    leaf_tree: Vec<Node>,
    /// The same tree with contents for leaves: hull 0.
    point_tree: Vec<Node>,
    /// Hulls 1 and 2.
    clip_tree: Vec<Node>,
    /// Where each leaf's row starts in the visibility lump, if it has one.
    leaf_rows: Vec<Option<usize>>,
    /// The world, then the brush models.
    models: Vec<Model>,
}

/// The world, or a part of it that an entity carries.
#[derive(Clone, Debug)]
pub struct Model {
    /// Its extent, with the margin of one unit that Quake adds.
    pub bounds: Bounds,
    roots: [i32; 3],
    number: usize,
}

impl Bsp {
    /// Parses and checks a map.
    pub fn read(file: GameFile) -> Result<Self, FileError> {
        Lumps::new(file.bytes).and_then(read::bsp).map_err(|e| FileError::new(file.origin, e))
    }

    /// Which kind of file it is.
    pub fn format(&self) -> MapFormat {
        MapFormat::of(self.lumps.layout.magic)
    }

    /// The file itself.
    pub fn lumps(&self) -> &Rc<Lumps> {
        &self.lumps
    }

    /// The bytes in the file.
    pub fn file_size(&self) -> usize {
        self.lumps.file_size()
    }

    /// The text that lists the map's entities.
    pub fn entity_text(&self) -> &[u8] {
        let lump = self.lumps.bytes(Lump::Entities);
        lump.split(|&byte| byte == 0).next().unwrap_or_default()
    }

    /// The checksum by which an `.ent` file names the very map that it mends.
    pub fn entity_checksum(&self) -> u16 {
        // Engines leave out the last byte, which ends the text.
        let lump = self.lumps.bytes(Lump::Entities).split_last().map_or(&[][..], |it| it.1);
        crc::Crc::<u16>::new(&crc::CRC_16_IBM_3740).checksum(lump)
    }

    /// The world's own model.
    pub fn world(&self) -> &Model {
        &self.models[0]
    }

    /// The model that entities call `*number`.
    pub fn model(&self, number: usize) -> Option<&Model> {
        self.models.get(number)
    }

    /// How many models there are, the world among them.
    pub fn model_count(&self) -> usize {
        self.models.len()
    }

    /// What fills the world at a point.
    pub fn contents(&self, point: Vec3) -> Contents {
        Hull::new(&self.point_tree, self.world().roots[0]).contents(point)
    }

    /// The box that stands in for `shape` against brushes: maps are compiled for only three.
    pub fn hull_shape(&self, shape: Bounds) -> Bounds {
        let hull = self.hulls[hull_number(shape)];
        hull.at(shape.min - hull.min)
    }

    /// The hull of one of this map's models that `shape` collides with, and where the hull's
    /// origin lies when the model's is at zero.
    pub fn hull(&self, model: &Model, shape: Bounds) -> (Hull<'_>, Vec3) {
        let number = hull_number(shape);
        let tree = if number == 0 { &self.point_tree } else { &self.clip_tree };
        (Hull::new(tree, model.roots[number]), self.hulls[number].min - shape.min)
    }
}

fn hull_number(shape: Bounds) -> usize {
    let width = shape.max.x - shape.min.x;
    usize::from(width >= 3.0) + usize::from(width > 32.0)
}
