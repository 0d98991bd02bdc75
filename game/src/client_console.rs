//! The console of a client that has no program of its own: a bot, or a scripted person.
//!
//! Mods steer a client by stuffing commands into its console, and kick one that does not obey.

use std::cell::RefCell;
use std::collections::BTreeMap;

use multiprogs_dat::truncate;
use multiprogs_vm::{Entity, Family, Fault};

use crate::client_commands::{arguments, unquoted};
use crate::{Game, Message, Script, ScriptError, parse_float, tokenize};

/// Team Fortress, which has the most, defines about a hundred.
const MAX_ALIASES: usize = 1024;
const MAX_ALIAS_BYTES: usize = 1024;
const LAST_COLOR: i32 = 13;
const PRINT_CHAT: i32 = 3;

/// The cvars that a QuakeWorld client copies into its user info.
const INFO_CVARS: [&str; 10] = [
    "name",
    "team",
    "skin",
    "topcolor",
    "bottomcolor",
    "rate",
    "msg",
    "noaim",
    "w_switch",
    "b_switch",
];

#[derive(Default)]
struct Console {
    /// A `wait` holds until the client has moved, so that the mod sees each impulse.
    script: Script,
    aliases: BTreeMap<Vec<u8>, Vec<u8>>,
}

impl Console {
    fn define(&mut self, name: &[u8], body: Vec<u8>) {
        let name = name.to_ascii_lowercase();
        let has_room = self.aliases.len() < MAX_ALIASES || self.aliases.contains_key(&name);
        if has_room && name.len() + body.len() <= MAX_ALIAS_BYTES {
            self.aliases.insert(name, body);
        }
    }

    /// Puts an alias's commands next in line, and says whether there is such an alias.
    fn expand(&mut self, name: &[u8]) -> bool {
        self.aliases.get(name).is_some_and(|body| self.script.expand(body, ()).is_ok())
    }
}

/// The consoles that anything has been typed at.
#[derive(Default)]
pub(crate) struct ClientConsoles(RefCell<BTreeMap<Entity, Console>>);

impl ClientConsoles {
    fn with<T>(&self, client: Entity, work: impl FnOnce(&mut Console) -> T) -> T {
        work(self.0.borrow_mut().entry(client).or_default())
    }

    pub fn end_wait(&self, client: Entity) {
        if let Some(console) = self.0.borrow_mut().get_mut(&client) {
            console.script.next_frame();
        }
    }

    pub fn close(&self, client: Entity) {
        self.0.borrow_mut().remove(&client);
    }
}

impl Game {
    /// Adds text to a client's console. Each finished line runs after the next `StartFrame`.
    pub fn type_as(&self, client: Entity, text: &[u8]) -> Result<(), ScriptError> {
        self.client_consoles.with(client, |console| console.script.append(text))
    }

    #[inline]
    pub(crate) fn run_client_consoles(&self) -> Result<(), Fault> {
        if self.client_consoles.0.borrow().is_empty() {
            return Ok(());
        }
        self.clients().try_for_each(|(client, _)| self.run_console_of(client))
    }

    fn run_console_of(&self, client: Entity) -> Result<(), Fault> {
        let next = || self.client_consoles.0.borrow_mut().get_mut(&client)?.script.next_command();
        // Like a client, it passes over what it does not know, such as `bf` and `bind`.
        std::iter::from_fn(next).try_for_each(|command| self.run_as(client, &command).map(drop))
    }

    /// Carries out one command of a client's console, and says whether a client knows it.
    pub fn run_as(&self, client: Entity, command: &[u8]) -> Result<bool, Fault> {
        let words = tokenize(command);
        let Some((name, rest)) = words.split_first() else { return Ok(true) };
        let (name, consoles) = (name.to_ascii_lowercase(), &self.client_consoles);
        let (vm, fields) = (&self.vm, &self.fields);
        match (name.as_slice(), rest) {
            (b"alias", [alias, body @ ..]) => {
                consoles.with(client, |console| console.define(alias, body.join(&b' ')));
            }
            (b"unalias", [alias]) => {
                consoles.with(client, |it| it.aliases.remove(&alias.to_ascii_lowercase()));
            }
            (b"wait", _) => consoles.with(client, |console| console.script.wait()),
            (b"impulse", [number, ..]) => {
                vm.store(client, fields.impulse, f32::from(truncate(parse_float(number)) as u8));
            }
            (b"disconnect" | b"quit", _) => self.engine.drop_client(self, client)?,
            (b"cmd", _) => self.send_as(client, arguments(command))?,
            (b"color" | b"setinfo" | b"kill" | b"say" | b"say_team", _) => {
                self.send_as(client, command)?;
            }
            (key, [value, ..]) if INFO_CVARS.iter().any(|cvar| cvar.as_bytes() == key) => {
                self.change_own_info(client, key, value)?;
            }
            _ => {
                return Ok(self.keyboards.press(client, &name)
                    || consoles.with(client, |console| console.expand(&name))
                    || self.turn_view(client, &name, rest));
            }
        }
        Ok(true)
    }

    /// Does what a server does with a command that reaches it from a client.
    fn send_as(&self, client: Entity, command: &[u8]) -> Result<(), Fault> {
        let words = tokenize(command);
        let Some((name, rest)) = words.split_first() else { return Ok(()) };
        let name = name.to_ascii_lowercase();
        match (name.as_slice(), rest) {
            (b"setinfo", [key, value]) => self.change_own_info(client, key, value),
            (b"color", [top @ bottom] | [top, bottom, ..]) => {
                self.change_own_info(client, b"topcolor", &color(top))?;
                self.change_own_info(client, b"bottomcolor", &color(bottom))
            }
            (b"say" | b"say_team", _) => {
                let line = [&name, arguments(command)].join(&b' ');
                let Some(line) = self.client_command(client, &line)? else { return Ok(()) };
                self.say_as(client, arguments(&line), name == b"say_team")
            }
            (b"kill", _) => self.client_command(client, &name).map(drop),
            _ => self.client_command(client, command).map(drop),
        }
    }

    fn change_own_info(&self, client: Entity, key: &[u8], value: &[u8]) -> Result<(), Fault> {
        // Keys with a star are the server's to set. An earlier change may have got the client kicked.
        if key.starts_with(b"*") || self.client_kind(client).is_none() {
            return Ok(());
        }
        let old = self.engine.info(self, client, key);
        if old == value || self.user_info_will_change(client, key, value)? {
            return Ok(());
        }
        self.engine.set_info(self, client, key, value);
        if key == b"bottomcolor" && self.family() == Family::NetQuake {
            self.vm.store(client, self.fields.team, parse_float(value) + 1.0);
        }
        self.user_info_changed(client, key, &old, &self.engine.info(self, client, key))
    }

    pub(crate) fn say_as(&self, client: Entity, text: &[u8], to_team: bool) -> Result<(), Fault> {
        if self.client_say(client, text, to_team)? || self.client_kind(client).is_none() {
            return Ok(());
        }
        let name = self.vm.text(self.vm.load(client, self.fields.netname)).to_vec();
        let (open, close): (&[u8], &[u8]) = if to_team { (b"(", b"): ") } else { (b"", b": ") };
        let (level, text) = (PRINT_CHAT, &[open, &name, close, unquoted(text), b"\n"].concat());
        if !to_team {
            return self.engine.send(self, Message::Broadcast { level, text });
        }
        let key: &[u8] = if self.family() == Family::NetQuake { b"bottomcolor" } else { b"team" };
        let team_of = |player| self.engine.info(self, player, key);
        self.clients().filter(|&(player, _)| team_of(player) == team_of(client)).try_for_each(
            |(client, _)| self.engine.send(self, Message::Print { client, level, text }),
        )
    }
}

/// A player's colour as a client takes it: its low four bits, up to the last that does not glow.
fn color(number: &[u8]) -> Vec<u8> {
    (truncate(parse_float(number)) & 15).min(LAST_COLOR).to_string().into_bytes()
}
