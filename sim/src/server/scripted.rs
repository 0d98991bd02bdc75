//! `as CLIENT COMMAND`: the owner at a client's console.

use bstr::ByteSlice;
use multiprogs_game::tokenize;
use multiprogs_vm::{Entity, Fault};

use super::Server;

impl Server {
    /// Runs a command at once. Several in one pair of quotes run in the frame that follows.
    pub(super) fn act_as(&self, client: Entity, words: &[&[u8]]) -> Result<(), Fault> {
        let events = &self.host.events;
        if let [line] = words
            && (tokenize(line).len() > 1 || line.contains(&b';'))
        {
            let typed = self.game.type_as(client, &[line, &b"\n"[..]].concat());
            typed.unwrap_or_else(|full| events.warn(full));
            return Ok(());
        }
        let line = bstr::join(" ", words.iter().map(|word| quoted_if_need_be(word)));
        // What a client does not know itself, it sends to the server.
        if !self.game.run_as(client, &line)? && self.game.client_command(client, &line)?.is_some() {
            events.warn(format!("unknown client command: {}", events.text(&line)));
        }
        Ok(())
    }
}

fn quoted_if_need_be(word: &[u8]) -> Vec<u8> {
    let is_bare = tokenize(word) == [word] && !word.contains_str(";");
    if is_bare { word.to_vec() } else { [b"\"", word, b"\""].concat() }
}
