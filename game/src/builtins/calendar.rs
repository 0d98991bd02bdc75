//! The date and the time of day.

use multiprogs_vm::Fault;
use time::format_description::parse_strftime_borrowed;
use time::{OffsetDateTime, UtcOffset};

use super::table::{Joined, Table, append};
use crate::Game;
use crate::text::Buffer;

pub fn define(table: &Table) {
    table.define(231, "calltimeofday", Game::call_time_of_day);
    table.define(478, "strftime", |game: &Game, is_local: bool, format: Joined| {
        game.vm.charge(format.len() as u64 * 8);
        game.vm.string(format_date(game.now(is_local)?, &format)?)
    });
}

impl Game {
    /// Calls `timeofday(second, minute, hour, day, month, year, text)`. Months count from 0.
    pub fn call_time_of_day(&self) -> Result<(), Fault> {
        let vm = &self.vm;
        let own = vm.caller().and_then(|id| vm.loaded(id)).unwrap_or_else(|| vm.main());
        let Some(function) = vm.function_in(&own, "timeofday") else { return Ok(()) };
        let now = self.now(true)?;
        let text = vm.string(format_date(now, b"%a %b %d, %H:%M:%S %Y")?)?;
        let ((hour, minute, second), (year, month, day)) = (now.to_hms(), now.to_calendar_date());
        let [second, minute, hour, day, month] =
            [second, minute, hour, day, month as u8 - 1].map(f32::from);
        self.call(function, (second, minute, hour, day, month, year as f32, text)).map(drop)
    }

    fn now(&self, is_local: bool) -> Result<OffsetDateTime, Fault> {
        let offset = if is_local { self.engine.utc_offset() } else { 0 };
        let now = OffsetDateTime::from_unix_timestamp(self.engine.unix_time(self) as i64);
        let now = now.and_then(|now| Ok(now.to_offset(UtcOffset::from_whole_seconds(offset)?)));
        now.map_err(|error| Fault::host(format!("the server's clock is wrong: {error}")))
    }
}

/// C's `strftime`. A conversion that it does not know stays as it is.
fn format_date(date: OffsetDateTime, mut format: &[u8]) -> Result<Buffer, Fault> {
    let convert =
        |piece| date.format(&parse_strftime_borrowed(str::from_utf8(piece).ok()?).ok()?).ok();
    let mut text = Buffer::new();
    while !format.is_empty() {
        let piece;
        (piece, format) = format.split_at(match format {
            [b'%', b'-' | b'_' | b'0', _, ..] => 3,
            [b'%', _, ..] => 2,
            _ => 1,
        });
        let converted = (piece.len() > 1).then(|| convert(piece)).flatten();
        append(&mut text, converted.as_ref().map_or(piece, String::as_bytes))?;
    }
    Ok(text)
}
