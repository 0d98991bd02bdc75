//! Text with a structure of its own: Quake's coloured characters, colour codes and info strings.

use bstr::ByteSlice;
use multiprogs_vm::{Fault, Text, Vm};

use super::table::{Int, Joined, MAX_TEXT, append};
use crate::text::Buffer;

/// The upper half of Quake's characters repeats the lower half in red.
const RED: u8 = 128;
/// Where the zero is in each set of digits: white, red, and the two golden ones.
const ZEROS: [u8; 4] = [b'0', b'0' + RED, 18, 18 + RED];

pub fn define_plain(vm: &Vm) {
    vm.define(224, "strconv", convert);
    vm.define(225, "strpad", pad);
    vm.define(226, "infoadd", with_key);
    vm.define(227, "infoget", |_: &Vm, info: Text, key: Text| {
        pairs(&info).find(|pair| pair[0] == &key[..]).map_or(Vec::new(), |pair| pair[1].to_vec())
    });
    vm.define(476, "strlennocol", |_: &Vm, text: Text| without_colours(&text).len() as f32);
    vm.define(477, "strdecolorize", |_: &Vm, text: Text| without_colours(&text));
}

/// In each argument 0 changes nothing. `case` is 1 for lower and 2 for upper. `letters` is 1 for
/// white, 2 for red, and 5 or 6 for both in turn. `digits` counts through [`ZEROS`] from 1.
fn convert(_: &Vm, Int(case): Int, Int(letters): Int, digits: Int, text: Joined) -> Vec<u8> {
    let new_zero = ZEROS.get(digits.index().wrapping_sub(1));
    let convert = |(place, &byte): (usize, &u8)| {
        if let Some(zero) = ZEROS.iter().find(|&&zero| (zero..zero + 10).contains(&byte)) {
            return new_zero.unwrap_or(zero) + (byte - zero);
        }
        let white = match (byte & !RED, case) {
            (..16, _) => return byte,
            (white, 1) => white.to_ascii_lowercase(),
            (white, 2) => white.to_ascii_uppercase(),
            (white, _) => white,
        };
        let is_red = match letters {
            1 | 2 => letters == 2,
            5 | 6 if white.is_ascii_alphabetic() => place as i32 % 2 == letters - 5,
            _ => byte >= RED,
        };
        if is_red { white | RED } else { white }
    };
    text.iter().enumerate().map(convert).collect()
}

/// Adds blanks up to a width: after the text or, for a negative width, before it.
fn pad(_: &Vm, Int(width): Int, text: Joined) -> Vec<u8> {
    let blanks =
        b" ".repeat(MAX_TEXT.min(width.unsigned_abs() as usize).saturating_sub(text.len()));
    if width < 0 { [&blanks, &text[..]] } else { [&text[..], &blanks] }.concat()
}

/// The keys and values of `\key\value\key\value`.
fn pairs(info: &[u8]) -> impl Iterator<Item = [&[u8]; 2]> {
    let mut parts = info.strip_prefix(b"\\").unwrap_or(info).split_str("\\");
    std::iter::from_fn(move || Some([parts.next()?, parts.next()?]))
}

/// An empty value removes the key. One that would break the string up changes nothing.
fn with_key(_: &Vm, info: Text, key: Text, value: Joined) -> Result<Vec<u8>, Fault> {
    let new = [&key[..], &value];
    if new.iter().any(|part| part.find_byteset(b"\\\"").is_some()) {
        return Ok(info.to_vec());
    }
    let others = pairs(&info).filter(|pair| pair[0] != new[0]);
    let mut result = Buffer::new();
    for part in others.chain((!value.is_empty()).then_some(new)).flatten() {
        append(&mut result, &[b"\\", part].concat())?;
    }
    Ok(result.into_vec())
}

/// Takes out DarkPlaces' colour codes, `^1` and `^xRGB`. `^^` stands for the sign itself.
fn without_colours(mut text: &[u8]) -> Vec<u8> {
    let mut plain = Vec::with_capacity(text.len());
    loop {
        text = match text {
            [] => return plain,
            [b'^', b'0'..=b'9', rest @ ..] => rest,
            [b'^', b'x', r, g, b, rest @ ..]
                if [r, g, b].into_iter().all(u8::is_ascii_hexdigit) =>
            {
                rest
            }
            [byte @ b'^', b'^', rest @ ..] | [byte, rest @ ..] => {
                plain.push(*byte);
                rest
            }
        };
    }
}
