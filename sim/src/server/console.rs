//! The console's commands. Those about addons and entities belong to the game.

use bstr::ByteSlice;
use multiprogs_game::{plain_text, tokenize, without_bom};
use multiprogs_vm::{Entity, Fault};

use super::host::{Carry, MapChange, Occupant};
use super::{Channel, Happening, Server};

/// More commands than this with no `wait` between them are taken for a loop.
const MAX_COMMANDS_A_FRAME: usize = 100_000;

impl Server {
    /// Runs the waiting commands, up to a `wait` or a change of map.
    pub(super) fn run_script(&mut self) -> Result<(), Fault> {
        for _ in 0..MAX_COMMANDS_A_FRAME {
            let Some(line) = self.host.script.borrow_mut().next_command() else { return Ok(()) };
            if line.trim_ascii().eq_ignore_ascii_case(b"wait") {
                return Ok(());
            }
            self.execute(&line)?;
            if self.has_quit || self.host.next_map.borrow().is_some() {
                return Ok(());
            }
        }
        self.host.script.borrow_mut().clear();
        self.host.events.warn("the console's commands never end; an alias or exec calls itself");
        Ok(())
    }

    fn execute(&mut self, line: &[u8]) -> Result<(), Fault> {
        let words = tokenize(line);
        let Some((name, arguments)) = words.split_first() else { return Ok(()) };
        let (name, host) = (name.to_ascii_lowercase(), &self.host);
        let alias = host.aliases.borrow().get(&name);
        self.level.physics.publish_time(&self.game);
        match (name.as_slice(), arguments) {
            (b"echo", _) => self.echo(Channel::Console, &arguments.join(&b' ')),
            (b"say", _) => self.echo(Channel::Broadcast, &arguments.join(&b' ')),
            (b"exec", [file]) => self.exec(file),
            (b"alias", [alias, body @ ..]) => {
                host.note(
                    &mut host.aliases.borrow_mut(),
                    &alias.to_ascii_lowercase(),
                    &body.join(&b' '),
                );
            }
            (b"set" | b"seta", [cvar, value, ..]) => host.set_cvar(cvar, value),
            (b"localinfo" | b"serverinfo", [key, value]) => {
                host.note(&mut host.server_info.borrow_mut(), key, value);
            }
            (b"map", [map, ..]) => self.ask_for_map(map, Carry::Nothing),
            (b"changelevel", [map, ..]) => self.ask_for_map(map, Carry::WhatTheyHave),
            (b"restart", _) => {
                self.ask_for_map(self.map_name().as_bytes(), Carry::WhatTheyCameWith)
            }
            (b"quit", _) => self.has_quit = true,
            (b"join", [name]) => self.join(name)?,
            (b"kick", [who]) => self.with_client(who, |it| self.level.dismiss(&self.game, it))?,
            (b"as", [who, command @ ..]) => self.with_client(who, |it| self.act_as(it, command))?,
            // As one would type it on mvdsv.
            (b"mod", _) => {
                self.ask_game(line.trim_ascii_start().get(name.len()..).unwrap_or(b""))?
            }
            _ => match (alias, host.cvars.text(words[0]), arguments) {
                (Some(body), ..) => self.command(&body),
                (_, Some(_), [value, ..]) => host.set_cvar(words[0], value),
                (_, Some(value), []) => {
                    self.echo(Channel::Console, &[words[0], &value].join(&b' '))
                }
                _ => self.ask_game(line)?,
            },
        }
        Ok(())
    }

    fn echo(&self, channel: Channel, text: &[u8]) {
        self.host.events.push(Happening::Line(channel, text.to_vec()));
    }

    fn exec(&self, name: &[u8]) {
        match self.host.library.read(name) {
            Ok(Some(text)) => self.command(without_bom(&text)),
            Ok(None) => {
                self.host.events.warn(format!("exec: the game has no {}", plain_text(name)))
            }
            Err(error) => self.host.events.push(Happening::Error(error.to_string())),
        }
    }

    fn ask_for_map(&self, name: &[u8], carry: Carry) {
        let name = name.to_str_lossy().into_owned();
        self.host.next_map.replace(Some(MapChange { name, carry, by_mod: false }));
    }

    fn ask_game(&self, line: &[u8]) -> Result<(), Fault> {
        match self.game.console(line)? {
            Some(reply) => self.host.events.print(Channel::Console, &reply),
            None => {
                self.host.events.warn(format!("unknown command: {}", plain_text(line.trim_ascii())))
            }
        }
        Ok(())
    }

    fn join(&self, name: &[u8]) -> Result<(), Fault> {
        let Some(index) = self.host.take_seat(self.level.max_players(), Occupant::Person, name)
        else {
            self.host.events.warn(format!("{} cannot join: the server is full", plain_text(name)));
            return Ok(());
        };
        self.host.seat(index, |seat| seat.parms = None);
        self.level.admit(&self.game, index)
    }

    /// Finds a client by its name or its entity number.
    fn with_client(
        &self,
        who: &[u8],
        act: impl Fn(Entity) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let is_meant = |&client: &Entity| {
            let client = self.level.edict(&self.game, client);
            client.text(self.game.fields.netname).eq_ignore_ascii_case(who)
                || client.index().to_string().as_bytes() == who
        };
        let client = self.game.clients().map(|(client, _)| client).find(is_meant);
        if client.is_none() {
            self.host.events.warn(format!("no client is called {}", plain_text(who)));
        }
        client.map_or(Ok(()), act)
    }
}
