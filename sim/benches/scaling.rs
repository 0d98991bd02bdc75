//! How the cost of a frame grows with the number of entities, on a map that grows with them.
//!
//! Arguments choose the loads and the numbers of entities, as in `-- monsters 400 2000`.

#[path = "../tests/common/mod.rs"]
mod common;

use std::time::{Duration, Instant};

use multiprogs_sim::blueprint::{Blueprint, Corners};
use multiprogs_sim::bsp::Contents;
use multiprogs_vm::Family;

const LOADS: &str = "items missiles gibs monsters traces spawns pushers zones mixed findradius";
/// A much larger map would not fit the BSP29 format.
const MOST_ENTITIES: usize = 8000;
const COUNTS: [usize; 3] = [400, 4000, MOST_ENTITIES];
const ENTITIES_PER_ROOM: usize = 100;
/// From the middle of a room to that of the next.
const PITCH: i32 = 960;
const SETTLING_SECONDS: f64 = 2.0;
/// Two game seconds.
const FRAMES: usize = 154;
const REPEATS: usize = 5;

/// A nearly square block of rooms with a pillar in each, and doorways between them.
fn town(load: &str, rooms: usize) -> Vec<u8> {
    let mut map = Blueprint::new("Town");
    let across = rooms.isqrt();
    for room in 0..rooms {
        let places = [room % across, room / across];
        let [x, y] = places.map(|place| ((place as i32 - across as i32 / 2) * PITCH) as i16);
        let here = |corners: Corners| corners.map(|[east, north, up]| [x + east, y + north, up]);
        let doorways =
            [[[-512, -96, 0], [-448, 96, 128]], [[-96, -512, 0], [96, -448, 128]]].map(here);
        map.carve(here([[-448, -448, 0], [448, 448, 224]]));
        doorways.into_iter().for_each(|doorway| map.carve(doorway));
        map.fill(here([[-32, -32, 0], [32, 32, 224]]), Contents::SOLID);

        let mut brushes = Vec::new();
        if matches!(load, "pushers" | "mixed") {
            brushes.push(("lift", here([[128, 128, 0], [320, 320, 8]])));
            brushes.push(("door", doorways[0]));
        }
        let count = (ENTITIES_PER_ROOM - brushes.len()).to_string();
        map.place("room", [x, y, 0], &[("count", &count)]);
        brushes.into_iter().for_each(|(class, corners)| map.build(class, corners, &[]));
    }
    map.compile()
}

/// The mean time of a frame, and the hash of the match.
///
/// Every repeat plays the very same frames. Each frame counts with its best time, which leaves out
/// whatever else the machine was doing.
fn measure(progs: &[u8], load: &str, entities: usize) -> (Duration, u64) {
    let map = town(load, entities.div_ceil(ENTITIES_PER_ROOM));
    let (mut best, mut hash) = ([Duration::MAX; FRAMES], 0);
    for _ in 0..REPEATS {
        let cvars = [("load", load), ("multiprogs_entities", "32768")];
        let mut game = common::Match::start(progs.to_vec(), map.clone(), &cvars);
        game.play(SETTLING_SECONDS);
        for best in &mut best {
            let start = Instant::now();
            game.server.frame().unwrap();
            *best = start.elapsed().min(*best);
        }
        assert_eq!(game.printed(), [""; 0]);
        hash = game.server.state_hash();
    }
    (best.iter().sum::<Duration>() / FRAMES as u32, hash)
}

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|it| it != "--bench").collect();
    let (mut loads, mut counts) = (Vec::new(), Vec::new());
    for argument in &arguments {
        match argument.parse() {
            Ok(count @ 1..=MOST_ENTITIES) => counts.push(count),
            _ if LOADS.split(' ').any(|load| load == argument) => loads.push(&argument[..]),
            _ => panic!("{argument} is neither a count up to {MOST_ENTITIES} nor one of: {LOADS}"),
        }
    }
    let loads = if loads.is_empty() { LOADS.split(' ').collect() } else { loads };
    let counts = if counts.is_empty() { COUNTS.to_vec() } else { counts };
    let progs = common::mod_of(Family::NetQuake, include_str!("scaling.qc"));
    println!("load        entities  µs a frame   times  state hash");
    for load in loads {
        let mut first = None;
        for &entities in &counts {
            let (time, hash) = measure(&progs, load, entities);
            let (micros, times) =
                (time.as_secs_f64() * 1e6, time.div_duration_f64(*first.get_or_insert(time)));
            println!("{load:<11} {entities:>8} {micros:>11.1} {times:>7.1}  {hash:016x}");
        }
    }
}
