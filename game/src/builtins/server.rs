//! The server's cvars, console, clock and files.

use bstr::ByteSlice;
use multiprogs_vm::{Family, Fault, Str, Text, Vm};
use time::UtcDateTime;

use super::table::{Int, Joined, Table};
use crate::{Game, WriteMode};

pub fn define(table: &Table) {
    let cvar_string = |game: &Game, name: Text| game.engine.cvar_string(&name);
    table.define(45, "cvar", cvar);
    table.define(72, "cvar_set", |game: &Game, name: Text, value: Text| {
        game.engine.set_cvar(&name, &value);
    });
    table.define(93, "registercvar", |game: &Game, name: Text, value: Text| {
        game.engine.register_cvar(&name, &value)
    });
    table.define(448, "cvar_string", cvar_string);
    table.define(103, "cvar_string", cvar_string);
    table.define(46, "localcmd", |game: &Game, text: Joined| game.engine.local_command(&text));
    table.in_world(70, "changelevel", change_level);
    table.in_world(531, "setpause", |game: &Game, paused: bool| game.engine.set_paused(paused));
    table.define(231, "calltimeofday", Game::call_time_of_day);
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

fn cvar(game: &Game, name: Text) -> f32 {
    // This is how a progs learns that it may call checkextension.
    if *name == *b"pr_checkextension" { 1.0 } else { game.engine.cvar(&name) }
}

fn change_level(game: &Game, map: Text) -> Result<(), Fault> {
    // An engine puts the name into a console command.
    let is_plain = |byte: &u8| byte.is_ascii_graphic() && !b";\"$".contains(byte);
    if !map.iter().all(is_plain) || multiprogs_dat::FileName::new(&*map).is_none() {
        return Err(Fault::host(format!("changelevel: {:?} is no map name", map.as_bstr())));
    }
    if !game.builtins.is_changing_level.replace(true) {
        game.engine.change_level(&map);
    }
    Ok(())
}

impl Game {
    /// Calls `timeofday(second, minute, hour, day, month, year, text)`. Months count from 0.
    pub fn call_time_of_day(&self) -> Result<(), Fault> {
        let vm = &self.vm;
        let own = vm.caller().and_then(|id| vm.loaded(id)).unwrap_or_else(|| vm.main());
        let Some(function) = vm.function_in(&own, "timeofday") else { return Ok(()) };
        let now = UtcDateTime::from_unix_timestamp(self.engine.unix_time(self) as i64);
        let now = now.map_err(|error| Fault::host(format!("calltimeofday: {error}")))?;
        let ((hour, minute, second), (year, month, day)) = (now.as_hms(), now.to_calendar_date());
        let (weekday, month_name) = (now.weekday().to_string(), month.to_string());
        let text = format!(
            "{weekday:.3} {month_name:.3} {day:02}, {hour:02}:{minute:02}:{second:02} {year}"
        );
        let [second, minute, hour, day, month] =
            [second, minute, hour, day, month as u8 - 1].map(f32::from);
        self.call(function, (second, minute, hour, day, month, year as f32, vm.string(text)?))
            .map(drop)
    }
}
