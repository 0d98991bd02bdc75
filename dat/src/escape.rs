//! Shows the bytes of a progs as printable ASCII, so that none of them can steer a terminal.

use std::borrow::Cow;
use std::fmt::{self, Write};

/// A name or a message, with its control and high-bit bytes as `\n` or `\xe1`.
#[derive(Clone, Copy, Debug)]
pub struct Escaped<'a>(pub &'a [u8]);

/// A string as a QuakeC literal: escaped, and between quotes.
#[derive(Clone, Copy, Debug)]
pub struct Quoted<'a>(pub &'a [u8]);

/// An [`Escaped`] name as text. Nearly all names need no escaping, and a listing shows millions.
pub fn escaped(name: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(name) {
        Ok(plain) if name.iter().all(u8::is_ascii_graphic) => plain.into(),
        _ => Escaped(name).to_string().into(),
    }
}

fn escape(f: &mut fmt::Formatter<'_>, bytes: &[u8], also: &[u8]) -> fmt::Result {
    bytes.iter().try_for_each(|&byte| match byte {
        b' '..=b'~' if !also.contains(&byte) => f.write_char(byte.into()),
        _ => write!(f, "{}", byte.escape_ascii()),
    })
}

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        escape(f, self.0, b"")
    }
}

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        escape(f, self.0, b"\"\\")?;
        f.write_char('"')
    }
}

#[test]
fn only_printable_ascii_is_left() {
    let text = b"it's \"a\\b\"\n\x1b\xe1";
    assert_eq!(Escaped(text).to_string(), r#"it's "a\b"\n\x1b\xe1"#);
    assert_eq!(Quoted(text).to_string(), r#""it's \"a\\b\"\n\x1b\xe1""#);
}
