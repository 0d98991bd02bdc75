//! What QuakeC can ask of clients, and do to them.

use multiprogs_vm::{Entity, Fault, Text};

use super::messages::PRINT_HIGH;
use super::table::{Int, Optional, Table};
use crate::clients::{arguments, unquoted};
use crate::{ClientKind, Game, Message, tokenize};

pub fn define(table: &Table) {
    table.in_world(78, "setspawnparms", load_parms);
    table.define(80, "infokey", info);
    table.in_world(213, "forceinfokey", set_info);
    table.in_world(401, "setcolor", set_color);
    table.in_world(440, "clientcommand", command);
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
    if game.client_kind(client).is_some() {
        game.engine.load_parms(game, client);
    }
    Ok(())
}

fn info(game: &Game, entity: Entity, key: Text) -> Vec<u8> {
    let has_info = entity == Entity::WORLD || game.client_kind(entity).is_some();
    if has_info { game.engine.info(game, entity, &key) } else { Vec::new() }
}

fn set_info(game: &Game, client: Entity, key: Text, value: Text) -> Result<(), Fault> {
    if game.client_kind(client).is_none() {
        return Ok(());
    }
    if *key == *b"name" {
        game.vm.store(client, game.fields.netname, game.vm.string(&value)?);
    }
    game.engine.set_info(game, client, &key, &value);
    Ok(())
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

/// Carries out a command as if a client had typed it: `kill` or `say`.
fn command(game: &Game, client: Entity, line: Text) -> Result<(), Fault> {
    match tokenize(&line).first().copied().filter(|_| game.client_kind(client).is_some()) {
        Some(b"kill") => game.keeping_self(|| game.client_kill(client)),
        Some(b"say") => {
            let name = game.vm.text(game.vm.load(client, game.fields.netname));
            let text = [&name, &b": "[..], unquoted(arguments(&line)), b"\n"].concat();
            game.engine.send(game, Message::Broadcast { level: PRINT_HIGH + 1, text: &text })
        }
        _ => {
            game.builtins.command_was_declined.set(true);
            Ok(())
        }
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
