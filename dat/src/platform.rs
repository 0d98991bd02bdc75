//! What some systems make of a file's name. The rules are plain functions, tested on every system.

use std::borrow::Cow;
use std::ffi::OsStr;

use bstr::ByteSlice;

/// Unicode keeps the characters from here on for private use.
const PRIVATE_USE: u32 = 0xF000;

/// Whether this system takes a part of a path for a plain file or folder of that very name.
pub fn is_ordinary(part: &[u8]) -> bool {
    !(cfg!(windows) && is_special_on_windows(part))
}

/// A part of a path as this system can store it. Different parts stay different.
pub fn on_disk(part: &[u8]) -> Cow<'_, OsStr> {
    if cfg!(any(windows, target_vendor = "apple")) {
        Cow::Owned(as_unicode(part).into())
    } else {
        part.to_os_str_lossy()
    }
}

/// Windows drops dots and spaces from the end of a name, and finds its devices in every folder and
/// under any extension.
fn is_special_on_windows(part: &[u8]) -> bool {
    let stem = part.split_str(".").next().unwrap_or(part).trim_ascii_end().to_ascii_lowercase();
    let port = stem.strip_prefix(b"com").or(stem.strip_prefix(b"lpt"));
    // An engine may read the name as Latin-1, where these three are raised digits, which count too.
    let is_digit = |port: &[u8]| {
        matches!(port, [b'0'..=b'9'] | [0xB2 | 0xB3 | 0xB9] | [0xC2, 0xB2 | 0xB3 | 0xB9])
    };
    matches!(part, [.., b'.' | b' '])
        || matches!(&stem[..], b"con" | b"prn" | b"aux" | b"nul" | b"conin$" | b"conout$")
        || port.is_some_and(is_digit)
}

/// Gives each byte that is not UTF-8, such as a coloured letter in a player's name, a character.
fn as_unicode(part: &[u8]) -> String {
    let private = |&byte: &u8| char::from_u32(PRIVATE_USE + u32::from(byte));
    let chunks = <[u8]>::utf8_chunks(part);
    chunks
        .flat_map(|it| it.valid().chars().chain(it.invalid().iter().filter_map(private)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn devices_and_dropped_endings_are_special() {
        for name in
            ["con", "NUL.txt", "aux .tar.gz", "Com1", "lpt²", "CONOUT$", ".. ", "...", "a.cfg."]
        {
            assert!(is_special_on_windows(name.as_bytes()), "{name}");
        }
        for name in ["config.cfg", "com", "com10", "a.con", ".nul", "null"] {
            assert!(!is_special_on_windows(name.as_bytes()), "{name}");
        }
    }

    #[test]
    fn stray_bytes_keep_names_apart() {
        assert_eq!(as_unicode(b"\xc1nn \xc3\xa9\xe5\xa0"), "\u{F0C1}nn é\u{F0E5}\u{F0A0}");
    }
}
