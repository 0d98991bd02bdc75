//! A match as text: what was linked, what was said, and the scores.

use std::io::{self, Write};

use multiprogs_sim::{Channel, Event, Events, Happening, Player, Server};

use super::Report;

pub struct Text<W> {
    out: W,
    source: Events,
    is_on_first_map: bool,
}

impl<W: Write> Text<W> {
    pub fn new(out: W, source: Events) -> Self {
        Self { out, source, is_on_first_map: true }
    }

    /// `obituaries` is set in a frame where someone died and the mod had something to say.
    fn event(&mut self, event: &Event, obituaries: bool) -> io::Result<()> {
        let (out, time) = (&mut self.out, clock(event.time));
        match &event.what {
            Happening::MapStarted(_) if std::mem::take(&mut self.is_on_first_map) => Ok(()),
            Happening::MapStarted(name) => writeln!(out, "\n{time}  map {}", name.escape_debug()),
            Happening::MapEnded(players) => self.scoreboard(players),
            Happening::Line(channel, text) => {
                let lead = match channel {
                    Channel::Broadcast if obituaries => format!("{time}  "),
                    Channel::Broadcast | Channel::Console => String::new(),
                    Channel::Client(slot) => format!("{time}  to {slot}: "),
                    Channel::Screen(slot) => format!("{time}  on the screen of {slot}: "),
                    Channel::Command(slot) => format!("{time}  command for {slot}: "),
                };
                writeln!(out, "{lead}{}", self.source.text(text))
            }
            Happening::Kill { .. } if obituaries => Ok(()),
            Happening::Kill { killer: Some(killer), victim } => {
                writeln!(out, "{time}  {} killed {}", killer.name, victim.name)
            }
            Happening::Kill { killer: None, victim } => {
                writeln!(out, "{time}  {} died", victim.name)
            }
            Happening::Sound { entity, sample } => {
                writeln!(out, "{time}  sound from {entity}: {}", self.source.text(sample))
            }
            Happening::Effect(effect) => {
                writeln!(out, "{time}  {} at {:.0}", effect.kind.name(), effect.at)
            }
            Happening::Warning(_) | Happening::Error(_) => {
                out.flush()?;
                super::complain(&event.what)
            }
        }
    }

    fn scoreboard(&mut self, players: &[Player]) -> io::Result<()> {
        if !players.is_empty() {
            writeln!(self.out, "\n frags  deaths  player")?;
        }
        for Player { name, frags, deaths, team, .. } in players {
            let team = team.as_ref().map(|team| format!(" ({team})")).unwrap_or_default();
            writeln!(self.out, "{frags:6}  {deaths:6}  {name}{team}")?;
        }
        Ok(())
    }
}

impl<W: Write> Report for Text<W> {
    fn started(&mut self, server: &Server) -> io::Result<()> {
        let game = server.game();
        writeln!(self.out, "{} game on {}", game.family(), server.map_name())?;
        writeln!(self.out, "linked  {}", super::linked(game).join(", "))?;
        for (target, calls) in game.hook_chains() {
            writeln!(self.out, "hooked  {target}: {}", calls.join(" -> "))?;
        }
        writeln!(self.out)
    }

    fn events(&mut self, events: &[Event]) -> io::Result<()> {
        let any = |test: fn(&Happening) -> bool| events.iter().any(|event| test(&event.what));
        let obituaries = any(|what| matches!(what, Happening::Kill { .. }))
            && any(|what| matches!(what, Happening::Line(Channel::Broadcast, _)));
        events.iter().try_for_each(|event| self.event(event, obituaries))?;
        self.out.flush()
    }

    fn finished(&mut self, server: Option<&Server>, _: &[String]) -> io::Result<()> {
        if let Some(server) = server {
            self.scoreboard(&server.players())?;
            let (time, hash) = (clock(server.elapsed()), server.state_hash());
            writeln!(self.out, "\nplayed {}, state hash {hash:016x}", time.trim_start())?;
        }
        self.out.flush()
    }
}

fn clock(seconds: f64) -> String {
    let seconds = seconds as u64;
    format!("{:3}:{:02}", seconds / 60, seconds % 60)
}
