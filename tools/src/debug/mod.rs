//! `multiprogs debug`: one [`Debugger`], and two front ends that drive it.

mod breakpoints;
mod dap;
mod debugger;
mod evaluate;
mod lookup;
mod points;
mod query;
mod scope;
mod stack;
mod terminal;
mod value;
mod watchpoints;

use std::process::ExitCode;

use anyhow::Result;

use crate::listing::{SourceArgs, Sources};
use crate::program::{Program, ProgramArgs};
use debugger::{Debugger, Frontend, Grain, Reason, Resume};

/// Runs a program under the debugger.
///
/// It takes the arguments of `run` or of `call`, and always runs on the reference engine.
/// Commands come from the terminal or a pipe; `help` lists them.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: TargetArgs,
    /// Speak the Debug Adapter Protocol on stdin and stdout, for an editor
    #[arg(long)]
    dap: bool,
}

/// What to debug. An editor's launch request has the same arguments.
#[derive(clap::Args, Clone)]
struct TargetArgs {
    #[command(flatten)]
    program: ProgramArgs,
    #[command(flatten)]
    sources: SourceArgs,
}

/// A program, and where its sources are.
struct Target {
    program: Program,
    sources: Sources,
}

impl TargetArgs {
    fn open(self) -> Result<Target, clap::Error> {
        let program = Program::new(self.program)?;
        Ok(Target { sources: Sources::new(&self.sources, &program.paths), program })
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    if args.dap {
        return dap::serve(args.target);
    }
    let target = args.target.open().unwrap_or_else(|misuse| misuse.exit());
    terminal::debug(target)
}
