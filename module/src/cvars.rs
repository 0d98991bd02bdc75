//! The cvars that set up the machine, which are the same on every server.

use std::ops::RangeInclusive;

use multiprogs_vm::{Config, EngineKind};

/// Real mods need tens of thousands to spawn a map, and a mod that runs out ends the server.
const BUDGETS: RangeInclusive<f64> = 1e6..=1e18;
const GLOBAL_WORDS: RangeInclusive<f64> = 65_536.0..=268_435_456.0;
const HEADROOMS: RangeInclusive<f64> = 0.0..=8192.0;

/// The settings for one map. `text` gives a cvar's value, trimmed; an empty one means the default.
/// So does one that cannot be used, of which `warn` is told.
pub fn config(text: &dyn Fn(&str) -> String, warn: &dyn Fn(String), seed: u32) -> Config {
    let defaults = Config::default();
    let unusable = |name: &str, expected: String| {
        let text = text(name);
        if !text.is_empty() {
            warn(format!("the cvar {name} is {text:?}, not {expected}; using its default"));
        }
    };
    let number = |name, range: RangeInclusive<f64>| {
        let number = text(name).parse().ok().filter(|it| range.contains(it) && it.fract() == 0.0);
        if number.is_none() {
            unusable(name, format!("a whole number from {} to {}", range.start(), range.end()));
        }
        number
    };
    // A build without the jit engine says so when the machine starts, and goes on without it.
    let mut engines = EngineKind::ALL.iter().copied().chain([EngineKind::Jit]);
    let wanted = text("multiprogs_engine");
    let engine = engines.find(|engine| format!("{engine:?}").eq_ignore_ascii_case(&wanted));
    if engine.is_none() {
        unusable("multiprogs_engine", format!("one of {:?}", EngineKind::ALL).to_lowercase());
    }
    let words = |name, range, default| number(name, range).map_or(default, |it: f64| it as u32);
    Config {
        engine: engine.unwrap_or(defaults.engine),
        budget: number("multiprogs_budget", BUDGETS).map_or(defaults.budget, |it| it as u64),
        global_words: words("multiprogs_globals", GLOBAL_WORDS, defaults.global_words),
        field_headroom: words("multiprogs_headroom", HEADROOMS, defaults.field_headroom),
        isolate: true,
        seed: seed.into(),
        ..defaults
    }
}
