//! `multiprogs profile`: runs a program under the game's profiler.

use std::cell::Cell;
use std::io::{self, Write};
use std::process::ExitCode;
use std::rc::Rc;

use anyhow::Result;
use multiprogs_game::{Game, Profiler};

use crate::program::{Program, ProgramArgs, Said, Watcher};

/// Counts and times the functions, builtins, addons and opcodes that a program runs.
///
/// It takes the arguments of `run` or of `call`, and always runs on the reference engine. What
/// the program prints goes to stderr.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    /// How many rows each table has
    #[arg(long, value_name = "N", default_value_t = 20)]
    top: usize,
    /// Print one JSON object, with every row
    #[arg(long)]
    json: bool,
    /// Print folded stacks, for a flame graph
    #[arg(long, conflicts_with = "json")]
    folded: bool,
}

#[derive(Default)]
struct Session {
    profiler: Rc<Profiler>,
    has_started: Cell<bool>,
}

impl Watcher for Session {
    fn prepare(&self, game: &Rc<Game>) {
        self.has_started.set(true);
        game.vm().observe(self.profiler.clone());
    }

    fn show(&self, said: Said) {
        // The profile is still worth having if nobody reads this.
        let _ = write!(io::stderr(), "{said}");
    }

    fn has_seen_enough(&self) -> bool {
        false
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let program = Program::new(args.program).unwrap_or_else(|misuse| misuse.exit());
    let session = Rc::new(Session::default());
    let outcome = program.run(session.clone());
    // What led up to a fault, such as a runaway loop, is often the very thing to see.
    if session.has_started.get() {
        let report = match (args.json, args.folded) {
            (true, _) => session.profiler.profile().to_json(),
            (_, true) => session.profiler.folded_stacks(),
            _ => session.profiler.profile().tables(args.top).to_string(),
        };
        io::stdout().write_all(report.as_bytes())?;
    }
    outcome.map(|()| if program.had_error() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
