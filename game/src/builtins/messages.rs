//! What clients see and hear: prints, sounds, lights and raw messages.
//!
//! Older bots sit in slots that nobody is connected to. What is sent to those is dropped.

use bstr::ByteSlice;
use multiprogs_vm::{Entity, Family, Fault, Str, Text, Vector};

use super::table::{Int, Joined, Table};
use crate::game::Phase;
use crate::{Asset, ClientKind, Datum, Destination, Game, Message};

/// The QuakeWorld print level that every client shows.
pub const PRINT_HIGH: i32 = 2;
const LIGHT_STYLES: i32 = 64;

type Sent = Result<(), Fault>;

pub fn define(table: &Table) {
    define_prints(table);
    define_precaches(table);
    define_writes(table);
    table.in_world(8, "sound", sound);
    table.in_world(74, "ambientsound", ambient_sound);
    table.in_world(35, "lightstyle", light_style);
    if table.family == Family::QuakeWorld {
        table.in_world(79, "logfrag", log_frag);
        table.in_world(82, "multicast", multicast);
    }
}

fn define_prints(table: &Table) {
    let to_all = |game: &Game, text: Joined| broadcast(game, PRINT_HIGH, &text);
    let to_one = |game: &Game, client, text| print(game, client, Int(PRINT_HIGH), text);
    let centred = |game: &Game, client, text: Joined| {
        tell(game, client, Message::CenterPrint { client, text: &text })
    };
    if table.family == Family::QuakeWorld {
        table.define(23, "bprint", |game: &Game, Int(level), text: Joined| {
            broadcast(game, level, &text)
        });
        table.define(24, "sprint", print);
    } else {
        table.define(23, "bprint", to_all);
        table.define(24, "sprint", to_one);
    }
    table.define(73, "centerprint", centred);
    table.define(21, "stuffcmd", |game: &Game, client, text: Joined| {
        if game.client_kind(client) == Some(ClientKind::Bot) {
            game.type_as(client, &text).map_err(|full| Fault::host(format!("stuffcmd: {full}")))?;
        }
        tell(game, client, Message::Command { client, text: &text })
    });
}

fn define_precaches(table: &Table) {
    let names = [
        (19, "precache_sound", Asset::Sound),
        (76, "precache_sound2", Asset::Sound),
        (20, "precache_model", Asset::Model),
        (75, "precache_model2", Asset::Model),
    ];
    for (number, name, asset) in names {
        table.define(number, name, move |game: &Game, file: Str| {
            game.precache(asset, &game.vm.text(file)).map(|_| file)
        });
    }
    // These only told id's compiler what to put in a pak.
    table.define(68, "precache_file", |_: &Game, file: Str| file);
    table.define(77, "precache_file2", |_: &Game, file: Str| file);
    table.define(532, "precache_vwep_model", |game: &Game, file: Text| {
        game.precache(Asset::CarriedWeapon, &file).map(|index| index as f32)
    });
}

fn define_writes(table: &Table) {
    table.in_world(52, "WriteByte", |game: &Game, to, Int(n)| write(game, to, Datum::Byte(n)));
    table.in_world(53, "WriteChar", |game: &Game, to, Int(n)| write(game, to, Datum::Char(n)));
    table.in_world(54, "WriteShort", |game: &Game, to, Int(n)| write(game, to, Datum::Short(n)));
    table.in_world(55, "WriteLong", |game: &Game, to, Int(n)| write(game, to, Datum::Long(n)));
    table.in_world(56, "WriteCoord", |game: &Game, to, x| write(game, to, Datum::Coord(x)));
    table.in_world(57, "WriteAngle", |game: &Game, to, x| write(game, to, Datum::Angle(x)));
    table.in_world(58, "WriteString", |game: &Game, to, text: Text| match game.is_rerelease() {
        true => write(game, to, Datum::String(&game.translated(&text))),
        false => write(game, to, Datum::String(&text)),
    });
    table.in_world(280, "WriteFloat", |game: &Game, to, x: f32| {
        write(game, to, Datum::Long(x.to_bits() as i32))
    });
    table.in_world(59, "WriteEntity", |game: &Game, to, e| write(game, to, Datum::Entity(e)));
}

pub fn broadcast(game: &Game, level: i32, text: &[u8]) -> Sent {
    if game.phase.get() == Phase::Init {
        game.engine.print(text);
        return Ok(());
    }
    game.engine.send(game, Message::Broadcast { level, text })
}

fn print(game: &Game, client: Entity, Int(level): Int, text: Joined) -> Sent {
    tell(game, client, Message::Print { client, level, text: &text })
}

pub fn tell(game: &Game, client: Entity, message: Message) -> Sent {
    if game.is_connected(client) {
        return game.engine.send(game, message);
    }
    if game.slot(client).is_none() {
        game.warn("a message was sent to an entity that is not a client");
    }
    Ok(())
}

fn write(game: &Game, Int(to): Int, datum: Datum) -> Sent {
    let to = match to {
        0 => Destination::Broadcast,
        1 => {
            let client = game.vm.get(game.globals.msg_entity);
            return tell(game, client, Message::Write { to: Destination::One(client), datum });
        }
        2 => Destination::All,
        3 if game.phase.get() == Phase::Spawning => Destination::Init,
        3 if game.family() == Family::NetQuake => {
            game.warn("MSG_INIT was written after the map had loaded");
            return Ok(());
        }
        3 => return Err(Fault::host("MSG_INIT can be written only while the map loads")),
        4 if game.family() == Family::QuakeWorld => Destination::Multicast,
        _ => return Err(Fault::host(format!("{to} is not a destination for messages"))),
    };
    game.engine.send(game, Message::Write { to, datum })
}

fn multicast(game: &Game, origin: Vector, Int(range): Int) -> Sent {
    check("multicast range", range as f32, 5.0)?;
    game.finish_message(Destination::Multicast)?;
    game.engine.send(game, Message::Multicast { origin, range })
}

fn log_frag(game: &Game, killer: Entity, victim: Entity) -> Sent {
    if game.client_kind(killer).and(game.client_kind(victim)).is_none() {
        return Ok(());
    }
    game.engine.send(game, Message::Frag { killer, victim })
}

fn sound(
    game: &Game,
    entity: Entity,
    Int(channel): Int,
    sample: Text,
    volume: f32,
    attenuation: f32,
) -> Sent {
    check("sound channel", channel as f32, 15.0)?;
    // Engines check the volume as a byte, so a hair above 1 passes.
    check("sound volume", (volume * 255.0).trunc() / 255.0, 1.0)?;
    check("sound attenuation", attenuation, 4.0)?;
    let volume = volume.clamp(0.0, 1.0);
    play(game, &sample, Message::Sound { entity, channel, sample: &sample, volume, attenuation })
}

fn ambient_sound(game: &Game, origin: Vector, sample: Text, volume: f32, attenuation: f32) -> Sent {
    play(game, &sample, Message::AmbientSound { origin, sample: &sample, volume, attenuation })
}

fn play(game: &Game, sample: &[u8], message: Message) -> Sent {
    if game.precached(Asset::Sound, sample).is_some() {
        return game.engine.send(game, message);
    }
    if !sample.is_empty() {
        game.warn(format_args!("the sound {} was not precached", sample.as_bstr()));
    }
    Ok(())
}

fn light_style(game: &Game, Int(style): Int, pattern: Text) -> Sent {
    if !(0..LIGHT_STYLES).contains(&style) {
        game.warn(format_args!("light style {style} is not below {LIGHT_STYLES}"));
        return Ok(());
    }
    game.engine.send(game, Message::LightStyle { style: style as u8, pattern: &pattern })
}

fn check(what: &str, value: f32, most: f32) -> Sent {
    if (0.0..=most).contains(&value) {
        return Ok(());
    }
    Err(Fault::host(format!("the {what} {value} is not between 0 and {most}")))
}
