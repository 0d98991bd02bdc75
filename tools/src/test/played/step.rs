//! One `[[step]]`: what is typed, how long is played, and what must then be so.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use bstr::ByteSlice;
use multiprogs_game::Game;
use multiprogs_sim::files::GameFiles;
use multiprogs_sim::{Events, Server};
use multiprogs_vm::{Entity, Str, Type, Value, Variant, Vector};
use serde::Deserialize;
use toml::Spanned;

use super::messages::{Audience, Listener, last_lines};
use super::wanted::{Seen, Wanted};

/// A day.
const MAX_SECONDS: f64 = 86_400.0;

type Expectations = BTreeMap<String, Spanned<Wanted>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    #[serde(default, rename = "do")]
    commands: Texts,
    seconds: Option<f64>,
    within: Option<f64>,
    /// By entity, and then by field.
    #[serde(default)]
    expect: BTreeMap<String, Expectations>,
    #[serde(default)]
    globals: Expectations,
    /// By classname.
    #[serde(default)]
    count: Expectations,
    printed: Option<Spanned<Texts>>,
    not_printed: Option<Spanned<Texts>>,
    /// By player.
    #[serde(default)]
    told: BTreeMap<String, Spanned<Texts>>,
    #[serde(default)]
    not_told: BTreeMap<String, Spanned<Texts>>,
    /// By file name.
    #[serde(default)]
    written: BTreeMap<String, Spanned<Texts>>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "this takes a string or a list of strings")]
enum Texts {
    One(String),
    Several(Vec<String>),
}

impl Default for Texts {
    fn default() -> Self {
        Texts::Several(Vec::new())
    }
}

impl Texts {
    fn all(&self) -> &[String] {
        match self {
            Texts::One(text) => std::slice::from_ref(text),
            Texts::Several(texts) => texts,
        }
    }
}

/// An expectation that does not hold.
pub struct Miss {
    /// Where the case's file has it.
    pub offset: usize,
    pub subject: String,
    pub expected: String,
    pub got: String,
}

impl Step {
    pub fn commands(&self) -> String {
        self.commands.all().join("\n")
    }

    /// The most seconds that it lasts. It lasts one frame at least.
    pub fn length(&self) -> Result<f64> {
        ensure!(
            self.seconds.and(self.within).is_none(),
            "a step has `seconds` or `within`, not both"
        );
        let length = self.seconds.or(self.within).unwrap_or(0.0);
        ensure!(
            (0.0..=MAX_SECONDS).contains(&length),
            "a step lasts from 0 to {MAX_SECONDS} seconds"
        );
        Ok(length)
    }

    /// Whether it ends as soon as all that it expects holds.
    pub fn may_end_early(&self) -> bool {
        self.within.is_some()
    }

    /// Listens for the messages that it expects or forbids.
    pub fn listener(&self) -> Listener {
        let mut listener = Listener::default();
        for (printed, told, is_wanted) in
            [(&self.printed, &self.told, true), (&self.not_printed, &self.not_told, false)]
        {
            let to_all = printed.iter().map(|texts| (Audience::All, texts));
            let to_one = told.iter().map(|(who, texts)| (Audience::One(who.clone()), texts));
            for (audience, texts) in to_all.chain(to_one) {
                for piece in texts.get_ref().all() {
                    listener.listen_for(texts.span().start, audience.clone(), piece, is_wanted);
                }
            }
        }
        listener
    }

    pub fn misses(
        &self,
        server: &Server,
        events: &Events,
        written: &GameFiles,
        listener: &Listener,
    ) -> Vec<Miss> {
        let game = server.game();
        let mut misses = listener.misses(game);
        let mut compare = |subject, wanted: &Spanned<Wanted>, seen: Result<Seen, String>| {
            let got = match seen {
                Ok(seen) if wanted.get_ref().fits(&seen, game) => return,
                Ok(seen) => seen.to_string(),
                Err(why) => why,
            };
            let (offset, expected) = (wanted.span().start, wanted.get_ref().to_string());
            misses.push(Miss { offset, subject, expected, got });
        };
        let seen = |(ty, value)| Seen::of(ty, value, game, events);
        for (who, fields) in &self.expect {
            for (name, wanted) in fields {
                compare(format!("{who}.{name}"), wanted, field(server, who, name).map(seen));
            }
        }
        for (name, wanted) in &self.globals {
            compare(format!("the global {name}"), wanted, global(game, name).map(seen));
        }
        for (class, wanted) in &self.count {
            compare(format!("the count of {class}"), wanted, Ok(Seen::Number(count(game, class))));
        }
        for (name, pieces) in &self.written {
            let text = file(written, name, events);
            let has = |piece: &&String| text.as_ref().is_ok_and(|text| text.contains(*piece));
            misses.extend(pieces.get_ref().all().iter().filter(|piece| !has(piece)).map(|piece| {
                Miss {
                    offset: pieces.span().start,
                    subject: format!("the file {name}"),
                    expected: format!("text with {piece:?}"),
                    got: text.as_ref().map_or_else(String::clone, |text| last_lines(text.lines())),
                }
            }));
        }
        misses
    }
}

/// A player's `deaths` are the scoreboard's, as mods have no field for them in common.
fn field(server: &Server, who: &str, name: &str) -> Result<(Type, Variant), String> {
    let game = server.game();
    let entity = game.find_entity(who.as_bytes()).ok_or(format!("nothing is called {who}"))?;
    let slot = game.vm().index_of(entity);
    let scores = if name == "deaths" { server.players() } else { Vec::new() };
    match scores.iter().find(|player| Some(player.slot) == slot) {
        Some(player) => Ok((Type::Float, Variant::new(player.deaths as f32))),
        None => game.read_field(entity, name.as_bytes()),
    }
}

fn global(game: &Game, name: &str) -> Result<(Type, Variant), String> {
    fn typed<T: Value>(game: &Game, name: &str) -> Option<(Type, Variant)> {
        Some((T::TYPE, Variant::new(game.vm().get(game.vm().global::<T>(name)?))))
    }
    let readers = [typed::<f32>, typed::<i32>, typed::<Vector>, typed::<Str>, typed::<Entity>];
    readers.iter().find_map(|read| read(game, name)).ok_or(format!("there is no global {name}"))
}

fn count(game: &Game, class: &str) -> f64 {
    let (vm, classname) = (game.vm(), game.fields.classname);
    let entities = vm.entities_after(Entity::WORLD);
    entities.filter(|(_, entity)| vm.text(entity.get(classname)).as_bstr() == class).count() as f64
}

fn file(written: &GameFiles, name: &str, events: &Events) -> Result<String, String> {
    let found = written.read(name.as_bytes()).map_err(|error| error.to_string())?;
    Ok(events.text(&found.ok_or("it has not been written; QuakeC writes below data/")?.bytes))
}
