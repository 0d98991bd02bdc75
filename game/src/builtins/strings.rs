//! Strings, which are bytes.

use std::cmp::Ordering;

use bstr::ByteSlice;
use multiprogs_dat::truncate;
use multiprogs_vm::{Call, Entity, Family, Fault, Str, Text, Vector, Vm};

use super::table::{Int, Joined, Optional, append, append_arguments};
use crate::dialect::{read_number, string_result};
use crate::memo::Memo;
use crate::text::{Buffer, format_float, format_vector, leading_digits, parse_vector};

pub fn define_plain(vm: &Vm) {
    vm.define(26, "ftos", |vm: &Vm, value: f32| vm.string(&format_float(value)[..]));
    vm.define(27, "vtos", |vm: &Vm, vector: Vector| vm.string(&format_vector(vector)[..]));
    vm.define(65, "etos", |vm: &Vm, e: Entity| format!("entity {}", vm.index_of(e).unwrap_or(0)));
    let numbers = Memo::default();
    vm.define(81, "stof", move |vm: &Vm, text: Str| {
        numbers.recall::<Fault>(vm, text, 0, || Ok(read_number(vm.family(), &vm.paid_text(text))))
    });
    vm.define(114, "strlen", |vm: &Vm, text: Str| vm.text(text).len() as f32);
    vm.define(115, "strcat", join);
    vm.define(116, "substring", substring);
    vm.define(117, "stov", |_: &Vm, text: Text| parse_vector(&text));
    // A string lives as long as anything refers to it, so these two have nothing to manage.
    vm.define(118, "strzone", keep);
    vm.define(119, "strunzone", |_: &Vm| ());
    vm.define(206, "instr", |vm: &Vm, text: Text, wanted: Joined| {
        text.find(&*wanted).map_or(Ok(Str::NULL), |start| vm.string(&text[start..]))
    });
    vm.define(221, "strstrofs", position);
    vm.define(222, "str2chr", byte_at);
    vm.define(223, "chr2str", from_bytes);
    vm.define(228, "strncmp", |call: &Call| compare(call, |byte| *byte));
    vm.define(229, "strcasecmp", |call: &Call| compare(call, u8::to_ascii_lowercase));
    vm.define(230, "strncasecmp", |call: &Call| compare(call, u8::to_ascii_lowercase));
    vm.define(259, "stoi", |_: &Vm, text: Text| parse_integer(&text, 10));
    vm.define(260, "itos", |_: &Vm, number: i32| number.to_string());
    vm.define(261, "stoh", |_: &Vm, text: Text| parse_integer(&text, 16));
    vm.define(262, "htos", |_: &Vm, number: i32| format!("{number:08x}"));
    vm.define(480, "strtolower", |_: &Vm, text: Text| text.to_ascii_lowercase());
    vm.define(481, "strtoupper", |_: &Vm, text: Text| text.to_ascii_uppercase());
    vm.define(484, "strreplace", replace);
    vm.define(627, "sprintf", super::format::sprintf);

    if vm.family() == Family::NetQuake {
        // The numbers that the first engine with string builtins used.
        vm.define(79, "zone", keep);
        vm.define(80, "unzone", |_: &Vm| ());
        vm.define(82, "strcat", join);
    }
}

fn join(call: &Call) -> Result<Str, Fault> {
    let (vm, first) = (call.vm(), call.arg(0));
    if call.count() == 1 && vm.identity(first) != 0 {
        return Ok(first);
    }
    let mut joined = Buffer::new();
    append_arguments(&mut joined, call, 0)?;
    string_result(vm, &joined)
}

/// Its result is never the null string. On mvdsv a second argument is a size, and not more text.
fn keep(call: &Call) -> Result<Str, Fault> {
    let vm = call.vm();
    let has_size = vm.family() == Family::QuakeWorld
        && call.count() == 2
        && vm.checked_text(call.arg(1)).is_none();
    let kept = if has_size { call.arg(0) } else { join(call)? };
    if kept == Str::NULL { vm.string("") } else { Ok(kept) }
}

/// A negative start counts from the end. A negative length takes the rest on mvdsv, and elsewhere
/// ends that far from the end, so that -1 takes the rest there too.
#[inline]
fn substring(vm: &Vm, text: Str, Int(start): Int, Int(length): Int) -> Result<Str, Fault> {
    let text = vm.text(text);
    let (size, start, length) = (text.len() as i64, i64::from(start), i64::from(length));
    let start = if start < 0 { start + size } else { start }.clamp(0, size);
    let end = match length {
        0.. => start + length,
        _ if vm.family() == Family::QuakeWorld => size,
        _ => size + length + 1,
    };
    string_result(vm, &text[start as usize..end.clamp(start, size) as usize])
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

/// The arguments are two strings and, optionally, a length and where to start in each string.
fn compare(call: &Call, fold: impl Fn(&u8) -> u8 + Copy) -> Result<f32, Fault> {
    let (a, b): (Text, Text) = (call.get(0)?, call.get(1)?);
    let length = call.get::<Optional<Int>>(2)?.0.map_or(usize::MAX, Int::index);
    let a = a.iter().skip(call.get::<Int>(3)?.index()).take(length);
    let b = b.iter().skip(call.get::<Int>(4)?.index()).take(length);
    Ok(match a.map(fold).cmp(b.map(fold)) {
        Ordering::Less => -1.0,
        Ordering::Equal => 0.0,
        Ordering::Greater => 1.0,
    })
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

/// The int that a text starts with, or 0. After `0x` it is hexadecimal whatever `radix` is.
fn parse_integer(text: &[u8], radix: u32) -> i32 {
    let (sign, text) = match text.trim_ascii_start() {
        [b'-', rest @ ..] => (-1, rest),
        [b'+', rest @ ..] | rest => (1, rest),
    };
    let (radix, digits) = match text {
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        _ => (radix, text),
    };
    let size = leading_digits(digits, radix)
        .fold(0u32, |sum, digit| sum.wrapping_mul(radix).wrapping_add(digit));
    (size as i32).wrapping_mul(sign)
}
