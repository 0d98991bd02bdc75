//! Who is in each client slot, and the entry points of a client's life.

use std::cell::Cell;

use multiprogs_vm::{Entity, Family, Fault, Func, Global, ProgsId, Str};

use crate::{Game, parse_float};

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
        self.arrival(entity).map(Cell::take);
    }

    /// Whether someone is in an entity's slot, even if they are still loading the map.
    #[inline]
    pub fn is_connected(&self, entity: Entity) -> bool {
        self.client_kind(entity).is_some()
            || self.arrival(entity).is_some_and(|it| it.get().is_some())
    }

    fn arrival(&self, entity: Entity) -> Option<&Cell<Option<Str>>> {
        self.arrivals.get((self.vm.index_of(entity)? as usize).checked_sub(1)?)
    }

    /// Notes whether someone who is still loading the map is in a slot. On mvdsv a mod can write to
    /// them, and hears their commands.
    pub fn set_arriving(&self, client: Entity, is_there: bool) -> Result<(), Fault> {
        let Some(arrival) = self.arrival(client) else { return Ok(()) };
        if is_there && arrival.get().is_none() {
            self.vm.store(client, self.fields.netname, Str::NULL);
            arrival.set(Some(Str::NULL));
        } else if !is_there && arrival.get().is_some() {
            self.follow_name(client, b"")?;
            arrival.set(None);
        }
        Ok(())
    }

    /// Gives a client's entity the name that the engine knows.
    pub fn rename(&self, client: Entity, name: &[u8]) -> Result<(), Fault> {
        let name = self.vm.string(name)?;
        self.vm.store(client, self.fields.netname, name);
        self.slot(client).inspect(|slot| slot.update(|it| Some(Client { name, ..it? })));
        self.arrival(client).inspect(|arrival| arrival.update(|it| it.and(Some(name))));
        Ok(())
    }

    /// On mvdsv `netname` points at the engine's name for a client, until the mod assigns another.
    pub(crate) fn follow_name(&self, client: Entity, name: &[u8]) -> Result<(), Fault> {
        let seated = self.slot(client).and_then(Cell::get).map(|client| client.name);
        let known = seated.or_else(|| self.arrival(client)?.get()).filter(|&it| it != Str::NULL);
        let is_engines = known == Some(self.vm.load(client, self.fields.netname));
        if is_engines || self.family() == Family::NetQuake {
            self.rename(client, name)
        } else {
            Ok(())
        }
    }

    /// Runs `SetNewParms`, which fills [`Game::parms`] for someone who has just come.
    pub fn set_new_parms(&self) -> Result<(), Fault> {
        self.set_new_parms_as(Entity::WORLD)
    }

    /// The same with another `self`: mvdsv leaves that as it is when a spectator joins the game.
    pub fn set_new_parms_as(&self, entity: Entity) -> Result<(), Fault> {
        self.enter(self.entry_points.set_new_parms, entity, ()).map(drop)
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
        let is_spectator = kind == ClientKind::Spectator;
        let connect = if is_spectator { points.spectator_connect } else { points.client_connect };
        // mvdsv passes the client's level in its list of VIPs.
        let level = parse_float(&self.engine.info(self, client, b"*VIP"));
        self.follow_cvars()?;
        self.enter(connect, client, (level,)).map(drop)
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
        let result = result.and(self.follow_name(client, b""));
        self.seat(client, None);
        self.client_consoles.close(client);
        self.keyboards.release_all(client);
        self.forget_kept_fields(client);
        result
    }

    /// Runs `ClientKill` for a client who is alive.
    pub(crate) fn client_kill(&self, client: Entity) -> Result<(), Fault> {
        let (vm, fields) = (&self.vm, &self.fields);
        let is_alive = || vm.load(client, fields.health) > 0.0;
        let standing = || (vm.load(client, fields.origin), vm.load(client, fields.frags));
        let before = standing();
        self.enter(self.entry_points.client_kill, client, ())?;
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
}
