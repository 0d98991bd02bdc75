//! Merged progs on real engines, each with its own interpreter.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use libtest_mimic::{Arguments, Trial};
use multiprogs_dat::Progs;
use multiprogs_harness::{
    GameFolder, Runner, Server, eventually, find_program, private_port, real_maps,
};
use tempfile::TempDir;

const MAP: &str = "lqdm2";
const OURS: [&str; 5] =
    ["instagib.dat", "warden.dat", "grapple.dat", "lives.dat", "nomonsters.dat"];

fn main() -> ExitCode {
    let trial = |name, program, test: fn() -> Result<()>| {
        Trial::test(format!("{program}: {name}"), move || {
            test().map_err(|it| format!("{it:?}").into())
        })
        .with_ignored_flag(real_maps().is_none())
    };
    let trials = vec![
        trial("our addons work", "quakespasm", || our_addons_work(&Game::new()?.quakespasm()?)),
        trial("our addons work", "darkplaces", || our_addons_work(&Game::new()?.darkplaces()?)),
        trial("our addons work", "mvdsv", on_mvdsv),
        trial("a saved game keeps its hooks", "darkplaces", saved_hooks),
    ];
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn beside(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/engines").join(name)
}

fn map() -> Result<Vec<u8>> {
    Ok(fs::read(real_maps().context("no maps")?.join(format!("{MAP}.bsp")))?)
}

/// Merges as a player would, with our own mod as the game's.
fn install(folder: &Path, main: &str, addons: &[&str], probe: &str) -> Result<()> {
    let dat = multiprogs_progs::find(main).context("no such mod")?.dat;
    fs::write(folder.join("pak0.pak"), multiprogs_sim::files::pak(&[(main, dat)]))?;
    let mut command = Command::new(env!("CARGO_BIN_EXE_multiprogs"));
    command.arg("install").arg(folder).args(["--merge", "--addon"]).args(addons).arg(beside(probe));
    let output = command.output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}

/// A NetQuake game, with the least that engines start with.
struct Game(TempDir);

/// The folder must outlive the server.
struct Running(Server, #[expect(dead_code)] TempDir);

impl Game {
    fn new() -> Result<Game> {
        Game::with(&OURS, "player.qc")
    }

    fn with(addons: &[&str], probe: &str) -> Result<Game> {
        let (base, map) = (TempDir::new()?, map()?);
        let data =
            env::var_os("MULTIPROGS_QUAKESPASM").context("MULTIPROGS_QUAKESPASM is not set")?;
        let given = |name| fs::read(Path::new(&data).join(name));
        let add = |name: &str, bytes: &[u8]| {
            let path = base.path().join("id1").join(name);
            fs::create_dir_all(path.parent().unwrap_or(&path)).and_then(|()| fs::write(path, bytes))
        };
        for name in ["gfx.wad", "gfx/pop.lmp"] {
            add(name, &given(name)?)?;
        }
        add(&format!("maps/{MAP}.bsp"), &map)?;
        // Every model that is precached must exist, but any model will do.
        let model = given("progs/player.mdl")?;
        for bundled in multiprogs_progs::PROGS {
            let strings = Progs::read(bundled.name, bundled.dat)?.strings;
            for name in String::from_utf8_lossy(&strings).split('\0') {
                if name.starts_with("progs/") || name.starts_with("maps/b_") {
                    add(name, &model)?;
                }
            }
        }
        install(&base.path().join("id1"), "progs.dat", addons, probe)?;
        Ok(Game(base))
    }

    fn start(self, program: &str, arguments: &str) -> Result<Running> {
        let mut command = Command::new("stdbuf");
        // QuakeSpasm would keep its output in a buffer.
        command.arg("-oL").arg(find_program(program)?);
        command.current_dir(self.0.path()).env("HOME", self.0.path());
        command.args(["-basedir", ".", "-ip", "127.0.0.1", "-port", &private_port()?.to_string()]);
        command.args(arguments.split(' ')).args(["+developer", "1", "+coop", "1", "+map", MAP]);
        Ok(Running(Server::start(&mut command)?, self.0))
    }

    fn quakespasm(self) -> Result<Running> {
        self.start("quakespasm", "-dedicated 4")
    }

    fn darkplaces(self) -> Result<Running> {
        self.start("darkplaces-server", "+sv_public 0 +net_address_ipv6 ::1 +maxplayers 4")
    }
}

fn check_reports(server: &Server, addons: &[&str]) -> Result<()> {
    let log = server.wait_for("@ done")?;
    let works = |addon: &&str| log.contains(&format!("@ {} works", addon.replace(".dat", "")));
    ensure!(addons.iter().all(works), "{log}");
    Ok(())
}

fn our_addons_work(running: &Running) -> Result<()> {
    check_reports(&running.0, &OURS)
}

fn on_mvdsv() -> Result<()> {
    let folder = GameFolder::new()?;
    folder.add(&format!("maps/{MAP}.bsp"), map()?)?;
    install(&folder.path(""), "qwprogs.dat", &OURS, "player.qc")?;
    let mvdsv = folder.serve(Runner::Interpreter, MAP, "developer 1\ncoop 1")?;
    check_reports(&mvdsv, &OURS)
}

fn saved_hooks() -> Result<()> {
    const HOOKED: &str = "@ 673 counting";
    let running = Game::with(&["grapple.dat"], "late_hook.qc")?.darkplaces()?;
    let server = &running.0;
    let comes_after = |command: &str, wanted: &str| {
        server.console(command)?;
        let start = server.log()?.len();
        eventually(wanted, || Ok(server.log()?[start..].contains(wanted).then_some(())))
            .with_context(|| server.log().unwrap_or_default())
    };
    server.wait_for("@ 300\n")?;
    comes_after("scratch1 1", HOOKED)?;
    server.console("save hooked")?;
    comes_after(&format!("map {MAP}"), "@ 300\n")?;
    // A loaded game stays paused until a player joins.
    server.console("load hooked")?;
    comes_after("pause", HOOKED)
}
