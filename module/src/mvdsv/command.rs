//! The commands that the engine gives through `vmMain`.

/// A command with its arguments. A client or an entity is always the one in the global `self`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    /// Load the progs. The map is not known yet, and there are no entities.
    Init {
        seed: u32,
    },
    Shutdown,
    SpawnEntities,
    /// The first comes before the entities spawn.
    StartFrame,
    /// Bots move in frames of their own, once the map has loaded.
    StartBotFrame,
    PausedTic {
        milliseconds: i32,
    },
    Think,
    Touch,
    Blocked,
    PreThink,
    PostThink,
    SetChangeParms,
    /// `mod ...` at the console or over rcon.
    Console,
    /// Something that a client asked for. The engine's prints go to that client meanwhile.
    Client(Request),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    SetNewParms,
    /// The engine has cleared an entity. Unless a trap asked for that, a client is on its way in.
    Cleared,
    Connect {
        is_spectator: bool,
    },
    PutInServer,
    Disconnect,
    InfoWillChange,
    InfoChanged,
    Command,
    Say {
        to_team: bool,
    },
}

impl Command {
    /// `None` is a command that needs no work. An argument that a command lacks is garbage.
    #[inline]
    pub fn decode(number: i32, arguments: [i32; 2]) -> Option<Command> {
        // A jump table is mispredicted on a server that has just woken, so the commonest come first.
        if matches!(number, 15 | 16) {
            return Some(if number == 15 { Command::Touch } else { Command::Think });
        }
        Command::decode_other(number, arguments)
    }

    #[inline(never)]
    fn decode_other(number: i32, [first, second]: [i32; 2]) -> Option<Command> {
        Some(match number {
            0 => Command::Init { seed: second as u32 },
            1 => Command::SpawnEntities,
            2 => Command::Shutdown,
            3 => Command::Client(Request::Connect { is_spectator: first != 0 }),
            4 => Command::Client(Request::PutInServer),
            5 if first == 0 => Command::Client(Request::InfoWillChange),
            5 => Command::Client(Request::InfoChanged),
            6 => Command::Client(Request::Disconnect),
            7 => Command::Client(Request::Command),
            8 => Command::PreThink,
            10 => Command::PostThink,
            11 if second == 0 => Command::StartFrame,
            11 => Command::StartBotFrame,
            12 => Command::SetChangeParms,
            13 => Command::Client(Request::SetNewParms),
            14 => Command::Console,
            17 => Command::Blocked,
            18 => Command::Client(Request::Say { to_team: first != 0 }),
            19 => Command::PausedTic { milliseconds: first },
            20 => Command::Client(Request::Cleared),
            _ => return None,
        })
    }
}
