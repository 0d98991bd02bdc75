//! The cvars that set up the machine, which are the same on every server.

use std::ops::RangeInclusive;

use multiprogs_game::whole_number;
use multiprogs_vm::{Config, EngineKind};

/// Real mods need tens of thousands to spawn a map, and a mod that runs out ends the server.
const BUDGETS: RangeInclusive<u64> = 1_000_000..=u64::MAX;
const GLOBAL_WORDS: RangeInclusive<u64> = 1 << 16..=1 << 28;
const HEADROOMS: RangeInclusive<u64> = 0..=8192;

/// The settings for one map. `text` gives a cvar's value, trimmed; an empty one means the default.
/// So does one that cannot be used, of which `warn` is told.
pub fn config(text: &dyn Fn(&str) -> String, warn: &dyn Fn(String), seed: u32) -> Config {
    let defaults = Config::default();
    let number = |name, range, default| whole_number(name, &text(name), range, default, warn);
    let words = |name, range, default: u32| number(name, range, default.into()) as u32;
    let mut engines = EngineKind::ALL.iter().copied();
    let wanted = text("multiprogs_engine");
    let engine = engines.find(|engine| format!("{engine:?}").eq_ignore_ascii_case(&wanted));
    if engine.is_none() && !wanted.is_empty() {
        let names = format!("{:?}; using {:?}", EngineKind::ALL, defaults.engine).to_lowercase();
        warn(format!("the cvar multiprogs_engine is {wanted:?}, not one of {names}"));
    }
    Config {
        engine: engine.unwrap_or(defaults.engine),
        budget: number("multiprogs_budget", BUDGETS, defaults.budget),
        global_words: words("multiprogs_globals", GLOBAL_WORDS, defaults.global_words),
        field_headroom: words("multiprogs_headroom", HEADROOMS, defaults.field_headroom),
        isolate: true,
        seed: seed.into(),
        ..defaults
    }
}
