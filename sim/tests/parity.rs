//! Runs one QuakeC probe on mvdsv's own interpreter and on the built-in server, and compares
//! every trace, every point's contents, what is visible and every entity's path.

mod common;

use std::fs;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use glam::Vec3;
use libtest_mimic::{Arguments, Trial};
use multiprogs_harness::{GameFolder, MVDSV, Runner, find_program, real_maps};
use multiprogs_sim::arena;

const TOLERANCE: f32 = 1.0 / 32.0;
/// What the probe multiplies its answers by.
const SCALE: f32 = 64.0;
const LAST_LINE: &str = "the probe is done";
/// With equal bounds, mvdsv's frames are of one length whatever the wall clock does.
const CVARS: [(&str, &str); 3] =
    [("sv_mintic", "0.025"), ("sv_maxtic", "0.025"), ("deathmatch", "1")];
const REAL_MAPS: [&str; 6] = ["lqdm1", "lqdm2", "lqdm9", "lqdm12", "lqdm10_bsp2", "lq_e0m2"];

fn main() -> ExitCode {
    let real = |name: &'static str| {
        let test = move || {
            let file = real_maps().context("no maps")?.join(format!("{name}.bsp"));
            compare(fs::read(&file).context(file.display().to_string())?)
        };
        trial(name, test).with_ignored_flag(real_maps().is_none())
    };
    let ours = trial(arena::NAME, || compare(arena::bsp()))
        .with_ignored_flag(real_maps().is_none() && find_program(MVDSV).is_err());
    let trials = REAL_MAPS.map(real).into_iter().chain([ours]).collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn trial(map: &str, test: impl FnOnce() -> Result<()> + Send + 'static) -> Trial {
    Trial::test(format!("agrees_on_{map}"), || test().map_err(|error| format!("{error:?}").into()))
}

fn compare(map: Vec<u8>) -> Result<()> {
    let probe = common::compile(include_str!("qc/probe.qc"));
    let theirs = answers(&on_mvdsv(&probe, &map)?)?;
    let mut game = common::Match::start(probe, map, &CVARS);
    game.play(4.0);
    let ours = answers(&game.printed().join("\n"))?;

    ensure!(theirs.len() > 10_000, "mvdsv gave only {} answers", theirs.len());
    ensure!(ours.len() == theirs.len(), "{} answers against mvdsv's {}", ours.len(), theirs.len());
    let mut worst = 0f32;
    for (number, (ours, theirs)) in ours.iter().zip(&theirs).enumerate() {
        worst = worst.max((ours.1 - theirs.1).abs().max_element());
        ensure!(
            ours.0 == theirs.0 && worst <= TOLERANCE,
            "answer {number}: {ours:?}, not {theirs:?}"
        );
    }
    println!("{} answers, at worst {worst} apart", ours.len());
    Ok(())
}

fn on_mvdsv(probe: &[u8], map: &[u8]) -> Result<String> {
    let folder = GameFolder::new()?;
    folder.add("qwprogs.dat", probe)?.add(&format!("maps/{}.bsp", common::MAP), map)?;
    let config = CVARS.map(|(name, value)| format!("{name} {value}\n")).concat();
    folder.launch(Runner::Interpreter, common::MAP, &config)?.wait_for(LAST_LINE)
}

fn answers(log: &str) -> Result<Vec<(String, Vec3)>> {
    let (log, _) = log.split_once(LAST_LINE).context("the probe did not finish")?;
    let parse = |line: &str| {
        let (what, vector) = line.split_once(' ').context("no value")?;
        let numbers = vector.split([' ', '\'']).filter(|word| !word.is_empty()).map(str::parse);
        Ok((what.to_owned(), Vec3::from_slice(&numbers.collect::<Result<Vec<_>, _>>()?) / SCALE))
    };
    log.lines().filter_map(|line| line.split_once("probe ")).map(|(_, rest)| parse(rest)).collect()
}
