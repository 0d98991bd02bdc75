//! What clients see and hear.
//!
//! Raw messages reach the engine only whole. That keeps a client's stream readable when QuakeC
//! stops halfway, lets NetQuake's be translated, and shows how much room each one needs.

mod raw;
mod translate;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use multiprogs_game::protocol::grammar::{Precision, kind};
use multiprogs_game::protocol::too_long;
use multiprogs_game::{Destination, Game, Message};
use multiprogs_vm::{Entity, Family, Fault, Vector};

use super::server::{Server, index, is_called_by_addon};
use super::traps::{Buffer, Traps};

/// What fits in the smallest packet that the engine allows a client, with a few bytes to spare
/// for a sound or for what translating adds.
const MAX_MESSAGE: usize = 1300;
/// The longest command that the engine passes on by itself.
const MAX_COMMAND: usize = 255;
/// Given this in one piece, the engine drops the client instead of sending it.
const DISCONNECT: &[u8] = b"disconnect\n";
/// Clients keep this much of a light style.
const MAX_PATTERN: usize = 63;

/// The engine starts a new signon buffer when less than this is left in the current one.
const MAX_SIGNON_MESSAGE: usize = 512;
/// What its 15 buffers hold even if each is left with that much room.
const SIGNON_CAPACITY: usize = 14 * (1450 - MAX_SIGNON_MESSAGE);

const MULTICAST_VISIBLE: i32 = 2;
const MULTICAST_ALL_RELIABLE: i32 = 3;

/// What QuakeC has written and the engine has not been given.
pub struct Outbox {
    precision: Precision,
    /// Whole messages that wait for `multicast`.
    multicast: RefCell<Vec<u8>>,
    /// An intermission that waits for the mod to place its cameras.
    intermission: Cell<Option<Destination>>,
    /// Each client's unfinished command.
    commands: RefCell<BTreeMap<Entity, Vec<u8>>>,
    signon_used: Cell<usize>,
}

impl Outbox {
    pub fn new(traps: &Traps) -> Outbox {
        let is_wide = traps.cvar(b"sv_bigcoords") != 0.0;
        Outbox {
            precision: if is_wide { Precision::Wide } else { Precision::Classic },
            multicast: RefCell::default(),
            intermission: Cell::new(None),
            commands: RefCell::default(),
            signon_used: Cell::new(0),
        }
    }

    /// Forgets a client that has left.
    pub fn forget(&self, client: Entity) {
        self.commands.borrow_mut().remove(&client);
    }

    fn point(&self, point: Vector) -> Vec<u8> {
        let mut bytes = Vec::new();
        point.into_iter().for_each(|coord| self.precision.push_coord(&mut bytes, coord));
        bytes
    }
}

fn at_most(text: &[u8], length: usize) -> &[u8] {
    &text[..text.len().min(length)]
}

impl Server {
    pub(super) fn send_message(&self, game: &Game, message: Message) -> Result<(), Fault> {
        let (traps, index) = (&self.traps, |entity| index(game, entity));
        match message {
            Message::Broadcast { level, text } => {
                traps.print_to_all(level, text);
                self.console.print(traps, text);
            }
            Message::Print { client, level, text } => {
                traps.print_to_one(index(client), level, text)
            }
            Message::CenterPrint { client, text } => {
                traps.center_print(index(client), at_most(text, MAX_MESSAGE));
            }
            Message::Command { client, text } => self.stuff_command(game, client, text)?,
            Message::Sound { entity, channel, sample, volume, attenuation } => {
                // Some mods forget to multicast, and count on the next sound to do it.
                self.release_multicast();
                traps.sound(index(entity), channel, sample, volume, attenuation);
            }
            Message::AmbientSound { origin, sample, volume, attenuation } => {
                if !self.is_running.get() {
                    self.reserve_signon(4 + 3 * self.outbox.precision.coord_size())?;
                    traps.ambient_sound(origin, sample, volume, attenuation);
                }
            }
            Message::LightStyle { style, pattern } => {
                traps.light_style(style, at_most(pattern, MAX_PATTERN));
            }
            Message::Particles { origin, color, count, .. } => {
                let particles = translate::particles(&self.outbox.point(origin), color, count);
                if let Some(bytes) = self.sendable(game, particles) {
                    self.multicast(origin, MULTICAST_VISIBLE, &bytes);
                }
            }
            Message::Frag { killer, victim } => traps.log_frag(index(killer), index(victim)),
            Message::Write { to, datum } => self.write(game, to, datum)?,
            Message::Unknown { to, bytes } => self.pass_on_unknown(game, to, bytes)?,
            Message::Multicast { origin, range } => {
                self.release_multicast();
                traps.multicast(origin, range);
            }
        }
        Ok(())
    }

    pub(super) fn send_muzzle_flash(&self, game: &Game, entity: Entity) {
        let [low, high] = (index(game, entity) as u16).to_le_bytes();
        let origin = game.vm().load(entity, game.fields.origin);
        self.multicast(origin, MULTICAST_VISIBLE, &[kind::QW_MUZZLE_FLASH, low, high]);
    }

    /// Passes on commands once they have their newline. Long ones go round the engine's buffer.
    fn stuff_command(&self, game: &Game, client: Entity, text: &[u8]) -> Result<(), Fault> {
        if text == DISCONNECT {
            self.traps.stuff_command(index(game, client), text);
            return Ok(());
        }
        let mut commands = self.outbox.commands.borrow_mut();
        let command = commands.entry(client).or_default();
        command.extend_from_slice(text);
        if !text.contains(&b'\n') && command.len() <= MAX_MESSAGE {
            return Ok(());
        }
        let command = std::mem::take(command);
        if command.len() <= MAX_COMMAND && command != DISCONNECT {
            self.traps.stuff_command(index(game, client), &command);
            return Ok(());
        }
        command.chunks(MAX_MESSAGE - 2).try_for_each(|piece| {
            self.deliver(game, Destination::One(client), &[&[kind::COMMAND], piece, b"\0"].concat())
        })
    }

    /// Hands whole QuakeWorld messages, which fit in a packet, to the engine.
    fn deliver(&self, game: &Game, to: Destination, bytes: &[u8]) -> Result<(), Fault> {
        match to {
            Destination::Broadcast => self.traps.write(Buffer::Datagram, bytes),
            Destination::All if self.goes_by_broadcast(game, bytes) => {
                self.traps.write(Buffer::Reliable, bytes);
            }
            // This way has room for a hundred packets. The reliable broadcast has room for one.
            Destination::All => self.multicast([0.0; 3], MULTICAST_ALL_RELIABLE, bytes),
            Destination::Multicast => self.hold_for_multicast(game, bytes)?,
            Destination::Init => {
                self.reserve_signon(bytes.len())?;
                self.traps.write(Buffer::Signon, bytes);
            }
            Destination::One(client) => {
                let (vm, recipient) = (game.vm(), game.globals.msg_entity);
                let previous = vm.get(recipient);
                vm.set(recipient, client);
                self.traps.write(Buffer::Client, bytes);
                vm.set(recipient, previous);
            }
        }
        Ok(())
    }

    /// A QuakeWorld mod's messages go as on the engine's interpreter while there is room: after the
    /// frame's other messages, and also to those who are still loading the map.
    fn goes_by_broadcast(&self, game: &Game, bytes: &[u8]) -> bool {
        game.family() == Family::QuakeWorld
            && !is_called_by_addon(game)
            && self.broadcast.reserve(bytes.len())
    }

    fn hold_for_multicast(&self, game: &Game, bytes: &[u8]) -> Result<(), Fault> {
        let mut waiting = self.outbox.multicast.borrow_mut();
        if waiting.len() + bytes.len() > MAX_MESSAGE {
            waiting.clear();
            if is_called_by_addon(game) {
                return Err(too_long(MAX_MESSAGE));
            }
            // An addon may have left them there, which must not end the mod.
            self.warn(game, "dropped messages that waited too long for multicast");
        }
        waiting.extend_from_slice(bytes);
        Ok(())
    }

    fn multicast(&self, origin: Vector, range: i32, bytes: &[u8]) {
        self.traps.write(Buffer::Multicast, bytes);
        self.traps.multicast(origin, range);
    }

    /// Moves what waits for `multicast` into the engine, for a trap that sends it at once.
    fn release_multicast(&self) {
        let mut bytes = self.outbox.multicast.borrow_mut();
        self.traps.write(Buffer::Multicast, &bytes);
        bytes.clear();
    }

    fn reserve_signon(&self, size: usize) -> Result<(), Fault> {
        let used = self.outbox.signon_used.get() + size;
        if size > MAX_SIGNON_MESSAGE || used > SIGNON_CAPACITY {
            return Err(Fault::host("mvdsv has no more room for ambient sounds and MSG_INIT"));
        }
        self.outbox.signon_used.set(used);
        self.traps.flush_signon();
        Ok(())
    }
}
