//! `multiprogs install`: puts the module and addons into an mvdsv game folder, and takes them out.

mod configs;
mod package;
mod record;
mod start;

use std::env::consts::DLL_SUFFIX;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use multiprogs_game::Staged;

use self::package::Item;
use self::record::{Record, Standing};
use self::start::Site;
use crate::merge;
use crate::output::write_whole;
use crate::platform::is_locked;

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
    /// Installs the module as NAME.so or NAME.dll, to leave another qwprogs in place [default: as last time,
    /// or what the folder's configs load]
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
    remove_leftovers(&args.folder)?;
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

/// Removes the half-written files of an `install` that was killed.
fn remove_leftovers(folder: &Path) -> Result<()> {
    let entries =
        fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let mut leftovers = entries.flatten().filter(|entry| Staged::is_temporary(&entry.file_name()));
    leftovers.try_for_each(|entry| remove(&entry.path()))
}

fn remove(path: &Path) -> Result<()> {
    fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))
}

/// Checks everything before it writes anything.
fn install(args: &Args, mut record: Record) -> Result<()> {
    let site = Site::survey(&args.folder)?;
    if record.standing(&site.library()) != Standing::Ours {
        site.check_mod()?;
    }
    let name = args.name.clone().or_else(|| record.module()).unwrap_or_else(|| site.module_name());
    let mut items = vec![package::module(args.module.as_deref(), &name)?];
    let mut addons = record.addons();
    for path in &args.addons {
        let (addon, lines) = package::addon(path, &args.folder)?;
        ensure!(
            !site.is_mod_name(&addon.name, &name),
            "{}: mvdsv would take an addon of this name for the mod",
            path.display()
        );
        if let Some(other) = items.iter().find(|other| other.name == addon.name) {
            ensure!(other.bytes == addon.bytes, "two addons would both be {}", addon.name);
            continue;
        }
        if !addons.contains(&addon.name) {
            addons.push(addon.name.clone());
        }
        items.extend([addon].into_iter().chain(lines));
    }
    let start = site.start_line(&name, &addons)?;
    let changes = changes(&record, &items)?;

    // The record comes first, so that whatever follows can be undone.
    items.iter().for_each(|item| record.add(item));
    record.save()?;
    let mut out = io::stdout().lock();
    for item in changes {
        let path = record.path(&item.name);
        write_whole(&path, &item.bytes)?;
        writeln!(out, "installed {}", path.display())?;
    }
    site.note().map_or(Ok(()), |note| writeln!(out, "{note}"))?;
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
                if item.name.ends_with(DLL_SUFFIX) { ", or add --name multiprogs" } else { "" };
            bail!(
                "{} is not ours, so nothing was installed; move it away{other_name}",
                path.display()
            );
        }
        check_unlocked(&path)?;
        changes.push(item);
    }
    Ok(changes)
}

fn check_unlocked(path: &Path) -> Result<()> {
    ensure!(!is_locked(path), "{} is in use; stop the server first", path.display());
    Ok(())
}

fn undo(record: Record) -> Result<()> {
    let names = record.names();
    ensure!(!names.is_empty(), "{}: nothing was installed here", record.path("").display());
    names.iter().try_for_each(|name| check_unlocked(&record.path(name)))?;
    let mut report = String::new();
    for name in names {
        let path = record.path(&name);
        match record.standing(&name) {
            Standing::Absent => {}
            Standing::Foreign if record.is_borrowed(&name) => {}
            Standing::Foreign => report += &format!("kept {}, which has changed\n", path.display()),
            Standing::Ours => {
                remove(&path)?;
                report += &format!("removed {}\n", path.display());
            }
        }
    }
    record.remove()?;
    Ok(io::stdout().write_all(report.as_bytes())?)
}
