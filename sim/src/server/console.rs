//! The commands that the game's [`Console`](multiprogs_game::Console) leaves to a server.

use std::io;

use bstr::ByteSlice;
use multiprogs_dat::FileName;
use multiprogs_game::{Author, Command, ConsoleServer, plain_text};
use multiprogs_vm::{Entity, Fault};

use super::host::{Carry, Host, MapChange, Occupant};
use super::{Channel, Happening, Server};

impl ConsoleServer for Host {
    fn cvar_text(&self, name: &[u8]) -> Option<Vec<u8>> {
        self.cvars.text(name)
    }

    fn store_cvar(&self, name: &[u8], value: &[u8]) {
        self.set_cvar(name, value);
    }

    fn read_script(&self, name: &FileName) -> io::Result<Option<Vec<u8>>> {
        self.library.read(name.as_ref())
    }

    fn read_script_above(&self, name: &FileName) -> io::Result<Option<Vec<u8>>> {
        self.library.read_above(name)
    }

    fn answer(&self, line: &str) {
        self.events.push(Happening::Line(Channel::Console, line.into()));
    }

    fn complain(&self, reason: &str) {
        self.events.warn(reason);
    }
}

impl Server {
    /// Runs the waiting commands, up to a `wait` or the owner's change of map.
    pub(super) fn run_script(&mut self) -> Result<(), Fault> {
        if !self.host.console.next_frame() {
            return Ok(());
        }
        while let Some(command) = self.host.console.next_command(&*self.host, self.game.family()) {
            self.execute(&command)?;
            // As on mvdsv, all that QuakeC has typed runs before the map changes.
            let is_leaving =
                command.author == Author::Owner && self.host.next_map.borrow().is_some();
            if self.has_quit || is_leaving {
                break;
            }
        }
        Ok(())
    }

    fn execute(&mut self, command: &Command) -> Result<(), Fault> {
        let (Command { line, name, .. }, host) = (command, &self.host);
        let arguments = &command.arguments()[..];
        self.level.physics.publish_time(&self.game);
        match (name.as_slice(), arguments) {
            // mvdsv has no such command, so QuakeC must not come to count on ours.
            _ if !command.is_permitted && command.author != Author::Owner => self.ask_game(line)?,
            (b"echo", _) => self.echo(Channel::Console, &arguments.join(&b' ')),
            (b"say", _) => self.echo(Channel::Broadcast, &arguments.join(&b' ')),
            (b"sv_gamedir", [folder]) => host.set_cvar(b"*gamedir", folder),
            (b"gamedir", [_]) => host.events.warn("gamedir: the built-in server has one folder"),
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
            // The rest of mvdsv's are about demos, bans and the like, which do not exist here.
            _ if command.is_permitted && command.author != Author::Owner => {}
            _ => self.ask_game(line)?,
        }
        Ok(())
    }

    fn echo(&self, channel: Channel, text: &[u8]) {
        self.host.events.push(Happening::Line(channel, text.to_vec()));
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
