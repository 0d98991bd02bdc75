//! The values of numbers, vectors, characters and strings.
//!
//! Each reader takes the text from the literal's first byte on, and returns how much it used.

use bstr::ByteSlice;

use super::{Flaw, Kind, Literal, is_name_byte};
use crate::names::{Names, Symbol};

fn count_while(text: &[u8], accept: impl Fn(u8) -> bool) -> usize {
    text.iter().position(|&byte| !accept(byte)).unwrap_or(text.len())
}

fn parse_whole(digits: &[u8], radix: u32) -> Option<u64> {
    u64::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()
}

/// A decimal with an optional sign, fraction and exponent. A leading zero does not mean octal.
fn decimal(text: &[u8]) -> Option<(f64, usize)> {
    let digits = |from: usize| from + count_while(&text[from..], |byte| byte.is_ascii_digit());
    let mut end = digits(usize::from(matches!(text, [b'-' | b'+', ..])));
    // Two dots are the range in `case 1..5`.
    if matches!(text[end..], [b'.', ..]) && !text[end..].starts_with(b"..") {
        end = digits(end + 1);
    }
    if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'-' | b'+', b'0'..=b'9', ..] =
        text[end..]
    {
        end = digits(end + 2);
    }
    let value = str::from_utf8(&text[..end]).ok()?.parse().ok()?;
    // id's compiler reads `1.2.3` as 1.2.
    while let [b'.', b'0'..=b'9', ..] = text[end..] {
        end = digits(end + 1);
    }
    Some((value, end))
}

pub fn number(text: &[u8], names: &mut Names) -> (Kind, usize) {
    // Most are short and whole, and need no parser of floats.
    let digits = count_while(text, |byte| byte.is_ascii_digit());
    if digits <= 7 && text.get(digits).is_some_and(|&next| next != b'.' && !is_name_byte(next)) {
        let value =
            text[..digits].iter().fold(0, |value, digit| value * 10 + u32::from(digit - b'0'));
        return (Kind::Literal(Literal::Whole(value)), digits);
    }
    let read = match text {
        [b'0', b'x' | b'X', digits @ ..] => {
            let length = count_while(digits, |byte| byte.is_ascii_hexdigit());
            parse_whole(&digits[..length], 16).map(|whole| (whole as f64, Some(whole), length + 2))
        }
        _ => decimal(text).map(|(value, length)| (value, parse_whole(&text[..length], 10), length)),
    };
    let Some((value, whole, length)) = read else {
        return (Kind::Invalid(Flaw::Number), count_while(text, is_name_byte).max(1));
    };
    let mut suffix = &text[length..length + count_while(&text[length..], is_name_byte)];
    let word = whole.and_then(|whole| u32::try_from(whole).ok());
    let mut wide = |bits: u64| names.intern(&bits.to_le_bytes());
    let literal = match &suffix.to_ascii_lowercase()[..] {
        b"f" => Some(Literal::Float(value as f32)),
        b"d" => Some(Literal::Double(wide(value.to_bits()))),
        b"i" => (f64::from(value as u32) == value).then_some(Literal::Int(value as u32 as i32)),
        b"u" => word.map(Literal::Uint),
        b"l" | b"ll" | b"il" | b"ill" | b"li" | b"lli" => whole.map(wide).map(Literal::Int64),
        b"ul" | b"ull" | b"lu" | b"llu" => whole.map(wide).map(Literal::Uint64),
        _ => {
            suffix = &[];
            Some(word.map_or(Literal::Float(value as f32), Literal::Whole))
        }
    };
    (literal.map_or(Kind::Invalid(Flaw::Number), Kind::Literal), length + suffix.len())
}

/// The bits of a 64-bit literal.
pub fn wide_value(names: &Names, symbol: Symbol) -> u64 {
    u64::from_le_bytes(names.bytes(symbol).as_chunks().0[0])
}

/// A character such as `'a'`, or a vector such as `'1 2 3'`.
pub fn quoted(text: &[u8], names: &mut Names) -> (Kind, usize) {
    let character = match text {
        [_, b'\\', rest @ ..] => escape(rest).map(|(byte, length)| (byte, length + 2)),
        [_, byte, ..] => Some((*byte, 2)),
        _ => None,
    };
    if let Some((byte, end)) = character.filter(|&(_, end)| text.get(end) == Some(&b'\'')) {
        return (Kind::Literal(Literal::Whole(byte.into())), end + 1);
    }
    if let Some((bytes, length)) = vector(text) {
        return (Kind::Literal(Literal::Vector(names.intern(bytes.as_flattened()))), length);
    }
    let inside = count_while(&text[1..], |byte| !b"'\"\n/".contains(&byte));
    let is_closed = text.get(inside + 1) == Some(&b'\'');
    (Kind::Invalid(Flaw::Vector), if is_closed { inside + 2 } else { 1 })
}

fn vector(text: &[u8]) -> Option<([[u8; 4]; 3], usize)> {
    let skip_space = |from: usize| from + count_while(&text[from..], |byte| byte <= b' ');
    let mut parts = [[0; 4]; 3];
    let mut at = 1;
    for (axis, part) in parts.iter_mut().enumerate() {
        at = skip_space(at);
        // Screen positions are written with two components.
        if axis == 2 && text.get(at) == Some(&b'\'') {
            break;
        }
        // To id's compiler and fteqcc, a number that starts with a comma is zero.
        let has_comma = text.get(at) == Some(&b',');
        at += usize::from(has_comma);
        let (value, length) = decimal(&text[at..])?;
        *part = if has_comma { 0.0 } else { value as f32 }.to_le_bytes();
        at += length;
    }
    at = skip_space(at);
    (text.get(at) == Some(&b'\'')).then_some((parts, at + 1))
}

/// The value of a [`Literal::Vector`].
pub fn vector_value(names: &Names, symbol: Symbol) -> [f32; 3] {
    let (parts, _) = names.bytes(symbol).as_chunks();
    [0, 1, 2].map(|axis| f32::from_le_bytes(parts[axis]))
}

pub fn string(text: &[u8], names: &mut Names) -> (Kind, usize) {
    let mut end = 1;
    loop {
        end += memchr::memchr3(b'"', b'\\', b'\n', &text[end..]).unwrap_or(text.len() - end);
        match text[end..] {
            [b'"', ..] => return (string_value(&text[1..end], names), end + 1),
            [b'\\', b'\r', b'\n', ..] => end += 3,
            [b'\\', _, ..] => end += 2,
            _ => return (Kind::Invalid(Flaw::OpenString), end),
        }
    }
}

/// A string with a prefix of `prefix` bytes, such as `Q"text"`, if that is one.
#[cold]
pub fn prefixed_string(text: &[u8], prefix: usize, names: &mut Names) -> Option<(Kind, usize)> {
    let (prefix, quoted) = text.split_at(prefix);
    let (kind, length) = match prefix {
        b"R" => raw_string(quoted, names),
        b"U" | b"u" | b"u8" | b"L" => string(quoted, names),
        b"Q" => match string(quoted, names) {
            (Kind::Literal(_), length) => {
                (string_value(&in_quake_font(&quoted[1..length - 1]), names), length)
            }
            flawed => flawed,
        },
        _ => return None,
    };
    Some((kind, prefix.len() + length))
}

/// `"mark(text)mark"`, which has no escapes and may span lines.
fn raw_string(text: &[u8], names: &mut Names) -> (Kind, usize) {
    let open = 1 + count_while(&text[1..], |byte| byte != b'(' && byte > b' ');
    let closer = [b")", &text[1..open], b"\""].concat();
    let inside = text[open..].strip_prefix(b"(");
    match inside.and_then(|inside| Some(&inside[..inside.find(&closer)?])) {
        Some(inside) => {
            let text = inside.replace(b"\r\n", b"\n");
            let symbol = names.intern(text.strip_prefix(b"\\\n").unwrap_or(&text));
            (Kind::Literal(Literal::String(symbol)), open + 1 + inside.len() + closer.len())
        }
        None => (Kind::Invalid(Flaw::OpenString), open),
    }
}

/// Unicode fonts keep Quake's glyphs from U+E000 on. A character that has no glyph becomes `?`.
fn in_quake_font(utf8: &[u8]) -> Vec<u8> {
    let glyph = |character: char| match u32::from(character) {
        code @ (..0x80 | 0xE080..=0xE0FF) => vec![code as u8],
        code @ 0xE000..0xE080 => format!("\\x{:02x}", code as u8).into_bytes(),
        _ => vec![b'?'],
    };
    utf8.chars().flat_map(glyph).collect()
}

/// The token for what stands between two double quotes.
pub fn string_value(raw: &[u8], names: &mut Names) -> Kind {
    let symbol = if raw.contains(&b'\\') {
        unescape(raw).map(|text| names.intern(&text))
    } else {
        Some(names.intern(raw))
    };
    symbol.map_or(Kind::Invalid(Flaw::Escape), |symbol| Kind::Literal(Literal::String(symbol)))
}

fn unescape(mut raw: &[u8]) -> Option<Vec<u8>> {
    let mut text = Vec::with_capacity(raw.len());
    // The top bit selects the brown half of Quake's font.
    let mut colour = 0;
    loop {
        raw = match raw {
            [] => return Some(text),
            [b'\\', b'b' | b's', rest @ ..] => {
                colour ^= 0x80;
                rest
            }
            [b'\\', b'\n', rest @ ..] | [b'\\', b'\r', b'\n', rest @ ..] => {
                text.push(b'\n');
                rest
            }
            [b'\\', width @ (b'u' | b'U'), rest @ ..] => {
                let (digits, rest) = rest.split_at_checked(if *width == b'u' { 4 } else { 8 })?;
                let character = char::from_u32(parse_whole(digits, 16)? as u32)?;
                text.extend(character.encode_utf8(&mut [0; 4]).bytes());
                rest
            }
            [b'\\', rest @ ..] => {
                let (byte, length) = escape(rest)?;
                text.push(byte);
                &rest[length..]
            }
            [byte, rest @ ..] => {
                text.push(if *byte >= b' ' { byte | colour } else { *byte });
                rest
            }
        };
    }
}

/// The byte for the text after a backslash. The low codes are glyphs of Quake's font.
fn escape(text: &[u8]) -> Option<(u8, usize)> {
    let byte = match *text.first()? {
        b'{' => {
            let length = count_while(&text[1..], |byte| byte.is_ascii_alphanumeric());
            let code = match &text[1..=length] {
                [b'x', digits @ ..] => parse_whole(digits, 16),
                digits => parse_whole(digits, 10),
            };
            return (text.get(length + 1) == Some(&b'}'))
                .then_some((u8::try_from(code?).ok()?, length + 2));
        }
        b'x' | b'X' => {
            let length = count_while(&text[1..], |byte| byte.is_ascii_hexdigit()).min(2);
            return Some((parse_whole(&text[1..=length], 16)? as u8, length + 1));
        }
        same @ (b'"' | b'\'' | b'\\' | b'#' | b'?') => same,
        digit @ b'0'..=b'9' => 18 + (digit - b'0'),
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'a' => 7,
        b'v' => 11,
        b'f' => 12,
        b'[' => 16,
        b']' => 17,
        b'.' => 28,
        b'<' => 29,
        b'-' => 30,
        b'>' => 31,
        b'(' => 128,
        b'=' => 129,
        b')' => 130,
        b'+' => 131,
        _ => return None,
    };
    Some((byte, 1))
}
