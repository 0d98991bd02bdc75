//! What a client says and asks for: its commands, its chat and its changes of user info.

use std::cell::RefCell;
use std::rc::Rc;

use multiprogs_dat::truncate;
use multiprogs_vm::{Entity, Fault, Str};

use crate::dialect::string_result;
use crate::{Game, parse_float, tokenize};

/// The command that `SV_ParseClientCommand` is looking at.
struct Offer {
    client: Entity,
    word: Vec<u8>,
    /// What is left for the engine, once the command has been handed back.
    remainder: Option<Vec<u8>>,
}

#[derive(Default)]
pub(crate) struct Commands {
    offer: RefCell<Option<Offer>>,
    /// The line that has reached the stand-in for a mod's missing `SV_ParseClientCommand`.
    pub unparsed: Rc<RefCell<Option<Vec<u8>>>>,
}

impl Game {
    /// Offers a client's command to QuakeC, and gives the line that is left for the engine to carry
    /// out, if any. It starts with the same word, but the mod may have changed the rest.
    pub fn client_command(&self, client: Entity, line: &[u8]) -> Result<Option<Vec<u8>>, Fault> {
        let Some(&word) = tokenize(line).first() else { return Ok(None) };
        self.follow_cvars()?;
        let parser = self.entry_points.parse_client_command;
        if self.client_kind(client).is_none() || !self.is_present(parser) {
            return self.carry_out(client, line);
        }
        let Commands { offer, unparsed } = &self.commands;
        let outer = offer.replace(Some(Offer { client, word: word.to_vec(), remainder: None }));
        unparsed.take();
        self.builtins.tokenize(line);
        let parsed = self.vm.string(line).and_then(|line| self.enter(parser, client, (line,)));
        let result = parsed.and_then(|_| match unparsed.take() {
            None => Ok(()),
            Some(passed) => self.hand_back(client, if passed.is_empty() { line } else { &passed }),
        });
        let offer = offer.replace(outer);
        result.map(|()| offer.and_then(|offer| offer.remainder))
    }

    /// The builtin `clientcommand`. The command that the client gave goes back to the engine, whose
    /// rules on chat then apply. Of all others, only chat is known here.
    pub(crate) fn hand_back(&self, client: Entity, line: &[u8]) -> Result<(), Fault> {
        let Some(line) = self.keeping_self(|| self.carry_out(client, line))? else { return Ok(()) };
        let Some(&word) = tokenize(&line).first() else { return Ok(()) };
        if let Some(offer) = &mut *self.commands.offer.borrow_mut()
            && (offer.client, &offer.word[..]) == (client, word)
        {
            offer.remainder = Some(line);
            return Ok(());
        }
        match word {
            b"say" | b"say_team" => {
                self.keeping_self(|| self.say_as(client, arguments(&line), word == b"say_team"))
            }
            _ => Ok(()),
        }
    }

    /// Does with a command what mvdsv does, and gives it back unless QuakeC has dealt with it.
    fn carry_out(&self, client: Entity, line: &[u8]) -> Result<Option<Vec<u8>>, Fault> {
        let (points, words) = (&self.entry_points, tokenize(line));
        let Some(&word) = words.first() else { return Ok(None) };
        let text = |text| string_result(&self.vm, text);
        let asks_user_command = self.vm.get(points.user_command) != points.shadowed_user_command
            && self.is_present(points.user_command);
        if asks_user_command || self.is_present(points.client_command) {
            self.builtins.tokenize(line);
        }
        if self.ask(points.client_command, client, (text(word)?, text(arguments(line))?))?
            || asks_user_command && self.ask(points.user_command, client, (text(word)?,))?
        {
            return Ok(None);
        }
        let is_alive = self.vm.load(client, self.fields.health) > 0.0;
        if word == b"kill" && is_alive && self.client_kind(client).is_some() {
            return self.client_kill(client).map(|()| None);
        }
        Ok(Some(line.to_vec()))
    }

    /// Offers a chat line to `ChatMessage`, and says whether that has dealt with it.
    pub fn client_say(&self, client: Entity, text: &[u8], to_team: bool) -> Result<bool, Fault> {
        let text = string_result(&self.vm, unquoted(text))?;
        self.ask(self.entry_points.chat_message, client, (text, to_team))
    }

    /// Offers a change of colour to `SV_ChangeTeam`, and says whether that has taken it over.
    pub fn user_info_will_change(
        &self,
        client: Entity,
        key: &[u8],
        new: &[u8],
    ) -> Result<bool, Fault> {
        let keys: [&[u8]; 2] = [b"topcolor", b"bottomcolor"];
        if !keys.contains(&key) || self.client_kind(client).is_none() {
            return Ok(false);
        }
        let [top, bottom] = keys.map(|it| {
            let value = if it == key { new.to_vec() } else { self.engine.info(self, client, it) };
            truncate(parse_float(&value)) & 15
        });
        let colours = (top * 16 + bottom) as f32;
        Ok(self.enter(self.entry_points.change_team, client, (colours,))?.is_some())
    }

    /// Follows a change of a client's name, and runs `UserInfo_Changed`.
    pub fn user_info_changed(
        &self,
        client: Entity,
        key: &[u8],
        old: &[u8],
        new: &[u8],
    ) -> Result<(), Fault> {
        if key == b"name" {
            self.follow_name(client, new)?;
        }
        let text = |text| -> Result<Str, Fault> { string_result(&self.vm, text) };
        let change = (text(key)?, text(old)?, text(new)?);
        self.enter(self.entry_points.user_info_changed, client, change).map(drop)
    }
}

/// What follows the first word of a command.
pub(crate) fn arguments(line: &[u8]) -> &[u8] {
    let line = line.trim_ascii_start();
    line[line.iter().take_while(|c| !c.is_ascii_whitespace()).count()..].trim_ascii_start()
}

/// Clients put quotes around what is said. As on mvdsv, an empty pair stays.
pub(crate) fn unquoted(text: &[u8]) -> &[u8] {
    match text {
        [b'"', inside @ .., b'"'] if !inside.is_empty() => inside,
        _ => text,
    }
}
