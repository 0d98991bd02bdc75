//! What sixteen bots cost: the time of a whole server frame, with the mod and the physics in it.
//!
//! Plays the arena, and every map in the folder that `MULTIPROGS_MAPS` names.

#[path = "../tests/stage/mod.rs"]
mod stage;

use std::time::{Duration, Instant};
use std::{env, fs};

use multiprogs_sim::arena;
use stage::{MODS, Stage};

/// Two game minutes, from the first frame: learning the map is the busiest time.
const FRAMES: usize = 120_000 / 13;
/// A match repeats exactly, so each frame's best time shows it without the machine's other work.
const REPEATS: usize = 3;

fn frame_times(map: &[u8]) -> Vec<Duration> {
    let mut best = vec![Duration::MAX; FRAMES];
    for _ in 0..REPEATS {
        let mut server = Stage::new(MODS[1]).bsp(map.to_vec()).bots(16).start().server;
        for time in &mut best {
            let began = Instant::now();
            server.frame().expect("the mod has no faults");
            *time = began.elapsed().min(*time);
        }
    }
    best
}

fn main() -> std::io::Result<()> {
    let mut maps = vec![(arena::NAME.to_owned(), arena::bsp())];
    for entry in env::var_os("MULTIPROGS_MAPS").map(fs::read_dir).transpose()?.into_iter().flatten()
    {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "bsp") {
            maps.push((
                path.file_stem().unwrap_or_default().display().to_string(),
                fs::read(path)?,
            ));
        }
    }
    maps.sort();

    println!("| map | mean frame | slowest frame |\n|---|---|---|");
    for (name, map) in maps {
        let times = frame_times(&map);
        let mean = times.iter().sum::<Duration>() / FRAMES as u32;
        let [mean, slowest] = [mean, times.into_iter().max().unwrap_or_default()]
            .map(|time| time.as_secs_f64() * 1000.0);
        println!("| {name} | {mean:.2} ms | {slowest:.2} ms |");
    }
    Ok(())
}
