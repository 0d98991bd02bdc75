//! What an onlooker would see of a match.

use glam::Vec3;
use multiprogs_game::{Flags, MoveType, Solid};
use multiprogs_vm::Entity;

use super::{Server, players};
use crate::physics::Edict;

/// A visible entity.
#[derive(Clone, Debug, PartialEq)]
pub struct Sight {
    /// Its entity number.
    pub entity: u32,
    /// What it is.
    pub figure: Figure,
    /// Where it is.
    pub origin: Vec3,
    /// Which way it faces, in degrees.
    pub yaw: f32,
}

/// The kinds of thing that matter to the course of a match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Figure {
    /// A living player.
    Player,
    /// A living monster.
    Monster,
    /// A missile.
    Shot,
    /// Something to pick up.
    Item,
    /// A door or a lift, made of the map's model with this number.
    Brush(usize),
}

impl Server {
    /// All that can be seen at this moment.
    pub fn sights(&self) -> Vec<Sight> {
        let entities = self.game.vm().entities_after(Entity::WORLD);
        entities.filter_map(|(entity, _)| sight(self.level.edict(&self.game, entity))).collect()
    }
}

fn sight(entity: Edict<'_>) -> Option<Sight> {
    let mut origin = entity.origin();
    let has_model = !entity.text(entity.game.fields.model).is_empty();
    let flies = [MoveType::Fly, MoveType::FlyMissile, MoveType::Bounce, MoveType::BounceMissile];
    let figure = match entity.solid() {
        _ if players::is_playing(entity) => (entity.health() > 0.0).then_some(Figure::Player)?,
        Solid::Not => return None,
        _ if !has_model => return None,
        Solid::Bsp => Figure::Brush(entity.physics.space.own_model_at(entity.modelindex())?),
        _ if entity.is(Flags::MONSTER) => (entity.health() > 0.0).then_some(Figure::Monster)?,
        _ if entity.is(Flags::ITEM) => {
            origin += (entity.mins() + entity.maxs()) / 2.0;
            Figure::Item
        }
        _ => flies.contains(&entity.move_type()).then_some(Figure::Shot)?,
    };
    Some(Sight { entity: entity.index(), figure, origin, yaw: entity.angles().y })
}
