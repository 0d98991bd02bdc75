//! A case that is played on the built-in server: people, bots, and steps with what they lead to.

mod messages;
mod step;
mod wanted;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use multiprogs_dat::Family;
use multiprogs_sim::files::{Base, GameFiles};
use multiprogs_sim::{Event, Events, Happening, MAX_CLIENTS, Server, arena};
use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;

use self::messages::Listener;
use self::step::{Miss, Step};
use super::{Args, KeyValue};
use crate::files::find_file;
use crate::run::{MatchArgs, Recorder};

/// A file with any of these keys is such a case.
pub const SIGNS: [&str; 4] = ["step", "map", "people", "bots"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    #[serde(default, rename = "description")]
    _description: IgnoredAny,
    main: Option<PathBuf>,
    game: Option<PathBuf>,
    /// The builds of our own mod to play, one after the other.
    families: Option<Vec<OurMod>>,
    #[serde(default)]
    addons: Vec<PathBuf>,
    map: Option<String>,
    #[serde(default)]
    people: Vec<String>,
    #[serde(default)]
    bots: u32,
    #[serde(default)]
    seed: u64,
    #[serde(default)]
    cvars: BTreeMap<String, KeyValue>,
    /// Pieces of the warnings and errors that do not fail the case.
    #[serde(default)]
    allow: Vec<String>,
    #[serde(default, rename = "step")]
    steps: Vec<Spanned<Step>>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum OurMod {
    NetQuake,
    QuakeWorld,
}

/// A case while it is played.
struct Performance<'a> {
    case: &'a Case,
    /// The text of its file.
    source: &'a str,
    server: Server,
    events: Events,
    recorder: Option<Recorder>,
    /// Where QuakeC's files go.
    written: GameFiles,
}

impl Case {
    /// Plays the case, whose folder is the current one. A failure is replayed in `replay`, if given.
    pub fn check(&self, source: &str, args: &Args, replay: Option<&Path>) -> Result<()> {
        ensure!(!self.steps.is_empty(), "a match needs at least one [[step]]");
        ensure!(self.bots < MAX_CLIENTS, "there is room for {} bots", MAX_CLIENTS - 1);
        if let Some(name) = self.people.iter().find(|name| name.contains(['"', '\n', '\r'])) {
            bail!("{name:?} is no name for a player: it has a quote or a line break");
        }
        let Some(families) = &self.families else { return self.play(None, source, args, replay) };
        ensure!(
            self.main.is_none(),
            "`families` chooses among our own mods, so it excludes `main`"
        );
        ensure!(!families.is_empty(), "`families` is empty, so nothing would be played");
        families.iter().try_for_each(|ours| {
            let family = match ours {
                OurMod::NetQuake => Family::NetQuake,
                OurMod::QuakeWorld => Family::QuakeWorld,
            };
            self.play(Some(family), source, args, replay).with_context(|| format!("in {family}"))
        })
    }

    fn play(
        &self,
        ours: Option<Family>,
        source: &str,
        args: &Args,
        replay: Option<&Path>,
    ) -> Result<()> {
        let (events, scratch) = (Events::default(), tempfile::tempdir()?);
        events.note_typed(source);
        let mut lines: Vec<_> = self.steps.iter().map(|step| step.get_ref().commands()).collect();
        let joins: String = self.people.iter().map(|name| format!("join \"{name}\"\n")).collect();
        lines[0].insert_str(0, &joins);
        let lines: Vec<_> = lines.iter().map(String::as_str).collect();
        let (mut options, lines) = self.match_args(ours, args).prepare(events.clone(), &lines)?;
        options.library.divert_writes(GameFiles::open(scratch.path(), Base::Id1)?);

        let mut performance = Performance {
            case: self,
            source,
            recorder: replay.map(|path| Recorder::new(path, events.clone())).transpose()?,
            written: GameFiles::open(scratch.path(), Base::Id1)?,
            server: Server::start(options)?,
            events,
        };
        let mut steps = self.steps.iter().zip(&lines).zip(1..);
        let outcome =
            steps.try_for_each(|((step, line), number)| performance.take(number, step, line));
        let Performance { server, recorder, .. } = performance;
        if let (Err(failure), Some(mut recorder), Some(path)) = (&outcome, recorder, replay) {
            recorder.note_error(&format!("{failure:#}"));
            recorder.save(&server).with_context(|| format!("{failure:#}\nno replay"))?;
            bail!("{failure:#}\nreplay: {}", path.display());
        }
        outcome
    }

    fn match_args(&self, ours: Option<Family>, args: &Args) -> MatchArgs {
        let rebuilt = |path: &PathBuf| {
            let source = args.rebuild.then(|| find_file(&path.with_extension("qc")));
            source.flatten().unwrap_or_else(|| path.clone())
        };
        MatchArgs {
            progs: self.main.as_ref().map(rebuilt),
            ours,
            game: Vec::from_iter(self.game.clone()),
            map: self.map.clone().unwrap_or_else(|| arena::NAME.to_owned()),
            addon: self.addons.iter().map(rebuilt).collect(),
            bots: Some(self.bots),
            seed: self.seed,
            set: self.cvars.iter().map(|(name, value)| (name.clone(), value.text())).collect(),
            vm: args.vm.clone(),
            seconds: 0.0,
            at: Vec::new(),
        }
    }
}

impl Performance<'_> {
    /// Types a step's commands, plays for its time, and checks what it expects.
    fn take(&mut self, number: usize, step: &Spanned<Step>, commands: &str) -> Result<()> {
        let outcome = self.play(step.get_ref(), commands);
        let line = |offset: usize| self.source[..offset].matches('\n').count() + 1;
        let (first_line, time) = (line(step.span().start), self.server.elapsed());
        let heading = format!("step {number} (line {first_line}), {time:.2} s into the match");
        let mut misses = outcome.context(heading.clone())?;
        misses.sort_by_key(|miss| miss.offset);
        let describe = |Miss { offset, subject, expected, got }: &Miss| {
            format!(
                "\n  line {}: {subject}\n    expected: {expected}\n    got:      {got}",
                line(*offset)
            )
        };
        ensure!(misses.is_empty(), "{heading}{}", misses.iter().map(describe).collect::<String>());
        Ok(())
    }

    fn play(&mut self, step: &Step, commands: &str) -> Result<Vec<Miss>> {
        let (end, mut listener) = (self.server.elapsed() + step.length()?, step.listener());
        self.pass_on(&mut listener)?;
        self.server.command(commands.as_bytes());
        loop {
            ensure!(!self.server.has_quit(), "the server has quit");
            let outcome = self.server.frame();
            let is_over = self.server.elapsed() >= end || self.server.has_quit();
            if is_over {
                self.events.finish_lines();
            }
            let complaint = self.pass_on(&mut listener);
            outcome?;
            complaint?;
            if is_over || step.may_end_early() {
                let misses = step.misses(&self.server, &self.events, &self.written, &listener);
                if is_over || misses.is_empty() {
                    return Ok(misses);
                }
            }
        }
    }

    /// Hands out what has happened, and fails on a warning or an error that the case does not allow.
    fn pass_on(&mut self, listener: &mut Listener) -> Result<()> {
        let events = self.events.take();
        if let Some(recorder) = &mut self.recorder {
            recorder.record(&self.server, &events);
        }
        events.iter().try_for_each(|Event { what, .. }| {
            listener.hear(what, self.server.game(), &self.events);
            let (kind, text) = match what {
                Happening::Warning(text) => ("warning", text),
                Happening::Error(text) => ("error", text),
                _ => return Ok(()),
            };
            let is_allowed = self.case.allow.iter().any(|piece| text.contains(piece));
            ensure!(
                is_allowed,
                "{kind}: {text}\n  If that is as it should be, list a piece of it in `allow`."
            );
            Ok(())
        })
    }
}
