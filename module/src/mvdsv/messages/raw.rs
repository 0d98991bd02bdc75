//! Passes on the whole messages that the `Write` builtins have made.

use multiprogs_game::protocol::grammar::kind;
use multiprogs_game::protocol::{Framing, message_name};
use multiprogs_game::{ClientKind, Datum, Destination, Game};
use multiprogs_vm::{Entity, Family, Fault};

use super::MAX_MESSAGE;
use super::translate::{Listed, Translation, translate};
use crate::mvdsv::server::Server;

impl Server {
    pub(super) fn write(&self, game: &Game, to: Destination, datum: Datum) -> Result<(), Fault> {
        let framing = Framing { precision: self.outbox.precision, longest: MAX_MESSAGE };
        game.assemble(to, datum, framing, |message| self.pass_on(game, to, message))
    }

    pub(super) fn pass_on_unknown(
        &self,
        game: &Game,
        to: Destination,
        bytes: &[u8],
    ) -> Result<(), Fault> {
        if game.family() == Family::QuakeWorld {
            return self.deliver(game, to, bytes);
        }
        self.sendable(game, Translation::Drop(message_name(bytes)));
        Ok(())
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
        // Nobody is left on the stack to take the blame.
        self.send_intermission(game).unwrap_or_else(|fault| self.warn(game, fault));
    }

    /// NetQuake's intermission looks through each player's eyes. Spectators borrow the first's.
    #[inline]
    fn send_intermission(&self, game: &Game) -> Result<(), Fault> {
        self.outbox.intermission.take().map_or(Ok(()), |to| self.send_intermission_to(game, to))
    }

    #[cold]
    fn send_intermission_to(&self, game: &Game, to: Destination) -> Result<(), Fault> {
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
