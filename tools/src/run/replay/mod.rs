//! Records a match, and writes it as a page that needs no other file.
//!
//! Times in the page's data are milliseconds. The data is JSON in which no `<` is left, and the
//! script shows its strings only as text, so no name from a game can become markup.

mod obituaries;
mod plan;
mod story;
mod tracks;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, ensure};
use multiprogs_sim::bsp::Bsp;
use multiprogs_sim::{Effect, Event, Events, Happening, Player, Server};
use serde_json::{Value, json};

use crate::output::Kind;
use story::Story;
use tracks::Tracks;

const PAGE: Kind = Kind::Marked("<title>multiprogs replay");

/// The milliseconds between two looks at the match.
const SAMPLE_INTERVAL: u64 = 50;
/// Recording stops at this many points, effects, events and lines of scores, which keeps the page
/// within a browser's means.
const MAX_RECORDS: usize = 1_000_000;

/// The page's script. Each part uses only those before it.
const SCRIPT: [&str; 9] = [
    include_str!("page/match.js"),
    include_str!("page/camera.js"),
    include_str!("page/floors.js"),
    include_str!("page/labels.js"),
    include_str!("page/scene.js"),
    include_str!("page/panels.js"),
    include_str!("page/story.js"),
    include_str!("page/playback.js"),
    include_str!("page/controls.js"),
];

pub struct Recorder {
    path: PathBuf,
    /// Each map once, however often it is played.
    maps: Vec<(String, Rc<Bsp>)>,
    /// When each map began, and which it was.
    rounds: Vec<(u64, usize)>,
    tracks: Tracks,
    effects: Vec<(u64, Effect)>,
    story: Story,
    /// The scoreboard whenever it changed.
    scores: Vec<(u64, Vec<Player>)>,
    /// When the last frame that was recorded ended.
    now: u64,
    last_sample: Option<u64>,
}

impl Recorder {
    /// Checks the path now, rather than after a long match.
    pub fn new(path: &Path, source: Events) -> Result<Self> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        ensure!(folder.is_none_or(Path::is_dir), "{}: no such folder", path.display());
        PAGE.check(path)?;
        Ok(Self {
            path: path.to_owned(),
            maps: Vec::new(),
            rounds: Vec::new(),
            tracks: Tracks::default(),
            effects: Vec::new(),
            story: Story::new(source),
            scores: Vec::new(),
            now: 0,
            last_sample: None,
        })
    }

    /// Notes one frame.
    pub fn record(&mut self, server: &Server, mut events: &[Event]) {
        if self.is_full() {
            return;
        }
        // What the console did just before a change of map belongs to the map that has ended.
        for (at, event) in events.iter().enumerate() {
            if let Happening::MapEnded(scores) = &event.what {
                self.story.tell(self.now, &events[..at], || scores.clone());
                self.note_scores(scores.clone());
                events = &events[at + 1..];
                break;
            }
        }
        self.now = (server.elapsed() * 1000.0).round() as u64;
        let mut is_due = self.last_sample.is_none_or(|last| self.now >= last + SAMPLE_INTERVAL);
        for event in events {
            match &event.what {
                Happening::MapStarted(_) => {
                    self.begin_round(server);
                    is_due = true;
                }
                Happening::Effect(effect) => self.effects.push((self.now, *effect)),
                Happening::Kill { .. } => is_due = true,
                _ => {}
            }
        }
        self.story.tell(self.now, events, || server.players());
        self.story.watch_addons(self.now, server.game());
        if is_due {
            self.sample(server);
        }
    }

    /// Puts an error that is none of the match's events at the end of the time line.
    pub fn note_error(&mut self, error: &str) {
        self.story.note(self.now, "error", error);
    }

    pub fn save(mut self, server: &Server) -> Result<()> {
        let is_cut_short = self.is_full();
        if !is_cut_short {
            self.sample(server);
        }
        let effect = |(time, Effect { kind, at, to }): &(u64, Effect)| {
            let [at, to] = [*at, to.unwrap_or(*at)].map(|point| point.as_ivec3().to_array());
            json!([time, kind.name(), at, to])
        };
        let line = |it: &Player| json!([it.slot, it.name, it.frags, it.deaths, it.team]);
        let score = |(time, players): &(u64, Vec<_>)| {
            json!([time, players.iter().map(line).collect::<Value>()])
        };
        let data = json!({
            "duration": self.now,
            "interval": SAMPLE_INTERVAL * 3 / 2,
            "cutShort": is_cut_short,
            "maps": self.maps.iter().map(|(name, bsp)| plan::plan(name, bsp)).collect::<Value>(),
            "rounds": self.rounds,
            "tracks": self.tracks.into_json(),
            "effects": self.effects.iter().map(effect).collect::<Value>(),
            "story": self.story.entries,
            "progs": self.story.progs,
            "scores": self.scores.iter().map(score).collect::<Value>(),
        });
        let page = format!(
            include_str!("page/page.html"),
            style = include_str!("page/page.css"),
            script = SCRIPT.join("\n"),
            data = data.to_string().replace('<', "\\u003c"),
        );
        PAGE.write(&self.path, page.as_bytes())
    }

    fn is_full(&self) -> bool {
        let scores = self.scores.len() * self.scores.last().map_or(1, |(_, lines)| lines.len());
        self.tracks.points() + self.effects.len() + self.story.entries.len() + scores > MAX_RECORDS
    }

    fn begin_round(&mut self, server: &Server) {
        let known = self.maps.iter().position(|(name, _)| name == server.map_name());
        self.rounds.push((self.now, known.unwrap_or(self.maps.len())));
        if known.is_none() {
            self.maps.push((server.map_name().to_owned(), server.map().clone()));
        }
        self.tracks.sample(self.now, Vec::new());
    }

    fn sample(&mut self, server: &Server) {
        if self.last_sample.replace(self.now) != Some(self.now) {
            self.tracks.sample(self.now, server.sights());
        }
        self.note_scores(server.players());
    }

    fn note_scores(&mut self, players: Vec<Player>) {
        if self.scores.last().is_none_or(|(_, last)| *last != players) {
            self.scores.push((self.now, players));
        }
    }
}
