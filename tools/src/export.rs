//! `multiprogs export`: writes out the files that are built into the command.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use multiprogs_progs::{HEADERS, PROGS};

use crate::output::write_whole;

/// Writes our mod, its arena, our addons and the addon headers into a folder.
#[derive(clap::Args)]
pub struct Args {
    /// Where they go; it is made if it does not exist
    folder: PathBuf,
    /// Replaces files that are already there
    #[arg(long)]
    force: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let arena = multiprogs_sim::arena::bsp();
    let progs = PROGS.iter().flat_map(|progs| {
        [(progs.name.into(), progs.dat), (Path::new(progs.name).with_extension("lno"), progs.lines)]
    });
    let headers = HEADERS.iter().map(|&(name, text)| (Path::new("include").join(name), text));
    let map = (Path::new("maps/arena.bsp").to_owned(), &arena[..]);
    let files: Vec<_> = progs
        .chain(headers)
        .chain([map])
        .map(|(name, contents)| (args.folder.join(name), contents))
        .collect();
    for (path, contents) in &files {
        let differs = fs::read(path).is_ok_and(|existing| existing != *contents);
        ensure!(
            args.force || !differs,
            "{} exists already; choose another folder, or pass --force",
            path.display()
        );
    }
    for (path, contents) in &files {
        write_whole(path, contents)?;
    }
    writeln!(io::stdout(), "wrote {} files to {}", files.len(), args.folder.display())?;
    Ok(ExitCode::SUCCESS)
}
