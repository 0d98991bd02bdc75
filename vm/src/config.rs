//! What the host chooses before a machine starts.

use std::io;

use multiprogs_dat::Family;

/// The most progs at one time, the main one included.
pub const MAX_PROGS: usize = 64;
/// How deeply calls may nest.
pub const MAX_DEPTH: usize = 1024;
/// How many of those calls may come through a builtin, which takes far more native stack.
pub const MAX_ENTRIES: u32 = 128;

/// How QuakeC is run. Results are bit-identical on all engines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EngineKind {
    /// A statement at a time, in safe Rust. It defines what is right.
    Reference,
    /// Optimised threaded code.
    Fast,
    /// Native code. It needs an x86-64 processor with AVX, and a system that grants executable
    /// memory. Elsewhere it is [`EngineKind::Fast`].
    #[default]
    Jit,
}

impl EngineKind {
    /// Every engine.
    pub const ALL: &[EngineKind] = &[EngineKind::Reference, EngineKind::Fast, EngineKind::Jit];
}

/// When a function is compiled. All but the default are meant for tests.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tiering {
    /// After a few calls, or at its first if it has a loop.
    #[default]
    WhenHot,
    /// Before its first call.
    AtOnce,
    /// At calls and loop turns that the seed picks.
    Random,
}

bitflags::bitflags! {
    /// What makes the fast engine fast. Each can be left out, to measure what it buys.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Techniques: u8 {
        /// Each handler jumps to the next. Without it, or in an unoptimised build, a loop calls them.
        const TAIL_CALLS = 1;
        /// Globals that no statement writes are constants, and calls through them are bound.
        const CONSTANTS = 1 << 1;
        /// Copies and constants are carried forward, and results that nothing needs are dropped.
        const PROPAGATION = 1 << 2;
        /// Small functions and the commonest builtins are expanded where they are called.
        const INLINING = 1 << 3;
        /// Loads, tests and stores merge into the instructions around them.
        const FUSION = 1 << 4;
        /// Handlers take operands from fields and from the last result, which stays in a register.
        const OPERAND_MODES = 1 << 5;
        /// A loop's test is repeated at its end.
        const LOOP_INVERSION = 1 << 6;
        /// Common runs of instructions have one handler.
        const SUPERINSTRUCTIONS = 1 << 7;
    }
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

    // For a host that shares this memory with an engine of its own.
    /// Where the system globals and fields lie, if not as the main progs has them.
    #[doc(hidden)]
    pub layout: Option<Family>,
    /// System fields whose words in the layout are the host's alone. QuakeC gets other words.
    #[doc(hidden)]
    pub hidden_fields: Vec<&'static str>,

    // For benchmarks and tests. None of them changes a result.
    /// What the optimiser and the fast engine do.
    #[doc(hidden)]
    pub techniques: Techniques,
    /// How many calls of a function that has no loop are interpreted before it is compiled.
    /// A loop that is being interpreted is compiled after sixteen times as many turns.
    #[doc(hidden)]
    pub warm_up: u32,
    /// When a function is compiled.
    #[doc(hidden)]
    pub tiering: Tiering,
}

impl Default for Config {
    fn default() -> Self {
        Config {
            engine: EngineKind::default(),
            techniques: Techniques::all(),
            warm_up: 2,
            tiering: Tiering::default(),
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
