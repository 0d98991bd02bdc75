//! Lays trees and faces out as the lumps of a BSP29 file.

use glam::Vec3;

use super::faces::{self, Face};
use super::textures::{self, Texture};
use super::tree::{Brush, Cut, Tree};
use crate::Bounds;
use crate::bsp::Contents;
use crate::bsp::QUAKE_HULLS;
use multiprogs_game::bsp::{BSP29, HEADER_SIZE, Lump};

/// Room around a model for its largest hull, so that the outermost leaves are all background.
const MARGIN: Vec3 = Vec3::splat(128.0);
/// The leaf that stands for all solid space.
const SOLID_LEAF: usize = 0;
const NO_OFFSET: i32 = -1;

pub struct Writer {
    lumps: [Vec<u8>; Lump::ALL.len()],
    planes: Vec<Cut>,
    /// For each face written, the leaf that it is seen from, until that leaf has listed it.
    unlisted: Vec<(usize, Bounds)>,
}

impl Writer {
    pub fn new(entities: &str) -> Self {
        let mut file = Self { lumps: Default::default(), planes: Vec::new(), unlisted: Vec::new() };
        file.lumps[Lump::Entities as usize] = [entities.as_bytes(), b"\0"].concat();
        file.lumps[Lump::Textures as usize] = textures::lump();
        for texture in Texture::ALL {
            for axis in 0..3 {
                let [s, t] =
                    faces::across(axis).map(|axis| floats(Vec3::AXES[axis].extend(0.0).to_array()));
                file.push(
                    Lump::TextureInfo,
                    &[s, t, ints([texture as i32, texture.is_liquid().into()])],
                );
            }
        }
        // Edge 0 has no negative, so faces cannot use it.
        file.push(Lump::Edges, &[shorts([0, 0])]);
        file.leaf(Brush { bounds: Bounds::POINT, contents: Contents::SOLID });
        file
    }

    /// Adds a model: `brushes`, painted over space that is otherwise `background`.
    pub fn model(&mut self, brushes: &[Brush], background: Contents) {
        let bounds = brushes.iter().map(|brush| brush.bounds).reduce(Bounds::union);
        let bounds = bounds.expect("a model has at least one box");
        let region = bounds.grown(MARGIN);
        let tree = Tree::new(region, background, brushes);
        let (first_leaf, first_face) = (self.count(Lump::Leaves), self.count(Lump::Faces));
        let root = self.node(&tree);

        let mut solids = tree.leaves();
        solids.retain(|leaf| leaf.contents == Contents::SOLID);
        let [player, large] = [1, 2].map(|hull| {
            let grow = |solid: &Brush| Brush {
                bounds: solid.bounds.as_obstacle_to(QUAKE_HULLS[hull]),
                ..*solid
            };
            let obstacles: Vec<_> = solids.iter().map(grow).collect();
            self.clip_node(&Tree::new(region, Contents::EMPTY, &obstacles))
        });

        let leaves = self.count(Lump::Leaves) - first_leaf;
        let faces = self.count(Lump::Faces) - first_face;
        let extent = floats([bounds.min, bounds.max, Vec3::ZERO].iter().flat_map(Vec3::to_array));
        let counts = ints([leaves, first_face, faces].map(|count| count as i32));
        self.push(Lump::Models, &[extent, ints([root, player, large, 0]), counts]);
    }

    pub fn finish(self) -> Vec<u8> {
        let (mut header, mut body) = (BSP29.magic.to_vec(), Vec::new());
        for lump in self.lumps {
            header.extend(ints([HEADER_SIZE + body.len(), lump.len()].map(|n| n as i32)));
            body.extend(lump);
            body.resize(body.len().next_multiple_of(4), 0);
        }
        [header, body].concat()
    }

    fn node(&mut self, tree: &Tree) -> i32 {
        match tree {
            Tree::Leaf(leaf) if leaf.contents == Contents::SOLID => !(SOLID_LEAF as i32),
            Tree::Leaf(leaf) => !(self.leaf(*leaf) as i32),
            Tree::Split { cut, region, front_and_back } => {
                let number = self.reserve(Lump::Nodes);
                let (first_face, faces) =
                    (self.count(Lump::Faces), faces::on_cut(*cut, front_and_back));
                faces.iter().for_each(|face| self.face(face));
                let children = shorts(front_and_back.each_ref().map(|half| self.node(half)));
                let (plane, faces) =
                    (self.plane(*cut), shorts([first_face as i32, faces.len() as i32]));
                self.set(Lump::Nodes, number, &[ints([plane]), children, extent(*region), faces]);
                number as i32
            }
        }
    }

    fn clip_node(&mut self, tree: &Tree) -> i32 {
        match tree {
            Tree::Leaf(leaf) => leaf.contents.0,
            Tree::Split { cut, front_and_back, .. } => {
                let number = self.reserve(Lump::ClipNodes);
                let children = shorts(front_and_back.each_ref().map(|half| self.clip_node(half)));
                let plane = self.plane(*cut);
                self.set(Lump::ClipNodes, number, &[ints([plane]), children]);
                number as i32
            }
        }
    }

    fn leaf(&mut self, leaf: Brush) -> usize {
        let own = self.unlisted.extract_if(.., |(_, seen_from)| *seen_from == leaf.bounds);
        let own: Vec<_> = own.map(|(face, _)| face as i32).collect();
        let list = shorts([self.count(Lump::LeafFaces) as i32, own.len() as i32]);
        self.lumps[Lump::LeafFaces as usize].extend(shorts(own));
        let ambient_sounds = vec![0; 4];
        let record =
            [ints([leaf.contents.0, NO_OFFSET]), extent(leaf.bounds), list, ambient_sounds];
        self.push(Lump::Leaves, &record)
    }

    fn face(&mut self, face: &Face) {
        let first_edge = self.count(Lump::FaceEdges) as i32;
        let vertices =
            face.corners().map(|at| self.push(Lump::Vertices, &[floats(at.to_array())]) as i32);
        for side in 0..4 {
            let edge =
                self.push(Lump::Edges, &[shorts([vertices[side], vertices[(side + 1) % 4]])]);
            self.push(Lump::FaceEdges, &[ints([edge as i32])]);
        }
        let plane = shorts([self.plane(face.cut), face.from_behind.into()]);
        let texture_info = face.texture as i32 * 3 + face.cut.axis as i32;
        let no_light = ints([NO_OFFSET; 2]);
        let number = self
            .push(Lump::Faces, &[plane, ints([first_edge]), shorts([4, texture_info]), no_light]);
        self.unlisted.push((number, face.leaf));
    }

    fn plane(&mut self, cut: Cut) -> i32 {
        let known = self.planes.iter().position(|&plane| plane == cut);
        known.unwrap_or_else(|| {
            self.planes.push(cut);
            let equation = floats(Vec3::AXES[cut.axis].extend(cut.at).to_array());
            self.push(Lump::Planes, &[equation, ints([cut.axis as i32])])
        }) as i32
    }

    fn count(&self, lump: Lump) -> usize {
        self.lumps[lump as usize].len() / BSP29.record_size(lump)
    }

    /// Adds a blank record. Nodes are numbered before their children, as servers require.
    fn reserve(&mut self, lump: Lump) -> usize {
        let number = self.count(lump);
        self.lumps[lump as usize].resize((number + 1) * BSP29.record_size(lump), 0);
        number
    }

    fn set(&mut self, lump: Lump, number: usize, parts: &[Vec<u8>]) {
        let size = BSP29.record_size(lump);
        self.lumps[lump as usize][number * size..][..size].copy_from_slice(&parts.concat());
    }

    fn push(&mut self, lump: Lump, parts: &[Vec<u8>]) -> usize {
        let number = self.reserve(lump);
        self.set(lump, number, parts);
        number
    }
}

fn floats(values: impl IntoIterator<Item = f32>) -> Vec<u8> {
    values.into_iter().flat_map(f32::to_le_bytes).collect()
}

fn ints(values: impl IntoIterator<Item = i32>) -> Vec<u8> {
    values.into_iter().flat_map(i32::to_le_bytes).collect()
}

fn shorts(values: impl IntoIterator<Item = i32>) -> Vec<u8> {
    let narrow = |value| i16::try_from(value).expect("the map fits BSP29");
    values.into_iter().map(narrow).flat_map(i16::to_le_bytes).collect()
}

fn extent(bounds: Bounds) -> Vec<u8> {
    shorts([bounds.min, bounds.max].into_iter().flat_map(|corner| corner.as_ivec3().to_array()))
}
