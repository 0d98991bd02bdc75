//! `multiprogs install --merge`: puts a merged progs into a player's game folder, in an archive of
//! its own that the engine prefers, and takes it out again.

use std::fs;
use std::io::{self, Cursor, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use multiprogs_compiler::Disk;
use multiprogs_dat::Family;
use multiprogs_merge::Engine;
use multiprogs_sim::files::{ProgsFile, archives_holding, open_progs_ignoring, pak};
use multiprogs_vm::SpawnOrder;
use zip::write::SimpleFileOptions;

use crate::output::write_whole;

/// The file by which our archives are known. It lists the addons.
const MARKER: &str = "multiprogs.merged";
/// Engines that read pk3s prefer the last in the alphabet.
const PK3: &str = "zzz_multiprogs.pk3";
/// DarkPlaces prefers a loose file to any pak, so for it the progs has this name too.
const SECOND_NAME: &str = "merged.dat";

/// The progs that a game folder has without anything that we installed. If it has one for
/// each game, `game` says which.
pub fn original(folder: &Path, game: Family) -> Result<ProgsFile> {
    let name = if game == Family::QuakeWorld { "qwprogs.dat" } else { "progs.dat" };
    Ok(open_progs_ignoring(folder, MARKER, name)?)
}

/// Quake's own folder stands for `id1`, as engines look for no files in it.
fn game_folder(folder: &Path) -> PathBuf {
    Some(Disk::default().locate(&folder.join("id1")))
        .filter(|it| it.is_dir())
        .unwrap_or(folder.into())
}

pub fn install(folder: &Path, addons: &[PathBuf], engine: Option<&Engine>) -> Result<()> {
    let folder = &game_folder(folder);
    let main = original(folder, engine.map_or(Family::NetQuake, |engine| engine.family))?;
    let (name, origin) = (main.name.clone(), PathBuf::from(&main.file.origin));
    let merged = super::merge(main, folder, addons, SpawnOrder::First)?;
    let verdict = super::verdict(&merged, engine)?;

    let (dat, lines) = (merged.progs.to_bytes(&name)?, merged.progs.lines_to_bytes());
    let list: String = addons.iter().map(|addon| format!("{}\n", addon.display())).collect();
    let lines_name = name.replace(".dat", ".lno");
    let mut files = vec![(MARKER, list.as_bytes()), (&name, &dat), (&lines_name, &lines)];
    let holder = origin.parent().unwrap_or(&origin);
    let needs_second = holder == folder && merged.progs.family() == Some(Family::NetQuake);
    files.extend(needs_second.then_some((SECOND_NAME, &dat[..])));

    let (ours, mut paks) = (archives_holding(folder, MARKER)?, numbered_paks(folder));
    while paks.pop_if(|last| ours.contains(last)).is_some() {}
    let is_beyond_paks =
        holder.parent() == Some(folder) && holder.is_file() && !paks.iter().any(|it| it == holder);
    let (path, bytes) = match is_beyond_paks {
        true => (folder.join(PK3), pk3(&files)?),
        false => (pak_path(folder, paks.len()), pak(&files)),
    };
    ensure!(
        ours.contains(&path) || !path.exists(),
        "{} is not ours, so nothing was installed; move it away",
        path.display()
    );
    write_whole(&path, &bytes)?;
    remove(folder, ours.into_iter().filter(|old| *old != path).collect())?;

    let mut out = io::stdout().lock();
    write!(out, "installed {}, merged from {}\n{verdict}", path.display(), origin.display())?;
    if needs_second {
        writeln!(
            out,
            "DarkPlaces prefers the loose {name}, so start it with +sv_progs {SECOND_NAME}"
        )?;
    }
    Ok(writeln!(out, "Start the game as usual. `multiprogs install --undo` takes this away.")?)
}

/// Returns whether there was anything to take away.
pub fn undo(folder: &Path) -> Result<bool> {
    let folder = &game_folder(folder);
    let ours = archives_holding(folder, MARKER)?;
    let is_any = !ours.is_empty();
    remove(folder, ours)?;
    Ok(is_any)
}

/// Engines stop at the first number that has no pak, so one of ours that others follow stays, empty.
fn remove(folder: &Path, ours: Vec<PathBuf>) -> Result<()> {
    let mut report = String::new();
    for path in ours.iter().rev() {
        let context = || format!("cannot remove {}", path.display());
        if numbered_paks(folder).iter().rev().skip(1).any(|pak| pak == path) {
            write_whole(path, &pak(&[(MARKER, b"")]))?;
            report += &format!("emptied {}, whose number later paks need\n", path.display());
        } else {
            fs::remove_file(path).with_context(context)?;
            report += &format!("removed {}\n", path.display());
        }
    }
    Ok(io::stdout().write_all(report.as_bytes())?)
}

/// In whatever letter case the folder has it.
fn pak_path(folder: &Path, number: usize) -> PathBuf {
    let name = format!("pak{number}.pak");
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let found = entries.map(|entry| entry.file_name()).filter(|it| it.eq_ignore_ascii_case(&name));
    folder.join(found.max().unwrap_or(name.clone().into()))
}

/// `pak0.pak` and those after it, up to the first gap.
fn numbered_paks(folder: &Path) -> Vec<PathBuf> {
    (0..).map(|number| pak_path(folder, number)).take_while(|path| path.is_file()).collect()
}

fn pk3(files: &[(&str, &[u8])]) -> Result<Vec<u8>> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(name, SimpleFileOptions::default())?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}
