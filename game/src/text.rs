//! Quake's ways with text: numbers, console words and its character set. Text is bytes.

use bstr::ByteSlice;
use smallvec::SmallVec;

/// Text that is usually short enough for the stack.
pub(crate) type Buffer = SmallVec<[u8; 128]>;

/// The number that text starts with, or 0: decimal, `0x` hexadecimal or a quoted character.
pub fn parse_float(text: &[u8]) -> f32 {
    let text = text.trim_ascii_start();
    let (sign, text) = match text {
        [b'-', rest @ ..] => (-1.0, rest),
        [b'+', rest @ ..] => (1.0, rest),
        _ => (1.0, text),
    };
    let size = match text {
        [b'0', b'x' | b'X', digits @ ..] => {
            leading_digits(digits, 16).fold(0.0, |sum, digit| sum * 16.0 + f64::from(digit)) as f32
        }
        [b'\'', character, ..] => f32::from(*character),
        // Map editors write exponents too.
        [b'0'..=b'9' | b'.', ..] => fast_float2::parse_partial(text).map_or(0.0, |(size, _)| size),
        _ => 0.0,
    };
    // Adding zero turns "-0" into the zero that QuakeC's `if` takes for false.
    sign * size + 0.0
}

/// The values of the digits that a text starts with.
pub(crate) fn leading_digits(text: &[u8], radix: u32) -> impl Iterator<Item = u32> {
    text.iter().map_while(move |&digit| char::from(digit).to_digit(radix))
}

/// Up to three numbers, with or without the quotes that `vtos` writes.
pub(crate) fn parse_vector(text: &[u8]) -> [f32; 3] {
    let mut words = text.split(|&c| c <= b' ' || c == b'\'').filter(|word| !word.is_empty());
    [(); 3].map(|()| words.next().map_or(0.0, parse_float))
}

/// A number as `ftos` writes it: a whole one bare, any other with one decimal in five columns.
#[inline]
pub(crate) fn format_float(value: f32) -> Buffer {
    let whole = value as i32;
    if whole as f32 == value && whole != i32::MAX {
        return Buffer::from_slice(itoa::Buffer::new().format(whole).as_bytes());
    }
    let mut text = Buffer::new();
    push_tenths(&mut text, value);
    text
}

/// A vector as `vtos` writes it.
pub(crate) fn format_vector(vector: [f32; 3]) -> Buffer {
    let mut text = Buffer::new();
    for (lead, value) in [b'\'', b' ', b' '].into_iter().zip(vector) {
        text.push(lead);
        push_tenths(&mut text, value);
    }
    text.push(b'\'');
    text
}

/// C's `%5.1f`, several times as fast as the general way.
fn push_tenths(text: &mut Buffer, value: f32) {
    // This product is exact, so it rounds as the decimal expansion would.
    let tenths = (f64::from(value.abs()) * 10.0).round_ties_even();
    if tenths.is_nan() || tenths >= u64::MAX as f64 {
        return text.extend(format!("{value:5.1}").to_lowercase().bytes());
    }
    let (tenths, mut digits) = (tenths as u64, itoa::Buffer::new());
    let whole = digits.format(tenths / 10).as_bytes();
    let sign: &[u8] = if value.is_sign_negative() { b"-" } else { b"" };
    let padding = &b"  "[..3usize.saturating_sub(sign.len() + whole.len())];
    let parts = [padding, sign, whole, &[b'.', b'0' + (tenths % 10) as u8]];
    parts.iter().for_each(|part| text.extend(part.iter().copied()));
}

/// A file's text without the byte order mark that some editors put first.
pub fn without_bom(text: &[u8]) -> &[u8] {
    text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text)
}

/// The words of a console line. Quotes group words, and `//` starts a comment.
pub fn tokenize(mut line: &[u8]) -> Vec<&[u8]> {
    let mut words = Vec::new();
    loop {
        line = &line[line.iter().take_while(|&&c| c <= b' ').count()..];
        let (word, rest) = match line {
            [] | [b'/', b'/', ..] => return words,
            [b'"', quoted @ ..] => quoted.split_once_str("\"").unwrap_or((quoted, b"")),
            _ => line.split_at(line.iter().take_while(|&&c| c > b' ').count()),
        };
        words.push(word);
        line = rest;
    }
}

/// Quake's characters as the ASCII they look like, so that no control code reaches a terminal.
pub fn plain_text(text: &[u8]) -> String {
    let plain = |&byte: &u8| match byte & 0x7f {
        _ if byte == b'\n' || byte == b'\t' => byte,
        0x10 => b'[',
        0x11 => b']',
        digit @ 0x12..=0x1b => digit - 0x12 + b'0',
        0x1d..=0x1f => b'-',
        visible @ b' '..=b'~' => visible,
        _ => b'.',
    };
    text.iter().map(plain).map(char::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_end_at_the_first_stray_byte() {
        let cases =
            [(" 12abc", 12.0), ("-.5", -0.5), ("0x1f", 31.0), ("'a", 97.0), ("1e2", 100.0f32)];
        for (text, value) in cases.into_iter().chain([("2e", 2.0), ("nan", 0.0), ("-0", 0.0)]) {
            assert_eq!(parse_float(text.as_bytes()).to_bits(), value.to_bits(), "{text}");
        }
        assert_eq!(parse_vector(b"'  1.0 -2\t3.5'"), [1.0, -2.0, 3.5]);
        assert_eq!(parse_vector(b"7"), [7.0, 0.0, 0.0]);
    }

    #[test]
    fn numbers_print_as_in_c() {
        let cases = [(-0.0, "0"), (-42.0, "-42"), (0.25, "  0.2"), (2147483648.0, "2147483648.0")];
        for (value, text) in cases {
            assert_eq!(format_float(value).as_bstr(), text);
        }
        assert_eq!(format_vector([1.0, -20.26, 300.0]).as_bstr(), "'  1.0 -20.3 300.0'");
    }

    #[test]
    fn tenths_are_the_librarys_to_the_digit() {
        let samples = (0..=u32::MAX).step_by(100_003).map(f32::from_bits).filter(|x| !x.is_nan());
        for value in samples.chain([0.05, 0.25, 0.75, -0.0, 99.95, f32::INFINITY]) {
            let mut text = Buffer::new();
            push_tenths(&mut text, value);
            assert_eq!(text.as_bstr(), format!("{value:5.1}"));
        }
    }

    #[test]
    fn words_split_at_blanks_outside_quotes() {
        let words = tokenize(b" say \"a  b\" \"\" c//d // e");
        assert_eq!(words, [&b"say"[..], b"a  b", b"", b"c//d"]);
        assert_eq!(tokenize(b"\"open"), [b"open"]);
    }

    #[test]
    fn coloured_and_control_characters_become_plain() {
        assert_eq!(plain_text(b"\x90\xc2\xef\xf4\x93\x91\x07\n"), "[Bot1].\n");
    }
}
