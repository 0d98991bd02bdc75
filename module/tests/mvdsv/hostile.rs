//! Mods that do their worst. They may end the map with an error of ours, and nothing else.

use anyhow::{Context, Result, ensure};
use multiprogs_dat::Family::{NetQuake, QuakeWorld};
use multiprogs_dat::Progs;
use multiprogs_harness::quakeworld::Client;
use multiprogs_harness::{Mvdsv, Runner, Test, eventually, mutate, tests};

use crate::support::*;

pub const TESTS: &[Test] =
    tests![wild_values_in_any_field_are_survived, mutated_mods_crash_nothing];

fn wild_values_in_any_field_are_survived() -> Result<()> {
    for seed in 0..rounds(2) {
        let family = [QuakeWorld, NetQuake][seed as usize % 2];
        let folder = small_mod(family, include_str!("qc/chaos.qc"))?;
        let config = format!("set seed {seed}\nsv_antilag {}", seed / 2 % 3);
        let (server, mut client) = play(&folder, Runner::Module, &config)?;
        client.input.impulse = 1;
        let survived = eventually("the end", || {
            // The mod may well get the client kicked, or show it a model that does not exist.
            let _ = client.frame();
            ensure!(server.exit_status()?.is_none(), "{:?}", server.exit_status()?);
            Ok(server.log()?.find("survived"))
        });
        survived.with_context(|| format!("seed {seed}: {}", server.log().unwrap_or_default()))?;
    }
    Ok(())
}

fn mutated_mods_crash_nothing() -> Result<()> {
    let mut played = 0;
    for seed in 0..rounds(8) {
        let family = [QuakeWorld, NetQuake][seed as usize % 2];
        let name = main_name(family);
        let mut progs = Progs::read(name, bundled(name)?)?;
        let mut random = fastrand::Rng::with_seed(seed);
        for _ in 0..random.usize(1..32) {
            let mut mutant = progs.clone();
            mutate(&mut mutant, &mut random);
            if mutant.check(name).is_ok() && mutant.to_bytes(name).is_ok() {
                progs = mutant;
            }
        }
        let bytes = progs.to_bytes(name)?;
        let folder = deathmatch(family)?;
        let config = "set addon0 bots.dat\nset bots 4\nset multiprogs_budget 3000000";
        let server = folder.add(name, bytes)?.launch(Runner::Module, "room", config)?;
        played += u32::from(play_a_little(&server).is_ok());
        // It must answer, unless it has gone.
        if server.console("").is_err() {
            let (status, log) = (server.exit_status()?, server.log()?);
            let is_ours = log.contains("] error: ") && !log.contains("internal error");
            ensure!(
                status.and_then(|it| it.code()) == Some(1) && is_ours,
                "seed {seed}: {status:?}\n{log}"
            );
        }
    }
    println!("{played} mutants were played");
    ensure!(played > 0, "no mutant got as far as a player");
    Ok(())
}

fn play_a_little(server: &Mvdsv) -> Result<()> {
    server.console("")?;
    let mut client = Client::join(server.port, "tester")?;
    client.input.attack = true;
    client.input.forward = 200;
    client.play(30)
}
