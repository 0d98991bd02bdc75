//! What clients ask of the server, put to the game as mvdsv's own interpreter would put it.

use std::cell::{Cell, RefCell};

use multiprogs_game::{ClientHost, ClientKind, Game};
use multiprogs_vm::{Entity, Fault};

use super::command::Request;
use super::server::{CLIENT_SLOTS, Server, index};

/// The bit of `sv_paused` that players and mods set. The owner's pause has another.
const PLAYERS_PAUSE: i32 = 1;

#[derive(Default)]
pub struct Requests {
    /// The value of the user info key that is being changed.
    old_info: RefCell<Vec<u8>>,
    /// The slots of those who are still loading the map. No command says when such a one leaves.
    arriving: RefCell<Vec<Entity>>,
    /// Whether a player or the mod has paused the game, as last seen.
    is_paused: Cell<bool>,
}

impl Server {
    /// Returns whether QuakeC has dealt with the request.
    #[inline(never)]
    pub(super) fn serve(
        &self,
        game: &Game,
        client: Entity,
        request: Request,
    ) -> Result<bool, Fault> {
        let (traps, old_info) = (&self.traps, &self.requests.old_info);
        self.links.begin_players_turn();
        match request {
            Request::SetNewParms => {
                self.find_arrivals(game)?;
                let is_entity = game.vm().index_of(client).is_some();
                game.set_new_parms_as(if is_entity { client } else { Entity::WORLD })?;
            }
            Request::Cleared => {
                self.find_arrivals(game)?;
                if game.is_connected(client) {
                    game.rename(client, &self.name_of(game, client))?;
                }
            }
            Request::Connect { is_spectator } => {
                let kind = if is_spectator { ClientKind::Spectator } else { ClientKind::Player };
                game.client_connect(client, kind, &self.name_of(game, client))?;
            }
            _ if !game.is_connected(client) => {}
            Request::PutInServer => game.put_client_in_server(client)?,
            Request::Disconnect => {
                let result = game.client_disconnect(client);
                self.unseat(client);
                result?;
            }
            Request::InfoWillChange => {
                let (key, value) = (traps.argument(1), traps.argument(2));
                old_info.replace(self.info(game, client, &key));
                return game.user_info_will_change(client, &key, &value);
            }
            Request::InfoChanged => {
                let key = traps.argument(1);
                let new = self.info(game, client, &key);
                game.user_info_changed(client, &key, &old_info.take(), &new)?;
            }
            Request::Command => return self.client_command(game, client),
            Request::Say { to_team } => {
                return game.client_say(client, &traps.arguments(), to_team);
            }
        }
        Ok(false)
    }

    fn client_command(&self, game: &Game, client: Entity) -> Result<bool, Fault> {
        let (word, rest) = (self.traps.argument(0), self.traps.arguments());
        let line = if rest.is_empty() { word.clone() } else { [&word[..], &rest].join(&b' ') };
        let Some(line) = game.client_command(client, &line)? else { return Ok(true) };
        let may_pause = || {
            self.traps.cvar(b"pausable") as i32 != 0
                && self.traps.info(index(game, client), b"*spectator").is_empty()
        };
        if word == b"pause" && may_pause() {
            let paused = self.traps.cvar(b"sv_paused") as i32;
            if !game.should_pause(client, (paused ^ PLAYERS_PAUSE) as f32)? {
                return Ok(true);
            }
        }
        // The mod may have changed the line, and some traps put another in its place.
        self.traps.set_command(&line);
        Ok(false)
    }

    fn name_of(&self, game: &Game, client: Entity) -> Vec<u8> {
        self.traps.info(index(game, client), b"netname")
    }

    /// Call this when a map begins. Those who come from the last one have their names at once.
    pub(super) fn name_arrivals(&self, game: &Game) -> Result<(), Fault> {
        self.find_arrivals(game)?;
        let arriving = self.requests.arriving.borrow();
        arriving.iter().try_for_each(|&client| game.rename(client, &self.name_of(game, client)))
    }

    /// Looks through all slots for people who are not in the game yet.
    fn find_arrivals(&self, game: &Game) -> Result<(), Fault> {
        self.requests.arriving.replace((1..=CLIENT_SLOTS).map(|n| game.vm().entity(n)).collect());
        self.follow_arrivals(game)
    }

    #[inline]
    pub(super) fn follow_arrivals(&self, game: &Game) -> Result<(), Fault> {
        if self.requests.arriving.borrow().is_empty() { Ok(()) } else { self.check_arrivals(game) }
    }

    #[cold]
    fn check_arrivals(&self, game: &Game) -> Result<(), Fault> {
        let mut arriving = self.requests.arriving.borrow_mut();
        arriving.retain(|&client| game.client_kind(client).is_none());
        for &client in arriving.iter() {
            game.set_arriving(client, !self.name_of(game, client).is_empty())?;
        }
        arriving.retain(|&client| game.is_connected(client));
        Ok(())
    }

    /// Call this when the game may have been paused.
    pub(super) fn note_pause(&self) {
        self.requests.is_paused.set(self.traps.cvar(b"sv_paused") as i32 & PLAYERS_PAUSE != 0);
    }

    /// Call this when a frame starts. The engine ends a pause once no player is left. Its own
    /// interpreter asks the mod first; here the mod can only be told.
    #[inline]
    pub(super) fn report_end_of_pause(&self, game: &Game) -> Result<(), Fault> {
        if self.requests.is_paused.take() && game.clients().all(|it| it.1 != ClientKind::Player) {
            game.should_pause(Entity::WORLD, 0.0)?;
        }
        Ok(())
    }
}
