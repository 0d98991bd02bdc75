//! `multiprogs call`: runs functions of a progs and its addons, with no map.

use std::cell::RefCell;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::rc::Rc;

use anyhow::Result;

use crate::files::NamedFiles;
use crate::headless::Output;
use crate::mapless::Mapless;
use crate::options::VmOptions;

/// Runs functions of a progs, with no map.
///
/// After `init` and `initents`, each FUNCTION runs as a frame of its own. What QuakeC prints goes
/// to stdout, and warnings to stderr.
#[derive(clap::Args)]
pub struct Args {
    /// A progs file, a game folder, a pak or a pk3
    pub progs: PathBuf,
    /// The functions to call, in turn
    #[arg(value_name = "FUNCTION", default_value = "main")]
    pub functions: Vec<String>,
    /// Load an addon: a .dat or .qc file, or the name of one in the game folder or built in
    #[arg(long, value_name = "FILE")]
    pub addon: Vec<PathBuf>,
    #[command(flatten)]
    pub vm: VmOptions,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let terminal = Rc::new(RefCell::new(Terminal::new()));
    let shown = terminal.clone();
    let program = args.load(move |output| shown.borrow_mut().show(output))?;
    let result = program.run(&args.functions);
    let written = terminal.borrow_mut().finish();
    result?;
    written?;
    Ok(ExitCode::SUCCESS)
}

impl Args {
    /// Loads the main progs.
    pub fn load(&self, output: impl Fn(Output) + 'static) -> Result<Mapless> {
        let mut files = NamedFiles::around(&self.progs)?;
        let addons = self.addon.iter().map(|path| files.addon(path)).collect::<Result<_>>()?;
        Mapless::load(files, addons, self.vm.config(), output)
    }
}

/// Stdout and stderr. A builtin cannot return a failure to write, so the first is kept.
struct Terminal {
    out: BufWriter<io::Stdout>,
    is_watched: bool,
    written: io::Result<()>,
}

impl Terminal {
    fn new() -> Self {
        let out = io::stdout();
        Terminal { is_watched: out.is_terminal(), out: BufWriter::new(out), written: Ok(()) }
    }

    fn show(&mut self, output: Output) {
        match output {
            Output::Text(text) if self.written.is_ok() => {
                self.written = self.out.write_all(text);
                if self.is_watched {
                    self.flush();
                }
            }
            Output::Text(_) => {}
            Output::Report(report) => {
                self.flush();
                let _ =
                    writeln!(io::stderr(), "warning: {}", crate::palette::harmless(report.text()));
            }
        }
    }

    fn flush(&mut self) {
        if self.written.is_ok() {
            self.written = self.out.flush();
        }
    }

    fn finish(&mut self) -> io::Result<()> {
        self.flush();
        std::mem::replace(&mut self.written, Ok(()))
    }
}
