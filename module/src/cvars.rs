//! The cvars that set up the machine, which are the same on every server.

use multiprogs_vm::{Config, EngineKind, Fault};

/// The settings for one map. `text` gives a cvar's value, trimmed; an empty one means the default.
pub fn config(text: &dyn Fn(&str) -> String, seed: u32) -> Result<Config, Fault> {
    let defaults = Config::default();
    let number = |name, default| cvar(text, name, default, "a whole number", |it| it.parse().ok());
    let words = |name, default: u32| {
        number(name, u64::from(default)).map(|words| u32::try_from(words).unwrap_or(u32::MAX))
    };
    let engine = |text: &str| {
        let named = |engine: &EngineKind| format!("{engine:?}").eq_ignore_ascii_case(text);
        // A build without the jit engine says so when the machine starts, and goes on without it.
        EngineKind::ALL.iter().copied().chain([EngineKind::Jit]).find(named)
    };
    let engines = format!("one of {:?}", EngineKind::ALL).to_lowercase();
    Ok(Config {
        engine: cvar(text, "multiprogs_engine", defaults.engine, &engines, engine)?,
        budget: number("multiprogs_budget", defaults.budget)?,
        global_words: words("multiprogs_globals", defaults.global_words)?,
        field_headroom: words("multiprogs_headroom", defaults.field_headroom)?,
        isolate: true,
        seed: seed.into(),
        ..defaults
    })
}

fn cvar<T>(
    text: &dyn Fn(&str) -> String,
    name: &str,
    default: T,
    expected: &str,
    parse: impl FnOnce(&str) -> Option<T>,
) -> Result<T, Fault> {
    match &*text(name) {
        "" => Ok(default),
        text => parse(text)
            .ok_or_else(|| Fault::host(format!("the cvar {name} is {text:?}, not {expected}"))),
    }
}
