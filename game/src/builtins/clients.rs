//! What QuakeC can ask of clients, and do to them.

use std::cell::RefCell;

use bstr::ByteSlice;
use hashbrown::HashMap;
use multiprogs_vm::{Entity, Fault, Text};

use super::table::{Int, Optional, Table};
use crate::dialect::{read_number, string_result};
use crate::{ClientKind, Game};

/// Far more than a server's info has room for.
const MAX_SERVER_KEYS: usize = 256;
const MAX_SERVER_INFO_TEXT: usize = 1024;

/// The keys that QuakeC has set in the server's info, until the engine has followed.
#[derive(Default)]
pub struct ServerInfo(RefCell<HashMap<Vec<u8>, Change>>);

struct Change {
    old: Vec<u8>,
    new: Vec<u8>,
}

pub fn define(table: &Table) {
    table.in_world(78, "setspawnparms", load_parms);
    table.define(80, "infokey", |game: &Game, entity, key: Text| {
        string_result(&game.vm, &info(game, entity, &key))
    });
    table.define(0, "infokeyf", |game: &Game, entity, key: Text| {
        read_number(game.family(), &info(game, entity, &key))
    });
    table.define(354, "serverkey", |game: &Game, key: Text| {
        string_result(&game.vm, &info(game, Entity::WORLD, &key))
    });
    table.define(0, "serverkeyfloat", |game: &Game, key: Text, default: f32| {
        let value = info(game, Entity::WORLD, &key);
        if value.is_empty() { default } else { read_number(game.family(), &value) }
    });
    table.in_world(213, "forceinfokey", set_info);
    table.in_world(401, "setcolor", set_color);
    table.in_world(440, "clientcommand", |game: &Game, client, line: Text| {
        game.client_kind(client).map_or(Ok(()), |_| game.hand_back(client, &line))
    });
    table.in_world(453, "dropclient", drop_client);
    table.define(454, "spawnclient", |game: &Game, name: Optional<Text>| {
        game.spawn_client(name.0.as_deref().filter(|name| !name.is_empty()))
    });
    table.define(455, "clienttype", client_type);
    table.define(0, "keepfield", Game::keep_field);
    table.define(0, "maxclients", |game: &Game| game.engine.max_clients() as f32);
}

fn load_parms(game: &Game, client: Entity) -> Result<(), Fault> {
    game.slot(client).ok_or_else(|| Fault::host("setspawnparms: the entity is not a client"))?;
    if game.is_connected(client) {
        game.engine.load_parms(game, client);
    }
    Ok(())
}

fn info(game: &Game, entity: Entity, key: &[u8]) -> Vec<u8> {
    if entity != Entity::WORLD {
        return game.slot(entity).map_or(Vec::new(), |_| game.engine.info(game, entity, key));
    }
    let value = game.engine.info(game, entity, key);
    let mut changes = game.builtins.server_info.0.borrow_mut();
    match changes.get(key) {
        Some(change) if change.old == value => return change.new.clone(),
        Some(_) => drop(changes.remove(key)),
        None => {}
    }
    value
}

fn set_info(game: &Game, client: Entity, key: Text, value: Text) -> Result<(), Fault> {
    if client == Entity::WORLD {
        set_server_info(game, &key, &value);
    } else if game.client_kind(client).is_some() {
        if *key == *b"name" {
            game.rename(client, &value)?;
        }
        game.engine.set_info(game, client, &key, &value);
    }
    Ok(())
}

/// Only the console can change the server's info, and never a key that starts with a star.
fn set_server_info(game: &Game, key: &[u8], value: &[u8]) {
    let mut changes = game.builtins.server_info.0.borrow_mut();
    let is_fit = |text: &[u8]| {
        text.len() <= MAX_SERVER_INFO_TEXT && text.find_byteset(b"\\\"\r\n$;").is_none()
    };
    if !is_fit(key)
        || !is_fit(value)
        || changes.len() >= MAX_SERVER_KEYS && !changes.contains_key(key)
    {
        return game.warn(format_args!("the server's info cannot take {:?}", key.as_bstr()));
    }
    let old = game.engine.info(game, Entity::WORLD, key);
    changes.insert(key.to_vec(), Change { old, new: value.to_vec() });
    if !key.starts_with(b"*") {
        game.engine.local_command(&[b"serverinfo \"", key, b"\" \"", value, b"\"\n"].concat());
    }
}

/// The shirt is in the high four bits, and the trousers, which are the team, in the low four.
fn set_color(game: &Game, client: Entity, Int(colors): Int) {
    if game.client_kind(client).is_some() {
        let (top, bottom) = (colors >> 4 & 15, colors & 15);
        game.engine.set_info(game, client, b"topcolor", top.to_string().as_bytes());
        game.engine.set_info(game, client, b"bottomcolor", bottom.to_string().as_bytes());
        game.vm.store(client, game.fields.team, (bottom + 1) as f32);
    }
}

fn drop_client(game: &Game, client: Entity) -> Result<(), Fault> {
    if game.client_kind(client).is_none() {
        game.warn("dropclient: the entity is not a connected client");
        return Ok(());
    }
    game.keeping_self(|| game.engine.drop_client(game, client))
}

/// One of QuakeC's `CLIENTTYPE_` numbers.
fn client_type(game: &Game, entity: Entity) -> f32 {
    match game.client_kind(entity) {
        Some(ClientKind::Player | ClientKind::Spectator) => 1.0,
        Some(ClientKind::Bot) => 2.0,
        None if game.slot(entity).is_some() => 0.0,
        None => 3.0,
    }
}
