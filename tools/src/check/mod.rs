//! `multiprogs check`: says whether addons fit a mod, as text or as JSON.

mod links;
mod survey;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use self::survey::Findings;
pub use self::survey::Survey;
use crate::options::VmOptions;

/// Says what addons would do to a mod, without playing a map.
///
/// It runs `init` and `initents`, and writes no file. The exit status is 1 if a hook, an import
/// or a load would fail.
#[derive(clap::Args)]
pub struct Args {
    /// A progs file, a game folder, a pak or a pk3
    progs: PathBuf,
    /// The addons or their .qc files, in the order they would be loaded
    #[arg(long, value_name = "FILE", num_args = 1..)]
    addon: Vec<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    vm: VmOptions,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let survey = Survey::take(&args.progs, &args.addon, args.vm.config())?;
    let mut out = io::stdout().lock();
    let written = if args.json {
        writeln!(out, "{}", serde_json::to_string_pretty(&survey)?)
    } else {
        write_text(&mut out, &survey)
    };
    if !survey.ok {
        return Ok(ExitCode::FAILURE);
    }
    written?;
    Ok(ExitCode::SUCCESS)
}

fn write_text(out: &mut impl Write, survey: &Survey) -> io::Result<()> {
    let all = || [&survey.main].into_iter().chain(&survey.addons);
    for addon in &survey.addons {
        writeln!(out, "{}{}", addon.file, if addon.loaded { "" } else { ": not loaded" })?;
        write_findings(out, addon)?;
    }
    writeln!(out, "{}: a {} mod", survey.main.file, survey.game)?;
    write_findings(out, &survey.main)?;
    match all().map(|findings| findings.errors.len()).sum() {
        0 => writeln!(out, "everything fits"),
        1 => writeln!(out, "1 error"),
        count => writeln!(out, "{count} errors"),
    }
}

fn write_findings(out: &mut impl Write, findings: &Findings) -> io::Result<()> {
    let mut section = |label: &str, items: Vec<String>| {
        let indented = |item: &String| item.replace('\n', "\n         ");
        items.iter().try_for_each(|item| writeln!(out, "  {label:<8} {}", indented(item)))
    };
    let hooks = findings.hooks.iter().map(|hook| format!("{} with {}", hook.target, hook.function));
    let fields = findings.fields.iter().map(|field| format!(".{} {}", field.r#type, field.name));
    let missing = findings.missing_builtins.iter();
    section("hooks", hooks.collect())?;
    section("imports", findings.imports.clone())?;
    section("adds", fields.collect())?;
    section("clash", findings.clashes.clone())?;
    section("lacks", missing.map(|it| format!("builtin #{} {}", it.number, it.name)).collect())?;
    section("warning", findings.warnings.clone())?;
    section("error", findings.errors.clone())
}
