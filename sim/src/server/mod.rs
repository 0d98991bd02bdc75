//! The built-in server: plays a mod on one map after another, a frame at a time.
//!
//! Nothing here reads a clock or an unseeded random number, so the same [`Options`] always give
//! the same match.

mod alphabet;
mod console;
mod effects;
mod engine;
mod events;
mod hash;
mod host;
mod level;
mod library;
mod players;
mod scene;
mod scripted;
mod table;

use std::rc::Rc;

use multiprogs_game::{Author, Game, Settings};
use multiprogs_vm::{Config, Fault};

pub use effects::{Effect, EffectKind};
pub use events::{Channel, Event, Events, Happening};
pub use hash::StateHash;
use host::{Carry, Host, MapChange, Seat};
use level::Level;
pub use library::Library;
use library::LoadedMap;
pub use players::{Party, Player};
pub use scene::{Figure, Sight};

use crate::bsp::Bsp;
use crate::files::FileError;

/// A client's number is a byte in both protocols.
pub const MAX_CLIENTS: u32 = 255;
/// A time on a map's clock, which starts at 1.
const JUST_BEGUN: f64 = 2.0;

/// What ends a match early.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file that it cannot do without.
    #[error(transparent)]
    File(#[from] FileError),
    /// The mod's own fault. An addon's only switches that addon off.
    #[error(transparent)]
    Fault(#[from] Fault),
}

/// How to set a match up.
#[derive(Default)]
pub struct Options {
    /// Where its files come from.
    pub library: Library,
    /// The name of the main progs.
    pub main: String,
    /// The names of the addons, in order.
    pub addons: Vec<String>,
    /// The name of the first map.
    pub map: String,
    /// Cvars to set before it loads.
    pub cvars: Vec<(String, String)>,
    /// The VM's settings, with the seed of the whole match.
    pub config: Config,
    /// Where its events go.
    pub events: Events,
    /// Sees each map's game before any of its QuakeC runs: the place to attach a debugger.
    pub prepare: Option<Prepare>,
}

/// See [`Options::prepare`].
pub type Prepare = Box<dyn Fn(&Rc<Game>)>;

/// A match in progress.
pub struct Server {
    host: Rc<Host>,
    launcher: Launcher,
    level: Rc<Level>,
    game: Rc<Game>,
    /// What `serverflags` was when this map began.
    first_flags: f32,
    elapsed: f64,
    hash: StateHash,
    has_quit: bool,
    is_between_maps: bool,
}

/// Makes each map's game.
struct Launcher {
    settings: Settings,
    prepare: Option<Prepare>,
}

impl Launcher {
    /// Loads a map and spawns it. If that fails, and the addons may be why, it tries without them.
    fn launch(
        &self,
        host: &Rc<Host>,
        map: &LoadedMap,
        flags: f32,
        with_addons: bool,
    ) -> Result<(Rc<Level>, Rc<Game>), Fault> {
        if host.cvars.value(b"coop") != 0.0 {
            host.set_cvar(b"deathmatch", b"0");
        }
        host.paused_for.set(None);
        host.events.push(Happening::MapStarted(map.name.clone()));
        let config = &self.settings.config;
        let level =
            Rc::new(Level::new(host.clone(), map.clone(), config.max_entities, config.seed));
        let game = Game::load(level.clone(), &self.settings)?;
        if let Some(prepare) = &self.prepare {
            prepare(&game);
        }
        let started = if with_addons { game.start() } else { game.start_without_addons() };
        game.vm().set(game.globals.serverflags, flags);
        let Err(fault) = started.and_then(|()| level.populate(&game)) else {
            return Ok((level, game));
        };
        game.recover(fault)?;
        level.close(&game, Carry::WhatTheyCameWith)?;
        self.launch(host, map, flags, false)
    }
}

impl Server {
    /// Loads the progs and spawns the first map.
    pub fn start(options: Options) -> Result<Self, Error> {
        let Options { library, main, addons, map, cvars, config, events, prepare } = options;
        let host = Rc::new(Host::new(library, events, &cvars));
        let map = host.library.map(&map)?;
        let client_slots = host.settle_client_slots(&main);
        host.seats.replace(vec![Seat::default(); client_slots as usize + 1]);
        let config = Config { isolate: true, ..config };
        let launcher =
            Launcher { settings: Settings { config, main, addons, client_slots }, prepare };
        let (level, game) = launcher.launch(&host, &map, 0.0, true)?;
        Ok(Self {
            host,
            launcher,
            level,
            game,
            first_flags: 0.0,
            elapsed: 0.0,
            hash: StateHash::default(),
            has_quit: false,
            is_between_maps: false,
        })
    }

    /// Runs the console's commands, changes the map if that was asked for, and plays one tick.
    pub fn frame(&mut self) -> Result<(), Fault> {
        match self.play_frame() {
            // A new map that failed to start has had its second chance.
            Err(fault) if !self.is_between_maps => {
                self.game.recover(fault)?;
                self.begin(&self.level.map.clone(), Carry::WhatTheyCameWith, false)
            }
            outcome => outcome,
        }
    }

    fn play_frame(&mut self) -> Result<(), Fault> {
        self.run_script()?;
        if self.has_quit {
            self.level.count_deaths(&self.game);
            return Ok(());
        }
        if let Some(change) = self.host.next_map.take() {
            self.change_map(&change)?;
        }
        let (tick, began) = (self.host.tick(), self.elapsed);
        if let Some(so_far) = self.host.paused_for.get() {
            self.host.paused_for.set(Some(so_far + tick));
            self.game.paused_tic(so_far as f32)?;
        } else {
            self.level.frame(&self.game, tick)?;
        }
        self.elapsed += tick;
        self.host.events.set_time(self.elapsed);
        if self.elapsed.floor() > began.floor() {
            self.hash.absorb(self.game.vm());
        }
        Ok(())
    }

    /// Types at the console. The text runs at the next frame, before any that is still waiting.
    pub fn command(&self, text: &[u8]) {
        if let Err(overflow) = self.host.console.insert(text, Author::Owner) {
            self.host.events.warn(overflow);
        }
    }

    /// The seconds played, over all maps.
    pub fn elapsed(&self) -> f64 {
        self.elapsed
    }

    /// Whether the console has been told to `quit`.
    pub fn has_quit(&self) -> bool {
        self.has_quit
    }

    /// The present map's game. Each map has a new one.
    pub fn game(&self) -> &Rc<Game> {
        &self.game
    }

    /// The present map's name.
    pub fn map_name(&self) -> &str {
        &self.level.map.name
    }

    /// The present map's geometry.
    pub fn map(&self) -> &Rc<Bsp> {
        &self.level.map.bsp
    }

    /// The scoreboard, best first.
    pub fn players(&self) -> Vec<Player> {
        self.level.players(&self.game)
    }

    /// A digest of every entity field and saved global, at each whole second so far and now.
    pub fn state_hash(&self) -> u64 {
        let mut hash = self.hash.clone();
        hash.absorb(self.game.vm());
        hash.value()
    }

    fn change_map(&mut self, change: &MapChange) -> Result<(), Fault> {
        let Some(map) = self.next_map(change) else { return Ok(()) };
        self.begin(&map, change.carry, true)
    }

    /// Ends the present map and starts another. Only a fault leads to one without addons.
    fn begin(&mut self, map: &LoadedMap, carry: Carry, with_addons: bool) -> Result<(), Fault> {
        self.level.count_deaths(&self.game);
        self.host.events.finish_lines();
        self.host.events.push(Happening::MapEnded(self.players()));
        self.level.close(&self.game, carry)?;
        self.game.close_files();
        self.first_flags = match carry {
            Carry::Nothing => 0.0,
            Carry::WhatTheyCameWith => self.first_flags,
            Carry::WhatTheyHave => self.game.vm().get(self.game.globals.serverflags),
        };
        let settings = &mut self.launcher.settings;
        settings.addons = self.game.standing_addons();
        // With the same seed, the same map would play out the same way again.
        settings.config.seed = fastrand::Rng::with_seed(settings.config.seed).u64(..);
        self.is_between_maps = true;
        (self.level, self.game) =
            self.launcher.launch(&self.host, map, self.first_flags, with_addons)?;
        self.is_between_maps = false;
        Ok(())
    }

    /// A mod that cannot have the map it asks for gets the same one again, unless that has only
    /// just begun: it would ask again at once, for ever.
    fn next_map(&self, change: &MapChange) -> Option<LoadedMap> {
        let present = &self.level.map;
        if change.name.eq_ignore_ascii_case(&present.name) {
            return Some(present.clone());
        }
        let error = match self.host.library.map(&change.name) {
            Ok(map) => return Some(map),
            Err(error) => error.to_string(),
        };
        // A map that is tried out alone still has its exits. That is nobody's fault.
        let mut keys = present.entities.iter().flat_map(|entity| &entity.0);
        let is_exit = change.by_mod && keys.any(|(key, map)| key == "map" && *map == change.name);
        self.host.events.push(if is_exit {
            Happening::Warning(error)
        } else {
            Happening::Error(error)
        });
        (change.by_mod && self.level.physics.time.get() > JUST_BEGUN).then(|| present.clone())
    }
}
