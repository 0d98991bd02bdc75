//! `multiprogs build`: finds the project, compiles it, prints the diagnostics, writes the files.

mod flags;
mod output;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use multiprogs_compiler::{Diagnostic, Disk, Memory, Options, Severity, compile};

pub use self::flags::{options_from, respell};

/// Compiles QuakeC: a progs.src, a folder that holds one, or one .qc file.
///
/// It takes fteqcc's flags as they are usually typed: -O2 -Tfte -DNAME=1 -Wall -src DIR.
#[derive(clap::Args)]
pub struct Args {
    /// What to compile [default: progs.src]
    path: Option<PathBuf>,
    /// Where to write the progs, whatever the source says; the .lno goes beside it
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The folder that holds the project
    #[arg(long, value_name = "DIR")]
    src: Option<PathBuf>,
    /// The project file within that folder
    #[arg(long, value_name = "FILE")]
    srcfile: Option<PathBuf>,
    /// Prints each diagnostic as one line, for editors
    #[arg(long, visible_alias = "one-line")]
    short: bool,
    #[command(flatten)]
    flags: flags::Flags,
}

/// The default settings, under which `#include` also finds the headers that come with multiprogs.
pub fn default_options() -> Options<'static> {
    Options { headers: Memory(multiprogs_progs::HEADERS), ..Options::default() }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let disk = Disk::default();
    let project = find_project(&args, &disk)?;
    let build = compile(&project, &disk, &args.flags.options()?);
    // Nobody reading the diagnostics is no reason to lose the build.
    let _ = print(&build.diagnostics, args.short);
    let count = |severity| {
        build.diagnostics.iter().filter(|diagnostic| diagnostic.severity == severity).count()
    };
    let Some(progs) = &build.progs else {
        bail!("{} was not built: {}", project.display(), counted(count(Severity::Error), "error"));
    };
    let path = args
        .output
        .unwrap_or_else(|| output::default_path(&project, build.output.as_deref(), &disk));
    output::write(progs, &path, &build.sources)?;
    writeln!(
        io::stdout(),
        "{}: {}, CRC {}, {}, {}, {}, {}",
        path.display(),
        progs.format,
        progs.crc,
        counted(progs.functions.len() - 1, "function"),
        counted(progs.statements.len(), "statement"),
        counted(progs.globals.len(), "global"),
        counted(count(Severity::Warning), "warning"),
    )?;
    Ok(ExitCode::SUCCESS)
}

fn find_project(args: &Args, disk: &Disk) -> Result<PathBuf> {
    let path = disk
        .locate(&[&args.src, &args.path, &args.srcfile].into_iter().flatten().collect::<PathBuf>());
    if !path.as_os_str().is_empty() && !path.is_dir() {
        return Ok(path);
    }
    let project = disk.locate(&path.join("progs.src"));
    let folder = if path.as_os_str().is_empty() { Path::new(".") } else { &path };
    ensure!(
        project.exists(),
        "{} has no progs.src; name a .src or .qc file to build",
        folder.display()
    );
    Ok(project)
}

fn print(diagnostics: &[Diagnostic], short: bool) -> io::Result<()> {
    let mut out = BufWriter::new(io::stderr().lock());
    for diagnostic in diagnostics {
        if short {
            writeln!(out, "{diagnostic}")
        } else {
            writeln!(out, "{}", diagnostic.in_full())
        }?;
    }
    out.flush()
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
