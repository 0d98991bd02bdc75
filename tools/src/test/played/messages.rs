//! Listens for the messages that a step expects or forbids.

use std::collections::VecDeque;

use multiprogs_game::Game;
use multiprogs_sim::{Channel, Events, Happening};

use super::step::Miss;

/// How many lines a failure shows.
const LINES_SHOWN: usize = 6;

#[derive(Clone)]
pub enum Audience {
    /// Broadcasts and the server's console, with its warnings and errors.
    All,
    /// What is printed, centred or stuffed for the player of this name.
    One(String),
}

struct Watch {
    offset: usize,
    audience: Audience,
    piece: String,
    is_wanted: bool,
    /// The first line that had the piece.
    found: Option<String>,
    /// The last few lines for this audience, and one more to show that there were others.
    recent: VecDeque<String>,
}

#[derive(Default)]
pub struct Listener(Vec<Watch>);

impl Listener {
    pub fn listen_for(&mut self, offset: usize, audience: Audience, piece: &str, is_wanted: bool) {
        let (piece, recent) = (piece.to_owned(), VecDeque::new());
        self.0.push(Watch { offset, audience, piece, is_wanted, found: None, recent });
    }

    pub fn hear(&mut self, what: &Happening, game: &Game, events: &Events) {
        let (slot, line) = match what {
            Happening::Line(Channel::Console | Channel::Broadcast, text) => {
                (None, events.text(text))
            }
            Happening::Line(
                Channel::Client(slot) | Channel::Screen(slot) | Channel::Command(slot),
                text,
            ) => (Some(game.vm().entity(*slot)), events.text(text)),
            Happening::Warning(text) | Happening::Error(text) => (None, text.clone()),
            _ => return,
        };
        let is_addressed = |watch: &&mut Watch| match &watch.audience {
            Audience::All => slot.is_none(),
            Audience::One(who) => slot.is_some() && slot == game.find_entity(who.as_bytes()),
        };
        for watch in self.0.iter_mut().filter(is_addressed) {
            if line.contains(&watch.piece) {
                watch.found.get_or_insert_with(|| line.clone());
            }
            if watch.recent.len() > LINES_SHOWN {
                watch.recent.pop_front();
            }
            watch.recent.push_back(line.clone());
        }
    }

    pub fn misses(&self, game: &Game) -> Vec<Miss> {
        self.0.iter().filter_map(|watch| watch.miss(game)).collect()
    }
}

impl Watch {
    fn miss(&self, game: &Game) -> Option<Miss> {
        let got = match (&self.found, self.is_wanted, &self.audience) {
            (Some(_), true, _) => return None,
            (Some(line), false, _) => format!("{line:?}"),
            // A name that is misspelt is told nothing, which must not pass.
            (None, _, Audience::One(who)) if game.find_entity(who.as_bytes()).is_none() => {
                format!("nothing is called {who}")
            }
            (None, true, _) => last_lines(self.recent.iter().map(String::as_str)),
            (None, false, _) => return None,
        };
        let subject = match &self.audience {
            Audience::All => "what was printed".to_owned(),
            Audience::One(who) => format!("what {who} was told"),
        };
        let expected =
            format!("{} line with {:?}", if self.is_wanted { "a" } else { "no" }, self.piece);
        Some(Miss { offset: self.offset, subject, expected, got })
    }
}

/// The end of some text, as a failure shows it.
pub fn last_lines<'a>(lines: impl DoubleEndedIterator<Item = &'a str>) -> String {
    let mut last: Vec<_> =
        lines.rev().take(LINES_SHOWN + 1).map(|line| format!("{line:?}")).collect();
    if let Some(earlier) = last.get_mut(LINES_SHOWN) {
        *earlier = "...".to_owned();
    }
    last.reverse();
    if last.is_empty() { "nothing".to_owned() } else { last.join("\n              ") }
}
