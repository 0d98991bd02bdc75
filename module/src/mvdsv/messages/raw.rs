//! Gathers what the `Write` builtins give into whole messages.

use multiprogs_game::{ClientKind, Datum, Destination, Game};
use multiprogs_vm::{Entity, Family, Fault, ProgsId};

use super::grammar::{Frame, frame, kind};
use super::translate::{Listed, Translation, translate};
use super::{MAX_MESSAGE, too_long};
use crate::mvdsv::server::{Server, index};

/// The start of a message.
pub struct Stream {
    to: Destination,
    bytes: Vec<u8>,
    /// The addon that began it.
    author: Option<ProgsId>,
}

impl Server {
    pub(super) fn write(&self, game: &Game, to: Destination, datum: Datum) -> Result<(), Fault> {
        let is_abandoned = |stream: &Stream| {
            let author = stream.author.map(|addon| game.vm().loaded(addon));
            author.is_some_and(|addon| addon.is_none_or(|addon| addon.is_switched_off()))
        };
        let mut stream =
            self.take_stream(to).filter(|stream| !is_abandoned(stream)).unwrap_or_else(|| Stream {
                to,
                bytes: Vec::with_capacity(32),
                author: game.vm().running_addon(),
            });
        self.encode(game, datum, &mut stream.bytes);
        if stream.bytes.len() > MAX_MESSAGE {
            return Err(too_long());
        }
        while let Frame::Whole(length) = frame(game.family(), self.outbox.precision, &stream.bytes)
        {
            self.pass_on(game, to, stream.bytes.drain(..length).as_slice())?;
        }
        if !stream.bytes.is_empty() {
            self.outbox.streams.borrow_mut().push(stream);
        }
        Ok(())
    }

    fn take_stream(&self, to: Destination) -> Option<Stream> {
        let mut streams = self.outbox.streams.borrow_mut();
        let place = streams.iter().position(|stream| stream.to == to)?;
        Some(streams.remove(place))
    }

    fn encode(&self, game: &Game, datum: Datum, bytes: &mut Vec<u8>) {
        match datum {
            Datum::Byte(number) | Datum::Char(number) => bytes.push(number as u8),
            Datum::Short(number) => bytes.extend((number as u16).to_le_bytes()),
            Datum::Long(number) => bytes.extend(number.to_le_bytes()),
            Datum::Coord(value) => self.outbox.precision.push_coord(bytes, value),
            Datum::Angle(value) => self.outbox.precision.push_angle(bytes, value),
            Datum::String(text) => bytes.extend(text.iter().chain(b"\0")),
            Datum::Entity(entity) => bytes.extend((index(game, entity) as u16).to_le_bytes()),
        }
    }

    /// Delivers one whole message of the mod's protocol.
    fn pass_on(&self, game: &Game, to: Destination, message: &[u8]) -> Result<(), Fault> {
        if game.family() == Family::QuakeWorld {
            return self.deliver(game, to, message);
        }
        self.send_intermission(game)?;
        let listed =
            Listed { models: self.assets.model_count(), sounds: self.assets.sound_count() };
        let translation = translate(message, self.outbox.precision, listed);
        if translation == Translation::Intermission {
            self.outbox.intermission.set(Some(to));
        }
        self.sendable(game, translation).map_or(Ok(()), |bytes| self.deliver(game, to, &bytes))
    }

    /// The bytes of a translation, if it has any. One that is dropped gets its warning.
    pub(super) fn sendable(&self, game: &Game, translation: Translation) -> Option<Vec<u8>> {
        match translation {
            Translation::Send(bytes) => return Some(bytes),
            Translation::Drop(what) => {
                self.warn(game, format_args!("dropped NetQuake's {what}: QuakeWorld has no equal"));
            }
            Translation::Intermission => {}
        }
        None
    }

    /// Call this when QuakeC has returned to the engine, and so has no more to write.
    #[inline]
    pub(in crate::mvdsv) fn finish_messages(&self, game: &Game) {
        let first = || self.outbox.streams.borrow().first().map(|stream| stream.to);
        // Nobody is left on the stack to take the blame.
        let warn = |fault: Fault| self.warn(game, fault);
        while let Some(to) = first() {
            self.finish_stream(game, to).unwrap_or_else(warn);
        }
        self.send_intermission(game).unwrap_or_else(warn);
    }

    /// Deals with what is left for a destination: an unknown message or an unfinished one.
    pub(super) fn finish_stream(&self, game: &Game, to: Destination) -> Result<(), Fault> {
        let Some(Stream { bytes, .. }) = self.take_stream(to) else { return Ok(()) };
        let what = match bytes[..] {
            [kind::TEMP_ENTITY, effect, ..] => format!("temporary entity {effect}"),
            _ => format!("message {}", bytes[0]),
        };
        match (frame(game.family(), self.outbox.precision, &bytes), game.family()) {
            // It may be meant for clients that know more of the protocol than we do.
            (Frame::Unknown, Family::QuakeWorld) => return self.deliver(game, to, &bytes),
            (Frame::Unknown, _) => drop(self.sendable(game, Translation::Drop(what))),
            _ => self.warn(game, format_args!("dropped the unfinished {what}")),
        }
        Ok(())
    }

    /// NetQuake's intermission looks through each player's eyes. Spectators borrow the first's.
    #[inline]
    fn send_intermission(&self, game: &Game) -> Result<(), Fault> {
        let Some(to) = self.outbox.intermission.take() else { return Ok(()) };
        let first_player = game.clients().find(|&(_, kind)| kind != ClientKind::Spectator);
        for (client, kind) in game.clients() {
            if !matches!(to, Destination::One(one) if one != client) {
                let borrowed = first_player.filter(|_| kind == ClientKind::Spectator);
                let camera = borrowed.map_or(client, |(player, _)| player);
                self.deliver(game, Destination::One(client), &self.intermission(game, camera))?;
            }
        }
        Ok(())
    }

    fn intermission(&self, game: &Game, camera: Entity) -> Vec<u8> {
        let mut message = vec![kind::INTERMISSION];
        message.extend(self.outbox.point(game.vm().load(camera, game.fields.origin)));
        for angle in game.vm().load(camera, game.fields.angles) {
            self.outbox.precision.push_angle(&mut message, angle);
        }
        message
    }
}
