//! What a script may take from the server, and how much: cvars, configstrings, files, the console.
//!
//! The engine's tables are of fixed size, and it exits when one is full. So this file keeps count.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::CString;
use std::hash::Hash;
use std::io;

use multiprogs_vm::{Loader, Text};

use super::traps::{File, MAX_CLIENTS, Queue, Traps};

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

/// The trap would write these cvars at once, past the locks that the console respects. They name
/// folders and libraries, or give the size of arrays that the engine has already made.
const ENGINE_CVAR_PREFIXES: [&str; 2] = ["fs_", "com_"];
const ENGINE_CVARS: [&str; 9] = [
    "cl_curllib",
    "cl_renderer",
    "cl_running",
    "dedicated",
    "journal",
    "s_aldriver",
    "sv_maxclients",
    "sv_privateclients",
    "sv_running",
];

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
    cvars: RefCell<Allowance<Vec<u8>>>,
    configstrings: RefCell<Allowance<i32>>,
    files: RefCell<Vec<File>>,
    urgent_commands: RefCell<Vec<u8>>,
}

impl Server {
    pub fn new(traps: Traps) -> Server {
        Server {
            traps,
            client_slots: traps.cvar_integer(c"sv_maxclients").min(MAX_CLIENTS as i32),
            cvars: Allowance::new(CVAR_BYTES),
            configstrings: Allowance::new(CONFIGSTRING_BYTES),
            files: RefCell::default(),
            urgent_commands: RefCell::default(),
        }
    }

    /// Checks that a script may give a cvar this value.
    pub fn claim_cvar(&self, name: &Text, value: &Text) -> Result<(), String> {
        let key = name.to_ascii_lowercase();
        if key.is_empty() || key.iter().any(|byte| b"\\\";".contains(byte)) {
            return Err(format!("{name:?} cannot be the name of a cvar"));
        }
        if ENGINE_CVAR_PREFIXES.iter().any(|prefix| key.starts_with(prefix.as_bytes()))
            || ENGINE_CVARS.iter().any(|reserved| key == reserved.as_bytes())
        {
            return Err(format!("{name} is the engine's; set it with a console command"));
        }
        // The engine keeps the first value too, as the default.
        let claimed =
            self.cvars.borrow_mut().set(key, CVAR_OVERHEAD + name.len() + 2 * value.len());
        claimed.ok_or_else(|| format!("the script has set too many cvars to set {name}"))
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
        commands.extend(command.iter().chain(b"\n"));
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
            let bytes = Traps::read(*self, &mut file, usize::MAX);
            self.close(file);
            bytes
        }))
    }
}
