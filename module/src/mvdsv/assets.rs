//! The engine's lists of models and sounds. It cannot be asked about them, so they are mirrored.

use std::cell::{Cell, RefCell};
use std::ffi::{CString, c_char};

use bstr::ByteSlice;
use hashbrown::HashMap;
use multiprogs_game::bsp::{BSP29, HEADER_SIZE, Lump, model_bounds};
use multiprogs_game::{Asset, MapFormat, parse_float};
use multiprogs_vm::{Fault, Vector};

use super::traps::{Access, File, Traps, c_string};

/// The engine finds the end of a list by its first empty place, so one is left.
const MAX_MODELS: u32 = 4095;
const MAX_MODELS_BEFORE_1_10: u32 = 511;
const MAX_SOUNDS: u32 = 255;
const MAX_CARRIED_WEAPONS: u32 = 32;
/// Clients keep less. This much still fits the packets in which the lists are sent.
const MAX_NAME: usize = 255;

#[derive(Default)]
pub struct Assets {
    /// Each model's index, and its name in a place where it stays.
    models: RefCell<HashMap<Vec<u8>, (u32, CString)>>,
    /// The map itself and its brush models, which have the indexes from 1 up.
    map_models: Cell<u32>,
    max_models: Cell<u32>,
    sounds: Cell<u32>,
    carried_weapons: Cell<u32>,
}

impl Assets {
    /// Notes the models that the engine has precached for the map in `file`. It gives the map's
    /// format and its two corners.
    pub fn add_map(&self, traps: &Traps, file: &[u8]) -> Result<(MapFormat, [Vector; 2]), Fault> {
        let record_size = BSP29.record_size(Lump::Models);
        let read = |map: File| {
            let header = Some(map.read(HEADER_SIZE)).filter(|it| it.len() == HEADER_SIZE)?;
            let [start, length] = Lump::Models.place(&header);
            map.seek(start);
            let world = Some(map.read(record_size)).filter(|it| it.len() == record_size)?;
            Some((header, length / record_size, model_bounds(&world).map(Into::into)))
        };
        let (header, count, bounds) = File::open(traps, file, Access::Read)
            .and_then(read)
            .ok_or_else(|| Fault::host(format!("cannot read {}", file.as_bstr())))?;
        // The engine's name comes first, as in `MVDSV 1.20-dev`.
        let version = traps.info(0, b"version").split_str(" ").nth(1).map_or(0.0, parse_float);
        self.max_models.set(if version >= 1.10 { MAX_MODELS } else { MAX_MODELS_BEFORE_1_10 });
        self.map_models.set(count as u32);
        self.add_model(file);
        for number in 1..self.map_models.get() {
            self.add_model(format!("*{number}").as_bytes());
        }
        Ok((MapFormat::of(header), bounds))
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
            Asset::Model if self.model_count() + 1 >= self.max_models.get() => {
                "mvdsv's model list is full"
            }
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
