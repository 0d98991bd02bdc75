//! A scripted QuakeWorld client of protocol 28, with no extensions but for see-through entities.
//!
//! It parses every byte that it is sent, and fails on whatever would end a real client.

mod channel;
mod client;
mod parse;
mod view;

use std::collections::BTreeMap;

pub use client::{Client, Input};
pub use view::{EntityState, Event, Score, Stat, View};

/// Quake's text is bytes; this keeps each of them.
pub(crate) fn latin1(bytes: &[u8]) -> String {
    bytes.iter().copied().map(char::from).collect()
}

/// Splits `\key\value\key\value`.
pub(crate) fn parse_info(text: &str) -> BTreeMap<String, String> {
    let words: Vec<_> = text.split('\\').skip(1).collect();
    words.chunks_exact(2).map(|pair| (pair[0].to_owned(), pair[1].to_owned())).collect()
}
