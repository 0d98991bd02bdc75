//! ioquake3's system calls, with types. This is the only file that calls that engine.
//!
//! No method lets the engine overrun or keep a pointer to memory that could go away. But on a bad
//! number the engine jumps out over our frames, so each method says what must have been checked.

use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;
use std::ptr;
use std::sync::atomic::AtomicU32;

use smallvec::SmallVec;

use crate::exports::Syscall;

/// A text from the engine. Most are a word or a number, and so need no allocation.
pub type Bytes = SmallVec<[u8; 32]>;

/// The engine's longest token, info string or command line, with its NUL.
pub const STRING_SIZE: usize = 1024;
/// The same for a configstring.
pub const BIG_STRING_SIZE: usize = 8192;
/// The most client slots that a server can have.
pub const MAX_CLIENTS: usize = 64;
/// What fits in one packet of an rcon reply, past which a print is cut short.
const PRINT_SIZE: usize = 1000;

/// The numbers of the game API's traps.
#[derive(Clone, Copy)]
pub enum Trap {
    Print = 0,
    Error = 1,
    Milliseconds = 2,
    RegisterCvar = 3,
    SetCvar = 5,
    CvarInteger = 6,
    CvarString = 7,
    ArgumentCount = 8,
    Argument = 9,
    OpenFile = 10,
    ReadFile = 11,
    CloseFile = 13,
    ConsoleCommand = 14,
    LocateGameData = 15,
    ServerCommand = 17,
    SetConfigstring = 18,
    Configstring = 19,
    Userinfo = 20,
    SetUserinfo = 21,
    Serverinfo = 22,
    EntityToken = 37,
    RealTime = 41,
}

/// Where a command goes in the console's queue.
#[derive(Clone, Copy)]
pub enum Queue {
    Front = 1,
    Back = 2,
}

/// A file that the engine has open for reading.
pub struct File {
    pub handle: i32,
    /// The bytes that are yet to be read.
    left: usize,
}

macro_rules! trap {
    ($traps:expr, $trap:ident $(, $argument:expr)*) => {
        // SAFETY: each use passes all the arguments of its trap. Texts end in a NUL, buffers come
        // with their length, and the only memory that the engine keeps is static.
        unsafe { ($traps.0)(Trap::$trap as isize $(, $argument as isize)*) }
    };
}

/// The engine.
#[derive(Clone, Copy)]
pub struct Traps(pub Syscall);

impl Traps {
    /// Gives the engine an entity and a player state for each client, which it uses unasked.
    pub fn locate_game_data(self) {
        /// More than the 516 bytes of an entity and the 468 of a player state.
        const WORDS: usize = 256;
        type Records = [AtomicU32; WORDS * MAX_CLIENTS];
        static ENTITIES: Records = [const { AtomicU32::new(0) }; _];
        static PLAYERS: Records = [const { AtomicU32::new(0) }; _];
        let (entities, players, stride) = (ENTITIES.as_ptr(), PLAYERS.as_ptr(), WORDS * 4);
        trap!(self, LocateGameData, entities, MAX_CLIENTS, stride, players, stride);
    }

    pub fn print(self, text: &[u8]) {
        for piece in text.chunks(PRINT_SIZE) {
            let mut line = [0; PRINT_SIZE + 1];
            line[..piece.len()].copy_from_slice(piece);
            trap!(self, Print, line.as_ptr());
        }
    }

    /// Ends the map: the engine sends `GAME_SHUTDOWN`, unloads this library and jumps out over all
    /// its frames. So none of them may hold anything that needs dropping.
    pub fn error(self, message: String) {
        let mut line = [0; STRING_SIZE];
        let length = message.floor_char_boundary(STRING_SIZE - 1);
        line[..length].copy_from_slice(&message.as_bytes()[..length]);
        drop(message);
        trap!(self, Error, line.as_ptr());
    }

    pub fn milliseconds(self) -> i32 {
        trap!(self, Milliseconds) as i32
    }

    pub fn unix_time(self) -> i32 {
        trap!(self, RealTime, ptr::null::<u8>()) as i32
    }

    /// The engine must have room for the cvar.
    pub fn register_cvar(self, name: &CStr, default: &CStr, flags: i32) {
        trap!(self, RegisterCvar, ptr::null::<u8>(), name.as_ptr(), default.as_ptr(), flags);
    }

    /// The cvar must not be protected, and the engine must have room for it.
    pub fn set_cvar(self, name: &CStr, value: &CStr) {
        trap!(self, SetCvar, name.as_ptr(), value.as_ptr());
    }

    pub fn cvar_integer(self, name: &CStr) -> i32 {
        trap!(self, CvarInteger, name.as_ptr()) as i32
    }

    pub fn cvar_string(self, name: &CStr) -> Bytes {
        reply::<STRING_SIZE>(|to, size| trap!(self, CvarString, name.as_ptr(), to, size)).0
    }

    /// A cvar that names a file or a setting.
    pub fn setting(self, name: &str) -> String {
        let value = self.cvar_string(&CString::new(name).unwrap_or_default());
        String::from_utf8_lossy(&value).trim().to_owned()
    }

    pub fn argument_count(self) -> i32 {
        trap!(self, ArgumentCount) as i32
    }

    pub fn argument(self, index: i32) -> Bytes {
        reply::<STRING_SIZE>(|to, size| trap!(self, Argument, index, to, size)).0
    }

    pub fn console_command(self, place: Queue, text: &CStr) {
        trap!(self, ConsoleCommand, place, text.as_ptr());
    }

    /// To one client, or with -1 to all. It re-enters if that overflows a client, who is dropped.
    pub fn server_command(self, client: i32, text: &CStr) {
        trap!(self, ServerCommand, client, text.as_ptr());
    }

    /// The index must be in range, and the engine must have room. It re-enters as a command does.
    pub fn set_configstring(self, index: i32, text: &CStr) {
        trap!(self, SetConfigstring, index, text.as_ptr());
    }

    /// The index must be in range.
    pub fn configstring(self, index: i32) -> Bytes {
        reply::<BIG_STRING_SIZE>(|to, size| trap!(self, Configstring, index, to, size)).0
    }

    /// The client must be in range.
    pub fn userinfo(self, client: i32) -> Bytes {
        reply::<STRING_SIZE>(|to, size| trap!(self, Userinfo, client, to, size)).0
    }

    /// The client must be in range, and the text shorter than [`STRING_SIZE`].
    pub fn set_userinfo(self, client: i32, text: &CStr) {
        trap!(self, SetUserinfo, client, text.as_ptr());
    }

    pub fn serverinfo(self) -> Bytes {
        reply::<STRING_SIZE>(|to, size| trap!(self, Serverinfo, to, size)).0
    }

    /// The next token of the map's entity text, until that ends.
    pub fn entity_token(self) -> Option<Bytes> {
        let (token, more) = reply::<STRING_SIZE>(|to, size| trap!(self, EntityToken, to, size));
        (more != 0).then_some(token)
    }

    /// The engine keeps the name inside the game's folders. It must have a handle to spare.
    pub fn open(self, name: &CStr) -> Option<File> {
        const READ: i32 = 0;
        let mut handle = 0i32;
        let length = trap!(self, OpenFile, name.as_ptr(), &raw mut handle, READ) as i32;
        (handle != 0).then(|| File { handle, left: length.max(0) as usize })
    }

    pub fn read(self, file: &mut File, most: usize) -> Vec<u8> {
        let mut bytes = vec![0u8; most.min(file.left)];
        file.left -= bytes.len();
        trap!(self, ReadFile, bytes.as_mut_ptr(), bytes.len(), file.handle);
        bytes
    }

    pub fn close(self, file: File) {
        trap!(self, CloseFile, file.handle);
    }
}

/// Lends `fill` a buffer, and returns the text that it leaves there and its result.
#[inline]
fn reply<const SIZE: usize>(fill: impl FnOnce(*mut c_char, usize) -> isize) -> (Bytes, isize) {
    let mut buffer = [MaybeUninit::<c_char>::uninit(); SIZE];
    buffer[0].write(0);
    let result = fill(buffer.as_mut_ptr().cast(), SIZE);
    // SAFETY: the buffer held an empty text, and each trap that fills one ends its text in a NUL.
    let text = unsafe { CStr::from_ptr(buffer.as_ptr().cast()) };
    (Bytes::from_slice(text.to_bytes()), result)
}
