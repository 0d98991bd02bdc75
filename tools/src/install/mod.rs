//! `multiprogs install`: puts the module and addons into an mvdsv game folder, and takes them out.

mod package;
mod record;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use multiprogs_game::{ADDON_CVARS, addon_cvars};
use multiprogs_sim::files::{Base, GameFiles, ending_in_name};

use self::package::Item;
use self::record::{Record, Standing};
use crate::merge;
use crate::output::write_whole;

/// The library that mvdsv loads unless `sv_progsname` names another.
const USUAL_NAME: &str = "qwprogs";

/// Puts the module and addons into an mvdsv game folder, and prints the line that starts the server
#[derive(clap::Args)]
pub struct Args {
    /// The mod's folder, such as qw
    #[arg(value_name = "GAMEDIR")]
    folder: PathBuf,
    /// An addon to install: a file, or one of ours such as bots.dat
    #[arg(long = "addon", value_name = "FILE", num_args = 1..)]
    addons: Vec<PathBuf>,
    /// The built module [default: the one that came with this command]
    #[arg(long, value_name = "FILE")]
    module: Option<PathBuf>,
    /// Installs the module as NAME.so, to leave another qwprogs.so in place [default: as last time,
    /// or qwprogs]
    #[arg(long, value_parser = library_name)]
    name: Option<String>,
    /// For a player: merges the addons into the mod's progs, for any engine, and installs no module
    #[arg(long, conflicts_with_all = ["module", "name"])]
    merge: bool,
    /// With --merge: installs nothing unless this engine has all that the addons use
    #[arg(long = "for", value_name = "ENGINE", requires = "merge", ignore_case = true)]
    #[arg(value_parser = merge::engine_parser())]
    engine: Option<&'static multiprogs_merge::Engine>,
    /// Removes what was installed
    #[arg(long, visible_alias = "uninstall", conflicts_with_all = ["addons", "module", "name"])]
    undo: bool,
}

fn library_name(name: &str) -> Result<String, &'static str> {
    let is_plain = !name.is_empty() && package::plain_name(name) == name;
    is_plain.then(|| name.to_owned()).ok_or("use only letters, digits, dots and underscores")
}

pub fn run(args: Args) -> Result<ExitCode> {
    ensure!(args.folder.is_dir(), "{}: no such folder", args.folder.display());
    let record = Record::read(&args.folder)?;
    if args.undo {
        let was_merged = merge::install::undo(&args.folder)?;
        ensure!(was_merged || !args.merge, "{}: nothing was merged here", args.folder.display());
        if !was_merged || !(args.merge || record.names().is_empty()) {
            undo(record)?
        }
    } else if args.merge {
        ensure!(!args.addons.is_empty(), "name the addons to merge with --addon");
        merge::install::install(&args.folder, &args.addons, args.engine)?
    } else {
        install(&args, record)?
    }
    Ok(ExitCode::SUCCESS)
}

/// Checks everything before it writes anything.
fn install(args: &Args, mut record: Record) -> Result<()> {
    let name = args.name.clone().or_else(|| record.module()).unwrap_or(USUAL_NAME.to_owned());
    let mut items = vec![package::module(args.module.as_deref(), &name)?];
    let mut addons = record.addons();
    for path in &args.addons {
        let (addon, lines) = package::addon(path, &args.folder)?;
        if let Some(other) = items.iter().find(|other| other.name == addon.name) {
            ensure!(other.bytes == addon.bytes, "two addons would both be {}", addon.name);
            continue;
        }
        if !addons.contains(&addon.name) {
            addons.push(addon.name.clone());
        }
        items.extend([addon].into_iter().chain(lines));
    }
    ensure!(addons.len() <= ADDON_CVARS, "a server starts with at most {ADDON_CVARS} addons");
    let start = start_line(&args.folder, &name, &addons)?;
    let changes = changes(&record, &items)?;

    // The record comes first, so that whatever follows can be undone.
    items.iter().for_each(|item| record.add(item));
    record.save()?;
    let mut out = io::stdout().lock();
    for item in changes {
        let path = record.path(&item.name);
        write_whole(&path, &item.bytes)
            .with_context(|| format!("cannot write {}", path.display()))?;
        writeln!(out, "installed {}", path.display())?;
    }
    Ok(writeln!(out, "Start the server with:\n{start}")?)
}

/// The items that must be written.
fn changes<'a>(record: &Record, items: &'a [Item]) -> Result<Vec<&'a Item>> {
    let mut changes = Vec::new();
    for item in items {
        let path = record.path(&item.name);
        if fs::read(&path).is_ok_and(|bytes| bytes == item.bytes) {
            continue;
        }
        if record.standing(&item.name) == Standing::Foreign {
            let other_name =
                if item.name.ends_with(".so") { ", or add --name multiprogs" } else { "" };
            bail!(
                "{} is not ours, so nothing was installed; move it away{other_name}",
                path.display()
            );
        }
        changes.push(item);
    }
    Ok(changes)
}

fn undo(record: Record) -> Result<()> {
    let names = record.names();
    ensure!(!names.is_empty(), "{}: nothing was installed here", record.path("").display());
    let mut report = String::new();
    for name in names {
        let path = record.path(&name);
        match record.standing(&name) {
            Standing::Absent => {}
            Standing::Foreign if record.is_borrowed(&name) => {}
            Standing::Foreign => report += &format!("kept {}, which has changed\n", path.display()),
            Standing::Ours => {
                fs::remove_file(&path)
                    .with_context(|| format!("cannot remove {}", path.display()))?;
                report += &format!("removed {}\n", path.display());
            }
        }
    }
    record.remove()?;
    Ok(io::stdout().write_all(report.as_bytes())?)
}

fn start_line(folder: &Path, module: &str, addons: &[String]) -> Result<String> {
    let folder = ending_in_name(folder)?;
    let game = folder.file_name().context("a game folder cannot be the root")?.to_string_lossy();
    let base = folder.parent().unwrap_or(Path::new("/")).to_string_lossy();
    let mut line = format!("mvdsv -basedir {} -game {} -progtype 1", quoted(&base), quoted(&game));
    if module != USUAL_NAME {
        line += &format!(" +set sv_progsname {module}");
    }
    // Like mvdsv's search, except that it leaves out `qw`, whose mod would hide a NetQuake one.
    let files = GameFiles::open(&folder, Base::Id1)?;
    if files.load(b"qwprogs.dat")?.is_none() && files.load(b"progs.dat")?.is_some() {
        line += " +set multiprogs_main progs.dat";
    }
    for (cvar, name) in addon_cvars().zip(addons) {
        line += &format!(" +set {cvar} {name}");
    }
    if addons.iter().any(|name| name == "bots.dat") {
        line += " +set bots 4";
    }
    let maps = GameFiles::open(&folder, Base::Qw)?.maps();
    let mut usable = maps.iter().filter(|map| package::plain_name(map) == **map);
    let map = usable.clone().find(|map| map.contains("dm")).or_else(|| usable.next());
    Ok(format!("{line} +map {}", map.map_or("start", String::as_str)))
}

/// A word for the shell.
fn quoted(word: &str) -> String {
    let is_plain = word.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
