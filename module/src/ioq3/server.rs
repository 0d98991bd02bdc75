//! What a script may take from the server, and how much: cvars, configstrings, files, the console.
//!
//! The engine's tables are of fixed size, and it exits when one is full. So this file keeps count.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::{CStr, CString};
use std::hash::Hash;
use std::io;

use bstr::ByteSlice;
use multiprogs_dat::MAX_FILE_SIZE;
use multiprogs_game::{ALLOW_CVAR, Permissions, Rules, Script, command_line, is_listed, tokenize};
use multiprogs_vm::{Loader, Text};

use super::traps::{Bytes, File, MAX_CLIENTS, Queue, Traps};

/// Half of the engine's memory for small strings.
const CVAR_BYTES: usize = 256 << 10;
/// What a cvar counts for beyond its text, which keeps a script to half of the engine's 2,048.
const CVAR_OVERHEAD: usize = 256;
/// No client can join a game that has more.
const CONFIGSTRING_BYTES: usize = 16_000;
/// Half of the engine's.
const MAX_OPEN_FILES: usize = 32;
/// The size of the engine's queue of console commands.
const CONSOLE_BYTES: usize = 128 << 10;

#[rustfmt::skip]
const RULES: Rules = Rules {
    commands: &[
        "banaddr", "bandel", "clientkick", "devmap", "dumpuser", "echo", "heartbeat", "kick",
        "kickall", "kickbots", "kicknum", "killserver", "listbans", "map", "map_restart", "quit",
        "say", "sayto", "serverinfo", "status", "systeminfo", "tell", "wait",
    ],
    owners_cvars: &[
        "cl_*", "com_*", "dedicated", "fs_*", "journal", "logfile", "net_*", "s_aldriver",
        "sv_allowdownload", "sv_banfile", "sv_dlurl", "sv_master*", "sv_running", "vm_*",
    ],
    secrets: &["net_sockspassword", "rconpassword"],
};

/// They give the size of arrays that the engine has made. The console holds a new value back until
/// the next map, and the trap does not.
const LATCHED_CVARS: &[&str] = &["sv_maxclients", "sv_privateclients"];

/// A number of bytes, shared among keys.
struct Allowance<K> {
    left: usize,
    taken: HashMap<K, usize>,
}

impl<K: Eq + Hash> Allowance<K> {
    fn new(bytes: usize) -> RefCell<Self> {
        RefCell::new(Allowance { left: bytes, taken: HashMap::new() })
    }

    /// Changes what one key takes, if that fits.
    fn set(&mut self, key: K, bytes: usize) -> Option<()> {
        self.left = (self.left + self.taken.get(&key).unwrap_or(&0)).checked_sub(bytes)?;
        self.taken.insert(key, bytes);
        Some(())
    }
}

/// The server, as one map's script sees it. An error is the reason why a request is refused.
pub struct Server {
    pub traps: Traps,
    pub client_slots: i32,
    permissions: Permissions,
    cvars: RefCell<Allowance<Vec<u8>>>,
    configstrings: RefCell<Allowance<i32>>,
    files: RefCell<Vec<File>>,
    urgent_commands: RefCell<Vec<u8>>,
}

impl Server {
    pub fn new(traps: Traps) -> Server {
        let permissions = Permissions::new(&RULES);
        permissions.allow(traps.setting(ALLOW_CVAR).as_bytes());
        Server {
            traps,
            client_slots: traps.cvar_integer(c"sv_maxclients").min(MAX_CLIENTS as i32),
            permissions,
            cvars: Allowance::new(CVAR_BYTES),
            configstrings: Allowance::new(CONFIGSTRING_BYTES),
            files: RefCell::default(),
            urgent_commands: RefCell::default(),
        }
    }

    /// A cvar's name, or for a secret a name that no cvar has.
    #[inline]
    pub fn readable<'a>(&self, name: &'a Text) -> &'a CStr {
        if self.permissions.may_read(name) { name.as_c_str() } else { c";" }
    }

    /// Checks that a script may give a cvar this value through a trap.
    pub fn claim_cvar(&self, name: &Text, value: &Text) -> Result<(), String> {
        if is_listed(LATCHED_CVARS, name) {
            return Err(format!("{name} is the engine's; set it with a console command"));
        }
        self.claim_setting(name, value)
    }

    fn claim_setting(&self, name: &[u8], value: &[u8]) -> Result<(), String> {
        let (key, name) = (name.to_ascii_lowercase(), name.as_bstr());
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.".contains(byte);
        if key.is_empty() || !key.iter().all(is_plain) {
            return Err(format!("{name:?} cannot be the name of a cvar"));
        }
        // The engine saves cvars as commands, and runs those when it next starts.
        command_line(&[b"seta", name, value]).map_err(|_| {
            format!("the value of {name} has a quote or a line break, or is too long")
        })?;
        self.permissions.check_setting(name)?;
        // The engine keeps the first value too, as the default.
        let claimed =
            self.cvars.borrow_mut().set(key, CVAR_OVERHEAD + name.len() + 2 * value.len());
        claimed.ok_or_else(|| format!("the script has set too many cvars to set {name}"))
    }

    /// A script's commands as the engine is to get them. `vstr` is carried out here, since the
    /// script can put anything into a cvar.
    pub fn vetted(&self, text: &[u8]) -> Result<CString, String> {
        let (mut script, mut lines) = (Script::default(), Vec::new());
        script.insert(text, ()).map_err(|overflow| overflow.to_string())?;
        while let Some(command) = script.next_command() {
            let words = tokenize(&command);
            let Some((&name, arguments)) = words.split_first() else { continue };
            match (&name.to_ascii_lowercase()[..], arguments) {
                (b"vstr", [cvar]) => {
                    script.expand(&self.text_of(cvar), ()).map_err(|error| error.to_string())?;
                    continue;
                }
                (b"set" | b"seta" | b"sets", [cvar, value @ ..]) if !value.is_empty() => {
                    self.claim_setting(cvar, &value.join(&b' '))?;
                }
                (_, [_, ..]) if !self.text_of(name).is_empty() => {
                    // With `set` in front, a command of the same name cannot be meant.
                    self.claim_setting(name, &arguments.join(&b' '))?;
                    lines.extend(command_line(&[&[&b"set"[..]], &words[..]].concat())?);
                    continue;
                }
                _ => self.permissions.check_command(name)?,
            }
            lines.extend(command_line(&words)?);
        }
        let too_many = || "there are too many commands for one frame".to_owned();
        script.is_empty().then(|| CString::new(lines).unwrap_or_default()).ok_or_else(too_many)
    }

    fn text_of(&self, cvar: &[u8]) -> Bytes {
        let name = CString::new(cvar).ok().filter(|_| self.permissions.may_read(cvar));
        name.map(|name| self.traps.cvar_string(&name)).unwrap_or_default()
    }

    pub fn set_configstring(&self, index: i32, text: &Text) -> Result<(), String> {
        let claimed = self.configstrings.borrow_mut().set(index, text.len());
        claimed.ok_or_else(|| format!("configstrings hold {CONFIGSTRING_BYTES} bytes in all"))?;
        self.traps.set_configstring(index, text.as_c_str());
        Ok(())
    }

    /// Keeps a command for [`Server::flush_commands`]. If it ran now, `map` would free the script
    /// from under itself.
    pub fn run_first(&self, command: &[u8]) -> Result<(), String> {
        let mut commands = self.urgent_commands.borrow_mut();
        if commands.len() + command.len() >= CONSOLE_BYTES {
            return Err(format!("the console holds {CONSOLE_BYTES} bytes of commands"));
        }
        commands.extend(command);
        Ok(())
    }

    /// Puts the kept commands, in order, at the front of the console's queue.
    #[inline]
    pub fn flush_commands(&self) {
        if !self.urgent_commands.borrow().is_empty() {
            let commands = CString::new(self.urgent_commands.take()).unwrap_or_default();
            self.traps.console_command(Queue::Front, &commands);
        }
    }

    /// A file's handle, or 0 if there is no such file.
    pub fn open(&self, name: &Text) -> Result<i32, String> {
        if self.files.borrow().len() == MAX_OPEN_FILES {
            return Err(format!("{MAX_OPEN_FILES} files are open already"));
        }
        self.permissions.check_file(name)?;
        let Some(file) = self.traps.open(name.as_c_str()) else { return Ok(0) };
        Ok(self.files.borrow_mut().push_mut(file).handle)
    }

    pub fn read(&self, handle: i32, most: usize) -> Result<Vec<u8>, String> {
        let place = self.place_of(handle)?;
        Ok(self.traps.read(&mut self.files.borrow_mut()[place], most))
    }

    pub fn close(&self, handle: i32) -> Result<(), String> {
        let place = self.place_of(handle)?;
        self.traps.close(self.files.borrow_mut().swap_remove(place));
        Ok(())
    }

    fn place_of(&self, handle: i32) -> Result<usize, String> {
        let place = self.files.borrow().iter().position(|file| file.handle == handle);
        place.ok_or_else(|| format!("the script has no file open as {handle}"))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.files.take().into_iter().for_each(|file| self.traps.close(file));
    }
}

impl Loader for Traps {
    fn read(&self, name: &str) -> io::Result<Option<Vec<u8>>> {
        Ok(self.open(&CString::new(name)?).map(|mut file| {
            let bytes = Traps::read(*self, &mut file, MAX_FILE_SIZE + 1);
            self.close(file);
            bytes
        }))
    }
}
