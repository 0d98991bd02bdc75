//! A small map compiler: boxes and entities in, a BSP29 file out.
//!
//! Every face is axis-aligned, so a box's expansion for a collision hull is another box and the
//! trees are exact. Maps are unlit, and everything in them is visible from everywhere.

mod faces;
mod textures;
mod tree;
mod write;

use std::fmt::Write;

use glam::IVec3;

use crate::Bounds;
use crate::bsp::Contents;
use tree::Brush;

/// A box's low and high corners.
pub type Corners = [[i16; 3]; 2];

/// A map under construction. It starts as solid rock, and each box overrides those before it.
pub struct Blueprint {
    world: Vec<Brush>,
    models: Vec<Bounds>,
    entities: String,
}

impl Blueprint {
    /// Starts a map with this title.
    pub fn new(title: &str) -> Self {
        let mut blueprint = Self { world: Vec::new(), models: Vec::new(), entities: String::new() };
        blueprint.entity(&[("classname", "worldspawn"), ("message", title)], &[]);
        blueprint
    }

    /// Hollows a box out.
    pub fn carve(&mut self, corners: Corners) {
        self.fill(corners, Contents::EMPTY);
    }

    /// Fills a box with rock or a liquid.
    pub fn fill(&mut self, corners: Corners, contents: Contents) {
        self.world.push(Brush { bounds: bounds(corners), contents });
    }

    /// Adds an entity at a point.
    pub fn place(&mut self, classname: &str, [x, y, z]: [i16; 3], keys: &[(&str, &str)]) {
        self.entity(&[("classname", classname), ("origin", &format!("{x} {y} {z}"))], keys);
    }

    /// Adds an entity with a box for its model, such as a door or a trigger.
    pub fn build(&mut self, classname: &str, corners: Corners, keys: &[(&str, &str)]) {
        self.models.push(bounds(corners));
        let model = format!("*{}", self.models.len());
        self.entity(&[("classname", classname), ("model", &model)], keys);
    }

    /// The BSP file.
    ///
    /// # Panics
    ///
    /// If nothing was carved, or the map outgrows the format's 16-bit numbers.
    pub fn compile(&self) -> Vec<u8> {
        let mut file = write::Writer::new(&self.entities);
        file.model(&self.world, Contents::SOLID);
        for &bounds in &self.models {
            file.model(&[Brush { bounds, contents: Contents::SOLID }], Contents::EMPTY);
        }
        file.finish()
    }

    fn entity(&mut self, identity: &[(&str, &str)], keys: &[(&str, &str)]) {
        self.entities.push_str("{\n");
        for (key, value) in identity.iter().chain(keys) {
            writeln!(self.entities, "\"{key}\" \"{value}\"").expect("a String accepts any write");
        }
        self.entities.push_str("}\n");
    }
}

fn bounds(corners: Corners) -> Bounds {
    let [min, max] = corners.map(|corner| IVec3::from(corner.map(i32::from)).as_vec3());
    Bounds { min, max }
}
