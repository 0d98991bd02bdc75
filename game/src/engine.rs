//! What a server supplies: the world, its clients, cvars and files.
//!
//! The [`Game`] checks every argument first, so an engine sees only live entities, connected
//! clients, precached names, sound values in range and file names that stay inside the game.

use std::io;

use multiprogs_vm::{Entity, Fault, Vector};

use crate::{Game, inside_game};

/// The server around a [`Game`].
///
/// A method that is given the game may call back into it, and QuakeC may then call the engine
/// again: hold no borrow across such a call.
///
/// For the sake of `findradius`, an engine that makes an entity solid unasked, or resizes it other
/// than by crushing, must tell [`Vm::mark_changed`](multiprogs_vm::Vm::mark_changed).
pub trait Engine {
    /// Shows text on the server's console.
    fn print(&self, text: &[u8]);
    /// Shows what QuakeC passed to `dprint`.
    fn developer_print(&self, text: &[u8]);
    /// Tells the server's owner that something went wrong while the game goes on.
    fn report(&self, report: &Report);

    /// The extensions that the engine itself supplies, for `checkextension`.
    fn extensions(&self) -> &[&'static str] {
        &[]
    }

    /// A cvar as a number; 0 if there is none. Mods call this many times a frame.
    fn cvar(&self, name: &[u8]) -> f32;
    /// A cvar's text; empty if there is none.
    fn cvar_string(&self, name: &[u8]) -> Vec<u8>;
    /// Sets a cvar, creating it if need be.
    fn set_cvar(&self, name: &[u8], value: &[u8]);
    /// Creates a cvar unless it exists, and says whether it did.
    fn register_cvar(&self, name: &[u8], value: &[u8]) -> bool;
    /// Appends text to the console's command buffer.
    fn local_command(&self, text: &[u8]);
    /// Asks for another map once this frame is over. It comes at most once a map.
    fn change_level(&self, map: &[u8]);
    /// Stops or restarts the game's clock.
    fn set_paused(&self, paused: bool);
    /// The seconds since 1970, or whatever stands for them on a server with no clock.
    fn unix_time(&self, game: &Game) -> u64;

    /// A whole file, or `None` if the game has none of that name.
    fn read_file(&self, name: &[u8]) -> io::Result<Option<Vec<u8>>>;
    /// A progs or its line numbers. The name alone is unchecked, and QuakeC may have chosen it.
    fn read_progs(&self, name: &str) -> io::Result<Option<Vec<u8>>> {
        let outside = || io::Error::other("the name leads outside the game folder");
        self.read_file(&inside_game(name.as_bytes()).ok_or_else(outside)?)
    }
    /// Writes to a file in the game folder, creating it and its folders if need be.
    fn write_file(&self, name: &[u8], bytes: &[u8], mode: WriteMode) -> io::Result<()>;

    /// Picks the slot for a new entity, which the game then clears. See [`Slots`](crate::Slots).
    fn spawn(&self, game: &Game) -> Result<u32, Fault>;
    /// Unlinks an entity and frees its slot. It is never the world or a client.
    fn remove(&self, game: &Game, entity: Entity);
    /// Turns an entity into scenery, then frees it as [`remove`](Engine::remove) does.
    fn make_static(&self, game: &Game, entity: Entity) -> Result<(), Fault>;
    /// Links an entity whose `origin` the game has just set. No trigger is touched.
    fn set_origin(&self, game: &Game, entity: Entity);
    /// Links an entity whose `mins`, `maxs` and `size` the game has just set.
    fn set_size(&self, game: &Game, entity: Entity);
    /// Sizes and links an entity whose `model` and `modelindex` the game has just set.
    fn set_model(&self, game: &Game, entity: Entity, name: &[u8]) -> Result<(), Fault>;
    /// Registers a name and returns its index. It comes once for each name that is accepted;
    /// that includes the map's own models (`*1`), when an entity first takes one.
    fn precache(&self, asset: Asset, name: &[u8]) -> Result<u32, Fault>;
    /// Whether new names can still be precached once the map's entities have spawned.
    fn precaches_late(&self) -> bool;
    /// Called after each map entity's spawn function.
    fn entity_spawned(&self, _game: &Game) {}

    /// Sweeps a box through the world and leaves the result in the `trace_` globals:
    /// see [`Game::set_trace`].
    fn trace(&self, game: &Game, sweep: &Sweep) -> Result<(), Fault>;
    /// What fills the world at a point: one of QuakeC's `CONTENT_` numbers.
    fn point_contents(&self, point: Vector) -> i32;
    /// A client that `viewer` may be able to see, or the world.
    fn check_client(&self, game: &Game, viewer: Entity) -> Result<Entity, Fault>;
    /// Whether an entity has ground under all its corners.
    fn check_bottom(&self, game: &Game, entity: Entity) -> Result<bool, Fault>;
    /// Drops an entity by up to 256 units, and says whether it landed.
    fn drop_to_floor(&self, game: &Game, entity: Entity) -> Result<bool, Fault>;
    /// Takes one step, touching triggers. The game restores `self` afterwards.
    fn walk_move(&self, game: &Game, entity: Entity, yaw: f32, step: f32) -> Result<bool, Fault>;
    /// Takes one step towards `goalentity`, likewise.
    fn move_to_goal(&self, game: &Game, entity: Entity, step: f32) -> Result<(), Fault>;

    /// Delivers something to be seen or heard.
    fn send(&self, game: &Game, message: Message<'_>) -> Result<(), Fault>;

    /// How many people and bots may play at once.
    fn max_clients(&self) -> u32;
    /// A key of a client's user info or, for the world, of the server's info.
    fn info(&self, game: &Game, entity: Entity, key: &[u8]) -> Vec<u8>;
    /// Sets a key of a client's user info.
    fn set_info(&self, game: &Game, client: Entity, key: &[u8], value: &[u8]);
    /// Loads `parm1` to `parm16` with what a client brought to this map: see [`Game::set_parms`].
    fn load_parms(&self, game: &Game, client: Entity);
    /// Takes a client slot for a bot and returns its entity's index, or `None` if the server is
    /// full or cannot yet. The parm globals hold the bot's parms. The engine prepares the entity as
    /// it would a person's, but leaves `ClientConnect` and `PutClientInServer` to the game.
    fn add_bot(&self, game: &Game, name: &[u8]) -> Result<Option<u32>, Fault>;
    /// Throws a person or a bot out, calling [`Game::client_disconnect`] now or soon after.
    fn drop_client(&self, game: &Game, client: Entity) -> Result<(), Fault>;
}

/// Something that went wrong without ending the game. No text has a final newline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Report {
    /// Probably a mistake, though everything works as written.
    Warning(String),
    /// Two progs give a field different types, so each gets its own.
    Clash(String),
    /// A hook or an import names nothing, or does not fit what it names.
    BrokenLink(String),
    /// A progs could not be loaded, and nothing changed.
    NotLoaded(String),
    /// An addon met a fault and was switched off. The QuakeC stack follows on further lines.
    AddonFailed(String),
}

impl Report {
    /// What happened, and to which progs.
    pub fn text(&self) -> &str {
        let (Report::Warning(text)
        | Report::Clash(text)
        | Report::BrokenLink(text)
        | Report::NotLoaded(text)
        | Report::AddonFailed(text)) = self;
        text
    }
}

/// What becomes of a file's old contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WriteMode {
    /// They are discarded.
    Replace,
    /// They stay in front.
    Append,
}

/// The kinds of file that clients must be told of before they join.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Asset {
    /// A model, a sprite or a part of the map.
    Model,
    /// A sound.
    Sound,
    /// A weapon as other players see it carried; an extension of mvdsv's.
    CarriedWeapon,
}

/// A box moving along a line. For `traceline` the box is a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sweep {
    /// Where it starts.
    pub start: Vector,
    /// Where it would end.
    pub end: Vector,
    /// The box's low corner.
    pub mins: Vector,
    /// The box's high corner.
    pub maxs: Vector,
    /// QuakeC's `nomonsters`: 0 hits everything, 1 only brush models, 2 is a missile's wide test.
    pub kind: i32,
    /// Not hit, and nor are its owner and what it owns. It may have been removed.
    pub ignore: Entity,
}

/// The `trace_` globals.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Trace {
    /// The whole path lies in solid.
    pub all_solid: bool,
    /// The start lies in solid.
    pub start_solid: bool,
    /// How much of the path was free, from 0 to 1.
    pub fraction: f32,
    /// Where the box stopped.
    pub end: Vector,
    /// The normal of the surface that it hit.
    pub normal: Vector,
    /// That surface's distance from the origin.
    pub distance: f32,
    /// What it hit, or the world.
    pub entity: Entity,
    /// The path crossed open air.
    pub in_open: bool,
    /// The path crossed a liquid.
    pub in_water: bool,
}

/// Something for clients to see or hear. Every `client` is connected, and may be a bot.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the fields are the builtins' arguments")]
pub enum Message<'a> {
    /// `bprint`. NetQuake's prints have QuakeWorld's level 2.
    Broadcast { level: i32, text: &'a [u8] },
    /// `sprint`.
    Print { client: Entity, level: i32, text: &'a [u8] },
    /// `centerprint`.
    CenterPrint { client: Entity, text: &'a [u8] },
    /// `stuffcmd`.
    Command { client: Entity, text: &'a [u8] },
    /// `sound`, with a channel from 0 to 15, a volume up to 1 and an attenuation up to 4.
    /// Its entity may just have been removed.
    Sound { entity: Entity, channel: i32, sample: &'a [u8], volume: f32, attenuation: f32 },
    /// `ambientsound`.
    AmbientSound { origin: Vector, sample: &'a [u8], volume: f32, attenuation: f32 },
    /// `lightstyle`, with a style below 64.
    LightStyle { style: u8, pattern: &'a [u8] },
    /// `particle`.
    Particles { origin: Vector, direction: Vector, color: i32, count: i32 },
    /// `logfrag`.
    Frag { killer: Entity, victim: Entity },
    /// The `Write` builtins: a piece of a raw message in the protocol of [`Game::family`].
    Write { to: Destination, datum: Datum<'a> },
    /// `multicast`, with a range from 0 to 5: sends what was written for it.
    Multicast { origin: Vector, range: i32 },
}

/// Who receives a raw message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination {
    /// Everyone, unreliably.
    Broadcast,
    /// The client that `msg_entity` names.
    One(Entity),
    /// Everyone, reliably.
    All,
    /// Everyone who joins. It is written only while the map's entities spawn.
    Init,
    /// Whomever the next [`Message::Multicast`] chooses.
    Multicast,
}

/// A piece of a raw message.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "one for each Write builtin")]
pub enum Datum<'a> {
    Byte(i32),
    Char(i32),
    Short(i32),
    Long(i32),
    Coord(f32),
    Angle(f32),
    String(&'a [u8]),
    Entity(Entity),
}
