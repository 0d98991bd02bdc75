//! Builtins inside mvdsv: its own interpreter's beside the module's.
//!
//! Each iteration is a thousand calls, so a time in microseconds is that of one in nanoseconds,
//! its turn of the loop included. `loop` is that turn alone.

use std::time::Duration;

use anyhow::Result;
use criterion::{Criterion, SamplingMode};
use multiprogs_compiler::{Memory, Options, compile_text};
use multiprogs_harness::{GameFolder, MVDSV, Room, Runner, find_program};

const CASES: &str = include_str!("cases.qc");

fn main() -> Result<()> {
    if let Err(error) = find_program(MVDSV) {
        eprintln!("skipped: {error}");
        return Ok(());
    }
    let options = Options { headers: Memory(multiprogs_progs::HEADERS), ..Options::default() };
    let progs = compile_text("cases.qc", CASES, &options).into_progs()?;
    let folder = GameFolder::new()?;
    folder.add("qwprogs.dat", progs.to_bytes("qwprogs.dat")?)?;

    let criterion = Criterion::default().sample_size(10).measurement_time(Duration::from_secs(2));
    let mut criterion = criterion.warm_up_time(Duration::from_secs(1)).configure_from_args();
    for (case, _) in CASES.lines().filter_map(|it| it.strip_prefix("CASE(time_")?.split_once(',')) {
        let mut group = criterion.benchmark_group(case);
        group.sampling_mode(SamplingMode::Flat);
        for hundreds in [1, 20] {
            for runner in [Runner::Interpreter, Runner::Module] {
                let time = |case, times| load(&folder, runner, hundreds, case, times).unwrap();
                // In the shortest runs of the warm-up, noise can exceed the work.
                let net = |times| time(case, times).abs_diff(time("nothing", times));
                let name = format!("{hundreds}00 entities/{runner:?}");
                group.bench_function(name, |bencher| bencher.iter_custom(net));
            }
        }
    }
    criterion.final_summary();
    Ok(())
}

/// The CPU time of a server whose map runs a case so many times.
fn load(
    folder: &GameFolder,
    runner: Runner,
    hundreds: u64,
    case: &str,
    times: u64,
) -> Result<Duration> {
    let add = |room, class: &str, count| (0..count).fold(room, |it: Room, _| it.with(class, &[]));
    let room = add(Room::new(), "hundred_entities", hundreds);
    folder.add("maps/room.bsp", add(room, &format!("time_{case}"), times).to_bsp())?;
    folder.serve(runner, "room", "sv_extlimits 1")?.cpu_time()
}
