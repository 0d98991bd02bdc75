//! `multiprogs build`: finds the project, compiles it, prints the diagnostics, writes the files.

mod flags;
pub mod output;
mod watch;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use multiprogs_compiler::{Build, Diagnostic, Disk, Memory, Options, Severity, compile};
use multiprogs_dat::Progs;
use multiprogs_sim::files::{GameFile, ProgsFile};

pub use self::flags::{options_from, respell};
use self::watch::Watched;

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
    /// Builds again whenever a source is saved, until you press Ctrl-C
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    flags: flags::Flags,
}

/// The default settings, under which `#include` also finds the headers that come with multiprogs.
pub fn default_options() -> Options<'static> {
    Options { headers: Memory(multiprogs_progs::HEADERS), ..Options::default() }
}

/// Whether a path names QuakeC source, which commands that take a progs build for themselves.
pub fn is_source(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["qc", "src"].iter().any(|source| extension.eq_ignore_ascii_case(source))
}

/// Builds a source with the default settings and prints its diagnostics. It writes no file.
pub fn in_memory(project: &Path) -> Result<ProgsFile> {
    let build = compile(project, &Disk::default(), &default_options());
    let progs = report(&build, project, false)?;
    let path = build.output.clone().unwrap_or_else(|| project.with_extension("dat"));
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let file = |bytes| GameFile { origin: project.display().to_string(), bytes };
    Ok(ProgsFile {
        file: file(progs.to_bytes(&name)?),
        lines: Some(file(progs.lines_to_bytes())),
        name,
    })
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (project, options) = (find_project(&args, &Disk::default())?, args.flags.options()?);
    loop {
        let files = Watched::default();
        let outcome = build_all(&project, &files, &options, &args);
        if !args.watch {
            return outcome.map(|()| ExitCode::SUCCESS);
        }
        if let Err(error) = outcome {
            writeln!(io::stderr(), "error: {error:#}")?;
        }
        writeln!(io::stdout(), "Watching for changes.")?;
        files.wait_for_change();
    }
}

/// Builds a project, and then those that it names with `#pragma sourcefile`, each once.
fn build_all(first: &Path, files: &Watched, options: &Options, args: &Args) -> Result<()> {
    let (mut projects, mut done) = (vec![first.to_owned()], 0);
    let identity = |path: &Path| files.disk.locate(path).canonicalize().ok();
    while let Some(project) = projects.get(done).cloned() {
        let build = compile(&project, files, options);
        for other in &build.subprojects {
            if identity(other).is_none()
                || projects.iter().all(|it| identity(it) != identity(other))
            {
                projects.push(other.clone());
            }
        }
        done += 1;
        if build.progs.as_ref().is_some_and(|progs| !has_code(progs))
            && !build.subprojects.is_empty()
            && projects.len() > 1
        {
            let _ = print(&build.diagnostics, args.short);
            continue;
        }
        ensure!(
            args.output.is_none() || done == projects.len(),
            "{} builds several progs, so -o cannot name the output",
            first.display()
        );
        finish(&build, &project, args, &files.disk)?;
    }
    Ok(())
}

/// Prints the diagnostics, and gives the progs if there is one.
fn report<'a>(build: &'a Build, project: &Path, short: bool) -> Result<&'a Progs> {
    // Nobody reading the diagnostics is no reason to lose the build.
    let _ = print(&build.diagnostics, short);
    let errors = || counted(count(build, Severity::Error), "error");
    let progs = build
        .progs
        .as_ref()
        .with_context(|| format!("{} was not built: {}", project.display(), errors()))?;
    ensure!(has_code(progs), "{} was not built: it has no function with a body", project.display());
    Ok(progs)
}

fn has_code(progs: &Progs) -> bool {
    progs.functions.iter().any(|function| function.code().is_some())
}

fn count(build: &Build, severity: Severity) -> usize {
    build.diagnostics.iter().filter(|diagnostic| diagnostic.severity == severity).count()
}

/// Reports on a build, and writes its files.
fn finish(build: &Build, project: &Path, args: &Args, disk: &Disk) -> Result<()> {
    let progs = report(build, project, args.short)?;
    let default = || output::default_path(project, build.output.as_deref(), disk);
    let path = args.output.clone().unwrap_or_else(default);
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
        counted(count(build, Severity::Warning), "warning"),
    )?;
    Ok(())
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
