//! mvdsv's system calls, with types. This is the only file that calls the engine.
//!
//! No method here lets the engine keep or overrun a pointer. But the engine exits on many bad
//! values, and trusts the entity memory: each method says what its caller must have checked.
//! Those marked as re-entering call `vmMain` before they return.

use std::cell::{Cell, RefCell};
use std::ffi::CString;

use multiprogs_vm::{Entity, Vector, Vm};
use smallvec::SmallVec;

use crate::exports::Syscall;

/// The engine's longest cvar, token, argument line or info value, with its NUL.
const REPLY_SIZE: usize = 1024;
const LIGHT_STYLES: usize = 64;

/// The numbers of the game API's traps.
#[derive(Clone, Copy)]
enum Trap {
    DeveloperPrint = 1,
    Error = 2,
    EntityToken = 3,
    Spawn = 4,
    Remove = 5,
    PrecacheSound = 6,
    PrecacheModel = 7,
    LightStyle = 8,
    SetOrigin = 9,
    SetSize = 10,
    SetModel = 11,
    PrintToAll = 12,
    PrintToOne = 13,
    CenterPrint = 14,
    AmbientSound = 15,
    Sound = 16,
    TraceLine = 17,
    CheckClient = 18,
    StuffCommand = 19,
    LocalCommand = 20,
    Cvar = 21,
    SetCvar = 22,
    WalkMove = 24,
    DropToFloor = 25,
    CheckBottom = 26,
    PointContents = 27,
    MakeStatic = 30,
    SetSpawnParms = 31,
    LogFrag = 33,
    InfoKey = 34,
    Multicast = 35,
    WriteByte = 37,
    FlushSignon = 45,
    Argument = 57,
    TraceBox = 58,
    OpenFile = 59,
    CloseFile = 60,
    ReadFile = 61,
    SeekFile = 63,
    ListFiles = 65,
    CvarString = 67,
    MapExtension = 68,
    TerminalPrint = 75,
    AddBot = 78,
    RemoveBot = 79,
    SetBotCommand = 81,
    LocalTime = 82,
    Arguments = 83,
    SetCommand = 84,
    PrecacheCarriedWeapon = 89,
    SetPause = 90,
    SetUserInfo = 91,
    MoveToGoal = 92,
    VisibleTo = 93,
    /// These two exist once [`Traps::engine_field`] has asked for them under these numbers.
    FindEngineField = 256,
    SetEngineField = 257,
}

/// The engine's buffers for raw messages.
#[derive(Clone, Copy)]
pub enum Buffer {
    /// Unreliable, to everyone.
    Datagram = 0,
    /// Reliable, to the client that `msg_entity` names.
    Client = 1,
    /// For everyone who joins.
    Signon = 3,
    /// Reliable, to everyone. See [`Broadcast`](super::broadcast::Broadcast).
    Reliable = 2,
    /// For the next [`Traps::multicast`] or [`Traps::sound`].
    Multicast = 4,
}

/// Why a file is opened.
#[derive(Clone, Copy)]
pub enum Access {
    Read = 0,
    Append = 4,
}

/// A field that the engine keeps apart from the entities that it shares with us.
#[derive(Clone, Copy)]
pub struct EngineField(usize);

/// A value as a trap takes it: at pointer width.
trait Argument {
    fn word(self) -> isize;
}

macro_rules! arguments {
    ($($kind:ty => |$value:ident| $word:expr;)*) => {$(
        impl Argument for $kind {
            fn word(self) -> isize {
                let $value = self;
                $word as isize
            }
        }
    )*};
}

arguments! {
    i32 => |number| number;
    u32 => |number| number;
    usize => |number| number;
    // A variadic float would be widened, so floats travel as their bits.
    f32 => |number| number.to_bits();
    &Text => |text| text.0.as_ptr();
    &CString => |text| text.as_ptr();
    &[f32] => |numbers| numbers.as_ptr();
    *mut u32 => |pointer| pointer;
    &mut [u8] => |bytes| bytes.as_mut_ptr();
    &mut i32 => |number| std::ptr::from_mut(number);
}

/// Text with a NUL after it, for the length of one trap.
struct Text(SmallVec<[u8; 128]>);

#[inline(always)]
fn text(bytes: &[u8]) -> Text {
    let mut text = SmallVec::from_slice(bytes);
    text.push(0);
    Text(text)
}

fn before_nul(bytes: &[u8]) -> &[u8] {
    &bytes[..memchr::memchr(0, bytes).unwrap_or(bytes.len())]
}

/// The text up to its first NUL.
pub fn c_string(bytes: &[u8]) -> CString {
    CString::new(before_nul(bytes)).unwrap_or_default()
}

macro_rules! trap {
    ($traps:expr, $trap:ident $(, $argument:expr)*) => {
        // SAFETY: each use passes all the arguments of its trap. Texts end in a NUL, buffers come
        // with their length, and a pointer that the engine keeps is owned by `Traps`.
        unsafe { ($traps.syscall)(Trap::$trap as isize $(, Argument::word($argument))*) }
    };
}

/// The engine, for one map. Entities are given by index.
pub struct Traps {
    syscall: Syscall,
    /// The engine reads these until the map ends.
    precached: RefCell<Vec<CString>>,
    light_styles: RefCell<[CString; LIGHT_STYLES]>,
    cvar_era: Cell<u64>,
}

/// The console, cvars and the command being run.
impl Traps {
    pub fn new(syscall: Syscall) -> Traps {
        let light_styles = RefCell::new(std::array::from_fn(|_| CString::default()));
        Traps { syscall, precached: RefCell::default(), light_styles, cvar_era: Cell::new(0) }
    }

    /// A number that stays the same only while no cvar can have changed.
    #[inline]
    pub fn cvar_era(&self) -> u64 {
        self.cvar_era.get()
    }

    #[inline]
    pub fn cvars_may_change(&self) {
        self.cvar_era.update(|era| era + 1);
    }

    /// Prints to whoever gave the current command, if the cvar `developer` is set.
    pub fn developer_print(&self, line: &[u8]) {
        trap!(self, DeveloperPrint, &text(line));
    }

    /// Prints to the standard output alone.
    pub fn terminal_print(&self, line: &[u8]) {
        trap!(self, TerminalPrint, &text(line));
    }

    /// Ends the server. It re-enters, unloads this library and never returns.
    pub fn error(&self, message: &str) {
        // The engine uses the text as a format.
        trap!(self, Error, &text(message.replace('%', "%%").as_bytes()));
    }

    pub fn local_command(&self, command: &[u8]) {
        trap!(self, LocalCommand, &text(command));
    }

    pub fn cvar(&self, name: &[u8]) -> f32 {
        f32::from_bits(trap!(self, Cvar, &text(name)) as u32)
    }

    pub fn cvar_string(&self, name: &[u8]) -> Vec<u8> {
        reply(|reply| trap!(self, CvarString, &text(name), reply, REPLY_SIZE)).1
    }

    /// Does nothing if there is no such cvar. One that is in the server's info takes room in the
    /// reliable broadcast.
    pub fn set_cvar(&self, name: &[u8], value: &[u8]) {
        trap!(self, SetCvar, &text(name), &text(value));
        self.cvars_may_change();
    }

    /// Gives a cvar another value for as long as `work` takes.
    pub fn with_cvar<T>(&self, name: &[u8], value: &[u8], work: impl FnOnce() -> T) -> T {
        let usual = self.cvar_string(name);
        self.set_cvar(name, value);
        let result = work();
        self.set_cvar(name, &usual);
        result
    }

    /// Keeps the engine from telling a developer of what only the module does.
    pub fn quietly<T>(&self, work: impl FnOnce() -> T) -> T {
        if self.cvar(b"developer") == 0.0 {
            work()
        } else {
            self.with_cvar(b"developer", b"0", work)
        }
    }

    /// A word of the current command.
    pub fn argument(&self, index: u32) -> Vec<u8> {
        reply(|reply| trap!(self, Argument, index, reply, REPLY_SIZE)).1
    }

    /// The current command after its first word.
    pub fn arguments(&self) -> Vec<u8> {
        reply(|reply| trap!(self, Arguments, reply, REPLY_SIZE)).1
    }

    /// Replaces the current command. The engine has already chosen what carries it out.
    pub fn set_command(&self, line: &[u8]) {
        trap!(self, SetCommand, &text(line));
    }

    /// C's `strftime`, for the present moment in the server's time zone.
    pub fn local_time(&self, format: &[u8]) -> Vec<u8> {
        reply(|reply| trap!(self, LocalTime, reply, REPLY_SIZE, &text(format), 0)).1
    }

    /// What one folder holds, in all of the game's folders on disk.
    pub fn list_files(&self, folder: &[u8]) -> Vec<Vec<u8>> {
        const ROOM: usize = 1 << 18;
        const WITH_EXTENSIONS: i32 = 4;
        let (mut room, all) = (vec![0; ROOM], text(b".*"));
        let count =
            trap!(self, ListFiles, &text(folder), &all, &mut room[..], ROOM, WITH_EXTENSIONS);
        room.split(|&byte| byte == 0).take(count as i32 as usize).map(<[u8]>::to_vec).collect()
    }

    pub fn set_paused(&self, paused: bool) {
        trap!(self, SetPause, i32::from(paused));
        self.cvars_may_change();
    }

    /// A key of the server's info for entity 0, or of a client's.
    pub fn info(&self, entity: u32, key: &[u8]) -> Vec<u8> {
        reply(|reply| trap!(self, InfoKey, entity, &text(key), reply, REPLY_SIZE)).1
    }

    /// The next token of the map's entities. Only for `GAME_LOADENTS`.
    pub fn entity_token(&self) -> Option<Vec<u8>> {
        let (found, token) = reply(|reply| trap!(self, EntityToken, reply, REPLY_SIZE));
        (found != 0).then_some(token)
    }
}

/// Lends a trap room for a text, and returns the trap's result with that text.
fn reply(trap: impl FnOnce(&mut [u8]) -> isize) -> (isize, Vec<u8>) {
    let mut room = [0; REPLY_SIZE];
    let result = trap(&mut room);
    (result, before_nul(&room).to_vec())
}

/// Entities. None of these may be called during `GAME_INIT`.
impl Traps {
    /// Re-enters. When no slot is free, the last entity is cleared and given again.
    pub fn spawn(&self) -> u32 {
        trap!(self, Spawn) as u32
    }

    pub fn remove(&self, entity: u32) {
        trap!(self, Remove, entity);
    }

    /// The entity's published model must be precached or empty.
    pub fn make_static(&self, entity: u32) {
        trap!(self, MakeStatic, entity);
    }

    pub fn set_origin(&self, entity: u32, [x, y, z]: Vector) {
        trap!(self, SetOrigin, entity, x, y, z);
    }

    pub fn set_size(&self, entity: u32, low: Vector, high: Vector) {
        trap!(self, SetSize, entity, low[0], low[1], low[2], high[0], high[1], high[2]);
    }

    /// The name must be precached, and the entity must have no published model: the engine would
    /// keep the name there.
    pub fn set_model(&self, entity: u32, name: &[u8]) {
        trap!(self, SetModel, entity, &text(name));
    }

    /// Like the other precaches: only while the map loads, with room in the list, and for a name
    /// that starts with a visible ASCII character.
    pub fn precache_model(&self, name: &[u8]) {
        self.keep(name, |name| trap!(self, PrecacheModel, name));
    }

    pub fn precache_sound(&self, name: &[u8]) {
        self.keep(name, |name| trap!(self, PrecacheSound, name));
    }

    /// The name may hold no quote, semicolon or white space.
    pub fn precache_carried_weapon(&self, name: &[u8]) {
        self.keep(name, |name| trap!(self, PrecacheCarriedWeapon, name));
    }

    fn keep(&self, name: &[u8], trap: impl FnOnce(&CString) -> isize) {
        let mut precached = self.precached.borrow_mut();
        trap(precached.push_mut(c_string(name)));
    }

    pub fn light_style(&self, style: u8, pattern: &[u8]) {
        let kept = &mut self.light_styles.borrow_mut()[usize::from(style)];
        *kept = c_string(pattern);
        trap!(self, LightStyle, u32::from(style), &*kept);
    }

    pub fn point_contents(&self, [x, y, z]: Vector) -> i32 {
        trap!(self, PointContents, x, y, z) as i32
    }

    /// Whether an entity that has a model lies in what may be visible from another's eyes.
    pub fn is_visible(&self, viewer: u32, entity: u32) -> bool {
        let mut is_visible = [0];
        trap!(self, VisibleTo, viewer, entity, 1, &mut is_visible[..]);
        is_visible != [0]
    }

    /// The engine's field of this name, if this version has it.
    pub fn engine_field(&self, name: &[u8]) -> Option<EngineField> {
        let has = |name, trap| trap!(self, MapExtension, &text(name), trap as i32) as i32 >= 0;
        let has_traps = has(b"MapExtFieldPtr", Trap::FindEngineField)
            && has(b"SetExtFieldPtr", Trap::SetEngineField);
        let token = has_traps.then(|| trap!(self, FindEngineField, &text(name)) as usize)?;
        (token != 0).then_some(EngineField(token))
    }

    /// The engine checks that the numbers fit.
    pub fn set_engine_field(&self, vm: &Vm, entity: Entity, field: EngineField, numbers: &[f32]) {
        let address = vm.entities_ptr().wrapping_byte_add(entity.0 as usize);
        trap!(self, SetEngineField, address, field.0, numbers, size_of_val(numbers));
    }

    /// Looks from the entity that `self` names.
    pub fn check_client(&self) -> u32 {
        trap!(self, CheckClient) as u32
    }
}

/// Collision. Every entity must be fit for the engine's eyes.
impl Traps {
    pub fn trace_line(&self, [a, b]: [Vector; 2], kind: i32, ignore: u32) {
        trap!(self, TraceLine, a[0], a[1], a[2], b[0], b[1], b[2], kind, ignore);
    }

    #[rustfmt::skip]
    pub fn trace_box(&self, [a, b]: [Vector; 2], kind: i32, ignore: u32, [low, high]: [Vector; 2]) {
        trap!(self, TraceBox, a[0], a[1], a[2], b[0], b[1], b[2], kind, ignore,
            low[0], low[1], low[2], high[0], high[1], high[2]);
    }

    pub fn check_bottom(&self, entity: u32) -> bool {
        trap!(self, CheckBottom, entity) as i32 != 0
    }

    pub fn drop_to_floor(&self, entity: u32) -> bool {
        trap!(self, DropToFloor, entity) as i32 != 0
    }

    /// Re-enters.
    pub fn walk_move(&self, entity: u32, yaw: f32, step: f32) -> bool {
        trap!(self, WalkMove, entity, yaw, step) as i32 != 0
    }

    /// Re-enters. Moves the entity that `self` names.
    pub fn move_to_goal(&self, step: f32) {
        trap!(self, MoveToGoal, step);
    }
}

/// Messages. A client must be connected, and a text must fit in a packet.
impl Traps {
    pub fn print_to_all(&self, level: i32, message: &[u8]) {
        const NOT_TO_CONSOLE: i32 = 8;
        trap!(self, PrintToAll, level, &text(message), NOT_TO_CONSOLE);
    }

    pub fn print_to_one(&self, client: u32, level: i32, message: &[u8]) {
        trap!(self, PrintToOne, client, level, &text(message), 0);
    }

    pub fn center_print(&self, client: u32, message: &[u8]) {
        trap!(self, CenterPrint, client, &text(message));
    }

    /// The engine collects up to 255 bytes, until a newline comes.
    pub fn stuff_command(&self, client: u32, command: &[u8]) {
        trap!(self, StuffCommand, client, &text(command), 0);
    }

    /// The numbers must be in range. What is in [`Buffer::Multicast`] goes with the sound.
    pub fn sound(&self, entity: u32, channel: i32, sample: &[u8], volume: f32, attenuation: f32) {
        trap!(self, Sound, entity, channel, &text(sample), volume, attenuation);
    }

    /// Takes room in [`Buffer::Signon`].
    pub fn ambient_sound(&self, [x, y, z]: Vector, sample: &[u8], volume: f32, attenuation: f32) {
        trap!(self, AmbientSound, x, y, z, &text(sample), volume, attenuation);
    }

    pub fn log_frag(&self, killer: u32, victim: u32) {
        trap!(self, LogFrag, killer, victim);
    }

    /// The signon and multicast buffers must have room.
    pub fn write(&self, buffer: Buffer, bytes: &[u8]) {
        for &byte in bytes {
            trap!(self, WriteByte, buffer as i32, i32::from(byte));
        }
    }

    /// The range must be from 0 to 5.
    pub fn multicast(&self, [x, y, z]: Vector, range: i32) {
        trap!(self, Multicast, x, y, z, range);
    }

    /// Starts a new signon buffer if fewer than 512 bytes are left. There are 15.
    pub fn flush_signon(&self) {
        trap!(self, FlushSignon);
    }
}

/// Clients. Adding, removing and changing one take room in the reliable broadcast.
impl Traps {
    pub fn set_spawn_parms(&self, client: u32) {
        trap!(self, SetSpawnParms, client);
    }

    /// Re-enters. The server must have finished a whole frame.
    pub fn add_bot(&self, name: &[u8]) -> Option<u32> {
        let entity = trap!(self, AddBot, &text(name), 0, 0, &text(b"")) as u32;
        self.cvars_may_change();
        (entity != 0).then_some(entity)
    }

    /// Re-enters.
    pub fn remove_bot(&self, bot: u32) {
        trap!(self, RemoveBot, bot);
    }

    /// Re-enters. For a person, the key and value go into a console command.
    pub fn set_user_info(&self, client: u32, key: &[u8], value: &[u8]) {
        const EVEN_WITH_A_STAR: i32 = 1;
        trap!(self, SetUserInfo, client, &text(key), &text(value), EVEN_WITH_A_STAR);
    }

    /// The engine leaves the bot's `impulse` as QuakeC has set it.
    #[rustfmt::skip]
    pub fn set_bot_command(
        &self, bot: u32, milliseconds: i32, [pitch, yaw, roll]: Vector,
        [forward, side, up]: [i32; 3], buttons: i32,
    ) {
        trap!(self, SetBotCommand, bot, milliseconds, pitch, yaw, roll, forward, side, up,
            buttons, 0);
    }
}

/// A file of the game, found in its folders or paks, and closed on drop.
pub struct File<'a> {
    traps: &'a Traps,
    handle: i32,
    /// The length of a file that was opened for reading.
    pub length: usize,
}

impl<'a> File<'a> {
    pub fn open(traps: &'a Traps, name: &[u8], access: Access) -> Option<File<'a>> {
        let mut handle = 0;
        let open = || trap!(traps, OpenFile, &text(name), &mut handle, access as i32) as i32;
        let length = traps.quietly(open);
        (handle != 0).then(|| File { traps, handle, length: length.max(0) as usize })
    }

    /// Goes to a place, counted from the start.
    pub fn seek(&self, place: usize) {
        const FROM_START: i32 = 2;
        trap!(self.traps, SeekFile, self.handle, place, FROM_START);
    }

    /// Reads up to `count` bytes.
    pub fn read(&self, count: usize) -> Vec<u8> {
        let mut bytes = vec![0; count.min(self.length)];
        let wanted = bytes.len();
        let read = trap!(self.traps, ReadFile, &mut bytes[..], wanted, self.handle) as i32;
        bytes.truncate(read.max(0) as usize);
        bytes
    }
}

impl Drop for File<'_> {
    fn drop(&mut self) {
        trap!(self.traps, CloseFile, self.handle);
    }
}
