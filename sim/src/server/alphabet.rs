//! Turns a match's bytes into text for people.

use std::collections::BTreeSet;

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
        self.0.extend(typed.chars().filter(|letter| !letter.is_ascii() && !letter.is_control()));
    }

    /// Text in which no control code is left but the line break and the tab.
    pub fn read(&self, bytes: &[u8]) -> String {
        let mut text = String::new();
        for chunk in bytes.utf8_chunks() {
            for letter in chunk.valid().chars() {
                match self.0.contains(&letter) {
                    true => text.push(letter),
                    false => text += &plain_text(letter.encode_utf8(&mut [0; 4]).as_bytes()),
                }
            }
            text += &plain_text(chunk.invalid());
        }
        text
    }
}

#[test]
fn typed_letters_stay_and_coloured_ones_become_plain() {
    let mut alphabet = Alphabet::default();
    alphabet.learn("join José\u{9b}");
    // The last two bytes of this clan's tag are also a Cyrillic letter.
    let line = [b"\x90\xc2\xcf\xd4\x91", "José\u{9b}".as_bytes()].concat();
    assert_eq!(alphabet.read(&line), "[BOT]JoséB9");
}
