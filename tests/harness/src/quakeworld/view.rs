//! What a client knows.

use std::collections::BTreeMap;

/// The state of the current map, as the server has described it.
#[derive(Debug, Default)]
pub struct View {
    /// Changes with each map.
    pub map_number: i32,
    /// This client's slot. Its entity is one higher.
    pub slot: u8,
    /// The level's title.
    pub level_name: String,
    /// Whether the server has agreed to send the alpha of entities.
    pub has_alpha: bool,
    /// The model list, whose first name has the index 1.
    pub models: Vec<String>,
    /// The sound list, likewise.
    pub sounds: Vec<String>,
    /// The light styles.
    pub light_styles: BTreeMap<u8, String>,
    /// The status bar's numbers; see [`View::stat`].
    pub stats: [i32; 32],
    /// The scoreboard, by slot.
    pub scores: [Score; 32],
    /// Scenery.
    pub statics: Vec<EntityState>,
    /// What entity updates are changes from.
    pub baselines: BTreeMap<u16, EntityState>,
    /// The entities in the last frame.
    pub entities: BTreeMap<u16, EntityState>,
    /// Each player as last seen, by slot.
    pub players: BTreeMap<u8, EntityState>,
    /// How many frames have arrived.
    pub frames: u32,
    /// Everything else, in order.
    pub events: Vec<Event>,
    /// The bytes of every message, in order.
    pub messages: Vec<Vec<u8>>,
}

/// Some of the numbers in [`View::stats`].
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Stat {
    Health = 0,
    WeaponModel = 2,
    Shells = 6,
    TotalSecrets = 11,
    TotalMonsters = 12,
    Secrets = 13,
    Monsters = 14,
}

/// A row of the scoreboard.
#[derive(Clone, Debug, Default)]
pub struct Score {
    /// The user info, with `name` if the slot is in use.
    pub info: BTreeMap<String, String>,
    /// The score.
    pub frags: i16,
}

/// How an entity looks.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[expect(missing_docs, reason = "these are QuakeC's fields")]
pub struct EntityState {
    pub model: u8,
    pub frame: u8,
    pub skin: u8,
    pub effects: u8,
    pub origin: [f32; 3],
    pub alpha: u8,
    pub colormod: [u8; 3],
}

/// A message that changes no state, or whose timing matters.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "one for each of the protocol's messages")]
pub enum Event {
    NewMap,
    Sounds {
        next: u8,
    },
    Models {
        next: u8,
    },
    Print {
        level: u8,
        text: String,
    },
    CenterPrint(String),
    Command(String),
    Sound {
        entity: u16,
        name: String,
    },
    AmbientSound(String),
    TempEntity {
        kind: u8,
        origin: [f32; 3],
    },
    MuzzleFlash {
        entity: u16,
    },
    SetAngles([f32; 3]),
    Intermission {
        origin: [f32; 3],
        angles: [f32; 3],
    },
    Finale(String),
    CdTrack(u8),
    Gravity(f32),
    /// Any other, by its number.
    Other(u8),
}

impl View {
    /// A number of the status bar.
    pub fn stat(&self, stat: Stat) -> i32 {
        self.stats[stat as usize]
    }

    /// The name at an index of the model list; empty for none.
    pub fn model(&self, index: i32) -> &str {
        usize::try_from(index - 1).ok().and_then(|at| self.models.get(at)).map_or("", |name| name)
    }

    /// The model of the weapon in hand.
    pub fn weapon(&self) -> &str {
        self.model(self.stat(Stat::WeaponModel))
    }

    /// The models of the entities in the last frame, in alphabetical order.
    pub fn visible_models(&self) -> Vec<&str> {
        let mut names: Vec<_> =
            self.entities.values().map(|entity| self.model(entity.model.into())).collect();
        names.sort_unstable();
        names
    }

    /// This client's own player.
    pub fn me(&self) -> EntityState {
        self.players.get(&self.slot).copied().unwrap_or_default()
    }

    /// All the prints, joined.
    pub fn printed(&self) -> String {
        let texts = self.events.iter().map(|event| match event {
            Event::Print { text, .. } => text,
            _ => "",
        });
        texts.collect()
    }
}
