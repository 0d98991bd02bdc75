//! The keys of a map's entities that mvdsv keeps for itself, from 1.10 on.

use std::cell::OnceCell;

use multiprogs_game::{Game, parse_float};
use multiprogs_vm::Entity;

use super::traps::{EngineField, Traps};

/// The engine's own fields, if it has them.
#[derive(Default)]
pub struct MapKeys {
    alpha: OnceCell<Option<EngineField>>,
    colormod: OnceCell<Option<EngineField>>,
}

impl MapKeys {
    /// Gives a key to the engine as its own interpreter would, and says whether it was one of those.
    pub fn take(
        &self,
        traps: &Traps,
        game: &Game,
        entity: Entity,
        key: &[u8],
        value: &[u8],
    ) -> bool {
        let (field, numbers) = match key {
            b"alpha" => (&self.alpha, vec![parse_float(value).clamp(0.0, 1.0)]),
            b"colormod" => (&self.colormod, colour(value).unwrap_or_default()),
            _ => return false,
        };
        let field = field.get_or_init(|| traps.engine_field(key));
        field.inspect(|&field| traps.set_engine_field(game.vm(), entity, field, &numbers)).is_some()
    }
}

/// Three numbers, all above zero.
fn colour(value: &[u8]) -> Option<Vec<f32>> {
    let words = value.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    let parts: Vec<_> = words.take(3).map(parse_float).filter(|&part| part > 0.0).collect();
    (parts.len() == 3).then_some(parts)
}
