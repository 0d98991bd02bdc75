//! Clients as the engine has them: its bots, and everyone's user info.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use multiprogs_game::{ClientKind, Game};
use multiprogs_vm::{Entity, Fault};

use super::broadcast::DEPARTURE;
use super::server::{Server, index};

/// What announces a new bot: as much as for a departure, and its user info.
const ARRIVAL: usize = DEPARTURE + 80;
/// The engine's limit on a key or a value.
const MAX_INFO_TEXT: usize = 63;
const MAX_WAITING_INFO: usize = 1024;
const NOT_INFO: &str = "user info cannot hold a quote, a backslash or a line break";

/// The keys to which the trap gives answers of its own, which the engine's interpreter does not.
const TRAPS_WORLD_KEYS: &[&str] = &["date_str", "mapname", "modelname", "version", "servername"];
const TRAPS_CLIENT_KEYS: &[&str] =
    &["*VIP", "*state", "netname", "csqcactive", "*csqcactive", "ezcsqc"];

/// A client, and a key of its user info.
type InfoKey = (Entity, Vec<u8>);

#[derive(Default)]
pub struct Clients {
    /// Set while the engine tells us of something that we are doing ourselves.
    pub is_echo: Cell<bool>,
    /// The engine keeps parms only for people.
    bot_parms: RefCell<BTreeMap<Entity, [f32; 16]>>,
    /// Changes of user info for which the broadcast had no room yet.
    waiting_info: RefCell<BTreeMap<InfoKey, Vec<u8>>>,
    /// What rounding has cut from the bots' frames, in milliseconds.
    spare_time: Cell<f32>,
}

impl Server {
    pub(super) fn seat_bot(&self, game: &Game, name: &[u8]) -> Result<Option<u32>, Fault> {
        let name = info_value(name).ok_or_else(|| Fault::host(NOT_INFO))?;
        // Before its first frame is over, the engine crashes in this trap.
        if !self.is_running.get() || !self.broadcast.reserve(ARRIVAL + DEPARTURE + name.len()) {
            return Ok(None);
        }
        let slot = self.without_echo(game, || self.reentering(|traps| traps.add_bot(name)))?;
        if let Some(slot) = slot {
            self.broadcast.bot_came();
            self.clients.bot_parms.borrow_mut().insert(game.vm().entity(slot), game.parms());
        }
        Ok(slot)
    }

    /// Makes a trap that sets `time` and `self`, and calls us about what the game sees to itself.
    fn without_echo<T>(&self, game: &Game, trap: impl FnOnce() -> T) -> T {
        let (vm, globals) = (game.vm(), &game.globals);
        let (time, entity) = (vm.get(globals.time), vm.get(globals.self_));
        let was_echo = self.clients.is_echo.replace(true);
        let result = trap();
        self.clients.is_echo.set(was_echo);
        vm.set(globals.time, time);
        vm.set(globals.self_, entity);
        result
    }

    pub(super) fn throw_out(&self, game: &Game, client: Entity) -> Result<(), Fault> {
        if game.client_kind(client) == Some(ClientKind::Bot) {
            return self.reentering(|traps| traps.remove_bot(index(game, client)));
        }
        // The engine does not send this text, but drops the client at the end of the frame.
        self.traps.stuff_command(index(game, client), b"disconnect\n");
        Ok(())
    }

    /// Forgets a client that has left.
    pub(super) fn unseat(&self, client: Entity) {
        if self.clients.bot_parms.borrow_mut().remove(&client).is_some() {
            self.broadcast.bot_left();
        }
        self.clients.waiting_info.borrow_mut().retain(|(other, _), _| *other != client);
        self.outbox.forget(client);
    }

    pub(super) fn restore_parms(&self, game: &Game, client: Entity) {
        match self.clients.bot_parms.borrow().get(&client) {
            Some(&parms) => game.set_parms(parms),
            None => self.traps.set_spawn_parms(index(game, client)),
        }
    }

    /// Gives each bot its command, which the engine forgets after one frame.
    pub(super) fn steer_bots(&self, game: &Game) {
        if self.clients.bot_parms.borrow().is_empty() {
            return;
        }
        let duration =
            game.vm().get(game.globals.frametime) * 1000.0 + self.clients.spare_time.get();
        self.clients.spare_time.set(duration.fract());
        for &bot in self.clients.bot_parms.borrow().keys() {
            let command = game.bot_command(bot);
            let movement = command.movement.map(|speed| i32::from(speed as i16));
            let buttons = i32::from(command.attack) | i32::from(command.jump) << 1;
            self.traps.set_bot_command(
                index(game, bot),
                duration as i32,
                command.angles,
                movement,
                buttons,
            );
        }
    }

    pub(super) fn user_info(&self, game: &Game, entity: Entity, key: &[u8]) -> Vec<u8> {
        let waiting = Some(self.clients.waiting_info.borrow()).filter(|it| !it.is_empty());
        waiting.and_then(|it| it.get(&(entity, key.to_vec())).cloned()).unwrap_or_else(|| match key
        {
            [b'\\', ..] => Vec::new(),
            _ => self.traps.info(index(game, entity), &past_the_trap(entity, key)),
        })
    }

    pub(super) fn change_user_info(&self, game: &Game, client: Entity, key: &[u8], value: &[u8]) {
        let is_key = !key.is_empty() && info_value(key) == Some(key);
        let Some(value) = info_value(value).filter(|_| is_key) else {
            return self.warn(game, NOT_INFO);
        };
        let mut waiting = self.clients.waiting_info.borrow_mut();
        if waiting.len() < MAX_WAITING_INFO {
            waiting.insert((client, key.to_vec()), value.to_vec());
        }
        drop(waiting);
        self.send_user_info(game);
    }

    /// Makes as many of the waiting changes as there is room to announce.
    #[inline]
    pub(super) fn send_user_info(&self, game: &Game) {
        while !self.clients.waiting_info.borrow().is_empty()
            && let Some(((client, key), value)) = self.next_change()
        {
            // A client that changes its name too often is kicked in this trap. A fault in that
            // is raised when the current call ends.
            self.without_echo(game, || self.traps.set_user_info(index(game, client), &key, &value));
        }
    }

    #[cold]
    fn next_change(&self) -> Option<(InfoKey, Vec<u8>)> {
        let mut waiting = self.clients.waiting_info.borrow_mut();
        let first = waiting.first_entry()?;
        // The message's head, and the number that the engine may put before a name.
        let size = 8 + first.key().1.len() + first.get().len();
        self.broadcast.reserve(size).then(|| first.remove_entry())
    }
}

/// As much of a text as fits in user info, unless it has a byte that would break that up.
fn info_value(text: &[u8]) -> Option<&[u8]> {
    let is_plain = !text.iter().any(|byte| b"\\\"\n\r".contains(byte));
    is_plain.then(|| &text[..text.len().min(MAX_INFO_TEXT)])
}

/// A key in a spelling that the trap does not answer by itself. Local and user info ignore case.
fn past_the_trap(entity: Entity, key: &[u8]) -> Cow<'_, [u8]> {
    let own_keys = if entity == Entity::WORLD { TRAPS_WORLD_KEYS } else { TRAPS_CLIENT_KEYS };
    match own_keys.iter().any(|own| own.as_bytes() == key) {
        true if key.iter().any(u8::is_ascii_uppercase) => key.to_ascii_lowercase().into(),
        true => key.to_ascii_uppercase().into(),
        false => key.into(),
    }
}
