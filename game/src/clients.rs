//! Who is in each client slot, and the entry points of a client's life.

use std::cell::Cell;

use multiprogs_vm::{Entity, Fault, Func, Global, ProgsId, Str};

use crate::{Game, tokenize};

/// What fills a client slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClientKind {
    /// A person who plays.
    Player,
    /// A person who watches.
    Spectator,
    /// A player that QuakeC made with `spawnclient`.
    Bot,
}

#[derive(Clone, Copy)]
pub(crate) struct Client {
    pub kind: ClientKind,
    /// The name that the engine knows.
    pub name: Str,
    /// For a bot, the addon that it leaves with.
    pub owner: Option<ProgsId>,
    /// For a bot, that the call which made it has not returned yet.
    pub is_new: bool,
}

impl Game {
    /// How many entities after the world are kept for clients.
    #[inline]
    pub fn client_slots(&self) -> u32 {
        self.clients.len() as u32
    }

    /// Everyone who is connected, in the order of their slots.
    pub fn clients(&self) -> impl Iterator<Item = (Entity, ClientKind)> {
        self.occupied_slots().map(|(entity, client)| (entity, client.kind))
    }

    /// What an entity is, if it is a connected client.
    #[inline]
    pub fn client_kind(&self, entity: Entity) -> Option<ClientKind> {
        Some(self.slot(entity)?.get()?.kind)
    }

    pub(crate) fn occupied_slots(&self) -> impl Iterator<Item = (Entity, Client)> {
        let slots = (1..).zip(&self.clients);
        slots.filter_map(|(index, slot)| Some((self.vm.entity(index), slot.get()?)))
    }

    /// The client slot of an entity, if it has one.
    #[inline]
    pub(crate) fn slot(&self, entity: Entity) -> Option<&Cell<Option<Client>>> {
        self.clients.get((self.vm.index_of(entity)? as usize).checked_sub(1)?)
    }

    /// Notes a client, or with `None` that it has gone.
    pub(crate) fn seat(&self, entity: Entity, client: Option<Client>) {
        self.slot(entity).inspect(|slot| slot.set(client));
    }

    /// Runs `SetNewParms`, which fills [`Game::parms`] for someone who has just come.
    pub fn set_new_parms(&self) -> Result<(), Fault> {
        self.enter(self.entry_points.set_new_parms, Entity::WORLD, ()).map(drop)
    }

    /// Runs `SetChangeParms`, which fills [`Game::parms`] with what a client takes to the next map.
    pub fn set_change_parms(&self, client: Entity) -> Result<(), Fault> {
        self.enter(self.entry_points.set_change_parms, client, ())?;
        self.save_kept_fields(client);
        Ok(())
    }

    /// Names a client and runs `ClientConnect`. The host has cleared its entity and set its parms.
    pub fn client_connect(
        &self,
        client: Entity,
        kind: ClientKind,
        name: &[u8],
    ) -> Result<(), Fault> {
        let name = self.vm.string(name)?;
        self.vm.store(client, self.fields.netname, name);
        self.seat(client, Some(Client { kind, name, owner: None, is_new: false }));
        self.restore_kept_fields(client)?;
        let points = &self.entry_points;
        self.enter_client(client, Some(points.client_connect), Some(points.spectator_connect))
    }

    /// Runs `PutClientInServer` for a player.
    pub fn put_client_in_server(&self, client: Entity) -> Result<(), Fault> {
        self.enter_client(client, Some(self.entry_points.put_client_in_server), None)
    }

    /// Runs `ClientDisconnect`, and frees the slot.
    pub fn client_disconnect(&self, client: Entity) -> Result<(), Fault> {
        let points = &self.entry_points;
        let (player, spectator) = (points.client_disconnect, points.spectator_disconnect);
        let result = self.keeping_self(|| self.enter_client(client, Some(player), Some(spectator)));
        self.seat(client, None);
        self.client_consoles.close(client);
        self.keyboards.release_all(client);
        self.forget_kept_fields(client);
        result
    }

    /// Runs `ClientKill` for a player who is alive.
    pub fn client_kill(&self, client: Entity) -> Result<(), Fault> {
        let (vm, fields) = (&self.vm, &self.fields);
        let is_alive = || vm.load(client, fields.health) > 0.0;
        let standing = || (vm.load(client, fields.origin), vm.load(client, fields.frags));
        let before = standing();
        self.enter_client(client, is_alive().then_some(self.entry_points.client_kill), None)?;
        // A mod that refuses a suicide leaves the player as it was.
        if is_alive() && standing() != before {
            self.engine.respawned_by_suicide(self, client, before.0);
        }
        Ok(())
    }

    /// Runs `PlayerPreThink`, before a client moves.
    pub fn pre_think(&self, client: Entity) -> Result<(), Fault> {
        self.enter_client(client, Some(self.entry_points.pre_think), None)
    }

    /// Runs `PlayerPostThink` or `SpectatorThink`, after a client has moved.
    pub fn post_think(&self, client: Entity) -> Result<(), Fault> {
        let points = &self.entry_points;
        self.client_consoles.end_wait(client);
        self.enter_client(client, Some(points.post_think), Some(points.spectator_think))
    }

    /// Runs the entry point for a client's kind. One that has left meanwhile is skipped.
    fn enter_client(
        &self,
        client: Entity,
        for_player: Option<Global<Func>>,
        for_spectator: Option<Global<Func>>,
    ) -> Result<(), Fault> {
        let entry_point = self.client_kind(client).and_then(|kind| match kind {
            ClientKind::Player | ClientKind::Bot => for_player,
            ClientKind::Spectator => for_spectator,
        });
        entry_point.map_or(Ok(()), |entry_point| self.enter(entry_point, client, ()).map(drop))
    }

    /// Offers a command that the engine does not know to QuakeC, and says whether it was taken.
    pub fn client_command(&self, client: Entity, line: &[u8]) -> Result<bool, Fault> {
        let (vm, points) = (&self.vm, &self.entry_points);
        let Some(&word) = tokenize(line).first() else { return Ok(false) };
        self.builtins.command_was_declined.set(false);
        self.builtins.tokenize(line);
        let parser = self.enter(points.parse_client_command, client, (vm.string(line)?,))?;
        if parser.is_some() && !self.builtins.command_was_declined.get() {
            return Ok(true);
        }
        if word == b"kill" {
            return self.client_kill(client).map(|()| true);
        }
        self.builtins.tokenize(line);
        let rest = arguments(line);
        Ok(self.ask(points.client_command, client, (vm.string(word)?, vm.string(rest)?))?
            || self.ask(points.user_command, client, (vm.string(word)?,))?)
    }

    /// Offers a chat line to `ChatMessage`, and says whether that has dealt with it.
    pub fn client_say(&self, client: Entity, text: &[u8], to_team: bool) -> Result<bool, Fault> {
        let text = self.vm.string(unquoted(text))?;
        self.ask(self.entry_points.chat_message, client, (text, to_team))
    }

    /// Follows a change of a client's name, and runs `UserInfo_Changed`.
    pub fn user_info_changed(
        &self,
        client: Entity,
        key: &[u8],
        old: &[u8],
        new: &[u8],
    ) -> Result<(), Fault> {
        let vm = &self.vm;
        if key == b"name" {
            vm.store(client, self.fields.netname, vm.string(new)?);
        }
        let change = (vm.string(key)?, vm.string(old)?, vm.string(new)?);
        self.enter(self.entry_points.user_info_changed, client, change).map(drop)
    }
}

/// What follows the first word of a command.
pub(crate) fn arguments(line: &[u8]) -> &[u8] {
    let line = line.trim_ascii();
    line[line.iter().take_while(|c| !c.is_ascii_whitespace()).count()..].trim_ascii()
}

/// Clients put quotes around what is said.
pub(crate) fn unquoted(text: &[u8]) -> &[u8] {
    if let [b'"', inside @ .., b'"'] = text { inside } else { text }
}
