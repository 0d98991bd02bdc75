//! `multiprogs run`: plays a match on the built-in server and tells how it went.

mod json;
mod replay;
mod schedule;
mod setup;
mod text;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use multiprogs_game::Game;
use multiprogs_sim::{Channel, Event, Events, Happening, Server};

use crate::palette::harmless;
pub use replay::Recorder;
pub use setup::MatchArgs;

/// A match that is over sooner than this shows no progress bar.
const PATIENCE: std::time::Duration = std::time::Duration::from_millis(500);

/// Plays a match on the built-in server, as fast as it can.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    game: MatchArgs,
    /// Print one JSON object instead of text
    #[arg(long)]
    json: bool,
    /// Also report sounds, effects and what is sent to single clients
    #[arg(long, short)]
    verbose: bool,
    /// Write a page that replays the match from above
    #[arg(long, value_name = "FILE.html")]
    replay: Option<PathBuf>,
}

/// A way of telling the user about a match.
trait Report {
    /// The progs are loaded and the first map has spawned.
    fn started(&mut self, server: &Server) -> io::Result<()>;
    /// These happened in one frame.
    fn events(&mut self, events: &[Event]) -> io::Result<()>;
    /// The match is over. There is no server if it could not start.
    fn finished(&mut self, server: Option<&Server>, errors: &[String]) -> io::Result<()>;
}

/// Everything that follows a match as it is played.
struct Audience {
    report: Box<dyn Report>,
    verbose: bool,
    recorder: Option<Recorder>,
    progress: ProgressBar,
    events: Events,
    errors: Vec<String>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let out = BufWriter::new(io::stdout().lock());
    let events = Events::default();
    let mut audience = Audience {
        report: if args.json {
            Box::new(json::Json::new(out, events.clone()))
        } else {
            Box::new(text::Text::new(out, events.clone()))
        },
        verbose: args.verbose,
        recorder: args.replay.map(|path| Recorder::new(&path, events.clone())).transpose()?,
        progress: ProgressBar::new(args.game.seconds as u64)
            .with_style(ProgressStyle::with_template("{wide_bar} {pos}/{len} s, {eta} left")?),
        events,
        errors: Vec::new(),
    };
    let mut server = None;
    let outcome = audience.watch(&args.game, &mut server);
    audience.progress.finish_and_clear();
    audience.events.finish_lines();
    audience.pass_on(server.as_ref())?;
    match outcome {
        // Only the output fails in this way, and then there is nowhere to report to.
        Err(error) if error.is::<io::Error>() => return Err(error),
        Err(error) => audience.fail(format!("{error:#}"))?,
        Ok(()) => {}
    }
    if let (Some(recorder), Some(server)) = (audience.recorder.take(), &server)
        && let Err(error) = recorder.save(server)
    {
        audience.fail(format!("{error:#}"))?;
    }
    audience.report.finished(server.as_ref(), &audience.errors)?;
    Ok(if audience.errors.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Audience {
    /// The server is left in `slot`, for its scores count even if the mod faults.
    fn watch(&mut self, args: &MatchArgs, slot: &mut Option<Server>) -> Result<()> {
        let (options, schedule) = args.set_up(self.events.clone())?;
        let server = slot.insert(Server::start(options)?);
        self.report.started(server)?;
        self.pass_on(Some(server))?;
        let mut shown = 0;
        schedule.play(server, |server| {
            let second = server.elapsed() as u64;
            if std::mem::replace(&mut shown, second) != second && self.progress.elapsed() > PATIENCE
            {
                self.progress.set_position(second);
            }
            Ok(self.pass_on(Some(server))?)
        })
    }

    fn fail(&mut self, error: String) -> io::Result<()> {
        if let Some(recorder) = &mut self.recorder {
            recorder.note_error(&error);
        }
        self.report.events(&[self.events.stamp(Happening::Error(error.clone()))])?;
        self.errors.push(error);
        Ok(())
    }

    fn pass_on(&mut self, server: Option<&Server>) -> io::Result<()> {
        let mut events = self.events.take();
        if let (Some(recorder), Some(server)) = (&mut self.recorder, server) {
            recorder.record(server, &events);
        }
        events.retain(|event| self.verbose || !is_detail(&event.what));
        if events.is_empty() {
            return Ok(());
        }
        for event in &events {
            if let Happening::Error(error) = &event.what {
                self.errors.push(error.clone());
            }
        }
        match self.progress.position() {
            0 => self.report.events(&events),
            _ => self.progress.suspend(|| self.report.events(&events)),
        }
    }
}

/// The names of the progs that are running, the main one first.
fn linked(game: &Game) -> Vec<String> {
    let running = game.vm().progs().into_iter().filter(|progs| !progs.is_switched_off());
    running.map(|progs| progs.name().to_owned()).collect()
}

/// Tells stderr of a warning or an error.
fn complain(what: &Happening) -> io::Result<()> {
    match what {
        Happening::Warning(text) => writeln!(io::stderr(), "warning: {}", harmless(text)),
        Happening::Error(text) => writeln!(io::stderr(), "error: {}", harmless(text)),
        _ => Ok(()),
    }
}

fn is_detail(what: &Happening) -> bool {
    match what {
        Happening::Line(channel, _) => !matches!(channel, Channel::Console | Channel::Broadcast),
        _ => matches!(what, Happening::Sound { .. } | Happening::Effect(_)),
    }
}
