//! One map's state, and its life: loading, frames, and clients coming and going.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use multiprogs_game::{ClientHost, ClientKind, Flags, Game, Map, Slots};
use multiprogs_vm::{Entity, Family, Fault, Str};

use super::effects::EffectReader;
use super::host::{Carry, Host, Occupant, Seat};
use super::library::LoadedMap;
use super::players::Referee;
use crate::bsp::VisibleSet;
use crate::physics::{Edict, Physics, Space};

/// Two frames of this length let items drop and doors link before anyone joins.
const SETTLING_STEP: f64 = 0.1;
/// Monsters look for the same client for this long, and then for the next.
const WATCH_TIME: f64 = 0.1;

pub struct Level {
    pub host: Rc<Host>,
    pub map: LoadedMap,
    pub physics: Physics,
    pub client_slots: u32,
    pub free_slots: Slots,
    pub next_model: Cell<usize>,
    pub next_sound: Cell<u32>,
    pub effects: RefCell<EffectReader>,
    pub referee: RefCell<Referee>,
    watched: RefCell<Watched>,
}

/// The client that `checkclient` offers for now.
#[derive(Default)]
struct Watched {
    index: u32,
    until: f64,
    view: VisibleSet,
}

impl Level {
    pub fn new(host: Rc<Host>, map: LoadedMap, max_entities: u32, seed: u64) -> Self {
        let space = Space::new(map.bsp.clone());
        let client_slots = host.seats.borrow().len() as u32 - 1;
        Self {
            host,
            map,
            client_slots,
            free_slots: Slots::new(client_slots + 1, max_entities),
            next_model: Cell::new(space.first_free_index()),
            next_sound: Cell::new(1),
            physics: Physics::new(space, seed),
            effects: RefCell::default(),
            referee: RefCell::new(Referee::new(client_slots)),
            watched: RefCell::default(),
        }
    }

    /// Spawns the map's entities, lets them settle, and brings back the people of the last map.
    pub fn populate(&self, game: &Game) -> Result<(), Fault> {
        self.physics.begin_frame(game, &self.host.cvars, SETTLING_STEP);
        self.edict(game, Entity::WORLD).become_world();
        game.begin_map(&Map {
            name: self.map.name.as_bytes(),
            model: format!("maps/{}.bsp", self.map.name).as_bytes(),
            format: self.map.bsp.format(),
        })?;
        if game.family() == Family::QuakeWorld {
            // Its mods read their cvars there before anything spawns.
            game.start_frame()?;
        }
        game.spawn_entities(&self.map.entities)?;
        self.frame(game, SETTLING_STEP)?;
        self.frame(game, SETTLING_STEP)?;
        let mut people = (1..=self.client_slots)
            .filter(|&index| self.host.occupant(index) == Some(Occupant::Person));
        people.try_for_each(|index| self.admit(game, index))
    }

    pub fn frame(&self, game: &Game, step: f64) -> Result<(), Fault> {
        self.physics.begin_frame(game, &self.host.cvars, step);
        game.start_frame()?;
        for (client, _) in game.clients() {
            let client = self.edict(game, client);
            client.acknowledge();
            // A bot that has just come may be telefragged before its first turn.
            self.referee.borrow_mut().note_if_alive(client);
        }
        self.physics.run_entities(game, self.client_slots, |slot| self.run_client(slot))?;
        self.physics.publish_time(game);
        game.end_frame()?;
        self.count_deaths(game);
        self.physics.time.update(|time| time + step);
        Ok(())
    }

    /// A slot with no client is left alone: bots that QuakeC moves by itself live in those.
    fn run_client(&self, client: Edict<'_>) -> Result<(), Fault> {
        if client.game.client_kind(client.id).is_none() {
            return Ok(());
        }
        let command = client.game.bot_command(client.id);
        let mut legs = self.host.seat(client.index(), |seat| seat.legs).unwrap_or_default();
        client.begin_turn(&command)?;
        self.referee.borrow_mut().note_if_alive(client);
        client.finish_turn(&command, &mut legs)?;
        self.host.seat(client.index(), |seat| seat.legs = legs);
        Ok(())
    }

    /// Puts the person in this seat into the game.
    pub fn admit(&self, game: &Game, index: u32) -> Result<(), Fault> {
        let seat = self.host.seat(index, |seat| seat.clone()).unwrap_or_default();
        let client = self.clear_slot(game, index)?;
        self.physics.publish_time(game);
        match seat.parms {
            Some(parms) => game.set_parms(parms),
            None => game.set_new_parms()?,
        }
        self.host.seat(index, |seat| seat.parms = Some(game.parms()));
        if let Some(colour) = seat.info.get(b"bottomcolor") {
            self.set_info(game, client, b"bottomcolor", &colour);
        }
        let name = seat.info.get(b"name").unwrap_or_default();
        game.client_connect(client, ClientKind::Player, &name)?;
        game.put_client_in_server(client)?;
        self.referee.borrow_mut().note_if_alive(self.edict(game, client));
        Ok(())
    }

    /// Makes a client slot's entity what a newcomer gets.
    pub fn clear_slot(&self, game: &Game, index: u32) -> Result<Entity, Fault> {
        let (client, fields) = (self.edict(game, game.vm().claim(index)?), &game.fields);
        client.unlink();
        client.set(fields.colormap, index as f32);
        match game.family() {
            Family::NetQuake => client.set(fields.team, 1.0),
            Family::QuakeWorld => {
                client.set(fields.maxspeed, self.host.cvars.value(b"sv_maxspeed"));
                client.set(fields.gravity, 1.0);
            }
        }
        Ok(client.id)
    }

    pub fn dismiss(&self, game: &Game, client: Entity) -> Result<(), Fault> {
        let outcome = game.client_disconnect(client);
        let client = self.edict(game, client);
        self.host.seat(client.index(), std::mem::take);
        // The body may stay, but it is off the scoreboard.
        client.set(game.fields.netname, Str::NULL);
        client.set(game.fields.frags, 0.0);
        outcome
    }

    /// Settles what each seat takes to the next map, and sends the bots away.
    pub fn close(&self, game: &Game, carry: Carry) -> Result<(), Fault> {
        self.physics.publish_time(game);
        for index in 1..=self.client_slots {
            let client = game.vm().entity(index);
            let old = self.host.seat(index, std::mem::take).unwrap_or_default();
            let parms = match carry {
                _ if game.client_kind(client).is_none() => None,
                Carry::Nothing => {
                    game.forget_kept_fields(client);
                    None
                }
                Carry::WhatTheyCameWith => old.parms,
                Carry::WhatTheyHave => {
                    game.set_change_parms(client).map(|()| Some(game.parms()))?
                }
            };
            let occupant = old.occupant.filter(|&occupant| occupant == Occupant::Person);
            self.host.seat(index, |seat| *seat = Seat { occupant, parms, ..old });
        }
        Ok(())
    }

    /// The builtin `checkclient`.
    pub fn client_in_view_of(&self, viewer: Edict<'_>) -> Option<Entity> {
        let (mut watched, now) = (self.watched.borrow_mut(), self.physics.time.get());
        if now >= watched.until {
            let turns = (0..self.client_slots).map(|n| (watched.index + n) % self.client_slots + 1);
            let mut slots = turns.map(|index| viewer.numbered(index));
            let client = slots.find(|slot| slot.health() > 0.0 && !slot.is(Flags::NO_TARGET));
            *watched = Watched {
                index: client.map_or(0, Edict::index),
                until: now + WATCH_TIME,
                view: client.map(|it| self.map.bsp.visible_from(it.eye())).unwrap_or_default(),
            };
        }
        let client = viewer.numbered(watched.index);
        (client.health() > 0.0 && self.map.bsp.is_visible(&watched.view, viewer.eye()))
            .then_some(client.id)
    }

    /// How many of the client slots may be used.
    pub fn max_players(&self) -> u32 {
        self.client_slots.min(self.host.cvars.value(b"maxclients") as u32)
    }

    pub fn edict<'a>(&'a self, game: &'a Game, entity: Entity) -> Edict<'a> {
        self.physics.edict(game, entity)
    }
}
