//! The time line: kills, maps, errors, and addons that come and go.

use std::rc::Rc;

use multiprogs_game::Game;
use multiprogs_sim::{Channel, Event, Events, Happening, Party, Player};
use multiprogs_vm::Loaded;
use serde_json::{Value, json};

use super::obituaries;

pub struct Story {
    source: Events,
    /// Each has a `time`, a `kind` and a `text`.
    pub entries: Vec<Value>,
    /// Whenever they changed: the time, and each progs' name and whether it is switched off.
    pub progs: Vec<(u64, Vec<(String, bool)>)>,
    /// The same as the last of those.
    linked: Vec<(Rc<Loaded>, bool)>,
    /// Every map links its progs anew, and that is no reload.
    is_new_map: bool,
}

impl Story {
    pub fn new(source: Events) -> Self {
        Self {
            source,
            entries: Vec::new(),
            progs: Vec::new(),
            linked: Vec::new(),
            is_new_map: true,
        }
    }

    pub fn note(&mut self, time: u64, kind: &str, text: &str) {
        self.entries.push(json!({"time": time, "kind": kind, "text": text}));
    }

    /// Takes what matters of one frame's events.
    pub fn tell(&mut self, time: u64, events: &[Event], players: impl FnOnce() -> Vec<Player>) {
        let mut kills = Vec::new();
        for event in events {
            match &event.what {
                Happening::MapStarted(name) => {
                    self.is_new_map = true;
                    self.note(time, "map", &format!("Map {name}"));
                }
                Happening::Warning(text) => self.note(time, "warning", text),
                Happening::Error(text) => self.note(time, "error", text),
                Happening::Kill { killer, victim } => kills.push((victim, killer.as_ref())),
                _ => {}
            }
        }
        if !kills.is_empty() {
            self.tell_kills(time, &kills, events, &players());
        }
    }

    fn tell_kills(
        &mut self,
        time: u64,
        kills: &[(&Party, Option<&Party>)],
        events: &[Event],
        players: &[Player],
    ) {
        let announcement = |event: &Event| match &event.what {
            Happening::Line(Channel::Broadcast, text) => Some(self.source.text(text)),
            _ => None,
        };
        let lines: Vec<_> = events.iter().filter_map(announcement).collect();
        let names: Vec<_> = players.iter().map(|player| &player.name[..]).collect();
        let deaths: Vec<_> = kills
            .iter()
            .map(|(victim, killer)| (&victim.name[..], killer.map(|killer| &killer.name[..])))
            .collect();
        let party = |it: &Party| json!({"slot": it.slot, "at": it.origin.as_ivec3().to_array()});
        for (&(victim, killer), said) in
            kills.iter().zip(obituaries::assign(&deaths, &lines, &names))
        {
            let text = match (said, killer) {
                (Some(said), _) => said.to_owned(),
                (None, Some(killer)) => format!("{} killed {}", killer.name, victim.name),
                (None, None) => format!("{} died", victim.name),
            };
            self.entries.push(json!({
                "time": time,
                "kind": "kill",
                "text": text,
                "killer": killer.map(party),
                "victim": party(victim),
            }));
        }
    }

    /// Tells how the progs differ from those of the last frame.
    pub fn watch_addons(&mut self, time: u64, game: &Game) {
        let with_state = |progs: Rc<Loaded>| (progs.clone(), progs.is_switched_off());
        let linked: Vec<_> = game.vm().progs().into_iter().map(with_state).collect();
        let mut before = std::mem::take(&mut self.linked);
        let (is_new_map, told) = (std::mem::take(&mut self.is_new_map), self.entries.len());
        for (progs, is_off) in &linked {
            let old = before.extract_if(.., |(old, _)| old.name() == progs.name()).next();
            let was_off = old.as_ref().is_some_and(|(_, was_off)| *was_off);
            let change = match old {
                _ if *is_off && !was_off => "switched off after a fault",
                None if !self.progs.is_empty() => "loaded",
                Some(_) if was_off && !is_off => "running again",
                Some((old, _)) if !is_new_map && !Rc::ptr_eq(&old, progs) => "reloaded",
                _ => continue,
            };
            self.note(time, "addon", &format!("{} {change}", progs.name()));
        }
        for (gone, _) in before {
            self.note(time, "addon", &format!("{} unloaded", gone.name()));
        }
        if self.progs.is_empty() || self.entries.len() > told {
            let states = linked.iter().map(|(progs, is_off)| (progs.name().to_owned(), *is_off));
            self.progs.push((time, states.collect()));
        }
        self.linked = linked;
    }
}
