//! `multiprogs test`: finds cases, runs them and reports those that fail.

mod case;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use walkdir::WalkDir;

use self::case::Case;
use crate::options::VmOptions;

const CASE_FILE: &str = "case.toml";

/// Runs every case.toml below the given folders.
///
/// A case passes if the lines it prints that start with `OUT ` are those of its expected.txt.
#[derive(clap::Args)]
pub struct Args {
    /// Where to look for cases
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// Compile each case's .qc files and run those; nothing is written
    #[arg(long)]
    rebuild: bool,
    #[command(flatten)]
    vm: VmOptions,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let cases = args.folders.iter().map(|folder| find_cases(folder)).collect::<Result<Vec<_>>>()?;
    let cases = cases.concat();
    let check = |path: &Path| Case::read(path)?.check(&args.vm.config(), args.rebuild);
    let mut out = io::stdout().lock();
    let mut failed = 0;
    for path in &cases {
        if let Err(failure) = check(path) {
            failed += 1;
            let why = format!("{failure:#}").trim_end().replace('\n', "\n  ");
            // A reader that has left must not turn a failure into success.
            let _ = writeln!(out, "FAIL {}\n  {why}", path.parent().unwrap_or(path).display());
        }
    }
    let summary = writeln!(out, "{} passed, {failed} failed", cases.len() - failed);
    if failed > 0 {
        return Ok(ExitCode::FAILURE);
    }
    summary?;
    Ok(ExitCode::SUCCESS)
}

fn find_cases(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut cases = Vec::new();
    ensure!(folder.exists(), "{}: no such folder", folder.display());
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        if entry.file_name().eq_ignore_ascii_case(CASE_FILE) {
            cases.push(Path::new(".").join(entry.path()).components().collect());
        }
    }
    ensure!(!cases.is_empty(), "{} has no {CASE_FILE} below it", folder.display());
    Ok(cases)
}
