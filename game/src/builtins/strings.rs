//! Strings, which are bytes, and the words of a command.

use std::cmp::Ordering;

use bstr::ByteSlice;
use multiprogs_dat::truncate;
use multiprogs_vm::{Call, Entity, Family, Fault, Str, Text, Vector, Vm};

use super::table::{Int, Optional, Table, append, append_arguments};
use crate::text::{Buffer, format_float, format_vector, parse_vector};
use crate::{Game, parse_float};

pub fn define_plain(vm: &Vm) {
    vm.define(26, "ftos", |vm: &Vm, value: f32| vm.string(&format_float(value)[..]));
    vm.define(27, "vtos", |vm: &Vm, vector: Vector| vm.string(&format_vector(vector)[..]));
    vm.define(65, "etos", |vm: &Vm, e: Entity| format!("entity {}", vm.index_of(e).unwrap_or(0)));
    vm.define(81, "stof", |_: &Vm, text: Text| parse_float(&text));
    vm.define(114, "strlen", |vm: &Vm, text: Str| vm.text(text).len() as f32);
    vm.define(115, "strcat", join);
    vm.define(116, "substring", substring);
    vm.define(117, "stov", |_: &Vm, text: Text| parse_vector(&text));
    // A string lives as long as anything refers to it, so these two have nothing to manage.
    vm.define(118, "strzone", join);
    vm.define(119, "strunzone", |_: &Vm| ());
    vm.define(221, "strstrofs", position);
    vm.define(222, "str2chr", byte_at);
    vm.define(223, "chr2str", from_bytes);
    vm.define(228, "strncmp", |_: &Vm, a: Text, b: Text, n| compare(&a, &b, n, |c| *c));
    vm.define(229, "strcasecmp", compare_folded);
    vm.define(230, "strncasecmp", compare_folded);
    vm.define(480, "strtolower", |_: &Vm, text: Text| text.to_ascii_lowercase());
    vm.define(481, "strtoupper", |_: &Vm, text: Text| text.to_ascii_uppercase());
    vm.define(484, "strreplace", replace);
    vm.define(627, "sprintf", super::format::sprintf);

    if vm.family() == Family::NetQuake {
        // The numbers that the first engine with string builtins used.
        vm.define(79, "zone", join);
        vm.define(80, "unzone", |_: &Vm| ());
        vm.define(82, "strcat", join);
    }
}

pub fn define(table: &Table) {
    let tokenize = |game: &Game, line: Text| game.builtins.tokenize(&line);
    table.define(441, "tokenize", tokenize);
    table.define(442, "argv", word);
    table.define(514, "tokenize_console", tokenize);
    table.define(85, "argc", |game: &Game| game.builtins.words.borrow().len() as f32);
    if table.family == Family::QuakeWorld {
        table.define(84, "tokenize", tokenize);
        table.define(86, "argv", word);
    }
}

fn join(call: &Call) -> Result<Str, Fault> {
    let (vm, first) = (call.vm(), call.arg(0));
    if call.count() == 1 && vm.identity(first) != 0 {
        return Ok(first);
    }
    let mut joined = Buffer::new();
    append_arguments(&mut joined, call, 0)?;
    vm.string(&joined[..])
}

/// A negative start counts from the end, and a negative length ends there: -1 takes the rest.
#[inline]
fn substring(vm: &Vm, text: Str, Int(start): Int, Int(length): Int) -> Result<Str, Fault> {
    let text = vm.text(text);
    let (size, start, length) = (text.len() as i64, i64::from(start), i64::from(length));
    let start = if start < 0 { start + size } else { start }.clamp(0, size);
    let end = if length < 0 { size + length + 1 } else { start + length }.clamp(start, size);
    vm.string(&text[start as usize..end as usize])
}

fn position(_: &Vm, text: Text, wanted: Text, from: Int) -> f32 {
    let found = text.get(from.index()..).and_then(|rest| rest.find(wanted));
    found.map_or(-1.0, |at| (at + from.index()) as f32)
}

/// A `Text` argument would pay for the whole string at each byte.
fn byte_at(vm: &Vm, text: Str, Int(index): Int) -> f32 {
    let text = vm.text(text);
    let index = if index < 0 { Int(index + text.len() as i32) } else { Int(index) };
    text.get(index.index()).map_or(0.0, |&byte| byte.into())
}

fn from_bytes(call: &Call) -> Result<Str, Fault> {
    let bytes: Buffer = (0..call.count()).map(|index| truncate(call.arg(index)) as u8).collect();
    call.vm().string(bytes)
}

fn compare_folded(_: &Vm, a: Text, b: Text, length: Optional<Int>) -> f32 {
    compare(&a, &b, length, u8::to_ascii_lowercase)
}

fn compare(a: &[u8], b: &[u8], length: Optional<Int>, fold: fn(&u8) -> u8) -> f32 {
    let length = length.0.map_or(usize::MAX, Int::index);
    match a.iter().take(length).map(fold).cmp(b.iter().take(length).map(fold)) {
        Ordering::Less => -1.0,
        Ordering::Equal => 0.0,
        Ordering::Greater => 1.0,
    }
}

fn replace(vm: &Vm, old: Text, new: Text, text: Text) -> Result<Str, Fault> {
    if old.is_empty() {
        return vm.string(text);
    }
    let mut result = Buffer::new();
    for (index, piece) in text.split_str(&old).enumerate() {
        append(&mut result, if index == 0 { b"" } else { &new })?;
        append(&mut result, piece)?;
    }
    vm.string(result)
}

/// A negative index counts from the last word.
fn word(game: &Game, Int(index): Int) -> Result<Str, Fault> {
    let words = game.builtins.words.borrow();
    let index = if index < 0 { Int(index + words.len() as i32) } else { Int(index) };
    game.vm.string(words.get(index.index()).map_or(&[][..], Vec::as_slice))
}
