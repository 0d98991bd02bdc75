//! Lines of commands: edited and remembered at a terminal, and taken as they come from a pipe.

use std::io::{self, BufRead, IsTerminal};
use std::path::PathBuf;

use anyhow::Result;
use rustyline::error::ReadlineError;
use rustyline::{Config, DefaultEditor};

use super::commands;

const PROMPT: &str = "(debug) ";

pub enum Input {
    Terminal { editor: Box<DefaultEditor>, last: String },
    Pipe,
}

impl Input {
    pub fn new() -> Result<Input> {
        if !io::stdin().is_terminal() {
            return Ok(Input::Pipe);
        }
        let config = Config::builder().auto_add_history(true).max_history_size(1000)?.build();
        let mut editor = Box::new(DefaultEditor::with_config(config)?);
        // There is none the first time.
        history_file().map(|file| editor.load_history(&file));
        Ok(Input::Terminal { editor, last: String::new() })
    }

    pub fn is_interactive(&self) -> bool {
        matches!(self, Input::Terminal { .. })
    }

    /// The next line, or `None` at the end.
    pub fn read(&mut self) -> Result<Option<String>> {
        let Input::Terminal { editor, last } = self else {
            let line = io::stdin().lock().split(b'\n').next().transpose()?;
            return Ok(line.map(|line| String::from_utf8_lossy(&line).replace('\u{feff}', "")));
        };
        match editor.readline(PROMPT) {
            Ok(line) if line.trim().is_empty() => Ok(Some(last.clone())),
            Ok(line) => {
                *last = if commands::repeats(&line) { line.clone() } else { String::new() };
                // A history that cannot be kept is no reason to stop debugging.
                history_file().map(|file| editor.append_history(&file));
                Ok(Some(line))
            }
            Err(ReadlineError::Interrupted) => Ok(Some(String::new())),
            Err(ReadlineError::Eof) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }
}

fn history_file() -> Option<PathBuf> {
    let folder = crate::platform::state_folder()?.join("multiprogs");
    std::fs::create_dir_all(&folder).ok()?;
    Some(folder.join("debug_history"))
}
