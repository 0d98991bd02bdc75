//! Starting a map: the world, the addons that its format calls for, and its entities.

use multiprogs_dat::truncate;
use multiprogs_vm::{Entity, Family, Fault, Field, Func, ProgsId, Type};

use crate::dialect::{read_number, read_text, read_vector, string_result};
use crate::game::Phase;
use crate::{Game, MapEntity};

/// The spawnflag that keeps an entity out of easy games. Medium, hard and deathmatch follow it.
const NOT_EASY: i32 = 256;
const NOT_DEATHMATCH: i32 = NOT_EASY << 3;

/// The map that a game is played on.
#[derive(Clone, Copy, Debug)]
pub struct Map<'a> {
    /// Its bare name, such as `dm4`.
    pub name: &'a [u8],
    /// Its file, such as `maps/dm4.bsp`.
    pub model: &'a [u8],
    /// That file's format.
    pub format: MapFormat,
}

/// The kinds of map file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MapFormat {
    /// Quake's own.
    #[default]
    Bsp29,
    /// Quake's with higher limits.
    Bsp2,
    /// Half-Life's.
    HalfLife,
}

impl MapFormat {
    /// The format of a file that starts with these bytes.
    pub fn of(header: impl AsRef<[u8]>) -> MapFormat {
        match header.as_ref().first_chunk() {
            Some(b"BSP2" | b"2PSB") => MapFormat::Bsp2,
            Some([30, 0, 0, 0]) => MapFormat::HalfLife,
            _ => MapFormat::Bsp29,
        }
    }

    fn addon(self) -> Option<&'static str> {
        match self {
            MapFormat::Bsp29 => None,
            MapFormat::Bsp2 => Some("bsp2.dat"),
            MapFormat::HalfLife => Some("hlbsp.dat"),
        }
    }
}

impl Game {
    /// Makes the world and the client slots, loads `fteadd.dat` and the addon for the map's format
    /// if they exist, and runs `initents`. The host has set `time`.
    pub fn begin_map(&self, map: &Map) -> Result<(), Fault> {
        let (vm, fields) = (&self.vm, &self.fields);
        vm.set(self.globals.mapname, vm.string(map.name)?);
        vm.store(Entity::WORLD, fields.model, vm.string(map.model)?);
        for name in ["fteadd.dat"].into_iter().chain(map.format.addon()) {
            self.load_if_present(name)?;
        }
        self.begin_without_map()
    }

    /// What [`Game::begin_map`] does apart from the map, for a host that has none.
    pub fn begin_without_map(&self) -> Result<(), Fault> {
        self.phase.set(Phase::Spawning);
        // Older bots count the slots with `nextent` and move into an empty one.
        for slot in 1..=self.client_slots() {
            self.vm.adopt(slot)?;
        }
        if self.family() == Family::NetQuake {
            for name in ["deathmatch", "coop", "teamplay"] {
                let value = self.engine.cvar(name.as_bytes());
                self.vm.global(name).inspect(|&global| self.vm.set(global, value));
            }
        }
        self.precache_waiting()?;
        self.settled(self.vm.init_entities())
    }

    /// Spawns a map's entities, of which the first is the world. After this the world is read-only.
    pub fn spawn_entities(&self, entities: &[MapEntity]) -> Result<(), Fault> {
        let unwanted = if self.engine.cvar(b"deathmatch") != 0.0 {
            NOT_DEATHMATCH
        } else {
            NOT_EASY << truncate(self.engine.cvar(b"skill") + 0.5).clamp(0, 2)
        };
        for (number, MapEntity(pairs)) in entities.iter().enumerate() {
            let entity = if number == 0 { Entity::WORLD } else { self.spawn()? };
            pairs.iter().try_for_each(|(key, value)| self.set_key(entity, key, value))?;
            match self.spawn_function(entity, unwanted) {
                Some(function) => {
                    if let Some(addon) = self.addon_of_class(entity, function) {
                        self.give_to(addon, entity);
                    }
                    self.vm.set(self.globals.self_, entity);
                    self.call(function, ())?;
                }
                None if number > 0 => self.remove(entity),
                None => {}
            }
        }
        self.vm.protect_world(true);
        self.phase.set(Phase::Playing);
        Ok(())
    }

    fn spawn_function(&self, entity: Entity, unwanted: i32) -> Option<Func> {
        let flags = truncate(self.vm.load(entity, self.fields.spawnflags));
        if entity != Entity::WORLD && flags & unwanted != 0 {
            return None;
        }
        let class = self.vm.text(self.vm.load(entity, self.fields.classname));
        let function = self.vm.spawn_function(&class);
        if function.is_none() {
            self.engine.developer_print(format!("no spawn function for {class:?}\n").as_bytes());
        }
        function
    }

    /// The addon without which an entity would not spawn. A hook on the mod's class makes it no such.
    fn addon_of_class(&self, entity: Entity, function: Func) -> Option<ProgsId> {
        let addon =
            Some(self.vm.declaration(function)?.0.id()).filter(|&id| id != ProgsId::MAIN)?;
        let class = self.vm.text(self.vm.load(entity, self.fields.classname));
        let is_mods =
            entity == Entity::WORLD || self.vm.function_in(&self.vm.main(), class).is_some();
        (!is_mods).then_some(addon)
    }

    /// Fills every field that a key names. Keys that name none are for map tools.
    fn set_key(&self, entity: Entity, key: &[u8], value: &[u8]) -> Result<(), Fault> {
        let family = self.family();
        let is_netquake = family == Family::NetQuake;
        // A NetQuake mod may have a use of its own for `alpha`. On mvdsv a mod never sees it.
        if self.engine.take_map_key(self, entity, key, value) && !is_netquake {
            return Ok(());
        }
        let (name, value): (&[u8], _) = match if is_netquake { key.trim_ascii_end() } else { key } {
            [b'_', ..] => return Ok(()),
            b"angle" => (b"angles", &[b"0 ", value, b" 0"].concat()[..]),
            b"light" => (b"light_lev", value),
            name => (name, value),
        };
        for (ty, at) in self.vm.fields_named(name) {
            match ty {
                Type::String => {
                    let text = string_result(&self.vm, &read_text(family, value))?;
                    self.vm.store(entity, Field::at(at), text);
                }
                _ => drop(self.store_from_text(family, entity, ty, at, value)?),
            }
        }
        Ok(())
    }

    /// Sets the field at the word `at` from text, read as the servers of `family` read it.
    /// It says whether the field is of a type that has such a form.
    pub(crate) fn store_from_text(
        &self,
        family: Family,
        entity: Entity,
        ty: Type,
        at: u32,
        text: &[u8],
    ) -> Result<bool, Fault> {
        let (vm, number) = (&self.vm, || read_number(family, text));
        match ty {
            Type::Float => vm.store(entity, Field::at(at), number()),
            Type::Int => vm.store(entity, Field::at(at), truncate(number())),
            Type::Vector => vm.store(entity, Field::at(at), read_vector(family, text)),
            Type::String => vm.store(entity, Field::at(at), string_result(vm, text)?),
            Type::Function => {
                vm.store(entity, Field::at(at), vm.function(text).unwrap_or_default())
            }
            Type::Entity => {
                let index = Some(number() as u32).filter(|&index| index < vm.entity_count());
                vm.store(entity, Field::at(at), vm.entity(index.unwrap_or(0)));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}

#[test]
fn a_maps_first_bytes_choose_its_addon() {
    let addons =
        [b"\x1d\0\0\0", b"BSP2", b"2PSB", b"\x1e\0\0\0"].map(|it| MapFormat::of(it).addon());
    assert_eq!(addons, [None, Some("bsp2.dat"), Some("bsp2.dat"), Some("hlbsp.dat")]);
}
