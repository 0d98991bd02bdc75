//! `multiprogs inspect`: what a progs is, what it needs and what is in it.

mod summary;
mod tables;
mod text;
mod uses;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use serde::Serialize;

use crate::listing::{self, Names, host};
use crate::palette::Palette;

/// Tells what a progs is and what it needs, and lists what is in it.
#[derive(clap::Args)]
pub struct Args {
    /// A progs file, a game folder, a pak or a pk3
    progs: PathBuf,
    /// List its functions
    #[arg(long)]
    functions: bool,
    /// List its globals
    #[arg(long)]
    globals: bool,
    /// List its entity fields
    #[arg(long)]
    fields: bool,
    /// List the places that call a function or builtin, or hand it on
    #[arg(long, value_name = "FUNCTION")]
    callers: Option<String>,
    /// List the places that write a field or a global; .NAME is always a field
    #[arg(long, value_name = "NAME")]
    writers: Option<String>,
    /// List the places that use a string with this text in it, in any letter case
    #[arg(long, value_name = "TEXT")]
    string: Option<String>,
    /// Print one JSON object: the summary, with the lists that were asked for
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Findings {
    #[serde(flatten)]
    summary: summary::Summary,
    #[serde(skip_serializing_if = "Option::is_none")]
    functions: Option<Vec<tables::Function>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    globals: Option<Vec<tables::Variable>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fields: Option<Vec<tables::Variable>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    callers: Option<Vec<uses::Usage>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    writers: Option<Vec<uses::Usage>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    string_users: Option<Vec<uses::Usage>>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (found, dat) = listing::open(&args.progs)?;
    let game = host::around(&dat, &found.file.bytes)?;
    let names = Names::new(&dat, game.vm());
    let callers = args.callers.map(|function| uses::callers(&names, &function));
    let writers = args.writers.map(|name| uses::writers(&names, &name));
    let findings = Findings {
        callers: callers.transpose().context(found.file.origin.clone())?,
        writers: writers.transpose().context(found.file.origin.clone())?,
        string_users: args.string.map(|text| uses::string_users(&names, &text)),
        summary: summary::Summary::new(&found.file, &names, game.vm()),
        functions: args.functions.then(|| tables::functions(&names)),
        globals: args.globals.then(|| tables::globals(&names)),
        fields: args.fields.then(|| tables::fields(&names)),
    };
    let mut out = BufWriter::new(io::stdout().lock());
    match args.json {
        true => writeln!(out, "{}", serde_json::to_string_pretty(&findings)?)?,
        false => text::write(&mut out, &findings, Palette::for_stdout())?,
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}
