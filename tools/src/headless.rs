//! An engine with no map and no clients, for running QuakeC on its own.
//!
//! Space is empty and has no floor, prints go to the host's output, and nothing else is heard.

use std::cell::{Cell, OnceCell};
use std::io;
use std::rc::Rc;
use std::time::UNIX_EPOCH;

use multiprogs_game::{
    Asset, ClientHost, ConsoleHost, Cvars, Engine, FileHost, Game, Message, Report, Slots, Sweep,
    Trace, WorldHost, WriteMode,
};
use multiprogs_sim::Library;
use multiprogs_vm::{Entity, Fault, Vector};

const CONTENT_EMPTY: i32 = -1;
/// A server's clock starts here.
const START_TIME: f32 = 1.0;

/// What a program has to show.
pub enum Output<'a> {
    /// What QuakeC printed.
    Text(&'a [u8]),
    Report(&'a Report),
}

pub struct Headless {
    library: Library,
    output: Box<dyn Fn(Output)>,
    cvars: Cvars,
    slots: OnceCell<Slots>,
    last_asset: Cell<u32>,
    discards_writes: Cell<bool>,
}

impl Headless {
    pub fn new(library: Library, output: impl Fn(Output) + 'static) -> Rc<Self> {
        let cvars = Cvars::default();
        cvars.register(b"skill", b"1");
        Rc::new(Headless {
            library,
            output: Box::new(output),
            cvars,
            slots: OnceCell::new(),
            last_asset: Cell::new(0),
            discards_writes: Cell::new(false),
        })
    }

    /// Lets QuakeC believe that it writes files, and leaves the disk alone.
    pub fn discard_writes(&self) {
        self.discards_writes.set(true);
    }

    /// Takes a game that has just been loaded through `init` and `initents`.
    pub fn start(game: &Game) -> Result<(), Fault> {
        game.start()?;
        game.vm().set(game.globals.time, START_TIME);
        game.begin_without_map()
    }

    fn slots(&self, game: &Game) -> &Slots {
        self.slots.get_or_init(|| Slots::new(1, game.vm().entity_capacity()))
    }
}

impl Engine for Headless {
    fn change_level(&self, _: &[u8]) {}

    fn set_paused(&self, _: bool) {}

    fn unix_time(&self, _: &Game) -> u64 {
        UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_secs())
    }
}

impl ConsoleHost for Headless {
    fn print(&self, text: &[u8]) {
        (self.output)(Output::Text(text));
    }

    fn developer_print(&self, text: &[u8]) {
        self.print(text);
    }

    fn report(&self, report: &Report) {
        (self.output)(Output::Report(report));
    }

    fn cvar_era(&self) -> u64 {
        self.cvars.era()
    }

    fn cvar(&self, name: &[u8]) -> f32 {
        self.cvars.value(name)
    }

    fn cvar_string(&self, name: &[u8]) -> Vec<u8> {
        self.cvars.text(name).unwrap_or_default()
    }

    fn has_cvar(&self, name: &[u8]) -> bool {
        self.cvars.text(name).is_some()
    }

    fn set_cvar(&self, name: &[u8], value: &[u8]) {
        if let Err(full) = self.cvars.set(name, value) {
            self.report(&Report::Warning(full.to_string()));
        }
    }

    fn register_cvar(&self, name: &[u8], value: &[u8]) -> bool {
        self.cvars.register(name, value)
    }

    fn local_command(&self, _: &[u8]) {}
}

impl FileHost for Headless {
    fn read_file(&self, name: &[u8]) -> io::Result<Option<Vec<u8>>> {
        self.library.read(name)
    }

    fn read_progs(&self, name: &str) -> io::Result<Option<Vec<u8>>> {
        self.library.read_progs(name)
    }

    fn list_files(&self, folder: &[u8]) -> Vec<Vec<u8>> {
        self.library.list(folder)
    }

    fn pack_of(&self, name: &[u8]) -> Option<Vec<u8>> {
        self.library.pack_of(name)
    }

    fn write_file(&self, name: &[u8], bytes: &[u8], mode: WriteMode) -> io::Result<()> {
        if self.discards_writes.get() { Ok(()) } else { self.library.write(name, bytes, mode) }
    }
}

impl WorldHost for Headless {
    fn spawn(&self, game: &Game) -> Result<u32, Fault> {
        self.slots(game).take(START_TIME)
    }

    fn remove(&self, game: &Game, entity: Entity) {
        game.vm().index_of(entity).inspect(|&slot| self.slots(game).free(slot, START_TIME));
    }

    fn make_static(&self, game: &Game, entity: Entity) -> Result<(), Fault> {
        self.remove(game, entity);
        Ok(())
    }

    fn set_origin(&self, game: &Game, entity: Entity) {
        let (vm, fields) = (game.vm(), &game.fields);
        let origin = vm.load(entity, fields.origin);
        for (corner, offset) in [(fields.absmin, fields.mins), (fields.absmax, fields.maxs)] {
            let offset = vm.load(entity, offset);
            vm.store(entity, corner, std::array::from_fn(|axis| origin[axis] + offset[axis]));
        }
    }

    fn set_size(&self, game: &Game, entity: Entity) {
        self.set_origin(game, entity);
    }

    fn set_model(&self, _: &Game, _: Entity, _: &[u8]) -> Result<(), Fault> {
        Ok(())
    }

    fn precache(&self, _: Asset, _: &[u8]) -> Result<u32, Fault> {
        self.last_asset.update(|index| index + 1);
        Ok(self.last_asset.get())
    }

    fn precaches_late(&self) -> bool {
        true
    }

    fn trace(&self, game: &Game, sweep: &Sweep) {
        game.set_trace(&Trace { fraction: 1.0, end: sweep.end, in_open: true, ..Trace::default() });
    }

    fn point_contents(&self, _: Vector) -> i32 {
        CONTENT_EMPTY
    }

    fn check_client(&self, _: &Game, _: Entity) -> Result<Entity, Fault> {
        Ok(Entity::WORLD)
    }

    fn check_bottom(&self, _: &Game, _: Entity) -> Result<bool, Fault> {
        Ok(false)
    }

    fn drop_to_floor(&self, _: &Game, _: Entity) -> Result<bool, Fault> {
        Ok(false)
    }

    fn walk_move(&self, _: &Game, _: Entity, _: f32, _: f32) -> Result<bool, Fault> {
        Ok(false)
    }

    fn move_to_goal(&self, _: &Game, _: Entity, _: f32) -> Result<(), Fault> {
        Ok(())
    }
}

impl ClientHost for Headless {
    fn send(&self, _: &Game, message: Message<'_>) -> Result<(), Fault> {
        if let Message::Broadcast { text, .. } = message {
            self.print(text);
        }
        Ok(())
    }

    fn max_clients(&self) -> u32 {
        0
    }

    fn info(&self, _: &Game, _: Entity, _: &[u8]) -> Vec<u8> {
        Vec::new()
    }

    fn set_info(&self, _: &Game, _: Entity, _: &[u8], _: &[u8]) {}

    fn load_parms(&self, _: &Game, _: Entity) {}

    fn add_bot(&self, _: &Game, _: &[u8]) -> Result<Option<u32>, Fault> {
        Ok(None)
    }

    fn drop_client(&self, game: &Game, client: Entity) -> Result<(), Fault> {
        game.client_disconnect(client)
    }
}
