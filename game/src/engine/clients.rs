//! The people and bots on a server, and what is sent to them.

use multiprogs_vm::{Entity, Fault, Vector};

use crate::Game;

/// The part of an [`Engine`](crate::Engine) that has the clients.
pub trait ClientHost {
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
    /// Tells of a player whom `ClientKill` has sent straight back into the game, as id's does.
    /// No field shows that death afterwards.
    fn respawned_by_suicide(&self, _game: &Game, _client: Entity, _from: Vector) {}
    /// Throws a person or a bot out, calling [`Game::client_disconnect`] now or soon after.
    fn drop_client(&self, game: &Game, client: Entity) -> Result<(), Fault>;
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
    /// The `Write` builtins: a piece of a raw message in the protocol of [`Game::family`],
    /// for [`Game::assemble`].
    Write { to: Destination, datum: Datum<'a> },
    /// What [`Game::assemble`] could not measure, now that QuakeC has no more to add to it. It may
    /// be meant for clients that know more of the protocol than we do.
    Unknown { to: Destination, bytes: &'a [u8] },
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
