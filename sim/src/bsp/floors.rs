//! The faces that show when a map is seen from above.

use glam::Vec3;
use multiprogs_game::bsp::Face;

use super::{Bsp, Contents, Model};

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
        let faces = self.lumps.faces_of(model.number).into_iter().flatten();
        let mut floors: Vec<_> = faces.filter_map(|it| self.floor(self.lumps.face(it)?)).collect();
        floors.sort_by(|a, b| a.corners[0].z.total_cmp(&b.corners[0].z));
        floors
    }

    fn floor(&self, Face { corners, normal, .. }: Face) -> Option<Floor> {
        if normal.z < 0.5 {
            return None;
        }
        let centre = corners.iter().sum::<Vec3>() / corners.len() as f32;
        let [beneath, above] = [-Vec3::Z, Vec3::Z].map(|side| self.contents(centre + side));
        // Some compilers keep faces on both sides of the sky, and they would cover all below.
        (beneath != Contents::SKY && above != Contents::SKY).then_some(Floor { corners, beneath })
    }
}
