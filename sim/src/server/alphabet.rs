//! Turns a match's bytes into text for people.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use multiprogs_game::plain_text;

/// Quake's characters, and the others that the owner has typed.
///
/// The bytes of `é` are also a red `C` and a red `)`, and nothing in a line says which is meant.
/// So they are read as `é` only in a match whose owner has typed one.
#[derive(Clone, Default)]
pub struct Alphabet(BTreeSet<char>);

impl Alphabet {
    /// Adds the characters of something that the owner has typed.
    pub fn learn(&mut self, typed: &str) {
        // The replacement character is what a stray byte reads as.
        let is_foreign = |letter: &char| {
            !letter.is_ascii() && !letter.is_control() && *letter != char::REPLACEMENT_CHARACTER
        };
        self.0.extend(typed.chars().filter(is_foreign));
    }

    /// Text in which no control code is left but the line break and the tab.
    pub fn read(&self, bytes: &[u8]) -> String {
        let (mut text, mut read) = (String::new(), 0);
        for (start, end, letter) in bytes.char_indices().filter(|(.., it)| self.0.contains(it)) {
            text += &plain_text(&bytes[read..start]);
            text.push(letter);
            read = end;
        }
        text + &plain_text(&bytes[read..])
    }
}

#[test]
fn typed_letters_stay_and_coloured_ones_become_plain() {
    let mut alphabet = Alphabet::default();
    alphabet.learn("join José\u{9b}\u{fffd}");
    // The last two bytes of this clan's tag are also a Cyrillic letter.
    let line = [b"\x90\xc2\xcf\xd4\x91", "José\u{9b}".as_bytes()].concat();
    assert_eq!(alphabet.read(&line), "[BOT]JoséB9");
}
