//! `multiprogs merge`: a mod and its addons as one plain progs, for engines that load no addons.

pub mod install;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use multiprogs_dat::Family;
use multiprogs_merge::{Engine, Merged, Shortcoming};
use multiprogs_sim::files::ProgsFile;
use multiprogs_vm::{Config, EngineKind, SpawnOrder, Vm};

use crate::files::{NamedFiles, find_file, open_mod};
use crate::palette::printable;

/// Merges addons into a mod, as one progs.dat that any Quake engine runs
#[derive(clap::Args)]
pub struct Args {
    /// The mod: a progs file, a game folder, a pak or a pk3
    progs: PathBuf,
    /// An addon: a file, or one of ours such as grapple.dat. The last one's hooks run first
    #[arg(long = "addon", value_name = "FILE", num_args = 1..)]
    addons: Vec<PathBuf>,
    /// The merged progs. Its line numbers go beside it, as a .lno
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Writes nothing unless this engine has all that the addons use
    #[arg(long = "for", value_name = "ENGINE", value_parser = engine_parser(), ignore_case = true)]
    engine: Option<&'static Engine>,
    /// Which progs spawns a class of entity that several have; FTE takes the last
    #[arg(long, default_value = "first", value_parser = ["first", "last"], hide_short_help = true)]
    spawn_order: String,
}

pub fn engine_parser() -> impl TypedValueParser<Value = &'static Engine> {
    PossibleValuesParser::new(Engine::ALL.iter().map(|engine| engine.name)).try_map(|name| {
        Engine::ALL.iter().find(|it| it.name.eq_ignore_ascii_case(&name)).ok_or("no such engine")
    })
}

pub fn run(args: Args) -> Result<ExitCode> {
    let game = args.engine.map_or(Family::QuakeWorld, |engine| engine.family);
    let main = if args.progs.is_dir() {
        install::original(&args.progs, game)?
    } else {
        open_mod(&args.progs)?
    };
    let real = |path: &Path| find_file(path)?.canonicalize().ok();
    let inputs = args.addons.iter().flat_map(|path| [path.clone(), path.with_extension("dat")]);
    let inputs = inputs.chain(["progs.dat", "qwprogs.dat"].map(|name| args.progs.join(name)));
    let mut inputs = inputs.chain([args.progs.clone(), main.file.origin.clone().into()]);
    if let Some(output) = real(&args.output) {
        ensure!(
            !inputs.any(|input| real(&input).is_some_and(|input| input == output)),
            "{} is one of the files to merge; name another output, or use `install --merge`",
            args.output.display()
        );
    }
    let order = if args.spawn_order == "last" { SpawnOrder::Last } else { SpawnOrder::First };
    let merged = merge(main, &args.progs, &args.addons, order)?;
    let verdict = verdict(&merged, args.engine)?;
    crate::build::output::write(&merged.progs, &args.output, &[])?;
    let globals = merged.progs.globals.len();
    write!(io::stdout(), "wrote {}, with {globals} globals\n{verdict}", args.output.display())?;
    Ok(ExitCode::SUCCESS)
}

/// Merges addons into a mod of the game at `game`, and shows the warnings.
fn merge(main: ProgsFile, game: &Path, addons: &[PathBuf], order: SpawnOrder) -> Result<Merged> {
    let mut files = NamedFiles::in_game(Some(main), &[game.to_owned()])?;
    let addons = addons.iter().map(|path| files.addon(path)).collect::<Result<Vec<_>>>()?;
    let NamedFiles { library, main, .. } = files;
    let config = Config { spawn_order: order, engine: EngineKind::Reference, ..Config::default() };
    let vm = Vm::new(config, move |name: &str| library.read_progs(name), &main)?;
    let merged = multiprogs_merge::merge(&vm, &addons);
    let merged = merged.map_err(|error| anyhow::Error::msg(printable(error.to_string())))?;
    for warning in &merged.warnings {
        writeln!(io::stderr(), "warning: {}", printable(warning))?;
    }
    Ok(merged)
}

/// What to tell of the engines. It is an error if the one that was asked for cannot run the progs.
fn verdict(merged: &Merged, wanted: Option<&Engine>) -> Result<String> {
    let list = |shortcomings: &[Shortcoming]| -> String {
        shortcomings.iter().map(|it| format!("\n  {}", printable(it.to_string()))).collect()
    };
    let (mut able, mut others) = (Vec::new(), String::new());
    let known = Engine::ALL.iter().filter(|engine| wanted.is_none() && engine.plays(merged));
    for engine in known.chain(wanted) {
        let (name, shortcomings) = (engine.name, engine.shortcomings(merged));
        let reasons = list(&shortcomings);
        if shortcomings.is_empty() {
            able.push(name);
        } else if !shortcomings.iter().any(|it| it.is_certain) {
            others += &format!(
                "On {name} it runs only if the addon asks checkextension first:{reasons}\n"
            );
        } else if wanted.is_some() {
            bail!(
                "{name} cannot run the result:{reasons}\nDo without these, or choose another engine"
            );
        } else {
            others += &format!("It does not run on {name}:{reasons}\n");
        }
    }
    let able =
        if able.is_empty() { String::new() } else { format!("It runs on {}.\n", able.join(", ")) };
    Ok(able
        + &others
        + "A merged addon has no isolation or reload: an error in it ends the game.\n")
}
