//! What the host chooses before a machine starts.

use std::io;

use multiprogs_dat::Family;

/// How QuakeC is run. Results are bit-identical on all engines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EngineKind {
    /// A statement at a time, in safe Rust. It defines what is right.
    Reference,
    /// Optimised threaded code.
    #[default]
    Fast,
}

impl EngineKind {
    /// Every engine in this build.
    pub const ALL: &[EngineKind] = &[EngineKind::Reference, EngineKind::Fast];
}

/// Which progs spawns a map entity when several have a function for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SpawnOrder {
    /// The first, so that an addon never replaces a mod's function by accident.
    #[default]
    First,
    /// The last, as on FTE.
    Last,
}

/// The settings of a [`Vm`](crate::Vm).
#[derive(Clone, Debug)]
pub struct Config {
    /// How QuakeC is run.
    pub engine: EngineKind,
    /// How many backward jumps and calls one entry from the host may make.
    pub budget: u64,
    /// Whether a fault in an addon switches that addon off, instead of reaching the host.
    pub isolate: bool,
    /// Which progs spawns a map entity.
    pub spawn_order: SpawnOrder,
    /// Seeds the random numbers.
    pub seed: u64,
    /// Where the system globals and fields lie, if not as the main progs has them.
    pub layout: Option<Family>,
    /// System fields whose words in the layout are the host's alone. QuakeC gets other words.
    pub hidden_fields: Vec<&'static str>,
    /// The room for the globals of all progs, in words.
    pub global_words: u32,
    /// The room in each entity for the fields of addons that load after `init`, in words.
    pub field_headroom: u32,
    /// The room for all entities, in words. Only what is used takes memory.
    pub entity_words: u32,
    /// The most entities there can be.
    pub max_entities: u32,
    /// The most bytes of built strings.
    pub string_bytes: usize,
}

impl Default for Config {
    fn default() -> Self {
        Config {
            engine: EngineKind::default(),
            budget: 100_000_000,
            isolate: false,
            spawn_order: SpawnOrder::default(),
            seed: 0,
            layout: None,
            hidden_fields: Vec::new(),
            global_words: 8 << 20,
            field_headroom: 256,
            entity_words: 32 << 20,
            max_entities: 32_768,
            string_bytes: 256 << 20,
        }
    }
}

/// Where progs and their `.lno` files come from.
///
/// QuakeC chooses the names given to `addprogs`, so a loader must keep them inside its game.
pub trait Loader {
    /// A whole file, or `None` if there is none of that name.
    fn read(&self, name: &str) -> io::Result<Option<Vec<u8>>>;
}

impl<F: Fn(&str) -> io::Result<Option<Vec<u8>>>> Loader for F {
    fn read(&self, name: &str) -> io::Result<Option<Vec<u8>>> {
        self(name)
    }
}
