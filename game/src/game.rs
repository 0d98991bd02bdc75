//! The state of one map, how it is made, and the one way into QuakeC.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use multiprogs_dat::{Said, shortened};
use multiprogs_vm::{Arguments, Config, Family, Fault, Func, NoticeKind, Str, Variant, Vm};

use crate::autocvars::Autocvars;
use crate::client_commands::Commands;
use crate::client_console::ClientConsoles;
use crate::client_keys::Keyboards;
use crate::clients::Client;
use crate::entry_points::EntryPoints;
use crate::files::OpenFiles;
use crate::kept_fields::KeptFields;
use crate::ownership::Ownership;
use crate::precache::Precached;
use crate::protocol::Streams;
use crate::shares::Shares;
use crate::{Engine, Fields, Globals, Profiler, Report, builtins};

/// What a warning takes from the budget, even one that is not given again.
const WARNING_PRICE: u64 = 100;

/// What a [`Game`] runs.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The machine's settings.
    pub config: Config,
    /// The file name of the mod's progs.
    pub main: String,
    /// The addons to load before those that the cvars `addon0` to `addon15` name.
    pub addons: Vec<String>,
    /// How many entities after the world are kept for clients.
    pub client_slots: u32,
}

/// How far a map has come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Phase {
    /// There is no world yet.
    Init,
    Spawning,
    Playing,
}

/// A mod and its addons, for the length of one map.
///
/// An `Err` from any method is a fault that no addon could take the blame for. It ends the map: see
/// [`Game::recover`].
pub struct Game {
    /// The system globals.
    pub globals: Globals,
    /// The system fields.
    pub fields: Fields,
    pub(crate) vm: Vm,
    pub(crate) engine: Rc<dyn Engine>,
    pub(crate) entry_points: EntryPoints,
    pub(crate) phase: Cell<Phase>,
    pub(crate) clients: Box<[Cell<Option<Client>>]>,
    /// By slot, the name, if it has been given, of someone who is connected and has not entered the game yet.
    pub(crate) arrivals: Box<[Cell<Option<Str>>]>,
    pub(crate) commands: Commands,
    pub(crate) autocvars: Autocvars,
    pub(crate) client_consoles: ClientConsoles,
    pub(crate) keyboards: Keyboards,
    pub(crate) kept_fields: KeptFields,
    pub(crate) standing_addons: RefCell<Vec<String>>,
    pub(crate) precached: Precached,
    pub(crate) files: OpenFiles,
    pub(crate) streams: Streams,
    pub(crate) ownership: Ownership,
    pub(crate) shares: Shares,
    pub(crate) builtins: builtins::State,
    /// The console's, while it is on.
    pub(crate) profiler: RefCell<Option<Rc<Profiler>>>,
    /// Whether a builtin has left work for when QuakeC returns.
    pub(crate) is_unsettled: Cell<bool>,
    /// Whether this map is being played again, after a fault.
    pub(crate) is_without_addons: Cell<bool>,
    warnings: Said,
}

impl Game {
    /// [`Game::load`] and then [`Game::start`].
    pub fn new(engine: Rc<dyn Engine>, settings: Settings) -> Result<Rc<Game>, Fault> {
        let game = Game::load(engine, &settings)?;
        game.start()?;
        Ok(game)
    }

    /// Loads the mod and supplies its builtins. No QuakeC runs yet.
    pub fn load(engine: Rc<dyn Engine>, settings: &Settings) -> Result<Rc<Game>, Fault> {
        let files = engine.clone();
        let loader = move |name: &str| files.read_progs(name);
        let vm = Vm::new(settings.config.clone(), loader, &settings.main)?;
        let commands = Commands::default();
        let game = Rc::new(Game {
            globals: Globals::new(&vm)?,
            fields: Fields::new(&vm)?,
            entry_points: EntryPoints::new(&vm, commands.unparsed.clone())?,
            phase: Cell::new(Phase::Init),
            clients: (0..settings.client_slots).map(|_| Cell::new(None)).collect(),
            arrivals: (0..settings.client_slots).map(|_| Cell::new(None)).collect(),
            commands,
            autocvars: Autocvars::default(),
            client_consoles: ClientConsoles::default(),
            keyboards: Keyboards::default(),
            kept_fields: KeptFields::default(),
            standing_addons: RefCell::new(settings.addons.clone()),
            precached: Precached::default(),
            files: OpenFiles::default(),
            streams: Streams::default(),
            ownership: Ownership::default(),
            shares: Shares::read(&*engine),
            builtins: builtins::State::default(),
            profiler: RefCell::default(),
            is_unsettled: Cell::new(false),
            is_without_addons: Cell::new(false),
            warnings: Said::default(),
            vm,
            engine,
        });
        builtins::define_all(&game);
        game.vm.share_work(game.shares.work.amount);
        // The game owns the machine, which owns this closure.
        let weak = Rc::downgrade(&game);
        game.vm.on_load(move |addon| weak.upgrade().map_or(Ok(()), |it| it.bind_autocvars(addon)));
        Ok(game)
    }

    /// Runs the `init` phase, which loads the addons, and fixes the size of an entity.
    pub fn start(&self) -> Result<(), Fault> {
        self.start_with(self.addon_list())
    }

    pub(crate) fn start_with(&self, addons: Vec<String>) -> Result<(), Fault> {
        self.bind_autocvars(&self.vm.main())?;
        self.settled(self.vm.start(addons))?;
        self.vm.freeze_fields();
        Ok(())
    }

    /// The machine.
    #[inline]
    pub fn vm(&self) -> &Vm {
        &self.vm
    }

    /// Which game the mod is for.
    #[inline]
    pub fn family(&self) -> Family {
        self.vm.family()
    }

    /// Calls a function, and then sees to what it left behind: warnings, new bots, failed addons.
    #[inline]
    pub fn call(&self, function: Func, arguments: impl Arguments) -> Result<Variant, Fault> {
        self.settled(self.vm.call(function, arguments))
    }

    /// Passes on the result of running QuakeC, once its loose ends are tied.
    #[inline]
    pub(crate) fn settled<T>(&self, result: Result<T, Fault>) -> Result<T, Fault> {
        if result.is_err() && self.vm.sites().next().is_none() {
            self.files.abandon(None);
        }
        if self.is_unsettled.get() || self.vm.has_notices() || !self.streams.are_finished() {
            let settled = self.settle();
            return result.and_then(|value| settled.map(|()| value));
        }
        result
    }

    /// Reports the machine's notices and sees to what they leave behind, unless QuakeC is running.
    /// Every call does this; a host needs it after it has switched an addon off by itself.
    #[cold]
    pub fn settle(&self) -> Result<(), Fault> {
        // Clients come and go only while no QuakeC is running.
        if self.vm.sites().next().is_some() {
            return Ok(());
        }
        self.is_unsettled.set(false);
        self.builtins.end_trace(&self.vm);
        self.finish_messages();
        let notices = self.vm.take_notices();
        for notice in &notices {
            self.engine.report(&match notice.kind {
                NoticeKind::Warning => Report::Warning(notice.to_string()),
                NoticeKind::Clash => Report::Clash(notice.to_string()),
                NoticeKind::BrokenLink => Report::BrokenLink(notice.to_string()),
                NoticeKind::LoadFailed => Report::NotLoaded(notice.to_string()),
                NoticeKind::SwitchedOff(..) => Report::AddonFailed(notice.to_string()),
            });
        }
        for notice in notices {
            if let NoticeKind::SwitchedOff(addon, _) = notice.kind {
                self.files.abandon(Some(addon));
            }
            // One that failed in the `shutdown` of a reload is running again by now.
            if let NoticeKind::SwitchedOff(addon, _) = notice.kind
                && self.vm.loaded(addon).is_none_or(|progs| progs.is_switched_off())
            {
                self.clear_up_after(addon)?;
            }
        }
        self.admit_bots()
    }

    /// Warns once of something that the running progs did.
    #[cold]
    pub(crate) fn warn(&self, message: impl std::fmt::Display) {
        self.vm.charge(WARNING_PRICE);
        let place = self.vm.sites().next().map(|site| format!(", in {}", self.vm.frame(site)));
        let message = [shortened(&message.to_string()), &place.unwrap_or_default()].concat();
        if self.warnings.is_new(&message) {
            self.engine.report(&Report::Warning(message));
        }
    }
}
