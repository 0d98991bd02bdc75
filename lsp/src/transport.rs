//! Carries messages over a pair of byte streams.
//!
//! The protocol library's own reader gives up at a message that is not sound Unicode. Editors send
//! those: Neovim passes on a buffer's stray bytes, and JavaScript can cut a character in half.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::thread::{self, JoinHandle};

use crossbeam_channel::unbounded;
use lsp_server::{Connection, Message};

/// Starts reading and writing. The thread ends once the connection is dropped and all is written.
pub fn connect(
    input: impl Read + Send + 'static,
    mut output: impl Write + Send + 'static,
) -> (Connection, JoinHandle<io::Result<()>>) {
    let ((sender, outgoing), (incoming, receiver)) = (unbounded::<Message>(), unbounded());
    thread::spawn(move || {
        let mut input = BufReader::new(input);
        while let Some(body) = read_body(&mut input) {
            match serde_json::from_str(&without_half_characters(&String::from_utf8_lossy(&body))) {
                Ok(message) => _ = incoming.send(message),
                Err(error) => _ = writeln!(io::stderr(), "ignored a malformed message: {error}"),
            }
        }
    });
    let write = move || outgoing.iter().try_for_each(|message| message.write(&mut output));
    (Connection { sender, receiver }, thread::spawn(write))
}

/// The next message's bytes, or `None` where the stream ends or stops making sense.
fn read_body(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut length = None;
    for line in input.lines() {
        match line.ok()?.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => {
                length = value.trim().parse().ok();
            }
            Some(_) => {}
            None => break,
        }
    }
    let mut body = Vec::new();
    let read = input.take(length?).read_to_end(&mut body).ok()?;
    (length == Some(read as u64)).then_some(body)
}

/// Replaces the escape of each UTF-16 surrogate that lacks its partner.
fn without_half_characters(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(at) = rest.find('\\') {
        let (before, escape) = rest.split_at(at);
        let (length, is_half) = match (unit(escape), escape.get(6..).and_then(unit)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => (12, false),
            (Some(0xD800..0xE000), _) => (6, true),
            _ => (if escape.starts_with("\\\\") { 2 } else { 1 }, false),
        };
        mended.extend([before, if is_half { "\\uFFFD" } else { &escape[..length] }]);
        rest = &escape[length..];
    }
    mended + rest
}
