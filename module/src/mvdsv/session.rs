//! One map: starts the game, and turns the engine's commands into its entry points.

use std::cell::Cell;
use std::rc::Rc;

use multiprogs_game::{
    Asset, ConsoleHost, Game, Map, Solid, WorldHost, addon_cvars, entities_from_tokens,
};
use multiprogs_vm::{Entity, Family, Fault};

use super::checks::watch_fields;
use super::command::{Command, Request};
use super::console::Audience;
use super::local_commands::CALLBACK;
use super::memory::{Description, EngineWords, Physics};
use super::netquake::NetQuake;
use super::server::{Server, index};
use super::settings;
use super::thinks::Thinks;
use super::traps::Traps;
use crate::panics;

/// The engine gives this model to every client slot, and exits if it was not precached.
const PLAYER_MODEL: &[u8] = b"progs/player.mdl";
/// Set for the next map to start without addons. Only a cvar outlives the library.
const WITHOUT_ADDONS: &[u8] = b"multiprogs_without_addons";
/// The engine runs one frame before the entities spawn, and two more in which they settle.
const LOADING_FRAMES: u32 = 3;
/// What the world's `items` hold: the highest number of a builtin of mvdsv's own.
const LAST_BUILTIN: f32 = 532.0;
const USAGE: &str = "usage: mod addon list | addon load|unload|reload FILE | hooks | edict NUMBER | \
    edicts | edictcount | profile";

pub struct Session {
    server: Rc<Server>,
    game: Rc<Game>,
    description: Description,
    /// How many frames have started, up to the first after the map has loaded.
    frames: Cell<u32>,
    /// Whether a fault has ended the game, which now waits for the map to start again.
    has_failed: Cell<bool>,
    thinks: Thinks,
}

impl Session {
    /// Loads the mod and its addons, and runs their `init`. `None` asks for another try without them.
    pub fn start(traps: Traps, seed: u32, is_retry: bool) -> Result<Option<Session>, Fault> {
        // It says that string fields are offsets of slots, and the engine has just cleared it.
        traps.set_cvar(b"sv_pr2references", b"1");
        let server = Rc::new(Server::new(traps));
        // So that a change to the addon list reaches a map that starts in the same frame.
        for cvar in addon_cvars() {
            server.register_cvar(cvar.as_bytes(), b"");
        }
        server.inherit_local_commands();
        let game = settings::load_game(&server, seed)?;
        let words = EngineWords::new(game.vm())?;
        server.words.get_or_init(|| words);
        let mut physics = Physics { maxspeed: game.fields.maxspeed, gravity: game.fields.gravity };
        if game.family() == Family::NetQuake {
            let netquake = NetQuake::new(&server, &game)?;
            physics = server.netquake.get_or_init(|| netquake).physics;
        }
        server.cvars.catch_up(&server.traps, &server.broadcast);
        watch_fields(&game);
        let with_addons = !is_retry && server.traps.cvar(WITHOUT_ADDONS) == 0.0;
        let started = if with_addons { game.start() } else { game.start_without_addons() };
        server.traps.quietly(|| server.traps.set_cvar(WITHOUT_ADDONS, b"0"));
        server.console.flush(&server.traps);
        if let Err(fault) = started {
            game.recover(fault)?;
            return Ok(None);
        }
        Ok(Some(Session {
            description: Description::new(game.vm(), physics),
            frames: Cell::new(0),
            has_failed: Cell::new(false),
            thinks: Thinks::default(),
            server,
            game,
        }))
    }

    /// The result of `GAME_INIT`, which is good while the session stays in place.
    pub fn description(&self) -> isize {
        std::ptr::from_ref(&self.description).expose_provenance() as isize
    }

    pub fn is_running(&self) -> bool {
        self.server.nesting.get() > 0
    }

    /// Whether the map has begun, and the engine is not in a trap.
    #[inline]
    pub fn is_between_frames(&self) -> bool {
        !self.is_running() && self.frames.get() > 0
    }

    pub fn end(&self) {
        self.game.close_files();
        self.server.cvars.catch_up(&self.server.traps, &self.server.broadcast);
        self.server.flush_local_commands(self.game.family());
        settings::say_if_leaving(&self.server);
        self.server.console.flush(&self.server.traps);
    }

    /// Runs a command. Only the outermost call gives a fault, since none can cross the engine.
    #[inline]
    pub fn enter(&self, command: Command) -> Result<isize, Fault> {
        let server = &*self.server;
        let nesting = server.nesting.replace(server.nesting.get() + 1);
        let result = if nesting == 0 {
            let run = || self.run_outermost(command).or_else(|fault| self.recover(command, fault));
            panics::catch(run).flatten()
        } else {
            panics::catch(|| self.run_nested(command)).flatten().or_else(|fault| {
                server.nested_fault.set(Some(fault));
                Ok(0)
            })
        };
        server.nesting.set(nesting);
        result.inspect_err(|_| server.console.flush(&server.traps))
    }

    /// Has the engine load the map again, if the addons may be the cause of a fault.
    #[cold]
    fn recover(&self, command: Command, fault: Fault) -> Result<isize, Fault> {
        let server = &*self.server;
        if !self.has_failed.replace(true) {
            self.game.recover(fault)?;
            let map = server.traps.info(0, b"mapname");
            server
                .traps
                .local_command(&[b"\nset ", WITHOUT_ADDONS, b" 1\nmap \"", &map, b"\"\n"].concat());
        }
        server.nested_fault.take();
        // The engine goes on with this frame, and still trusts the entities.
        server.check_everything(&self.game);
        self.stand_in(command).map(isize::from)
    }

    /// What the engine needs of a game that has failed, until its map is loaded again.
    #[cold]
    fn stand_in(&self, command: Command) -> Result<bool, Fault> {
        match command {
            Command::SpawnEntities => _ = self.server.precache(Asset::Model, PLAYER_MODEL)?,
            // Players start afresh. If even this fails, the next map will show whose fault it is.
            Command::SetChangeParms | Command::Client(Request::SetNewParms) => {
                _ = self.game.set_new_parms();
            }
            _ => {}
        }
        Ok(false)
    }

    #[inline]
    fn run_outermost(&self, command: Command) -> Result<isize, Fault> {
        let (server, game) = (&*self.server, &*self.game);
        let is_for_client = matches!(command, Command::Client(_));
        server.console.audience.set(if is_for_client {
            Audience::Terminal
        } else {
            Audience::Owner
        });
        server.check_trigger_clients(game);
        let is_handled = self.run(command)?;
        server.check_everything(game);
        // An addon that has just failed a check leaves, and its bots' departure runs QuakeC.
        while game.vm().has_notices() {
            std::hint::cold_path();
            game.settle()?;
            server.check_everything(game);
        }
        server.finish_messages(game);
        server.nested_fault.take().map_or(Ok(is_handled.into()), Err)
    }

    #[inline(never)]
    fn run_nested(&self, command: Command) -> Result<isize, Fault> {
        let server = &*self.server;
        if let Some(earlier) = server.nested_fault.take() {
            return Err(earlier);
        }
        if server.clients.is_echo.get() && command != Command::Client(Request::Disconnect) {
            return Ok(0);
        }
        let result = self.run(command);
        // The trap goes on, whatever became of the QuakeC.
        server.check_for_linking(&self.game);
        result.map(isize::from)
    }

    /// Returns whether QuakeC has dealt with a client's request.
    #[inline(always)]
    fn run(&self, command: Command) -> Result<bool, Fault> {
        let game = &*self.game;
        // These two are most of all calls, so their way is kept short.
        match command {
            _ if self.has_failed.get() => self.stand_in(command),
            Command::Touch => game.run_reaction(game.fields.touch).map(|()| false),
            Command::Think => self.think(game.vm().get(game.globals.self_)).map(|()| false),
            _ => self.run_other(command),
        }
    }

    #[inline(never)]
    fn run_other(&self, command: Command) -> Result<bool, Fault> {
        let (server, game, vm) = (&*self.server, &*self.game, self.game.vm());
        // The engine runs console commands and reads packets between entries, but never before a
        // think, a touch or a block.
        if command != Command::Blocked {
            server.traps.cvars_may_change();
        }
        let entity = vm.get(game.globals.self_);
        match command {
            // The engine also sends this when a bot walks into a wall, which no mod expects.
            Command::Blocked if game.client_kind(entity).is_some() => {}
            Command::Blocked => game.run_reaction(game.fields.blocked)?,
            Command::PreThink => {
                self.thinks.end_run();
                server.links.begin_players_turn();
                match server.netquake.get() {
                    Some(netquake) => netquake.pre_think(game, entity)?,
                    None => game.pre_think(entity)?,
                }
            }
            Command::PostThink => {
                if vm.load(entity, game.fields.solid) != Solid::Not.number() {
                    server.note_engines_link(game, entity);
                }
                match server.netquake.get() {
                    Some(netquake) => netquake.post_think(server, game, entity)?,
                    None => game.post_think(entity)?,
                }
            }
            Command::StartFrame => self.start_frame()?,
            Command::StartBotFrame => {
                server.steer_bots(game);
                server.is_running.set(true);
            }
            Command::PausedTic { milliseconds } => {
                self.catch_up();
                server.note_pause();
                server.follow_arrivals(game)?;
                game.paused_tic(milliseconds as f32 / 1000.0)?;
            }
            Command::SpawnEntities => self.spawn_entities()?,
            Command::SetChangeParms => game.set_change_parms(entity)?,
            Command::Console => self.console_command()?,
            Command::Client(request) => return server.serve(game, entity, request),
            Command::Think | Command::Touch | Command::Init { .. } | Command::Shutdown => {}
        }
        Ok(false)
    }

    #[inline]
    fn think(&self, entity: Entity) -> Result<(), Fault> {
        let (game, vm) = (&*self.game, self.game.vm());
        self.server.links.begin_turn(index(game, entity));
        match self.thinks.postpone(game.family(), entity, vm.get(game.globals.time)) {
            None => return game.think(entity),
            Some(later) => vm.store(entity, game.fields.nextthink, later),
        }
        Ok(())
    }

    #[inline(never)]
    fn start_frame(&self) -> Result<(), Fault> {
        let (server, game) = (&*self.server, &*self.game);
        self.thinks.end_run();
        self.catch_up();
        server.links.begin_frame();
        server.follow_arrivals(game)?;
        match self.frames.replace((self.frames.get() + 1).min(LOADING_FRAMES + 1)) {
            0 => {
                self.begin_map()?;
                // NetQuake runs no frame before the entities have spawned.
                if game.family() == Family::NetQuake {
                    return Ok(());
                }
            }
            1..LOADING_FRAMES => {}
            // The engine's own interpreter does this once a map has loaded.
            LOADING_FRAMES => game.call_time_of_day()?,
            _ => game.end_frame()?,
        }
        server.report_end_of_pause(game)?;
        game.start_frame()?;
        server.links.note_retouch(game);
        if server.netquake.get().is_some() {
            server.apply_own_gravity(game);
        }
        Ok(())
    }

    /// Does what had to wait for the engine to send its messages and run its command buffer.
    fn catch_up(&self) {
        let server = &*self.server;
        server.console.flush(&server.traps);
        server.failed_spawns.set(0);
        if server.is_running.get() {
            server.broadcast.next_frame();
            server.cvars.catch_up(&server.traps, &server.broadcast);
            server.send_user_info(&self.game);
        }
        server.resume_local_commands();
    }

    /// The first frame is the first moment at which the map is known and entity traps work.
    fn begin_map(&self) -> Result<(), Fault> {
        let (server, game, vm) = (&*self.server, &*self.game, self.game.vm());
        let info = |key| server.traps.info(0, key);
        // Mods tell mvdsv from other servers by these.
        vm.store(Entity::WORLD, game.fields.netname, vm.string(info(b"version"))?);
        vm.store(Entity::WORLD, game.fields.targetname, vm.string(info(b"servername"))?);
        vm.store(Entity::WORLD, game.fields.items, LAST_BUILTIN);
        let (name, model) = (info(b"mapname"), info(b"modelname"));
        let (format, bounds) = server.assets.add_map(&server.traps, &model)?;
        server.links.map.set(bounds);
        game.begin_map(&Map { name: &name, model: &model, format })?;
        server.console.say(&server.traps, &settings::start_line(game));
        server.name_arrivals(game)
    }

    #[inline(never)]
    fn spawn_entities(&self) -> Result<(), Fault> {
        let (server, game) = (&*self.server, &*self.game);
        let entities = entities_from_tokens(std::iter::from_fn(|| server.traps.entity_token()));
        let entities =
            entities.map_err(|error| Fault::host(format!("the map's entities: {error}")))?;
        game.spawn_entities(&entities)?;
        server.precache(Asset::Model, PLAYER_MODEL).map(drop)
    }

    #[inline(never)]
    fn console_command(&self) -> Result<(), Fault> {
        let server = &*self.server;
        let line = server.traps.arguments();
        if let Some(ticket) = line.strip_prefix(CALLBACK) {
            return server.run_local_command(&self.game, ticket);
        }
        match self.game.console(&line)? {
            Some(answer) => server.print(&answer),
            None => server.console.say(&server.traps, USAGE),
        }
        server.console.flush(&server.traps);
        Ok(())
    }
}
