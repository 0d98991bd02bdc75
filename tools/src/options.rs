//! The options that every subcommand which runs QuakeC takes.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use multiprogs_vm::{Config, EngineKind, Tiering};

/// How the machine runs.
#[derive(clap::Args, Clone)]
pub struct VmOptions {
    /// How QuakeC is run; the results are the same on all
    #[arg(long, default_value = "jit", value_parser = engine_parser())]
    pub engine: EngineKind,
    /// When a function is compiled; all but `hot` are for testing the engines
    #[arg(long, default_value = "hot", value_parser = tiering_parser(), hide_short_help = true)]
    pub tiering: Tiering,
    /// How many backward jumps and calls one entry from the host may make
    #[arg(long, value_name = "N", default_value_t = Config::default().budget)]
    pub budget: u64,
    /// The room for the globals of all progs, in words
    #[arg(long, value_name = "WORDS", default_value_t = Config::default().global_words)]
    #[arg(hide_short_help = true)]
    pub globals_capacity: u32,
    /// The room in each entity for the fields of addons that load late, in words
    #[arg(long, value_name = "WORDS", default_value_t = Config::default().field_headroom)]
    #[arg(hide_short_help = true)]
    pub field_headroom: u32,
}

impl VmOptions {
    /// Puts the options into a machine's settings.
    pub fn apply(&self, config: &mut Config) {
        config.engine = self.engine;
        config.tiering = self.tiering;
        config.budget = self.budget;
        config.global_words = self.globals_capacity;
        config.field_headroom = self.field_headroom;
    }

    /// The default settings with these options.
    pub fn config(&self) -> Config {
        let mut config = Config::default();
        self.apply(&mut config);
        config
    }
}

/// What `--engine` calls an engine.
pub fn engine_name(engine: EngineKind) -> String {
    format!("{engine:?}").to_lowercase()
}

fn engine_parser() -> impl TypedValueParser<Value = EngineKind> {
    let all = || EngineKind::ALL.iter().copied();
    PossibleValuesParser::new(all().map(engine_name))
        .map(move |name| all().find(|&engine| engine_name(engine) == name).unwrap_or_default())
}

fn tiering_parser() -> impl TypedValueParser<Value = Tiering> {
    PossibleValuesParser::new(["hot", "all", "random"]).map(|name| match &*name {
        "all" => Tiering::AtOnce,
        "random" => Tiering::Random,
        _ => Tiering::WhenHot,
    })
}
