//! Compiles a few lines of QuakeC into a mod, plays it, and looks inside.

#![allow(dead_code, reason = "each test binary uses a part")]

use multiprogs_compiler::{Memory, compile_text};
use multiprogs_sim::{Channel, Events, Happening, Library, Options, Server};
use multiprogs_vm::{Entity, Family, Value};

pub const FAMILIES: [Family; 2] = Family::ALL;
pub const MAP: &str = "test";

const FUNCTIONS: &str = "worldspawn main StartFrame PlayerPreThink PlayerPostThink ClientKill \
    ClientConnect PutClientInServer ClientDisconnect SetNewParms SetChangeParms";

pub fn compile(source: &str) -> Vec<u8> {
    let headers = Memory(multiprogs_progs::HEADERS);
    let options = multiprogs_compiler::Options { headers, ..Default::default() };
    compile_text("test.qc", source, &options).into_progs().unwrap().to_bytes("test.dat").unwrap()
}

/// A mod with the usual definitions, in which the entry points that `source` lacks do nothing.
pub fn mod_of(family: Family, source: &str) -> Vec<u8> {
    let headers = ["system", "constants", "builtins", "extensions"];
    let headers = headers.map(|name| format!("#include \"quake/{name}.qh\"\n")).concat();
    let missing = FUNCTIONS.split(' ').filter(|name| !source.contains(&format!("void {name}(")));
    let stubs: String = missing.map(|name| format!("void {name}() {{}}\n")).collect();
    compile(&format!("#define {}\n{headers}{source}\n{stubs}", family.to_string().to_uppercase()))
}

pub fn options(mut library: Library, progs: Vec<u8>, map: Vec<u8>) -> Options {
    library.add_bytes("progs.dat", progs);
    library.add_bytes(&format!("maps/{MAP}.bsp"), map);
    Options { library, main: "progs.dat".into(), map: MAP.into(), ..Options::default() }
}

pub struct Match {
    pub server: Server,
    pub happenings: Vec<Happening>,
    events: Events,
}

impl Match {
    pub fn start(progs: Vec<u8>, map: Vec<u8>, cvars: &[(&str, &str)]) -> Self {
        let cvars = cvars.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        Self::with(Options { cvars, ..options(Library::default(), progs, map) })
    }

    pub fn with(options: Options) -> Self {
        let events = options.events.clone();
        Self { server: Server::start(options).unwrap(), happenings: Vec::new(), events }
    }

    pub fn play(&mut self, seconds: f64) {
        let end = self.server.elapsed() + seconds;
        while self.server.elapsed() < end {
            self.server.frame().unwrap();
            self.happenings.extend(self.events.take().into_iter().map(|event| event.what));
        }
    }

    /// The console's lines.
    pub fn printed(&self) -> Vec<String> {
        let line = |what: &Happening| match what {
            Happening::Line(Channel::Console, text) => Some(String::from_utf8_lossy(text).into()),
            _ => None,
        };
        self.happenings.iter().filter_map(line).collect()
    }

    /// The console's lines that start with `> `, without that.
    pub fn marked(&self) -> Vec<String> {
        self.printed().iter().filter_map(|line| Some(line.strip_prefix("> ")?.into())).collect()
    }

    pub fn global(&self, name: &str) -> f32 {
        let vm = self.server.game().vm();
        vm.get(vm.global(name).unwrap())
    }

    /// A field of the entity that a global names.
    pub fn field<T: Value>(&self, global: &str, field: &str) -> T {
        let vm = self.server.game().vm();
        let entity: Entity = vm.get(vm.global(global).unwrap());
        assert_ne!(entity, Entity::WORLD, "{global} was never set");
        vm.load(entity, vm.field(field).unwrap())
    }

    /// A vector field, in whole units.
    pub fn vector(&self, global: &str, field: &str) -> [f32; 3] {
        self.field::<[f32; 3]>(global, field).map(f32::round)
    }
}
