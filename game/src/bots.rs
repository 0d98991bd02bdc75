//! Bots: clients that QuakeC makes with `spawnclient` and steers through their fields.

use multiprogs_dat::truncate;
use multiprogs_vm::{Entity, Fault, ProgsId, Vector};

use crate::clients::Client;
use crate::game::Phase;
use crate::{ClientKind, Game};

/// What a bot that was given no name is called, until QuakeC sets its `netname`.
const NAME: &[u8] = b"bot";

/// What a bot does in its next move.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BotCommand {
    /// Where it looks.
    pub angles: Vector,
    /// The speeds it asks for: forward, right and up.
    pub movement: Vector,
    /// Whether it holds the fire button.
    pub attack: bool,
    /// Whether it holds the jump button.
    pub jump: bool,
    /// Its impulse, or 0.
    pub impulse: u8,
}

impl Game {
    /// What QuakeC has put in a bot's fields.
    pub fn bot_command(&self, bot: Entity) -> BotCommand {
        let (vm, fields) = (&self.vm, &self.fields);
        let finite = |vector: Vector| vector.map(|x| if x.is_finite() { x } else { 0.0 });
        BotCommand {
            angles: finite(vm.load(bot, fields.v_angle)),
            movement: finite(vm.load(bot, fields.movement)),
            attack: vm.load(bot, fields.button0) != 0.0,
            jump: vm.load(bot, fields.button2) != 0.0,
            impulse: truncate(vm.load(bot, fields.impulse)) as u8,
        }
    }

    /// Takes a slot for a bot. It gives the world if there is none, or the map is still loading.
    pub(crate) fn spawn_client(&self, name: Option<&[u8]>) -> Result<Entity, Fault> {
        let playing = self.clients().filter(|(_, kind)| *kind != ClientKind::Spectator).count();
        if self.phase.get() != Phase::Playing || playing >= self.engine.max_clients() as usize {
            return Ok(Entity::WORLD);
        }
        let (name, owner) = (name.unwrap_or(NAME), self.acting_addon());
        let slot = self.keeping_self(|| {
            self.set_new_parms()?;
            self.engine.add_bot(self, name)
        })?;
        let Some(bot) = slot.map(|index| self.vm.entity(index)) else { return Ok(Entity::WORLD) };
        let name = self.vm.string(name)?;
        self.vm.store(bot, self.fields.netname, name);
        self.seat(bot, Some(Client { kind: ClientKind::Bot, name, owner, is_new: true }));
        self.is_unsettled.set(true);
        Ok(bot)
    }

    /// Brings the new bots into the game. Code written for DarkPlaces has called `ClientConnect`
    /// and `PutClientInServer` itself by now, which shows in a bot that has health or can move.
    pub(crate) fn admit_bots(&self) -> Result<(), Fault> {
        self.publish_bot_names();
        while let Some((bot, client)) = self.occupied_slots().find(|(_, client)| client.is_new) {
            self.seat(bot, Some(Client { is_new: false, ..client }));
            self.restore_kept_fields(bot)?;
            let signs_of_life = [self.fields.health, self.fields.movetype];
            if signs_of_life.iter().all(|&field| self.vm.load(bot, field) == 0.0) {
                self.keeping_self(|| {
                    self.engine.load_parms(self, bot);
                    self.enter(self.entry_points.client_connect, bot, ())?;
                    self.put_client_in_server(bot)
                })?;
            }
        }
        Ok(())
    }

    /// Tells the engine of each bot whose `netname` has changed.
    pub(crate) fn publish_bot_names(&self) {
        for (bot, client) in self.occupied_slots().filter(|it| it.1.kind == ClientKind::Bot) {
            let name = self.vm.load(bot, self.fields.netname);
            if name != client.name {
                self.seat(bot, Some(Client { name, ..client }));
                self.engine.set_info(self, bot, b"name", &self.vm.text(name));
            }
        }
    }

    pub(crate) fn drop_bots_of(&self, addon: ProgsId) -> Result<(), Fault> {
        for (bot, client) in self.occupied_slots().filter(|(_, bot)| bot.owner == Some(addon)) {
            // The engine may take its time, and another addon the number.
            self.seat(bot, Some(Client { owner: None, ..client }));
            self.engine.drop_client(self, bot)?;
        }
        Ok(())
    }
}
