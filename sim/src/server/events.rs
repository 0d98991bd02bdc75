//! What a server with no clients has instead of messages: a queue of what happened.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use bstr::ByteSlice;
use multiprogs_dat::{Said, shortened};

use super::alphabet::Alphabet;
use super::{Effect, Party, Player};

/// Text with no newline becomes a line of its own at this length.
const MAX_LINE: usize = 64 << 10;
/// How much may wait to be taken, so that a loop that prints cannot use up the memory.
const MAX_WAITING_BYTES: usize = 64 << 20;

/// Something that happened in a match.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// The seconds since the match began.
    pub time: f64,
    /// What it was.
    pub what: Happening,
}

/// The kinds of [`Event`].
#[derive(Clone, Debug, PartialEq)]
pub enum Happening {
    /// The map of this name is about to spawn.
    MapStarted(String),
    /// The map is over, with these scores.
    MapEnded(Vec<Player>),
    /// A whole line of text, in Quake's characters and without its newline.
    Line(Channel, Vec<u8>),
    /// A player died.
    Kill {
        /// Who scored by it, unless it was the victim's own doing or the map's.
        killer: Option<Party>,
        /// Who died.
        victim: Party,
    },
    /// An entity made a sound.
    Sound {
        /// The entity's number.
        entity: u32,
        /// The sound's file.
        sample: Vec<u8>,
    },
    /// A shot struck, or something else flashed.
    Effect(Effect),
    /// Something doubtful, after which all goes on.
    Warning(String),
    /// An addon was switched off, or a file could not be used. The match goes on.
    Error(String),
}

/// Where text was sent. Clients go by their entity numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Channel {
    /// The server's console, and `dprint`.
    Console,
    /// `bprint`.
    Broadcast,
    /// `sprint`.
    Client(u32),
    /// `centerprint`.
    Screen(u32),
    /// `stuffcmd`.
    Command(u32),
}

/// The queue that a server writes to. Clones share it, so it can be read while QuakeC is stopped
/// in a debugger, or after a server has failed to start.
#[derive(Clone, Default)]
pub struct Events(Rc<RefCell<Queue>>);

#[derive(Default)]
struct Queue {
    alphabet: Alphabet,
    now: f64,
    waiting: Vec<Event>,
    waiting_bytes: usize,
    unfinished: BTreeMap<Channel, Vec<u8>>,
    warned: Said,
}

impl Events {
    /// Takes all that has happened since the last call.
    pub fn take(&self) -> Vec<Event> {
        let queue = &mut *self.0.borrow_mut();
        if std::mem::take(&mut queue.waiting_bytes) > MAX_WAITING_BYTES {
            let lost =
                format!("output past {} MiB in one frame is left out", MAX_WAITING_BYTES >> 20);
            queue.push(Happening::Warning(lost));
        }
        std::mem::take(&mut queue.waiting)
    }

    /// Turns text that still waits for its newline into events.
    pub fn finish_lines(&self) {
        let queue = &mut *self.0.borrow_mut();
        for (channel, text) in std::mem::take(&mut queue.unfinished) {
            queue.push(Happening::Line(channel, text));
        }
    }

    /// An event of the present moment.
    pub fn stamp(&self, what: Happening) -> Event {
        Event { time: self.0.borrow().now, what }
    }

    /// Notes something that the owner has typed, so that its letters come back as they were.
    pub fn note_typed(&self, text: &str) {
        self.0.borrow_mut().alphabet.learn(text);
    }

    /// Bytes from this match as text that is safe for a terminal.
    pub fn text(&self, bytes: &[u8]) -> String {
        self.0.borrow().alphabet.read(bytes)
    }

    pub(super) fn set_time(&self, now: f64) {
        self.0.borrow_mut().now = now;
    }

    pub(super) fn push(&self, what: Happening) {
        self.0.borrow_mut().push(what);
    }

    /// Warns of each thing once: a mod may ask for the same unknown command in every frame.
    pub fn warn(&self, text: impl ToString) {
        let (queue, text) = (&mut *self.0.borrow_mut(), shortened(&text.to_string()).to_owned());
        if queue.warned.is_new(&text) {
            queue.push(Happening::Warning(text));
        }
    }

    /// Joins the pieces that QuakeC prints into lines.
    pub(super) fn print(&self, channel: Channel, text: &[u8]) {
        let queue = &mut *self.0.borrow_mut();
        for piece in text.lines_with_terminator() {
            let mut line = queue.unfinished.remove(&channel).unwrap_or_default();
            line.extend(piece);
            if line.pop_if(|last| *last == b'\n').is_some() || line.len() >= MAX_LINE {
                queue.push(Happening::Line(channel, line));
            } else {
                queue.unfinished.insert(channel, line);
            }
        }
    }
}

impl Queue {
    fn push(&mut self, what: Happening) {
        let text = match &what {
            Happening::Line(_, text) | Happening::Sound { sample: text, .. } => text.len(),
            Happening::Warning(text) => text.len(),
            _ => 0,
        };
        self.waiting_bytes += size_of::<Event>() + text;
        if self.waiting_bytes <= MAX_WAITING_BYTES || matches!(what, Happening::Error(_)) {
            self.waiting.push(Event { time: self.now, what });
        }
    }
}
