//! What QuakeC types with `localcmd`.
//!
//! Anything that makes the engine take text for commands would lead past the permissions. So
//! `exec`, `alias` and `wait` are carried out here, and cvars are set as by the builtin.

use std::cell::{Cell, RefCell};

use bstr::ByteSlice;
use multiprogs_game::{
    ConsoleHost, Script, inside_game, parse_float, plain_text, tokenize, without_bom,
};

use super::broadcast::DEPARTURE;
use super::cvars::is_server_info;
use super::files;
use super::server::Server;
use crate::permissions::{MAX_COMMANDS, MAX_LINE, Rules, command_line, is_listed};

#[rustfmt::skip]
pub const RULES: Rules = Rules {
    commands: &[
        "addip", "cmdlist", "cuff", "cvarlist", "echo", "edict", "floodprot", "floodprotmsg",
        "give", "god", "kick", "localinfo", "mod", "mute", "noclip", "penaltyremove", "removeip",
        "serverinfo", "sv_demolist", "sv_gamedir", "sv_lastscores", "user", "vip_addip",
        "vip_removeip",
    ],
    owners_cvars: &[
        "allow_download*", "download_map_url", "extralogname", "filterban", "fs_*", "qtv_*",
        "sv_crypt_rcon", "sv_demo*", "sv_forcenqprogs", "sv_hashpasswords", "sv_loadentfiles_dir",
        "sv_log*", "sv_maxlogsize", "sv_maxuploadsize", "sv_mod_msg_file", "sv_on*", "sv_pr2*",
        "sv_prog*", "sv_rconlim", "sv_serverip", "sv_timestamplen", "sv_www_*", "sys_extrasleep",
        "sys_nostdout", "sys_restart_on_error", "sys_select_timeout", "sys_simulation", "vm_*",
    ],
    secrets: &["qtv_password", "rcon_password", "sv_www_authkey", "sys_command_line"],
};

/// A word by itself, such as `quit` or one of the owner's aliases, names no file. These write one
/// all the same.
const LOGGING: &[&str] = &["fraglogfile", "log*", "modfraglogfile", "snapall"];

/// An alias is kept in a cvar whose name starts so, since mods count on it to outlast the map.
const ALIAS: &[u8] = b"qcalias_";
/// The engine stores far less, but would broadcast it all.
const MAX_INFO_CHANGE: usize = 256;

#[derive(Default)]
pub struct LocalCommands {
    script: RefCell<Script>,
    /// Until the next frame.
    is_waiting: Cell<bool>,
}

impl LocalCommands {
    pub fn next_frame(&self) {
        let mut script = self.script.borrow_mut();
        // The engine would by now have run a last line that has no ending.
        if !self.is_waiting.take() && !script.is_empty() {
            script.append(b"\n").unwrap_or_else(|_| script.clear());
        }
    }
}

impl Server {
    pub(super) fn queue_commands(&self, text: &[u8]) {
        let appended = self.local_commands.script.borrow_mut().append(text);
        appended.unwrap_or_else(|overflow| self.refuse(overflow));
    }

    /// Call this when QuakeC has returned to the engine.
    #[inline]
    pub(super) fn run_local_commands(&self) {
        if !self.local_commands.script.borrow().is_empty() {
            self.run_script();
        }
    }

    #[cold]
    fn run_script(&self) {
        let LocalCommands { script, is_waiting } = &self.local_commands;
        for _ in 0..MAX_COMMANDS {
            let line = if is_waiting.get() { None } else { script.borrow_mut().next_line() };
            // mvdsv runs nothing after a semicolon, as mods put players' text into commands.
            let Some(command) = line.and_then(|mut line| line.next_command()) else { return };
            self.run_command(&command).unwrap_or_else(|reason| self.refuse(reason));
        }
        script.borrow_mut().clear();
        self.refuse("the commands of localcmd never end; an alias or exec calls itself");
    }

    fn run_command(&self, command: &[u8]) -> Result<(), String> {
        if command.len() > MAX_LINE {
            return Err(format!("a command has more than {MAX_LINE} bytes"));
        }
        let command = &self.with_cvars_expanded(command);
        let words = tokenize(command);
        let Some((name, arguments)) = words.split_first() else { return Ok(()) };
        let (name, is_netquake) = (name.to_ascii_lowercase(), self.netquake.get().is_some());
        let set_number = |cvar, value: f32| self.set_cvar(cvar, value.to_string().as_bytes());
        match (&name[..], arguments) {
            (b"wait", _) => self.local_commands.is_waiting.set(true),
            (b"exec", [file]) => self.exec(file)?,
            (b"alias", [alias, body @ ..]) => {
                self.set_cvar(&[ALIAS, alias].concat(), &body.join(&b' '))
            }
            (b"set", [cvar, value]) => self.set_cvar(cvar, value),
            (b"toggle", [cvar]) => set_number(cvar, f32::from(self.cvar(cvar) == 0.0)),
            (b"inc", [cvar]) => set_number(cvar, self.cvar(cvar) + 1.0),
            (b"inc", [cvar, step]) => set_number(cvar, self.cvar(cvar) + parse_float(step)),
            (b"serverinfo", [key, value]) if is_server_info(key) => self.set_cvar(key, value),
            (b"serverinfo", [_, _]) if command.len() > MAX_INFO_CHANGE => {
                return Err("a change of serverinfo is too long".to_owned());
            }
            (b"serverinfo", [_, _]) => self.pass_on_if_room(command, command.len())?,
            (b"kick", _) => self.pass_on_if_room(command, DEPARTURE)?,
            (b"restart", _) if is_netquake => {
                self.ask_for_map(b"map", &[&self.traps.info(0, b"mapname")])?
            }
            (b"changelevel", _) if is_netquake => self.ask_for_map(b"map", arguments)?,
            (b"map" | b"devmap", _) => self.ask_for_map(&name, arguments)?,
            (b"record" | b"easyrecord" | b"sv_demorecord" | b"sv_demoeasyrecord", _) => {
                self.pass_with_files(&name, arguments)?
            }
            // It takes the rest of its line as it stands, less one pair of quotes.
            (b"say", _) => self.pass(&[b"say", &arguments.join(&b' ')])?,
            _ => self.run_other(&words)?,
        }
        Ok(())
    }

    /// Replaces each `$cvar` outside quotes.
    fn with_cvars_expanded(&self, command: &[u8]) -> Vec<u8> {
        let expand = |after_sign: &[u8]| {
            let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
            let (name, rest) =
                after_sign.split_at(after_sign.iter().take_while(is_in_name).count());
            match self.cvars.has(&self.traps, name) {
                true => [&self.cvar_string(name)[..], rest].concat(),
                false => [b"$", after_sign].concat(),
            }
        };
        let parts = command.split_str("\"").enumerate().map(|(number, part)| {
            match part.split_once_str("$").filter(|_| number % 2 == 0) {
                Some((first, rest)) => {
                    [first, &bstr::concat(rest.split_str("$").map(expand))].concat()
                }
                None => part.to_vec(),
            }
        });
        bstr::join("\"", parts)
    }

    /// A command that needs no care, a cvar or an alias.
    fn run_other(&self, words: &[&[u8]]) -> Result<(), String> {
        let (name, arguments) = (words[0], &words[1..]);
        let Err(refusal) = self.permissions.check_command(name) else { return self.pass(words) };
        let alias = [ALIAS, name].concat();
        if !arguments.is_empty() && self.cvars.has(&self.traps, name) {
            self.set_cvar(name, &arguments.join(&b' '));
            Ok(())
        } else if self.cvars.has(&self.traps, &alias) {
            self.insert_commands(&self.cvar_string(&alias))
        } else if arguments.is_empty() && !is_listed(LOGGING, name) {
            self.pass(words)
        } else {
            Err(refusal)
        }
    }

    fn exec(&self, name: &[u8]) -> Result<(), String> {
        let file = inside_game(name).and_then(|name| files::read(&self.traps, &name).ok()?);
        self.insert_commands(&file.ok_or_else(|| format!("cannot exec {}", plain_text(name)))?)
    }

    fn insert_commands(&self, text: &[u8]) -> Result<(), String> {
        self.local_commands
            .script
            .borrow_mut()
            .insert(without_bom(text))
            .map_err(|it| it.to_string())
    }

    fn ask_for_map(&self, command: &[u8], arguments: &[&[u8]]) -> Result<(), String> {
        self.pass_with_files(command, arguments)?;
        self.cvars.hurry(&self.traps);
        Ok(())
    }

    fn pass_with_files(&self, name: &[u8], files: &[&[u8]]) -> Result<(), String> {
        match files.iter().find(|file| file.contains_str("..") || inside_game(file).is_none()) {
            Some(file) => Err(format!("{} is outside the game folder", plain_text(file))),
            None => self.pass(&[&[name], files].concat()),
        }
    }

    /// For a command that takes room in the reliable broadcast. Without room, it waits a frame.
    fn pass_on_if_room(&self, command: &[u8], bytes: usize) -> Result<(), String> {
        if self.broadcast.reserve(bytes) {
            return self.pass(&tokenize(command));
        }
        self.local_commands.is_waiting.set(true);
        self.insert_commands(command)
    }

    fn pass(&self, words: &[&[u8]]) -> Result<(), String> {
        command_line(words).map(|line| self.traps.local_command(&line))
    }
}
