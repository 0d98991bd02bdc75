//! Builtins inside mvdsv: its own interpreter's beside the module's.
//!
//! Each iteration is a thousand calls, so a time in microseconds is that of one in nanoseconds,
//! its turn of the loop included. `loop` is that turn alone.

use std::cell::LazyCell;
use std::time::Duration;

use anyhow::Result;
use criterion::{Criterion, SamplingMode};
use multiprogs_compiler::{Memory, Options, compile_text};
use multiprogs_harness::{GameFolder, MVDSV, Room, Runner, find_program};

const CASES: &str = include_str!("cases.qc");
const LONG_RUN: Duration = Duration::from_millis(25);

fn main() -> Result<()> {
    if let Err(error) = find_program(MVDSV) {
        eprintln!("skipped: {error}");
        return Ok(());
    }
    let options = Options { headers: Memory(multiprogs_progs::HEADERS), ..Options::default() };
    let progs = compile_text("cases.qc", CASES, &options).into_progs()?;
    let folder = GameFolder::new()?;
    folder.add("qwprogs.dat", progs.to_bytes("qwprogs.dat")?)?;

    let criterion = Criterion::default().sample_size(10).measurement_time(Duration::from_secs(20));
    let mut criterion = criterion.warm_up_time(Duration::from_millis(1)).configure_from_args();
    for (case, _) in CASES.lines().filter_map(|it| it.strip_prefix("CASE(time_")?.split_once(',')) {
        let mut group = criterion.benchmark_group(case);
        group.sampling_mode(SamplingMode::Flat);
        for hundreds in [1, 20] {
            for runner in [Runner::Interpreter, Runner::Module] {
                let time = |case, times| load(&folder, runner, hundreds, case, times).unwrap();
                let net = |times| time(case, times).saturating_sub(time("nothing", times));
                // Criterion would choose runs that are short beside the server's start.
                let sizes = || (2..8).map(|power| 4u32.pow(power));
                let size =
                    LazyCell::new(|| sizes().find(|&size| net(size) > LONG_RUN).unwrap_or(1 << 16));
                group.bench_function(format!("{hundreds}00 entities/{runner:?}"), |bencher| {
                    bencher.iter_custom(|wanted| net(*size) * wanted as u32 / *size);
                });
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
    hundreds: u32,
    case: &str,
    times: u32,
) -> Result<Duration> {
    let add = |room, class: &str, count| (0..count).fold(room, |it: Room, _| it.with(class, &[]));
    let room = add(Room::new(), "hundred_entities", hundreds);
    folder.add("maps/room.bsp", add(room, &format!("time_{case}"), times).to_bsp())?;
    folder.serve(runner, "room", "sv_extlimits 1")?.cpu_time()
}
