//! The engine's lists of models and sounds. It cannot be asked about them, so they are mirrored.

use std::cell::{Cell, RefCell};
use std::ffi::{CString, c_char};

use bstr::ByteSlice;
use byteorder::{ByteOrder, LE};
use hashbrown::HashMap;
use multiprogs_game::{Asset, MapFormat};
use multiprogs_vm::Fault;

use super::traps::{Access, File, Traps, c_string};

/// The engine finds the end of a list by its first empty place, so one is left.
const MAX_MODELS: u32 = 511;
const MAX_SOUNDS: u32 = 255;
const MAX_CARRIED_WEAPONS: u32 = 32;
/// Clients keep less. This much still fits the packets in which the lists are sent.
const MAX_NAME: usize = 255;

/// Where a map's header gives the size of its table of models.
const MODEL_TABLE_SIZE_AT: usize = 120;
const MAP_MODEL_SIZE: u32 = 64;

#[derive(Default)]
pub struct Assets {
    /// Each model's index, and its name in a place where it stays.
    models: RefCell<HashMap<Vec<u8>, (u32, CString)>>,
    /// The map itself and its brush models, which have the indexes from 1 up.
    map_models: Cell<u32>,
    sounds: Cell<u32>,
    carried_weapons: Cell<u32>,
}

impl Assets {
    /// Notes the models that the engine has precached for the map in `file`.
    pub fn add_map(&self, traps: &Traps, file: &[u8]) -> Result<MapFormat, Fault> {
        let wanted = MODEL_TABLE_SIZE_AT + 4;
        let header = File::open(traps, file, Access::Read).map(|map| map.read(wanted));
        let header = header.filter(|header| header.len() == wanted);
        let header =
            header.ok_or_else(|| Fault::host(format!("cannot read {}", file.as_bstr())))?;
        self.map_models.set(LE::read_u32(&header[MODEL_TABLE_SIZE_AT..]) / MAP_MODEL_SIZE);
        self.add_model(file);
        for number in 1..self.map_models.get() {
            self.add_model(format!("*{number}").as_bytes());
        }
        Ok(MapFormat::of(header))
    }

    fn add_model(&self, name: &[u8]) -> u32 {
        let index = self.model_count() + 1;
        self.models.borrow_mut().insert(name.to_vec(), (index, c_string(name)));
        index
    }

    /// Adds a name that is new to the game, while the map loads, and returns its index.
    pub fn precache(&self, traps: &Traps, asset: Asset, name: &[u8]) -> Result<u32, Fault> {
        if let (Asset::Model, Some((index, _))) = (asset, self.models.borrow().get(name)) {
            return Ok(*index);
        }
        if let Some(reason) = self.objection(asset, name) {
            return Err(Fault::host(format!("cannot precache {:?}: {reason}", name.as_bstr())));
        }
        Ok(match asset {
            Asset::Model => {
                traps.precache_model(name);
                self.add_model(name)
            }
            Asset::Sound => {
                traps.precache_sound(name);
                self.sounds.update(|count| count + 1);
                self.sounds.get()
            }
            Asset::CarriedWeapon => {
                traps.precache_carried_weapon(name);
                self.carried_weapons.replace(self.carried_weapons.get() + 1)
            }
        })
    }

    fn objection(&self, asset: Asset, name: &[u8]) -> Option<&'static str> {
        Some(match asset {
            _ if name.len() > MAX_NAME => "the name is too long",
            _ if !matches!(name, [b'!'..=127, ..]) => "that is no file name",
            Asset::Model if name.starts_with(b"*") => "the map has no such model",
            Asset::Model if self.model_count() + 1 >= MAX_MODELS => "mvdsv's model list is full",
            Asset::Sound if self.sound_count() + 1 >= MAX_SOUNDS => "mvdsv's sound list is full",
            Asset::CarriedWeapon if name.find_byteset(b"\";\n\t ").is_some() => {
                "that is no file name"
            }
            Asset::CarriedWeapon if self.carried_weapons.get() >= MAX_CARRIED_WEAPONS => {
                "mvdsv's list of carried weapons is full"
            }
            _ => return None,
        })
    }

    pub fn model_count(&self) -> u32 {
        self.models.borrow().len() as u32
    }

    pub fn sound_count(&self) -> u32 {
        self.sounds.get()
    }

    /// A precached model's name, which stays where it is until the map ends.
    pub fn model_name(&self, name: &[u8]) -> Option<*const c_char> {
        self.models.borrow().get(name).map(|(_, name)| name.as_ptr())
    }

    /// Whether the engine has collision hulls for a `modelindex`.
    pub fn has_hulls(&self, index: f32) -> bool {
        (1.0..(self.map_models.get() + 1) as f32).contains(&index)
    }
}
