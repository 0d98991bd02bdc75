//! A program for `debug` or `profile` to watch, given with the arguments of `run` or of `call`.

use std::cell::Cell;
use std::fmt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, ensure};
use multiprogs_dat::Progs;
use multiprogs_game::Game;
use multiprogs_sim::files::open_progs;
use multiprogs_sim::{Channel, Events, Happening, Server};

use crate::call;
use crate::headless::Output;
use crate::palette::printable;
use crate::run::MatchArgs;

/// Only a whole mod spawns players, and so can play a match.
const SIGNS_OF_A_MOD: [&[u8]; 2] = [b"info_player_start", b"info_player_deathmatch"];

/// The arguments of `run`, and the functions of `call`.
#[derive(clap::Args, Clone)]
pub struct ProgramArgs {
    #[command(flatten)]
    game: MatchArgs,
    /// Call these functions with no map, as `call` does [default: play a match if PROGS is a whole
    /// mod, else call main; the word `run` or `call` before PROGS settles it]
    #[arg(value_name = "FUNCTION")]
    functions: Vec<String>,
}

/// What a program has to show, with no byte in it that could steer a terminal.
#[derive(Clone, Copy)]
pub enum Said<'a> {
    /// What QuakeC printed, with its own newlines.
    Text(&'a str),
    Warning(&'a str),
    /// An addon has failed, and the match goes on.
    Error(&'a str),
}

impl fmt::Display for Said<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Said::Text(text) => f.write_str(text),
            Said::Warning(text) => writeln!(f, "warning: {text}"),
            Said::Error(text) => writeln!(f, "error: {text}"),
        }
    }
}

/// Whoever a program runs for.
pub trait Watcher {
    /// Sees each map's game before any of its QuakeC runs.
    fn prepare(&self, game: &Rc<Game>);
    fn show(&self, said: Said);
    /// Whether a match should end before its time.
    fn has_seen_enough(&self) -> bool;
}

enum Plan {
    Call(call::Args),
    Match(MatchArgs),
}

pub struct Program {
    plan: Plan,
    /// The progs and addons that the user named.
    pub paths: Vec<PathBuf>,
    events: Events,
    had_error: Cell<bool>,
}

impl Program {
    /// Decides between a match and calls. An `Err` is wrong usage.
    pub fn new(
        ProgramArgs { mut game, mut functions }: ProgramArgs,
    ) -> Result<Program, clap::Error> {
        let is_word =
            |path: &mut PathBuf| !path.is_file() && matches!(path.to_str(), Some("run" | "call"));
        let word = game.progs.take_if(is_word);
        if word.is_some() && !functions.is_empty() {
            game.progs = Some(functions.remove(0).into());
        }
        let is_call = match word {
            Some(word) => word.ends_with("call"),
            None if !functions.is_empty() => true,
            None => !game.describes_a_match() && !game.progs.as_deref().is_none_or(is_a_mod),
        };
        let paths = game.progs.iter().chain(&game.game).chain(&game.addon).cloned().collect();
        let misuse = |why| Err(clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, why));
        let plan = match (is_call, game.progs.clone()) {
            (false, _) if !functions.is_empty() => return misuse("a match takes no FUNCTION\n"),
            (false, _) => Plan::Match(game),
            (true, None) => return misuse("there is no PROGS to call\n"),
            (true, _) if game.describes_a_match() => {
                return misuse(
                    "functions are called with no map, so the options of a match do not apply\n",
                );
            }
            (true, Some(progs)) => {
                functions.extend(functions.is_empty().then(|| "main".to_owned()));
                Plan::Call(call::Args { progs, functions, addon: game.addon, vm: game.vm })
            }
        };
        Ok(Program { plan, paths, events: Events::default(), had_error: Cell::new(false) })
    }

    /// Runs it from the beginning, with its files as they are now.
    pub fn run(&self, watcher: Rc<dyn Watcher>) -> Result<()> {
        self.had_error.set(false);
        let outcome = match &self.plan {
            Plan::Call(args) => call(args, &watcher),
            Plan::Match(args) => self.play(args, &watcher),
        };
        self.events.finish_lines();
        self.pass_on(&*watcher);
        outcome
    }

    /// Whether an error was shown that did not end the run.
    pub fn had_error(&self) -> bool {
        self.had_error.get()
    }

    fn play(&self, args: &MatchArgs, watcher: &Rc<dyn Watcher>) -> Result<()> {
        let (mut options, schedule) = args.set_up(self.events.clone())?;
        let told = watcher.clone();
        options.prepare = Some(Box::new(move |game| told.prepare(game)));
        schedule.play(&mut Server::start(options)?, |_| {
            self.pass_on(&**watcher);
            ensure!(!watcher.has_seen_enough(), "the match was broken off");
            Ok(())
        })
    }

    /// Shows what a match has said so far, which it otherwise does after each frame.
    pub fn pass_on(&self, watcher: &dyn Watcher) {
        for event in self.events.take() {
            match event.what {
                Happening::Line(Channel::Console | Channel::Broadcast, line) => {
                    watcher.show(Said::Text(&(self.events.text(&line) + "\n")));
                }
                Happening::Warning(text) => watcher.show(Said::Warning(&printable(&text))),
                // A watcher ends a match by making its QuakeC fail.
                Happening::Error(text) if !watcher.has_seen_enough() => {
                    self.had_error.set(true);
                    watcher.show(Said::Error(&printable(&text)));
                }
                _ => {}
            }
        }
    }
}

fn call(args: &call::Args, watcher: &Rc<dyn Watcher>) -> Result<()> {
    let shown = watcher.clone();
    let program = args.load(move |output| match output {
        Output::Text(text) => shown.show(Said::Text(&printable(text))),
        Output::Report(report) => shown.show(Said::Warning(&printable(report.text()))),
    })?;
    watcher.prepare(&program.game);
    program.run(&args.functions)
}

/// A file that cannot be read is none, which leaves it to `call` to say why.
fn is_a_mod(path: &Path) -> bool {
    let dat = open_progs(path).ok().and_then(|found| Progs::read("", &found.file.bytes).ok());
    dat.is_some_and(|dat| dat.functions.iter().any(|f| SIGNS_OF_A_MOD.contains(&dat.name(f.name))))
}
