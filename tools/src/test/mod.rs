//! `multiprogs test`: finds cases, runs them and reports those that fail.

mod played;
mod printed;

use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;
use multiprogs_game::without_bom;
use serde::Deserialize;
use walkdir::WalkDir;

use crate::options::VmOptions;

const CASE_FILE: &str = "case.toml";

/// Runs every case.toml below the given folders.
///
/// A case with steps plays a match, and passes if each step leads to what it expects. Any other
/// passes if the lines it prints that start with `OUT ` are those of its expected.txt.
#[derive(clap::Args)]
pub struct Args {
    /// Where to look for cases
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// Compile each case's .qc files and run those; nothing is written
    #[arg(long)]
    rebuild: bool,
    /// Write a replay of each match that fails into this folder
    #[arg(long, value_name = "DIR")]
    replay: Option<PathBuf>,
    #[command(flatten)]
    vm: VmOptions,
}

/// What Quake takes as text, and people also write as a number.
#[derive(Deserialize)]
#[serde(untagged, expecting = "the value of a cvar or of an entity's key is a string or a number")]
enum KeyValue {
    Text(String),
    Number(f64),
}

impl KeyValue {
    fn text(&self) -> String {
        match self {
            KeyValue::Text(text) => text.clone(),
            KeyValue::Number(number) => number.to_string(),
        }
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let cases = args.folders.iter().map(|folder| find_cases(folder)).collect::<Result<Vec<_>>>()?;
    let cases = cases.concat();
    if let Some(folder) = &args.replay {
        fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
    }
    let mut out = io::stdout().lock();
    let mut failed = 0;
    for path in &cases {
        if let Err(failure) = check(path, &args) {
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

fn check(path: &Path, args: &Args) -> Result<()> {
    let (folder, name) = (path.parent().unwrap_or(path), || path.display().to_string());
    let source = read_text(path)?.to_str_lossy().into_owned();
    let keys: toml::Table = toml::from_str(&source).with_context(name)?;
    if !played::SIGNS.iter().any(|&key| keys.contains_key(key)) {
        let case: printed::Case = toml::from_str(&source).with_context(name)?;
        return case.check(folder, &args.vm.config(), args.rebuild);
    }
    let case: played::Case = toml::from_str(&source).with_context(name)?;
    let page = args.replay.as_ref().map(|pages| std::path::absolute(pages.join(page_name(folder))));
    let (page, home) = (page.transpose()?, env::current_dir()?);
    // Every path in the case, in its commands too, then means what it would to `run` there.
    env::set_current_dir(folder)?;
    let outcome = case.check(&source, args, page.as_deref());
    env::set_current_dir(home)?;
    outcome
}

/// `tests/hook/wall` has `tests-hook-wall.html`.
fn page_name(folder: &Path) -> String {
    let parts = folder.components().filter(|part| matches!(part, Component::Normal(_)));
    let parts: Vec<_> = parts.map(|part| part.as_os_str().to_string_lossy()).collect();
    format!("{}.html", if parts.is_empty() { "case".to_owned() } else { parts.join("-") })
}

fn read_text(path: &Path) -> Result<Vec<u8>> {
    let text = fs::read(path).with_context(|| path.display().to_string())?;
    Ok(without_bom(&text).to_vec())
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
