//! Where QuakeWorld's server, mvdsv, reads and gives text otherwise than NetQuake's engines do.

use bstr::ByteSlice;
use multiprogs_vm::{Family, Fault, Str, Vector, Vm};

use crate::parse_float;
use crate::text::parse_vector;

/// A text that the server gives to QuakeC. On mvdsv an empty one is false in an `if`.
#[inline]
pub(crate) fn string_result(vm: &Vm, text: &[u8]) -> Result<Str, Fault> {
    let is_null = text.is_empty() && vm.family() == Family::QuakeWorld;
    if is_null { Ok(Str::NULL) } else { vm.string(text) }
}

/// The number that a text starts with, or 0.
pub(crate) fn read_number(family: Family, text: &[u8]) -> f32 {
    match family {
        Family::NetQuake => parse_float(text),
        Family::QuakeWorld => quakeworld_number(text),
    }
}

/// It has no exponent, and of several points the last counts.
fn quakeworld_number(text: &[u8]) -> f32 {
    // mvdsv compares signed bytes, so coloured letters count as blanks.
    let blanks = text.iter().take_while(|byte| byte.cast_signed() <= 32).count();
    let (sign, text) = match &text[blanks..] {
        [b'-', rest @ ..] => (-1.0, rest),
        [b'+', rest @ ..] | rest => (1.0, rest),
    };
    match text {
        [b'0', b'x' | b'X', ..] => return sign * parse_float(text),
        [b'\'', rest @ ..] => {
            return sign * f32::from(rest.first().map_or(0, |byte| byte.cast_signed())) + 0.0;
        }
        _ => {}
    }
    let (mut size, mut places) = (0.0, None);
    for &byte in text {
        match byte {
            b'.' => places = Some(0),
            b'0'..=b'9' => {
                size = size * 10.0 + f64::from(byte - b'0');
                places = places.map(|places| places + 1);
            }
            _ => break,
        }
    }
    sign * (0..places.unwrap_or(0)).fold(size, |size, _| size / 10.0) as f32
}

/// A vector in a map. On mvdsv every blank ends a number, so two in a row stand for a zero.
pub(crate) fn read_vector(family: Family, text: &[u8]) -> Vector {
    if family == Family::NetQuake {
        return parse_vector(text);
    }
    let mut numbers = text.split_str(" ").map(quakeworld_number);
    [(); 3].map(|()| numbers.next().unwrap_or(0.0))
}

/// A text in a map, where `\n` is a line break and `\\` a backslash. After any other backslash
/// mvdsv loses a character.
pub(crate) fn read_text(family: Family, text: &[u8]) -> Vec<u8> {
    let (mut bytes, mut read) = (text.iter().copied(), Vec::with_capacity(text.len()));
    while let Some(byte) = bytes.next() {
        match (byte == b'\\').then(|| bytes.next()).flatten() {
            Some(b'n') => read.push(b'\n'),
            Some(other) if other != b'\\' && family == Family::NetQuake => {
                read.extend([byte, other])
            }
            _ => read.push(byte),
        }
    }
    read
}
