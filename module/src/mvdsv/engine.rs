//! The game's [`Engine`], in terms of traps.

use std::io;
use std::ptr;
use std::rc::Rc;
use std::time::SystemTime;

use multiprogs_dat::FileName;
use multiprogs_game::bsp::Lumps;
use multiprogs_game::{
    Asset, ClientHost, ConsoleHost, Engine, FileHost, Game, Message, Report, Sweep, WorldHost,
    WriteMode, parse_float,
};
use multiprogs_vm::{Entity, Fault, Vector};

use super::checks::Link;
use super::console::{Audience, print_lines};
use super::netquake;
use super::server::{CLIENT_SLOTS, Server, index, is_called_by_addon};

/// What the engine does for a module as it does for its own interpreter.
const EXTENSIONS: &[&str] = &[
    "DP_CON_SET",
    "ZQ_ITEMS2",
    "ZQ_MOVETYPE_FLY",
    "ZQ_MOVETYPE_NOCLIP",
    "ZQ_MOVETYPE_NONE",
    "ZQ_PAUSE",
    "ZQ_VWEP",
];

/// A mod that still asks for entities after this many refusals in a frame is in a loop.
const MAX_FAILED_SPAWNS: u32 = 1000;

/// The entities that every QuakeWorld client can be told of.
const CLASSIC_ENTITIES: u32 = 512;

impl Engine for Server {
    fn extensions(&self) -> &[&'static str] {
        EXTENSIONS
    }

    fn change_level(&self, map: &[u8]) {
        // The trap would look for the map at once, before a `gamedir` that is still queued.
        self.queue_commands(&[b"\nmap ", map, b"\n"].concat());
    }

    fn set_paused(&self, paused: bool) {
        self.traps.set_paused(paused);
        self.note_pause();
    }

    fn unix_time(&self, _: &Game) -> u64 {
        SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_secs())
    }

    fn utc_offset(&self) -> i32 {
        let number = parse_float(&self.traps.local_time(b"%z")) as i32;
        (number / 100 * 60 + number % 100) * 60
    }
}

impl ConsoleHost for Server {
    fn print(&self, text: &[u8]) {
        self.console.print(&self.traps, text);
    }

    /// Only NetQuake's `dprint` asks for the cvar `developer`.
    fn developer_print(&self, text: &[u8]) {
        if self.netquake.get().is_none() || self.traps.cvar(b"developer") != 0.0 {
            self.print(text);
        }
    }

    fn mods_print(&self, text: &[u8]) {
        if self.netquake.get().is_none() && self.console.audience.get() == Audience::Terminal {
            // The engine decides whether this goes to the client.
            print_lines(&self.traps, Audience::Owner, text);
        } else {
            self.developer_print(text);
        }
    }

    fn report(&self, report: &Report) {
        let is_error = matches!(report, Report::NotLoaded(_) | Report::AddonFailed(_));
        let label = if is_error { "error" } else { "warning" };
        self.console.say(&self.traps, &format!("{label}: {}", report.text()));
    }

    fn cvar_era(&self) -> u64 {
        self.traps.cvar_era()
    }

    fn cvar(&self, name: &[u8]) -> f32 {
        let is_ignored = self.netquake.get().is_some_and(|netquake| netquake.ignores_cvar(name));
        let is_shown = !is_ignored && self.permissions().may_read(name);
        if is_shown { self.cvars.value(&self.traps, name) } else { 0.0 }
    }

    fn cvar_string(&self, name: &[u8]) -> Vec<u8> {
        if self.permissions().may_read(name) {
            self.cvars.text(&self.traps, name)
        } else {
            Vec::new()
        }
    }

    /// Finding out takes a trial change, which is not for a cvar that QuakeC may not set.
    fn has_cvar(&self, name: &[u8]) -> bool {
        self.permissions().check_setting(name).is_err() || self.cvars.has(&self.traps, name)
    }

    fn set_cvar(&self, name: &[u8], value: &[u8]) {
        self.local_commands.console.set_cvar(self, name, value);
    }

    fn register_cvar(&self, name: &[u8], value: &[u8]) -> bool {
        self.permissions().check_setting(name).is_ok()
            && self.cvars.register(&self.traps, name, value)
    }

    fn local_command(&self, text: &[u8]) {
        self.queue_commands(text);
    }
}

impl FileHost for Server {
    fn read_file(&self, name: &[u8]) -> io::Result<Option<Vec<u8>>> {
        self.permissions().check_file(name).map_err(io::Error::other)?;
        FileName::new(name).map_or(Ok(None), |name| self.files.read(&self.traps, &name))
    }

    /// The engine lists no file that is in a pak.
    fn list_files(&self, folder: &[u8]) -> Vec<Vec<u8>> {
        self.traps.list_files(folder)
    }

    fn pack_of(&self, name: &[u8]) -> Option<Vec<u8>> {
        self.files.open(&self.traps, &FileName::new(name)?).map(|_| Vec::new())
    }

    fn write_file(&self, name: &[u8], bytes: &[u8], mode: WriteMode) -> io::Result<()> {
        let name = FileName::new(name).ok_or_else(|| io::Error::other(FileName::OUTSIDE))?;
        self.files.write(&self.traps, &name, bytes, mode)
    }
}

impl WorldHost for Server {
    fn spawn(&self, game: &Game) -> Result<u32, Fault> {
        let (vm, slot) = (game.vm(), self.traps.spawn());
        // The engine has cleared its last entity and warned. Mods live with that on its own
        // interpreter, but an addon must not do it to them.
        if vm.is_live(vm.entity(slot)) {
            self.failed_spawns.update(|count| count + 1);
            if is_called_by_addon(game) || self.failed_spawns.get() > MAX_FAILED_SPAWNS {
                let limit = slot + 1;
                return Err(Fault::host(format!(
                    "all {limit} entities are in use; see sv_extlimits"
                )));
            }
        }
        self.links.forget(slot);
        Ok(slot)
    }

    fn entity_limit(&self) -> u32 {
        let cvar = |name: &[u8]| self.cvar(name);
        match cvar(b"sv_extlimits") {
            0.0 => CLASSIC_ENTITIES,
            2.0 if cvar(b"sv_bspversion") < 2.0 => CLASSIC_ENTITIES,
            _ => u32::MAX,
        }
    }

    fn remove(&self, game: &Game, entity: Entity) {
        self.traps.remove(index(game, entity));
        self.note_link(game, entity, Link::Removed);
    }

    fn make_static(&self, game: &Game, entity: Entity) -> Result<(), Fault> {
        let name = game.vm().text(game.vm().load(entity, game.fields.model));
        let model = self.assets.model_name(&name);
        if model.is_none() && !name.is_empty() {
            return Err(Fault::host(format!("makestatic: the model {name:?} was not precached")));
        }
        self.words().model.publish(game.vm(), entity, model.unwrap_or(ptr::null()));
        self.traps.make_static(index(game, entity));
        self.note_link(game, entity, Link::Removed);
        Ok(())
    }

    fn set_origin(&self, game: &Game, entity: Entity) {
        self.relink(game, entity);
    }

    fn set_size(&self, game: &Game, entity: Entity) {
        let [mins, maxs] = [game.fields.mins, game.fields.maxs].map(|f| game.vm().load(entity, f));
        self.traps.set_size(index(game, entity), mins, maxs);
        self.note_link(game, entity, Link::Certain);
    }

    fn set_model(&self, game: &Game, entity: Entity, name: &[u8]) -> Result<(), Fault> {
        if name.starts_with(b"*") {
            // The game's store to `model` has it published again later.
            self.words().model.publish(game.vm(), entity, ptr::null());
            self.traps.set_model(index(game, entity), name);
        } else {
            let [mins, maxs] = netquake::model_bounds(name);
            self.traps.set_size(index(game, entity), mins, maxs);
        }
        self.note_link(game, entity, Link::Certain);
        Ok(())
    }

    fn precache(&self, asset: Asset, name: &[u8]) -> Result<u32, Fault> {
        self.assets.precache(&self.traps, asset, name)
    }

    fn precaches_late(&self) -> bool {
        false
    }

    fn take_map_key(&self, game: &Game, entity: Entity, key: &[u8], value: &[u8]) -> bool {
        self.map_keys.take(&self.traps, game, entity, key, value)
    }

    fn map_file(&self, _: &Game) -> Option<Rc<Lumps>> {
        let file =
            self.files.open(&self.traps, &FileName::new(self.traps.info(0, b"modelname"))?)?;
        Lumps::new(file.read(file.length)).ok().map(Rc::new)
    }

    #[inline]
    fn link_rank(&self, game: &Game, entity: Entity) -> Option<u64> {
        self.links.rank(game, entity)
    }

    fn may_be_seen(&self, game: &Game, eye: Vector, entity: Entity) -> bool {
        let (vm, f) = (game.vm(), &game.fields);
        let (Some(world), Some(body)) = (vm.fields_of(Entity::WORLD), vm.fields_of(entity)) else {
            return false;
        };
        // The engine notes where an entity is only if it has a model.
        if entity != Entity::WORLD && body.get(f.modelindex) == 0.0 {
            body.set(f.modelindex, 1.0);
            self.relink(game, entity);
            body.set(f.modelindex, 0.0);
        }
        // The trap looks through an entity's eyes, so the world lends its own.
        let view_ofs = world.get(f.view_ofs);
        world.set(f.view_ofs, eye);
        let is_seen = entity == Entity::WORLD || self.traps.is_visible(0, index(game, entity));
        world.set(f.view_ofs, view_ofs);
        is_seen
    }

    fn trace(&self, game: &Game, sweep: &Sweep) {
        self.check_for_collision(game);
        let (path, ignore) = ([sweep.start, sweep.end], index(game, sweep.ignore));
        if sweep.is_line {
            self.traps.trace_line(path, sweep.kind, ignore);
        } else {
            self.traps.trace_box(path, sweep.kind, ignore, [sweep.mins, sweep.maxs]);
        }
    }

    fn point_contents(&self, point: Vector) -> i32 {
        self.traps.point_contents(point)
    }

    fn check_client(&self, game: &Game, viewer: Entity) -> Result<Entity, Fault> {
        game.vm().set(game.globals.self_, viewer);
        Ok(game.vm().entity(self.traps.check_client()))
    }

    fn check_bottom(&self, game: &Game, entity: Entity) -> Result<bool, Fault> {
        self.check_for_collision(game);
        Ok(self.traps.check_bottom(index(game, entity)))
    }

    fn drop_to_floor(&self, game: &Game, entity: Entity) -> Result<bool, Fault> {
        self.prepare_to_move(game, entity);
        let has_landed = self.traps.drop_to_floor(index(game, entity));
        if has_landed {
            self.note_engines_link(game, entity);
        }
        Ok(has_landed)
    }

    fn walk_move(&self, game: &Game, entity: Entity, yaw: f32, step: f32) -> Result<bool, Fault> {
        self.prepare_to_move(game, entity);
        let has_moved = self.reentering(|traps| traps.walk_move(index(game, entity), yaw, step))?;
        if has_moved {
            self.note_engines_link(game, entity);
        }
        Ok(has_moved)
    }

    fn move_to_goal(&self, game: &Game, entity: Entity, step: f32) -> Result<(), Fault> {
        self.prepare_to_move(game, entity);
        game.vm().set(game.globals.self_, entity);
        self.reentering(|traps| traps.move_to_goal(step))
    }
}

impl ClientHost for Server {
    fn send(&self, game: &Game, message: Message<'_>) -> Result<(), Fault> {
        self.send_message(game, message)
    }

    fn max_clients(&self) -> u32 {
        (self.traps.cvar(b"maxclients") as u32).min(CLIENT_SLOTS)
    }

    fn info(&self, game: &Game, entity: Entity, key: &[u8]) -> Vec<u8> {
        self.user_info(game, entity, key)
    }

    fn set_info(&self, game: &Game, client: Entity, key: &[u8], value: &[u8]) {
        self.change_user_info(game, client, key, value);
    }

    fn load_parms(&self, game: &Game, client: Entity) {
        self.restore_parms(game, client);
    }

    fn add_bot(&self, game: &Game, name: &[u8]) -> Result<Option<u32>, Fault> {
        self.seat_bot(game, name)
    }

    fn drop_client(&self, game: &Game, client: Entity) -> Result<(), Fault> {
        self.throw_out(game, client)
    }
}

impl Server {
    #[inline]
    fn prepare_to_move(&self, game: &Game, entity: Entity) {
        self.note_link(game, entity, Link::Perhaps);
        self.check_for_collision(game);
    }
}
