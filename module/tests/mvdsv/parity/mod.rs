//! Runs probes of every builtin and entry point on mvdsv's own interpreter and through the module,
//! and compares their answers and what clients are sent.
//!
//! `MULTIPROGS_MVDSV` names another build of mvdsv, and `MULTIPROGS_ROUNDS` asks for more seeds.

mod clients;
mod values;
mod world;

use anyhow::{Result, ensure};
use multiprogs_harness::{GameFolder, Mvdsv, Room, Runner, Test, tests};

use crate::parity;
use crate::support::compile;

pub const TESTS: &[Test] = tests![
    parity::every_builtin_is_probed,
    parity::values::odd_arguments_give_the_same_answers,
    parity::values::seeded_arguments_give_the_same_answers,
    parity::values::the_same_faults_end_the_server,
    parity::world::entities_act_alike,
    parity::world::as_many_models_fit,
    parity::world::odd_names_change_the_level_alike,
    parity::clients::messages_arrive_alike,
    parity::clients::commands_and_chat_act_alike,
    parity::clients::clients_come_and_go_alike,
];

const BASE: &str = include_str!("base.qc");
/// With equal bounds, frames are of one length whatever the wall clock does.
const STEADY_FRAMES: &str = "sv_mintic 0.02\nsv_maxtic 0.02\n";

/// A folder with a probe as its mod, on the map `room`.
fn folder(probe: &str, room: &Room) -> Result<GameFolder> {
    let defines = if probe.contains("ClientConnect") { "#define HAS_CLIENTS\n" } else { "" };
    let folder = GameFolder::new()?;
    folder.add("qwprogs.dat", compile(&format!("{defines}{BASE}\n{probe}"))?)?;
    folder.add("maps/room.bsp", room.to_bsp())?;
    Ok(folder)
}

/// What a probe has printed after an `@`.
fn answers(server: &Mvdsv) -> Result<Vec<String>> {
    let log = server.log()?;
    Ok(log.lines().filter_map(|line| Some(line.split_once('@')?.1.to_owned())).collect())
}

/// Waits for a probe to say that it is done, and gives its answers up to then.
fn final_answers(server: &Mvdsv) -> Result<Vec<String>> {
    server.wait_for("@done")?;
    Ok(answers(server)?.into_iter().take_while(|line| !line.starts_with("done")).collect())
}

/// Fails unless both ways of running give the same lines, and gives those.
fn compare(run: impl Fn(Runner) -> Result<Vec<String>>) -> Result<Vec<String>> {
    let (theirs, ours) = (run(Runner::Interpreter)?, run(Runner::Module)?);
    let pairs = (0..theirs.len().max(ours.len())).map(|line| (theirs.get(line), ours.get(line)));
    let differences: Vec<_> = pairs
        .filter(|(theirs, ours)| theirs != ours)
        .take(12)
        .map(|(theirs, ours)| format!("interpreter: {theirs:?}\n     module: {ours:?}"))
        .collect();
    ensure!(differences.is_empty(), "the first differences:\n{}", differences.join("\n"));
    Ok(ours)
}

/// Guards against a probe that agrees only because it never ran.
fn expect(lines: &[String], wanted: &[&str]) -> Result<()> {
    let missing = wanted.iter().find(|wanted| !lines.iter().any(|line| line.contains(**wanted)));
    ensure!(missing.is_none(), "no {missing:?} in:\n{}", lines.join("\n"));
    Ok(())
}

fn every_builtin_is_probed() -> Result<()> {
    let probes = [values::calls(1).join("\n"), values::FAULTS.join("\n")].join("\n")
        + include_str!("world.qc")
        + include_str!("clients.qc")
        + include_str!("world.rs");
    let declarations = BASE.lines().filter_map(|line| line.split_once(" = #"));
    let names: Vec<_> = declarations.filter_map(|(head, _)| head.rsplit(' ').next()).collect();
    // That is all of mvdsv's table but `break`, which crashes it.
    assert_eq!(names.len(), 92);
    let unused: Vec<_> =
        names.iter().filter(|name| !probes.contains(&format!("{name}("))).collect();
    ensure!(unused.is_empty(), "no probe calls {unused:?}");
    Ok(())
}
