//! Plays a mod on mvdsv with the scripted client, and sums up what the client saw.
//!
//! `cargo run -p multiprogs-harness --example watch -- module|interpreter GAMEDIR MAP SECONDS [COMMAND]...`
//!
//! Run it both ways to compare the game module with mvdsv's own interpreter on a real mod.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};
use std::{env, fs};

use anyhow::{Result, bail};
use multiprogs_harness::quakeworld::{Client, Event, Input, View};
use multiprogs_harness::{GameFolder, Mvdsv, Runner};

fn main() -> Result<()> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let [runner, game, map, seconds, commands @ ..] = &arguments[..] else {
        bail!("usage: watch module|interpreter GAMEDIR MAP SECONDS [COMMAND]...");
    };
    let runner = if runner == "module" { Runner::Module } else { Runner::Interpreter };
    // mvdsv searches id1 too, and writes only to qw.
    let folder = GameFolder::new()?;
    #[cfg(unix)]
    std::os::unix::fs::symlink(fs::canonicalize(game)?, folder.base().join("id1"))?;
    let server = folder.serve(runner, map, &commands.join("\n"))?;
    let result = watch(&server, Duration::from_secs(seconds.parse()?));
    eprintln!("{}", server.log()?);
    result
}

fn watch(server: &Mvdsv, duration: Duration) -> Result<()> {
    let mut client = Client::join(server.port, "watcher")?;
    client.play(25)?;
    describe(&client.view);
    let start = Instant::now();
    while start.elapsed() < duration {
        let second = start.elapsed().as_secs();
        let (attack, jump) = (second % 4 == 1, second % 4 == 3);
        let impulse = if second.is_multiple_of(5) { (second / 5 % 8) as u8 + 1 } else { 0 };
        client.input = Input { yaw: second as f32 * 50.0, forward: 200, attack, jump, impulse };
        client.frame()?;
    }
    sum_up(&client.view.events);
    println!("players: {:?}", server.status()?.players);
    Ok(())
}

fn describe(view: &View) {
    println!("level: {:?}", view.level_name);
    println!("models: {:?}\nsounds: {:?}", view.models, view.sounds);
    println!("light styles: {:?}", view.light_styles);
    println!("scenery: {:?}", view.statics);
    let baselines = view.baselines.values().map(|state| view.model(state.model.into()));
    println!("entities: {:?}", baselines.collect::<Vec<_>>());
    println!("weapon: {}\nstats: {:?}", view.weapon(), view.stats);
}

fn sum_up(events: &[Event]) {
    let mut counts = BTreeMap::<String, usize>::new();
    let mut sounds = BTreeSet::new();
    for event in events {
        let name = match event {
            Event::TempEntity { kind, .. } => format!("TempEntity{kind}"),
            other => format!("{other:?}").chars().take_while(char::is_ascii_alphabetic).collect(),
        };
        *counts.entry(name).or_default() += 1;
        if let Event::Sound { name, .. } = event {
            sounds.insert(name);
        }
    }
    println!("messages: {counts:?}\nheard: {sounds:?}");
}
