//! The server's cvars, console and files.

use bstr::ByteSlice;
use multiprogs_dat::FileName;
use multiprogs_vm::{Family, Fault, ProgsId, Str, Text, Vm};

use super::table::{Int, Joined, Table};
use crate::dialect::string_result;
use crate::{Game, WriteMode};

pub fn define(table: &Table) {
    table.define(45, "cvar", cvar);
    table.define(72, "cvar_set", set_cvar);
    table.define(93, "registercvar", |game: &Game, name: Text, value: Text| {
        game.engine.register_cvar(&name, &value)
    });
    table.define(448, "cvar_string", cvar_string);
    table.define(103, "cvar_string", cvar_string);
    table.define(46, "localcmd", |game: &Game, text: Joined| game.engine.local_command(&text));
    table.in_world(70, "changelevel", change_level);
    table.in_world(531, "setpause", |game: &Game, paused: bool| game.engine.set_paused(paused));
    table.vm.define(0, "isquakeworld", |vm: &Vm| vm.family() == Family::QuakeWorld);

    define_files(table, 110, ["fopen", "fclose", "fgets", "fputs"]);
    if table.family == Family::NetQuake {
        define_files(table, 86, ["open", "close", "read", "write"]);
    }
}

fn define_files(table: &Table, first: u32, [open, close, read, write]: [&'static str; 4]) {
    table.define(first, open, open_file);
    table.define(first + 1, close, |game: &Game, file: Int| game.close_file(file.index()));
    table.define(first + 2, read, |game: &Game, file: Int| {
        game.files.read_line(file.index()).map_or(Ok(Str::NULL), |line| game.vm.string(line))
    });
    table.define(first + 3, write, |game: &Game, file: Int, text: Joined| {
        game.write_file(file.index(), &text)
    });
}

fn open_file(game: &Game, name: Text, Int(mode): Int) -> Result<f32, Fault> {
    let mode = match mode {
        0 => None,
        1 => Some(WriteMode::Append),
        2 => Some(WriteMode::Replace),
        _ => return Ok(-1.0),
    };
    Ok(game.open_file(&name, mode)?.map_or(-1.0, |handle| handle as f32))
}

fn cvar(game: &Game, name: Str) -> Result<f32, Fault> {
    game.builtins.cvar_values.recall(&game.vm, name, game.engine.cvar_era(), || {
        let name = game.vm.paid_text(name);
        // This is how a progs learns that it may call checkextension.
        Ok(if name.eq_ignore_ascii_case(b"pr_checkextension") {
            1.0
        } else {
            game.engine.cvar(&name)
        })
    })
}

fn cvar_string(game: &Game, name: Str) -> Result<Str, Fault> {
    game.builtins.cvar_texts.recall(&game.vm, name, game.engine.cvar_era(), || {
        string_result(&game.vm, &game.engine.cvar_string(&game.vm.paid_text(name)))
    })
}

fn set_cvar(game: &Game, name: Text, value: Text) -> Result<(), Fault> {
    // mvdsv creates no cvar for a mod, which may count on that to tell servers apart.
    let is_mods = game.family() == Family::QuakeWorld && game.vm.caller() == Some(ProgsId::MAIN);
    if is_mods && !game.engine.has_cvar(&name) {
        game.engine.developer_print(&[b"cvar_set: there is no cvar ", &name[..], b"\n"].concat());
        return Ok(());
    }
    game.engine.set_cvar(&name, &value);
    game.follow_cvar(&name)
}

/// Only the first call on a map counts, even if it leads nowhere. Engines put the text after the
/// command `map`, so its first word is the name.
fn change_level(game: &Game, text: Text) {
    if game.builtins.is_changing_level.replace(true) {
        return;
    }
    let Some(&map) = crate::tokenize(&text).first() else { return };
    let is_plain = |byte: &u8| byte.is_ascii_graphic() && !b";\"$".contains(byte);
    if map.iter().all(is_plain) && FileName::new(map).is_some() {
        game.engine.change_level(map);
    } else {
        game.warn(format_args!("changelevel: {:?} is no map name", text.as_bstr()));
    }
}
