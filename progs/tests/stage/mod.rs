//! Sets a match up on the built-in server, plays it, and looks inside.

#![allow(dead_code, reason = "each test binary, and the benchmark, uses a part")]

use std::path::Path;

use multiprogs_compiler::{Disk, Memory, compile_text};
use multiprogs_sim::blueprint::Blueprint;
use multiprogs_sim::files::{Base, GameFiles};
use multiprogs_sim::{Events, Happening, Library, Options, Player, Server, arena};
use multiprogs_vm::Value;

/// Our mod, as NetQuake and as QuakeWorld.
pub const MODS: [&str; 2] = ["progs.dat", "qwprogs.dat"];

/// A hall from -512 to 512 along x, with its floor at 0 and one start at its west end.
pub fn hall() -> Blueprint {
    let mut map = Blueprint::new("Hall");
    map.carve([[-512, -128, 0], [512, 128, 384]]);
    map.place("info_player_deathmatch", [-448, 0, 25], &[]);
    map
}

fn compile(source: &str) -> Vec<u8> {
    let headers = Memory(multiprogs_progs::HEADERS);
    let options = multiprogs_compiler::Options { headers, ..Default::default() };
    compile_text("test.qc", source, &options).into_progs().unwrap().to_bytes("test.dat").unwrap()
}

/// A match that has yet to start.
pub struct Stage {
    options: Options,
    map: Vec<u8>,
}

impl Stage {
    /// One of [`MODS`], in the arena.
    pub fn new(main: &str) -> Self {
        Self::with_library(main, Library::default())
    }

    /// The same, with a game folder to write to.
    pub fn in_folder(main: &str, folder: &Path) -> Self {
        Self::with_library(main, Library::new(GameFiles::open(folder, Base::Id1).unwrap()))
    }

    /// A NetQuake mod that has its entry points and nothing more.
    pub fn with_empty_mod() -> Self {
        let functions = "worldspawn main StartFrame PlayerPreThink PlayerPostThink ClientKill \
            ClientConnect PutClientInServer ClientDisconnect SetNewParms SetChangeParms \
            info_player_deathmatch";
        let stubs: String =
            functions.split(' ').map(|name| format!("void {name}() {{}}")).collect();
        let source = format!("#define NETQUAKE\n#include \"quake/system.qh\"\n{stubs}");
        let mut stage = Self::new("empty.dat").map(&hall());
        stage.options.library.add_bytes("empty.dat", compile(&source));
        stage
    }

    /// One of the mods in `tests/mods`, in the hall.
    pub fn with_mod(name: &str) -> Self {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/mods/{name}.qc"));
        let build = multiprogs_compiler::compile(&source, &Disk::default(), &Default::default());
        let mut stage = Self::new("mod.dat").map(&hall());
        let progs = build.into_progs().unwrap().to_bytes("mod.dat").unwrap();
        stage.options.library.add_bytes("mod.dat", progs);
        stage
    }

    fn with_library(main: &str, mut library: Library) -> Self {
        library.fall_back_on(|name| Some(multiprogs_progs::find(name)?.dat));
        let options =
            Options { library, main: main.into(), map: "test".into(), ..Options::default() };
        Self { options, map: arena::bsp() }
    }

    pub fn map(self, map: &Blueprint) -> Self {
        self.bsp(map.compile())
    }

    pub fn bsp(self, map: Vec<u8>) -> Self {
        Self { map, ..self }
    }

    pub fn set(mut self, cvar: &str, value: impl ToString) -> Self {
        self.options.cvars.push((cvar.into(), value.to_string()));
        self
    }

    pub fn addon(mut self, name: &str) -> Self {
        self.options.addons.push(name.into());
        self
    }

    pub fn bots(self, count: u32) -> Self {
        self.addon("bots.dat").set("bots", count)
    }

    /// Adds an addon with this source.
    pub fn probe(mut self, source: &str) -> Self {
        self.options.library.add_bytes("probe.dat", compile(source));
        self.addon("probe.dat")
    }

    pub fn start(mut self) -> Match {
        self.options.library.add_bytes("maps/test.bsp", self.map);
        let events = self.options.events.clone();
        Match { server: Server::start(self.options).unwrap(), happenings: Vec::new(), events }
    }
}

/// A match in progress. Any warning or error in it fails the test.
pub struct Match {
    pub server: Server,
    happenings: Vec<Happening>,
    events: Events,
}

impl Match {
    /// Plays until `is_done`, and returns whether that came within `seconds`.
    pub fn play_until(&mut self, seconds: f64, mut is_done: impl FnMut(&Self) -> bool) -> bool {
        let end = self.server.elapsed() + seconds;
        while self.server.elapsed() < end {
            self.server.frame().unwrap();
            for event in self.events.take() {
                if let Happening::Warning(text) | Happening::Error(text) = &event.what {
                    panic!("at {} s: {text}", event.time);
                }
                self.happenings.push(event.what);
            }
            if is_done(self) {
                return true;
            }
        }
        false
    }

    pub fn play(&mut self, seconds: f64) {
        self.play_until(seconds, |_| false);
    }

    /// Types at the console, and gives that a moment to take effect.
    pub fn command(&mut self, text: &str) {
        self.server.command(text.as_bytes());
        self.play(0.5);
    }

    /// Every line printed to anyone.
    pub fn lines(&self) -> Vec<String> {
        let line = |what: &Happening| match what {
            Happening::Line(_, text) => Some(String::from_utf8_lossy(text).into()),
            _ => None,
        };
        self.happenings.iter().filter_map(line).collect()
    }

    pub fn has_said(&self, words: &str) -> bool {
        self.lines().iter().any(|line| line.contains(words))
    }

    pub fn count(&self, matches: impl Fn(&Happening) -> bool) -> usize {
        self.happenings.iter().filter(|what| matches(what)).count()
    }

    pub fn deaths(&self) -> usize {
        self.count(|what| matches!(what, Happening::Kill { .. }))
    }

    /// The players, in the order of their slots.
    pub fn players(&self) -> Vec<Player> {
        let mut players = self.server.players();
        players.sort_by_key(|player| player.slot);
        players
    }

    pub fn names(&self) -> Vec<String> {
        self.players().into_iter().map(|player| player.name).collect()
    }

    pub fn frags(&self) -> Vec<i32> {
        self.players().iter().map(|player| player.frags).collect()
    }

    /// A field of the client in a slot, counting from 1.
    pub fn field<T: Value>(&self, slot: u32, name: &str) -> T {
        let vm = self.server.game().vm();
        vm.load(vm.entity(slot), vm.field(name).unwrap())
    }

    pub fn set_field<T: Value>(&self, slot: u32, name: &str, value: T) {
        let vm = self.server.game().vm();
        vm.store(vm.entity(slot), vm.field(name).unwrap(), value);
    }

    pub fn holds(&self, slot: u32, item: u32) -> bool {
        self.field::<f32>(slot, "items") as u32 & item != 0
    }

    /// Puts a person in the hall who stands still at `x` and looks east. Returns their slot.
    pub fn join(&mut self, name: &str, x: f32) -> u32 {
        self.server.command(format!("join {name}").as_bytes());
        self.play(0.05);
        let slot = self.players().iter().find(|player| player.name == name).unwrap().slot;
        self.set_field(slot, "origin", [x, 0.0, 25.0]);
        self.play(0.2);
        slot
    }
}
