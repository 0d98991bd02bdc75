//! A match as one JSON object. Its events are written as they come, so that a long match needs
//! no more memory than a short one.

use std::io::{self, Write};

use multiprogs_sim::{Channel, Effect, Event, Events, Happening, Player, Server};
use serde_json::{Value, json};

use super::Report;

const OPENING: &str = "{\"events\":[";

pub struct Json<W> {
    out: W,
    source: Events,
    is_open: bool,
}

impl<W: Write> Json<W> {
    pub fn new(out: W, source: Events) -> Self {
        Self { out, source, is_open: false }
    }
}

impl<W: Write> Report for Json<W> {
    fn started(&mut self, _: &Server) -> io::Result<()> {
        Ok(())
    }

    fn events(&mut self, events: &[Event]) -> io::Result<()> {
        for event in events {
            super::complain(&event.what)?;
            let mut object = happening(&event.what, &self.source);
            object["time"] = milliseconds(event.time);
            let lead = if std::mem::replace(&mut self.is_open, true) { "," } else { OPENING };
            write!(self.out, "{lead}{object}")?;
        }
        Ok(())
    }

    fn finished(&mut self, server: Option<&Server>, errors: &[String]) -> io::Result<()> {
        let game = server.map(Server::game);
        let linked = game.map(|game| super::linked(game)).unwrap_or_default();
        let hooks = game.into_iter().flat_map(|game| game.hook_chains());
        let summary = [
            ("progs", json!(linked.first())),
            ("addons", linked.iter().skip(1).cloned().collect()),
            (
                "hooks",
                hooks.map(|(target, calls)| json!({"function": target, "calls": calls})).collect(),
            ),
            ("map", json!(server.map(Server::map_name))),
            ("seconds", milliseconds(server.map_or(0.0, Server::elapsed))),
            ("players", players(&server.map(Server::players).unwrap_or_default())),
            ("errors", json!(errors)),
            ("state_hash", json!(server.map(|server| format!("{:016x}", server.state_hash())))),
        ];
        write!(self.out, "{}]", if self.is_open { "" } else { OPENING })?;
        for (key, value) in summary {
            write!(self.out, ",\"{key}\":{value}")?;
        }
        writeln!(self.out, "}}")?;
        self.out.flush()
    }
}

fn happening(what: &Happening, source: &Events) -> Value {
    match what {
        Happening::MapStarted(name) => json!({"type": "map", "name": name}),
        Happening::MapEnded(scores) => json!({"type": "scores", "players": players(scores)}),
        Happening::Line(channel, text) => {
            let to =
                |kind, client| json!({"type": kind, "client": client, "text": source.text(text)});
            match channel {
                Channel::Console => json!({"type": "console", "text": source.text(text)}),
                Channel::Broadcast => json!({"type": "broadcast", "text": source.text(text)}),
                Channel::Client(slot) => to("print", slot),
                Channel::Screen(slot) => to("centerprint", slot),
                Channel::Command(slot) => to("command", slot),
            }
        }
        Happening::Kill { killer, victim } => {
            json!({"type": "kill", "killer": killer.as_ref().map(|it| &it.name), "victim": victim.name})
        }
        Happening::Sound { entity, sample } => {
            json!({"type": "sound", "entity": entity, "sample": source.text(sample)})
        }
        Happening::Effect(Effect { kind, at, to }) => {
            json!({"type": kind.name(), "at": at.to_array(), "to": to.map(|to| to.to_array())})
        }
        Happening::Warning(text) => json!({"type": "warning", "text": text}),
        Happening::Error(text) => json!({"type": "error", "text": text}),
    }
}

pub fn players(players: &[Player]) -> Value {
    let object = |Player { slot, name, frags, deaths, team }: &Player| {
        let mut object = json!({"name": name, "frags": frags, "deaths": deaths, "slot": slot});
        team.as_ref().inspect(|team| object["team"] = json!(team));
        object
    };
    players.iter().map(object).collect()
}

/// Seconds, rounded to a thousandth.
pub fn milliseconds(seconds: f64) -> Value {
    json!((seconds * 1000.0).round() / 1000.0)
}
