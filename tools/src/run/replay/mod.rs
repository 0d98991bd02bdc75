//! Records a match, and writes it as a page that needs no other file.
//!
//! Times in the page's data are milliseconds. The data is JSON in which no `<` is left, and the
//! script shows its strings only as text, so no name from a game can become markup.

mod tracks;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use multiprogs_game::plain_text;
use multiprogs_sim::bsp::{Bsp, Contents, Floor};
use multiprogs_sim::{Channel, Effect, Event, Happening, Player, Server};
use serde_json::{Value, json};

use tracks::Tracks;

/// The milliseconds between two looks at the match.
const SAMPLE_INTERVAL: u64 = 50;
/// Recording stops at this many points and effects, which keeps the page within a browser's means.
const MAX_RECORDS: usize = 1_000_000;

pub struct Recorder {
    path: PathBuf,
    /// Each map once, however often it is played.
    maps: Vec<(String, Rc<Bsp>)>,
    /// When each map began, and which it was.
    rounds: Vec<(u64, usize)>,
    tracks: Tracks,
    effects: Vec<(u64, Effect)>,
    kills: Vec<Value>,
    /// The scoreboard whenever it changed.
    scores: Vec<(u64, Vec<Player>)>,
    last_sample: Option<u64>,
}

impl Recorder {
    /// Checks the path now, rather than after a long match.
    pub fn new(path: &Path) -> Result<Self> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        ensure!(folder.is_none_or(Path::is_dir), "{}: no such folder", path.display());
        crate::output::check_replaceable(path, "<!doctype html>")?;
        Ok(Self {
            path: path.to_owned(),
            maps: Vec::new(),
            rounds: Vec::new(),
            tracks: Tracks::default(),
            effects: Vec::new(),
            kills: Vec::new(),
            scores: Vec::new(),
            last_sample: None,
        })
    }

    /// Notes one frame.
    pub fn record(&mut self, server: &Server, events: &[Event]) {
        if self.is_full() {
            return;
        }
        let now = milliseconds(server.elapsed());
        for event in events {
            match &event.what {
                Happening::MapStarted(_) => self.begin_round(server, now),
                Happening::Effect(effect) => self.effects.push((now, *effect)),
                Happening::Kill { killer, victim } => {
                    let said = obituary(events, victim);
                    self.kills.push(
                        json!({"time": now, "killer": killer, "victim": victim, "said": said}),
                    );
                }
                _ => {}
            }
        }
        if self.last_sample.is_none_or(|last| now >= last + SAMPLE_INTERVAL) {
            self.sample(server);
        }
    }

    pub fn save(mut self, server: &Server) -> Result<()> {
        let is_cut_short = self.is_full();
        if !is_cut_short && self.last_sample != Some(milliseconds(server.elapsed())) {
            self.sample(server);
        }
        let effect = |(time, Effect { kind, at, to }): &(u64, Effect)| {
            let [at, to] = [*at, to.unwrap_or(*at)].map(|point| point.as_ivec3());
            json!([time, kind.name(), at.x, at.y, to.x, to.y])
        };
        let score = |(time, players): &(u64, Vec<_>)| json!([time, super::json::players(players)]);
        let data = json!({
            "progs": super::linked(server.game()),
            "duration": self.last_sample,
            "interval": SAMPLE_INTERVAL * 3 / 2,
            "cutShort": is_cut_short,
            "maps": self.maps.iter().map(|(name, bsp)| plan(name, bsp)).collect::<Value>(),
            "rounds": self.rounds,
            "tracks": self.tracks.into_json(),
            "effects": self.effects.iter().map(effect).collect::<Value>(),
            "kills": self.kills,
            "scores": self.scores.iter().map(score).collect::<Value>(),
        });
        let page = format!(
            include_str!("page.html"),
            style = include_str!("page.css"),
            script = include_str!("page.js"),
            data = data.to_string().replace('<', "\\u003c"),
        );
        crate::output::write_whole(&self.path, page.as_bytes())
            .context(self.path.display().to_string())
    }

    fn is_full(&self) -> bool {
        self.tracks.points() + self.effects.len() + self.kills.len() + self.scores.len()
            > MAX_RECORDS
    }

    fn begin_round(&mut self, server: &Server, now: u64) {
        let known = self.maps.iter().position(|(name, _)| name == server.map_name());
        self.rounds.push((now, known.unwrap_or(self.maps.len())));
        if known.is_none() {
            self.maps.push((server.map_name().to_owned(), server.map().clone()));
        }
        self.tracks.sample(now, Vec::new());
    }

    fn sample(&mut self, server: &Server) {
        let (now, players) = (milliseconds(server.elapsed()), server.players());
        self.last_sample = Some(now);
        self.tracks.sample(now, server.sights());
        if self.scores.last().is_none_or(|(_, last)| *last != players) {
            self.scores.push((now, players));
        }
    }
}

/// What the mod announced about this victim in the frame of its death.
fn obituary(events: &[Event], victim: &str) -> Option<String> {
    events.iter().find_map(|event| match &event.what {
        Happening::Line(Channel::Broadcast, text) => {
            Some(plain_text(text)).filter(|line| line.starts_with(victim))
        }
        _ => None,
    })
}

/// A map from above: the floors of each of its models.
fn plan(name: &str, bsp: &Bsp) -> Value {
    let outline = |floor: Floor| {
        let kind = match floor.beneath {
            Contents::WATER => "water",
            Contents::SLIME => "slime",
            Contents::LAVA => "lava",
            _ => "rock",
        };
        let corners: Vec<_> = floor.corners.iter().map(|at| [at.x as i32, at.y as i32]).collect();
        json!([kind, floor.corners[0].z as i32, corners])
    };
    let models = (0..).map_while(|number| bsp.model(number));
    let models = models.map(|model| bsp.floors(model).into_iter().map(outline).collect::<Value>());
    let extent =
        [bsp.world().bounds.min, bsp.world().bounds.max].map(|at| [at.x as i32, at.y as i32]);
    json!({"name": name, "extent": extent, "models": models.collect::<Value>()})
}

fn milliseconds(seconds: f64) -> u64 {
    (seconds * 1000.0).round() as u64
}
