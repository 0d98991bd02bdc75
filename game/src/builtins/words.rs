//! Splitting a line into the words that `argv` gives. Each engine has its own idea of a word.

use std::cell::RefCell;

use bstr::ByteSlice;
use multiprogs_vm::{Call, Family, Fault, Str, Text};

use super::table::{Int, Table};
use crate::dialect::string_result;
use crate::{Game, tokenize};

/// The most words that are kept.
const MAX_WORDS: usize = 65_536;
/// The most that mvdsv keeps, and the room for them with a byte after each.
const MVDSV_WORDS: usize = 80;
const MVDSV_BYTES: usize = 1024;
/// What DarkPlaces' `tokenize` takes for words by themselves.
const PUNCTUATION: &[u8] = b"(){}[]:,;";

/// The words of the last line that was split.
#[derive(Default)]
pub struct Words(RefCell<Vec<Vec<u8>>>);

impl Words {
    /// Keeps these words, and counts them.
    pub fn set<W: Into<Vec<u8>>>(&self, words: impl IntoIterator<Item = W>) -> f32 {
        let mut kept = self.0.borrow_mut();
        kept.clear();
        kept.extend(words.into_iter().take(MAX_WORDS).map(W::into));
        kept.len() as f32
    }
}

pub fn define(table: &Table) {
    table.define(441, "tokenize", |game: &Game, line: Text| {
        let mut rest = &line[..];
        game.builtins.words.set(std::iter::from_fn(|| next_token(&mut rest)))
    });
    table.define(514, "tokenize_console", |game: &Game, line: Text| {
        game.builtins.words.set(tokenize(&line))
    });
    table.define_variadic(479, "tokenizebyseparator", split_at_separators);
    table.define(85, "argc", |game: &Game| game.builtins.words.0.borrow().len() as f32);
    table.define(442, "argv", |game: &Game, Int(index): Int| {
        let count = game.builtins.words.0.borrow().len() as i32;
        word(game, Int(if index < 0 { index + count } else { index }))
    });
    if table.family == Family::QuakeWorld {
        table.define(84, "tokenize", |game: &Game, line: Text| {
            game.builtins.words.set(mvdsv_words(&line))
        });
        table.define(86, "argv", word);
    }
}

fn word(game: &Game, index: Int) -> Result<Str, Fault> {
    let words = game.builtins.words.0.borrow();
    string_result(&game.vm, words.get(index.index()).map_or(&[], Vec::as_slice))
}

/// The words of the first line, as many as mvdsv has room for.
fn mvdsv_words(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    const BLANKS: &[u8] = b" \t\r\n";
    let mut room = MVDSV_BYTES;
    let words = std::iter::from_fn(move || {
        rest = &rest[rest.find_not_byteset(b" \t\r")?..];
        // A comment hides the end of its line, so the next line counts too.
        while rest.starts_with(b"//") {
            rest = rest.split_once_str("\n")?.1;
            rest = &rest[rest.find_not_byteset(BLANKS)?..];
        }
        let word;
        (word, rest) = match rest {
            [b'\n', ..] => return None,
            [b'"', quoted @ ..] => quoted.split_once_str("\"").unwrap_or((quoted, b"")),
            _ => rest.split_at(rest.find_byteset(BLANKS).unwrap_or(rest.len())),
        };
        let word = &word[..word.len().min(MVDSV_BYTES - 1)];
        room = room.checked_sub(word.len() + 1)?;
        Some(word)
    });
    words.take(MVDSV_WORDS)
}

/// A word, a mark of punctuation, or what stands in either kind of quotes. Comments are skipped.
fn next_token(rest: &mut &[u8]) -> Option<Vec<u8>> {
    let is_blank = u8::is_ascii_whitespace;
    loop {
        *rest = match *rest {
            [] => return None,
            [first, after @ ..] if is_blank(first) => after,
            [b'/', b'/', comment @ ..] => &comment[comment.find_byteset(b"\r\n")?..],
            [b'/', b'*', comment @ ..] => comment.split_once_str("*/")?.1,
            [quote @ (b'"' | b'\''), inside @ ..] => {
                *rest = inside;
                return Some(take_quoted(rest, *quote));
            }
            _ => {
                let end = rest.iter().position(|byte| is_blank(byte) || PUNCTUATION.contains(byte));
                return rest.split_off(..end.unwrap_or(rest.len()).max(1)).map(<[u8]>::to_vec);
            }
        };
    }
}

/// Takes what stands before the closing quote, which a backslash escapes as in C.
pub fn take_quoted(rest: &mut &[u8], quote: u8) -> Vec<u8> {
    let next = || match *rest.split_off_first()? {
        b'\\' => rest.split_off_first().map(|&escaped| match escaped {
            b'n' => b'\n',
            b't' => b'\t',
            other => other,
        }),
        byte => (byte != quote).then_some(byte),
    };
    std::iter::from_fn(next).collect()
}

/// The first argument is the line, and each of the others a separator. Empty words count.
fn split_at_separators(game: &Game, call: &Call) -> Result<f32, Fault> {
    let line: Text = call.get(0)?;
    let mut separators =
        (1..call.count()).map(|n| call.get(n)).collect::<Result<Vec<Text>, _>>()?;
    separators.retain(|separator| !separator.is_empty());
    // Each separator is compared at each place.
    let compared: usize = separators.iter().map(|separator| separator.len()).sum();
    game.vm.charge_for_bytes(line.len().saturating_mul(compared));
    let mut rest = Some(&line[..]);
    let words = std::iter::from_fn(|| {
        let text = rest.take()?;
        let separator_at = |at| separators.iter().find_map(|it| text[at..].strip_prefix(&it[..]));
        let found = (0..text.len()).find_map(|at| Some((at, separator_at(at)?)));
        rest = found.map(|(_, after)| after);
        Some(&text[..found.map_or(text.len(), |(end, _)| end)])
    });
    Ok(game.builtins.words.set(words))
}
