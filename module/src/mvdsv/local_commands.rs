//! What QuakeC types with `localcmd`: the game's [`Console`], joined to the engine's.
//!
//! The engine's interpreter only queues the text. To run it at the same moment, we queue a `mod`
//! command that calls us back. After each command that is passed on we ask to be called again, so
//! that an `exec` which follows `gamedir` finds the new folder, all before the map changes.

use std::cell::Cell;
use std::io;
use std::time::UNIX_EPOCH;

use multiprogs_dat::{Family, FileName};
use multiprogs_game::{
    Command, Console, ConsoleServer, Game, MAX_LINE, PENDING_CVAR, command_line, plain_text,
};
use multiprogs_vm::Fault;

use super::broadcast::DEPARTURE;
use super::server::Server;

/// How the word after `mod` starts when it calls us back.
pub const CALLBACK: &[u8] = b"multiprogs_localcmd_";
/// A callback that takes more frames than this was lost, as the engine's buffer was full.
const PATIENCE: u32 = 100;
/// The engine stores far less, but would broadcast it all.
const MAX_INFO_CHANGE: usize = 256;

pub struct LocalCommands {
    pub console: Console,
    /// How that word ends on this map. A callback for the last map would come out of turn.
    ticket: Vec<u8>,
    /// For how many frames the engine has owed us a callback.
    owed_for: Cell<Option<u32>>,
}

impl Default for LocalCommands {
    fn default() -> Self {
        let ticket = UNIX_EPOCH.elapsed().unwrap_or_default().as_micros().to_string().into();
        LocalCommands { console: Console::default(), ticket, owed_for: Cell::new(None) }
    }
}

impl ConsoleServer for Server {
    fn cvar_text(&self, name: &[u8]) -> Option<Vec<u8>> {
        self.cvars.has(&self.traps, name).then(|| self.cvars.text(&self.traps, name))
    }

    fn store_cvar(&self, name: &[u8], value: &[u8]) {
        self.cvars.set(&self.traps, &self.broadcast, name, value);
    }

    fn read_script(&self, name: &FileName) -> io::Result<Option<Vec<u8>>> {
        self.files.read(&self.traps, name)
    }

    fn read_script_above(&self, name: &FileName) -> io::Result<Option<Vec<u8>>> {
        self.files.read_above(name)
    }

    fn answer(&self, line: &str) {
        self.console.say(&self.traps, line);
    }

    fn complain(&self, reason: &str) {
        self.refuse(reason);
    }
}

impl Server {
    pub(super) fn queue_commands(&self, text: &[u8]) {
        self.local_commands.console.append(text).unwrap_or_else(|full| self.refuse(full));
        self.ask_for_callback();
    }

    /// Lets what was behind a `wait` go on.
    pub(super) fn resume_local_commands(&self) {
        let LocalCommands { console, owed_for, .. } = &self.local_commands;
        owed_for.update(|frames| frames.filter(|&frames| frames < PATIENCE).map(|it| it + 1));
        if console.next_frame() {
            self.ask_for_callback();
        }
    }

    fn ask_for_callback(&self) {
        if self.local_commands.owed_for.get().is_none() {
            self.local_commands.owed_for.set(Some(0));
            self.traps
                .local_command(&[b"\nmod ", CALLBACK, &self.local_commands.ticket, b"\n"].concat());
        }
    }

    /// Answers the callback with the next command.
    pub(super) fn run_local_command(&self, game: &Game, ticket: &[u8]) -> Result<(), Fault> {
        if ticket != self.local_commands.ticket {
            return Ok(());
        }
        self.local_commands.owed_for.set(None);
        let Some(command) = self.local_commands.console.next_command(self, game.family()) else {
            return Ok(());
        };
        // The mod may ask for more meanwhile, and the callback must come after this command.
        self.local_commands.owed_for.set(Some(0));
        let answer = if command.is_permitted { None } else { game.console(&command.line)? };
        match answer {
            Some(answer) => self.console.print(&self.traps, &answer),
            None => {
                self.give_to_engine(&command, game.family()).unwrap_or_else(|why| self.refuse(why))
            }
        }
        self.local_commands.owed_for.set(None);
        self.ask_for_callback();
        Ok(())
    }

    /// Takes up the commands that the last map left behind a `wait`.
    pub(super) fn inherit_local_commands(&self) {
        let (cvar, traps) = (PENDING_CVAR.as_bytes(), &self.traps);
        let commands = traps.cvar_string(cvar);
        if !self.cvars.register(traps, cvar, b"") && !commands.is_empty() {
            traps.set_cvar(cvar, b"");
            self.queue_commands(&[&commands[..], b"\n"].concat());
        }
    }

    /// Passes on all that is due and saves the rest, as the library is about to be unloaded.
    pub(super) fn flush_local_commands(&self, family: Family) {
        self.cvars.hurry(&self.traps);
        while let Some(command) = self.local_commands.console.next_command(self, family) {
            self.give_to_engine(&command, family).unwrap_or_else(|why| self.refuse(why));
        }
        match &self.local_commands.console.take_rest(self, family)[..] {
            [] => {}
            rest if rest.len() <= MAX_LINE => self.traps.set_cvar(PENDING_CVAR.as_bytes(), rest),
            _ => self.answer(&format!(
                "over {MAX_LINE} bytes of commands were waiting, and are dropped"
            )),
        }
    }

    fn give_to_engine(&self, command: &Command, family: Family) -> Result<(), String> {
        let (name, arguments) = (&command.name[..], command.arguments());
        let is_netquake = family == Family::NetQuake;
        match (name, &arguments[..]) {
            // It is one of the owner's aliases, which take no arguments, or the engine will say
            // that it is unknown.
            _ if !command.is_permitted => self.pass(&command.words()[..1]),
            (b"serverinfo", [key, value]) if self.cvars.is_server_info(key) => {
                self.store_cvar(key, value);
                Ok(())
            }
            (b"serverinfo", [_, _]) if command.line.len() > MAX_INFO_CHANGE => {
                Err("a change of serverinfo is too long".to_owned())
            }
            (b"serverinfo", [_, _]) => self.pass_if_room(command, command.line.len()),
            (b"kick", _) => self.pass_if_room(command, DEPARTURE),
            (b"restart", _) if is_netquake => {
                self.ask_for_map(b"map", &[&self.traps.info(0, b"mapname")])
            }
            (b"changelevel", _) if is_netquake => self.ask_for_map(b"map", &arguments),
            (b"map" | b"devmap", _) => self.ask_for_map(name, &arguments),
            (b"gamedir", [folder]) if !self.may_enter(folder) => Err(format!(
                "gamedir: {} is no game folder, as it has no progs, paks or maps",
                plain_text(folder)
            )),
            // It takes the rest of its line as it stands, less one pair of quotes.
            (b"say", _) => self.pass(&[b"say", &arguments.join(&b' ')]),
            _ => self.pass(&command.words()),
        }
    }

    /// Any other folder would open the owner's own files to QuakeC, and to downloads.
    fn may_enter(&self, folder: &[u8]) -> bool {
        self.files.is_game_folder(folder) || self.permissions().is_allowed(b"gamedir")
    }

    fn ask_for_map(&self, command: &[u8], arguments: &[&[u8]]) -> Result<(), String> {
        self.pass(&[&[command], arguments].concat())?;
        self.cvars.hurry(&self.traps);
        Ok(())
    }

    /// For a command that takes room in the reliable broadcast. Without room, it waits a frame.
    fn pass_if_room(&self, command: &Command, bytes: usize) -> Result<(), String> {
        if self.broadcast.reserve(bytes) {
            return self.pass(&command.words());
        }
        self.local_commands.console.put_off(command).map_err(|full| full.to_string())
    }

    fn pass(&self, words: &[&[u8]]) -> Result<(), String> {
        command_line(words).map(|line| self.traps.local_command(&line))
    }
}
