//! The `multiprogs` command. This file parses and dispatches; each subcommand is a module with
//! an `Args` and a `run`.
//!
//! The exit status is 0, 1 for a fault in the input or the program, or 2 for wrong usage.

#![forbid(unsafe_code)]

mod bench;
mod build;
mod call;
mod check;
mod debug;
mod dis;
mod export;
mod files;
mod header;
mod headless;
mod inspect;
mod install;
mod listing;
mod lsp;
mod manual;
mod mapless;
mod merge;
mod options;
mod output;
mod palette;
mod platform;
mod profile;
mod program;
mod run;
mod test;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// Builds, runs and inspects QuakeC mods and their addons.
#[derive(Parser)]
#[command(name = "multiprogs", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Args),
    Build(build::Args),
    Call(call::Args),
    Test(test::Args),
    Check(check::Args),
    Header(header::Args),
    Bench(bench::Args),
    Inspect(inspect::Args),
    Dis(dis::Args),
    Debug(debug::Args),
    Profile(profile::Args),
    Lsp(lsp::Args),
    Export(export::Args),
    Merge(merge::Args),
    Install(install::Args),
    Man(manual::ManArgs),
    Completions(manual::CompletionsArgs),
}

impl Command {
    fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Command::Run(args) => run::run(args),
            Command::Build(args) => build::run(args),
            Command::Call(args) => call::run(args),
            Command::Test(args) => test::run(args),
            Command::Check(args) => check::run(args),
            Command::Header(args) => header::run(args),
            Command::Bench(args) => bench::run(args),
            Command::Inspect(args) => inspect::run(args),
            Command::Dis(args) => dis::run(args),
            Command::Debug(args) => debug::run(args),
            Command::Profile(args) => profile::run(args),
            Command::Lsp(args) => lsp::run(args),
            Command::Export(args) => export::run(args),
            Command::Merge(args) => merge::run(args),
            Command::Install(args) => install::run(args),
            Command::Man(args) => manual::man(args, Cli::command()),
            Command::Completions(args) => manual::completions(args, Cli::command()),
        }
    }
}

fn main() -> ExitCode {
    match Cli::parse_from(build::respell(std::env::args_os())).command.run() {
        Ok(status) => status,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            // With stderr closed too, the status is all that is left to tell.
            let _ = writeln!(io::stderr(), "error: {}", palette::harmless(&format!("{error:#}")));
            ExitCode::FAILURE
        }
    }
}

/// A reader such as `head` that has seen enough is no failure of ours.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
