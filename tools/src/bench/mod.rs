//! `multiprogs bench`: times programs on each way of running them.

mod chart;
mod report;
mod strategy;
mod workload;

use std::cell::{Cell, RefCell};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
use multiprogs_sim::StateHash;
use multiprogs_vm::{Config, Fault, Observer, Site, Vm};

use crate::headless::Output;
use crate::output::Kind;
use report::Report;
use strategy::Strategy;
use workload::Workload;

const CHART: Kind = Kind::Marked(">Speed over the reference engine");
/// Writing this much pushes a program out of the first two levels of cache.
const BALLAST_BYTES: usize = 4 << 20;

/// Times programs on each dispatch strategy, and checks that their results agree.
///
/// The strategies are the reference loop, decoded instructions in a loop, tail-call threading, and
/// then each optimisation added in turn, and native code. Times include compiling, but not loading.
#[derive(clap::Args)]
pub struct Args {
    /// Progs files, game folders or paks, or the names of built-in workloads [default: all of those]
    progs: Vec<PathBuf>,
    /// The function to call in each progs; repeat it for several
    #[arg(long, value_name = "NAME", default_value = "main")]
    function: Vec<String>,
    /// Call the last function this many times, as a server would once a frame
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    frames: u32,
    /// Empty the processor's nearer caches before each call, as a server's sleep between frames does
    #[arg(long)]
    cold: bool,
    /// Load an addon into each progs
    #[arg(long, value_name = "FILE")]
    addon: Vec<PathBuf>,
    /// How many runs to take the best of
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// How many backward jumps and calls one entry from the host may make
    #[arg(long, value_name = "N", default_value_t = 4_000_000_000)]
    budget: u64,
    /// Print one JSON object instead of the table
    #[arg(long)]
    json: bool,
    /// Also write a chart of what each strategy buys
    #[arg(long, visible_alias = "chart", value_name = "FILE")]
    svg: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    args.svg.iter().try_for_each(|path| CHART.check(path))?;
    let (workloads, strategies) = (Workload::chosen(&args), Strategy::all());
    let progress = ProgressBar::new(workloads.len() as u64);
    let mut report = Report::new(&strategies);
    for workload in &workloads {
        let timed = measure(workload, &strategies, &args).with_context(|| workload.name.clone());
        let (statements, times) = timed.inspect_err(|_| progress.finish_and_clear())?;
        report.add(&workload.name, statements, &times);
        progress.inc(1);
    }
    progress.finish_and_clear();
    let mut out = io::stdout().lock();
    match args.json {
        true => writeln!(out, "{}", serde_json::to_string_pretty(&report)?)?,
        false => report.write_table(&mut out)?,
    }
    if let Some(path) = &args.svg {
        CHART.write(path, chart::draw(&report).as_bytes())?;
    }
    Ok(ExitCode::SUCCESS)
}

/// The statements that a workload executes, and its best time on each strategy.
fn measure(
    workload: &Workload,
    strategies: &[Strategy],
    args: &Args,
) -> Result<(u64, Vec<Duration>)> {
    let base = Config { budget: args.budget, ..Config::default() };
    let counter = Rc::new(StatementCounter::default());
    let (expected, _) = run_once(workload, base.clone(), Some(counter.clone()), &mut [])?;
    let mut ballast = vec![0; if args.cold { BALLAST_BYTES } else { 0 }];
    let mut best = vec![Duration::MAX; strategies.len()];
    // Strategies take turns, so that they share whatever else the machine is doing.
    for _ in 0..args.runs {
        for (strategy, best) in strategies.iter().zip(&mut best) {
            let (outcome, time) =
                run_once(workload, strategy.apply(base.clone()), None, &mut ballast)?;
            ensure!(
                outcome == expected,
                "{} gives another result than the reference",
                strategy.name
            );
            *best = time.min(*best);
        }
    }
    Ok((counter.0.get(), best))
}

/// What a run printed, and the digest of the state it ended in.
type Outcome = (Vec<u8>, u64);

fn run_once(
    workload: &Workload,
    config: Config,
    observer: Option<Rc<dyn Observer>>,
    ballast: &mut [u8],
) -> Result<(Outcome, Duration)> {
    let printed = Rc::new(RefCell::new(Vec::new()));
    let kept = printed.clone();
    let program = workload.load(config, move |output| {
        if let Output::Text(text) = output {
            kept.borrow_mut().extend(text);
        }
    })?;
    let vm = program.game.vm();
    observer.into_iter().for_each(|observer| vm.observe(observer));
    let start = Instant::now();
    program.start()?;
    let mut time = start.elapsed();
    for function in &workload.functions {
        ballast.iter_mut().for_each(|byte| *byte = byte.wrapping_add(1));
        std::hint::black_box(&ballast);
        let start = Instant::now();
        program.call(function)?;
        time += start.elapsed();
    }
    let mut state = StateHash::default();
    state.absorb(vm);
    Ok(((printed.take(), state.value()), time))
}

#[derive(Default)]
struct StatementCounter(Cell<u64>);

impl Observer for StatementCounter {
    fn statement(&self, _: &Vm, _: Site) -> Result<(), Fault> {
        self.0.update(|count| count + 1);
        Ok(())
    }
}
