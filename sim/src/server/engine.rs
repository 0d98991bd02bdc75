//! A [`Level`] as the game sees it.

use std::io;
use std::rc::Rc;

use bstr::ByteSlice;
use multiprogs_game::bsp::Lumps;
use multiprogs_game::protocol::Framing;
use multiprogs_game::protocol::grammar::Precision;
use multiprogs_game::{
    Asset, ClientHost, ConsoleHost, Engine, FileHost, Game, Message, Report, Sweep, Trace,
    WorldHost, WriteMode, parse_float,
};
use multiprogs_vm::{Entity, Family, Fault, Vector};

use super::host::{Carry, MapChange, Occupant};
use super::level::Level;
use super::{Channel, Happening};
use crate::Bounds;
use crate::bsp::Bsp;
use crate::physics::Obstacles;

/// What NetQuake's `setmodel` gives anything that is not a brush.
const MODEL_SHAPE: Bounds = Bounds::new([-16.0; 3], [16.0; 3]);
/// id's exploding boxes take their size from their models, which may be missing.
const BOX_SHAPES: [(&[u8], Bounds); 2] = [
    (b"maps/b_explob.bsp", Bounds::new([0.0; 3], [32.0, 32.0, 64.0])),
    (b"maps/b_exbox2.bsp", Bounds::new([0.0; 3], [32.0; 3])),
];
/// What NetQuake's larger protocols take. mvdsv takes far less.
const MAX_MESSAGE: usize = 64_000;
/// Rules of mvdsv's that mean nothing here. A mod may set them and read them back all the same.
const MVDSV_CVARS: &str = "maxfps maxspectators maxvip_spectators pausable pm_airstep \
    pm_bunnyspeedcap pm_ktjump pm_pground pm_rampjump pm_slidefix serverdemo sv_antilag sv_cheats \
    sv_highchars sv_kicktop sv_mapcheck sv_maxping sv_maxpitch sv_maxrate sv_minping sv_minpitch \
    sv_nailhack sv_phs sv_sayteam_to_spec sv_specprint sv_spectalk sv_spectatormaxspeed \
    sv_speedcheck timeout watervis";
/// The calendar starts at the year 2000 in every match, so that runs repeat.
const EPOCH: u64 = 946_684_800;

impl Engine for Level {
    fn extensions(&self) -> &[&'static str] {
        &[
            "DP_CON_SET",
            "DP_MOVETYPEBOUNCEMISSILE",
            "DP_QC_FS_SEARCH",
            "DP_QC_WHICHPACK",
            "ZQ_PAUSE",
        ]
    }

    fn change_level(&self, map: &[u8]) {
        let name = map.to_str_lossy().into_owned();
        self.host.next_map.replace(Some(MapChange {
            name,
            carry: Carry::WhatTheyHave,
            by_mod: true,
        }));
    }

    fn set_paused(&self, paused: bool) {
        self.host.paused_for.update(|so_far| paused.then_some(so_far.unwrap_or(0.0)));
    }

    fn unix_time(&self, _: &Game) -> u64 {
        EPOCH + self.physics.time.get() as u64
    }
}

impl ConsoleHost for Level {
    fn print(&self, text: &[u8]) {
        self.host.events.print(Channel::Console, text);
    }

    fn developer_print(&self, text: &[u8]) {
        self.print(text);
    }

    fn report(&self, report: &Report) {
        let text = report.text().to_owned();
        self.host.events.push(match report {
            Report::Warning(_) | Report::Clash(_) | Report::BrokenLink(_) => {
                Happening::Warning(text)
            }
            Report::NotLoaded(_) | Report::AddonFailed(_) => Happening::Error(text),
        });
    }

    fn cvar_era(&self) -> u64 {
        self.host.cvars.era()
    }

    fn cvar(&self, name: &[u8]) -> f32 {
        if self.host.console.permissions.may_read(name) { self.host.cvars.value(name) } else { 0.0 }
    }

    fn cvar_string(&self, name: &[u8]) -> Vec<u8> {
        self.host.public_cvar(name).unwrap_or_default()
    }

    fn has_cvar(&self, name: &[u8]) -> bool {
        self.host.console.permissions.check_setting(name).is_err()
            || self.host.cvars.text(name).is_some()
            || MVDSV_CVARS.split_whitespace().any(|it| name.eq_ignore_ascii_case(it.as_bytes()))
    }

    fn set_cvar(&self, name: &[u8], value: &[u8]) {
        self.host.console.set_cvar(&*self.host, name, value);
    }

    fn register_cvar(&self, name: &[u8], value: &[u8]) -> bool {
        self.host.console.permissions.check_setting(name).is_ok()
            && self.host.cvars.register(name, value)
    }

    fn local_command(&self, text: &[u8]) {
        if let Err(overflow) = self.host.console.append(text) {
            self.host.events.warn(overflow);
        }
    }
}

impl FileHost for Level {
    fn read_file(&self, name: &[u8]) -> io::Result<Option<Vec<u8>>> {
        self.host.console.permissions.check_file(name).map_err(io::Error::other)?;
        self.host.library.read(name)
    }

    fn read_progs(&self, name: &str) -> io::Result<Option<Vec<u8>>> {
        self.host.library.read_progs(name)
    }

    fn list_files(&self, folder: &[u8]) -> Vec<Vec<u8>> {
        self.host.library.list(folder)
    }

    fn pack_of(&self, name: &[u8]) -> Option<Vec<u8>> {
        self.host.library.pack_of(name)
    }

    fn write_file(&self, name: &[u8], bytes: &[u8], mode: WriteMode) -> io::Result<()> {
        self.host.library.write(name, bytes, mode)
    }
}

impl WorldHost for Level {
    fn spawn(&self, _: &Game) -> Result<u32, Fault> {
        self.free_slots.take(self.physics.time.get() as f32)
    }

    fn remove(&self, game: &Game, entity: Entity) {
        let entity = self.edict(game, entity);
        entity.unlink();
        self.free_slots.free(entity.index(), self.physics.time.get() as f32);
    }

    fn make_static(&self, game: &Game, entity: Entity) -> Result<(), Fault> {
        self.remove(game, entity);
        Ok(())
    }

    fn set_origin(&self, game: &Game, entity: Entity) {
        self.edict(game, entity).link();
    }

    fn set_size(&self, game: &Game, entity: Entity) {
        self.edict(game, entity).link();
    }

    fn set_model(&self, game: &Game, entity: Entity, name: &[u8]) -> Result<(), Fault> {
        let entity = self.edict(game, entity);
        let shape = self.physics.space.with_model(entity.modelindex(), |_, model| model.bounds);
        let known = || BOX_SHAPES.iter().find(|(file, _)| *file == name).map(|(_, shape)| *shape);
        let default = if name.is_empty() { Bounds::POINT } else { MODEL_SHAPE };
        entity.set_shape(shape.or_else(known).unwrap_or(default));
        entity.link();
        Ok(())
    }

    fn precache(&self, asset: Asset, name: &[u8]) -> Result<u32, Fault> {
        match asset {
            Asset::Model => self.precache_model(name).map(|index| index as u32),
            _ => Ok(self.next_sound.replace(self.next_sound.get() + 1)),
        }
    }

    fn precaches_late(&self) -> bool {
        true
    }

    fn map_file(&self, _: &Game) -> Option<Rc<Lumps>> {
        Some(self.map.bsp.lumps().clone())
    }

    fn link_rank(&self, game: &Game, entity: Entity) -> Option<u64> {
        self.physics.space.rank_of(self.edict(game, entity).index())
    }

    fn may_be_seen(&self, game: &Game, eye: Vector, entity: Entity) -> bool {
        let (map, reach) = (&self.map.bsp, self.edict(game, entity).reach());
        entity == Entity::WORLD || map.is_partly_visible(&map.visible_from(eye.into()), reach)
    }

    fn trace(&self, game: &Game, sweep: &Sweep) {
        let obstacles = match sweep.kind & 3 {
            0 => Obstacles::All,
            2 => Obstacles::ForMissile,
            _ => Obstacles::Brushes,
        };
        let (tracer, shape) = (self.edict(game, sweep.ignore), Bounds::new(sweep.mins, sweep.maxs));
        let hit = tracer.trace(sweep.start.into(), sweep.end.into(), shape, obstacles);
        game.set_trace(&Trace {
            all_solid: hit.path.all_solid(),
            start_solid: hit.path.start_solid,
            fraction: hit.path.fraction,
            end: hit.path.end.into(),
            normal: hit.normal().into(),
            distance: hit.path.plane.distance,
            entity: hit.entity_or_world(),
            in_open: hit.path.in_open,
            in_water: hit.path.in_water,
        });
    }

    fn point_contents(&self, point: Vector) -> i32 {
        self.map.bsp.contents(point.into()).0
    }

    fn check_client(&self, game: &Game, viewer: Entity) -> Result<Entity, Fault> {
        Ok(self.client_in_view_of(self.edict(game, viewer)).unwrap_or(Entity::WORLD))
    }

    fn check_bottom(&self, game: &Game, entity: Entity) -> Result<bool, Fault> {
        Ok(self.edict(game, entity).has_footing())
    }

    fn drop_to_floor(&self, game: &Game, entity: Entity) -> Result<bool, Fault> {
        Ok(self.edict(game, entity).drop_to_floor())
    }

    fn walk_move(&self, game: &Game, entity: Entity, yaw: f32, step: f32) -> Result<bool, Fault> {
        self.edict(game, entity).walk(yaw, step)
    }

    fn move_to_goal(&self, game: &Game, entity: Entity, step: f32) -> Result<(), Fault> {
        self.edict(game, entity).chase(step)
    }
}

impl ClientHost for Level {
    fn send(&self, game: &Game, message: Message<'_>) -> Result<(), Fault> {
        let (events, number) = (&self.host.events, |entity| self.edict(game, entity).index());
        match message {
            Message::Broadcast { text, .. } => events.print(Channel::Broadcast, text),
            Message::Print { client, text, .. } => {
                events.print(Channel::Client(number(client)), text)
            }
            Message::Command { client, text } => {
                events.print(Channel::Command(number(client)), text);
                if self.host.occupant(number(client)) == Some(Occupant::Person) {
                    game.type_as(client, text).unwrap_or_else(|full| events.warn(full));
                }
            }
            Message::CenterPrint { client, text } => {
                events.push(Happening::Line(Channel::Screen(number(client)), text.to_vec()));
            }
            Message::Sound { entity, sample, .. } => {
                events.push(Happening::Sound { entity: number(entity), sample: sample.to_vec() });
            }
            Message::Write { to, datum } => {
                let is_wide = self.host.cvars.value(b"sv_bigcoords") != 0.0;
                let precision = if is_wide { Precision::Wide } else { Precision::Classic };
                let mut effect = self.effects.borrow_mut().read(datum);
                game.assemble(to, datum, Framing { precision, longest: MAX_MESSAGE }, |_| {
                    effect.take().into_iter().for_each(|it| events.push(Happening::Effect(it)));
                    Ok(())
                })?;
            }
            _ => {}
        }
        Ok(())
    }

    fn max_clients(&self) -> u32 {
        self.max_players()
    }

    fn info(&self, game: &Game, entity: Entity, key: &[u8]) -> Vec<u8> {
        let value = match (self.edict(game, entity).index(), key) {
            (0, b"map") => Some(self.map.name.clone().into_bytes()),
            // On a real server, the cvars that mods ask for are part of its info.
            (0, _) => self.host.server_info.borrow().get(key).or(self.host.public_cvar(key)),
            (index, _) => self.host.seat(index, |seat| seat.info.get(key)).flatten(),
        };
        value.unwrap_or_default()
    }

    fn set_info(&self, game: &Game, client: Entity, key: &[u8], value: &[u8]) {
        self.host.seat(self.edict(game, client).index(), |seat| {
            self.host.note(&mut seat.info, key, value)
        });
        // NetQuake's teams go by the colour of the trousers.
        if key == b"bottomcolor" && game.family() == Family::NetQuake {
            game.vm().store(client, game.fields.team, parse_float(value) + 1.0);
        }
    }

    fn load_parms(&self, game: &Game, client: Entity) {
        if let Some(Some(parms)) =
            self.host.seat(self.edict(game, client).index(), |seat| seat.parms)
        {
            game.set_parms(parms);
        }
    }

    fn add_bot(&self, game: &Game, name: &[u8]) -> Result<Option<u32>, Fault> {
        let index = self.host.take_seat(self.max_clients(), Occupant::Bot, name);
        if let Some(index) = index {
            self.clear_slot(game, index)?;
            self.host.seat(index, |seat| game.set_parms(*seat.parms.get_or_insert(game.parms())));
        }
        Ok(index)
    }

    fn respawned_by_suicide(&self, game: &Game, client: Entity, from: Vector) {
        self.count_suicide(self.edict(game, client), from.into());
    }

    fn drop_client(&self, game: &Game, client: Entity) -> Result<(), Fault> {
        self.dismiss(game, client)
    }
}

impl Level {
    /// Only brush models matter here, and only the map's own must exist.
    fn precache_model(&self, name: &[u8]) -> Result<usize, Fault> {
        let space = &self.physics.space;
        if let Some(digits) = name.strip_prefix(b"*") {
            let number = digits.to_str().ok().and_then(|digits| digits.parse().ok());
            return number.and_then(|number| space.index_of_own_model(number)).ok_or_else(|| {
                Fault::host(format!("{} has no model {}", self.map.name, name.escape_ascii()))
            });
        }
        let index = self.next_model.replace(self.next_model.get() + 1);
        if name.to_ascii_lowercase().ends_with(b".bsp") {
            match self.host.library.load(name).and_then(|file| file.map(Bsp::read).transpose()) {
                Ok(Some(model)) => space.import(index, model)?,
                Ok(None) => {}
                Err(broken) => self.host.events.warn(broken),
            }
        }
        Ok(index)
    }
}
