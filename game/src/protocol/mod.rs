//! Gathers what the `Write` builtins give into whole messages, on every server alike.

pub mod grammar;

use std::cell::RefCell;

use multiprogs_vm::{Family, Fault, ProgsId};

use self::grammar::{Frame, Precision, effect, frame, kind};
use crate::{Datum, Destination, Game, Message};

/// How a server writes messages.
#[derive(Clone, Copy, Debug)]
pub struct Framing {
    /// That of coordinates and angles.
    pub precision: Precision,
    /// The most bytes that one message may have.
    pub longest: usize,
}

/// The start of a message.
struct Stream {
    to: Destination,
    bytes: Vec<u8>,
    precision: Precision,
    /// The addon that began it.
    author: Option<ProgsId>,
}

/// One for each destination that has an unfinished message.
#[derive(Default)]
pub(crate) struct Streams(RefCell<Vec<Stream>>);

impl Streams {
    #[inline]
    pub fn are_finished(&self) -> bool {
        self.0.borrow().is_empty()
    }

    fn take(&self, to: Destination) -> Option<Stream> {
        let mut streams = self.0.borrow_mut();
        let place = streams.iter().position(|stream| stream.to == to)?;
        Some(streams.remove(place))
    }
}

/// What a message is called in a warning.
pub fn message_name(message: &[u8]) -> String {
    match message {
        [kind::TEMP_ENTITY, effect, ..] => format!("temporary entity {effect}"),
        _ => format!("message {}", message.first().unwrap_or(&0)),
    }
}

impl Game {
    /// Adds the piece of a [`Message::Write`] to its message, and hands on each that is then whole.
    pub fn assemble(
        &self,
        to: Destination,
        datum: Datum,
        Framing { precision, longest }: Framing,
        mut deliver: impl FnMut(&[u8]) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let is_abandoned = |stream: &Stream| {
            let author = stream.author.map(|addon| self.vm.loaded(addon));
            author.is_some_and(|addon| addon.is_none_or(|addon| addon.is_switched_off()))
        };
        let begun = self.streams.take(to).filter(|stream| !is_abandoned(stream));
        let mut stream = begun.unwrap_or_else(|| Stream {
            to,
            bytes: Vec::with_capacity(32),
            precision,
            author: self.acting_addon(),
        });
        self.encode(datum, precision, &mut stream.bytes);
        if stream.bytes.len() > longest {
            return Err(too_long(longest));
        }
        while let Frame::Whole(length) = frame(self.family(), precision, &stream.bytes) {
            deliver(stream.bytes.drain(..length).as_slice())?;
        }
        if !stream.bytes.is_empty() {
            self.streams.0.borrow_mut().push(stream);
        }
        Ok(())
    }

    fn encode(&self, datum: Datum, precision: Precision, bytes: &mut Vec<u8>) {
        match datum {
            Datum::Byte(number) | Datum::Char(number) => bytes.push(number as u8),
            Datum::Short(number) => bytes.extend((number as u16).to_le_bytes()),
            Datum::Long(number) => bytes.extend(number.to_le_bytes()),
            Datum::Coord(value) => precision.push_coord(bytes, value),
            Datum::Angle(value) => precision.push_angle(bytes, value),
            Datum::String(text) => bytes.extend(text.iter().chain(b"\0")),
            Datum::Entity(entity) => {
                bytes.extend((self.vm.index_of(entity).unwrap_or(0) as u16).to_le_bytes());
            }
        }
    }

    /// For when QuakeC has returned to the server, and so has no more to write.
    pub(crate) fn finish_messages(&self) {
        let first = || self.streams.0.borrow().first().map(|stream| stream.to);
        while let Some(to) = first() {
            // Nobody is left on the stack to take the blame.
            self.finish_message(to).unwrap_or_else(|fault| self.warn(fault));
        }
    }

    /// Deals with what is left for a destination: an unknown message or an unfinished one.
    pub(crate) fn finish_message(&self, to: Destination) -> Result<(), Fault> {
        let Some(Stream { bytes, precision, .. }) = self.streams.take(to) else { return Ok(()) };
        if frame(self.family(), precision, &bytes) == Frame::Unknown {
            return self.engine.send(self, Message::Unknown { to, bytes: &bytes });
        }
        let hint = match (self.family(), &bytes[..]) {
            (Family::QuakeWorld, [kind::TEMP_ENTITY, effect::GUNSHOT | effect::QW_BLOOD, ..]) => {
                "; QuakeWorld's gunshot and blood need a count before the coordinates"
            }
            _ => "",
        };
        self.warn(format_args!("dropped the unfinished {}{hint}", message_name(&bytes)));
        Ok(())
    }
}

/// The fault of a progs that writes more than `longest` bytes at one go.
pub fn too_long(longest: usize) -> Fault {
    Fault::host(format!("a message is longer than the {longest} bytes that fit in a packet"))
}
