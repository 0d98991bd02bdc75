//! The 2021 release of Quake: how its progs are told from others, its builtins, and its prints.
//!
//! Those name a text by a key such as `$qc_entered`, and pass what goes into its `{0}` and `{1}`.
//! The texts come with that release's data. Without them the key's own words are printed.

use std::cell::OnceCell;

use bstr::ByteSlice;
use hashbrown::HashMap;
use multiprogs_dat::{Body, Progs};
use multiprogs_vm::{Call, Entity, Family, Fault, Vm};

use super::messages::{PRINT_HIGH, broadcast, tell};
use super::table::{Table, append};
use crate::text::Buffer;
use crate::{Game, Message, without_bom};

const TEXTS: &[u8] = b"localization/loc_english.txt";

/// They serve that release's own clients, bots and debugging views. Here they do nothing and give
/// zero, which to a query means no. Its first build knew some by these numbers, without the `ex_`.
const IDLE: [(u32, &str); 17] = [
    (80, "ex_localsound"),
    (81, "ex_draw_point"),
    (82, "ex_draw_line"),
    (83, "ex_draw_arrow"),
    (84, "ex_draw_ray"),
    (85, "ex_draw_circle"),
    (86, "ex_draw_bounds"),
    (87, "ex_draw_worldtext"),
    (88, "ex_draw_sphere"),
    (89, "ex_draw_cylinder"),
    (0, "ex_CheckPlayerEXFlags"),
    (0, "ex_walkpathtogoal"),
    (0, "ex_bot_movetopoint"),
    (0, "ex_bot_followentity"),
    (0, "ex_prompt"),
    (0, "ex_promptchoice"),
    (0, "ex_clearprompt"),
];

/// The texts by their keys, read when one is first wanted.
#[derive(Default)]
pub struct Texts(OnceCell<HashMap<Vec<u8>, Vec<u8>>>);

/// Whether a progs prints through that release's builtins, and has none of the usual ones.
pub fn is_rerelease(progs: &Progs) -> bool {
    let declares = |number, name: Option<&str>| {
        progs.functions.iter().any(|function| {
            function.body() == Body::Builtin(number)
                && name.is_none_or(|name| progs.string(function.name) == name)
        })
    };
    (declares(0, Some("ex_centerprint")) || declares(90, Some("centerprint")))
        && !declares(73, None)
}

pub fn define(table: &Table) {
    let is_netquake = table.family == Family::NetQuake;
    let names = |number, name: &'static str| {
        let numbered = (number != 0 && is_netquake).then(|| (number, &name["ex_".len()..]));
        [(0, name)].into_iter().chain(numbered)
    };
    for (number, name) in IDLE.into_iter().flat_map(|(number, name)| names(number, name)) {
        table.vm.define(number, name, |_: &Vm| ());
    }
    // As in other engines, and in the first Quake, the closing text stays for good.
    for (number, name) in names(79, "ex_finaleFinished") {
        table.vm.define(number, name, |_: &Vm| false);
    }
    for (number, name) in names(90, "ex_centerprint") {
        table.define_variadic(number, name, |game: &Game, call: &Call| {
            let (client, text) = (call.get(0)?, message(game, call, 1, b"")?);
            tell(game, client, Message::CenterPrint { client, text: &text })
        });
    }
    for (number, name) in names(91, "ex_bprint") {
        table.define_variadic(number, name, |game: &Game, call: &Call| {
            broadcast(game, PRINT_HIGH, &message(game, call, 0, b"\n")?)
        });
    }
    for (number, name) in names(92, "ex_sprint") {
        table.define_variadic(number, name, |game: &Game, call: &Call| {
            let (client, text): (Entity, _) = (call.get(0)?, message(game, call, 1, b"\n")?);
            tell(game, client, Message::Print { client, level: PRINT_HIGH, text: &text })
        });
    }
}

/// What the string arguments from `first` on stand for. `ending` follows a key that has no text.
fn message(game: &Game, call: &Call, first: usize, ending: &[u8]) -> Result<Buffer, Fault> {
    let format = game.vm.text(call.arg(first));
    let arguments = (first + 1..call.count()).map(|index| game.vm.text(call.arg(index)));
    let arguments: Vec<_> = arguments.map(|text| game.translated(&text)).collect();
    let (mut text, known) = (Buffer::new(), game.text_of(&format));
    if known.is_none() && is_key(&format) {
        let colon: &[u8] = if arguments.is_empty() { b"" } else { b": " };
        let parts = [&game.translated(&format), colon, &bstr::join(", ", arguments), ending];
        parts.iter().try_for_each(|part| append(&mut text, part))?;
    } else if !fill_in(&mut text, known.unwrap_or(&format), &arguments)? {
        arguments.iter().try_for_each(|argument| append(&mut text, argument))?;
    }
    game.vm.charge_for_bytes(text.len());
    Ok(text)
}

/// Appends a format with arguments in its `{0}` or `{}`, and says whether it had any such.
fn fill_in(text: &mut Buffer, format: &[u8], arguments: &[Vec<u8>]) -> Result<bool, Fault> {
    let mut filled = 0;
    for piece in format.split_inclusive(|&byte| byte == b'}') {
        let gap = piece.strip_suffix(b"}").and_then(|piece| piece.rsplit_once_str("{"));
        let gap = gap.and_then(|(before, number)| match number {
            [] => Some((before, filled)),
            _ => Some((before, number.to_str().ok()?.parse().ok()?)),
        });
        let Some((before, index)) = gap else {
            append(text, piece)?;
            continue;
        };
        append(text, before)?;
        append(text, arguments.get(index).map_or(&[], Vec::as_slice))?;
        filled += 1;
    }
    Ok(filled > 0)
}

fn is_key(text: &[u8]) -> bool {
    let is_name = |name: &[u8]| name.iter().all(|&c| c.is_ascii_alphanumeric() || c == b'_');
    matches!(text, [b'$', name @ ..] if name.contains(&b'_') && is_name(name))
}

impl Game {
    /// Whether the mod is for the 2021 release, in which movetype 11 is a gib and bounces.
    #[inline]
    pub fn is_rerelease(&self) -> bool {
        self.builtins.is_rerelease.get()
    }

    /// The text of a key, or else the words of its name. Anything else stays as it is.
    pub(super) fn translated(&self, text: &[u8]) -> Vec<u8> {
        match (self.text_of(text), text.split_once_str("_")) {
            (Some(known), _) => known.to_vec(),
            (None, Some((_, words))) if is_key(text) => words.replace("_", " "),
            _ => text.to_vec(),
        }
    }

    fn text_of(&self, key: &[u8]) -> Option<&[u8]> {
        let name = key.strip_prefix(b"$")?;
        let texts = self.builtins.texts.0.get_or_init(|| {
            let file = self.engine.read_file(TEXTS).ok().flatten().unwrap_or_default();
            without_bom(&file).lines().filter_map(parse_line).collect()
        });
        texts.get(name).map(Vec::as_slice)
    }
}

/// A line of the file is `key = "text"`, with C's escapes.
fn parse_line(line: &[u8]) -> Option<(Vec<u8>, Vec<u8>)> {
    let (key, value) = line.split_once_str("=")?;
    let mut rest = value.trim_ascii_start().strip_prefix(b"\"")?;
    Some((key.trim_ascii().to_vec(), super::words::take_quoted(&mut rest, b'"')))
}
