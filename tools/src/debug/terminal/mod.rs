//! The debugger at a terminal, or at the end of a pipe.

mod commands;
mod input;
mod view;

use std::cell::{Cell, RefCell};
use std::io::{self, Write};
use std::process::ExitCode;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;

use super::{Debugger, Frontend, Reason, Resume, Target};
use crate::palette::{Palette, printable};
use crate::program::Said;
use input::Input;
use view::View;

struct Terminal {
    input: RefCell<Input>,
    palette: Palette,
    interrupt: Arc<AtomicBool>,
    /// Whether the program has left a line of its output unfinished.
    is_mid_line: Cell<bool>,
}

pub fn debug(target: Target) -> Result<ExitCode> {
    let (input, interrupt) = (Input::new()?, Arc::<AtomicBool>::default());
    if input.is_interactive() {
        signal_hook::flag::register(signal_hook::consts::SIGINT, interrupt.clone())?;
    }
    let terminal = Terminal {
        input: RefCell::new(input),
        palette: Palette::for_stdout(),
        interrupt: interrupt.clone(),
        is_mid_line: Cell::new(false),
    };
    Debugger::new(target, Rc::new(terminal), interrupt).run()
}

impl Terminal {
    fn view<'a>(&self, debugger: &'a Debugger) -> io::Result<View<'a>> {
        let mut out = io::stdout().lock();
        if self.is_mid_line.take() {
            writeln!(out)?;
        }
        Ok(View { debugger, out, palette: self.palette, depth: 0 })
    }
}

impl Frontend for Terminal {
    fn show(&self, said: Said) -> Result<()> {
        match said {
            Said::Text("") => {}
            Said::Text(text) => {
                self.is_mid_line.set(!text.ends_with('\n'));
                io::stdout().write_all(text.as_bytes())?;
            }
            Said::Warning(_) | Said::Error(_) => write!(io::stderr(), "{said}")?,
        }
        Ok(())
    }

    fn stop(&self, debugger: &Debugger, reason: &Reason) -> Result<Resume> {
        let mut view = self.view(debugger)?;
        view.reason(reason)?;
        while let Some(line) = self.input.borrow_mut().read()? {
            match commands::obey(&mut view, reason, &line) {
                Ok(None) => {}
                Ok(Some(resume)) => {
                    self.interrupt.store(false, Ordering::Relaxed);
                    return Ok(resume);
                }
                Err(error) if error.is::<io::Error>() => return Err(error),
                Err(error) => writeln!(io::stderr(), "error: {}", printable(format!("{error:#}")))?,
            }
        }
        Ok(Resume::Quit)
    }

    fn placed(&self, debugger: &Debugger, number: u32) -> Result<()> {
        Ok(self.view(debugger)?.point(number)?)
    }
}
